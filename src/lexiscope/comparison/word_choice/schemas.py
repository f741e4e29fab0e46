"""The columns of the frames on word choice. docs/word-choice.md explains the stored ones."""

import polars as pl

from lexiscope.stats.misfit import MisfitTest

# The columns that scoring adds to a frame of uses. All are null for a phrase.
USE_SCORES_SCHEMA = {
    "misfit": pl.Float32,
    "alternative": pl.String,  # the likeliest other word; null for most uses with a low score
    "probability": pl.Float32,  # of `alternative`, among the other words
    "substitute": pl.String,  # `alternative` if the use fits badly, and otherwise null
}
MISFIT_TESTS_SCHEMA = {
    **dict.fromkeys(("group", "word", "note"), pl.String),
    "authors": pl.Int64,
    **dict.fromkeys(MisfitTest._fields, pl.Float64),
}
# The columns that the stored table `groups` gains.
GROUP_MISFIT_SCHEMA = {
    "group": pl.String,
    **dict.fromkeys(("misfit", "misfit_low", "misfit_high", "misfit_p"), pl.Float64),
}
# The stored table `substitutes`.
SUBSTITUTES_SCHEMA = {
    **dict.fromkeys(("group", "word", "substitute"), pl.String),
    **dict.fromkeys(("rank", "uses", "authors"), pl.Int64),
    "share": pl.Float64,
    "reference_uses": pl.Int64,
    "reference_share": pl.Float64,
    "kind": pl.String,
    **dict.fromkeys(("of_uses", "reference_of_uses", "reference_authors"), pl.Int64),
}
