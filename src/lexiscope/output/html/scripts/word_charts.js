/**
 * @file The charts at the top of a word's view: its divergence, misfit and frequency in each group.
 */

import { renderChart } from "./charts.js";
import { createElement } from "./dom.js";
import { comparison, getGroupLabel } from "./embedded_data.js";

const CHARACTER_WIDTH = 6;

/** Returns the encoding of an axis for the groups in `domain`, whose labels rotate to fit. */
function defineGroupAxis(domain) {
  const requiredWidth =
    domain.length * (CHARACTER_WIDTH * Math.max(...domain.map((label) => label.length)) + 4);
  const axis = {
    labelAngle: { expr: `width < ${requiredWidth} ? 320 : 0` },
    labelAlign: { expr: `width < ${requiredWidth} ? 'right' : 'center'` },
  };
  return { type: "nominal", title: comparison.groupKind, scale: { domain }, axis };
}

/** Returns the figures' element, and a function that renders the charts once it is attached. */
export function createWordCharts(wordData) {
  const { measure, subgroups } = comparison;
  const measures = [measure, ...(measure === "shift" && !subgroups.size ? ["own_shift"] : [])];
  const figures = [
    buildCurveFigure(wordData, "curve", measures, "q", "How differently each group uses it"),
    buildCurveFigure(wordData, "misfit", ["misfit"], "misfit_q", "How badly it fits in each group"),
    buildFrequencyFigure(wordData),
  ].filter(Boolean);
  const containers = figures.map(({ name }) =>
    createElement("div", { id: `word-${name}`, className: "chart" }),
  );
  const figureElements = figures.map(({ caption }, index) =>
    createElement("figure", {}, containers[index], createElement("figcaption", {}, caption)),
  );
  const getTargetParams = ({ group }) =>
    wordData.hasSentences &&
    group != null && { word: wordData.word, group, in: group, at: "lines" };
  const renderCharts = async () => {
    for (const [index, { name, spec }] of figures.entries()) {
      await renderChart(containers[index], name, { height: 200, ...spec }, getTargetParams);
    }
  };
  return [createElement("div", { className: "pair even" }, figureElements), renderCharts];
}

/**
 * Returns the `name`, `caption` and `spec` of the chart of the columns `measures` by group, or null.
 * @param {string} qColumn The column that is null in a group where the word is untested.
 */
function buildCurveFigure({ scores }, name, measures, qColumn, title) {
  const { subgroups } = comparison;
  const isUntested = (row) => comparison.tests && row[qColumn] == null;
  const rows = scores.filter((row) => row.group !== comparison.pooled);
  const plottedRows = rows.every(isUntested) ? rows : rows.filter((row) => !isUntested(row));
  const values = measures
    .flatMap((name) =>
      plottedRows.map(({ group, ...row }) => {
        const [level, series] = subgroups.get(group) ?? [group, name.replace("_", " ")];
        return {
          group,
          level,
          series,
          value: row[name],
          low: row[`${name}_low`] ?? null,
          high: row[`${name}_high`] ?? null,
        };
      }),
    )
    .filter(({ value }) => value != null);
  if (!values.length) return null;
  const levels = [...new Set(comparison.groups.map((group) => subgroups.get(group)?.[0] ?? group))];
  const series = { field: "series", type: "nominal", sort: null };
  const y = {
    field: "value",
    type: "quantitative",
    title: `${measures[0]} against ${getGroupLabel(comparison.reference)}`,
  };
  const x = defineGroupAxis(levels);
  const hasIntervals = values.some(({ low }) => low != null);
  const layer = [
    comparison.ordered && { mark: "line", encoding: { y } },
    hasIntervals && {
      mark: "rule",
      encoding: { y: { ...y, field: "low" }, y2: { field: "high" } },
    },
    {
      mark: { type: "point", filled: true, size: 70, opacity: 1, cursor: "pointer" },
      encoding: { y },
    },
  ];
  const encoding = {
    x: { ...x, field: "level", scale: { ...x.scale, paddingInner: 0.7, paddingOuter: 0.35 } },
    xOffset: series,
    color: {
      ...series,
      title: null,
      scale: { range: comparison.palette },
      legend: { orient: "top" },
    },
  };
  const caption = [
    `${title}${hasIntervals ? ", with 95% intervals" : ""}. `,
    ...measures.map((name) => [
      createElement("i", {}, name.replace("_", " ")),
      `: ${comparison.terms[name]} `,
    ]),
    plottedRows.length < rows.length ? "A group in which it could not be tested has no point." : "",
  ];
  return {
    name,
    caption,
    spec: { data: { values }, encoding, layer: layer.filter(Boolean) },
  };
}

/** Returns the `name`, `caption` and `spec` of the bar chart of frequencies by group, or null. */
function buildFrequencyFigure({ rates, scores }) {
  const reference = { group: comparison.reference, per_million: scores[0]?.reference_per_million };
  const values = (rates.length ? rates : [reference, ...scores])
    .filter((row) => row.group !== comparison.pooled && row.per_million != null)
    .map(({ group, per_million }) => ({ group, per_million }));
  if (!values.length) return null;
  const spec = {
    data: { values },
    mark: { type: "bar", cursor: "pointer" },
    encoding: {
      x: { ...defineGroupAxis(comparison.allGroups), field: "group" },
      y: { field: "per_million", type: "quantitative", title: "uses in a million words" },
      color: {
        field: "group",
        scale: { domain: comparison.allGroups, range: comparison.colours },
        legend: null,
      },
    },
  };
  return {
    name: "frequency",
    caption: "How often each group uses it, in the whole corpus.",
    spec,
  };
}
