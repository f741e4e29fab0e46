"""Word and sentence segmentation, context windows, lemmas and stop words."""

import unicodedata

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexiscope import InputError
from lexiscope.language import (
    find_words,
    get_language,
    normalize_word,
    prepare_contexts,
    split_sentences,
)
from lexiscope.language.identification import select_language
from lexiscope.language.known import ENGLISH
from lexiscope.language.normalization.repair import repair_texts
from lexiscope.uses import Uses

EDGE_CASE_WORDS = [
    "take",
    "I’m",
    "café",
    "cafe\u0301",
    "ta\u200bke",
    "l'aria",
    "😀",
    "\u200b",
    "3rd",
    "Ǆ",
]
SEPARATORS = [" ", "  ", "\xa0", ", ", ".\n", "'", " \ufeff ", "-"]
edge_case_text = st.lists(st.sampled_from(EDGE_CASE_WORDS + SEPARATORS), max_size=12).map("".join)
# Excludes texts that `repair_texts` would treat as markup or mojibake.
clean_text = st.text(st.characters(codec="utf-8"), max_size=40).filter(
    lambda text: repair_texts(pl.Series([text]), ENGLISH)[0] == text
)


def list_words(text, lang="en"):
    return find_words(pl.Series([text]), get_language(lang))["word"].to_list()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I'm sure, I’M SURE!", ["i", "'m", "sure", "i", "'m", "sure"]),
        ("I 'm not, do n't", ["i", "'m", "not", "do", "n't"]),
        ("shouldn't've", ["should", "n't", "'ve"]),
        ("'Hello' at 5 o'clock, 3rd B2", ["hello", "at", "o'clock", "b2"]),
        ("the students' well-known -- (!) 3.5", ["the", "students", "well-known"]),
        ("good😀 cafe\u0301 ta\u00adke", ["good", "café", "take"]),
    ],
)
def test_english_clitics_are_split(text, expected):
    assert list_words(text) == expected


def test_italian_elisions_are_split_whether_or_not_a_space_follows():
    assert list_words("Sull'aria, un po' 'bella'", "it") == ["sull'", "aria", "un", "po'", "bella"]
    assert list_words("sull’ aria ,", "it") == ["sull'", "aria"]


@given(st.lists(edge_case_text | clean_text, min_size=1), st.sampled_from(["en", "it"]))
def test_word_spans_match_their_words_and_do_not_overlap(texts, lang):
    word_rows = find_words(pl.Series(texts), get_language(lang))
    previous = (0, 0)
    for sentence, start, end, word in word_rows.rows():
        surface_form = normalize_word(texts[sentence][start:end], get_language(lang))
        assert surface_form.replace(" '", "'") == word  # "l '" is the elided "l'"
        assert previous <= (sentence, start)
        previous = (sentence, end)


@given(st.lists(edge_case_text, min_size=1, max_size=4))
def test_normalization_maps_each_span_to_its_word(texts):
    spans = find_words(pl.Series(texts), ENGLISH)
    contexts = prepare_contexts(Uses(pl.Series(texts), spans), ENGLISH).to_text_spans()
    for (text, start, end), word in zip(contexts.rows(), spans["word"], strict=True):
        assert unicodedata.is_normalized("NFKC", text)
        assert text[start:end].lower() == word


@given(st.lists(edge_case_text | clean_text, min_size=1))
def test_sentence_splitting_preserves_characters(texts):
    sentences = split_sentences(pl.Series(texts), ENGLISH)
    for index, text in enumerate(texts):
        joined = "".join(sentences.filter(pl.col("text") == index)["sentence"])
        assert "".join(joined.split()) == "".join(text.split())


def test_line_break_ends_sentence_and_abbreviation_does_not():
    sentences = split_sentences(pl.Series(["Dear Dr. Smith\nI came. It rained."]), ENGLISH)
    assert sentences["sentence"].to_list() == ["Dear Dr. Smith", "I came.", "It rained."]


def test_window_has_k_words_per_side_within_sentence():
    sentences = pl.Series(["(One two, three four five six.)", "Alone."])
    spans = find_words(sentences, ENGLISH).reverse()
    contexts = prepare_contexts(Uses(sentences, spans), ENGLISH, 1)
    assert contexts.sentences.reverse().to_list() == [
        *("(One two", "(One two, three", "two, three four", "three four five"),
        *("four five six.)", "five six.)", "Alone."),
    ]
    span_texts = [text[start:end] for text, start, end in contexts.to_text_spans().rows()]
    assert [word.lower() for word in span_texts] == spans["word"].to_list()


def test_lemmatize_handles_irregular_clitic_and_unknown_forms():
    assert [ENGLISH.lemmatize(form) for form in ("took", "'m", "zzq")] == ["take", "be", "zzq"]


def test_stop_words_exclude_published_neighbours():
    assert "the" in ENGLISH.stop_words
    assert "der" in get_language("de").stop_words
    assert not {"would", "one", "however", "though", "many", "like"} & ENGLISH.stop_words


@pytest.mark.parametrize(
    ("lang", "function_words", "content_words"),
    [
        ("es", "de que el", "vida mundo tiempo"),
        ("fr", "de le que", "vie monde temps"),
        ("de", "der und zu", "leben welt zeit"),
        ("it", "di che il", "vita mondo tempo"),
    ],
)
def test_stop_words_are_function_words(lang, function_words, content_words):
    assert get_language(lang).stop_words >= set(function_words.split())
    assert not get_language(lang).stop_words & set(content_words.split())


def test_language_codes_are_normalized_and_validated():
    assert get_language("EN-gb") is ENGLISH
    for lang in ("english", "ja"):
        with pytest.raises(InputError, match="`lang"):
            select_language([], lang)
