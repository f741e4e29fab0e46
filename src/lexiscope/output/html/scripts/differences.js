/** @file The section on how a word differs between the selected group and the reference. */

import {
  countCollocates,
  createConcordanceLink,
  createCountTable,
  extractSideCounts,
  getCorpusFrequency,
} from "./counts.js";
import { createAside, createElement } from "./dom.js";
import { createCsvButton } from "./downloads.js";
import { comparison, getGroupLabel } from "./embedded_data.js";
import { formatCount, formatInteger } from "./numbers.js";
import { createSubstituteCard } from "./substitutes.js";
import { formatOrigin, splitAtMatch } from "./word_data.js";

/** Returns the nodes of the sentence of `use`, with the match marked and the origin cited. */
export function createQuotation(use) {
  const { left, match, right } = splitAtMatch(use);
  return [
    left,
    createElement("mark", {}, match),
    right,
    createElement("cite", {}, ` ${formatOrigin(use)}`),
  ];
}

/**
 * Returns the contrasts, substitutes, examples, collocates and topics of `wordData.selectedGroup`
 * against the reference, or false if there are none.
 */
export function createDifferenceBlocks(wordData) {
  const isForSelectedPair = (row) =>
    (row.group === wordData.selectedGroup &&
      (row.against ?? comparison.reference) === comparison.reference) ||
    (row.group === comparison.reference &&
      (row.against ?? wordData.selectedGroup) === wordData.selectedGroup);
  const [examples, collocates, cooccurring, topics] = [
    wordData.examples,
    wordData.collocates,
    wordData.cooccurring,
    wordData.topics,
  ].map((rows) => rows.filter(isForSelectedPair));
  const selectExamples = (kind) => examples.filter((row) => row.kind === kind);
  const distinctiveCollocates = collocates
    .filter((row) => row.telling)
    .sort((a, b) => a.telling - b.telling);
  const describeCollocate = ({ collocate }) => [collocate, { with: `collocate:${collocate}` }];
  const describeTopic = (row) => [row.topic, { topic: row.topic }];
  const addHeading = (title, content) =>
    content && createElement("div", {}, createElement("h3", {}, title), content);
  const windowPhrase = `within ${comparison.reach} words`;
  const strongestCollocates = collocates.filter((row) => row.is_close);
  const collocateTables = [
    addHeading(
      `Collocates ${windowPhrase} that one side has more`,
      createPairedCountTable(wordData, "collocate", distinctiveCollocates, describeCollocate),
    ),
    addHeading(
      `Closest collocates ${windowPhrase}, by logDice`,
      strongestCollocates.length > 0 && [
        createPairedCountTable(wordData, "collocate", strongestCollocates, describeCollocate),
        createAside(comparison.terms.log_dice),
      ],
    ),
  ];
  const cards = [createContrastCard(wordData), createSubstituteCard(wordData)];
  const leadsWithSubstitutes = wordData.scores.some(
    (row) => row.group === wordData.selectedGroup && row.finding === "word choice",
  );
  const blocks = [
    leadsWithSubstitutes ? cards.reverse() : cards,
    addHeading(
      "Sentences that carry the difference",
      createSideBySideColumns(
        wordData,
        "examples",
        selectExamples("different"),
        createQuotationList,
      ),
    ),
    addHeading(
      "Typical sentences",
      createSideBySideColumns(wordData, "examples", selectExamples("typical"), createQuotationList),
    ),
    collocateTables.some(Boolean) &&
      createElement("div", { className: "pair even" }, collocateTables),
    addHeading(
      `Words in the same sentence: occurrences in the sample${wordData.hasFullCorpus ? " (and in the corpus)" : ""}`,
      createSideBySideColumns(
        wordData,
        "cooccurring",
        cooccurring,
        createCooccurrenceRenderer(wordData),
      ),
    ),
    addHeading(
      "Topics in which one side uses it more",
      createPairedCountTable(wordData, "topic", topics, describeTopic),
    ),
  ];
  const totals = [comparison.reference, wordData.selectedGroup].map(
    (group) => `${formatInteger(getCorpusFrequency(wordData, group))} in ${getGroupLabel(group)}`,
  );
  const guide = `Shares are of each side's sample. The corpus has ${totals.join(" and ")}. Choose a count to read its sentences.`;
  return blocks.flat().some(Boolean) && [wordData.hasSentences && createAside(guide), blocks];
}

/**
 * Returns a card with each summary line of the selected group, followed by a table of its
 * contrasts, or false if there are no lines.
 */
function createContrastCard(wordData) {
  const blocks = [];
  for (const { line, contrast } of wordData.lines.filter(
    (row) => row.group === wordData.selectedGroup,
  )) {
    const row = wordData.contrasts[contrast];
    if (!row) blocks.push({ line, items: [] });
    else {
      const params = { with: `${row.feature}:${row.value}` };
      blocks.at(-1).items.push({
        label: row.contrast,
        params,
        sideCounts: [extractSideCounts(row, "reference_"), extractSideCounts(row)],
      });
    }
  }
  const children = blocks.map(({ line, items }) => [
    createElement("p", {}, createElement("b", {}, line)),
    items.length > 0 && createCountTable(wordData, "contrasts", "contrast", items),
  ]);
  return blocks.length > 0 && createElement("div", { id: "lead", className: "card" }, children);
}

/**
 * Returns a count table with one item for each distinct label in `rows`, or false if `rows` is
 * empty. A row may belong to either group, and has the other group's counts too.
 * @param {Function} describeRow Maps a row to its label and the parameters that select its uses.
 */
function createPairedCountTable(wordData, title, rows, describeRow) {
  const items = new Map();
  for (const row of rows) {
    const [label, params] = describeRow(row);
    const sideCounts = [extractSideCounts(row), extractSideCounts(row, "other_")];
    items.set(label, {
      label,
      params,
      sideCounts: row.group === comparison.reference ? sideCounts : sideCounts.reverse(),
    });
  }
  return items.size > 0 && createCountTable(wordData, `${title}s`, title, [...items.values()]);
}

/** Returns a list element with the quotation of each of `rows`. */
const createQuotationList = (rows) =>
  createElement(
    "ul",
    { className: "examples" },
    rows.map((row) => createElement("li", {}, createQuotation(row))),
  );

/** Returns an element with the counts of `collocate` in the sentences of `group`'s uses. */
function createCooccurrenceCount(wordData, { collocate, group, count }) {
  const params = { with: `sentence:${collocate}`, in: group };
  if (!wordData.hasSentences)
    return createElement("span", {}, `${collocate} ${formatInteger(count)}`);
  // A sentence may contain either word twice, so the link shows the number of lines that it opens.
  const renderCount = (scope, tokenCount, linkedLineCount) =>
    tokenCount === linkedLineCount
      ? createConcordanceLink(wordData, scope, linkedLineCount, formatInteger(linkedLineCount))
      : [
          `${formatInteger(tokenCount)} in `,
          createConcordanceLink(
            wordData,
            scope,
            linkedLineCount,
            formatCount(linkedLineCount, "lines"),
          ),
        ];
  const { tokenCount, lineCount, sampleLineCount } = countCollocates(wordData, group).get(
    collocate,
  );
  const inSample = renderCount({ ...params, of: "sample" }, count, sampleLineCount);
  const inCorpus = wordData.hasFullCorpus && [
    " (",
    renderCount(params, tokenCount, lineCount),
    ")",
  ];
  return createElement("span", {}, `${collocate} `, inSample, inCorpus);
}

/** Returns a function that renders co-occurrence rows as a comma-separated paragraph. */
const createCooccurrenceRenderer = (wordData) => (rows) =>
  createElement(
    "p",
    {},
    rows.map((row, index) => [index ? ", " : "", createCooccurrenceCount(wordData, row)]),
  );

/**
 * Returns two columns, in which `renderRows` renders the `rows` of the reference and those of the
 * selected group, and a download button. Returns null if `rows` is empty.
 */
function createSideBySideColumns(wordData, fileStem, rows, renderRows) {
  if (!rows.length) return null;
  const columns = [comparison.reference, wordData.selectedGroup].map((group) => {
    const groupRows = rows.filter((row) => row.group === group);
    const content = groupRows.length
      ? renderRows(groupRows)
      : createElement("p", {}, "None listed.");
    return createElement(
      "div",
      {},
      createElement("b", { className: "aside" }, getGroupLabel(group)),
      content,
    );
  });
  const download = createCsvButton(fileStem, () =>
    rows.map((row) => ({ word: wordData.word, ...row })),
  );
  return [
    createElement("div", { className: "pair even sides" }, columns),
    createElement("p", { className: "tools" }, download),
  ];
}
