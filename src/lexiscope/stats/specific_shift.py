"""Separation of a word's shift into a component that all words share and a word-specific rest.

See "General and own" in docs/formulas.md, where the residual baseline is called the spill.
"""

from typing import NamedTuple

import numpy as np

from lexiscope.stats.linear_algebra import compute_principal_axes
from lexiscope.stats.shift import NORMAL_CRITICAL_VALUE, NullDistribution, Shift
from lexiscope.support.arrays import normalize_rows

SHARED_AXIS_COUNT = 3
# A group's overall style also moves each word a little in a direction off the shared axes. That
# *residual baseline* varies between words, with this standard deviation as a share of its mean.
BASELINE_RELATIVE_SD = 0.4
MAX_BASELINE_RATIO = 0.5  # relative to the shift along the axes; most planted styles leave less
MAX_WORD_BASELINE_RATIO = 0.3  # the same for one word; more would hide many of learners' words
# In standard errors. It is low because the outliers, the words that differ, all lie above the mean.
HUBER_THRESHOLD = 1.5
# Of word-specific shifts. An estimate with this standard error is halved for the ranking.
PRIOR_SD = 0.02


class SpecificShift(NamedTuple):
    """A word-specific shift with its 95% interval and p. The field names are table columns."""

    own_shift: float
    own_shift_low: float
    own_shift_high: float
    shrunk_shift: float
    p: float


def compute_shared_axes(differences: np.ndarray) -> np.ndarray:
    """Return the axes (n_dims, SHARED_AXIS_COUNT) that the words' mean `differences` share.

    `differences` is (n_words, n_dims). Its rows are normalized, so that every word has equal
    weight.
    """
    return compute_principal_axes(normalize_rows(differences), SHARED_AXIS_COUNT)


def estimate_residual_baseline(
    shifts: np.ndarray, residual_shifts: np.ndarray, standard_errors: np.ndarray
) -> tuple[float, float]:
    """Return the typical shift off the shared axes that overall style explains, and its ratio.

    All arguments are (n_words,). `residual_shifts` is `shifts` with the axes projected out. The
    baseline lies between 0 and `MAX_BASELINE_RATIO` times the typical shift along the axes. The
    ratio is to that shift too, and is at most `MAX_WORD_BASELINE_RATIO`.
    """
    typical_shift, typical_residual = (
        _compute_huber_mean(estimates, standard_errors) for estimates in (shifts, residual_shifts)
    )
    typical_shared = typical_shift - typical_residual
    baseline = max(min(typical_residual, MAX_BASELINE_RATIO * typical_shared), 0)
    return baseline, baseline and min(baseline / typical_shared, MAX_WORD_BASELINE_RATIO)


def _compute_huber_mean(estimates: np.ndarray, standard_errors: np.ndarray) -> float:
    """Return Huber's M-estimate of the mean of `estimates` (n_words,), weighted by precision."""
    mean = float(np.median(estimates))
    for _ in range(20):
        scales = np.maximum(np.hypot(standard_errors, mean), 1e-9)
        clipped_residuals = np.clip((estimates - mean) / scales, -HUBER_THRESHOLD, HUBER_THRESHOLD)
        mean += float(np.average(clipped_residuals * scales, weights=scales**-2))
    return mean


def estimate_specific_shift(residual: Shift, baseline: float) -> SpecificShift:
    """Estimate and test how far `residual`, a shift off the shared axes, exceeds `baseline`."""
    value, baseline_sd = residual.value - baseline, BASELINE_RELATIVE_SD * baseline
    # The baseline is modelled as a gamma variable, whose skewness is twice its relative deviation.
    null = NullDistribution.from_products(residual.null_products).add_error(
        baseline_sd**2, 2 * BASELINE_RELATIVE_SD * baseline_sd**3
    )
    margin, _ = residual.estimate_error()
    # At a word-specific shift of 0, the true residual shift is `baseline`.
    null_square = (
        margin.null_square + margin.slope * baseline + (NORMAL_CRITICAL_VALUE * baseline_sd) ** 2
    )
    low, high = null.compute_interval(value, margin._replace(null_square=null_square))
    shrunk_shift = value / (1 + null.variance / PRIOR_SD**2)
    return SpecificShift(value, low, high, shrunk_shift, null.compute_p(value))
