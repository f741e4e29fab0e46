/** @file One word's tables and uses, and the filters that select the uses behind each count. */

import { comparison, convertColumnsToRows } from "./embedded_data.js";

const TABLE_NAMES =
  "headlines lines contrasts patterns collocates cooccurring topics ratings examples substitutes rates traits";

/**
 * One occurrence of a word in its sentence.
 *
 * `start` and `end` are character offsets, and `first` and `last` are indices into `words`. Only
 * sampled uses have a `pattern` and the map coordinates `x` and `y`.
 */
class Use {
  constructor(corpus, sentenceIndex, columns, index) {
    this.corpus = corpus;
    this.sentenceIndex = sentenceIndex;
    this.start = columns.start[index];
    this.end = this.start + columns.length[index];
    this.first = columns.first[index];
    this.last = this.first + columns.further[index];
    this.traits = columns.traits[index];
    this.textIndex = corpus.sentences.text[sentenceIndex];
    this.group = corpus.texts.group[this.textIndex];
    this.topic = comparison.topicsAreGiven ? corpus.texts.topic[this.textIndex] : null;
    this.sampled = false;
    this.pooled = this.pattern = this.x = this.y = null;
  }

  get sentence() {
    return this.corpus.sentences.sentence[this.sentenceIndex];
  }

  get author() {
    return this.corpus.texts.author[this.textIndex];
  }

  get source() {
    return this.corpus.texts.source[this.textIndex];
  }

  /** The words of the sentence, in the normalized form in which they are counted. */
  get words() {
    return (this.corpus.sentences.words[this.sentenceIndex] ?? "").split(" ");
  }

  /** Returns whether the word at `index` is within the collocation window of this use. */
  isInWindow(index) {
    const distance = index < this.first ? this.first - index : index - this.last;
    return this.first != null && distance > 0 && distance <= comparison.reach;
  }
}

/**
 * Decodes a word's columnar JSON into an object with the rows of each table and its `uses`.
 *
 * `corpus` is null if the page has no sentences.
 */
export function decodeWordData({ tables, sentences: corpus, scores }) {
  const rowsByTable = Object.fromEntries(
    TABLE_NAMES.split(" ").map((name) => [name, convertColumnsToRows(tables[name])]),
  );
  let sentenceIndex = 0;
  const uses = (tables.uses?.step ?? []).map((step, index) => {
    sentenceIndex += step;
    return new Use(corpus, sentenceIndex, tables.uses, index);
  });
  for (const { at: index, group, topic, ...otherFields } of convertColumnsToRows(tables.sample)) {
    const sampleFields = { sampled: true, group: comparison.allGroups[group], ...otherFields };
    if (corpus)
      Object.assign(uses[index], sampleFields, { topic: comparison.topicNames[topic] || null });
    else uses.push(sampleFields);
  }
  const { word } = tables;
  return {
    ...rowsByTable,
    word,
    scores: scores ? convertColumnsToRows(scores) : (comparison.byWord.get(word) ?? []),
    uses,
    hasSentences: Boolean(corpus),
    hasFullCorpus: Boolean(corpus?.whole),
    usesByGroup: new Map(), // the two maps are caches for counts.js
    collocateCountsByGroup: new Map(),
  };
}

/**
 * Returns the uses in `wordData` that match the URL parameters in `params`.
 * @param {object} params May have `of` ("sample" for the sampled uses only), `in` (a group), `with`
 *   ("feature:value"), `pattern` and `topic`.
 */
export function filterUses(wordData, params) {
  const { of: scope, in: group, pattern, topic } = params;
  const isSample = scope === "sample";
  const isInPooledGroup = (use) => (isSample ? use.pooled : use.group !== comparison.reference);
  const hasFeature = createFeaturePredicate(wordData, params.with);
  return wordData.uses.filter(
    (use) =>
      (!isSample || use.sampled) &&
      (group == null ||
        (group === comparison.pooled ? isInPooledGroup(use) : use.group === group)) &&
      (pattern == null || use.pattern === Number(pattern)) &&
      (topic == null || use.topic === topic) &&
      hasFeature(use),
  );
}

/** Splits "feature:value" at its first colon, and returns the feature and the value. */
export const parseFeatureFilter = (featureFilter) => featureFilter.split(/:(.*)/s, 2);

/** Returns a predicate that tests a use for `featureFilter`, or accepts any use if that is null. */
function createFeaturePredicate({ traits }, featureFilter) {
  if (featureFilter == null) return () => true;
  const [feature, value] = parseFeatureFilter(featureFilter);
  if (feature === "collocate") {
    return (use) => use.words.some((word, index) => word === value && use.isInWindow(index));
  }
  if (feature === "sentence") return (use) => use.words.includes(value);
  const traitIndex = traits.findIndex(
    (trait) => trait.feature === feature && trait.value === value,
  );
  return (use) => use.traits.includes(traitIndex);
}

/**
 * Returns the `left` context, the `match` and the `right` context of a use. Its offsets count code
 * points, whereas JavaScript's strings count UTF-16 code units.
 */
export function splitAtMatch({ sentence, start, end }) {
  const characters = Array.from(sentence);
  const sliceText = (from, to) => characters.slice(from, to).join("");
  return { left: sliceText(0, start), match: sliceText(start, end), right: sliceText(end) };
}

/** Returns the author and the source of `use`, separated by a comma. */
export const formatOrigin = (use) => [use.author, use.source].filter(Boolean).join(", ");
