"""The difference between two sides in the mean of a scalar, such as a rating.

It has the same weights and units as `shift`. See "Explanations" in docs/formulas.md.
"""

from typing import NamedTuple

import numpy as np

from lexiscope.stats.aggregation import Estimate
from lexiscope.stats.design import MIN_TEST_AUTHORS, Design, Labels
from lexiscope.stats.intervals import compute_difference_interval
from lexiscope.stats.unit_effects import append_topic_sums, compute_unit_effects


class MeanDifference(NamedTuple):
    """The two sides' adjusted means, and their difference with its 95% interval and two-sided p."""

    mean: float
    reference_mean: float
    difference: float
    low: float | None = None
    high: float | None = None
    p: float | None = None


def estimate_mean_difference(
    values: np.ndarray, labels: Labels, *, testable: bool
) -> MeanDifference:
    """Estimate the group's mean of `values` (n_uses,) minus the reference's, with Student's t test.

    Every stratum of `labels` must contain both sides. The result has no interval or p if `testable`
    is false, or if there are too few authors or topics.
    """
    design = Design.from_labels(labels)
    means = design.compute_cell_means(values.astype(np.float32)[:, None])
    *stratum_means, difference = map(float, design.fits[1].weights @ means[:, 0])
    reference_mean = float(design.stratum_shares @ stratum_means)
    result = MeanDifference(reference_mean + difference, reference_mean, difference)
    if not testable or labels.count_min_authors() < MIN_TEST_AUTHORS or design.pair_weights is None:
        return result

    null, fitted = (
        Estimate(difference, compute_unit_errors(design, means, under_null=under_null) ** 2)
        for under_null in (True, False)
    )
    low, high = compute_difference_interval(
        difference, null.compute_margin(), fitted.compute_margin()
    )
    return result._replace(low=low, high=high, p=null.compute_two_sided_p())


def compute_unit_errors(design: Design, means: np.ndarray, *, under_null: bool) -> np.ndarray:
    """Return each author's and then each topic's term in the error of the difference, (n_units,).

    `means` (n_cells, 1) are the cell means. See `UnitEffects` for `under_null`.
    """
    effects = compute_unit_effects(design, means, under_null=under_null)[:, 0]
    return design.sum_by_unit(append_topic_sums(design, design.contrast_weights) * effects)
