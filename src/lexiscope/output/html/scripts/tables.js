/** @file Tables, each with a download button and a glossary of its columns. */

import { createElement, setChildren } from "./dom.js";
import { createCsvButton } from "./downloads.js";
import { comparison } from "./embedded_data.js";
import { getHashParams, updateHashParams } from "./navigation.js";
import { formatInteger, formatInterval, formatMeasure, formatPValue } from "./numbers.js";

/**
 * A column definition. A column without any value is omitted from its table.
 * @typedef {object} Column
 * @property {string} title
 * @property {Function} getValue Returns the value of a row.
 * @property {Function} [render] Returns the content of a row's cell, in place of the value.
 * @property {Function} [getSortKey] Returns the sort key of a row, in place of the value.
 * @property {boolean} [isNumeric] Whether it sorts numerically, in descending order at first.
 * @property {boolean} [sortsAscending] Whether a numeric column sorts in ascending order at first.
 * @property {string} [term] The key of its definition in the glossary.
 * @property {string} [className]
 */

const collator = new Intl.Collator(undefined, { numeric: true });

/** Returns a column that shows `field` as text under `title`. */
export const defineTextColumn = (title, field, overrides) => ({
  title,
  getValue: (row) => row[field],
  ...overrides,
});

/** Returns a column that shows `field` with the decimal places that are configured for it. */
export const defineNumberColumn = (field, overrides) => ({
  title: field.replaceAll("_", " "),
  term: field,
  isNumeric: true,
  getValue: (row) => row[field],
  render: (row) => formatMeasure(row[field], comparison.columnDigits[field]),
  ...overrides,
});

/** Returns a column that shows `field` as an integer. */
export const defineIntegerColumn = (field, overrides) =>
  defineNumberColumn(field, { render: (row) => formatInteger(row[field]), ...overrides });

/** Returns the column of the q-values in `field`. */
export const defineQValueColumn = (overrides, field = "q") =>
  defineNumberColumn(field, {
    sortsAscending: true,
    render: (row) => formatPValue(row[field]),
    ...overrides,
  });

/** Returns a column that shows `field` with the interval in the fields named `low` and `high`. */
export const defineIntervalColumn = (
  field,
  { low = `${field}_low`, high = `${field}_high`, ...overrides } = {},
) =>
  defineNumberColumn(field, {
    render: (row) =>
      formatInterval(row[field], row[low], row[high], comparison.columnDigits[field]),
    ...overrides,
  });

/** Returns the CSS class of a column's cells. */
const getCellClass = ({ className, isNumeric }) => className ?? (isNumeric ? "number" : "");

/** Returns the `columns` that are defined and have a value in at least one of `rows`. */
const dropEmptyColumns = (rows, columns) =>
  columns.filter((column) => column && rows.some((row) => column.getValue(row) != null));

/** Returns a function that renders a row as a `tr` element with a cell for each of `columns`. */
const createRowRenderer = (columns) => (row) =>
  createElement(
    "tr",
    {},
    columns.map((column) =>
      createElement(
        "td",
        { className: getCellClass(column) },
        (column.render ?? column.getValue)(row),
      ),
    ),
  );

/** Returns the elements of a scrollable table, its `toolbar` and the glossary of its `columns`. */
function assembleTable(properties, headers, body, toolbar, columns) {
  const table = createElement(
    "table",
    properties,
    createElement("thead", {}, createElement("tr", {}, headers)),
    body,
  );
  const glossary = columns
    .filter(({ term }) => Object.hasOwn(comparison.terms, term))
    .map(({ title, term }) => [
      createElement("dt", {}, title),
      createElement("dd", {}, comparison.terms[term]),
    ]);
  return [
    createElement("div", { className: "scrolls", tabIndex: 0 }, table),
    createElement("p", { className: "tools" }, toolbar),
    createElement("dl", { className: "key" }, glossary),
  ];
}

/** Returns the `th` element of `column` with `content`. */
const createHeaderCell = (column, content) =>
  createElement("th", { scope: "col", className: getCellClass(column) }, content);

/**
 * Returns an unsorted table of all `rows`. `name` determines its CSS class and the name of its
 * download, and `getCsvRows` supplies that download's rows.
 */
export function createStaticTable(
  name,
  rows,
  definitions,
  { getCsvRows = () => rows, className = "" } = {},
) {
  const columns = dropEmptyColumns(rows, definitions);
  const headers = columns.map((column) => createHeaderCell(column, column.title));
  const body = createElement("tbody", {}, rows.map(createRowRenderer(columns)));
  const elements = assembleTable(
    { className },
    headers,
    body,
    createCsvButton(name, getCsvRows),
    columns,
  );
  return createElement("div", { className: `table-${name}` }, elements);
}

/**
 * Creates a sortable, paginated table whose sort order and page number are in the URL fragment.
 *
 * `allRows` determines which columns are shown. Rows with a lower `getPriority` come first in any
 * sort order. `toCsvRow` converts a row for the download, and `renderEmpty` returns the message for
 * a table without rows.
 * @returns {{elements: Element[], setRows: Function}} `setRows` displays the rows passed to it.
 */
export function createPagedTable({
  id,
  name,
  allRows,
  columns: definitions,
  pageSize,
  getPriority,
  toCsvRow,
  renderEmpty,
}) {
  const columns = dropEmptyColumns(allRows, definitions);
  let filteredRows = [];
  let sortedRows = [];
  const createButton = (text, onclick) =>
    createElement("button", { type: "button", onclick }, text);
  const createSortHandler = (column) => () => {
    const { sort, order } = getHashParams();
    const isDescending =
      sort === column.title ? order !== "down" : column.isNumeric && !column.sortsAscending;
    updateHashParams({ sort: column.title, order: isDescending ? "down" : null, page: null });
    setRows(filteredRows);
  };
  const headers = columns.map((column) =>
    createHeaderCell(column, createButton(column.title, createSortHandler(column))),
  );
  const body = createElement("tbody", {});
  const rangeStatus = createElement("span", { role: "status" });
  const getPageNumber = () => {
    const last = Math.ceil(sortedRows.length / pageSize);
    return Math.max(Math.min(Number.parseInt(getHashParams().page, 10) || 1, last), 1);
  };
  const createPageHandler = (step) => () => {
    updateHashParams({ page: getPageNumber() + step });
    renderPage();
  };
  const previousButton = createButton("Previous", createPageHandler(-1));
  const nextButton = createButton("Next", createPageHandler(1));
  const download = createCsvButton(name, () => sortedRows.map(toCsvRow ?? ((row) => row)));

  /** Renders the rows of the current page, and updates the paging controls. */
  function renderPage() {
    const first = (getPageNumber() - 1) * pageSize;
    const pageRows = sortedRows.slice(first, first + pageSize);
    const last = first + pageRows.length;
    setChildren(body, pageRows.map(createRowRenderer(columns)));
    setChildren(
      rangeStatus,
      last
        ? `${formatInteger(first + 1)} to ${formatInteger(last)} of ${formatInteger(sortedRows.length)}`
        : renderEmpty(),
    );
    [previousButton.disabled, nextButton.disabled] = [!first, last >= sortedRows.length];
    previousButton.hidden = nextButton.hidden = sortedRows.length <= pageSize;
    download.hidden = !last;
  }

  /** Sorts `rows` as the URL fragment specifies, and renders the current page of them. */
  function setRows(rows) {
    const { sort, order } = getHashParams();
    const column = columns.find(({ title }) => title === sort);
    const sortDirection = order === "down" ? "descending" : "ascending";
    for (const [index, header] of headers.entries()) {
      header.ariaSort = columns[index] === column ? sortDirection : null;
    }
    filteredRows = rows;
    sortedRows =
      column || getPriority
        ? sortRows(filteredRows, column, order === "down" ? -1 : 1, getPriority)
        : filteredRows;
    renderPage();
  }

  return {
    elements: assembleTable(
      { id },
      headers,
      body,
      [previousButton, nextButton, rangeStatus, download],
      columns,
    ),
    setRows,
  };
}

/**
 * Returns `rows` sorted by priority, and then by `column` in `direction` (1 or -1). Rows without a
 * value come last in both directions.
 */
function sortRows(rows, column, direction, getPriority) {
  const compare = column?.isNumeric ? (a, b) => a - b : collator.compare;
  const compareValues = (a, b) =>
    a == null || b == null ? (a == null) - (b == null) : direction * compare(a, b);
  return rows
    .map((row) => [
      getPriority?.(row, column) ?? 0,
      (column?.getSortKey ?? column?.getValue)?.(row),
      row,
    ])
    .sort((a, b) => a[0] - b[0] || compareValues(a[1], b[1]))
    .map((entry) => entry[2]);
}
