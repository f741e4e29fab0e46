"""The level and power of the tests of misfit, on simulated skewed scores."""

import numpy as np
import pytest
from scipy.special import expit

from lexiscope.stats.design import Labels
from lexiscope.stats.misfit import (
    TypicalMisfit,
    estimate_misfit,
    estimate_typical_misfit,
    run_rare_word_test,
)


def simulate_scores(seed, reference_authors, group_authors, error_rate=0.0, logit_shift=0.0):
    """Return scores and labels. `error_rate` of the group's uses get a high score."""
    generator = np.random.default_rng(seed)
    author_count = reference_authors + group_authors
    author = np.repeat(np.arange(author_count), generator.geometric(0.4, author_count))
    side = (author >= reference_authors).astype(int)
    logits = generator.normal(-2.8, 0.3, author_count)[author] + generator.normal(0, 0.9, len(side))
    logits += side * (logit_shift + 3 * (generator.random(len(side)) < error_rate))
    return expit(logits), Labels(author, np.zeros_like(side), side)


@pytest.mark.parametrize("sizes", [(40, 40), (8, 100), (100, 8)])
def test_level_is_nominal_and_interval_agrees(sizes):
    tests = [
        estimate_misfit(*simulate_scores(seed, *sizes)).test(TypicalMisfit()) for seed in range(400)
    ]
    assert 0.01 <= np.mean([test.misfit_p_any < 0.05 for test in tests]) <= 0.07
    assert all((test.misfit_low > 0) == (test.misfit_p_any < 0.05) for test in tests)


def test_minority_of_errors_is_found_beyond_overall_style():
    def estimate(seed, error_rate):
        return estimate_misfit(*simulate_scores(seed, 60, 60, error_rate, logit_shift=0.4))

    unchanged = [estimate(seed, 0) for seed in range(100)]
    typical = estimate_typical_misfit(unchanged)
    tests = [word.test(typical) for word in unchanged]
    assert np.mean([test.misfit_p_any < 0.05 for test in tests]) > 0.5
    assert np.mean([test.misfit_p < 0.05 for test in tests]) <= 0.07
    assert np.mean([estimate(seed, 0.25).test(typical).misfit_p < 0.01 for seed in range(40)]) > 0.8


def test_one_author_makes_no_finding():
    scores, labels = simulate_scores(0, 30, 10)
    author = np.append(labels.author, [labels.author[-1]] * 200)
    side = np.append(labels.contrast, [1] * 200)
    scores = np.append(scores, [0.9] * 200)
    estimate = estimate_misfit(scores, Labels(author, np.zeros_like(side), side))
    assert estimate.test(TypicalMisfit()).misfit_p_any > 0.05


def test_strata_remove_confound():
    scores, labels = simulate_scores(0, 100, 100)
    stratum = (np.random.default_rng(0).random(200) < np.repeat([0.2, 0.8], 100))[labels.author]
    scores = scores + 0.1 * stratum
    plain, controlled = (
        estimate_misfit(scores, labels._replace(stratum=strata)).test(TypicalMisfit())
        for strata in (None, stratum.astype(int))
    )
    assert plain.misfit_p_any < 0.001
    assert controlled.misfit_p_any > 0.05


@pytest.mark.parametrize(("error_rate", "is_significant"), [(0, False), (0.9, True)])
@pytest.mark.parametrize("reference_authors", [0, 3])
def test_word_that_is_rare_in_reference(reference_authors, error_rate, is_significant):
    sample = simulate_scores(0, reference_authors, 15, error_rate)
    test = run_rare_word_test(*sample, 0.08, TypicalMisfit(0.02, 1e-4))
    assert (test.misfit_p < 0.001) == (test.misfit_low > 0) == is_significant
    assert test.misfit_low < test.misfit < test.misfit_high
