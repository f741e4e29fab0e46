/** @file The card of the words that the model expects in the place of one word. */

import { createCountTable, extractSideCounts } from "./counts.js";
import { createAside, createElement } from "./dom.js";

const KIND_LABELS = { form: " (another form: grammar)", word: " (another word: vocabulary)" };

/** Returns a card with the counts of each substitute in the selected group, or false if none. */
export function createSubstituteCard(wordData) {
  const items = wordData.substitutes
    .filter((row) => row.group === wordData.selectedGroup && row.uses > 0)
    .map((row) => ({
      label: `“${row.substitute}”${KIND_LABELS[row.kind] ?? ""}`,
      params: { with: `substitute:${row.substitute}` },
      sideCounts: [
        row.reference_of_uses > 0 && extractSideCounts(row, "reference_"),
        extractSideCounts(row),
      ],
    }));
  const heading = `Where “${wordData.word}” fits badly, the model expects:`;
  return (
    items.length > 0 &&
    createElement(
      "div",
      { id: "substitutes", className: "card" },
      createElement("p", {}, createElement("b", {}, heading)),
      createCountTable(wordData, "substitutes", "substitute", items),
      createAside("This is an expectation over many uses. Any one of them may be correct."),
    )
  );
}
