"""The definition of each column, which pages show below the tables that have it."""

COLUMN_DEFINITIONS = {
    "shift": "How far the group's typical use of a word lies from the reference's, as a squared "
    "distance over the word's own variety. 0 is no difference, and chance can make it negative.",
    "shift_low": "With shift high, the ends of its 95% interval.",
    "shift_words": "The number of words over which the group's shift is a mean: those that have "
    "enough uses in every group. The score is a mean over the words and uses beside it.",
    "own_shift": "What is left of the shift, beyond what all the group's words have in common.",
    "misfit": "How much worse the word fits its contexts in the group than in the reference: the "
    "difference in a language model's mean score, which runs from 0 to 1. 0 is no difference.",
    "misfit_q": "The test of whether that exceeds the misfit of the group's typical word.",
    "substitute": "The word that the model most expects in its place, over many uses. It is shown "
    "where the word fits worse than in the reference (p < 0.05).",
    "score": "Aoyama's measure: the distance between the two sides' typical uses, over the spread "
    "of the uses. Lower is more alike, and small samples raise it.",
    "inter": "The distance between the two sides' typical uses.",
    "intra": "The mean distance of a use from its own side's typical use.",
    "noise_floor": "The score to expect at these sample sizes, if the groups did not differ.",
    "apd": "The mean cosine distance between a use on one side and a use on the other.",
    "breadth": "Below 0, the group's uses are less varied than the reference's.",
    "p": "How often chance alone would give a difference this large. Under 0.05 is clear.",
    "q": "The test, allowing for how many words were tested. Of those with this q or less, about "
    "this share are false findings. Under 0.05 counts as a finding.",
    "word_finding": "“usage” is a difference in the word's own right, and “task” one that rests "
    "on a single topic or fixed phrase. With “word choice” it fits its contexts worse than the "
    "group's typical word. “general” differs only as all the words do, and “inconclusive” may "
    "differ in either way. "
    "“may be topic” shows only until topic is allowed for; for “usage or topic” the design cannot "
    "tell.",
    "course": "Whether the word comes closer to the reference from level to level.",
    "uses": "The uses that were analysed, which for a common word are a random sample.",
    "count": "All its uses in the group's part of the corpus.",
    "per_million": "Its uses in a million words.",
    "log_ratio": "At 1 the group uses it twice as often as the reference, and at −1 half as often.",
    "controlled_log_ratio": "The log ratio between texts that are alike in what is held constant.",
    "log_likelihood": "For comparison with published work. It takes each use for independent "
    "evidence, so one author or one topic can make it large.",
    "log_dice": "LogDice is high where two words stand together in much of the use of both.",
    "sentence_length": "The mean number of words in a sentence.",
    "estimate": "The size of what is tested, in shift. Low and high are its 95% interval.",
    "p_adjusted": "The p, allowing for all the comparisons in this table.",
    "others_q": "The test against the other values, at like levels.",
    "pull": "How far the learners' uses lie off the reference's towards the equivalent, in "
    "standard deviations of the word's uses.",
    "unrelated_pull": "Their mean pull towards 200 unrelated words of like frequency.",
    "outdone_by": "The share of those words that pull more. A finding has 5% at most.",
    "other_pull": "The pull of the learners with other first languages.",
    "p_beyond": "The test of whether these learners' pull exceeds the others'.",
}
