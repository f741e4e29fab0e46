"""Compare misfit and substitutes with teachers' corrections, through the command's defaults.

LEXISCOPE_DATA=DIRECTORY python scripts/misfit/check.py [--training] [CORPUS...]
"""

import argparse
from itertools import accumulate

import polars as pl
from corpora import (
    CORPUS_LANGUAGES,
    CorrectedText,
    compute_hash_bit,
    join_tokens,
    read_corrected_half,
)
from scipy.stats import spearmanr

import lexiscope

MAX_TOKENS_PER_SIDE = 100_000
MIN_USE_COUNTS = (80, 20)
MIN_REPLACEMENT_COUNTS = (5, 2)


def split_writers(texts: list[CorrectedText]) -> list[list[CorrectedText]]:
    """Return the texts of two halves of the writers, each cut to `MAX_TOKENS_PER_SIDE`."""
    texts = sorted(texts, key=lambda text: [compute_hash_bit(text.writer, n) for n in range(2, 32)])
    sides = []
    for is_second in (False, True):
        side = [text for text in texts if compute_hash_bit(text.writer, 1) == is_second]
        totals = accumulate(len(text.tokens) for text in side)
        sides.append(side[: sum(total <= MAX_TOKENS_PER_SIDE for total in totals)])
    return sides


def compare_with_corrected(
    written: list[CorrectedText], others: list[CorrectedText], lang: str
) -> pl.DataFrame:
    """Return the word table of `written` against `others` as corrected.

    Where a corpus only marks errors, the reference is the sentences that have none.
    """
    rows = [("written", text.writer, [token.text for token in text.tokens]) for text in written]
    rows += [
        ("corrected", text.writer, text.corrected or [token.text for token in text.tokens])
        for text in others
        if text.corrected or not any(token.is_replaced for token in text.tokens)
    ]
    groups, writers, token_lists = zip(*rows, strict=True)
    texts = pl.DataFrame(
        {
            "group": groups,
            "author": pl.Series(writers).rank("dense"),
            "text": [join_tokens(tokens)[0] for tokens in token_lists],
        }
    )
    return lexiscope.compare(texts, reference="corrected", lang=lang, report=False).words


def report_agreement(corpus: str, *, held_out: bool) -> None:
    """Print how well misfit and the leading substitute agree with the teachers of `corpus`."""
    written, others = split_writers(read_corrected_half(corpus, held_out=held_out))
    words = compare_with_corrected(written, others, CORPUS_LANGUAGES[corpus])
    tokens = pl.DataFrame(
        [(token.text.lower(), *token[1:3]) for text in written for token in text.tokens],
        {"word": pl.String, "is_replaced": pl.Boolean, "replacement": pl.String},
        orient="row",
    )
    rates = tokens.group_by("word").agg(pl.len(), pl.mean("is_replaced"))
    rates = rates.join(words.drop_nulls("misfit"), on="word")
    for min_uses in MIN_USE_COUNTS:
        frequent = rates.filter(pl.col("len") >= min_uses)
        misfit, shift = (
            spearmanr(frequent["is_replaced"], frequent[name], nan_policy="omit").statistic
            for name in ("misfit", "own_shift")
        )
        print(
            f"{corpus}: Spearman {misfit:.2f} (own_shift {shift:.2f}) over the {len(frequent)} "
            f"words with {min_uses} uses"
        )
    commonest = (
        tokens.drop_nulls("replacement")
        .group_by("word", "replacement")
        .len()
        .sort("len", "replacement", descending=True)
        .unique("word", keep="first")
        .join(words, on="word")
    )
    for min_count in MIN_REPLACEMENT_COUNTS if len(commonest) else ():
        repeated = commonest.filter(pl.col("len") >= min_count)
        print(
            f"{corpus}: the substitute is the commonest replacement for "
            f"{(repeated['substitute'] == repeated['replacement']).sum()} of the {len(repeated)} "
            f"words that have one {min_count} times"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", choices=CORPUS_LANGUAGES)
    parser.add_argument("--training", action="store_true", help="Use the training halves.")
    args = parser.parse_args()
    for name in args.corpora or CORPUS_LANGUAGES:
        report_agreement(name, held_out=not args.training)
