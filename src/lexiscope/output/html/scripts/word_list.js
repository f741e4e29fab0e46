/** @file The table of all compared words, on the report's first tab. */

import {
  createElement,
  createLabeledSelect,
  createLinkButton,
  createSearchInput,
  setChildren,
} from "./dom.js";
import { comparison, getGroupLabel, listGroupOptions, pickOrFirst } from "./embedded_data.js";
import { createViewLink, createWordLink, getHashParams, updateHashParams } from "./navigation.js";
import { formatInteger } from "./numbers.js";
import { isExactMatch, normalizeText, searchRows } from "./search.js";
import { computeNetChange, createSparkline } from "./sparkline.js";
import {
  createPagedTable,
  defineNumberColumn,
  defineQValueColumn,
  defineTextColumn,
} from "./tables.js";

const WORD_FILTERS = { finding: "Finding", word_class: "Word class", course: "With level" };

/** Returns whether the method tests words, but `row` lacks the test of the measure in `column`. */
const isUntested = (row, column) =>
  comparison.tests && row[column.term?.startsWith("misfit") ? "misfit_q" : "q"] == null;

/** Renders the word table and its filters. */
export function renderWordList(dataSource) {
  const getSelectedGroup = () => pickOrFirst(comparison.compared, getHashParams().group);
  const table = createPagedTable({
    id: "word-list",
    name: "words",
    allRows: comparison.words,
    columns: defineWordColumns(),
    pageSize: 20,
    getPriority: (row, column) =>
      isExactMatch(getHashParams().search, row.word)
        ? -1
        : column?.isMeasure && isUntested(row, column),
    renderEmpty: () => explainEmptyList(getSelectedGroup(), dataSource),
  });
  const applyFilters = () => {
    const params = getHashParams();
    const matchesFilters = (row) =>
      Object.keys(WORD_FILTERS).every(
        (name) => !params[name] || getFilterValue(row, name) === params[name],
      );
    // The search covers all groups, so that an exact match in another group disables prefix matches.
    table.setRows(
      searchRows(params.search, comparison.words).filter(
        (row) => row.group === getSelectedGroup() && matchesFilters(row),
      ),
    );
  };
  const createParamSetter = (name) => (value) => {
    updateHashParams({ [name]: value, page: null });
    applyFilters();
  };
  const filters = Object.entries(WORD_FILTERS).map(([name, title]) => {
    const values = [...new Set(comparison.words.map((row) => getFilterValue(row, name)))].filter(
      Boolean,
    );
    return createLabeledSelect(
      title,
      [[null, "any"], ...values.sort()],
      getHashParams()[name],
      createParamSetter(name),
    );
  });
  const controls = createElement(
    "div",
    { className: "filters" },
    createSearchInput(
      "Search for a word",
      getHashParams().search ?? "",
      createParamSetter("search"),
    ),
    createLabeledSelect(
      "Group",
      listGroupOptions(comparison.compared),
      getSelectedGroup(),
      createParamSetter("group"),
    ),
    filters,
  );
  setChildren(document.getElementById("words"), controls, table.elements);
  applyFilters();
}

/** Returns a message that says why the search and the filters leave no row for `group`. */
function explainEmptyList(group, dataSource) {
  const word = normalizeText(getHashParams().search ?? "");
  const groups = (comparison.byWord.get(word) ?? []).map((row) => row.group);
  const clearButton = createLinkButton("Clear the filters", () => {
    updateHashParams({ finding: null, word_class: null, course: null });
    renderWordList(dataSource);
  });
  if (!word || groups.includes(group)) return ["The filters leave no word. ", clearButton];
  if (groups.length) {
    const groupLabels = groups.map(getGroupLabel).join(", ");
    return [
      createWordLink(word),
      ` was not compared in ${getGroupLabel(group)}, but it was in ${groupLabels}.`,
    ];
  }
  return [
    `“${word}” was not compared. `,
    dataSource.hasWord(word) && createViewLink({ word }, "See its sentences"),
  ];
}

/**
 * Returns the value of `row` for the filter `name`. A word's `course` is stored only in its row for
 * the pooled groups.
 */
function getFilterValue(row, name) {
  if (name === "course") return comparison.byWord.get(row.word).at(-1).course;
  return name === "finding" && comparison.tests ? (row.finding ?? "not tested") : row[name];
}

/** Returns the finding of `row`, with a caveat if it is significant but has few authors. */
export function renderFinding(row) {
  const { finding, q, authors, reference_authors } = row;
  if (!finding)
    return comparison.tests && createElement("span", { className: "untested" }, "not tested");
  const hasFewAuthors =
    q != null &&
    q < comparison.level &&
    Math.min(authors, reference_authors) < comparison.fewAuthors;
  return hasFewAuthors ? `${finding} (few ${comparison.unit})` : finding;
}

/** Returns the column definitions of the word table. */
function defineWordColumns() {
  const defineMeasureColumn = (name) => defineNumberColumn(name, { isMeasure: true });
  const defineFilterColumn = (title, name, overrides) => ({
    title,
    getValue: (row) => getFilterValue(row, name),
    ...overrides,
  });
  const renderCountLink = ({ word, group, count }) =>
    createViewLink({ word, group, in: group, at: "lines" }, formatInteger(count));
  return [
    defineTextColumn("word", "word", { render: (row) => createWordLink(row.word) }),
    defineFilterColumn("class", "word_class"),
    defineMeasureColumn("own_shift"),
    defineMeasureColumn(comparison.measure),
    defineQValueColumn({ isMeasure: true }),
    defineMeasureColumn("misfit"),
    defineQValueColumn({ isMeasure: true }, "misfit_q"),
    {
      title: "substitute",
      term: "substitute",
      getValue: (row) => ((row.misfit_p_any ?? 1) < comparison.level ? row.substitute : null),
    },
    defineFilterColumn("finding", "finding", {
      term: "word_finding",
      isMeasure: true,
      render: renderFinding,
    }),
    {
      title: "by group",
      isNumeric: true,
      className: "",
      isMeasure: true,
      getValue: computeNetChange,
      render: createSparkline,
    },
    defineFilterColumn("with level", "course", { term: "course" }),
    defineMeasureColumn("breadth"),
    defineNumberColumn("per_million"),
    defineNumberColumn("log_ratio"),
    defineNumberColumn("count", { render: renderCountLink }),
  ];
}
