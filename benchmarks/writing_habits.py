"""Measure the power for planted words, and the false findings under each writing habit."""

import argparse
import tempfile
from pathlib import Path

import polars as pl
from alterations import (
    CORPUS_WORD_COUNT,
    HABITS,
    LANGUAGES,
    join_sentences,
    plant_words,
    split_in_halves,
)
from common import run_lexiscope


def run_comparison(split, cache, *options):
    """Return the `words` table of the command for `split`, with a column `planted`."""
    with tempfile.TemporaryDirectory() as directory:
        corpus, words, out = (
            Path(directory) / file_name for file_name in ("texts.csv", "words.txt", "out")
        )
        split.rows.select("text", "group", "author").write_csv(corpus)
        words.write_text("\n".join(split.receivers + split.control_words), encoding="utf-8")
        arguments = ("--reference", "a", "--words", words, "--out", out, "--no-report", *options)
        run_lexiscope("compare", corpus, *arguments, cache=cache)
        table = pl.read_parquet(out / "data/words.parquet")
    return table.with_columns(planted=pl.col("word").is_in(split.receivers))


def format_findings(words):
    """Return the number of findings in `words`, with those of each test, and the first ten."""
    findings = words.filter(pl.min_horizontal("q", "misfit_q") < 0.05)
    by_test = ", ".join(f"{name} {(findings[name] < 0.05).sum()}" for name in ("q", "misfit_q"))
    return f"{len(findings)} ({by_test}: {' '.join(findings['word'].head(10))})"


def measure_planted_words(label, split, cache, options):
    """Print the planted words found in `split`, the other findings and the donors named."""
    words = run_comparison(split, cache, *options)
    planted, others = words.filter("planted"), words.filter(~pl.col("planted"))
    receivers = planted["substitute"].replace_strict(split.receiver_by_donor, default="")
    print(
        f"{label}: planted {format_findings(planted)}; others {format_findings(others)}; "
        f"donors named {(receivers == planted['word']).sum()}",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=LANGUAGES)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--size", type=int, default=CORPUS_WORD_COUNT, help="In words.")
    parser.add_argument("--habits", nargs="*", choices=HABITS, default=list(HABITS))
    parser.add_argument("--model", help="In place of the default.")
    parser.add_argument("--cache", type=Path, required=True, help="For the vectors: some GB.")
    args = parser.parse_args()
    options = ("--model", args.model) if args.model else ()
    split = split_in_halves(args.corpus, args.seed, args.size)
    measure_planted_words("no habit", plant_words(split), args.cache, options)
    if "run_on" in args.habits:
        measure_planted_words("run-ons", join_sentences(plant_words(split)), args.cache, options)
    for name in args.habits:
        words = run_comparison(HABITS[name](split), args.cache, *options)
        print(f"{name} alone: {format_findings(words.filter(~pl.col('planted')))}", flush=True)
