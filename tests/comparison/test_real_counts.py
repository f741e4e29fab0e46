"""Counts reported for real corpora, checked against independent implementations."""

import gzip
import json
import re
from base64 import b64decode
from collections import Counter

import polars as pl
import pytest

import lexiscope
from lexiscope.api.compare import DEMO_CORPUS_PATH
from lexiscope.language import find_words, get_language, prepare_contexts, split_sentences
from lexiscope.language.morphology.tagging import add_tags
from lexiscope.language.normalization.conventions import (
    build_compound_rules,
    build_reduced_form_rules,
)
from lexiscope.language.normalization.rewriting import rewrite_texts
from lexiscope.language.segmentation.tokens import tokenize
from lexiscope.language.segmentation.words import join_clitics
from lexiscope.uses import Uses

pytestmark = pytest.mark.slow
ENGLISH = get_language("en")
CLITIC = r"(?:n't|'(?:s|m|re|ve|ll|d))\b"
WORD_START, WORD_END = r"(?<!\w)(?<!\w[-'])", rf"(?:(?={CLITIC})|(?![-']?\w))"
WORD = rf"(?: (?:(?!n't)[\w-])+{WORD_END}|{CLITIC})"
REGEX_BY_QUERY = {
    "sort": "sort",
    "in fact": "in fact",
    "a lot of": "a lot of",
    "I don't know": "i don't know",
    "however ,": "however,",
    "mak*": r"mak[\w-]*",
    "*ness": r"[\w-]*ness",
    "un+able": r"un[\w-]+able",
    "s?ng": r"s\wng",
    "{buy}": "buy|buys|buying|bought|buyed",
    "{look} forward to": "look(?:s|ed|ing)? forward to",
    "as + as": f"as{WORD} as",
    "very * much": f"very{WORD}?? much",
    "{pick} * * up": f"pick(?:s|ed|ing)?{WORD}{{0,2}}? up",
}
TAG_PATTERNS_BY_QUERY = {
    "kind_ADJ": ["kind/ADJ"],
    "like_VERB to": ["like/VERB", r"to/\w+"],
    "kind of _ADJ": [r"kind/\w+", r"of/\w+", r"\S+/ADJ"],
    "{cook}_VERB": ["cook(?:s|ed|ing)?/VERB"],
    "*ly_ADV _ADJ": [r"\S*ly/ADV", r"\S+/ADJ"],
    "_DET + teacher": [r"\S+/DET", r"['\w]\S*/\w+", r"teacher/\w+"],
}


@pytest.fixture(scope="module")
def interviews(data_dir):
    rows = pl.read_csv(data_dir / "corpora/nict_jle.csv", infer_schema=False)
    return rows.drop_nulls().unique(["level", "text"], keep="first", maintain_order=True)


@pytest.fixture(scope="module")
def nict_comparison(compare, interviews):
    return compare(
        interviews, group="level", words=[*REGEX_BY_QUERY, *TAG_PATTERNS_BY_QUERY], max_uses=20
    )


def assert_query_counts(comparison, query, expected):
    counts = Counter(comparison.find(query)["group"])
    assert counts == +expected
    assert counts.total() >= 10
    for table in (comparison.words, comparison.keyness):
        rows = table.filter(word=query).select("group", "count").rows()
        assert rows
        for group, count in rows:
            pooled = counts.total() - counts["native"]
            assert count == (pooled if group == "pooled" else counts[group])


@pytest.mark.parametrize("query", REGEX_BY_QUERY)
def test_query_counts_equal_regex_counts(nict_comparison, interviews, query):
    pattern = re.compile(f"{WORD_START}(?:{REGEX_BY_QUERY[query]})(?:(?<=,)|{WORD_END})")
    expected = Counter()
    rules = (*build_compound_rules(ENGLISH), *build_reduced_form_rules(ENGLISH))
    texts = rewrite_texts(interviews["text"], rules).texts.str.to_lowercase()
    for level, text in zip(interviews["level"], texts, strict=True):
        expected[level] += len(pattern.findall(text))
    assert_query_counts(nict_comparison, query, expected)


@pytest.fixture(scope="module")
def tagged_lines(interviews):
    sentences = split_sentences(interviews["text"], ENGLISH)
    tokens = add_tags(tokenize(sentences["sentence"], ENGLISH), ENGLISH)
    tagged = pl.format(" {}/{}", "form", pl.col("tag").str.extract("[A-Z]+", 0))
    lines = tokens.group_by("sentence").agg(line=tagged.str.join())
    levels = interviews["level"].gather(sentences["text"]).gather(lines["sentence"])
    return list(zip(levels, lines["line"], strict=True))


@pytest.mark.parametrize("query", TAG_PATTERNS_BY_QUERY)
def test_word_class_query_counts_equal_tagged_text_counts(nict_comparison, tagged_lines, query):
    pattern, expected = re.compile(rf" (?={' '.join(TAG_PATTERNS_BY_QUERY[query])}\b)"), Counter()
    for level, line in tagged_lines:
        expected[level] += len(pattern.findall(line))
    assert_query_counts(nict_comparison, query, expected)


def test_nict_jle_has_known_keywords(nict_comparison):
    rows = {row["word"]: row for row in nict_comparison.keyness.filter(group="pooled").to_dicts()}
    for word in ("sort", "definitely"):
        assert rows[word]["q"] < 0.05
        assert rows[word]["log_ratio"] < -2
    assert (rows["foods"]["count"], rows["foods"]["reference_count"]) == (321, 0)


def read_page_data(directory, kind):
    """Decode and return the JSON lines in the report's embedded data blocks of `kind`."""
    page = (directory / "report.html").read_text(encoding="utf-8")
    blocks = re.findall(rf'id="data-{kind}-\d+">([^<]*)', page)
    lines = (gzip.decompress(b64decode(encoded)).split(b"\n") for encoded in blocks)
    return [json.loads(line) for block in lines for line in block]


def columns_to_rows(columns):
    return [
        dict(zip(columns, row, strict=True)) for row in zip(*(columns or {}).values(), strict=True)
    ]


class Concordance:
    """One word's lines, as `lexiscope word --out` writes them."""

    def __init__(self, lines):
        self.lines = lines.to_dicts()
        words = find_words(lines["sentence"], ENGLISH).partition_by("sentence", as_dict=True)
        spans = lines.select("start", "end").with_row_index("sentence")
        contexts = prepare_contexts(Uses(lines["sentence"], spans), ENGLISH).to_text_spans().rows()
        for index, line in enumerate(self.lines):
            line["normalized"] = contexts[index]
            sentence_words = words[index,].select("start", "word").rows()
            left = [word for start, word in sentence_words if start < line["start"]]
            right = [word for start, word in sentence_words if start >= line["end"]]
            line["words"] = [word for _, word in sentence_words]
            line["near"] = {*left[-3:], *right[:3]}

    def get_all_lines(self, group):
        if group == "pooled":
            return [line for line in self.lines if line["group"] != "native"]
        return [line for line in self.lines if line["group"] == group]

    def get_sampled_lines(self, group):
        return [
            line
            for line in self.get_all_lines(group)
            if line["pooled" if group == "pooled" else "sampled"]
        ]

    def count_lines(self, group, predicate):
        """Return the counts of matching lines, of all sampled lines, and of matching authors."""
        matching = [line for line in self.get_sampled_lines(group) if predicate(line)]
        return (
            len(matching),
            len(self.get_sampled_lines(group)),
            len({line["author"] for line in matching}),
        )


def has_phrase(line, phrase, word):
    """Return whether `phrase` surrounds the use of `word` in `line`, ignoring spaces."""
    (sentence, start, end), phrase = line["normalized"], phrase.replace(" ", "")
    left, right = (text.lower().replace(" ", "") for text in (sentence[:start], sentence[end:]))
    return (phrase.startswith(word) and (word + right).startswith(phrase)) or (
        phrase.endswith(word) and (left + word).endswith(phrase)
    )


def recount_contrast(lines, row, view):
    phrase = re.fullmatch("“([^”]*)”", row["contrast"])

    def has_feature(line):
        is_match = line[row["feature"]] == row["value"]
        assert not (is_match and phrase) or has_phrase(line, phrase[1], view.word)
        return is_match

    for side, group in (("reference_", "native"), ("", row["group"])):
        uses, total, _ = counted = lines.count_lines(group, has_feature)
        assert counted == tuple(row[side + name] for name in ("uses", "of_uses", "authors"))
        stated = f"{group} {uses / total:.0%} ({uses} of {total} uses"
        assert row["group"] != "pooled" or stated in " ".join(view.explanation)


def recount_sides(lines, row, predicate):
    for side, group in (("", row["group"]), ("other_", row.get("against"))):
        if group:
            quoted = tuple(row[side + name] for name in ("uses", "of_uses", "authors"))
            assert quoted == lines.count_lines(group, predicate)


def recount_pattern(lines, row, view):
    def is_member(line):
        return line["pattern"] == row["pattern"]

    def shows_phrase(line):
        phrases = [f"{line[name]} {view.word}" for name in ("before", "two_before")]
        phrases += [f"{view.word} {line[name]}" for name in ("after", "two_after")]
        is_listed = row["phrase"] in map(join_clitics, phrases)
        return is_member(line) and is_listed and has_phrase(line, row["phrase"], view.word)

    recount_sides(lines, row, is_member)
    name = re.sub(r"^… | …$| \(\d\)$", "", row["name"])
    assert any(name in line["sentence"] for line in lines.lines if is_member(line))
    assert view.patterns.filter(name=row["name"])["pattern"].n_unique() == 1
    if row["phrase"]:
        uses, _, authors = lines.count_lines(row["group"], shows_phrase)
        assert (row["phrase_uses"], row["phrase_authors"]) == (uses, authors)


def recount_cooccurring(lines, row, _):
    words_by_sentence = {
        (line["source"], line["sentence"]): line["words"]
        for line in lines.get_sampled_lines(row["group"])
    }
    assert row["count"] == sum(
        words.count(row["collocate"]) for words in words_by_sentence.values()
    )


def recount_example(lines, row, _):
    sampled_spans = {
        (line["sentence"], line["start"]) for line in lines.get_sampled_lines(row["group"])
    }
    assert (row["sentence"], row["start"]) in sampled_spans


def recount_keyness(lines, row, _):
    for side, group in (("", row["group"]), ("reference_", "native")):
        authors = [line["author"] for line in lines.get_all_lines(group)]
        assert (row[f"{side}count"], row[f"{side}authors"]) == (len(authors), len(set(authors)))


RECOUNTS = {
    "contrasts": recount_contrast,
    "patterns": recount_pattern,
    "collocates": lambda lines, row, _: recount_sides(
        lines, row, lambda line: row["collocate"] in line["near"]
    ),
    "topics": lambda lines, row, _: recount_sides(
        lines, row, lambda line: line["topic"] == row["topic"]
    ),
    "cooccurring": recount_cooccurring,
    "examples": recount_example,
    "keyness": recount_keyness,
}


def recount_report(directory):
    """Verify the counts in the report in `directory`, and return the rows checked per table."""
    comparison, checked = lexiscope.open_comparison(directory), Counter()
    tables = {entry["word"]: entry for entry in read_page_data(directory, "words")}
    keyness = [
        row for block in read_page_data(directory, "keyness") for row in columns_to_rows(block)
    ]
    for word in comparison.pooled["word"]:
        view = comparison.word(word)
        lines = Concordance(view.sentences)
        assert len(tables[word]["uses"]["start"]) == len(view.sentences)
        stated = {name: columns_to_rows(tables[word].get(name)) for name in RECOUNTS}
        stated["keyness"] = [row for row in keyness if row["word"] == word]
        for name, rows in stated.items():
            for row in rows:
                RECOUNTS[name](lines, row, view)
            checked[name] += len(rows)
    return checked


def test_demo_report_counts_match_concordance(data_dir, tmp_path):
    lexiscope.compare(
        DEMO_CORPUS_PATH, group="level", reference="native", rater="none", out=tmp_path / "demo"
    )
    checked = recount_report(tmp_path / "demo")
    assert all(checked[name] >= 5 for name in RECOUNTS)


def test_sampled_report_counts_match_concordance(compare, interviews, tmp_path):
    rows = interviews.filter(pl.col("level").is_in(["3", "8", "native"]))
    words = ["kind", "point", "teacher", "finally", "know", "like", "so", "the", "went", "really"]
    compare(rows, group="level", topic="stage", words=words, report=True, out=tmp_path / "a")
    assert recount_report(tmp_path / "a").total() > 500
