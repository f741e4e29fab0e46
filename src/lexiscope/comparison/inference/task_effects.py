"""Detection of findings that depend on a *task*: one topic, or one phrase such as a prompt's.

See "General and own" in docs/formulas.md.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from lexiscope.comparison.design.group_pairs import GroupPair
from lexiscope.comparison.design.units import Units
from lexiscope.comparison.embedding import EncodedUses
from lexiscope.comparison.explanation.item_counts import add_author_weights
from lexiscope.comparison.inference.shared_component import EMPTY_SHARED_COMPONENT, SharedComponent
from lexiscope.comparison.inference.word_samples import iterate_word_sides
from lexiscope.comparison.inference.word_uses import WordUses, map_words
from lexiscope.comparison.methods import SIGNIFICANCE_LEVEL
from lexiscope.comparison.results import Finding
from lexiscope.language import Language, find_words
from lexiscope.language.segmentation.words import join_clitics
from lexiscope.stats.design import MIN_TEST_AUTHORS
from lexiscope.stats.specific_shift import estimate_specific_shift

MIN_TASK_SHARE = 1 / 3  # of a side's uses of the word, with each author counting once
MIN_TOPIC_ODDS_RATIO = 5  # a topic's odds among those uses, over its odds among the side's words
PHRASE_LENGTH = 5  # a shorter phrase may be the word's normal usage, such as "I'd like to"
_FINDING_KEY = ("pair", "word")
_SIDE_KEY = (*_FINDING_KEY, "side")


def flag_task_effects(
    word_tests: pl.DataFrame,
    encoded: EncodedUses,
    components: Mapping[str, SharedComponent],
    *,
    units: Units,
    reference: str,
    sentences: pl.Series,
    language: Language,
) -> pl.DataFrame:
    """Return `word_tests`, with each usage finding that depends on a task changed to `task`.

    A finding does if the task has `MIN_TASK_SHARE` of one side's uses, and the word is not
    significant without those. Its note then names the task. The frame is in `WORD_TESTS_SCHEMA`.
    `reference` is the reference's name, and `sentences` has the text of the sampled sentences.
    """
    findings = word_tests.filter(finding=Finding.USAGE.value).select("word", pair="group")
    if findings.is_empty():
        return word_tests
    uses = _filter_words(encoded.uses, findings["word"])
    uses = uses.with_columns(use_index=pl.int_range(pl.len()).over("word"))
    side_uses = _expand_to_sides(uses, units.group_pairs, reference).join(findings, on=_FINDING_KEY)
    side_uses = add_author_weights(side_uses, _SIDE_KEY)
    side_uses = side_uses.with_columns(side_use_count=pl.len().over(_SIDE_KEY))

    phrases = _list_phrases(uses, sentences, language).with_columns(baseline_share=0.0)
    side_background = _expand_to_sides(encoded.background, units.group_pairs, reference)
    topics = _compute_topic_shares(side_background, units.topic_names)
    candidates = pl.concat(
        [
            _find_dominant_tasks(side_uses.join(phrases, on="row")),
            _find_dominant_tasks(side_uses.join(topics, on=["pair", "side", "topic"])),
        ]
    )
    candidates_by_word = candidates.partition_by("word", as_dict=True)
    pairs = {pair.name: pair for pair in units.group_pairs}

    def find_task_rows(word_uses: WordUses) -> list[tuple[str, str, str]]:
        word_candidates = candidates_by_word[word_uses.word,].select("pair", "use_index", "note")
        return [
            (name, word_uses.word, note)
            for name, use_indices, note in word_candidates.rows()
            if _is_lost_without_uses(word_uses, use_indices, pairs[name], components)
        ]

    candidate_uses = _filter_words(uses, candidates["word"])
    rows_by_word = map_words("Finding tasks", find_task_rows, candidate_uses, encoded.read_vectors)
    rows = [row for word_rows in rows_by_word for row in word_rows]
    tasks = pl.DataFrame(rows, dict.fromkeys(("group", "word", "note"), pl.String), orient="row")
    tasks = tasks.unique(["group", "word"], keep="first")  # a phrase takes precedence over a topic
    tasks = tasks.with_columns(finding=pl.lit(Finding.TASK.value))
    return word_tests.update(tasks, on=["group", "word"])


def _is_lost_without_uses(
    uses: WordUses,
    omitted_indices: Sequence[int],
    pair: GroupPair,
    components: Mapping[str, SharedComponent],
) -> bool:
    """Return whether the word-specific shift has no significant p without the omitted `uses`."""
    sample = next(iterate_word_sides(uses, [pair])).build_sample()
    sample = sample.select_rows(~np.isin(sample.rows, omitted_indices))
    if sample.labels.count_min_authors() < MIN_TEST_AUTHORS:
        return True
    if (shift := sample.estimate_shift(control_topic=True)) is None:
        return True
    component = components.get(pair.name, EMPTY_SHARED_COMPONENT)
    return estimate_specific_shift(*component.split_shift(uses.word, shift)).p >= SIGNIFICANCE_LEVEL


def _filter_words(uses: pl.DataFrame, words: pl.Series) -> pl.DataFrame:
    return uses.filter(pl.col("word").cast(pl.String).is_in(words.implode()))


def _expand_to_sides(
    uses: pl.DataFrame, pairs: Sequence[GroupPair], reference: str
) -> pl.DataFrame:
    """Repeat each of `uses` for each pair that has it, with the names of the `pair` and `side`."""
    return pl.concat(
        uses.filter(is_on_side).with_columns(pair=pl.lit(pair.name), side=pl.lit(side_name))
        for pair in pairs
        for side_name, is_on_side in pair.build_side_filters(reference).items()
    ).with_columns(pl.col("word").cast(pl.String))


def _compute_topic_shares(
    side_background: pl.DataFrame, topic_names: Sequence[str]
) -> pl.DataFrame:
    """Return each `pair`, `side` and `topic`, with its `task` name and its `baseline_share`."""
    counts = side_background.group_by("pair", "side", "topic").len()
    return counts.with_columns(
        task=pl.format("the topic “{}”", pl.lit(pl.Series(topic_names)).gather("topic")),
        baseline_share=pl.col("len") / pl.sum("len").over("pair", "side"),
    ).drop("len")


def _list_phrases(uses: pl.DataFrame, sentences: pl.Series, language: Language) -> pl.DataFrame:
    """Return each use's `row`, with each phrase of `PHRASE_LENGTH` words around it as a `task`."""
    sentence_indices = uses["sentence"].unique().sort()
    words = find_words(sentences.gather(sentence_indices), language)
    words = words.with_columns(sentence=sentence_indices.gather(words["sentence"]))
    words = words.with_row_index("word_index")
    word_index = pl.col("word_index").cast(pl.Int64)
    phrase_words = (pl.col("word").shift(-offset) for offset in range(PHRASE_LENGTH))
    is_in_one_sentence = pl.col("sentence") == pl.col("sentence").shift(1 - PHRASE_LENGTH)
    phrases = words.select(
        phrase_start=word_index,
        phrase=pl.when(is_in_one_sentence).then(pl.concat_str(phrase_words, separator=" ")),
    ).drop_nulls()
    return (
        uses.join(words, on=["sentence", "start"])
        .select("row", phrase_start=pl.int_ranges(word_index + 1 - PHRASE_LENGTH, word_index + 1))
        .explode("phrase_start")
        .join(phrases, on="phrase_start")
        .select("row", task=pl.format("the phrase “{}”", "phrase"))
        .unique()
    )


def _find_dominant_tasks(task_uses: pl.DataFrame) -> pl.DataFrame:
    """Return, for each finding, the task with the largest share of a side's uses, if large enough.

    `task_uses` has a row for each use and `task` that it is in. The result has `pair`, `word`, a
    `note` that names the task, and as `use_index` the list of the task's uses on both sides. A
    task's odds must also exceed `MIN_TOPIC_ODDS_RATIO` times those of its `baseline_share`.
    """
    share, baseline_share = pl.col("share"), pl.col("baseline_share")
    dominant_tasks = (
        task_uses.group_by(*_SIDE_KEY, "task")
        .agg(
            pl.len(), pl.first("side_use_count", "baseline_share"), share=pl.sum("weight").round(9)
        )
        .filter(
            share >= round(MIN_TASK_SHARE, 9),
            share * (1 - baseline_share) > MIN_TOPIC_ODDS_RATIO * baseline_share * (1 - share),
        )
        .sort(-share, "task", "side")
        .unique(_FINDING_KEY, keep="first")
    )
    note = pl.format(
        "rests on {}: {} of the {} uses in {}", "task", "len", "side_use_count", "side"
    )
    notes = pl.Series(map(join_clitics, dominant_tasks.select(note)[:, 0]), dtype=pl.String)
    return (
        dominant_tasks.select(*_FINDING_KEY, "task", note=notes)
        .join(task_uses, on=[*_FINDING_KEY, "task"])
        .group_by(*_FINDING_KEY, "note")
        .agg("use_index")
    )
