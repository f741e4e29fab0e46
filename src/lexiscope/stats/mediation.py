"""Selection of the binary features of a word's uses that explain the distance between two sides.

Throughout, `features` is a boolean (n_uses, n_features) matrix. `baseline` (n_features,) is each
feature's log odds ratio between the sides in their other words. See "Contrasts" in
docs/formulas.md.
"""

from typing import NamedTuple

import numpy as np

from lexiscope.stats.design import Labels
from lexiscope.stats.linear_algebra import build_compact_indicator_matrix, build_indicator_matrix
from lexiscope.stats.moments import compute_use_weight
from lexiscope.stats.rates import compute_binomial_tail
from lexiscope.stats.strata import compute_overlap_weighted_difference, compute_overlap_weights

MAX_SELECTED_FEATURES = 3
# A word has about a hundred features, and noise should seldom take any past these thresholds.
MIN_Z, MIN_Z_BEYOND_BASELINE, MIN_SHARE_DIFFERENCE, MIN_FEATURE_AUTHORS = 3.0, 2.0, 0.1, 3
MIN_STANDALONE_Z = 4.0  # stricter, for the hundreds of words without a significant shift
MIN_EXPLAINED_GAIN = 0.1  # the share of the distance that one more feature must explain
NEAR_TIE_RATIO = 0.9  # an earlier column is preferred if it has this share of the best score
MAX_FEATURE_CORRELATION = 0.75  # features with a higher correlation are redundant
# A feature that one side always has, and the other never, has no estimable effect within a side.
# So the regression gives this weight to the difference between the sides.
BETWEEN_SIDES_WEIGHT = 0.05
MAX_SECONDARY_FEATURES = 2
MIN_SECONDARY_DIFFERENCE, MAX_SECONDARY_P = 0.05, 0.05
MIN_SECONDARY_AUTHORS = 5
# The z that a counted feature needs, less its difference in shares: 2.25 for 50 points.
MIN_COUNTED_Z = 2.75
MAX_COUNTED_CORRELATION = 0.5  # a counted feature must add information to those already selected
_SHARE_OFFSET = 0.005  # keeps the log odds of a share finite


def compute_log_odds(shares: np.ndarray) -> np.ndarray:
    """Return the log odds of `shares`, smoothed so that 0 and 1 give finite values."""
    return np.log((shares + _SHARE_OFFSET) / (1 - shares + _SHARE_OFFSET))


class _ShareDifferences(NamedTuple):
    """The difference between the sides in the share of uses that have each feature."""

    difference: np.ndarray  # (n_features,): the group's share minus the reference's
    # (n_features,): 0 if the difference is small, has few authors, or is within the baseline.
    z: np.ndarray
    residuals: np.ndarray  # (n_uses, n_features): `features` minus its side's shares
    weight: np.ndarray  # (n_uses,); sums to 1 on each side
    shares: np.ndarray  # (2, n_features), the reference first
    effective_sizes: np.ndarray  # (2,): each side's number of uses, over its design effect

    @classmethod
    def from_features(
        cls, features: np.ndarray, baseline: np.ndarray, labels: Labels, *units: np.ndarray
    ) -> _ShareDifferences:
        """Compute the weighted differences and their z scores.

        The standard error is the largest of the binomial one and the cluster-robust ones, by author
        and by each of `units` (n_uses,).
        """
        side = labels.contrast > 0
        unit_indicators = [build_compact_indicator_matrix(unit) for unit in (labels.author, *units)]
        cell = 2 * np.unique(labels.author, return_inverse=True)[1] + side
        weight = compute_use_weight(np.bincount(cell)[cell])
        overlap_weights = compute_overlap_weights(labels, weight)
        weight = weight * overlap_weights
        side_weights = np.maximum(np.bincount(side, weight), 1e-9)
        effective_sizes = side_weights**2 / np.maximum(
            np.bincount(side, weight * overlap_weights), 1e-9
        )
        weight = weight / side_weights[cell % 2]
        shares = np.array([weight * ~side, weight * side]) @ features
        difference, residuals = shares[1] - shares[0], features - shares[cell % 2]

        pooled_shares = effective_sizes @ shares / effective_sizes.sum()
        signed_weights = np.where(side, weight, -weight)
        unit_variances = [
            ((indicators @ (signed_weights[:, None] * residuals)) ** 2).sum(axis=0)
            for indicators in unit_indicators
        ]
        binomial_variance = pooled_shares * (1 - pooled_shares) * (1 / effective_sizes).sum()
        standard_error = np.sqrt(np.max([*unit_variances, binomial_variance], axis=0)) + 1e-9
        expected_shares = (
            1 / (1 + np.exp(-compute_log_odds(shares[0]) - baseline)) * (1 + 2 * _SHARE_OFFSET)
            - _SHARE_OFFSET
        )
        on_higher_side = side[:, None] == (difference > 0)
        author_counts = ((unit_indicators[0] @ (features & on_higher_side)) > 0).sum(axis=0)
        beyond_baseline = np.sign(difference) * (shares[1] - expected_shares)
        is_eligible = (
            (np.abs(difference) >= MIN_SHARE_DIFFERENCE)
            & (beyond_baseline >= MIN_Z_BEYOND_BASELINE * standard_error)
            & (author_counts >= MIN_FEATURE_AUTHORS)
        )
        z = is_eligible * np.abs(difference) / standard_error
        return cls(difference, z, residuals, weight, shares, effective_sizes)

    def compute_exact_p(self) -> np.ndarray:
        """Return the one-sided p (n_features,) of the effective count on each higher side.

        Given both sides' total, that count is binomial. Unlike `z`, this holds for small counts.
        """
        counts, is_target_higher = self.shares * self.effective_sizes[:, None], self.difference > 0
        size_shares = self.effective_sizes / self.effective_sizes.sum()
        p: np.ndarray = compute_binomial_tail(
            np.where(is_target_higher, counts[1], counts[0]),
            counts.sum(axis=0),
            size_shares[is_target_higher.astype(int)],
        )
        return p


def select_standalone_feature(
    features: np.ndarray, baseline: np.ndarray, labels: Labels
) -> list[int]:
    """Return at most one column of `features` that differs clearly without any vectors.

    Its difference in shares must reach `MIN_STANDALONE_Z`, with topics as units beside authors, and
    must not depend on one topic that the other side lacks. Among the columns within
    `NEAR_TIE_RATIO` of the highest z, the first that qualifies is returned.
    """
    side, topic = labels.contrast > 0, labels.topic
    difference, z, *_ = _ShareDifferences.from_features(features, baseline, labels, topic)
    min_z = max(MIN_STANDALONE_Z, NEAR_TIE_RATIO * z.max(initial=0))
    for index in np.flatnonzero(z >= min_z).tolist():
        on_higher_side = side == (difference[index] > 0)
        main_topic = np.bincount(topic[features[:, index] & on_higher_side]).argmax()
        outside_main_topic = topic != main_topic
        if (~outside_main_topic & ~on_higher_side).any():  # the sides share its main topic
            return [index]
        if (outside_main_topic & on_higher_side).any():
            retest = _ShareDifferences.from_features(
                features[outside_main_topic],
                baseline,
                labels.select_rows(outside_main_topic),
                topic[outside_main_topic],
            )
            if retest.z[index] >= MIN_Z and retest.difference[index] * difference[index] > 0:
                return [index]
    return []


def select_mediating_features(
    features: np.ndarray, baseline: np.ndarray, vectors: np.ndarray, labels: Labels
) -> list[tuple[int, float]]:
    """Return the columns of `features` that explain the distance between the sides' mean `vectors`.

    `vectors` is (n_uses, n_dims). Each column comes with the share of the distance that it explains
    beyond the columns before it. Only columns whose difference in shares has a z of at least
    `MIN_Z` are candidates, and at most `MAX_SELECTED_FEATURES` are returned.
    """
    difference, z, residuals, weight, *_ = _ShareDifferences.from_features(
        features, baseline, labels
    )
    candidates = np.flatnonzero(z >= MIN_Z)
    if not len(candidates):
        return []

    # Project each use on the difference between the sides, estimated without its own author.
    signed_weights = np.where(labels.contrast, weight, -weight)
    author = np.unique(labels.author, return_inverse=True)[1]
    vectors = vectors - (weight / 2).astype(np.float32) @ vectors
    author_terms = build_indicator_matrix(author) @ (
        signed_weights.astype(np.float32)[:, None] * vectors
    )
    projections = np.vecdot(vectors, (author_terms.sum(axis=0) - author_terms)[author])
    if (distance := signed_weights @ projections) <= 0:
        return []
    difference, residuals = difference[candidates], residuals[:, candidates]
    between_scatter = BETWEEN_SIDES_WEIGHT * np.outer(difference, difference)
    scatter = residuals.T * weight @ residuals + between_scatter
    effect = residuals.T * weight @ projections / distance + BETWEEN_SIDES_WEIGHT * difference
    return [
        (int(candidates[index]), gain)
        for index, gain in _select_by_oaxaca_blinder(difference, scatter, effect)
    ]


def select_secondary_features(
    features: np.ndarray, columns: list[int], selected_columns: list[int], labels: Labels
) -> list[int]:
    """Return those of `columns` with the largest differences in unweighted shares, largest first.

    A column is skipped if it has too few authors, or is redundant with one of `selected_columns` or
    with one that is already returned. A difference must reach `MIN_SECONDARY_DIFFERENCE`, also
    within any strata, and have an exact p below `MAX_SECONDARY_P`. At most `MAX_SECONDARY_FEATURES`
    columns are returned.
    """
    side, author = labels.contrast > 0, labels.author
    differences = features[side][:, columns].mean(axis=0) - features[~side][:, columns].mean(axis=0)
    if labels.stratum is not None:  # keep only the part that remains within the strata
        adjusted = compute_overlap_weighted_difference(features[:, columns], labels)
        differences = np.median([differences, adjusted, np.zeros_like(differences)], axis=0)
    exact_p = _ShareDifferences.from_features(
        features[:, columns], np.zeros(len(columns)), labels
    ).compute_exact_p()
    secondary: list[int] = []
    for index in np.argsort(-np.abs(differences), kind="stable"):
        column, on_higher_side = columns[index], side == (differences[index] > 0)
        if (
            abs(differences[index]) >= MIN_SECONDARY_DIFFERENCE
            and exact_p[index] < MAX_SECONDARY_P
            and len(set(author[features[:, column] & on_higher_side])) >= MIN_SECONDARY_AUTHORS
            and _is_distinct(
                features, column, selected_columns + secondary, MAX_FEATURE_CORRELATION
            )
        ):
            secondary.append(column)
    return secondary[:MAX_SECONDARY_FEATURES]


def select_counted_features(
    features: np.ndarray, baseline: np.ndarray, selected_columns: list[int], labels: Labels
) -> list[int]:
    """Return the columns of `features` whose shares differ most clearly, whatever they explain.

    They fill `selected_columns` up to `MAX_SELECTED_FEATURES`, and are redundant neither with those
    nor with each other. A column's z plus its difference in shares must reach `MIN_COUNTED_Z`. Each
    step takes the first column within `NEAR_TIE_RATIO` of the highest such sum.
    """
    if len(selected_columns) >= MAX_SELECTED_FEATURES:
        return []
    difference, z, *_ = _ShareDifferences.from_features(features, baseline, labels)
    scores = z + np.abs(difference)
    candidates, selected = np.flatnonzero(scores >= MIN_COUNTED_Z).tolist(), [*selected_columns]
    while len(selected) < MAX_SELECTED_FEATURES and (
        candidates := [
            column
            for column in candidates
            if _is_distinct(features, column, selected, MAX_COUNTED_CORRELATION)
        ]
    ):
        min_score = NEAR_TIE_RATIO * scores[candidates].max()
        selected.append(next(column for column in candidates if scores[column] >= min_score))
    return selected[len(selected_columns) :]


def _is_distinct(
    features: np.ndarray, column: int, other_columns: list[int], max_correlation: float
) -> bool:
    """Return whether `column` correlates below `max_correlation` with each of `other_columns`."""
    return all(
        abs(np.corrcoef(features[:, column], features[:, other])[0, 1]) < max_correlation
        for other in other_columns
    )


def _select_by_oaxaca_blinder(
    difference: np.ndarray, scatter: np.ndarray, effect: np.ndarray
) -> list[tuple[int, float]]:
    """Select features greedily, and return each one's index and gain in the explained share.

    By the Oaxaca-Blinder decomposition, the explained share is `difference` (n_features,) times the
    features' regression coefficients within a side. Those solve `scatter` (n_features, n_features)
    against `effect` (n_features,). Each step takes the first feature within `NEAR_TIE_RATIO` of the
    best gain, and skips those that are redundant with a selected one.
    """
    deviations = np.sqrt(scatter.diagonal())
    is_distinct = np.abs(scatter / np.outer(deviations, deviations)) < MAX_FEATURE_CORRELATION
    selected: dict[int, float] = {}

    def compute_explained_share(columns: list[int]) -> float:
        block = scatter[np.ix_(columns, columns)] + 1e-6 * np.eye(len(columns))
        return min(float(difference[columns] @ np.linalg.solve(block, effect[columns])), 1.0)

    while len(selected) < MAX_SELECTED_FEATURES:
        explained_share = sum(selected.values())
        candidates = np.flatnonzero(is_distinct[list(selected)].all(axis=0)).tolist()
        gains = {
            index: compute_explained_share([*selected, index]) - explained_share
            for index in candidates
        }
        if (best_gain := max(gains.values(), default=0)) < MIN_EXPLAINED_GAIN:
            break
        next_index = next(
            index for index, gain in gains.items() if gain >= NEAR_TIE_RATIO * best_gain
        )
        selected[next_index] = gains[next_index]
    return list(selected.items())
