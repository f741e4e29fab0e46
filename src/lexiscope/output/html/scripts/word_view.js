/** @file The view of one word or query. */

import { renderConcordance } from "./concordance.js";
import { createDifferenceBlocks } from "./differences.js";
import { createElement, createLabeledSelect, createSection, setChildren } from "./dom.js";
import { comparison, getGroupLabel, listGroupOptions, pickOrFirst } from "./embedded_data.js";
import { createViewLink, getHashParams, updateHashParams } from "./navigation.js";
import { formatCount, formatMeasure } from "./numbers.js";
import { createPatternSection } from "./patterns.js";
import { createUseMap } from "./use_map.js";
import { createWordCharts } from "./word_charts.js";
import { decodeWordData } from "./word_data.js";
import { createFrequencySection, createRatingSection, createScoreSection } from "./word_tables.js";

/** The word that is displayed, and the function that applies a change of the URL fragment to it. */
let currentView = {};

/** Makes the next call of `renderWordView` load its word again. */
export function invalidateWordView() {
  currentView = {};
}

/**
 * Loads the word in the URL fragment from `dataSource`, and renders its view in `container`.
 * @returns {Promise<Function | undefined>} A function that renders the charts and loads any
 *   remaining uses, which the caller runs after the first paint.
 */
export async function renderWordView(container, dataSource) {
  const { word } = getHashParams();
  if (currentView.word === word) return currentView.syncWithHash();
  const header = [createViewLink({}, "← All words"), createElement("h1", { tabIndex: -1 }, word)];
  invalidateWordView();
  setChildren(container, header, createElement("p", { role: "status" }, "Searching…"));
  const response = await dataSource.loadWord(word);
  if (getHashParams().word !== word) return;
  if (response.error)
    return setChildren(container, header, createElement("p", { role: "alert" }, response.error));

  const wordData = decodeWordData(response);
  const [charts, renderCharts] = createWordCharts(wordData);
  const [mapSection, renderMap] = createUseMap(wordData);
  const differenceContainer = createElement("div", {});
  const patternContainer = createElement("div", {});
  const concordanceSection = createElement("section", { id: "lines" });
  const groups = listComparedGroups(wordData);
  const groupSelector = createElement("div", { className: "filters" });

  /** Renders the parts of the view that depend on the selected group. */
  function renderSelectedGroup() {
    wordData.selectedGroup = pickOrFirst(groups, getHashParams().group);
    const isGroupHeadline = (row) =>
      row.group === wordData.selectedGroup && row.group !== comparison.pooled;
    const groupHeadline =
      wordData.selectedGroup != null && wordData.headlines.find(isGroupHeadline);
    setChildren(
      differenceContainer,
      groupHeadline && createElement("p", {}, groupHeadline.line),
      wordData.selectedGroup != null && createDifferenceBlocks(wordData),
    );
    setChildren(patternContainer, createPatternSection(wordData));
  }

  /** Updates the selected group and the concordance from the URL fragment. */
  function syncWithHash() {
    const selectGroup = (group) => {
      updateHashParams({ group });
      renderSelectedGroup();
    };
    if (
      wordData.selectedGroup == null ||
      wordData.selectedGroup !== pickOrFirst(groups, getHashParams().group)
    ) {
      renderSelectedGroup();
      setChildren(
        groupSelector,
        createLabeledSelect(
          "Compare with the reference",
          listGroupOptions(groups),
          wordData.selectedGroup,
          selectGroup,
        ),
      );
    }
    if (wordData.hasSentences && wordData.uses.length)
      renderConcordance(concordanceSection, wordData, dataSource.createAllMatchesHint(word));
  }

  const tableContainer = createElement("div", {});
  /** Renders the tables of scores, frequencies and ratings, and returns their container. */
  function renderTables() {
    setChildren(
      tableContainer,
      createScoreSection(wordData),
      createFrequencySection(wordData),
      createRatingSection(wordData),
    );
    return tableContainer;
  }

  /** Replaces the sampled uses with all those in `remainder`, if the view is still displayed. */
  function applyRemainder(remainder) {
    if (remainder.error || !tableContainer.isConnected) return;
    Object.assign(wordData, decodeWordData(remainder), { selectedGroup: null });
    syncWithHash();
    renderTables();
  }

  syncWithHash();
  const isCompared = wordData.scores.length > 0;
  setChildren(
    container,
    header,
    createElement(
      "div",
      { id: "headline" },
      createHeadline(wordData),
      dataSource.createActions?.(wordData),
    ),
    wordData.uses.length > 0 && [charts, !isCompared && concordanceSection],
    differenceContainer.firstChild &&
      createSection(
        `How it differs from ${getGroupLabel(comparison.reference)}`,
        groupSelector,
        differenceContainer,
      ),
    patternContainer,
    mapSection,
    renderTables(),
    isCompared && concordanceSection,
  );
  currentView = { word, syncWithHash };
  return async () => {
    const remainderPromise = response.loadRemainder?.();
    await renderCharts();
    await new Promise((resolve) => setTimeout(resolve));
    await renderMap();
    if (container.hidden) invalidateWordView(); // the charts were rendered at zero width
    if (remainderPromise) applyRemainder(await remainderPromise);
  };
}

/**
 * Returns the groups that have `scores`, with the default group first. That is the overall group,
 * unless only single groups differ significantly; then it is the one with the lowest q-value.
 */
function listComparedGroups({ scores }) {
  const getQ = (row) => Math.min(row.q ?? 1, row.misfit_q ?? 1);
  const isSignificant = (row) => getQ(row) < comparison.level;
  const mostSignificant = scores.filter(isSignificant).sort((a, b) => getQ(a) - getQ(b))[0];
  const overall = scores.find((row) => row.group === comparison.overall);
  const defaultRow =
    overall && (isSignificant(overall) || !mostSignificant) ? overall : mostSignificant;
  const groups = comparison.compared.filter((name) => scores.some((row) => row.group === name));
  return [...new Set([defaultRow?.group ?? groups[0], ...groups])].filter((name) => name != null);
}

/** Returns the paragraphs that summarize a word's findings and its frequency. */
function createHeadline({ word, headlines, scores, rates }) {
  const lines = headlines.filter((row) => row.group == null).map((row) => row.line);
  if (!scores.length) {
    const singleGroupRates = rates.filter((row) => row.group !== comparison.pooled);
    const total = singleGroupRates.reduce((sum, row) => sum + row.count, 0);
    lines.push(`“${word}” has ${total ? formatCount(total, "uses") : "no use"} in the corpus.`);
    if (total) lines.push("It was not compared, so this says how often it is used, and not how.");
  }
  const getRate = (group) => [...rates, ...scores].find((row) => row.group === group)?.per_million;
  const groupRate = getRate(comparison.overall);
  const referenceRate = getRate(comparison.reference) ?? scores[0]?.reference_per_million;
  if (groupRate != null && referenceRate != null && groupRate + referenceRate > 0) {
    const formatRate = (rate) => formatMeasure(rate, comparison.columnDigits.per_million);
    const rateText = `${formatRate(groupRate)} times in ${getGroupLabel(comparison.overall)}, against ${formatRate(referenceRate)}`;
    lines.push(
      `In a million words it stands ${rateText} in ${getGroupLabel(comparison.reference)}.`,
    );
  }
  return lines.map((line) => createElement("p", {}, line));
}
