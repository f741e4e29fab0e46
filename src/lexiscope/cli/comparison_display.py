"""The terminal summary of a comparison."""

from pathlib import Path

import polars as pl

from lexiscope import Comparison
from lexiscope.cli.terminal import print_heading, print_line, print_table
from lexiscope.support.cell_format import format_cell


def print_comparison(comparison: Comparison, output_directory: Path) -> None:
    """Print the design, cautions, curve, findings and notes of `comparison`."""
    run = comparison.run
    print_line(comparison.design)
    for text, table in (cautions := comparison.cautions):
        print_line()
        print_line(("Caution: ", "bold yellow"), text)
        if table is not None:
            print_table(table)
    print_heading(f"Each group against {run['design']['reference']}; lower is closer")
    _print_group_tables(comparison.groups)
    print_line()
    if not comparison.method.runs_tests:
        for title, words in zip(("Most", "Least"), comparison.get_extreme_words(), strict=True):
            entries = (
                f"{word} {format_cell(score)}"
                for word, score in words.select("word", "score").rows()
            )
            if len(words):
                print_line((f"{title} similar: ", "bold"), ", ".join(entries))
    else:
        for sentence in comparison.verdict[len(cautions) :]:
            print_line(sentence)
    print_line()
    for note in run["notes"]:
        print_line(("Note: ", "yellow"), note)
    work = run["work"]
    print_line(
        f"Encoded {work['vectors_encoded']:,} vectors; {work['vectors_from_cache']:,} were cached."
    )
    report_path = output_directory / "report.html"
    print_line(
        f"Open {report_path}" if report_path.exists() else f"The tables are in {output_directory}"
    )


def _print_group_tables(groups: pl.DataFrame) -> None:
    """Print the mean shift and the mean score in two tables, since their word counts differ."""
    if groups["shift"].count() or groups["p"].count():
        print_table(
            groups.select(
                "group", "shift_words", "shift", "shift_low", "shift_high", "p", "^misfit$"
            )
        )
        print_line()
    print_table(groups.select("group", "words", "uses", "score", "^noise_floor$"))
