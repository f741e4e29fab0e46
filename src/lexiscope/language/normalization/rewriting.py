"""Regular-expression rewriting of texts, with a mapping between old and new offsets."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import regex

Match = Any  # the regex package has no types
# A replacement in consecutive parts: the number of characters that each replaces, and its text.
type Segments = Sequence[tuple[int, str]]
_ROW_BITS = 32  # a global position is one integer: `row << _ROW_BITS | offset`


class RewriteRule(NamedTuple):
    """A substitution of `replacement` for each match of `pattern`.

    `rewrite_texts` applies it only to texts that match `prefilter`. Polars evaluates that, so most
    texts never reach Python. Polars' regular expressions have no lookaround.
    """

    prefilter: str
    pattern: str
    replacement: str | Callable[[Match], str | Segments]
    condition: Callable[[str], bool] | None = None  # if given, the whole text must satisfy it

    def apply(self, text: str, edits: list[tuple[int, int, int]] | None = None) -> str:
        """Return `text` with every match replaced. `prefilter` is not checked.

        For each replacement or segment that changes the length, `(start, end, new_length)` is
        appended to `edits`.
        """

        def replace_match(match: Match) -> str:
            replacement = (
                self.replacement if isinstance(self.replacement, str) else self.replacement(match)
            )
            if isinstance(replacement, str):
                replacement = [(len(match[0]), replacement)]
            start, new_text = match.start(), ""
            for old_length, segment in replacement:
                if edits is not None and len(segment) != old_length:
                    edits.append((start, start + old_length, len(segment)))
                start, new_text = start + old_length, new_text + segment
            return new_text

        if self.condition and not self.condition(text):
            return text
        if self.pattern not in _COMPILED_PATTERNS:
            _COMPILED_PATTERNS[self.pattern] = regex.compile(self.pattern, regex.V1)
        return _COMPILED_PATTERNS[self.pattern].sub(replace_match, text)


_COMPILED_PATTERNS: dict[str, Any] = {}  # a lookup in regex's own cache is slower than a search


class _Edits(NamedTuple):
    """The ranges that one rule replaced, before and after it was applied.

    `old` and `new` have shape (n_edits, 2): sorted global start and end positions.
    """

    old: np.ndarray
    new: np.ndarray


@dataclass(frozen=True)
class RewrittenTexts:
    """Rewritten texts, with the edits that map spans between them and the original texts.

    A span is a row of `sentence` (an index into `texts`), `start` and `end`.
    """

    texts: pl.Series
    _steps: list[_Edits]

    def map_to_rewritten(self, spans: pl.DataFrame) -> pl.DataFrame:
        """Return `spans` of the original texts with their offsets in the rewritten texts."""
        return _map_spans(spans, self._steps)

    def map_to_original(self, spans: pl.DataFrame) -> pl.DataFrame:
        """Return `spans` of the rewritten texts with their offsets in the original texts."""
        return _map_spans(spans, [_Edits(step.new, step.old) for step in reversed(self._steps)])


def rewrite_texts(texts: pl.Series, rules: Iterable[RewriteRule]) -> RewrittenTexts:
    """Apply `rules` to `texts` in order, and return the new texts with their offset mapping."""
    steps = []
    for rule in rules:
        rows = texts.str.contains(rule.prefilter).arg_true()
        if rows.is_empty():
            continue
        edits: list[tuple[int, int, int]] = []
        rewritten, cumulative_edit_counts = [], []
        for text in texts.gather(rows):
            rewritten.append(rule.apply(text, edits))
            cumulative_edit_counts.append(len(edits))
        texts = texts.clone().scatter(rows, rewritten)
        if edits:
            edit_rows = np.repeat(
                rows.to_numpy().astype(np.int64), np.diff([0, *cumulative_edit_counts])
            )
            steps.append(_build_edits(edit_rows, np.array(edits)))
    return RewrittenTexts(texts, steps)


def _build_edits(rows: np.ndarray, edits: np.ndarray) -> _Edits:
    """Convert per-text `edits` to global positions.

    `edits` has shape (n_edits, 3): start, end and new length. `rows` (n_edits,) is the sorted index
    of each edit's text.
    """
    old = (rows << _ROW_BITS)[:, None] + edits[:, :2]
    growth = edits[:, 2] - (edits[:, 1] - edits[:, 0])
    preceding_growth = np.cumsum(growth) - growth
    start = old[:, 0] + preceding_growth - preceding_growth[np.searchsorted(rows, rows)]
    return _Edits(old, np.column_stack([start, start + edits[:, 2]]))


def _map_spans(spans: pl.DataFrame, steps: list[_Edits]) -> pl.DataFrame:
    """Return `spans` with `start` and `end` mapped through the edits of each of `steps`.

    An offset inside a replaced range maps to the same edge of its replacement. Nulls are preserved.
    """
    if not steps:
        return spans
    rows = spans["sentence"].to_numpy().astype(np.int64)
    edges = []
    for edge, name in enumerate(("start", "end")):
        positions = (rows << _ROW_BITS) + spans[name].fill_null(0).to_numpy()
        for old, new in steps:
            edit_index = np.searchsorted(old[:, 0], positions, "left" if edge else "right") - 1
            shifted = np.where(
                positions < old[edit_index, 1],
                new[edit_index, edge],
                positions + new[edit_index, 1] - old[edit_index, 1],
            )
            positions = np.where(
                (edit_index >= 0) & (old[edit_index, 0] >> _ROW_BITS == rows), shifted, positions
            )
        offsets = pl.Series(positions - (rows << _ROW_BITS)).cast(spans[name].dtype)
        edges.append(pl.when(pl.col(name).is_not_null()).then(offsets).alias(name))
    return spans.with_columns(edges).with_columns(
        start=pl.when(pl.col("start") > pl.col("end")).then("end").otherwise("start")
    )
