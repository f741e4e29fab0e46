"""Misfit and substitutes, end to end with the default encoder on model-written sentences."""

import random
import shutil
from functools import cache

import polars as pl
import pytest
import synthetic_corpora
from browser_helpers import download_table, monitor_pages

import lexiscope
from lexiscope.api.comparison_settings import choose_default_model
from lexiscope.encoding.options import BERT_MODELS, DISTILBERT_MODELS
from lexiscope.options import CompareOptions
from lexiscope.output.redaction import redact_results

SUBJECTS = ["we", "they", "you", "students", "my friends", "the children", "our parents"]
ENDINGS = ["today", "after school", "at home", "every week", "in the evening", "again", "together"]
# What a native writes, and what a learner writes for it.
PHRASES = [
    ("depend on the weather", "depend of the weather"),
    ("need some information", "need some informations"),
    ("know that he likes music", "know that he like music"),
    *((phrase, phrase) for phrase in ("drink a cup of tea", "like good books", "see most of it")),
]


@pytest.fixture(scope="module")
def essays():
    generator = random.Random(0)
    rows = [
        (
            " ".join(
                f"{generator.choice(SUBJECTS)} {phrases[group == 'learner']} "
                f"{' '.join(generator.sample(ENDINGS, 2))}.".capitalize()
                for phrases in PHRASES
            ),
            group,
            f"{group} {index}",
            "xy"[index % 2],
        )
        for group in ("native", "learner")
        for index in range(30)
    ]
    return pl.DataFrame(rows, ["text", "group", "author", "site"], orient="row")


@pytest.fixture(scope="module")
def result(essays):
    return lexiscope.compare(essays, reference="native", topic="none", rater="none")


def get_word_row(result, word):
    return result.words.filter(word=word).row(0, named=True)


def test_misused_words_are_found_with_their_substitutes(result):
    assert result.run["encoder"]["model"] == DISTILBERT_MODELS[0]
    leading = result.table("substitutes").filter(rank=1)
    expected = {"of": ("on", "word"), "like": ("likes", "form")}
    for word, (substitute, kind) in expected.items():
        row = get_word_row(result, word)
        assert row["misfit_q"] < 0.05 and row["misfit_low"] > 0
        assert row["substitute"] == substitute
        assert leading.filter(word=word)["kind"].item() == kind
    assert get_word_row(result, "tea")["misfit_p_any"] > 0.05
    assert result.words["substitute"].null_count() == 0
    assert any("“of” (for “on”)" in line for line in result.verdict)
    assert result.groups["misfit_low"].item() > 0


def test_word_absent_from_reference_gets_result(result):
    row = get_word_row(result, "informations")
    assert (
        row["reference_count"],
        row["p"],
    ) == (0, None)
    assert row["authors"] > 20
    assert row["misfit_p"] < 0.05
    assert row["finding"] is not None
    assert row["substitute"] == "information"


def test_every_figure_of_substitutes_is_a_count_of_lines(result):
    substitutes = result.table("substitutes")
    assert substitutes["uses"].sum() > 30
    get_sentences = cache(lambda word: result.word(word).sentences)
    for row in substitutes.iter_rows(named=True):
        lines = get_sentences(row["word"]).filter("sampled")
        for prefix, group in (("", "learner"), ("reference_", "native")):
            side = lines.filter(group=group)
            counted = side.filter(substitute=row["substitute"])
            assert (row[f"{prefix}uses"], row[f"{prefix}of_uses"]) == (len(counted), len(side))
            assert row[f"{prefix}authors"] == counted["author"].n_unique()
            assert row[f"{prefix}share"] == (len(counted) / len(side) if len(side) else None)
    row = substitutes.filter(word="of", rank=1).row(0, named=True)
    assert any(
        f"“on” (another word: vocabulary) in {row['uses']} of {row['of_uses']} uses" in line
        for line in result.word("of").explanation
    )


def test_substitute_count_links_to_its_lines(result, browser, tmp_path):
    row = result.table("substitutes").filter(word="of", rank=1).row(0, named=True)
    path = lexiscope.report(result, out=tmp_path / "report.html")
    with monitor_pages(browser) as open_page:
        page = open_page(f"{path.as_uri()}#word=of")
        page.locator("#word-misfit svg").wait_for()
        page.locator("#substitutes").get_by_text(f"{row['uses']} of {row['of_uses']}").click()
        page.get_by_text("the model expects “on”").wait_for()
        lines = download_table(page.locator("#lines"))
    assert len(lines) == row["uses"]
    assert all("depend" in str(line) for line in lines.rows())


def test_saved_and_redacted_results_keep_word_choice(result, tmp_path):
    result.save(tmp_path / "saved", report=False)
    reopened = lexiscope.open_comparison(tmp_path / "saved")
    assert reopened.table("substitutes").equals(result.table("substitutes"))
    tables = redact_results(reopened).tables
    assert tables.words.filter(word="of")["substitute"].item() == "on"
    corpus_words = set(result.keyness["word"])
    assert not corpus_words.issuperset(result.words["substitute"])
    assert corpus_words.issuperset(tables.words["substitute"].drop_nulls())
    assert corpus_words.issuperset(tables.substitutes["substitute"])


def test_result_is_independent_of_word_list_and_report(result, essays):
    listed = lexiscope.compare(
        essays, reference="native", topic="none", words=["of", "cup of"], report=False
    )
    assert get_word_row(listed, "of")["substitute"] == "on"
    for column in ("misfit", "misfit_p"):
        expected = get_word_row(result, "of")[column]
        assert get_word_row(listed, "of")[column] == pytest.approx(expected, rel=1e-3)
    phrase = get_word_row(listed, "cup of")
    assert phrase["misfit"] is None
    assert "single words" in phrase["note"]


@pytest.mark.parametrize("option", ["control", "by"])
def test_misfit_is_tested_under_control_and_by(essays, option):
    result = lexiscope.compare(
        essays, reference="native", topic="none", words=["of"], report=False, **{option: "site"}
    )
    assert (result.words["misfit_p_any"] < 0.05).to_list() == [True] * (1 + (option == "by"))
    assert result.figure("misfit").to_dict()


def test_group_that_is_confounded_with_topic_has_no_finding(essays):
    prompts = essays.with_columns(topic="group")
    row = get_word_row(
        lexiscope.compare(prompts, reference="native", words=["of"], report=False), "of"
    )
    assert row["misfit_p_any"] < 0.05
    assert row["misfit_p"] is row["p"] is None


def test_misfit_of_one_class_is_no_finding(essays):
    number = pl.col("author").str.extract(r"\d+", 0).cast(int)
    corrected = pl.col("text").str.replace("depend of", "depend on")
    essays = essays.with_columns(
        pl.format("{} {}", "group", (number // 5).clip(2)).alias("class"),
        text=pl.when(number < 15).then("text").otherwise(corrected),
    )
    options = {"reference": "native", "topic": "none", "words": ["of"], "report": False}
    pooled, nested = (
        get_word_row(lexiscope.compare(texts, **options), "of")
        for texts in (essays.drop("class"), essays)
    )
    assert pooled["misfit_p_any"] < 0.05 < nested["misfit_p_any"]
    assert "nested column" in nested["note"]


@pytest.mark.parametrize(
    ("family", "layers", "reason"),
    [("bert", None, "no masked-LM head"), ("bert+head", 1, "last layer")],
)
def test_empty_columns_have_reason(compare, tiny_model, family, layers, reason):
    essays = synthetic_corpora.generate_essays()
    words = compare(essays, model=tiny_model(family), layers=layers).words
    assert words["misfit"].count() == words["substitute"].count() == 0
    assert words["note"].fill_null("").str.contains(reason).all()


def test_sentence_encoder_gets_note(compare, tiny_model, tmp_path):
    directory = shutil.copytree(tiny_model(), tmp_path / "model")
    (directory / "sentence_bert_config.json").write_text("{}")
    notes = compare(synthetic_corpora.generate_essays(), model=str(directory)).run["notes"]
    assert any("sentence encoder" in note for note in notes)


def test_model_without_probe_is_scored_by_its_head(compare, tiny_model):
    result = compare(synthetic_corpora.generate_essays(), model=tiny_model("bert+head"))
    assert result.words["misfit_p"].count() == result.words["p"].count() > 10
    assert "masked-LM head's log odds" in result.run["methods"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, DISTILBERT_MODELS),
        *(({"method": method}, BERT_MODELS) for method in ("aoyama", "change")),
        ({"layers": "9-12"}, BERT_MODELS),
        ({"each_layer": True}, BERT_MODELS),
    ],
)
def test_default_model(options, expected):
    options = CompareOptions(reference="native", **options)
    assert tuple(choose_default_model(options, lang) for lang in ("en", "es")) == expected
