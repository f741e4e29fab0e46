/** @file Counts in the sample and in the full corpus, as links to their concordance lines. */

import { createElement } from "./dom.js";
import { comparison, getGroupLabel } from "./embedded_data.js";
import { createViewLink } from "./navigation.js";
import { formatCount, formatInteger, formatPercent } from "./numbers.js";
import { createStaticTable } from "./tables.js";
import { filterUses, parseFeatureFilter } from "./word_data.js";

/** Returns the uses of `group` in `wordData`. The result is cached. */
function getGroupUses(wordData, group) {
  if (!wordData.usesByGroup.has(group))
    wordData.usesByGroup.set(group, filterUses(wordData, { in: group }));
  return wordData.usesByGroup.get(group);
}

/**
 * Counts the word's listed collocates and co-occurring words in the uses of `group`, in one pass.
 * The result is cached.
 *
 * Python selects these words and counts them in the sample, for the stored tables. This function
 * counts them in all the uses that the page has, and must agree with `filterUses`, which selects
 * the lines that each count links to.
 * @returns {Map<string, object>} For each word: `windowCount`, the uses that have it within the
 *   collocation window; `tokenCount`, its occurrences in the distinct sentences of the uses;
 *   `lineCount`, the uses whose sentence contains it; and `sampleLineCount`, those in the sample.
 */
export function countCollocates(wordData, group) {
  if (wordData.collocateCountsByGroup.has(group)) return wordData.collocateCountsByGroup.get(group);
  const listedRows = [...wordData.collocates, ...wordData.cooccurring];
  const counters = new Map(
    listedRows.map(({ collocate }) => [
      collocate,
      { windowCount: 0, tokenCount: 0, lineCount: 0, sampleLineCount: 0, lastUse: null },
    ]),
  );
  let sentenceIndex = null;
  let tokenCounters = [];
  for (const use of getGroupUses(wordData, group)) {
    if (use.sentenceIndex !== sentenceIndex) {
      sentenceIndex = use.sentenceIndex;
      tokenCounters = use.words.map((word) => counters.get(word));
      for (const counter of tokenCounters) if (counter) counter.tokenCount++;
    }
    const isInSample = use.sampled && (group !== comparison.pooled || use.pooled);
    for (const counter of new Set(tokenCounters)) {
      if (!counter) continue;
      counter.lineCount++;
      if (isInSample) counter.sampleLineCount++;
    }
    for (let index = use.first - comparison.reach; index <= use.last + comparison.reach; index++) {
      const counter = index >= 0 && use.isInWindow(index) && tokenCounters[index];
      if (!counter || counter.lastUse === use) continue;
      counter.windowCount++;
      counter.lastUse = use;
    }
  }
  return wordData.collocateCountsByGroup.set(group, counters).get(group);
}

/** Returns the word's frequency in `group`, including any uses that the page does not have. */
export function getCorpusFrequency({ rates, scores }, group) {
  const row = [...rates, ...scores].find((candidate) => candidate.group === group);
  return row?.count ?? (group === comparison.reference ? scores[0]?.reference_count : null);
}

/**
 * Returns the number of corpus uses that match `params` (`corpus_uses`), and the total of their
 * group (`corpus_of_uses`).
 *
 * Returns null if the page lacks the full corpus, or if `params` selects a pattern, a substitute
 * or an induced topic, which only sampled uses have.
 */
function countInCorpus(wordData, params) {
  const [feature, value] = parseFeatureFilter(params.with ?? "");
  const appliesToCorpus =
    params.pattern == null &&
    feature !== "substitute" &&
    (params.topic == null || comparison.topicsAreGiven);
  if (!wordData.hasFullCorpus || !appliesToCorpus) return null;
  const uses = getGroupUses(wordData, params.in);
  const windowCount =
    feature === "collocate" ? countCollocates(wordData, params.in).get(value).windowCount : null;
  return {
    corpus_uses: windowCount ?? filterUses({ ...wordData, uses }, params).length,
    corpus_of_uses: uses.length,
  };
}

/**
 * Returns `children` as a link to the concordance lines that match `params`, or without a link if
 * `count` is falsy or the page has no sentences.
 */
export function createConcordanceLink(wordData, params, count, ...children) {
  if (!wordData.hasSentences || !count) return children;
  return createViewLink(
    { word: wordData.word, group: wordData.selectedGroup, ...params, at: "lines" },
    children,
  );
}

/**
 * Returns the content of a table cell with the sample and corpus counts for `params`.
 * @param {object} counts Has `uses`, `of_uses` and `authors`, or only `share` if the counts were
 *   not recorded.
 */
export function createCountCell(wordData, params, counts) {
  const { uses, of_uses, authors, share = uses / of_uses } = counts;
  const style = `background: linear-gradient(#cfe4f3, #cfe4f3) 0 / ${formatPercent(share)} no-repeat`;
  const linkToSample = (text) =>
    createConcordanceLink(wordData, { ...params, of: "sample" }, share, text);
  if (of_uses == null)
    return createElement("span", { className: "share", style }, linkToSample(formatPercent(share)));
  const sampleContent = [
    `${formatPercent(share)}: `,
    linkToSample(`${formatInteger(uses)} of ${formatInteger(of_uses)}`),
    uses > 0 && createElement("small", {}, ` (${formatCount(authors, comparison.unit)})`),
  ];
  const { corpus_uses: corpusCount, corpus_of_uses: corpusTotal } =
    countInCorpus(wordData, params) ?? {};
  const corpusLink =
    corpusCount != null &&
    createConcordanceLink(
      wordData,
      params,
      corpusCount,
      `${formatInteger(corpusCount)} of ${formatInteger(corpusTotal)}`,
    );
  return [
    createElement("span", { className: "share", style }, sampleContent),
    corpusLink && createElement("small", { className: "share" }, "in the corpus: ", corpusLink),
  ];
}

/**
 * Returns the counts in the fields of `row` that start with `prefix`, or false if there are none.
 */
export function extractSideCounts(row, prefix = "") {
  const [uses, of_uses, authors, share] = ["uses", "of_uses", "authors", "share"].map(
    (name) => row[prefix + name] ?? undefined,
  );
  return of_uses === undefined ? share !== undefined && { share } : { uses, of_uses, authors };
}

/** Returns a download row with `fields`, the sample `counts` and the corpus counts for `params`. */
export const buildCountCsvRow = (wordData, fields, params, counts) => ({
  word: wordData.word,
  ...fields,
  group: params.in,
  ...counts,
  ...countInCorpus(wordData, params),
});

/**
 * Returns a table of the counts of `items` in the reference and in the selected group.
 * @param {object[]} items Each has a `label`, the `params` that select its uses, and `sideCounts`:
 *   those of the reference, then those of the selected group.
 */
export function createCountTable(wordData, name, labelTitle, items) {
  const groups = [comparison.reference, wordData.selectedGroup];
  const getItemParams = (item, index) => ({ ...item.params, in: groups[index] });
  const columns = groups.map((group, index) => ({
    title: getGroupLabel(group),
    getValue: (item) => item.sideCounts[index],
    render: (item) =>
      item.sideCounts[index] &&
      createCountCell(wordData, getItemParams(item, index), item.sideCounts[index]),
  }));
  const getCsvRows = () =>
    items.flatMap((item) =>
      item.sideCounts.map((side, index) =>
        buildCountCsvRow(wordData, { [labelTitle]: item.label }, getItemParams(item, index), side),
      ),
    );
  const labelColumn = { title: labelTitle, getValue: (item) => item.label };
  return createStaticTable(name, items, [labelColumn, ...columns], {
    getCsvRows,
    className: "counts",
  });
}
