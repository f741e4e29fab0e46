"""The rules for German. A compound is one word, even if it is hyphenated."""

from lexiscope.language.definition import Language


def _repair_lemma(language: Language, form: str, lemma: str) -> str:
    """Return the lemma of the lower-case `form` if it is a capitalized function word, else `lemma`.

    A sentence may start with "Habe", which the dictionary lists as a noun.
    """
    lowercase = form.lower()
    is_closed_class = lowercase in language.stop_words or lowercase in language.modals.split()
    return language.lemmatize(lowercase) if is_closed_class and form != lowercase else lemma


LANGUAGE = Language(
    "de",
    function_words="""
        der die das den dem des denen deren dessen ein eine einen einem einer eines
        dies dieser diese dieses diesen diesem kein keine keinen keinem keiner keines
        jeder jede jedes jeden jedem alle alles allem allen aller beide beiden solche solchen
        andere anderen anderem anderer anderes einige einigen mehrere viel viele vielen
        etwas nichts jemand niemand
        ich du er sie es 's wir ihr mich dich sich uns euch mir dir ihm ihn ihnen man
        mein meine meinen meinem meiner meines dein deine deinen deinem deiner
        sein seine seinen seinem seiner seines ihre ihren ihrem ihrer ihres
        unser unsere unseren unserem unserer euer eure
        wer wen wem was wie wo wann warum welche welcher welches welchen welchem
        bin bist ist sind seid war warst waren gewesen sei seien wäre wären
        haben habe hab hast hat habt hatte hatten hätte hätten
        werden werde wirst wird wurde wurden würde würden worden
        nicht und oder aber sondern sowie weder denn dass daß ob wenn weil als bevor nachdem obwohl
        damit falls so auch nur noch schon sehr mehr hier da dann
        ab an am ans auf aufs aus bei beim bis durch für fürs gegen hinter in im ins mit nach neben
        ohne seit statt trotz über um ums unter von vom vor während wegen zu zum zur zwischen
    """,
    subject_pronouns="ich du er sie es wir ihr man",
    negators="nicht nie niemals",
    modals="""
        kann kannst können könnt konnte konnten könnte könnten könne muss muß musst müssen musste
        mussten müsste soll sollst sollen sollte sollten solle will willst wollen wollte wollten
        wolle darf dürfen durfte dürfte mag möchte möchten
    """,
    capitalizes_nouns=True,
    uppercase_expansion=("ß", "ss"),
    word_boundary_pattern="(?<=.)(?='s$)",
    apostrophe_word_pattern="'s",
    extra_space_pattern=r"(?<=\w) (?=' ?s\b)|(?<=\w ?') (?=s\b)",
    lemma_overrides="""
        's:es am:an ans:an aufs:auf beim:bei durchs:durch fürs:für hinterm:hinter im:in ins:in
        überm:über übers:über ums:um unterm:unter vom:von vorm:vor zum:zu zur:zu
        hab:haben gegessen:essen gefällt:gefallen anders:anders daß:dass
    """,
    repair_lemma=_repair_lemma,
    irregular_forms="""
        brach:brechen entschieden:entscheiden erschienen:erscheinen gehört:gehören
        verloren:verlieren
    """,
    inflections=(("e?n", "(?:e|e?st|e?t|e?te[nt]?|e?test|end)"), ("(?<!n)", "(?:e[mnrs]?|[ns])")),
)
