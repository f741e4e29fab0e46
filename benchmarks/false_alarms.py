"""Measure the robust method's false-positive rate between random parts of one population."""

import argparse
from functools import cache

import numpy as np
import polars as pl
from splits import EncodedCorpus, compute_tested_share, split_by_column
from threadpoolctl import threadpool_limits

from lexiscope.language import split_sentences
from lexiscope.language.known import ENGLISH


def truncate_to_quarter(rows, seed):
    """Keep a random quarter of the sentences of each text in `a`; with no `seed`, the first."""
    sentences = split_sentences(rows["text"], ENGLISH)
    if seed is not None:
        sentences = sentences.sample(fraction=1, shuffle=True, seed=seed)
    selected = sentences.filter(4 * pl.int_range(pl.len()).over("text") < pl.len().over("text"))
    short = (
        selected.group_by("text").agg(pl.col("sentence").str.join("\n\n")).sort("text")["sentence"]
    )
    return rows.with_columns(text=pl.when(pl.col("group") == "a").then(short).otherwise("text"))


def report_word_tests(name, results):
    """Print the false-positive rates in `results`, which holds each split's words and overall p."""
    tested = [words.drop_nulls("p") for words, _ in results]
    rates = [
        words.select(pl.col("p", "p_any") < 0.05).mean().row(0) for words in tested if len(words)
    ]
    specific_rate, any_rate = np.mean(rates or [(0, 0)], axis=0)
    split_counts = [sum((words[q] < 0.05).any() for words in tested) for q in ("q", "q_any")]
    overall_count = sum((p or 1) < 0.05 for _, p in results)
    tested_share = np.mean([compute_tested_share(words) or 0 for words, _ in results])
    mean_shift = np.mean([words["shift"].mean() for words in tested if len(words)] or [0])
    print(
        f"{name}: p < 0.05 for {specific_rate:.1%} and p_any for {any_rate:.1%} of the words in "
        f"the {len(rates)} splits with a p; any q, and q_any, < 0.05 in {split_counts} of "
        f"{len(tested)}; overall p < 0.05 in {overall_count}; {tested_share:.0%} of words with 10 "
        f"authors a side get a p; mean shift {mean_shift:+.4f}",
        flush=True,
    )


def report_misfit_tests(name, tables):
    """Print the false-positive rates of misfit in `tables`, of which each split has one."""
    rates = pl.concat(tables).select(pl.col("misfit_p", "misfit_p_any") < 0.05).mean()
    rates = rates.fill_null(float("nan")).row(0)  # no word has `misfit_p` if topic is confounded
    counts = [[(table[q] < 0.05).sum() for table in tables] for q in ("misfit_q", "misfit_q_any")]
    print(
        f"{name}: misfit_p < 0.05 for {rates[0]:.1%} and misfit_p_any for {rates[1]:.1%} of the "
        f"words; findings in each split {counts[0]}, and by misfit_q_any {counts[1]}",
        flush=True,
    )


def report_overall(name, p_values):
    """Print how many of the splits' overall `p_values` are under each threshold."""
    tested = np.array([p for p in p_values if p is not None])
    counts = ", ".join(f"< {limit} in {(tested < limit).sum()}" for limit in (0.01, 0.05, 0.1, 0.5))
    print(f"{name}: of {len(tested)} splits with an overall p, it is {counts}", flush=True)


@cache
def encode_corpus(source, prompt_count):
    """Return that level of NICT JLE, or for the `source` "ellipse" its first prompts by name."""
    if source == "ellipse":
        return EncodedCorpus(source, pl.col("prompt").rank("dense") <= prompt_count)
    return EncodedCorpus("nict_jle", pl.col("level") == source)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--splits", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--top", type=int, default=1000)
    parser.add_argument("--only", default="", help="Run the designs whose name has this.")
    parser.add_argument("--overall", action="store_true", help="Compute only the overall p.")
    parser.add_argument("--misfit", action="store_true", help="Compute only the tests of misfit.")
    parser.add_argument("--prompts", type=int, default=44, help="Use this many of ELLIPSE's.")
    parser.add_argument("--shift", type=float, default=0, help="With --overall, plant this shift.")
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.splits)

    def run_design(name, source, split, **options):
        if args.only not in name:
            return
        corpus = encode_corpus(source, args.prompts)
        splits, options["top"] = (split(corpus.rows, seed) for seed in seeds), args.top
        with threadpool_limits(1):
            if args.overall:
                p_values = [
                    corpus.compute_overall_p(rows, args.shift, **options) for rows in splits
                ]
                report_overall(name, p_values)
            elif args.misfit:
                report_misfit_tests(name, [corpus.test_misfit(rows, **options) for rows in splits])
            else:
                report_word_tests(name, [corpus.compare(rows, **options) for rows in splits])

    def split_unevenly(rows, seed):
        return split_by_column(rows, "author", (20, 200), seed)

    for name, sizes in (("halves", (38, 39)), ("12 against 65", (12, 65))):
        run_design(
            f"NICT JLE level 7, {name}",
            "7",
            lambda rows, seed, sizes=sizes: split_by_column(rows, "author", sizes, seed),
        )
    run_design("NICT JLE level 5, 20 against 200", "5", split_unevenly)
    run_design(
        "NICT JLE, the 20 cut to a random quarter",
        "5",
        lambda rows, seed: truncate_to_quarter(split_unevenly(rows, seed), seed),
    )
    # The null hypothesis is false here: the opening of an interview stage differs from the rest.
    run_design(
        "NICT JLE, the 20 cut to the first quarter",
        "5",
        lambda rows, seed: truncate_to_quarter(split_unevenly(rows, seed), None),
    )
    for topic, kind, counts in (("prompt", "given", (5, 22)), (None, "induced", (1, 2, 5, 22))):
        for count in (count for count in counts if 2 * count <= args.prompts):
            run_design(
                f"ELLIPSE, prompts {kind}, {count} a side",
                "ellipse",
                lambda rows, seed, count=count: split_by_column(
                    rows, "prompt", (count, count), seed
                ),
                topic=topic,
            )


if __name__ == "__main__":
    main()
