"""The robust method's estimates and tests for one word, in each group against the reference."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from lexiscope.comparison.design.group_pairs import GroupPair
from lexiscope.comparison.design.nesting import Nesting
from lexiscope.comparison.inference.notes import WordNote, format_word_note
from lexiscope.comparison.inference.shared_component import EMPTY_SHARED_COMPONENT, SharedComponent
from lexiscope.comparison.inference.word_samples import (
    LabelledSample,
    WordSides,
    iterate_word_sides,
)
from lexiscope.comparison.inference.word_uses import WordUses
from lexiscope.comparison.methods import SIGNIFICANCE_LEVEL
from lexiscope.stats.cluster_sensitivity import MIN_REMAINING_SHARE
from lexiscope.stats.design import MIN_TEST_AUTHORS
from lexiscope.stats.shift import ErrorComponents, NullDistribution, Shift, Summand, compute_p_value
from lexiscope.stats.specific_shift import SpecificShift, estimate_specific_shift

LENGTH_BIN_EDGES = (5, 8, 12, 17, 24, 34)  # the lower bounds of sentence length bins, in words
MIN_OVERLAP_AUTHORS = 3  # on each side, in the strata that both sides have


class MeanShiftTerm(NamedTuple):
    """One word's term in a group's mean shift: the arguments of `MeanShift.add_word`."""

    shift: float
    buckets: np.ndarray
    error: ErrorComponents


@dataclass
class WordTestResult:
    """The estimates and tests of one word in one group pair, which its methods fill in."""

    row: dict[str, Any]  # has keys of `WORD_TEST_ROW_SCHEMA`
    note: WordNote | None = None
    term: MeanShiftTerm | None = None
    matched_term: MeanShiftTerm | None = None  # from uses that are matched for sentence length
    summand: Summand | None = None  # is set whenever `term` is
    is_testable: bool = False  # whether `row` has a p
    shared_shift: float = 0  # the part of the shift that lies along the shared axes
    # For each nested column, the shift estimated from pairs of authors in different clusters.
    between_cluster_shifts: dict[str, float] = field(default_factory=dict)

    @property
    def min_author_count(self) -> int:
        """The number of authors on the side that has fewer."""
        return int(min(self.row["authors"], self.row["reference_authors"]))

    def run_tests(
        self, sample: LabelledSample, component: SharedComponent, *, is_pair_skipped: bool
    ) -> None:
        """Estimate and test the shift of `sample`, without and with the control for topic.

        If `note` is already set, the word gets an estimate but no p. If `is_pair_skipped`, topic is
        not controlled, and the only p is `p_plain`.
        """
        unadjusted = sample.estimate_shift(control_topic=False)
        if unadjusted is None:
            if self.note is None:
                has_strata = sample.labels.stratum is not None
                self.note = WordNote.TOO_LITTLE_OVERLAP if has_strata else WordNote.SINGLE_TOPIC
            return
        if self.note is None and sample.labels.count_min_authors() < MIN_OVERLAP_AUTHORS:
            self.note = WordNote.TOO_LITTLE_OVERLAP
        has_topics = np.ptp(sample.labels.topic) or sample.labels.weight is not None
        controls_topic = has_topics and not is_pair_skipped
        shift = sample.estimate_shift(control_topic=True) if controls_topic else unadjusted
        self.row["shift"] = (shift or unadjusted).value
        if self.note is None:
            self.row["p_plain"] = compute_p_value(unadjusted.value, unadjusted.null_products)
            if is_pair_skipped:
                self.note = WordNote.PAIR_SKIPPED
            elif shift is None:
                self.note = WordNote.SINGLE_TOPIC
            else:
                self.is_testable = True
        if shift:
            self._store_shift(sample, shift, component)

    def retest_with_clusters(
        self, sample: LabelledSample, nesting: Nesting, component: SharedComponent
    ) -> None:
        """Retest with clusters as the units, if a significant shift is mostly within clusters.

        `nesting` gives the clusters. If they allow no test, the word's p values are removed. The
        estimate between clusters is stored in `between_cluster_shifts` even without a retest.
        """
        labels = sample.labels._replace(author=nesting.labels[sample.labels.author])
        sample, row = sample._replace(labels=labels), self.row
        controlled = sample.estimate_shift(control_topic=True)
        between_shift = between_specific_shift = 0.0
        if shift := controlled or sample.estimate_shift(control_topic=False):
            between_shift = shift.value
            residual, baseline = component.split_shift(row["word"], shift)
            between_specific_shift = residual.value - baseline
        self.between_cluster_shifts[nesting.column] = between_shift
        if not (
            _is_lost(row["p_any"], row["shift"], between_shift)
            or _is_lost(row["p"], row["own_shift"], between_specific_shift)
        ):
            return
        if controlled:
            self._store_shift(sample, controlled, component)
            unadjusted = sample.estimate_shift(control_topic=False) or controlled
            row["p_plain"] = compute_p_value(unadjusted.value, unadjusted.null_products)
            self.note = WordNote.RETESTED_WITH_CLUSTERS
        else:
            self.term, self.summand, self.is_testable = None, None, False
            test_columns = (*SpecificShift._fields, "shift_low", "shift_high", "p_any", "p_plain")
            row |= dict.fromkeys(test_columns)
            self.note = WordNote.SINGLE_CLUSTER

    def _store_shift(
        self, sample: LabelledSample, shift: Shift, component: SharedComponent
    ) -> None:
        """Store the terms of `shift`, and its intervals and tests if the word `is_testable`."""
        margin, error = shift.estimate_error()
        self.term = MeanShiftTerm(shift.value, shift.compute_buckets(), error)
        self.summand = sample.create_summand(shift)
        if self.is_testable:
            null = NullDistribution.from_products(shift.null_products)
            low, high = null.compute_interval(shift.value, margin)
            self.row |= {"shift": shift.value, "shift_low": low, "shift_high": high}
            self.row["p_any"] = null.compute_p(shift.value)
            residual, baseline = component.split_shift(self.row["word"], shift)
            self.shared_shift = shift.value - residual.value
            self.row |= estimate_specific_shift(residual, baseline)._asdict()


def _is_lost(p: float, estimate: float, between_cluster_estimate: float) -> bool:
    """Return whether `estimate` is significant, but too little of it remains between clusters."""
    return p < SIGNIFICANCE_LEVEL and between_cluster_estimate < MIN_REMAINING_SHARE * estimate


@dataclass(frozen=True)
class WordTester:
    """The settings with which every word is tested. It is sent to worker processes."""

    pairs: Sequence[GroupPair]
    common_words: Collection[str]  # the words that the curve of mean shifts may use
    unit_name: str  # "authors" or "texts"
    min_curve_authors: int  # on each side, for a word to enter the curve
    matches_length: bool  # whether to make a second curve, on uses matched for sentence length
    shared_components: Mapping[str, SharedComponent] = field(default_factory=dict)  # by pair name

    def test_word(self, uses: WordUses) -> dict[str, WordTestResult]:
        """Return a result, by name, for each pair that lists the word and has it on both sides."""
        pairs = (pair for pair in self.pairs if uses.word in pair.words)
        results = {}
        for sides in iterate_word_sides(uses, pairs):
            result = results[sides.pair.name] = self._test_sides(sides)
            result.row["note"] = format_word_note(result.note, self.unit_name, sides.pair.skip_note)
        return results

    def is_curve_eligible(self, result: WordTestResult) -> bool:
        """Return whether the word of `result` is common, and has enough authors for the curve."""
        is_common = result.row["word"] in self.common_words
        return is_common and result.min_author_count >= self.min_curve_authors

    def _test_sides(self, sides: WordSides) -> WordTestResult:
        """Return every estimate and test that the word's uses in one pair allow."""
        pair, group, reference = sides.pair, sides.group_moments, sides.reference_moments
        result = WordTestResult(
            {
                "group": pair.name,
                "word": sides.uses.word,
                "authors": group.author_count,
                "reference_authors": reference.author_count,
                "apd": 1 - float(group.mean_unit_vector @ reference.mean_unit_vector),
            }
        )
        if result.min_author_count < MIN_TEST_AUTHORS:
            result.note = WordNote.TOO_FEW_AUTHORS
        if result.min_author_count < 2:
            return result
        if not sides.has_variance:
            result.note = WordNote.NO_VARIANCE
            return result
        result.row["breadth"] = float(np.log(group.variance / reference.variance)) / 2
        result.row["noise"] = (group.centroid_variance + reference.centroid_variance) ** 0.5
        if not pair.has_overlap:
            result.note = WordNote.PAIR_SKIPPED
            return result

        sample = sides.build_sample()
        component = self.shared_components.get(pair.name, EMPTY_SHARED_COMPONENT)
        result.run_tests(sample, component, is_pair_skipped=pair.skip_reason is not None)
        for nesting in pair.nestings:
            if result.is_testable:
                result.retest_with_clusters(sample, nesting, component)
        is_on_curve = result.term and pair.is_on_curve and self.is_curve_eligible(result)
        if self.matches_length and is_on_curve:
            result.matched_term = _estimate_length_matched_term(sides, sample)
        return result


def _estimate_length_matched_term(sides: WordSides, sample: LabelledSample) -> MeanShiftTerm | None:
    """Return the word's term after matching `sample` for sentence length, if it has an estimate."""
    rows = select_length_matched_rows(sides.uses.length[sample.rows], sample.labels.contrast)
    shift = sample.select_rows(rows).estimate_shift(control_topic=sides.pair.skip_reason is None)
    if shift is None:
        return None
    return MeanShiftTerm(shift.value, shift.compute_buckets(), shift.estimate_error()[1])


def select_length_matched_rows(length: np.ndarray, side: np.ndarray) -> np.ndarray:
    """Return the indices of a subsample in which both sides have the same sentence length shares.

    `length` and `side` are (n_uses,). In each length bin, the side with the larger share keeps only
    its first uses.
    """
    bin_side = 2 * np.searchsorted(LENGTH_BIN_EDGES, length, "right") + side
    counts = np.bincount(bin_side, minlength=2 * len(LENGTH_BIN_EDGES) + 2).reshape(-1, 2)
    totals = counts.sum(axis=0)
    quota = np.rint((counts / totals).min(axis=1, keepdims=True) * totals)
    quota *= quota.all(axis=1, keepdims=True)
    order = np.argsort(bin_side, kind="stable")
    rank = np.arange(len(bin_side)) - np.searchsorted(bin_side[order], bin_side[order])
    return order[rank < quota.ravel()[bin_side[order]]]
