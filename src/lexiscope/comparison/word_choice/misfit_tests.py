"""The tests of misfit, for each word and for each group as a whole."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from lexiscope.comparison.design.group_pairs import GroupPair, mask_within_cell_limit
from lexiscope.comparison.design.nesting import Nesting
from lexiscope.comparison.inference.shared_component import (
    MIN_BACKGROUND_AUTHORS,
    MIN_BACKGROUND_WORDS,
)
from lexiscope.comparison.inference.shift_tables import add_q_values
from lexiscope.comparison.inference.word_uses import WordUses, map_words
from lexiscope.comparison.methods import SIGNIFICANCE_LEVEL
from lexiscope.comparison.word_choice.notes import CLUSTER_NOTE, RARE_WORD_NOTE
from lexiscope.comparison.word_choice.schemas import GROUP_MISFIT_SCHEMA, MISFIT_TESTS_SCHEMA
from lexiscope.stats.cluster_sensitivity import MIN_REMAINING_SHARE
from lexiscope.stats.design import EXCLUDED, MIN_TEST_AUTHORS, Labels
from lexiscope.stats.misfit import (
    MisfitEstimate,
    TypicalMisfit,
    estimate_misfit,
    estimate_typical_misfit,
    run_rare_word_test,
)

type Row = dict[str, Any]


class ScoreSample(NamedTuple):
    """The scores (n_uses,) of some uses on the two sides of a pair, with their labels."""

    scores: np.ndarray
    labels: Labels

    @classmethod
    def from_uses(cls, uses: WordUses, pair: GroupPair) -> ScoreSample:
        """Select the uses of `pair`, within the limit on cells. `uses.vectors` has the scores."""
        target_rows = pair.find_target_rows(uses.group, uses.pooled)
        rows = np.append(np.flatnonzero(uses.group == 0), target_rows)
        sample = cls(uses.vectors[rows, 0], uses.build_labels(pair, rows))
        return sample.select_rows(mask_within_cell_limit(sample.labels))

    def select_rows(self, rows: np.ndarray | slice) -> ScoreSample:
        """Return the sample at `rows`, which is an index array, a mask or a slice."""
        return ScoreSample(self.scores[rows], self.labels.select_rows(rows))

    def select_overlap(self) -> ScoreSample:
        """Return the sample without the strata that one side lacks."""
        return self.select_rows(self.labels.find_overlap_rows())

    def count_authors(self, side: int) -> int:
        """Return the number of authors in the reference (`side` 0) or in the group (1)."""
        return len(np.unique(self.labels.author[self.labels.contrast == side]))

    def iterate_without_clusters(self, nestings: Sequence[Nesting]) -> Iterator[ScoreSample]:
        """Yield the sample without each side's cluster that adds most to a positive difference."""
        for nesting in nestings:
            clusters = nesting.get_clusters(self.labels.author)
            for side, sign in ((1, 1), (0, -1)):
                is_on_side = self.labels.contrast == side
                if (rows := is_on_side & (clusters != EXCLUDED)).any():
                    excess = sign * (self.scores[rows] - self.scores[is_on_side].mean())
                    labels, indices = np.unique(clusters[rows], return_inverse=True)
                    yield self.select_rows(
                        clusters != labels[np.bincount(indices, excess).argmax()]
                    )


@dataclass(frozen=True)
class MisfitTester:
    """The baselines against which every word is tested. It is sent to worker processes."""

    pairs: Sequence[GroupPair]
    typical_misfits: Mapping[str, TypicalMisfit]  # by pair name
    # The reference's mean score, if scores are comparable between words, and otherwise None.
    reference_mean: float | None

    def test_word(self, uses: WordUses) -> list[Row]:
        """Return a row of `MISFIT_TESTS_SCHEMA` for each pair that lists the word."""
        rows = []
        for pair in (pair for pair in self.pairs if uses.word in pair.words):
            sample = ScoreSample.from_uses(uses, pair)
            row = self._test_sample(sample, pair)
            if row.get("misfit_p_any", 1) < SIGNIFICANCE_LEVEL:
                for remainder in sample.iterate_without_clusters(pair.nestings):
                    retest = self._test_sample(remainder, pair)
                    if retest.get("misfit", 0) < MIN_REMAINING_SHARE * row["misfit"]:
                        row = retest | {"note": CLUSTER_NOTE}
                        break
            if pair.is_confounded_with_topic:  # a prompt's own wording could make a finding
                row["misfit_p"] = None
            names = {"group": pair.name, "word": uses.word}
            rows.append(row | names | {"authors": sample.count_authors(1)})
        return rows

    def _test_sample(self, sample: ScoreSample, pair: GroupPair) -> Row:
        """Return the fields of `MisfitTest` that `sample` allows, and any note."""
        typical = self.typical_misfits.get(pair.name, TypicalMisfit())
        overlap = sample.select_overlap()
        min_author_count = overlap.labels.count_min_authors()
        if min_author_count >= MIN_TEST_AUTHORS:
            return estimate_misfit(*overlap).test(typical)._asdict()
        is_rare_in_reference = sample.count_authors(0) < MIN_TEST_AUTHORS <= sample.count_authors(1)
        if is_rare_in_reference and self.reference_mean and pair.name in self.typical_misfits:
            test = run_rare_word_test(*sample, self.reference_mean, typical)
            return test._asdict() | {"note": RARE_WORD_NOTE}
        if min_author_count >= 2:
            return {"misfit": estimate_misfit(*overlap).value}
        return {}


def build_misfit_table(
    uses: pl.DataFrame, background: pl.DataFrame, pairs: Sequence[GroupPair], *, has_probe: bool
) -> pl.DataFrame:
    """Test the scored `uses` of each word, and return `MISFIT_TESTS_SCHEMA` with the q values.

    The typical misfit of each of `pairs` is estimated from `background`. A word that the reference
    hardly uses is tested only if `has_probe`, since the head's own score varies with the word.
    """

    def estimate_background_word(word_uses: WordUses) -> dict[str, MisfitEstimate]:
        samples = (
            (pair, ScoreSample.from_uses(word_uses, pair).select_overlap()) for pair in pairs
        )
        return {
            pair.name: estimate_misfit(*sample)
            for pair, sample in samples
            if sample.labels.count_min_authors() >= MIN_BACKGROUND_AUTHORS
        }

    estimates = defaultdict(list)
    for word_estimates in _map_scores(
        "Finding typical misfit", estimate_background_word, background
    ):
        for name, estimate in word_estimates.items():
            estimates[name].append(estimate)
    typical_misfits = {
        name: estimate_typical_misfit(values)
        for name, values in estimates.items()
        if len(values) >= MIN_BACKGROUND_WORDS
    }
    reference_scores = background.filter(pl.col("group").to_physical() == 0)["misfit"].drop_nulls()
    reference_mean = None
    if has_probe and len(reference_scores):
        reference_mean = float(reference_scores.to_numpy().mean())
    tester = MisfitTester(pairs, typical_misfits, reference_mean)
    rows_by_word = _map_scores("Testing misfit", tester.test_word, uses)
    table = pl.DataFrame([row for rows in rows_by_word for row in rows], MISFIT_TESTS_SCHEMA)
    return pl.concat(
        add_q_values(rows, misfit_p="misfit_q", misfit_p_any="misfit_q_any")
        for rows in table.partition_by("group") or [table]
    )


def build_group_misfit_table(background: pl.DataFrame, pairs: Sequence[GroupPair]) -> pl.DataFrame:
    """Return each pair's misfit over all the `background` words, in `GROUP_MISFIT_SCHEMA`.

    Each score is taken from its word's mean, so that the groups' mixes of words do not matter.
    """
    centred = background.with_columns(
        pl.col("misfit") - pl.mean("misfit").over("word"), word=pl.lit("", pl.Enum([""]))
    ).sort(pl.col("author").hash(), "row")

    def estimate_groups(uses: WordUses) -> list[Row]:
        rows = []
        for pair in pairs:
            sample = ScoreSample.from_uses(uses, pair).select_overlap()
            if sample.labels.count_min_authors() >= MIN_TEST_AUTHORS:
                for nesting in pair.nestings[:1]:  # clusters are the units
                    authors = nesting.labels[sample.labels.author]
                    sample = sample._replace(labels=sample.labels._replace(author=authors))
                test = estimate_misfit(*sample).test(TypicalMisfit())
                rows.append(test._asdict() | {"group": pair.name})
        return rows

    return pl.DataFrame(
        next(_map_scores("Testing groups", estimate_groups, centred), []), GROUP_MISFIT_SCHEMA
    )


def _map_scores[T](
    progress_label: str, function: Callable[[WordUses], T], uses: pl.DataFrame
) -> Iterator[T]:
    """Apply `function` to each word's scored `uses`, whose `vectors` (n_uses, 1) are the scores."""
    uses = uses.drop_nulls("misfit").with_columns(row=pl.int_range(pl.len()))
    scores = uses["misfit"].to_numpy()[:, None]
    if uses.is_empty():
        return iter(())
    return map_words(progress_label, function, uses, scores.__getitem__, is_slow=True)
