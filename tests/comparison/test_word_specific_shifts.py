"""Word-specific shifts, the shared component and task effects, end to end on synthetic essays."""

from itertools import product

import polars as pl
import pytest
import synthetic_corpora
from polars.testing import assert_frame_equal

import lexiscope
from lexiscope.comparison.design import sampling
from lexiscope.output.redaction import redact_results

SPECIFIC_SHIFT_COLUMNS = (
    "word",
    "shift",
    "own_shift",
    "own_shift_low",
    "shrunk_shift",
    "p",
    "p_any",
)


def replace_learner_texts(essays, expression):
    return essays.with_columns(text=pl.when(group="learner").then(expression).otherwise("text"))


@pytest.fixture(scope="module")
def comma_essays():
    essays = synthetic_corpora.generate_essays(authors=40).drop("topic")
    return replace_learner_texts(essays, pl.col("text").str.replace_all(r"(\w) ", "$1, "))


def test_overall_style_is_reported_as_shared_component(compare, comma_essays, tmp_path):
    result = compare(comma_essays, report=True)
    others = result.words.filter(pl.col("word") != "bank")
    assert (others["q_any"] < 0.05).mean() > 0.7
    assert (others["q"] < 0.05).mean() < 0.1
    assert (others["finding"] == "general").mean() > 0.7
    assert result.words.select("word", "finding").row(0) == ("bank", "usage")
    assert result.groups["general_share"][0] > 0.3
    assert any("of the gap is general" in line for line in result.verdict)
    ends = result.table("general").select("end", pl.col("sentence").str.contains(","))
    assert ends.rows() == [("native", False)] * 5 + [("learner", True)] * 5
    quoted = result.table("general")["sentence"][0]
    assert quoted in lexiscope.report(result, out=tmp_path / "own.html").read_text("utf-8")
    assert quoted not in lexiscope.report(
        result, out=tmp_path / "shared.html", quotes=False
    ).read_text("utf-8")


def test_word_result_is_independent_of_other_words(compare, comma_essays, monkeypatch):
    monkeypatch.setattr(sampling, "BACKGROUND_WORDS_PER_GROUP", 1000)
    monkeypatch.setattr("lexiscope.comparison.design.passages.MAX_TRAINING_PASSAGES", 40)
    words = ["bank", "train", "zoban"]
    listed_rows, default_rows = (
        compare(comma_essays, **options).words.filter(pl.col("word").is_in(words))
        for options in ({"words": words}, {})
    )
    assert listed_rows["p"].count() == 3
    assert_frame_equal(
        listed_rows.select(SPECIFIC_SHIFT_COLUMNS),
        default_rows.select(SPECIFIC_SHIFT_COLUMNS),
        rel_tol=1e-3,
        abs_tol=1e-6,
    )


def test_marked_uses_take_background_from_their_contexts(compare, comma_essays):
    contexts = comma_essays.with_columns(pl.col("text").str.split(". ")).explode("text")
    marked = contexts.filter(pl.col("text").str.contains("train")).with_columns(
        word=pl.lit("train")
    )
    assert compare(marked.rename({"text": "context"})).words["finding"].to_list() == ["general"]


def test_word_with_few_authors_gets_note_and_is_omitted_from_verdict(compare):
    essays = synthetic_corpora.generate_essays(authors=30)
    number = pl.col("author").str.extract(r"(\d+)").cast(int)
    added = (
        pl.when(group="learner")
        .then(pl.format(" Xylo sat {}.", pl.col("text").str.head(20)))
        .when(number < 7)
        .then(pl.format(" {} like the xylo xylo.", pl.col("text").str.head(20)))
    )
    result = compare(essays.with_columns(pl.col("text") + added.fill_null("")))
    rare = result.words.with_row_index().filter(word="xylo").row(0, named=True)
    assert (rare["finding"], rare["reference_authors"]) == ("usage", 7)
    assert "fewer than 10 authors" in rare["note"]
    assert rare["index"] > result.words["word"].index_of("bank")
    assert rare["shrunk_shift"] < rare["own_shift"]
    assert not [line for line in result.verdict if "xylo" in line and "Key words" not in line]


def test_extra_uses_are_sampled_only_from_core_sentences(compare, monkeypatch):
    essays = synthetic_corpora.generate_essays(("native", "1", "2"), authors=170)

    def count_uses(**options):
        result = compare(essays, words=["train"], **options)
        return [*result.words["uses"], *result.pooled["uses"]]

    *group_counts, pooled_count = count_uses()
    assert group_counts == [300, 300]
    assert 500 < pooled_count <= 600
    assert count_uses(max_uses=120) == [120, 120, 120]
    monkeypatch.setattr(sampling, "CORE_WORD_COUNT", 10)
    *group_counts, pooled_count = count_uses()
    assert group_counts == [100, 100]
    assert 150 < pooled_count <= 200


def test_word_only_in_duplicate_sentences_keeps_one_use(compare):
    essays = synthetic_corpora.generate_essays(("native", "1", "2")).with_columns(
        pl.col("text") + " Good morning."
    )
    result = compare(essays)
    rows = result.words.filter(word="morning")
    assert rows.select("count", "uses", "reference_uses", "p").rows() == [(16, 1, 1, None)] * 2
    assert rows["note"].str.contains("sentences of their own").all()
    assert set(result.word("morning").sentences["group"]) == {"native", "1", "2"}


@pytest.mark.parametrize(("learner_topics", "is_similar"), [([0, 1], True), ([0, *[1] * 7], False)])
def test_topics_are_weighted_only_if_distributions_are_similar(compare, learner_topics, is_similar):
    result = compare(synthetic_corpora.generate_essays(authors=40, topics=[[0, 1], learner_topics]))
    assert result.run["design"]["balanced"] == ["learner"] * is_similar
    assert result.words["p_any"].equals(result.words["p_plain"]) == is_similar


def test_filled_pauses_are_not_topic_keywords(compare):
    essays = replace_learner_texts(
        synthetic_corpora.generate_essays(authors=40), pl.col("text").str.replace_all(" ", " um ")
    )
    result = compare(essays.drop("topic"))
    assert "um" not in ", ".join(result.record.design.topic_names).split(", ")
    assert result.words["p"].count() > 15


def test_finding_that_depends_on_prompt_phrase_is_task_effect(compare):
    essays = synthetic_corpora.generate_essays(authors=30)
    echo = pl.format("{} Xylo take train near good day {}.", "text", pl.col("text").str.head(25))
    result = compare(
        replace_learner_texts(essays, echo).with_columns(
            text=pl.when(group="native")
            .then(pl.format("{} {} like xylo.", "text", pl.col("text").str.head(25)))
            .otherwise("text")
        )
    )
    row = result.words.filter(word="xylo").row(0, named=True)
    assert row["q"] < 0.05
    assert row["finding"] == "task"
    assert "“xylo take train near good”: 30 of the 30 uses in learner" in row["note"]
    order = result.words["finding"].to_list()
    assert "usage" in order
    assert "usage" not in order[order.index("task") :]
    assert not [line for line in result.verdict if "xylo" in line and "Key words" not in line]


def test_finding_that_depends_on_one_topic_names_it(compare):
    essays = synthetic_corpora.generate_essays(authors=48, topics=[[0, 1, 2]] * 2, planted=[0, 0])
    changed = pl.col("text").str.replace_all(r"([A-Z][\w ]+) the bank", "River bank $1")
    essays = essays.with_columns(
        text=pl.when(topic="subject 2")
        .then("text")
        .otherwise(pl.col("text").str.replace_all(" the bank", ""))
    )
    result = compare(replace_learner_texts(essays, changed))
    row = result.words.filter(word="bank").row(0, named=True)
    assert row["finding"] == "task"
    assert row["note"].startswith("rests on the topic “subject 2”")
    redacted = redact_results(result).tables.words
    expected = ("task", row["note"].partition(";")[0].replace("subject 2", "topic 3"))
    assert redacted.filter(word="bank").select("finding", "note").row(0) == expected


def test_specific_shift_equals_shift_without_background(compare):
    rows = [
        (f"{first} {second} bank" if group == "native" else f"bank {first} {second}", group)
        for group in ("native", "learner")
        for first, second in product(synthetic_corpora.COMMON_WORDS[:5], repeat=2)
    ]
    result = compare(pl.DataFrame(rows, ["text", "group"], orient="row"), topic="none")
    assert result.words["p"].count() == 6
    assert result.words["own_shift"].equals(result.words["shift"])
    assert any("too little text" in note for note in result.run["notes"])
