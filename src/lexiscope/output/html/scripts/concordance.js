/** @file The concordance of one word, with sorting and filtering. */

import {
  createAside,
  createElement,
  createLabeledSelect,
  createLinkButton,
  createSearchInput,
  setChildren,
} from "./dom.js";
import { comparison, listGroupOptions } from "./embedded_data.js";
import { getHashParams, updateHashParams } from "./navigation.js";
import { formatInteger } from "./numbers.js";
import { compileSearchPattern } from "./search.js";
import { createPagedTable } from "./tables.js";
import { filterUses, formatOrigin, parseFeatureFilter, splitAtMatch } from "./word_data.js";

const MAX_CONTEXT_CHARACTERS = 160;
const SCOPE_OPTIONS = [
  [null, "the whole corpus"],
  ["sample", "the sample"],
];

/** Returns the lowercase words of `text`, from which the sort keys of the context are built. */
const tokenizeWords = (text) => text.toLowerCase().match(/[\p{L}\p{N}']+/gu) ?? [];

/** Returns `text` with the collocate or search term of the URL fragment in bold. */
function highlightContext(text) {
  const { with: featureFilter = "", search } = getHashParams();
  const [feature, value] = parseFeatureFilter(featureFilter);
  const searchTerm = ["collocate", "sentence"].includes(feature) ? value : search;
  if (!searchTerm) return text;
  return text
    .split(compileSearchPattern(searchTerm))
    .map((part, index) => (index % 2 ? createElement("b", {}, part) : part));
}

const CONCORDANCE_COLUMNS = [
  {
    title: "group",
    isNumeric: true,
    sortsAscending: true,
    className: "group",
    getValue: (use) => comparison.allGroups.indexOf(use.group),
    render: (use) => use.group,
  },
  {
    title: "before",
    className: "before",
    getValue: (use) => splitAtMatch(use).left,
    getSortKey: (use) => tokenizeWords(splitAtMatch(use).left).slice(-5).reverse().join(" "),
    render: (use) => {
      const { left } = splitAtMatch(use);
      return highlightContext(
        left.length > MAX_CONTEXT_CHARACTERS ? `…${left.slice(-MAX_CONTEXT_CHARACTERS)}` : left,
      );
    },
  },
  {
    title: "word",
    getValue: (use) => splitAtMatch(use).match,
    render: (use) => createElement("mark", {}, splitAtMatch(use).match),
  },
  {
    title: "after",
    className: "after",
    getValue: (use) => splitAtMatch(use).right,
    getSortKey: (use) => tokenizeWords(splitAtMatch(use).right).slice(0, 5).join(" "),
    render: (use) => {
      const { right } = splitAtMatch(use);
      return highlightContext(
        right.length > MAX_CONTEXT_CHARACTERS
          ? `${right.slice(0, MAX_CONTEXT_CHARACTERS)}…`
          : right,
      );
    },
  },
  { title: "pattern", className: "pattern", getValue: (use) => use.pattern },
  { title: "source", className: "source", getValue: formatOrigin },
];

/** Returns the row of the concordance download for `use`. */
function convertUseToCsvRow(use) {
  const { group, author, topic, source, sentence, pattern, sampled } = use;
  return { group, author, topic, source, ...splitAtMatch(use), sentence, pattern, sampled };
}

/**
 * Renders the filters and the table of the uses in `wordData` in `container`.
 * @param allMatchesHint The content that says how to get every match. It is shown if the page has
 *   only a subset of the uses.
 */
export function renderConcordance(container, wordData, allMatchesHint) {
  const table = createPagedTable({
    id: "concordance",
    name: "concordance",
    allRows: wordData.uses,
    columns: CONCORDANCE_COLUMNS,
    pageSize: 15,
    toCsvRow: convertUseToCsvRow,
    renderEmpty: () => "No sentence fits all these choices.",
  });
  const applyFilters = () => {
    const params = getHashParams();
    const pattern = params.search && compileSearchPattern(params.search);
    table.setRows(
      filterUses(wordData, params).filter((use) => !pattern || pattern.test(use.sentence)),
    );
  };
  const createParamSetter = (name) => (value) => {
    updateHashParams({ [name]: value, page: null });
    applyFilters();
  };
  const createFilter = (title, name, values) =>
    values.length > 1 &&
    createLabeledSelect(
      title,
      [[null, "any"], ...values],
      getHashParams()[name],
      createParamSetter(name),
    );
  const listDistinctValues = (name) =>
    [...new Set(wordData.uses.map((use) => use[name]))].filter(Boolean).map(String).sort();
  const hasSample = wordData.uses.some((use) => use.sampled);
  const controls = [
    createSearchInput(
      "Search the sentences",
      getHashParams().search ?? "",
      createParamSetter("search"),
    ),
    hasSample &&
      wordData.hasFullCorpus &&
      createLabeledSelect("From", SCOPE_OPTIONS, getHashParams().of, createParamSetter("of")),
    createFilter(
      "Group",
      "in",
      listGroupOptions([...new Set([comparison.reference, ...comparison.compared])]),
    ),
    createFilter("Pattern", "pattern", listDistinctValues("pattern")),
    createFilter("Topic", "topic", listDistinctValues("topic")),
  ];
  const resetButton = createLinkButton("Show all", () => {
    updateHashParams({
      with: null,
      in: null,
      of: null,
      pattern: null,
      topic: null,
      search: null,
      page: null,
    });
    renderConcordance(container, wordData, allMatchesHint);
    container.querySelector("h2").focus();
  });
  const subsetNotice = `Here are only ${formatInteger(wordData.uses.length)} of its uses: ${hasSample ? "the sample" : "a random part"}. `;
  setChildren(
    container,
    createElement("h2", { tabIndex: -1 }, "Concordance"),
    !wordData.hasFullCorpus && createAside(subsetNotice, allMatchesHint),
    createElement("div", { className: "filters" }, controls),
    getHashParams().with &&
      createElement(
        "p",
        { id: "narrowed" },
        `Only ${describeFeatureFilter(wordData, getHashParams().with)}. `,
        resetButton,
      ),
    table.elements,
  );
  applyFilters();
}

/**
 * Returns a noun phrase for the uses that `featureFilter`, of the form "feature:value", selects.
 */
function describeFeatureFilter({ contrasts, patterns }, featureFilter) {
  const [feature, value] = parseFeatureFilter(featureFilter);
  if (feature === "collocate") return `the uses with “${value}” within ${comparison.reach} words`;
  if (feature === "sentence") return `the uses with “${value}” in their sentence`;
  if (feature === "substitute") return `the uses in whose place the model expects “${value}”`;
  const contrast = contrasts.find((row) => row.feature === feature && row.value === value);
  const pattern = patterns.find(
    (row) => row.phrase_feature === feature && row.phrase_value === value,
  );
  return contrast?.contrast ?? `“${pattern?.phrase ?? value}”`;
}
