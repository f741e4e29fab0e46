"""One-sided tests of whether a word's mean misfit score is higher in a group than in the reference.

A score lies between 0 and 1 and is skewed, since most uses fit. See "Misfit" in docs/formulas.md.
"""

from typing import NamedTuple

import numpy as np
import scipy  # loads each part on first use

from lexiscope.stats.design import AUTHOR_VARIANCE_SHARE, Design, Labels
from lexiscope.stats.intervals import ALPHA, compute_difference_interval
from lexiscope.stats.mean_difference import compute_unit_errors
from lexiscope.stats.shift import MIN_P_VALUE, NullDistribution, compute_t_critical_value
from lexiscope.stats.specific_shift import BASELINE_RELATIVE_SD

# Of word-specific misfits. An estimate with this standard error is halved for the ranking.
PRIOR_SD = 0.02
# The standard deviation, between rare words in correct text, of the logit of a word's mean score.
RARE_WORD_LOGIT_SD = 0.5
# A word's mean score in the reference has half the weight of the estimate with this many authors.
PRIOR_AUTHOR_COUNT = 2
_MAD_QUANTILE = 0.6745  # the median absolute value of a standard normal variable


class TypicalMisfit(NamedTuple):
    """The distribution, over a group's words, of the misfit that its overall style causes."""

    mean: float = 0
    variance: float = 0


class MisfitTest(NamedTuple):
    """A word's misfit with its interval and tests. The field names are table columns."""

    misfit: float
    misfit_low: float
    misfit_high: float
    shrunk_misfit: float  # beyond the typical word's, and shrunk towards 0
    misfit_p: float
    misfit_p_any: float


class MisfitEstimate(NamedTuple):
    """The group's mean score minus the reference's, with its distribution if they are equal."""

    value: float
    null: NullDistribution
    margin: float  # the half-width of the 95% interval, from the residuals of the fit

    def test(self, typical: TypicalMisfit) -> MisfitTest:
        """Test the estimate against 0 and against `typical`."""
        low, high = compute_difference_interval(
            self.value, self.null.compute_critical_value(self.value), self.margin
        )
        null = self.null.add_error(
            typical.variance, 2 * BASELINE_RELATIVE_SD * typical.variance**1.5
        )
        excess, p_any = self.value - typical.mean, self.null.compute_p(self.value)
        shrunk = excess / (1 + null.variance / PRIOR_SD**2)
        return MisfitTest(self.value, low, high, shrunk, max(null.compute_p(excess), p_any), p_any)


def estimate_misfit(scores: np.ndarray, labels: Labels) -> MisfitEstimate:
    """Estimate the difference in `scores` (n_uses,). Every stratum of `labels` needs both sides.

    The authors' part of the null variance is the larger of the sandwich estimate, which allows for
    unequal variances, and the permutation estimate, which allows for a small side that has no high
    score by chance. The topics' part is their variation within the sides.
    """
    design = Design.from_labels(labels)
    means = design.compute_cell_means(scores.astype(np.float32)[:, None])
    weights = design.contrast_weights.astype(np.float64)
    residuals = (means - design.fits[0].compute_fitted_values(means))[:, 0]
    errors, weight_sums, absolute_sums, noise = (
        np.bincount(design.author_indices, terms)
        for terms in (
            weights * residuals,
            weights,
            abs(weights),
            weights**2 * design.noise_variances,
        )
    )
    scales = np.sqrt(noise + AUTHOR_VARIANCE_SHARE * weight_sums**2) + 1e-12
    signs = weight_sums / (absolute_sums + 1e-12)  # near 0 for an author who is on both sides
    standardized = errors / scales
    sandwich_moments = errors @ errors, 0  # sign flips have no skewness
    permutation_moments = (
        np.mean(standardized**2) * (scales @ scales),
        np.mean((signs * standardized) ** 3) * np.sum((signs * scales) ** 3),
    )
    author_variance, third_moment = max(sandwich_moments, permutation_moments)

    unit_variances = compute_unit_errors(design, means, under_null=False) ** 2
    variance = author_variance + unit_variances[len(errors) :].sum()
    return MisfitEstimate(
        float(weights @ means[:, 0]),
        NullDistribution(float(variance), float(third_moment)),
        compute_t_critical_value(unit_variances) * float(unit_variances.sum()) ** 0.5,
    )


def estimate_typical_misfit(estimates: list[MisfitEstimate]) -> TypicalMisfit:
    """Return the median and the variance between words of `estimates`, as Efron's empirical null.

    The variance is the least at which half of the words lie within `_MAD_QUANTILE` standard
    deviations of the median, and is at least that of `BASELINE_RELATIVE_SD`.
    """
    values = np.array([estimate.value for estimate in estimates])
    variances = np.array([estimate.null.variance for estimate in estimates])
    median = float(np.median(values))
    variance = float(np.median(((values - median) / _MAD_QUANTILE) ** 2 - variances))
    return TypicalMisfit(max(median, 0), max(variance, (BASELINE_RELATIVE_SD * median) ** 2))


def run_rare_word_test(
    scores: np.ndarray, labels: Labels, reference_mean: float, typical: TypicalMisfit
) -> MisfitTest:
    """Test the `scores` (n_uses,) of a word that few of the reference's authors use, or none.

    The word's mean in the reference is predicted from those authors and from `reference_mean`, the
    mean score of the reference's other words. Authors count equally, and the test is on the logit
    scale, where the means of words are roughly normal.
    """

    def compute_author_means(side: int) -> np.ndarray:
        rows = labels.contrast == side
        author = np.unique(labels.author[rows], return_inverse=True)[1]
        return np.bincount(author, scores[rows]) / np.bincount(author)

    reference, group = compute_author_means(0), compute_author_means(1)
    expected = (reference.sum() + PRIOR_AUTHOR_COUNT * reference_mean) / (
        len(reference) + PRIOR_AUTHOR_COUNT
    )
    mean, standard_error = group.mean(), group.std(ddof=1) / len(group) ** 0.5
    logit, expit = scipy.special.logit, scipy.special.expit
    deviation = np.hypot(standard_error / (mean * (1 - mean) + 1e-9), RARE_WORD_LOGIT_SD)

    def compute_p(null_mean: float) -> float:
        z = (logit(mean) - logit(min(null_mean, 1 - 1e-6))) / deviation
        return max(float(scipy.special.ndtr(-z)), MIN_P_VALUE)

    low, high = (
        expit(logit(mean) + scipy.special.ndtri(quantile) * deviation) - expected
        for quantile in (ALPHA, 1 - ALPHA / 2)
    )
    excess, variance = (
        mean - expected - typical.mean,
        (deviation * expected) ** 2 + standard_error**2,
    )
    shrunk = excess / (1 + variance / PRIOR_SD**2)
    p, p_any = compute_p(expected + typical.mean), compute_p(expected)
    return MisfitTest(float(mean - expected), float(low), float(high), float(shrunk), p, p_any)
