"""Grammatical contrasts that account for a word's shift, relative to each group's baseline.

The baseline is how much more often a group shows a feature in all words of the same class.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from lexiscope.comparison.design.group_pairs import GroupPair
from lexiscope.comparison.design.sampling import Sample
from lexiscope.comparison.explanation.features import (
    FEATURES,
    format_feature,
    is_always_checked,
    is_informative,
)
from lexiscope.stats.design import Labels
from lexiscope.stats.mediation import (
    MIN_FEATURE_AUTHORS,
    compute_log_odds,
    select_counted_features,
    select_mediating_features,
    select_secondary_features,
    select_standalone_feature,
)
from lexiscope.stats.strata import compute_overlap_weights

MIN_FEATURE_USES = MIN_FEATURE_AUTHORS  # a value with fewer uses cannot have that many authors
MAX_BASELINE_USES = 20  # per word and side, so that no single word determines a baseline
# From (group pair name, word class), and then (feature, value), to a log odds ratio.
type BaselineLogOdds = Mapping[tuple[str, str | None], Mapping[tuple[str, str], float]]


class FeatureMatrix(NamedTuple):
    """The feature values that at least `MIN_FEATURE_USES` of one word's uses have."""

    features: list[tuple[str, str]]  # (feature, value), in the order of `FEATURES`
    indicators: np.ndarray  # (n_uses, n_features), Boolean


class FeatureCodes:
    """The informative feature values of many words' uses, encoded as integers."""

    def __init__(self, uses: pl.DataFrame) -> None:
        """Encode the `FEATURES` columns of `uses`."""
        self._features: list[tuple[str, str]] = []  # by code
        self._codes = np.empty((len(FEATURES), len(uses)), np.int32)  # -1 for no value
        for codes, name in zip(self._codes, FEATURES, strict=True):
            column, offset = uses[name].cast(pl.String), len(self._features)
            distinct_values = column.drop_nulls().unique()
            values = [value for value in distinct_values if is_informative(name, value)]
            self._features += [(name, value) for value in values]
            indices = column.cast(pl.Enum(values), strict=False).to_physical().cast(pl.Int32)
            codes[:] = (indices + offset).fill_null(-1).to_numpy()

    def build_matrix(self, rows: slice) -> FeatureMatrix:
        """Return the indicator matrix of the uses in `rows`, without the rare values."""
        codes = self._codes[:, rows]
        distinct, first_indices, counts = np.unique(codes, return_index=True, return_counts=True)
        first_indices = np.sort(first_indices[(counts >= MIN_FEATURE_USES) & (distinct >= 0)])
        selected_codes = codes.flat[first_indices]
        indicators = selected_codes == codes[first_indices // codes.shape[1]].T
        features = [self._features[code] for code in selected_codes]
        return FeatureMatrix(features, np.ascontiguousarray(indicators))


def compute_baseline_log_odds(
    background_words: pl.DataFrame, sample: Sample, pairs: Sequence[GroupPair], reference: str
) -> BaselineLogOdds:
    """Return each feature value's log odds ratio between the sides, by pair and word class.

    `background_words` has the features of the words in the background sentences of `sample`, as
    `annotate_sample` gives them.
    """
    if sample.background.is_empty():
        return {}
    baselines = {}
    for pair in pairs:
        sentences = _weight_background_sentences(sample, pair, reference)
        reference_shares, target_shares = (
            _compute_feature_shares(background_words, sentences.filter(side=side))
            for side in (0, 1)
        )
        keys = ["class", "feature", "value"]
        shares = target_shares.join(
            reference_shares, on=keys, how="full", coalesce=True, nulls_equal=True
        )
        log_odds = compute_log_odds(shares.select("share", "share_right").fill_null(0).to_numpy())
        shares = shares.with_columns(log_odds_ratio=log_odds[:, 0] - log_odds[:, 1])
        for (word_class,), rows in shares.group_by("class"):
            features = rows.select("feature", "value").rows()
            baselines[pair.name, word_class] = dict(
                zip(features, rows["log_odds_ratio"], strict=True)
            )
    return baselines


def _weight_background_sentences(sample: Sample, pair: GroupPair, reference: str) -> pl.DataFrame:
    """Return the `side`, corpus `number` and overlap `weight` of the pair's background sentences.

    Side 0 is `reference`. The weights balance the controlled strata between the sides.
    """
    sentences = pl.concat(
        sample.background.filter(side_filter).unique("sentence").with_columns(side=side)
        for side, side_filter in enumerate(pair.build_side_filters(reference).values())
    )
    columns = (sentences[name].to_numpy() for name in ("author", "topic", "side", "control_code"))
    return sentences.select(
        "side",
        sample.sentences["number"].gather(sentences["sentence"]),
        weight=compute_overlap_weights(pair.build_labels(*columns)),
    )


def _compute_feature_shares(words: pl.DataFrame, sentences: pl.DataFrame) -> pl.DataFrame:
    """Return the weighted `share` of each `feature` and `value` among the words of each `class`.

    Only the `words` in `sentences` count, up to `MAX_BASELINE_USES` of each type. A value that
    fewer than `MIN_FEATURE_USES` of those tokens have is omitted.
    """
    words = words.join(sentences.filter(pl.col("weight") > 0), on="number", maintain_order="left")
    words = words.filter(pl.col("random_key").rank("ordinal").over("word") <= MAX_BASELINE_USES)
    return (
        words.drop("number", "word", "random_key", "side")
        .with_columns(total=pl.sum("weight").over("class"))
        .unpivot(index=["class", "total", "weight"], variable_name="feature")
        .drop_nulls("value")
        .group_by("class", "feature", "value")
        .agg(pl.len(), share=(pl.sum("weight") / pl.first("total")).round(9))
        .filter(pl.col("len") >= MIN_FEATURE_USES)
    )


def select_features_by_count(
    matrix: FeatureMatrix, baseline_log_odds: np.ndarray, explanatory: list[int], labels: Labels
) -> list[int]:
    """Return the columns of `matrix` that are reported by count, after the `explanatory` ones.

    If the word would have no contrast at all, its clearest difference is returned even if
    `baseline_log_odds` predicts it.
    """
    features, indicators = matrix
    checked = [column for column, feature in enumerate(features) if is_always_checked(*feature)]
    secondary = select_secondary_features(indicators, checked, explanatory, labels)
    selected = explanatory + secondary
    counted = select_counted_features(indicators, baseline_log_odds, selected, labels)
    if not (selected or counted):
        return select_counted_features(indicators, np.zeros(len(features)), [], labels)[:1]
    return secondary + counted


def find_contrasts(
    word: str,
    matrix: FeatureMatrix,
    baseline_log_odds: np.ndarray,
    vectors: np.ndarray | None,
    labels: Labels,
) -> Iterator[tuple[object, ...]]:
    """Yield the contrasts of `word` in one group pair, as CONTRASTS_SCHEMA rows from `contrast` on.

    `matrix`, `labels` and `vectors` (n_uses, width) cover the uses of both sides. `vectors` is None
    if the word has no significant shift. Only a feature that differs strongly is then reported.
    With `vectors`, the features that explain the shift come first, followed by any secondary ones,
    which have no explained share.
    """
    features, indicators = matrix
    explained_shares: dict[int, float] = {}  # by column of `indicators`
    if vectors is None:
        secondary = select_standalone_feature(indicators, baseline_log_odds, labels)
    else:
        explained_shares.update(
            select_mediating_features(indicators, baseline_log_odds, vectors, labels)
        )
        secondary = select_features_by_count(
            matrix, baseline_log_odds, list(explained_shares), labels
        )
    is_target = labels.contrast > 0
    for column in [*explained_shares, *secondary]:
        counts: list[int] = []
        for side_mask in (is_target, ~is_target):
            mask = indicators[:, column] & side_mask
            counts += [int(mask.sum()), int(side_mask.sum()), len(set(labels.author[mask]))]
        feature = features[column]
        yield format_feature(word, *feature), *counts, explained_shares.get(column), *feature
