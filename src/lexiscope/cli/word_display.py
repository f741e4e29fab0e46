"""The terminal summaries of one word of a comparison, and of a query's matches."""

from pathlib import Path

import polars as pl

from lexiscope import WordView
from lexiscope.cli.terminal import print_heading, print_line, print_table
from lexiscope.support.cell_format import format_cell
from lexiscope.support.number_format import format_percent

MAX_LIST_LENGTH, CONTEXT_LENGTH = 10, 120


def print_matches(
    matches: pl.DataFrame, rates: pl.DataFrame, sentence_count: int, out: Path | None
) -> None:
    """Print each group's `rates`, and up to `sentence_count` of its `matches`."""
    print_table(rates)
    _print_sentences(_interleave_authors(matches), "{}", sentence_count)
    print_line()
    if out:
        print_line(f"Wrote {out}: {len(matches):,} matches.")
    else:
        print_line(
            f"Matches: {len(matches):,}.", " --out FILE writes them all." * (len(matches) > 0)
        )


def print_word_view(view: WordView, sentence_count: int) -> None:
    """Print the scores and explanations in `view`, and `sentence_count` examples for each group.

    Explanations and selected examples cover only the reference and the pooled groups. If `view` has
    no examples, each group's sentences are printed instead.
    """
    print_heading(view.word)
    for line in (*view.headline, *view.explanation):
        print_line(line)
    if len(view.scores):
        _print_scores(view.scores)
    else:
        print_line("It was not compared. --words compares any word or query.")
    if len(view.keyness):
        print_heading("How often, in the whole corpus")
        print_table(view.keyness.select("group", "^.*(count|authors)$", "log_ratio", "q"))

    # Only the reference and the pooled groups are printed. The report has each group.
    main_groups = [*view.sentences["group"].head(1), *view.scores["group"].tail(1)]
    is_main_group = pl.col("group").is_in(main_groups)
    if len(view.patterns):
        _print_explanations(
            view, is_main_group, is_main_group & pl.col("against").is_in(main_groups)
        )
    print_heading("Words in the same sentence, in the whole corpus")
    _print_lists(view.cooccurring, pl.format("{} {}", "collocate", "count"))
    if not len(view.examples):
        _print_sentences(_interleave_authors(view.sentences), "Sentences of {}", sentence_count)
        return
    examples = view.examples.filter(
        is_main_group, pl.col("against").is_in(main_groups).fill_null(True)
    )
    for kind, title in (("typical", "Typical of {}"), ("different", "Most distinctive of {}")):
        _print_sentences(examples.filter(kind=kind), title, sentence_count)


def _print_scores(scores: pl.DataFrame) -> None:
    """Print a word's rows of the word tables, its rate in the reference, and their notes."""
    columns = (
        "uses",
        "^per_million$",
        "score",
        "shift",
        "own_shift",
        "breadth",
        "q",
        "misfit",
        "misfit_q",
        "^finding$",
    )
    print_table(scores.select("group", *columns))
    last_row = scores.row(-1, named=True)
    if last_row.get("reference_per_million") is not None:
        rate = format_cell(last_row["reference_per_million"], "per_million")
        print_line(f"The reference uses it {rate} times in a million words.")
    for (note,), rows in scores.drop_nulls("note").group_by("note", maintain_order=True):
        print_line((f"{', '.join(rows['group'])}: ", "yellow"), note)


def _format_counts(prefix: str = "") -> pl.Expr:
    """Return the counts in the columns with `prefix` as text, or the share if they are null."""
    counts = pl.format("{}/{} ({})", *(prefix + name for name in ("uses", "of_uses", "authors")))
    return counts.fill_null(pl.col(f"{prefix}share").map_elements(format_percent, pl.String))


def _print_explanations(view: WordView, is_main_group: pl.Expr, is_main_pair: pl.Expr) -> None:
    """Print the usage patterns, collocates, topics and ratings in `view`."""
    legend = ": uses/sampled (authors)" if view.patterns["of_uses"].count() else ""
    if view.patterns["pattern"].max() > 1:
        print_heading(f"Usage patterns{legend}")
        for (name,), rows in view.patterns.filter(is_main_group).group_by(
            "name", maintain_order=True
        ):
            print_line((name, "bold"))
            print_line(
                "  ",
                ", ".join(rows.select(pl.format("{} {}", "group", _format_counts()))[:, 0]),
            )
            if phrase := rows.row(0, named=True).get("phrase"):
                counts = pl.format("{} {} ({})", "group", "phrase_uses", "phrase_authors")
                print_line(f"  of those, with “{phrase}”: ", ", ".join(rows.select(counts)[:, 0]))
    collocates = view.collocates.filter(is_main_pair)
    entry = pl.format("{} {}", "collocate", _format_counts())
    if len(strongest := collocates.drop_nulls("log_dice")):
        print_heading(f"Collocates within three words, by logDice{legend}")
        _print_lists(strongest, entry)
    if len(contrastive := collocates.filter(pl.col("contrast") >= view.least_contrast)):
        print_heading(f"Collocates that the other side has less{legend}")
        _print_lists(contrastive.sort("contrast", descending=True), entry)
    if len(topics := view.topics.filter(is_main_pair)):
        print_heading(f"Topics in which one side uses it more{legend}")
        both = _format_counts(), _format_counts("other_")
        _print_lists(topics, pl.format("“{}” {} against {}", "topic", *both))
    if len(view.ratings):
        print_heading("Ratings")
        print_table(view.ratings.filter(is_main_group).drop("uses", "reference_uses", "p"))


def _interleave_authors(uses: pl.DataFrame) -> pl.DataFrame:
    """Sort `uses` so that, within a group, every author's first use precedes any second use."""
    group = pl.col("group").rle_id()
    return uses.sort(group, pl.int_range(pl.len()).over("group", "unit"), maintain_order=True)


def _print_lists(rows: pl.DataFrame, item: pl.Expr) -> None:
    """Print one line for each group in `rows`, with its first values of the expression `item`."""
    for group, items in (
        rows.group_by("group", maintain_order=True)
        .agg(item.head(MAX_LIST_LENGTH).alias("items"))
        .rows()
    ):
        print_line((f"{group}: ", "bold"), ", ".join(items))


def _print_sentences(uses: pl.DataFrame, title: str, max_count: int) -> None:
    """Print up to `max_count` of each group's `uses`, under `title` formatted with the group.

    The context on each side of a use is cut to `CONTEXT_LENGTH` characters.
    """
    for (group,), group_uses in uses.group_by("group", maintain_order=True) if max_count else ():
        print_heading(title.format(group))
        for sentence, start, end, source in (
            group_uses.head(max_count).select("sentence", "start", "end", "source").rows()
        ):
            before, after = sentence[:start], sentence[end:]
            if len(before) > CONTEXT_LENGTH:
                before = "..." + before[-CONTEXT_LENGTH:]
            if len(after) > CONTEXT_LENGTH:
                after = after[:CONTEXT_LENGTH] + "..."
            print_line(
                "  ", before, (sentence[start:end], "bold cyan"), after, (f"  ({source})", "dim")
            )
