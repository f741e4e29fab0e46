"""Options are validated against their declared types, and labels pass as literal values."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import synthetic_corpora
from hypothesis import given
from hypothesis import strategies as st

import lexiscope
from lexiscope import InputError, options
from lexiscope.options.formatting import format_flags


def count_texts(*inputs, **keywords):
    groups = lexiscope.inspect(*inputs, lang="en", **keywords).groups
    return dict(groups.select("group", "texts").rows())


@pytest.fixture
def essay_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for (group,), rows in synthetic_corpora.generate_essays(authors=3).group_by("group"):
        rows.write_csv(f"{group}.csv")
        Path(group).mkdir()
        for text, author in rows.select("text", "author").rows():
            Path(group, f"{author}.txt").write_text(text)


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("overwrite", "no", "True or False"),
        ("report", "False", "True or False"),
        ("paired", 0, "True or False"),
        ("top", "50", "an integer"),
        ("top", 2.5, "an integer"),
        ("top", True, "an integer"),
        ("seed", None, "an integer"),
        ("group", ["level", "l1"], "a string"),
        ("device", None, "a string"),
        ("out", 3, "a path"),
        ("words", 5, "a path or a list"),
        ("words", pl.DataFrame({"word": ["bank"]}), "a path or a list"),
        ("control", [None], "a string, or several"),
    ],
)
def test_value_of_wrong_type_is_refused(compare, name, value, expected):
    with pytest.raises(InputError, match=f"`{name}` must be {expected}, not"):
        compare(synthetic_corpora.generate_essays(), **{name: value})


def test_lossless_conversions_are_accepted():
    values = options.CompareOptions(
        reference=9,
        top=np.int64(50),
        model=Path("model"),
        layers=range(2, 4),
        control=pl.Series(["age", "l1"]),
        words=(word for word in ("bank", "river")),
    )
    assert (values.reference, values.top, values.model) == ("9", 50, "model")
    assert (values.layers, values.control) == ((2, 3), ("age", "l1"))
    assert values.words == ("bank", "river")
    assert options.TrainOptions(rating="MEAN", scale=[1, 7], penalty=5).scale == (1.0, 7.0)


def test_two_columns_for_one_scale_are_refused():
    rows = pl.DataFrame({"text": ["The bank."], "target": "bank", "A": 1.0, "B": 2.0})
    with pytest.raises(InputError, match="both 'A' and 'B' to the scale 's'"):
        lexiscope.train(rows, rating=["A=s", "B=s"])


def test_two_paths_for_one_resource_are_refused():
    with pytest.raises(InputError, match="'emotion' twice"):
        lexiscope.rate(sentence="The bank.", resource=["emotion=a.csv", "emotion=b.csv"])


@pytest.mark.parametrize("collection", [tuple, set, iter])
def test_every_input_of_a_collection_is_read(essay_files, collection):
    assert count_texts(collection(["native.csv", "learner.csv"])) == {"native": 3, "learner": 3}


def test_pair_is_a_named_input_unless_it_names_a_path(essay_files):
    assert count_texts(("native", "native"), ("B1", "learner")) == {"native": 3, "B1": 3}
    with pytest.raises(InputError, match="could be two inputs"):
        count_texts(("native", "learner"))
    with pytest.raises(InputError, match=r"no file or directory 'natives\.csv'"):
        count_texts(("natives.csv", "learner.csv"))


def test_wildcards_in_input_paths_are_expanded(essay_files):
    assert count_texts("*.csv") == {"native": 3, "learner": 3}
    assert count_texts("A=native/*.txt", {"B": "learner/*-?.txt"}) == {"A": 3, "B": 3}
    with pytest.raises(InputError, match="but 2 match"):
        lexiscope.rate("*.csv")


@pytest.fixture
def comma_labels():
    return synthetic_corpora.generate_essays(
        ("Korean, South", "Korean", "Thai", "native"), authors=2
    )


def test_labels_in_a_list_are_literal(comma_labels):
    merged = count_texts(comma_labels, merge={"Asian": ["Korean, South", "Thai"]})
    assert merged == {"Asian": 4, "Korean": 2, "native": 2}
    assert count_texts(comma_labels, where={"group": ["Korean, South"]}) == {"Korean, South": 2}
    assert count_texts(comma_labels, where=r"group=Korean\, South,Thai").keys() == {
        "Korean, South",
        "Thai",
    }


@pytest.mark.parametrize("option", ["where", "merge"])
def test_typed_list_with_two_readings_is_refused(comma_labels, option):
    with pytest.raises(InputError, match=r"Write Korean\\, South for that label"):
        count_texts(comma_labels, **{option: "group=Korean, South"})


LABELS = st.text("ab,=\\ ", min_size=1).map(str.strip).filter(bool)


@given(LABELS.filter(lambda name: not name.endswith("\\")), st.lists(LABELS, min_size=1))
def test_flags_round_trip_any_label(name, labels):
    from lexiscope.inputs.schema.label_lists import parse_label_list

    items = format_flags("merge", {name: labels})[1::2]
    parsed = [parse_label_list("merge", item, "") for item in items]
    assert [(item.name, *item.candidates) for item in parsed] == [(name, label) for label in labels]


def test_redirected_output_is_utf8(tmp_path):
    synthetic_corpora.generate_essays(("Łódź", "native"), authors=2).write_csv(
        tmp_path / "essays.csv"
    )
    command = [sys.executable, "-m", "lexiscope", "inspect", tmp_path / "essays.csv"]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "Łódź".encode() in output
