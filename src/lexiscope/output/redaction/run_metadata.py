"""The allowlist of metadata fields. `run.json` and the report without quotes have only these."""

import codecs
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from lexiscope.comparison.results import ComparisonResults
from lexiscope.comparison.run_metadata import EncoderMetadata, RunMetadata
from lexiscope.output.redaction.aliases import WITHHELD, Aliases, AliasMap, build_aliases
from lexiscope.output.redaction.generic_names import is_generic_column
from lexiscope.output.redaction.notes import NoteRedactor, build_alternation, redact_skip_counts
from lexiscope.output.text.formatting import format_list
from lexiscope.ratings import list_shipped_raters

LOCAL_MODEL, TRAINED_RATER = "a local model", "a rating model of our own"

# A rule is a function of a field's JSON value, or the rules of an object's own fields.
type Rule = Callable[[Any], Any] | dict[str, Rule]


def build_public_run_json(results: ComparisonResults) -> dict[str, Any]:
    """Return the content of `run.json`. Word lists may hold names, so it has their lengths."""
    fields = _redact_fields(results.record, build_aliases(results, is_strict=True))
    for name in ("words", "ignore", "also"):
        words = fields["settings"][name]
        fields["settings"][name] = None if words is None else len(words)
    return fields


def redact_run_metadata(run: RunMetadata, aliases: Aliases) -> RunMetadata:
    """Return `run` with only its allowlisted fields, and every other field at its default.

    Names are replaced with `aliases` or withheld, and `methods` becomes `run.redacted_methods`.
    """
    fields = _redact_fields(run, aliases)
    fields["settings"]["reading"] = {}  # Its placeholders are not valid options.
    return RunMetadata.model_validate(fields)


def _redact_fields(run: RunMetadata, aliases: Aliases) -> dict[str, Any]:
    """Return the allowlisted fields of `run` as JSON values, with `aliases` for names."""
    fields: dict[str, Any] = _apply_rule(_build_rules(run, aliases), run.model_dump(mode="json"))
    return fields


def _apply_rule(rule: Rule, value: Any) -> Any:
    """Apply `rule` to `value`, or to each item of a list of objects. Null stays null.

    If `rule` is a dictionary, the fields that it lacks are dropped.
    """
    if value is None:
        return None
    if callable(rule):
        return rule(value)
    if isinstance(value, list):
        return [_apply_rule(rule, item) for item in value]
    return {name: _apply_rule(rule[name], item) for name, item in value.items() if name in rule}


def _build_rules(run: RunMetadata, aliases: Aliases) -> dict[str, Rule]:
    """Return the redaction rule of each allowlisted field of `run`, nested as the fields are."""

    def redact_column(name: str) -> str:
        return aliases.columns.get(name, name if is_generic_column(name) else WITHHELD)

    group, column = _make_name_rule(aliases.groups), partial(_map_names, redact_column)
    group_or_value = _make_name_rule(aliases.groups | aliases.by_values)
    value = _make_name_rule(aliases.by_values)
    model = get_public_model(run.encoder)
    inputs: Rule = {
        **_allow_fields("format sha256 texts metadata_sha256"),
        "name": _make_name_rule(aliases.inputs),
        "columns": dict.fromkeys(("text", "group", "author", "topic"), column),
        "skipped": redact_skip_counts,
    }
    settings: Rule = {
        **_allow_fields("keep_all paired method top lemma max_uses seed window lang least_uses"),
        **_allow_fields("explain"),
        **dict.fromkeys(("words", "ignore", "also"), _withhold_value),
        "control": column,
        "by": column,
        "reference": lambda _: group(run.design.reference),
        "rater": get_public_rater,
        "reading": {
            "encoding": _get_codec_name,
            **dict.fromkeys(("text", "group", "author", "topic", "target", "index", "key"), column),
            **dict.fromkeys(("sheet", "where", "format", "pattern"), _withhold_value),
            **dict.fromkeys(("metadata", "merge", "order"), _withhold_value),
        },
        "encoder": {
            **_allow_fields("precision device layers pooling each_layer"),
            "model": lambda _: model,
            "ray": _withhold_value,
        },
    }
    design: Rule = {
        **_allow_fields("pooled common_words threshold duplicate_texts repeated_sentences marked"),
        **_allow_fields("unit topics tests_own"),
        **dict.fromkeys(("reference", "groups", "levels", "too_small"), group),
        **dict.fromkeys(("confounded", "balanced", "unmatched"), group),
        "foreign_texts": lambda counts: {group(name): count for name, count in counts.items()},
        "topic_names": _make_name_rule(aliases.topics),
        "controls": column,
        "nested": column,
        "by": column,
        "subgroups": lambda subgroups: {
            group(name): [group(level), value(by)] for name, (level, by) in subgroups.items()
        },
    }
    return {
        **_allow_fields("created versions work"),
        "settings": settings,
        "encoder": {
            **_allow_fields(
                "evened_case sense_model misfit_probe revision conversion runtime device"
            ),
            **_allow_fields("precision int8_max layers each_layer pooling"),
            "model": lambda _: model,
            "folder": _withhold_value,
        },
        "rater": get_public_rater,
        "inputs": inputs,
        "design": design,
        "transfer": {
            **_allow_fields("lang"),
            "inputs": inputs,
            "speakers": group_or_value,
            "others": group_or_value,
        },
        "notes": NoteRedactor(aliases).redact_notes,
        "methods": lambda _: run.redacted_methods,
    }


def _allow_fields(names: str) -> dict[str, Rule]:
    """Return rules that pass on the fields `names`, which hold numbers or our own labels."""
    return dict.fromkeys(names.split(), lambda value: value)


def _withhold_value(value: Any) -> Any:
    """Return the placeholder for `value`, or a list of one per item if it is a collection."""
    return [WITHHELD] * len(value) if isinstance(value, list | dict) else WITHHELD


def _make_name_rule(aliases: AliasMap) -> Callable[[Any], Any]:
    """Return a rule that replaces a name or a list of names, and withholds any not in `aliases`."""
    return partial(_map_names, lambda name: aliases.get(name, WITHHELD))


def _map_names(get_alias: Callable[[str], str], names: str | list[str]) -> str | list[str]:
    return get_alias(names) if isinstance(names, str) else list(map(get_alias, names))


def get_public_model(encoder: EncoderMetadata) -> str:
    """Return the model name of `encoder`, or `LOCAL_MODEL` if it came from a directory.

    A local model has a checksum as its revision, and its directory's name, which may be private.
    """
    return LOCAL_MODEL if encoder.revision.startswith("sha256:") else encoder.model


def _get_codec_name(encoding: str) -> str:
    """Return the canonical name of the codec `encoding`, or the placeholder if there is none.

    The option is not validated unless a text file is read, so it may hold any text.
    """
    try:
        return codecs.lookup(encoding).name
    except LookupError:
        return WITHHELD


def get_public_rater(name: str) -> str:
    """Return the rater's `name` if it is built in, and otherwise `TRAINED_RATER`."""
    return name if name in ("none", *list_shipped_raters()) else TRAINED_RATER


def replace_method_names(run: RunMetadata, aliases: Aliases) -> str:
    """Return the stored methods paragraph with aliases where it lists groups or quotes a name."""
    design = run.design
    names = aliases.columns | aliases.groups
    phrases = {f"“{name}”": f"“{alias}”" for name, alias in names.items()}
    lists = (design.groups, design.too_small, design.confounded, design.balanced, design.unmatched)
    for groups in filter(None, lists):
        renamed = [aliases.groups[name] for name in groups]
        for context in ("({})", "For {} ", "For {},"):
            phrases[context.format(format_list(groups))] = context.format(format_list(renamed))
    return re.sub(build_alternation(phrases), lambda match: phrases[match[0]], run.methods)
