"""The allowlist of tables and columns. The report without quotes has only these."""

from collections.abc import Callable, Mapping
from enum import Enum, auto

import polars as pl

from lexiscope.comparison.transfer.l1_corpus import MIN_L1_USES
from lexiscope.output.redaction.aliases import WITHHELD, Aliases, AliasMap, replace_names
from lexiscope.output.redaction.notes import NoteRedactor
from lexiscope.output.redaction.words import HAS_ENOUGH_AUTHORS, list_alternatives


class Content(Enum):
    """What a column holds, which decides how it is redacted."""

    NUMBER = auto()  # It is withheld if it turns out not to be numeric or Boolean.
    LABEL = auto()  # One of our own fixed labels, such as a finding.
    NOTE = auto()
    WORD = auto()
    COLLOCATE = auto()  # A row with a rare one is removed.
    SUBSTITUTE = auto()  # A rare one is withheld.
    CONTRAST = auto()
    EQUIVALENT = auto()
    PATTERN_NAME = auto()
    GROUP = auto()
    BY_VALUE = auto()
    GROUP_OR_BY_VALUE = auto()
    COLUMN_NAME = auto()
    COLUMN_VALUE = auto()  # A value of the column that the row's `column` names.
    TOPIC = auto()
    SCALE = auto()


def _declare_columns(numbers: str, **other_columns: Content) -> dict[str, Content]:
    """Return the content of each column. `numbers` has the numeric ones, separated by spaces."""
    return dict.fromkeys(numbers.split(), Content.NUMBER) | other_columns


_GROUP = {"group": Content.GROUP}
_WORD = _GROUP | {"word": Content.WORD}
_NOTE = {"note": Content.NOTE}
_FINDING = _NOTE | {"finding": Content.LABEL}
_COUNTS = "uses of_uses authors share other_uses other_of_uses other_authors other_share"
_WORD_RESULTS = _declare_columns(
    """uses reference_uses score inter intra shift shift_low shift_high breadth apd p q own_shift
    own_shift_low own_shift_high p_any q_any count reference_count common per_million
    reference_per_million log_ratio authors reference_authors shrunk_shift p_plain q_plain
    noise_floor trend trend_p trend_q misfit misfit_low misfit_high shrunk_misfit misfit_p misfit_q
    misfit_p_any misfit_q_any""",
    **_WORD | _FINDING,
    course=Content.LABEL,
    word_class=Content.LABEL,
    substitute=Content.SUBSTITUTE,
)
ALLOWED_COLUMNS = {
    "corpus": _declare_columns("texts authors sentences words sentence_length", **_GROUP),
    "words": _WORD_RESULTS,
    "pooled": _WORD_RESULTS,
    "groups": _declare_columns(
        """words uses score shift shift_low shift_high p noise_floor matched_shift matched_low
        matched_high general_share shift_words matched_words authors sentence_length
        misfit misfit_low misfit_high misfit_p""",
        **_GROUP | _NOTE,
        level=Content.GROUP,
        by=Content.BY_VALUE,
    ),
    "trend": _declare_columns("estimate low high p", test=Content.LABEL, by=Content.BY_VALUE)
    | dict.fromkeys(("from", "to"), Content.GROUP),
    "keyness": _declare_columns(
        """count reference_count authors reference_authors log_ratio log_ratio_low log_ratio_high
        log_likelihood p q own_shift controlled_log_ratio""",
        **_WORD | _NOTE,
    ),
    "substitutes": _declare_columns(
        """rank uses authors share reference_uses reference_share of_uses reference_of_uses
        reference_authors""",
        **_WORD,
        substitute=Content.COLLOCATE,
        kind=Content.LABEL,
    ),
    "balance": _declare_columns(
        "texts share", **_GROUP, column=Content.COLUMN_NAME, value=Content.COLUMN_VALUE
    ),
    "confounds": _declare_columns("gap gap_p shift p", **_GROUP, column=Content.COLUMN_NAME),
    "curves": _declare_columns(
        "levels estimate low high p p_adjusted",
        test=Content.LABEL,
        by=Content.BY_VALUE,
        against=Content.BY_VALUE,
    ),
    "particular": _declare_columns(
        "authors own_shift p q others_shift others_p others_q",
        **_FINDING,
        word=Content.WORD,
        by=Content.BY_VALUE,
    ),
    "transfer": _declare_columns(
        """pull p q unrelated_pull outdone_by other_pull p_beyond uses reference_uses
        equivalent_uses""",
        **_FINDING,
        group=Content.GROUP_OR_BY_VALUE,
        word=Content.WORD,
        equivalent=Content.EQUIVALENT,
    ),
    "layers": _declare_columns("layer uses reference_uses score inter intra", **_WORD),
    "layer_groups": _declare_columns("layer words uses score", **_GROUP),
    "contrasts": _declare_columns(
        "uses of_uses authors reference_uses reference_of_uses reference_authors accounts_for",
        **_WORD,
        contrast=Content.CONTRAST,
    ),
    "patterns": _declare_columns(
        "pattern uses of_uses authors share share_low share_high never",
        **_WORD,
        name=Content.PATTERN_NAME,
    ),
    "collocates": _declare_columns(
        f"{_COUNTS} log_dice contrast", **_WORD, against=Content.GROUP, collocate=Content.COLLOCATE
    ),
    "cooccurring": _declare_columns("count", **_WORD, collocate=Content.COLLOCATE),
    "topics": _declare_columns(_COUNTS, **_WORD, against=Content.GROUP, topic=Content.TOPIC),
    "ratings": _declare_columns(
        "uses reference_uses mean reference_mean difference low high p q",
        **_WORD,
        scale=Content.SCALE,
    ),
}

type ColumnRule = Callable[[pl.Expr], pl.Expr]


def redact_tables(
    tables: Mapping[str, pl.DataFrame], aliases: Aliases, word_aliases: AliasMap
) -> dict[str, pl.DataFrame]:
    """Return the allowlisted columns of the allowlisted `tables`, with every name replaced.

    A rare word keeps its rows under its alias, so that each total is that of the CSV file. A row
    with a rare collocate is removed, and notes are cut to their allowlisted start.
    """
    public_words = [word for word, alias in word_aliases.items() if word == alias]
    rules = _build_name_rules(aliases) | _build_text_rules(aliases, word_aliases, public_words)
    redacted = {}
    for name, table in tables.items():
        if name not in ALLOWED_COLUMNS:
            continue
        declared = ALLOWED_COLUMNS[name]
        columns = [
            rules[content](pl.col(column)).alias(column)
            for column, dtype in table.schema.items()
            if (content := declared.get(column))
            and (content != Content.NUMBER or dtype.is_numeric() or dtype in (pl.Boolean, pl.Null))
        ]
        has_public_collocate = (
            pl.col(column).is_in(public_words)
            for column, content in declared.items()
            if content == Content.COLLOCATE
        )
        redacted[name] = table.filter(True, *has_public_collocate).select(columns)
    return redacted


def replace_table_names(
    tables: Mapping[str, pl.DataFrame], aliases: Aliases
) -> dict[str, pl.DataFrame]:
    """Return `tables` with `aliases` in the columns that hold names, and the others unchanged.

    A name that has no alias is withheld.
    """
    rules = _build_name_rules(aliases)
    quoting_tables = {
        "examples": _GROUP | {"against": Content.GROUP},
        "general": _GROUP | {"end": Content.GROUP},
        "transfer_examples": {"group": Content.GROUP_OR_BY_VALUE},
    }
    return {
        name: table.with_columns(
            rules[content](pl.col(column)).alias(column)
            for column, content in (ALLOWED_COLUMNS | quoting_tables).get(name, {}).items()
            if content in rules and column in table.columns
        )
        for name, table in tables.items()
    }


def _build_name_rules(aliases: Aliases) -> dict[Content, ColumnRule]:
    """Return the rule for each kind of column that holds names, which applies `aliases`."""

    def make_rule(alias_map: AliasMap) -> ColumnRule:
        return lambda names: replace_names(names, alias_map)

    values = {
        f"{column}\0{value}": alias
        for column, alias_map in aliases.values.items()
        for value, alias in alias_map.items()
    }
    return {
        Content.GROUP: make_rule(aliases.groups),
        Content.BY_VALUE: make_rule(aliases.by_values),
        Content.GROUP_OR_BY_VALUE: make_rule(aliases.groups | aliases.by_values),
        Content.COLUMN_NAME: make_rule(aliases.columns),
        Content.COLUMN_VALUE: lambda value: replace_names(pl.col("column") + "\0" + value, values),
        Content.TOPIC: make_rule(aliases.topics),
        Content.SCALE: make_rule(aliases.scales),
    }


def _build_text_rules(
    aliases: Aliases, word_aliases: AliasMap, public_words: list[str]
) -> dict[Content, ColumnRule]:
    """Return the rule for each other kind of column, which hides words not in `public_words`.

    Pattern names are always replaced by numbers. An equivalent is withheld if it has alternatives
    or fewer than `MIN_L1_USES` uses.
    """
    redactor = NoteRedactor(aliases)
    is_public_contrast = HAS_ENOUGH_AUTHORS & pl.col("word").is_in(public_words)

    def redact_equivalent(equivalent: pl.Expr) -> pl.Expr:
        is_single = equivalent.map_elements(lambda text: not list_alternatives(text), pl.Boolean)
        is_attested = pl.col("equivalent_uses") >= MIN_L1_USES
        return pl.when(is_single, is_attested).then(equivalent).otherwise(pl.lit(WITHHELD))

    return {
        **dict.fromkeys((Content.NUMBER, Content.LABEL, Content.COLLOCATE), lambda column: column),
        Content.NOTE: lambda note: note.map_elements(redactor.redact_note, pl.String),
        Content.WORD: lambda word: replace_names(word, word_aliases),
        Content.SUBSTITUTE: lambda word: pl.when(word.is_in(public_words)).then(word),
        Content.CONTRAST: lambda contrast: (
            pl.when(is_public_contrast)
            .then(contrast)
            .otherwise(pl.lit("a wording that few authors use"))
        ),
        Content.EQUIVALENT: redact_equivalent,
        Content.PATTERN_NAME: lambda _: pl.format("pattern {}", "pattern"),
    }
