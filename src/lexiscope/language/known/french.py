"""The rules for French. Elided words and hyphenated postverbal pronouns are separate words."""

from lexiscope.language.definition import Language

_ELIDED = "[cdjlmnst]|(?:jus|lors|puis|quoi|quel)?qu|aujourd"
_PRONOUN = "(?:je|tu|ils?|elles?|on|[nv]ous|ce|[mt]oi|lui|leur|l[ae]|les|y|en)"
_VERB_ENDINGS = "e(?:s|nt)?|e?ons|ez|ée?s?|e?(?:ai[st]|aient|ant|a)|er(?:a|ai[st]?|ont|ons|ez)"
MAX_RARE_VERB_ZIPF = 3.5


def _repair_lemma(language: Language, form: str, lemma: str) -> str:
    """Return the singular of `form` if the dictionary's `lemma` is a far rarer verb, else `lemma`.

    The dictionary lists "moyenne" and "prise" as forms of rare verbs.
    """
    singular = form.removesuffix("s")
    if lemma == f"{singular}r" and language.get_zipf(lemma) < min(
        MAX_RARE_VERB_ZIPF, language.get_zipf(singular) - 1.5
    ):
        return singular
    return lemma


LANGUAGE = Language(
    "fr",
    function_words="""
        le la les l' un une des du de d' au aux ce cet cette ces c' ça cela ceci chaque tout toute
        tous toutes même autre autres aucun aucune plusieurs quelque quelques certains certaines
        mon ma mes ton ta tes son sa ses notre nos votre vos leur leurs
        je j' tu il elle on nous vous ils elles me m' te t' se s' moi toi lui eux soi y en
        celui celle ceux celles celui-ci celle-ci ceux-ci celles-ci chacun chacune rien
        qui que qu' quoi dont où quand comment quel quelle quels quelles
        lequel laquelle lesquels lesquelles auquel auxquels duquel
        être suis es est sommes êtes sont étais était étions étaient été étant fut furent serai sera
        seront serais serait seraient sois soit soient
        avoir ai as a avons avez ont avais avait avaient eu ayant aura auront aurais aurait auraient
        ait ne n' pas et ou mais ni car puis si comme lorsque lorsqu' puisque puisqu' parce
        plus très aussi ici là à dans par pour sur sous avec sans entre vers chez avant après depuis
        pendant contre dès devant derrière durant jusque jusqu' malgré parmi selon
    """,
    subject_pronouns="je j' tu il elle on nous vous ils elles",
    negators="ne n' pas jamais",
    modals="""
        peux peut pouvons pouvez peuvent pouvait pu pourra pourrait
        dois doit devons devez doivent devait devrait faut
    """,
    one_letter_words="a à y",
    word_boundary_pattern="(?:(?<=^[cdjlmnsty]')|(?<=qu'))(?=.)(?!est-à-dire)"
    f"|(?<!rendez)-(?:t-)?(?={_PRONOUN}(?:-{_PRONOUN})*$)",
    apostrophe_word_pattern=f"(?:{_ELIDED})'",
    extra_space_pattern=rf"(?<=\b(?:{_ELIDED})) (?=')"
    rf"|(?<=\b(?:{_ELIDED}) ?') (?=[aeiouhyàèéùâêîôœ])",
    lemma_overrides="""
        au:à aux:à du:de auquel:lequel auxquels:lequel duquel:lequel ils:il elles:elle eux:eux
        sommes:être donne:donner joue:jouer passe:passer
    """,
    repair_lemma=_repair_lemma,
    irregular_forms="""
        connu:connaître disparu:disparaître écrit:écrire élu:élire mis:mettre mise:mettre
        mort:mourir offre:offrir permis:permettre prise:prendre produit:produire sort:sortir
        suis:suivre vit:vivre vit:voir vue:voir
    """,
    infinitive_endings=("er", "ir", "re"),
    nominal_endings="re?s|ère",
    inflections=(
        ("er", f"(?:{_VERB_ENDINGS})"),
        ("ir", "i(?:e?s?|t|ss(?:ent|ant|ait))"),
        ("re", "(?:ue?s?|s|ent|ant|ait)"),
        ("(?<!r)", "e?s?"),
    ),
)
