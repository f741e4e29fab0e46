"""Charts of each group's mean divergence from the reference."""

from typing import Any

import altair as alt
import polars as pl

from lexiscope.comparison.run_metadata import DesignMetadata
from lexiscope.output.charts.common import (
    BLUE,
    CHARACTER_WIDTH,
    GREY,
    MARGIN_WIDTH,
    PALETTE,
    VERMILION,
    create_chart,
)


def _build_group_axis(names: pl.Series, title: str, field: str = "group") -> Any:
    """Return the x channel for the groups `names`, which are in the column `field`.

    As the chart narrows, the labels lose their second line, and then rotate.
    """
    horizontal_width = len(names) * (CHARACTER_WIDTH * max(map(len, names)) + 4)
    two_line_width = max(horizontal_width, len(names) * 8 * CHARACTER_WIDTH) + MARGIN_WIDTH
    lines = "split(datum.label, '\\n')"
    return alt.X(f"{field}:N", sort=None, title=title).axis(
        labelAngle=alt.ExprRef(f"width < {horizontal_width} ? 320 : 0"),
        labelAlign=alt.ExprRef(f"width < {horizontal_width} ? 'right' : 'center'"),
        labelExpr=f"width < {two_line_width} ? {lines}[0] : {lines}",
    )


def _build_series_color(names: list[str]) -> Any:
    """Return the color channel for the column `series`, which has one or two `names`."""
    scale = alt.Scale(domain=names, range=[BLUE, VERMILION][: len(names)])
    return alt.Color("series:N", title=None, scale=scale).legend(orient="top", labelLimit=300)


def build_shift_chart(
    groups: pl.DataFrame, reference: str, axis_title: str, *, is_ordered: bool
) -> Any:
    """Plot each group's mean shift and its interval. If `is_ordered`, a line joins the groups.

    Any shifts that are matched for sentence length form a second series.
    """
    label = pl.format("{}\nn = {}", "group", "authors").fill_null(pl.col("group"))
    series_columns = {
        "All uses": ("shift", "shift_low", "shift_high"),
        "Matched for sentence length": ("matched_shift", "matched_low", "matched_high"),
    }
    rows = pl.concat(
        groups.select("group", label=label, series=pl.lit(series), shift=shift, low=low, high=high)
        for series, (shift, low, high) in series_columns.items()
    ).drop_nulls("shift")
    names = rows["series"].unique().sort().to_list()
    base = create_chart(rows).encode(
        x=_build_group_axis(groups["group"], axis_title, "label").scale(
            paddingInner=0.7, paddingOuter=0.35
        ),
        xOffset="series:N",
        color=_build_series_color(names),
    )
    y = alt.Y("shift:Q", title=f"Mean shift from {reference}, with its 95% interval")
    layers = [base.mark_rule().encode(y="low:Q", y2="high:Q")] if rows["low"].count() else []
    layers.append(base.mark_point(filled=True, size=60, opacity=1).encode(y=y))
    if is_ordered:
        layers.append(base.mark_line().encode(y=y))
    return alt.layer(*layers[::-1])


def build_misfit_chart(
    groups: pl.DataFrame, reference: str, axis_title: str, *, is_ordered: bool
) -> Any:
    """Plot each group's misfit and its interval. If `is_ordered`, a line joins the groups."""
    base = create_chart(groups.select("group", "^misfit(_low|_high)?$")).encode(
        x=_build_group_axis(groups["group"], axis_title), color=alt.value(BLUE)
    )
    y = alt.Y("misfit:Q", title=f"Mean misfit against {reference}, with its 95% interval")
    return alt.layer(
        *[base.mark_line().encode(y=y)] * is_ordered,
        base.mark_rule().encode(y="misfit_low:Q", y2="misfit_high:Q"),
        base.mark_point(filled=True, size=60, opacity=1).encode(y=y),
    )


def build_subgroup_chart(
    groups: pl.DataFrame, measure: str, design: DesignMetadata, axis_title: str
) -> Any:
    """Plot `measure` over the levels, with a series for each value of the column `design.by`."""
    levels = design.levels or groups["level"].unique(maintain_order=True).to_list()
    values = groups["by"].unique(maintain_order=True).to_list()
    legend = alt.Legend(orient="top", title=design.by, columns=4, symbolOpacity=1)
    base = create_chart(groups.select("group", "level", "by", f"^{measure}(_low|_high)?$")).encode(
        x=_build_group_axis(pl.Series(levels), axis_title, "level").scale(
            domain=levels, paddingInner=0.7, paddingOuter=0.35
        ),
        xOffset=alt.XOffset("by:N", sort=values),
        color=alt.Color("by:N", legend=legend).scale(domain=values, range=PALETTE[: len(values)]),
    )
    title = f"Mean {measure} from {design.reference}, with its 95% interval"
    y = alt.Y(f"{measure}:Q", title="Mean score" if measure == "score" else title)
    shape = alt.Shape("by:N", legend=legend).scale(domain=values)
    layers = [base.mark_line().encode(y=y)] * bool(design.levels)
    if measure != "score" and groups[f"{measure}_low"].count():
        layers.append(base.mark_rule().encode(y=f"{measure}_low:Q", y2=f"{measure}_high:Q"))
    return alt.layer(
        *layers, base.mark_point(filled=True, size=60, opacity=1).encode(y=y, shape=shape)
    )


def build_score_chart(groups: pl.DataFrame, reference: str, axis_title: str) -> Any:
    """Plot each group's score and use count, as Figure 1 of Aoyama (2022), with any noise floor."""
    x = _build_group_axis(groups["group"], axis_title)
    bars = create_chart(groups.select("group", "uses")).mark_bar(color=GREY, opacity=0.6)
    uses = alt.Y("uses:Q", title="Uses of the common words (bars)").axis(orient="right", grid=False)
    series_titles = {"score": "Score", "noise_floor": "Noise floor: the score with no difference"}
    rows = groups.select("group", pl.col("^(score|noise_floor)$")).unpivot(
        index="group", variable_name="series"
    )
    rows = rows.with_columns(pl.col("series").replace(series_titles)).drop_nulls()
    lines = (
        create_chart(rows)
        .mark_line(point={"size": 60})
        .encode(
            x=x,
            y=alt.Y("value:Q", title=f"Mean score against {reference}").axis(orient="left"),
            color=_build_series_color(rows["series"].unique(maintain_order=True).to_list()),
        )
    )
    return alt.layer(bars.encode(x=x, y=uses), lines).resolve_scale(y="independent")


def build_layer_chart(scores: pl.DataFrame) -> Any:
    """Plot each group's mean score over the encoder's layers."""
    return (
        create_chart(scores)
        .mark_line(point=True)
        .encode(
            x=alt.X("layer:O", title="Layer").axis(labelAngle=0),
            y=alt.Y("score:Q", title="Mean score"),
            color=alt.Color("group:O", sort=None, title="Group").scale(scheme="viridis"),
        )
    )
