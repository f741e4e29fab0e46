"""Grammatical features of a use: word class, neighbours, determiner and position in the clause."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from lexiscope.comparison.explanation.constituents import (
    MAX_CONSTITUENT_LENGTH,
    NOUN_PHRASE,
    PRONOUN_CLAUSE,
    encode_tags,
    find_constituents,
)
from lexiscope.language import Language
from lexiscope.language.morphology.tagging import TAGS, add_tags
from lexiscope.language.segmentation.tokens import IS_ALPHANUMERIC, IS_EXCLUDED
from lexiscope.language.segmentation.words import join_clitics

START, END, NONE, YES = "(start)", "(end)", "(none)", "yes"
# Each feature is a column of a concordance. If two explain a difference equally well, the earlier
# one is reported.
FEATURES = (
    "determiner",
    "first_in_clause",
    "last_in_clause",
    "form",
    "word_class",
    "before",
    "after",
    "preposition",
    "class_before",
    "class_after",
    "construction",
    "two_before",
    "two_after",
    "constituent_after",
    "noun_after",
    "negated",
)
FEATURES_SCHEMA = dict.fromkeys(("class", *FEATURES), pl.String)
PHRASE_FEATURES = ("before", "after", "two_before", "two_after")
MAX_MODIFIERS = 4  # tokens skipped between a noun and its determiner
_CLAUSE_MARK = r"^[,;:.!?¿¡()\"«»—–…]|^--"


def extract_features(tokens: pl.DataFrame, spans: pl.DataFrame, language: Language) -> pl.DataFrame:
    """Return one row of `FEATURES` per row of `spans`, and its first token's UD word `class`.

    `spans` has `sentence, start, end`, and `tokens` has all the tokens of those sentences.
    Sentences that have no tags yet are tagged.
    """
    tokens = tokens.filter(pl.col("sentence").is_in(spans["sentence"].implode()))
    context = _TokenContext(add_tags(tokens, language), language)
    first, last = _find_token_bounds(tokens, spans)
    is_single_token = pl.Series(first == last)
    first_token, before, second_before = (context.get_tokens(first, step) for step in (0, -1, -2))
    after, second_after = (context.get_tokens(last, step) for step in (1, 2))

    def join_words(*parts: pl.DataFrame) -> pl.Expr:
        return pl.concat_str([part["word_text"] for part in parts], separator=" ")

    modifier_count = context.count_preceding(first, ("ADJ", "ADV", "NOUN", "PROPN"))
    determiner = context.get_tokens(first, -modifier_count - 1)
    is_determiner = determiner["tag"].is_in(["DET", "PRON:poss", "NUM", "ADP:det"]).fill_null(False)
    is_determiner |= determiner["text"].eq_missing("'s") & determiner["tag"].eq_missing("PART")
    has_separate_determiner = is_determiner & determiner["tag"].ne_missing("ADP:det")
    governor = context.get_tokens(first, -modifier_count - 1 - has_separate_determiner.to_numpy())
    is_noun = is_single_token & first_token["class"].is_in(["NOUN", "PROPN"])
    is_first, is_last = context.locate_in_clause(first, last)
    constituent, constituent_length = context.find_constituent_after(last)
    head = context.get_tokens(last, constituent_length)
    negators = language.negators.split()
    is_negated = before["text"].is_in(negators) | (
        second_before["text"].is_in(negators) & ~before["is_clause_mark"]
    )
    return first_token.select(
        "class",
        determiner=pl.when(is_noun & is_determiner)
        .then(determiner["text"])
        .when(is_noun)
        .then(pl.lit(NONE)),
        first_in_clause=pl.when(is_first).then(pl.lit(YES)),
        last_in_clause=pl.when(is_last).then(pl.lit(YES)),
        form=pl.when(is_single_token).then(first_token["text"]),
        word_class=pl.when(is_single_token).then(first_token["class_name"]),
        before=pl.when(before["is_outside"]).then(pl.lit(START)).otherwise(before["text"]),
        after=pl.when(after["is_outside"]).then(pl.lit(END)).otherwise(after["text"]),
        preposition=pl.when(is_noun & (governor["class"] == "ADP")).then(governor["text"]),
        class_before=before["class_name"],
        class_after=after["class_name"],
        construction=pl.concat_str(after["word_text"], second_after["class_name"], separator=" + "),
        two_before=join_words(second_before, before),
        two_after=join_words(after, second_after),
        constituent_after=constituent,
        noun_after=pl.when(constituent == NOUN_PHRASE).then(head["word_text"]),
        negated=pl.when(is_negated).then(pl.lit(YES)),
    )


def is_informative(feature: str, value: str) -> bool:
    """Return whether `value` of `feature` is specific enough to report as a contrast.

    The class of a neighbouring particle or subordinator is not: a reader needs the word itself.
    """
    return not feature.startswith("class_") or value not in (TAGS["PART"], TAGS["SCONJ"])


def is_always_checked(feature: str, value: str) -> bool:
    """Return whether `feature` with `value` is tested even if it explains no shift.

    This holds for a missing determiner, clause-initial position, a following verb form, and a
    following clause without a subordinator.
    """
    if feature == "construction":
        return value.endswith((TAGS["VERB:inf"], TAGS["VERB:ger"]))
    return (feature, value) in (
        ("determiner", NONE),
        ("first_in_clause", YES),
        ("constituent_after", PRONOUN_CLAUSE),
    )


def format_feature(word: str, feature: str, value: str) -> str:
    """Return an English description of the uses of `word` whose `feature` has `value`."""
    if feature in PHRASE_FEATURES:
        if value in (START, END):
            return f"“{word}” {'first' if value == START else 'last'} in the sentence"
        if not any(map(str.isalnum, value)):
            return f"“{word}” right {'after' if feature == 'before' else 'before'} “{value}”"
        phrase = f"{value} {word}" if feature.endswith("before") else f"{word} {value}"
        return f"“{join_clitics(phrase)}”"
    follower, _, second_class = value.partition(" + ")
    determiner = "no determiner" if value == NONE else f"the determiner “{value}”"
    return {
        "determiner": f"“{word}” with {determiner}",
        "first_in_clause": f"“{word}” first in its clause",
        "last_in_clause": f"“{word}” last in its clause",
        "form": f"the form “{value}”",
        "word_class": f"“{word}” as {'an' if value[0] in 'aeiou' else 'a'} {value}",
        "preposition": f"“{word}” after the preposition “{value}”",
        "class_before": f"{value} + “{word}”",
        "class_after": f"“{word}” + {value}",
        "construction": f"“{join_clitics(f'{word} {follower}')}” + {second_class}",
        "constituent_after": f"“{word}” + {value}",
        "noun_after": f"“{word}” + noun phrase that ends in “{value}”",
        "negated": f"“{word}” within two words after a negation",
    }[feature]


class _TokenContext:
    """Vectorized lookup of the tokens at given offsets from other tokens, within a sentence."""

    def __init__(self, tokens: pl.DataFrame, language: Language) -> None:
        """Index tagged `tokens`. `text` is null for excluded ones, `word_text` for marks too."""
        self._sentence = tokens["sentence"].to_numpy()
        is_last = pl.col("sentence").is_last_distinct()
        is_final_stop = is_last & pl.col("form").str.contains(r"^[.!…]+$")
        text = pl.when(~IS_EXCLUDED).then("form")
        rows = tokens.select(
            "tag",
            pl.col("tag").str.extract("^([A-Z]+)").alias("class"),
            class_name=pl.when(IS_ALPHANUMERIC).then(
                pl.col("tag").replace_strict(TAGS, default=None)
            ),
            tag_code=encode_tags(language),
            text=text,
            word_text=pl.when(IS_ALPHANUMERIC).then(text),
            is_clause_mark=pl.col("form").str.contains(_CLAUSE_MARK),
            is_pause=pl.col("form").str.contains(r"^(?:[,—–]|--+|\.\.+)$") & ~is_last,
            is_outside=is_final_stop,
        )
        outside = rows.clear(1).with_columns(is_clause_mark=True, is_pause=False, is_outside=True)
        self._rows = pl.concat([rows, outside], rechunk=True)

    def get_tokens(self, indices: np.ndarray, offsets: np.ndarray | int) -> pl.DataFrame:
        """Return the token rows at `indices + offsets`, or a sentinel row outside the sentence."""
        return self._rows[self._shift_indices(indices, offsets)]

    def count_preceding(self, indices: np.ndarray, classes: Sequence[str]) -> np.ndarray:
        """Count the consecutive tokens of `classes` before each index, up to `MAX_MODIFIERS`."""
        is_in_classes = self._rows["class"].is_in(classes).fill_null(False).to_numpy()
        matches = [
            is_in_classes[self._shift_indices(indices, -step)]
            for step in range(1, MAX_MODIFIERS + 1)
        ]
        return np.logical_and.accumulate(matches).sum(axis=0)

    def find_constituent_after(self, indices: np.ndarray) -> tuple[pl.Series, np.ndarray]:
        """Return the name and the token count of the constituent that follows each index."""
        offsets = range(1 + MAX_CONSTITUENT_LENGTH)
        windows = np.column_stack([self._shift_indices(indices, offset) for offset in offsets])
        return find_constituents(self._rows["tag_code"].fill_null(0).to_numpy()[windows])

    def locate_in_clause(self, first: np.ndarray, last: np.ndarray) -> tuple[pl.Series, pl.Series]:
        """Return whether each span, from token `first` to `last`, starts and ends its clause.

        Commas that set a span off are not clause boundaries. It is then the first in "However, we
        left", the last in "It was fun, though.", and neither in "He, however, left".
        """
        opening = self.get_tokens(first, -self.count_preceding(first, ("CCONJ", "INTJ")) - 1)
        follows_boundary = opening["is_clause_mark"] | opening["tag"].eq_missing("SCONJ")
        after = self.get_tokens(last, 1)
        is_set_off = follows_boundary & after["is_clause_mark"]
        # The nearest tokens on either side, past commas and hesitations.
        is_filler = (self._rows["is_pause"] | self._rows["class"].eq_missing("INTJ")).to_numpy()
        indices = np.arange(len(is_filler))
        previous = np.maximum.accumulate(np.where(is_filler, -1, indices))
        following = np.minimum.accumulate(np.where(is_filler, indices[-1], indices)[::-1])[::-1]
        left = self.get_tokens(first, np.append(-1, previous)[first] - first)
        right = self.get_tokens(last, following[last + 1] - last)
        is_left_end, is_right_end = (
            side["is_clause_mark"] | side["class"].is_in(["CCONJ", "SCONJ"]).fill_null(False)
            for side in (left, right)
        )
        # A sentence's last word starts no clause, unless it is the only one since a boundary.
        starts_clause = is_left_end & (left["is_clause_mark"] | ~right["is_clause_mark"])
        ends_clause = right["is_clause_mark"] | (is_right_end & ~is_left_end)
        return (
            follows_boundary & (~is_set_off | starts_clause),
            after["is_clause_mark"] & (~is_set_off | ends_clause),
        )

    def _shift_indices(self, indices: np.ndarray, offsets: np.ndarray | int) -> np.ndarray:
        """Return `indices + offsets`, or the sentinel's index for one outside the sentence."""
        shifted = np.clip(indices + offsets, 0, len(self._sentence) - 1)
        is_in_bounds = shifted == indices + offsets
        is_inside = is_in_bounds & (self._sentence[shifted] == self._sentence[indices])
        return np.where(is_inside, shifted, len(self._sentence))


def _find_token_bounds(tokens: pl.DataFrame, spans: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices of the first and the last token that each span overlaps."""

    def compute_sort_keys(rows: pl.DataFrame, column: str) -> np.ndarray:
        return (rows["sentence"].to_numpy().astype(np.int64) << 32) + rows[column].to_numpy()

    first = np.searchsorted(
        compute_sort_keys(tokens, "end"), compute_sort_keys(spans, "start"), "right"
    )
    last = np.searchsorted(compute_sort_keys(tokens, "start"), compute_sort_keys(spans, "end")) - 1
    return np.minimum(first, last).clip(0), last.clip(0)
