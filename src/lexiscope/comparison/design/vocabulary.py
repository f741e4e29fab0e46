"""Selection of the words that are compared in each group."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from lexiscope.comparison.design.schemas import REQUIRED_WORDS_SCHEMA
from lexiscope.errors import InputError

# A group is too small for the curve if it has fewer running words than this per rank of the
# frequency list, and also less than this share of the largest group other than the reference.
MIN_WORDS_PER_RANK, MIN_SHARE_OF_LARGEST_GROUP = 10, 0.1
# A word that is not on the reference's list is compared if a group has this many uses of it.
MIN_UNSHARED_USES = 10


@dataclass(frozen=True)
class Vocabulary:
    """The words to compare in each group, and the groups that are excluded from the curve."""

    by_group: dict[str, list[str]]  # for each group except the reference
    pooled: list[str]  # for those groups pooled; empty unless there are several
    common: list[str]  # on the list of every group that is on the curve
    too_small: list[str]  # groups excluded from the curve for their size
    off_curve_groups: Sequence[str]  # groups excluded from the curve whatever their size
    threshold: int  # the minimum number of running words of a group on the curve

    def list_required_words(self, reference: str) -> pl.DataFrame:
        """Return each group and word whose uses must be sampled (`REQUIRED_WORDS_SCHEMA`).

        The group named `reference` needs the words of all other groups.
        """
        word_sets = {group: {*words, *self.pooled} for group, words in self.by_group.items()}
        word_sets[reference] = set().union(*word_sets.values())
        pairs = [(group, word) for group, words in word_sets.items() for word in words]
        return pl.DataFrame(pairs, REQUIRED_WORDS_SCHEMA, orient="row")


def select_vocabulary(
    counts: pl.DataFrame,
    groups: Sequence[str],
    *,
    top: int,
    listed_words: Sequence[str] | None,
    keep_small_groups: bool,
    extra_words: Sequence[str] = (),
    off_curve_groups: Sequence[str] = (),
    add_unshared_words: bool = False,
) -> Vocabulary:
    """Intersect each group's `top` most frequent words with the reference's, or use `listed_words`.

    `counts` has `COUNTS_SCHEMA`, and the first of `groups` is the reference. `extra_words` are
    compared in every group but stay out of the curve. With `add_unshared_words`, so do a group's
    other `top` words that have `MIN_UNSHARED_USES`. `off_curve_groups` are excluded from the curve,
    and so are small groups unless `keep_small_groups` is set. Raise `InputError` if no group has a
    word in common with the reference.
    """

    def select_words(*group_names: str, min_count: int = 0) -> set[str]:
        """Return the listed or most frequent words of these groups together."""
        totals = (
            counts.filter(pl.col("group").is_in(group_names)).group_by("word").agg(pl.sum("count"))
        )
        totals = totals.filter(pl.col("count") >= min_count)
        if listed_words is not None:
            return set(totals["word"]) & set(listed_words)
        # Ties are broken alphabetically, so that the result is independent of input order.
        return set(totals.sort("count", "word", descending=[True, False]).head(top)["word"])

    reference, *target_groups = groups
    reference_words = select_words(reference)
    shared_words = {group: select_words(group) & reference_words for group in target_groups}
    if not any(shared_words.values()):
        scope = f"among their {top:,} most frequent" if listed_words is None else "on the list"
        raise InputError(f"The reference and the other groups have no word in common {scope}.")

    sizes = dict.fromkeys(groups, 0) | dict(counts.group_by("group").agg(pl.sum("count")).rows())
    curve_candidates = [group for group in target_groups if group not in off_curve_groups]
    max_size = max(sizes[group] for group in curve_candidates)
    threshold = 0
    if not keep_small_groups:
        threshold = min(MIN_WORDS_PER_RANK * top, round(MIN_SHARE_OF_LARGEST_GROUP * max_size))
    too_small = [group for group in curve_candidates if sizes[group] < threshold]
    common = set.intersection(
        *(shared_words[group] for group in curve_candidates if group not in too_small)
    )

    def build_word_list(words: set[str], *group_names: str) -> list[str]:
        """Return the shared `words` of these groups with any others. Listed words are all kept."""
        if add_unshared_words:
            words = words | select_words(*group_names, min_count=MIN_UNSHARED_USES)
        return sorted({*(listed_words or words), *extra_words})

    pooled_words = []
    if len(target_groups) > 1:
        pooled_words = build_word_list(
            select_words(*target_groups) & reference_words, *target_groups
        )
    return Vocabulary(
        by_group={group: build_word_list(words, group) for group, words in shared_words.items()},
        pooled=pooled_words,
        common=sorted(common),
        too_small=too_small,
        off_curve_groups=off_curve_groups,
        threshold=threshold,
    )
