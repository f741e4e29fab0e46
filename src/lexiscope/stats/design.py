"""The design of one word's test: the weights that follow from its uses' labels, without any vector.

A *cell* holds one author's uses of the word on one topic, on one side and in one stratum. Two cells
are independent if they share neither author nor topic. The formulas are under "Shift" in
docs/formulas.md.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
import scipy  # loads each part on first use

from lexiscope.stats.linear_algebra import create_segment_sum
from lexiscope.support.arrays import find_run_boundaries

# The shares of a use's variance that the weights assume to come from its author and its topic.
# They affect the test's power, but not its validity.
AUTHOR_VARIANCE_SHARE, TOPIC_VARIANCE_SHARE = 0.15, 0.1
MIN_TEST_AUTHORS = 5  # on each side; fewer give the sign-flip test too few sign patterns
# If a smaller share of the contrast remains after the constraints, it is confounded with topic.
MIN_INFORMATION = 0.2
_RIDGE = 1 + 1e-9  # scales the diagonal, because some constraints are linearly dependent
EXCLUDED = -1  # the code of a row without a value, or in a stratum that the other side lacks


class Labels(NamedTuple):
    """The labels of uses or cells, as (n_rows,) arrays.

    `contrast` codes the groups: 0 and 1 for a reference and a group, or steps for ordered levels.
    The contrast is estimated within each `stratum`, if there are strata. `weight` multiplies a
    row's weight, and defaults to 1.
    """

    author: np.ndarray
    topic: np.ndarray
    contrast: np.ndarray
    stratum: np.ndarray | None = None
    weight: np.ndarray | None = None

    def select_rows(self, rows: np.ndarray | slice) -> Labels:
        """Return the labels of `rows`, which is an index array, a mask or a slice."""
        selected = {
            name: array[rows] for name, array in self._asdict().items() if array is not None
        }
        return self._replace(**selected)

    def drop_topics(self) -> Labels:
        """Return the labels with a single topic and no weights, so that topic is not controlled."""
        return self._replace(topic=np.zeros_like(self.topic), weight=None)

    def count_min_authors(self) -> int:
        """Return the smallest author count of a contrast value, or 0 with under two values."""
        counts = [len(set(self.author[self.contrast == value])) for value in set(self.contrast)]
        return min(counts) if len(counts) > 1 else 0

    def get_strata(self) -> np.ndarray:
        """Return each row's stratum, which is 0 throughout if there are no strata."""
        return np.zeros_like(self.topic) if self.stratum is None else self.stratum

    def find_overlap_rows(self) -> np.ndarray | slice:
        """Return the indices of the rows in strata that both sides have (all, without strata)."""
        if self.stratum is None:
            return slice(None)
        shared_strata = np.intersect1d(
            self.stratum[self.contrast > 0], self.stratum[self.contrast == 0]
        )
        return np.flatnonzero(np.isin(self.stratum, shared_strata[shared_strata != EXCLUDED]))


class LinearFit(NamedTuple):
    """A model matrix, and the weights on the cells that estimate each of its coefficients."""

    model_matrix: np.ndarray  # (n_cells, n_coefficients)
    weights: np.ndarray  # (n_coefficients, n_cells)

    def compute_fitted_values(self, means: np.ndarray) -> np.ndarray:
        """Return the model's prediction of the cell `means`. Both are (n_cells, n_dims)."""
        # `np.dot` is used because `@` is slow for a single coefficient.
        return np.dot(self.model_matrix, self.weights @ means)


@dataclass(frozen=True)
class Design:
    """The cells of one word's uses, sorted by author, and the weights that estimators give them."""

    cells: Labels
    use_order: np.ndarray  # (n_uses,): the indices that sort the uses by cell
    cell_bounds: np.ndarray  # (n_cells + 1,): the offsets of the cells in `use_order`
    relative_weights: np.ndarray | None = None  # (n_uses,): each use's weight over its cell's

    @classmethod
    def from_labels(cls, labels: Labels) -> Design:
        """Group the uses that `labels` describes into cells, averaging any weights."""
        keys = np.vstack([labels.author, labels.topic, labels.contrast, labels.get_strata()])
        use_order = np.lexsort(keys[::-1])
        cell_bounds = find_run_boundaries(*keys[:, use_order])
        cells = labels.select_rows(use_order[cell_bounds[:-1]])
        if labels.weight is None:
            return cls(cells, use_order, cell_bounds)
        cell_sizes = np.diff(cell_bounds)
        cell_weights = np.add.reduceat(labels.weight[use_order], cell_bounds[:-1]) / cell_sizes
        relative_weights = labels.weight.astype(np.float32)
        relative_weights[use_order] /= np.repeat(cell_weights, cell_sizes)
        return cls(cells._replace(weight=cell_weights), use_order, cell_bounds, relative_weights)

    def compute_cell_means(self, values: np.ndarray) -> np.ndarray:
        """Return the weighted mean of `values` (n_uses, n_dims) in each cell, (n_cells, n_dims)."""
        if self.relative_weights is not None:
            values = values * self.relative_weights[:, None]
        sum_by_cell = create_segment_sum(self.cell_bounds, self.use_order)
        return sum_by_cell(values) / self.cell_sizes[:, None]

    @cached_property
    def cell_sizes(self) -> np.ndarray:
        """The number of uses in each cell, (n_cells,)."""
        return np.diff(self.cell_bounds).astype(np.float32)

    @cached_property
    def author_bounds(self) -> np.ndarray:
        """The offsets of the authors among the cells, (n_authors + 1,)."""
        return find_run_boundaries(self.cells.author)

    @cached_property
    def author_indices(self) -> np.ndarray:
        """The index of each cell's author among the authors present, (n_cells,)."""
        return np.repeat(np.arange(len(self.author_bounds) - 1), np.diff(self.author_bounds))

    @cached_property
    def sum_by_unit(self) -> Callable[[np.ndarray], np.ndarray]:
        """A function that sums rows by author, from n_cells + n_topics rows to n_units."""
        cell_count = len(self.cell_sizes)
        return create_segment_sum(
            np.append(self.author_bounds, cell_count + 1 + np.arange(len(self.topic_indicators)))
        )

    @cached_property
    def unique_topics(self) -> tuple[np.ndarray, np.ndarray]:
        """The topics present, (n_topics,), and each cell's index into them, (n_cells,)."""
        return np.unique(self.cells.topic, return_inverse=True)

    @cached_property
    def topic_indicators(self) -> np.ndarray:
        """The 0/1 matrix of the cells' topics, (n_topics, n_cells)."""
        topics, topic_indices = self.unique_topics
        return (topic_indices == np.arange(len(topics))[:, None]).astype(np.float32)

    @cached_property
    def stratum_indicators(self) -> np.ndarray:
        """The 0/1 matrix of the cells' strata, (n_cells, n_strata). It is the null model."""
        strata = self.cells.get_strata()
        return (strata[:, None] == np.unique(strata)).astype(np.float64)

    @cached_property
    def topic_weights(self) -> np.ndarray:
        """The inverse-variance weights whose rows give each topic's mean, (n_topics, n_cells)."""
        cell_variances = (AUTHOR_VARIANCE_SHARE + self.noise_variances).astype(np.float32)
        weights = self.topic_indicators / cell_variances
        return weights / weights.sum(axis=1, keepdims=True)

    @cached_property
    def fits(self) -> tuple[LinearFit, LinearFit]:
        """The fits without and with the contrast, by generalized least squares (Aitken).

        Both have a coefficient for each stratum. The contrast's coefficient is the last of the
        second fit.
        """
        covariance = (
            AUTHOR_VARIANCE_SHARE * self.same_author_mask
            + TOPIC_VARIANCE_SHARE * self._same_topic_mask
        )
        covariance[np.diag_indices_from(covariance)] += self.noise_variances
        model_matrix = np.column_stack([self.stratum_indicators, self.cells.contrast])
        solved = _solve_cholesky(covariance, model_matrix)
        if self.cells.weight is not None:
            solved *= self.cells.weight[:, None]

        def fit_columns(columns: slice) -> LinearFit:
            submodel, weighted = model_matrix[:, columns], solved[:, columns].T
            weights = np.linalg.solve(weighted @ submodel, weighted)
            return LinearFit(submodel.astype(np.float32), weights.astype(np.float32))

        return fit_columns(slice(-1)), fit_columns(slice(None))

    @property
    def contrast_weights(self) -> np.ndarray:
        """The weights w, (n_cells,), on the cell means that estimate the difference δ."""
        return self.fits[1].weights[-1]

    @property
    def stratum_shares(self) -> np.ndarray:
        """The share of each stratum in the estimate of δ, (n_strata,)."""
        return (self.contrast_weights * self.cells.contrast) @ self.stratum_indicators

    @cached_property
    def pair_weights(self) -> np.ndarray | None:
        """The weights A on the dot products of cell means that estimate |δ|², (n_cells, n_cells).

        A is the matrix nearest to wwᵀ that is zero within an author, sums to zero within a topic,
        and sums to zero over each stratum in each row. So the effects of authors, topics and
        strata, and the noise, do not bias the estimate.

        It is None if the constraints leave less than `MIN_INFORMATION`, or cannot be solved.
        """
        contrast_weights = self.contrast_weights.astype(np.float64)
        magnitudes = np.abs(contrast_weights) + 1e-9
        different_author_mask = ~self.same_author_mask
        target = np.outer(contrast_weights, contrast_weights) * different_author_mask
        scales = np.outer(magnitudes, magnitudes) * different_author_mask
        # With one topic, the constraints on the rows imply that on the topic.
        same_topic = self._same_topic_mask & (len(self.topic_indicators) > 1)
        try:
            row_multipliers, topic_multipliers = self._solve_lagrange_multipliers(
                target, scales, same_topic
            )
        except np.linalg.LinAlgError:  # The constraints have no numerically stable solution.
            return None
        weights = target - scales * (
            row_multipliers + row_multipliers.T + same_topic * topic_multipliers
        )

        information = self.cells.contrast @ weights @ self.cells.contrast
        if not information >= MIN_INFORMATION:
            return None
        return (weights / information).astype(np.float32)

    def _solve_lagrange_multipliers(
        self, target: np.ndarray, scales: np.ndarray, same_topic: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the row and topic multipliers that constrain `target` to be `pair_weights`.

        `scales` says how far each entry of `target` may move, and `same_topic` masks the entries in
        a topic's constraint. All three are (n_cells, n_cells). The row multipliers are (n_cells,
        n_cells), where entry (i, j) is for row i and the stratum of cell j. The topic multipliers
        are (n_cells,), for each cell's topic.

        The row multipliers of a pair of strata depend on the others only through the topic
        multipliers. So each pair is solved separately, and the topic multipliers come from the
        Schur complement.
        """
        stratum_indicators = self.stratum_indicators
        topic_indicators = self.topic_indicators.astype(np.float64)
        stratum = stratum_indicators.argmax(axis=1)
        target_sums, scale_sums, same_topic_sums = (
            matrix @ stratum_indicators for matrix in (target, scales, scales * same_topic)
        )
        schur_complement = np.diag(
            topic_indicators @ same_topic_sums.sum(axis=1) / 2 * _RIDGE + 1e-30
        )
        right_side = topic_indicators @ np.einsum("ij,ij->i", target, same_topic) / 2
        same_author_sums = self.same_author_mask @ stratum_indicators
        is_coupled = stratum_indicators.T @ (same_topic_sums + same_author_sums) > 0
        stratum_cells, solutions = [np.flatnonzero(mask) for mask in stratum_indicators.T], []
        for first, second in combinations_with_replacement(range(len(stratum_cells)), 2):
            if is_coupled[first, second]:
                rows = stratum_cells[first]
                if first != second:
                    rows = np.append(rows, stratum_cells[second])
                other_stratum = first + second - stratum[rows]
                indices = rows, other_stratum
                block = scales[rows][:, rows] * (other_stratum[:, None] == stratum[rows])
                np.fill_diagonal(block, scale_sums[indices] * _RIDGE + 1e-30)
                coupling = topic_indicators[:, rows] * same_topic_sums[indices]
                solution = _solve_cholesky(block, np.c_[target_sums[indices], coupling.T])
                solutions.append((indices, solution))
                right_side -= coupling @ solution[:, 0]
                schur_complement -= coupling @ solution[:, 1:]
        topic_multipliers = np.linalg.solve(schur_complement, right_side)
        row_multipliers = np.zeros_like(target_sums)
        for indices, solution in solutions:
            row_multipliers[indices] = solution[:, 0] - solution[:, 1:] @ topic_multipliers
        return row_multipliers[:, stratum], topic_multipliers[self.unique_topics[1]]

    @cached_property
    def noise_variances(self) -> np.ndarray:
        """The assumed variance of each cell's mean beyond author and topic, (n_cells,)."""
        return (1 - AUTHOR_VARIANCE_SHARE - TOPIC_VARIANCE_SHARE) / self.cell_sizes

    @cached_property
    def same_author_mask(self) -> np.ndarray:
        """Whether two cells have the same author, (n_cells, n_cells)."""
        return self.cells.author[:, None] == self.cells.author

    @cached_property
    def _same_topic_mask(self) -> np.ndarray:
        return self.cells.topic[:, None] == self.cells.topic


def _solve_cholesky(matrix: np.ndarray, right_side: np.ndarray) -> np.ndarray:
    """Solve a positive definite system by Cholesky factorization, which overwrites `matrix`.

    Raise `LinAlgError` if `matrix` is not positive definite.
    """
    _, solution, status = scipy.linalg.lapack.dposv(matrix.T, right_side, overwrite_a=True)
    if status:
        raise np.linalg.LinAlgError(
            f"LAPACK's dposv returned status {status} for a matrix of shape {matrix.shape}; "
            "expected 0, for a positive definite matrix."
        )
    return solution
