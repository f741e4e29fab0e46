"""The notes on a missing or qualified result for word choice."""

NO_HEAD_NOTE = "no misfit: the model has no masked-LM head that Lexiscope can read"
NOT_LAST_LAYER_NOTE = "no misfit: it needs the vectors of the model's last layer"
UNKNOWN_LANGUAGE_NOTE = "no misfit: the model has too few whole words of this language"
PHRASE_NOTE = "no misfit: it is measured for single words"
RARE_WORD_NOTE = "misfit is measured against the reference's other words too"
CLUSTER_NOTE = "misfit rests on one value of a nested column, which its test leaves out"
WORD_CHOICE_NOTES = (
    NO_HEAD_NOTE,
    NOT_LAST_LAYER_NOTE,
    UNKNOWN_LANGUAGE_NOTE,
    PHRASE_NOTE,
    RARE_WORD_NOTE,
    CLUSTER_NOTE,
)
