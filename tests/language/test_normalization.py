"""Typographic variants and corruptions of a text yield the same words and the same model input."""

import html
import re
import unicodedata

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexiscope.language import find_words, get_language, prepare_contexts, split_sentences
from lexiscope.language.known import ENGLISH
from lexiscope.language.morphology.tagging import add_tags
from lexiscope.language.normalization.spelling import normalize_texts
from lexiscope.language.segmentation.sentences import MAX_SENTENCE_LENGTH
from lexiscope.language.segmentation.tokens import tokenize
from lexiscope.uses import Uses

# Model-written.
TEXTS = {
    "en": "My sister's dog won't eat fish & chips. I'm in the \"office\" garden with coffee! "
    "We saw a café, and it's a part-time job.",
    "it": "L'acqua è finita perché dell'olio c'è un po' di più. Un'amica va in città a piedi.",
}


def create_mojibake_transform(encoding):
    def decode_byte(byte):
        return bytes([byte]).decode(encoding, "ignore") or chr(byte)

    return lambda text: "".join(map(decode_byte, text.replace("'", "’").encode()))


TRANSFORMS = {
    **{f"apostrophe {mark}": lambda text, mark=mark: text.replace("'", mark) for mark in "`´’ʼ′"},
    "curly quotes": lambda text: re.sub('"(.*)"', r"“\1”", text),
    "space after": lambda text: text.replace("'", "' "),
    "space before": lambda text: text.replace("'", " '"),
    "spaces around": lambda text: text.replace("'", " ' "),
    "tokenized": lambda text: re.sub(r"(n't|'s|'m|[.,!])", r" \1", text),
    "ligatures": lambda text: text.replace("ffi", "ﬃ").replace("fi", "ﬁ").replace("ff", "ﬀ"),
    "full width": lambda text: re.sub("[!-~]", lambda c: chr(ord(c[0]) + 0xFEE0), text),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "Cyrillic": lambda text: text.translate(str.maketrans("aceop", "асеор")),
    "Greek": lambda text: text.replace("o", "ο"),
    "line ends": lambda text: re.sub("(gar|cof|fini|pie|part)-?(?=[a-z])", r"\1-\n", text),
    "soft hyphens": lambda text: re.sub("(gar|fini)", "\\1\xad\n", text),
    "entities": lambda text: html.escape(text).replace(" ", "&nbsp;").replace("é", "&eacute;"),
    "entities twice": lambda text: html.escape(html.escape(text)),
    "HTML": lambda text: "<p>" + re.sub("(dog|acqua)", r"<i>\1</i>", text) + "</p>",
    "line breaks in HTML": lambda text: text.replace(". ", ".<br />"),
    "as Windows-1252": create_mojibake_transform("cp1252"),
    "as Latin-1": create_mojibake_transform("latin-1"),
    "as Mac Roman": create_mojibake_transform("mac_roman"),
    "capitals": str.upper,
    "one word in capitals": lambda text: text.replace("garden", "GARDEN").replace("olio", "OLIO"),
    "word classes": lambda text: re.sub(r"(\S+)", r"\1_NN", re.sub("([.,!])", r" \1", text)),
}


def prepare_text(text, lang="en"):
    """Return the normalized sentences of `text`, its words, and the text at each word's span."""
    sentences = split_sentences(pl.Series([text]), get_language(lang))["sentence"]
    word_rows = find_words(sentences, get_language(lang))
    uses = prepare_contexts(Uses(sentences, word_rows), get_language(lang))
    span_texts = [text[start:end] for text, start, end in uses.to_text_spans().rows()]
    return uses.sentences.to_list(), word_rows["word"].to_list(), span_texts


def join_words(text, lang="en", **options):
    sentences = split_sentences(pl.Series([text]), get_language(lang))["sentence"]
    return " ".join(find_words(sentences, get_language(lang), **options)["word"])


def tag_text(text, lang):
    sentences = split_sentences(pl.Series([text]), language := get_language(lang))["sentence"]
    return add_tags(tokenize(sentences, language), language).select("form", "tag").rows()


@pytest.mark.parametrize("lang", TEXTS)
@pytest.mark.parametrize("transform", TRANSFORMS)
def test_transform_preserves_tokens_and_tags(transform, lang):
    assert tag_text(TRANSFORMS[transform](TEXTS[lang]), lang) == tag_text(TEXTS[lang], lang)


@pytest.mark.parametrize("lang", TEXTS)
@pytest.mark.parametrize("transform", TRANSFORMS)
def test_transform_preserves_words_and_model_input(lang, transform):
    assert prepare_text(TRANSFORMS[transform](TEXTS[lang]), lang) == prepare_text(TEXTS[lang], lang)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I beleive its a realy big proble", "i beleive its a realy big proble"),
        ("pre- and post-war, Anglo-\nSaxon", "pre and post-war anglo-saxon"),
        ("the letter 's' and a note¹ on Brand™", "the letter s and a note on brand"),
        ("The_DT farmer_NN crossed_VBD it_PRP ._.", "the farmer crossed it"),
        ("The/DT farmer/NN left/VBD ./.", "the farmer left"),
        ("Use TCP/IP and I/O here, or snake_case.", "use tcp ip and i o here or snake case"),
        ("I am *FIRST_NAME* from *CITY*.", "i am from"),
        ("Generic_Name's dog, STUDENT_NAME, @PERSON1, [name], <CITY>, XXX01", "dog"),
        ("In the U S, O K I saw a T V and I I left the U.S.A.", "in the i saw a and i i left the"),
        ("a < b and c > d <unclear> <e type='x'>go</e>", "a b and c d go"),
        ("Привет, сор κB", "привет cop κb"),
    ],
)
def test_only_words_are_counted(text, expected):
    assert join_words(text) == expected


def test_acronyms_and_names_keep_their_capitals():
    assert prepare_text("The DNA of US AIDS is a BOAT.")[0] == ["The DNA of US AIDS is a boat."]
    assert prepare_text("DIE SCHULE IST NEU UND DAS HAUS AUCH.", "de")[0] == [
        "Die Schule ist neu und das Haus auch."
    ]


def test_lemmatization_precedes_lowercasing():
    assert join_words("Die Schule. Die Frage. Wir fragen.", "de", lemma=True) == (
        "der schule der frage wir fragen"
    )


def test_turkish_lowercasing_distinguishes_dotless_i():
    assert join_words("İyi iyi Işık ışık IŞIK", "tr") == "iyi iyi ışık ışık ışık"


def test_latin_homoglyphs_in_russian_become_cyrillic():
    assert join_words("Этo мoй cад", "ru") == "это мой сад"


@pytest.mark.parametrize(
    ("lang", "word"),
    [("ko", "이"), ("hr", "je"), ("sr", "je"), ("no", "og"), ("tl", "ang"), ("el", "της")],
)
def test_frequencies_and_stop_words_load_for_other_languages(lang, word):
    assert get_language(lang).get_zipf(word) > 6
    assert word in get_language(lang).stop_words


@pytest.mark.parametrize(
    ("text", "expected_count"),
    [
        ("I loved the '90s. The music was good. My parents' car was red. We drove far.", 4),
        ('A 5" nail. It was "good. So (really. It was. And 6" more.', 5),
        ('"Where?" she asked. "Here." He left.', 3),
    ],
)
def test_unpaired_quotation_mark_does_not_merge_sentences(text, expected_count):
    assert len(split_sentences(pl.Series([text]), ENGLISH)) == expected_count


@pytest.mark.parametrize("unit", ["we go ", "we go, ", "a,b,", "y", "'we (go \""])
def test_sentence_length_is_bounded(unit):
    sentences = split_sentences(pl.Series([unit * 5000]), ENGLISH)["sentence"]
    assert sentences.str.len_chars().max() <= MAX_SENTENCE_LENGTH
    assert "".join(sentences).replace(" ", "") == (unit * 5000).replace(" ", "")
    assert unit[-1] != " " or not sentences.str.ends_with("g").any()


NOISE = [
    "&amp;",
    "<br>",
    "<b>",
    "ﬁ",
    "Ã©",
    " ",
    "  ",
    "\u200b",
    "`",
    " .",
    "*CITY*",
    "AB",
    "é",
    "-\n",
]
noise_strategy = st.lists(st.sampled_from(NOISE), max_size=8).map("".join)


@given(st.lists(st.tuples(noise_strategy, noise_strategy), min_size=1, max_size=4))
def test_span_mapping_round_trips(contexts):
    texts = pl.Series([f"{before}; orso; {after}" for before, after in contexts])
    starts = [len(before) + 2 for before, _ in contexts]
    spans = pl.DataFrame({"start": starts}).with_row_index("sentence")
    spans = spans.with_columns(end=pl.col("start") + 4)
    normalized = normalize_texts(texts, ENGLISH)
    mapped = normalized.map_to_rewritten(spans)
    assert {normalized.texts[row][start:end] for row, start, end in mapped.rows()} == {"orso"}
    assert normalized.map_to_original(mapped).equals(spans)


@pytest.mark.parametrize(
    ("lang", "text"),
    [*TEXTS.items(), ("it", "Cara Maria, vado a Roma."), ("de", "Der Fußball ist groß.")],
)
def test_truecasing_is_independent_of_input_case(lang, text):
    texts = pl.Series([text, text.upper(), text.lower(), text.title()])
    assert normalize_texts(texts, get_language(lang), truecase=True).texts.n_unique() == 1
