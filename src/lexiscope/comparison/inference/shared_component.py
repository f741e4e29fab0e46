"""The component of a group's difference from the reference that all its words share.

It is fitted to the background: frequent words that are sampled independently of the studied ones.
See "General and own" in docs/formulas.md.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from lexiscope.comparison.design.group_pairs import GroupPair
from lexiscope.comparison.inference.word_samples import WordSides, iterate_word_sides
from lexiscope.comparison.inference.word_uses import WordUses, map_words
from lexiscope.stats.moments import VectorReader
from lexiscope.stats.shift import Shift, compute_null_variance
from lexiscope.stats.specific_shift import compute_shared_axes, estimate_residual_baseline
from lexiscope.support.arrays import normalize_rows

MIN_BACKGROUND_AUTHORS = 3  # on each side, for a background word to be used
MIN_BACKGROUND_WORDS = 15  # for a pair to get a shared component
FOLD_COUNT = 5  # a background word is measured against axes that were fitted without its fold


class BaselineScaling(NamedTuple):
    """How a word's baseline rises with its shift along the shared axes."""

    factor: float  # on the background's ratio of baseline to that shift
    max_multiple: float  # of the group's baseline


# With the multilingual encoder, a planted habit moves single words much further off the axes.
ENGLISH_SCALING, MULTILINGUAL_SCALING = BaselineScaling(1, 4), BaselineScaling(2.3, 100)


class SharedComponent(NamedTuple):
    """The axes along which a group's words all differ from the reference, and the residual."""

    fold_by_word: Mapping[str, int]  # has the background words
    # Orthonormal (n_dims, n_axes) matrices: one without each fold, and a last one from all words.
    axes: Sequence[np.ndarray]
    direction: np.ndarray  # (n_dims,): from the reference to the group, in the span of the axes
    residual_baseline: float = 0  # the typical shift off the axes that is due to overall style
    baseline_ratio: float = 0  # of a word's baseline to its own shift along the axes
    max_baseline: float = 0

    def split_shift(self, word: str, shift: Shift) -> tuple[Shift, float]:
        """Return the `shift` of `word` off the shared axes, and the baseline to test it against.

        A habit that bears on one word most also moves that word furthest off the axes.
        """
        residual = self.remove_from_shift(word, shift)
        scaled = min(self.baseline_ratio * (shift.value - residual.value), self.max_baseline)
        return residual, max(self.residual_baseline, scaled)

    def remove_from_shift(self, word: str, shift: Shift) -> Shift:
        """Return the `shift` of `word` with the shared axes projected out."""
        return shift.project_out(self._get_axes(word)) if self.axes else shift

    def remove_from_vectors(self, word: str, vectors: np.ndarray) -> np.ndarray:
        """Return the `vectors` (..., n_dims) of `word` with the shared axes projected out."""
        if not self.axes:
            return vectors
        axes = self._get_axes(word)
        return vectors - vectors @ axes @ axes.T

    def _get_axes(self, word: str) -> np.ndarray:
        """Return the axes that were fitted without `word`."""
        return self.axes[self.fold_by_word.get(word, -1)]


EMPTY_SHARED_COMPONENT = SharedComponent({}, [], np.empty(0))  # removes nothing


def fit_shared_components(
    pairs: Sequence[GroupPair],
    background: pl.DataFrame,
    read_vectors: VectorReader,
    *,
    with_baseline: bool = True,
    lang: str = "en",
) -> dict[str, SharedComponent]:
    """Return the shared component, by name, of each of `pairs` that has enough background words.

    `background` is a frame of uses, as `iterate_words` takes it. The residual baseline needs a
    second, slower pass over it, and stays 0 unless `with_baseline`. `lang` is the texts' language.
    """
    differences = _measure_background(
        lambda sides: sides.mean_difference, pairs, background, read_vectors, is_slow=False
    )
    components = {name: _fit_axes(by_word) for name, by_word in differences.items()}
    if not with_baseline:
        return components

    def measure_residual(sides: WordSides) -> tuple[float, float, float] | None:
        """Return the word's shift, its shift off the axes, and the latter's standard error."""
        component = components.get(sides.pair.name)
        if component is None or not (
            shift := sides.build_sample().estimate_shift(control_topic=True)
        ):
            return None
        residual = component.remove_from_shift(sides.uses.word, shift)
        return shift.value, residual.value, compute_null_variance(residual.null_products) ** 0.5

    residuals = _measure_background(measure_residual, pairs, background, read_vectors, is_slow=True)
    for name, residuals_by_word in residuals.items():
        baseline, ratio = estimate_residual_baseline(*np.array(list(residuals_by_word.values())).T)
        scaling = ENGLISH_SCALING if lang == "en" else MULTILINGUAL_SCALING
        components[name] = components[name]._replace(
            residual_baseline=baseline,
            baseline_ratio=scaling.factor * ratio,
            max_baseline=scaling.max_multiple * baseline,
        )
    return components


def describe_missing_components(
    components: Mapping[str, SharedComponent], words: pl.DataFrame
) -> list[str]:
    """Return a note naming the groups that have a p in `words` but no component, if any do."""
    tested_groups = words.drop_nulls("p")["group"].unique(maintain_order=True)
    names = ", ".join(name for name in tested_groups if name not in components)
    if not names:
        return []
    return [
        f"For {names}, there is too little text to tell a general difference from a word's own, "
        "so all of each word's shift counts as its own."
    ]


def _measure_background[T](
    measure: Callable[[WordSides], T | None],
    pairs: Sequence[GroupPair],
    background: pl.DataFrame,
    read_vectors: VectorReader,
    *,
    is_slow: bool,
) -> dict[str, dict[str, T]]:
    """Apply `measure` to each usable background word, and return its results by pair and word.

    Results of None are omitted, and so are pairs with fewer than `MIN_BACKGROUND_WORDS` results.
    """

    def measure_word(uses: WordUses) -> list[tuple[str, str, T | None]]:
        return [
            (sides.pair.name, uses.word, measure(sides))
            for sides in iterate_word_sides(uses, pairs)
            if sides.min_author_count >= MIN_BACKGROUND_AUTHORS and sides.has_variance
        ]

    results: dict[str, dict[str, T]] = defaultdict(dict)
    progress_label = "Finding what is general"
    for rows in map_words(progress_label, measure_word, background, read_vectors, is_slow=is_slow):
        for name, word, value in rows:
            if value is not None:
                results[name][word] = value
    return {name: values for name, values in results.items() if len(values) >= MIN_BACKGROUND_WORDS}


def _fit_axes(differences: Mapping[str, np.ndarray]) -> SharedComponent:
    """Return the component, without a baseline, of each word's mean difference (n_dims,)."""
    matrix, folds = np.array(list(differences.values())), np.arange(len(differences)) % FOLD_COUNT
    axes = [compute_shared_axes(matrix[folds != fold]) for fold in range(FOLD_COUNT + 1)]
    direction = axes[-1] @ (normalize_rows(matrix).mean(axis=0) @ axes[-1])
    return SharedComponent(dict(zip(differences, folds.tolist(), strict=True)), axes, direction)
