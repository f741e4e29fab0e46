"""Grammatical features of single uses."""

import polars as pl
import pytest

from lexiscope.comparison.explanation.features import extract_features
from lexiscope.language import get_language
from lexiscope.language.segmentation.tokens import tokenize


@pytest.mark.parametrize(
    ("sentence", "word", "feature", "value"),
    [
        ("I met a very kind teacher.", "teacher", "determiner", "a"),
        ("I met the boy's teacher.", "teacher", "determiner", "'s"),
        ("And teacher is teaching.", "teacher", "determiner", "(none)"),
        ("She sat in the old car.", "car", "preposition", "in"),
        ("And finally they went home.", "finally", "first_in_clause", "yes"),
        ("It rained, but finally we left.", "finally", "first_in_clause", "yes"),
        ("They finally went home.", "finally", "first_in_clause", None),
        ("It was fun, though.", "though", "after", "(end)"),
        ("It was fun, though.", "though", "first_in_clause", None),
        ("It was fun, though.", "though", "last_in_clause", "yes"),
        ("You like it, too?", "too", "first_in_clause", None),
        ("It was fun, though, and we stayed.", "though", "first_in_clause", None),
        ("It was fun, though, and we stayed.", "though", "last_in_clause", "yes"),
        ("It was fun, though it rained.", "though", "first_in_clause", "yes"),
        ("However, we left.", "however", "first_in_clause", "yes"),
        ("However, we left.", "however", "last_in_clause", None),
        ("Oh, however, we left.", "however", "first_in_clause", "yes"),
        ("It rained; however, we left.", "however", "first_in_clause", "yes"),
        ("He, however, left.", "however", "first_in_clause", None),
        ("He, however, left.", "however", "last_in_clause", None),
        ("I am looking forward to go there.", "forward", "construction", "to + infinitive"),
        ("I am looking forward to seeing you.", "forward", "construction", "to + gerund"),
        ("Thank you for helping me.", "helping", "class_before", "preposition"),
        ("I go even I am tired.", "even", "constituent_after", "subject pronoun and verb"),
        ("I feel it's late.", "feel", "constituent_after", "subject pronoun and verb"),
        ("I go even if I am tired.", "even", "constituent_after", None),
        ("I know who is here.", "know", "constituent_after", None),
        ("I feel my old dog is sick.", "feel", "constituent_after", "noun subject and verb"),
        ("Many people are here.", "many", "constituent_after", None),
        ("The shops in the city are old.", "in", "constituent_after", "noun phrase"),
        ("It looks very safe.", "looks", "constituent_after", "adjective phrase"),
        ("We are having a big dinner party.", "having", "noun_after", "party"),
        ("Dinner was ready.", "ready", "noun_after", None),
        ("I did not really know.", "know", "negated", "yes"),
        ("If not, call me.", "call", "negated", None),
    ],
)
def test_extract_features_gives_expected_value(sentence, word, feature, value):
    english = get_language("en")
    tokens = tokenize(pl.Series([sentence]), english)
    assert extract_features(tokens, tokens.filter(word=word), english)[feature].item() == value
