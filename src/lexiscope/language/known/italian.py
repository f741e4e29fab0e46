"""The rules for Italian. An elided word, such as l', is a separate word."""

from lexiscope.language.definition import Language

_ELIDED = (
    "[cdlmnstv]|(?:a|co|da|de|ne|que|su|be|tre)ll|un|quest|anch|com|dov|cos|"
    "nessun|qualcos|tutt|senz|quant|mezz|buon|sant"
)
_ENCLITICS = "(?:me|te|se|ce|ve|glie)(?:l[oaie]|ne)|[mtscv]i|l[oaie]|gli|ne"
_VERB_ENDINGS = "[aeio]|[aei](?:te|no|ndo)|ono|iamo|[aiu]t[aeio]|[aei]re?"

LANGUAGE = Language(
    "it",
    function_words="""
        il lo la l' i gli le un uno una un' questo questa questi queste quest' quel quello quella
        quelli quelle quei quegli quell' ogni tutto tutta tutti tutte
        io tu lui lei noi voi loro me te sé mi ti si ci vi ne li m' t' s' c' v' n' ce
        mio mia miei mie tuo tua tuoi tue suo sua suoi sue nostro nostra nostri nostre
        vostro vostra vostri vostre che chi cui quale quali come dove quando quanto
        essere sono sei è e' siamo siete ero eri era eravamo eravate erano sia fu sarà stato stata
        avere ho hai ha abbiamo avete hanno avevo avevi aveva avevamo avevate avevano abbia
        non e ed o ma se perché anche più molto così
        di d' a ad da in con su per tra fra del dello della dell' dei degli delle al allo alla all'
        ai agli alle dal dallo dalla dall' dai dagli dalle nel nello nella nell' nei negli nelle
        col coi sul sullo sulla sull' sui sugli sulle
    """,
    subject_pronouns="io tu lui lei egli ella noi voi loro essi esse",
    negators="non mai né",
    one_letter_words="a e è i o",
    word_boundary_pattern="(?<=.')(?=.)",
    apostrophe_word_pattern=f"(?:{_ELIDED}|e|po)'",
    extra_space_pattern=rf"(?<=\b(?:{_ELIDED}|po)) (?=')"
    rf"|(?<=\b(?:{_ELIDED}) ?') (?=[aeiouhàèéìòù])",
    infinitive_endings=("are", "ere", "ire", "rre", "rsi"),
    nominal_endings="[aei]ri",
    inflections=(
        ("[aei]r(?:e|si)", f"h?(?:isc)?(?:{_VERB_ENDINGS})(?:{_ENCLITICS})?"),
        ("[oe]", "h?i"),
        ("a", "h?e"),
    ),
    enclitics=_ENCLITICS,
    particles="addosso avanti dentro dietro fuori giù indietro sopra sotto su via",
    clause_starts="che e ma o perché",
)
