"""The default method, end to end on synthetic essays."""

import polars as pl
import pytest
import synthetic_corpora
from polars.testing import assert_frame_equal
from table_assertions import assert_all_true, get_significant_words

import lexiscope

ESSAYS = synthetic_corpora.generate_essays()


@pytest.mark.parametrize("columns", [["topic", "author"], ["author"], []])
def test_planted_word_ranks_first(compare, columns):
    result = compare(ESSAYS.select("text", "group", *columns))
    first = result.words.row(0, named=True)
    assert (first["word"], first["finding"]) == ("bank", "usage")
    assert 0 < first["shift_low"] < first["shift"] < first["shift_high"]
    assert result.groups["p"][0] < 0.01
    assert result.run["design"]["topics"] == ("given" if "topic" in columns else "induced")
    assert any("unit is the text" in note for note in result.run["notes"]) == (not columns)


def test_one_population_gives_no_finding(compare):
    result = compare(synthetic_corpora.generate_essays(planted=[0.5, 0.5], topics=[[0], [0]]))
    assert result.words["p"].count() > 15
    assert not get_significant_words(result.words)


@pytest.mark.parametrize("has_topic_column", [True, False])
def test_one_prompt_per_side_gives_no_p_unless_topic_control_is_off(compare, has_topic_column):
    essays = synthetic_corpora.generate_essays(topics=[[0], [1]], authors=30).drop(
        [] if has_topic_column else "topic"
    )
    result = compare(essays)
    assert result.words["p"].count() == result.groups["p"].count() == 0
    assert_all_true(
        result.words.filter(pl.col("reference_count") > 0)["note"].str.contains(
            "cannot be told from topic"
        )
    )
    assert result.words.filter(word="bank")["finding"][0] == "usage or topic"
    assert "bank" in get_significant_words(compare(essays, topic="none").words)


def test_results_depend_on_neither_order_nor_processes(compare, monkeypatch):
    essays = synthetic_corpora.generate_essays(("native", "1", "2")).drop("topic")
    first = compare(essays, max_uses=30, report=True)
    monkeypatch.setattr("lexiscope.comparison.inference.word_uses.MIN_PARALLEL_USES", 0)
    monkeypatch.setattr("lexiscope.inputs.stream.MAX_BATCH_CHARACTERS", 2000)
    second = compare(essays.sample(fraction=1, shuffle=True, seed=1), max_uses=30, report=True)
    for name in ("words", "pooled", "groups", "patterns", "collocates", "topics"):
        assert_frame_equal(first.table(name), second.table(name), rel_tol=1e-9)
    assert not first.words.equals(compare(essays, max_uses=30, seed=1).words)
    assert first.words["uses"].max() == 30


def test_copied_prompt_counts_once(compare):
    prompt = (
        pl.when(group="learner").then(pl.lit(" People think  work is GOOD!")).otherwise(pl.lit(""))
    )
    essays = synthetic_corpora.generate_essays(planted=[0, 0])
    result = compare(essays.with_columns(pl.col("text") + prompt))
    assert result.run["design"]["repeated_sentences"] == 15
    copies = result.word("think").sentences.filter(pl.col("sentence").str.contains("GOOD"))
    assert (len(copies), copies["sampled"].sum()) == (16, 1)
    assert not get_significant_words(result.words)


def test_one_prolific_author_causes_no_finding(compare):
    prolific_essays = (
        synthetic_corpora.generate_essays(authors=40, seed=1)
        .filter(group="learner")
        .with_columns(author=pl.lit("odd"))
    )
    essays = pl.concat([synthetic_corpora.generate_essays(planted=[0, 0]), prolific_essays])
    assert "bank" not in get_significant_words(compare(essays).words)
    assert "bank" in get_significant_words(compare(essays.drop("author")).words)


def test_too_few_authors_give_a_note_and_no_p(compare):
    result = compare(synthetic_corpora.generate_essays(authors=3))
    bank = result.words.filter(word="bank").row(0, named=True)
    assert bank["p"] is bank["shift_low"] is None
    assert "fewer than 5 authors" in bank["note"]
    assert bank["shift"] > 0


def test_ordered_levels_get_trend_and_word_courses(compare):
    essays = synthetic_corpora.generate_essays(
        ("native", "A1", "B1", "C1"), authors=24, planted=[0, 1, 0.5, 0]
    )
    result = compare(essays)
    assert result.pooled.filter(word="bank")["course"][0] == "converges"
    assert result.groups["shift"].count() == 3
    assert result.groups["shift"].is_sorted(descending=True)
    assert result.groups["matched_shift"].count() == 3
    trend = {row["test"]: row for row in result.table("trend").to_dicts()}
    assert trend["trend"]["high"] < 0
    assert trend["upturn"]["p"] > 0.05
    genres = essays.with_columns(pl.col("group").replace({"A1": "news", "B1": "blog", "C1": "law"}))
    assert "course" not in compare(genres).pooled.columns


@pytest.fixture(scope="module")
def marked():
    sentences = ESSAYS.with_columns(context=pl.col("text").str.split(". ")).explode("context")
    return pl.concat(
        sentences.select(
            "group", "context", word=pl.lit(f"{word}_nn"), start=pl.col("context").str.find(word)
        )
        .drop_nulls()
        .with_columns(end=pl.col("start") + len(word))
        for word in ("bank", "train")
    )


def test_only_marked_uses_are_analysed(compare, marked):
    result = compare(marked, method="change", report=True)
    assert set(result.words["word"]) == {"bank_nn", "train_nn"}
    assert result.words["apd"].count() == 2
    assert result.words["apd"].is_sorted(descending=True)
    assert result.words["uses"].sum() + result.words["reference_uses"].sum() == len(marked)
    assert result.run["encoder"]["layers"] == [1, 2]
    lines = result.word("bank_nn").sentences
    assert set(lines.select(pl.col("sentence").str.slice("start", 4))[:, 0]) == {"bank"}
    by_word = compare(marked.select("group", "context", word=pl.col("word").str.head(-3)))
    assert set(by_word.words["word"]) == {"bank", "train"}


def test_index_or_target_column_does_not_imply_marked_uses(compare):
    essays = ESSAYS.with_row_index("index").with_columns(target=pl.lit("English"))
    assert_frame_equal(compare(essays).words, compare(ESSAYS).words)


def test_inspect_reports_topic_confounding_without_loading_model(cli, empty_cache):
    synthetic_corpora.generate_essays(topics=[[0], [1]]).write_csv("essays.csv")
    result = lexiscope.inspect("essays.csv")
    assert result.groups.select("group", "authors", "tells_topic").rows() == [
        ("learner", 16, False),
        ("native", 16, None),
    ]
    assert result.groups["testable_words"][0] == len(synthetic_corpora.COMMON_WORDS) + 1
    assert "cannot be told from topic" in cli("inspect", "essays.csv")
    assert not list(empty_cache.glob("*/models"))
    assert "cannot be compared" in lexiscope.inspect(ESSAYS.select("text")).notes[-1]
