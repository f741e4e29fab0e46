"""The rules for English. Clitics such as n't and 's are separate words."""

from lexiscope.language.definition import Language

_CLITIC = "(?:s|m|re|ve|ll|d)"
_AFTER_APOSTROPHE = rf"(?:{_CLITIC}|clock)\b(?!['-])"

LANGUAGE = Language(
    "en",
    function_words="""
        a an the this that these those some any no each both all such other same own few more most
        i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his
        himself she her hers herself it its itself they them their theirs themselves
        who whom whose which what when where why how here there then now
        be am is are was were been being have has had having do does did doing
        will wo can ca should 's 'm 're 've 'll 'd not n't nor
        and but or if because as so than while until only just too very again once
        of at by for with about against between into through during before after above below
        to from up down in out on off over under
    """,
    subject_pronouns="i you he she it we they",
    negators="not n't never cannot",
    modals="would could might must shall sha cannot",
    one_letter_words="a",
    capital_pronoun="I",
    word_boundary_pattern=rf"(?=(?:n't|'{_CLITIC})(?:'|$))",
    apostrophe_word_pattern=f"'{_CLITIC}",
    extra_space_pattern=rf"(?<=\w) (?=n ?' ?t\b|' ?{_AFTER_APOSTROPHE}|(?<=n )' ?t\b)"
    rf"|(?<=\w ?') (?={_AFTER_APOSTROPHE}|(?<=n ?' )t\b)|(?<=s) (?=' )"
    # Treebank tokenizers split gonna, wanna, gotta, lemme and gimme.
    r"| (?=na\b)(?<=\b(?:gon|wan) )| (?=ta\b)(?<=\bgot )| (?=me\b)(?<=\b(?:lem|gim) )",
    reduced_forms={
        "wan na": "want to",
        "gon na": "going to",
        "got ta": "got to",
        "haf ta": "have to",
        "ought a": "ought to",
        "try na": "trying to",
        "kind a": "kind of",
        "sort a": "sort of",
        "out ta": "out of",
        "lot ta": "lot of",
        "could a": "could have",
        "should a": "should have",
        "would a": "would have",
        "lem me": "let me",
        "gim me": "give me",
        "du n no": "do n't know",
        "'cause": "because",
    },
    # Only those whose parts are seldom adjacent by chance, as "second hand" and "so so" are.
    hyphenated_compounds="""
        (?:part|full)-time so-called well-being old-fashioned middle-aged good-bye bye-bye hip-hop
        (?:open|narrow|absent)-minded self-(?:esteem|confidence|control) face-to-face
        (?:mother|father|brother|sister|son|daughter|parent)s?-in-law e-mail(?:s|ed|ing)? t-shirts?
    """,
    # 's and 'd are ambiguous between several words, so each is its own lemma.
    lemma_overrides="'m:be 're:be 've:have 'll:will 's:'s 'd:'d n't:not ca:can wo:will sha:shall",
    irregular_forms="""
        awoken:awake bore:bear born:bear bent:bend bound:bind bit:bite broke:break dove:dive
        drunk:drink felt:feel gone:go ground:grind left:leave rung:ring rose:rise shook:shake
        shot:shoot slew:slay smelt:smell spelt:spell swore:swear thought:think won:win wound:wind
        leaves:leaf lives:life people:person worse:bad
    """,
    inflections=(("(?<!e)", "(?:s|~?(?:ed|ing))"), ("e", "(?:e[sd]|ing)"), ("y", "ie[sd]")),
    infinitive_endings=("", "e", "y"),
    nominal_endings="s|men|children|feet|teeth|geese|[lm]ice|er|est",
    particles="about across along apart around aside away back down for forward in into off on out "
    "over round through to together up",
    clause_starts="and because but or so then to when",
)
