"""Reduced forms and compounds' hyphens yield the words and the model input of the full spelling."""

import polars as pl
import pytest

from lexiscope.language import find_words, get_language, prepare_contexts
from lexiscope.language.known import ENGLISH
from lexiscope.language.queries.matching import find_matches
from lexiscope.language.queries.parsing import parse_queries
from lexiscope.language.segmentation.tokens import build_tokens, tokenize
from lexiscope.uses import Uses


def list_tokens_and_model_input(sentence):
    sentences = pl.Series([sentence])
    uses = prepare_contexts(Uses(sentences, find_words(sentences, ENGLISH)), ENGLISH)
    tokens = tokenize(sentences, ENGLISH).select("word", "form", "capital")
    return tokens.rows(), uses.to_text_spans().rows()


def list_matches(sentence, tokens, query):
    matches = find_matches(tokens, parse_queries([query], ENGLISH, lemma=False), ENGLISH)
    return [sentence[start:end] for start, end in matches.select("start", "end").rows()]


# Model-written.
@pytest.mark.parametrize(
    ("variant", "full_spelling"),
    [
        ("I wanna go, but it's gonna rain.", "I want to go, but it's going to rain."),
        ("Gotta run, 'cause it's kinda late.", "Got to run, because it's kind of late."),
        ("I dunno. Lemme see.", "I don't know. Let me see."),
        ("We 're gon na wait", "We're going to wait"),
        ("I WANNA GO PART-TIME", "I want to go part time"),
        ("a part-time job for my mother‐in‐law", "a part time job for my mother in law"),
    ],
)
def test_variant_has_tokens_and_model_input_of_full_spelling(variant, full_spelling):
    assert list_tokens_and_model_input(variant) == list_tokens_and_model_input(full_spelling)


def test_spans_refer_to_original_text():
    sentence = "I kinda wanna work part time long-term, I dunno"
    words = find_words(pl.Series([sentence]), ENGLISH).select("start", "end", "word")
    assert " ".join(f"{sentence[start:end]}={word}" for start, end, word in words.rows()) == (
        "I=i kind=kind a=of wan=want na=to work=work part time=part-time long-term=long-term "
        "I=i du=do n=n't no=know"
    )


@pytest.mark.parametrize(
    ("lang", "word"),
    [
        *(("en", word) for word in ("e-mail", "well-known", "wannabe")),
        ("de", "nord-süd"),
        ("it", "gonna"),
    ],
)
def test_word_is_not_split(lang, word):
    assert find_words(pl.Series([word]), get_language(lang))["word"].to_list() == [word]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("part-time", ["part-time", "part time"]),
        ("part time job", ["part-time job"]),
        ("part time", ["part-time", "part time"]),
        ("part", []),
        ("want to", ["wanna", "want to"]),
        ("wanna", ["wanna", "want to"]),
    ],
)
def test_query_matches_both_spellings(query, expected):
    sentence = "I wanna get a long-term part-time job, and you want to work part time long term."
    assert list_matches(sentence, tokenize(pl.Series([sentence]), ENGLISH), query) == expected


def test_query_matches_unsplit_tokens_of_earlier_release():
    sentence = "wanna work long-term"
    words = pl.DataFrame(
        {"sentence": [0] * 3, "start": [0, 6, 11], "end": [5, 10, 20], "word": sentence.split()}
    ).cast({pl.Int64: pl.UInt32})
    tokens = build_tokens(pl.Series([sentence]), words, ENGLISH)
    tokens = tokens.with_columns(form="word")
    assert list_matches(sentence, tokens, "wanna") == ["wanna"]
