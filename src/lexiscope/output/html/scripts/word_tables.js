/** @file The tables of a word's scores, frequencies and ratings in each group. */

import { createConcordanceLink, getCorpusFrequency } from "./counts.js";
import { createAside, createSection } from "./dom.js";
import { comparison, getGroupLabel } from "./embedded_data.js";
import { formatInteger } from "./numbers.js";
import {
  createStaticTable,
  defineIntegerColumn,
  defineIntervalColumn,
  defineNumberColumn,
  defineQValueColumn,
  defineTextColumn,
} from "./tables.js";
import { filterUses } from "./word_data.js";
import { renderFinding } from "./word_list.js";

const GROUP_COLUMN = { title: "group", getValue: (row) => getGroupLabel(row.group) };
const Q_COLUMN = defineQValueColumn();

/**
 * Returns a column for the count in `field`. A count is a link only if the page has exactly that
 * many concordance lines for it.
 */
const defineCountColumn = (wordData, field) =>
  defineNumberColumn(field, {
    render: ({ group, [field]: count }) => {
      const scopes = field === "uses" ? ["sample", null] : [null];
      const candidates = scopes.map((scope) => ({ in: group, of: scope }));
      const matchesCount = (candidate) =>
        candidate.of
          ? filterUses(wordData, candidate).length === count
          : wordData.hasFullCorpus && getCorpusFrequency(wordData, group) === count;
      const params = candidates.find(matchesCount);
      return createConcordanceLink(wordData, params, params && count, formatInteger(count));
    },
  });

/** Returns the section with the word's scores, or null if it was not compared. */
export function createScoreSection(wordData) {
  if (!wordData.scores.length) return null;
  const getCsvRows = () => wordData.scores.map((row) => ({ word: wordData.word, ...row }));
  const columns = [
    GROUP_COLUMN,
    defineCountColumn(wordData, "uses"),
    defineIntegerColumn("authors", { title: comparison.unit }),
    defineIntervalColumn("shift"),
    defineIntervalColumn("own_shift"),
    Q_COLUMN,
    defineIntervalColumn("misfit"),
    defineQValueColumn({}, "misfit_q"),
    comparison.tests && {
      title: "finding",
      term: "word_finding",
      getValue: () => "",
      render: renderFinding,
    },
    defineNumberColumn("breadth"),
    comparison.measure === "apd" && defineNumberColumn("apd"),
    defineNumberColumn("score"),
    defineTextColumn("note", "note", { className: "note" }),
  ];
  return createSection(
    "How differently, in numbers",
    comparison.tests && createAside("In brackets are 95% intervals."),
    createStaticTable("scores", wordData.scores, columns, { getCsvRows }),
  );
}

/** Returns the section with the word's counts and its frequencies per million words. */
export function createFrequencySection(wordData) {
  const rows = wordData.rates.length ? wordData.rates : wordData.scores;
  const getCsvRows = () => rows.map((row) => ({ word: wordData.word, ...row }));
  const columns = [
    GROUP_COLUMN,
    defineCountColumn(wordData, "count"),
    wordData.rates.length > 0 && defineIntegerColumn("authors", { title: comparison.unit }),
    defineNumberColumn("per_million"),
  ];
  return createSection(
    "How often, in numbers",
    createStaticTable("rates", rows, columns, { getCsvRows }),
  );
}

/** Returns the section with the word's mean ratings, or null if it has none. */
export function createRatingSection({ word, ratings }) {
  if (!ratings.length) return null;
  const columns = [
    GROUP_COLUMN,
    defineTextColumn("scale", "scale"),
    defineIntegerColumn("uses", { title: "uses rated", term: null }),
    defineNumberColumn("mean"),
    defineNumberColumn("reference_mean", { title: `in ${getGroupLabel(comparison.reference)}` }),
    defineIntervalColumn("difference", {
      title: "difference (95% interval)",
      low: "low",
      high: "high",
    }),
    Q_COLUMN,
  ];
  const getCsvRows = () => ratings.map((row) => ({ word, ...row }));
  return createSection(
    "Ratings",
    createAside("A model's ratings of a sample of the uses, each in its sentence."),
    createStaticTable("ratings", ratings, columns, { getCsvRows }),
  );
}
