"""Formatting of options as command-line arguments, and of their names in messages."""

import re
from collections.abc import Callable

from lexiscope.options.base import Options, normalize_label_lists, to_tuple
from lexiscope.options.labels import NamedLabels, escape_label


def collect_option_names(options_type: type[Options] = Options) -> set[str]:
    """Return the name of every option that `options_type` or a subclass of it declares."""
    names = set() if options_type is Options else set(options_type.get_declarations())
    return names.union(*map(collect_option_names, options_type.__subclasses__()))


def replace_option_references(message: str, format_option: Callable[[str, object], str]) -> str:
    """Replace each `name` or `name=value` between backticks with `format_option(name, value)`."""
    pattern = rf"`({'|'.join(collect_option_names())})(?:='?([^`]*?)'?)?`"
    booleans = {"True": True, "False": False}
    return re.sub(
        pattern, lambda match: format_option(match[1], booleans.get(match[2], match[2])), message
    )


def format_flag(name: str, value: object) -> list[str]:
    """Return the command-line arguments that set the option `name` to a single `value`."""
    name = name.replace("_", "-")
    if value is False:
        return ["--unpaired" if name == "paired" else f"--no-{name}"]
    return [f"--{name}"] if value is None or value is True else [f"--{name}", str(value)]


def format_flags(name: str, value: object) -> list[str]:
    """Return the command-line arguments that mean the same as the keyword `name=value`."""
    items = normalize_label_lists(value) if name in ("where", "merge") else to_tuple(value)
    texts = (
        text
        for item in items
        for text in (
            [f"{escape_label(item.name)}={escape_label(label)}" for label in item.labels]
            if isinstance(item, NamedLabels)
            else [item]
        )
    )
    return [argument for text in texts for argument in format_flag(name, text)]
