"""The allowlist of notes, and of the reasons for which texts are skipped.

A note is free text, and may quote any name. It is passed on only as far as it matches a template
here, with each name replaced. A note whose wording changes is withheld until its template does.
"""

import re
from collections import Counter
from collections.abc import Mapping

from lexiscope.comparison.corpus.repeated_passages import PASSAGE_NOTE
from lexiscope.comparison.design.nesting import (
    RETESTED_WITHOUT_CLUSTER,
    describe_nesting,
)
from lexiscope.comparison.design.skip_reasons import (
    CONFOUNDED_NOTE,
    CONFOUNDING_EXPLANATION,
    NO_TEST_NOTE,
)
from lexiscope.comparison.embedding import SENTENCE_ENCODER_NOTE
from lexiscope.comparison.inference.notes import WORD_NOTE_TEMPLATES
from lexiscope.comparison.transfer.l1_corpus import TOO_FEW_UNRELATED_NOTE
from lexiscope.comparison.word_choice.notes import WORD_CHOICE_NOTES
from lexiscope.output.redaction.aliases import Aliases

OTHER_REASON = "another reason"
_SKIP_REASONS = (
    "a line of a transcript outside any turn",
    "a revision of an earlier text",
    "a transcript without turns",
    "a turn of an interviewer or a bystander",
    "a word in another language",
    "an answer of under {count} words",
    "an editor's version",
    "an essay that was lost",
    "an utterance in another language",
    "an utterance marked [+ exc]",
    "another form of a text that was read",
    "documentation",
    "empty text",
    "file in an unknown format",
    "file of another kind",
    "filtered out",
    "JSON that is not JSON Lines",
    "name that the pattern does not fit",
    "no group",
    "prompt, tokenized copy or other file of TOEFL11",
    "sheet without texts",
    "table without a text column",
)
# A template matches the start of a note, so a longer one must precede its own prefix.
_TABLE_NOTES = (
    CONFOUNDED_NOTE,
    *WORD_NOTE_TEMPLATES.values(),
    *WORD_CHOICE_NOTES,
    RETESTED_WITHOUT_CLUSTER,
    NO_TEST_NOTE,
    f"no p: {TOO_FEW_UNRELATED_NOTE}",
    "a side does not use this word",
    "between like texts, the difference runs the other way",
    "left out of the curve: fewer than {count} words",
    "left out of the curve: too few {unit}",
    "no curve: these have a rare value, or none",
    "no finding: {count}% of the unrelated words have a greater pull",
    "no p: a side has fewer than {count} {unit}",
    "no p: fewer than {count} {unit} use it in the topics and texts that are tested",
    "no p: fewer than {count} {unit} use it",
    "no p: no word has enough {unit} and topics",
    "no p: the two sides do not overlap",
    "no score: each side uses the word in one context only",
    "no score: on one side the word stands only in sentences that others repeat",
    "no shift: no word has enough {unit} and topics in every group",
    "no word with a score is on every group's list",
    "rests on fewer than {count} {unit} on one side",
    "rests on the topic “{topic}”: {count} of the {count} uses in {groups}",
    "the equivalent has fewer than {count} uses",
    "the group does not use this word",
    "the reference does not use this word",
    "within topics, the difference runs the other way",
)
_RUN_NOTES = (
    "{count} uses have no vector: the model's tokenizer drops them.",
    "{count} marked uses were left out",
    "{input}: skipped {reasons}.",
    "{input}: not Unicode",
    "{input}: {count} of the texts {has} no author.",
    "{input}: {count} of the texts {has} no topic.",
    "{input}: {count} of the texts {has} characters that could not be decoded.",
    "For {groups}, there is too little text to tell a general difference from a word's own",
    "Left out as copies of another text in their group: {count}.",
    "Left out of the curve for having fewer than {count} words: {groups}.",
    "Marked uses left out for being in more than one group: {group_counts}.",
    "Most texts of one group have no topic, so topics were induced for all.",
    "Near-identical texts, counted as one unit with their drafts: {count}.",
    "No authors are named, so the unit is the text.",
    f"No p for {{groups}}: {CONFOUNDING_EXPLANATION}.",
    "No p for {groups}: it does not overlap with the reference",
    "No word is on every group's list, so there is no curve.",
    "Sentences left out as repeats of another, such as a prompt or a greeting: {count}.",
    "Texts left out for being in another language",
    "Texts left out for being in more than one group: {group_counts}.",
    "Texts of either side that {control} leaves out, for having no value or one that the other "
    "side lacks: {group_counts}.",
    "Texts that stand in more than one group: {count}.",
    "Texts without an author, each of which is a unit of its own: {count}.",
    describe_nesting("{column}"),
    "The groups have no sure order, so no trend is tested.",
    "There are no ratings.",
    "Topic is not controlled: a difference may be one of subject matter.",
    PASSAGE_NOTE,
    SENTENCE_ENCODER_NOTE,
)
_COUNT = r"\d+(?:,\d{3})*"
_SKIP_COUNT = rf"({_COUNT}) \((.*?)\)(?=, \d|$)"
_SKIP_REASON = re.compile("|".join(map(re.escape, _SKIP_REASONS)).replace(r"\{count\}", _COUNT))


class NoteRedactor:
    """A matcher of notes against the templates, which replaces names with `aliases`."""

    def __init__(self, aliases: Aliases) -> None:
        self._names = {"groups": aliases.groups, "input": aliases.inputs, "topic": aliases.topics}
        self._names["column"] = aliases.columns
        self._patterns = {slot: build_alternation(names) for slot, names in self._names.items()}
        group = f"(?:{self._patterns['groups']})"
        group_count = f"{_COUNT}(?: of {_COUNT})? (?:in|for) {group}"
        slots = self._patterns | {
            "count": _COUNT,
            "unit": "authors|texts",
            "has": "has|have",
            "control": "`control`|--control|“Hold constant”",  # Each listener has its own wording.
            "groups": f"{group}(?:, {group})*",
            "group_counts": f"{group_count}(?:, {group_count})*",
            "reasons": r".*\)",
        }
        self._templates: list[tuple[re.Pattern[str], list[str]]] = []
        for template in (*_TABLE_NOTES, *_RUN_NOTES):
            parts = re.split(r"\{(\w+)\}", template)  # Literal text alternates with slot names.
            pattern = "".join(
                f"({slots[part] if index % 2 else re.escape(part)})"
                for index, part in enumerate(parts)
            )
            self._templates.append((re.compile(pattern), parts))

    def redact_note(self, note: str) -> str | None:
        """Return the allowlisted start of `note` with aliases, or None if no template matches."""
        for pattern, parts in self._templates:
            if match := pattern.match(note):
                return "".join(
                    self._redact_slot(part, text) if index % 2 else part
                    for index, (part, text) in enumerate(zip(parts, match.groups(), strict=True))
                )
        return None

    def redact_notes(self, notes: list[str]) -> list[str]:
        """Return the allowlisted start of each of a run's `notes`, then a count of any withheld."""
        redacted = list(filter(None, map(self.redact_note, notes)))
        if withheld_count := len(notes) - len(redacted):
            redacted.append(
                f"Notes withheld because they may hold names: {withheld_count:,}. "
                "data/manifest.json has every note in full."
            )
        return redacted

    def _redact_slot(self, slot: str, text: str) -> str:
        """Return the `text` that matched the placeholder `slot`, with its names replaced.

        A skip reason that is not allowlisted becomes `OTHER_REASON`.
        """
        if slot == "reasons":
            counts = re.findall(_SKIP_COUNT, text)
            return ", ".join(f"{count} ({_redact_reason(reason)})" for count, reason in counts)
        if slot == "group_counts":
            pattern = f"( in | for )({self._patterns['groups']})"
            return re.sub(pattern, lambda match: match[1] + self._names["groups"][match[2]], text)
        if slot in self._names:
            return re.sub(self._patterns[slot], lambda name: self._names[slot][name[0]], text)
        return text


def redact_skip_counts(counts: Mapping[str, int]) -> dict[str, int]:
    """Return `counts` by reason, with those of undeclared reasons added up as `OTHER_REASON`."""
    redacted = Counter[str]()
    for reason, count in counts.items():
        redacted[_redact_reason(reason)] += count
    return dict(redacted)


def build_alternation(names: Mapping[str, str]) -> str:
    """Return a pattern for any key of `names`, which prefers the longest."""
    return "|".join(map(re.escape, sorted(filter(None, names), key=len, reverse=True))) or "(?!)"


def _redact_reason(reason: str) -> str:
    return reason if _SKIP_REASON.fullmatch(reason) else OTHER_REASON
