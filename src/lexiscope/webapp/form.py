"""The form fields that the option declarations define, and the assignment of errors to them."""

from dataclasses import MISSING
from typing import Any

from pydantic import BaseModel, TypeAdapter

from lexiscope.errors import LexiscopeError
from lexiscope.options import CompareOptions, Options, RateOptions
from lexiscope.options.formatting import replace_option_references

OPTIONS_BY_FUNCTION: dict[str, type[Options]] = {"compare": CompareOptions, "rate": RateOptions}
# The options that take a file. A page assigns one to an upload as its role, and never sends a path.
FILE_ROLES = ("metadata", "words", "ignore", "first_language", "equivalents")
_LABELS_BY_OPTION = {
    name: option.label
    for options_class in OPTIONS_BY_FUNCTION.values()
    for name, (*_, option) in options_class.get_declarations().items()
    if option.label
}


class Problem(BaseModel):
    """An error message for the user, with the option of the form field that displays it, if any."""

    message: str
    field: str | None = None


def describe_form_fields(function_name: str) -> dict[str, dict[str, Any]]:
    """Return the JSON description of each labeled option of `function_name`, by option name."""
    return {
        name: {
            "label": option.label,
            "help": option.help,
            "choices": option.choices,
            "default": None if default is MISSING else default,
            "minimum": option.minimum,
            "isBoolean": annotation in (bool, bool | None),
            "isRole": name in FILE_ROLES,
        }
        for name, (annotation, default, option) in OPTIONS_BY_FUNCTION[function_name]
        .get_declarations()
        .items()
        if option.label
    }


def validate_choices(function_name: str, choices: dict[str, Any]) -> None:
    """Raise `ValueError` if `choices` has an option without a form field, or a mistyped value.

    An option in `FILE_ROLES` is rejected too, since a page must not send a path.
    """
    declarations = OPTIONS_BY_FUNCTION[function_name].get_declarations()
    for name, value in choices.items():
        if name not in describe_form_fields(function_name) or name in FILE_ROLES:
            raise ValueError(f"The form has no field {name!r}")
        annotation, _, option = declarations[name]
        if option.item_type:
            annotation = dict[str, list[str]] if name in ("merge", "where") else list[str]
        TypeAdapter(annotation).validate_python(value, strict=True)


def replace_keywords_with_labels(message: str) -> str:
    """Return `message` with each option between backticks replaced by its field's label."""

    def format_reference(name: str, value: object) -> str:
        label = f"“{_LABELS_BY_OPTION.get(name, name.replace('_', ' '))}”"
        displayed_value = {True: "yes", False: "no"}[value] if isinstance(value, bool) else value
        return label if value is None else f"{label} set to {displayed_value}"

    return replace_option_references(message, format_reference)


def create_problem(error: LexiscopeError) -> Problem:
    """Return `error` as a problem of the first of its options that has a form field, if any.

    If `error` wraps another error, the options of that one are considered next.
    """
    cause: BaseException | None = error
    while isinstance(cause, LexiscopeError):
        for name in cause.option_names:
            if name in _LABELS_BY_OPTION:
                return Problem(message=str(error), field=name)
        cause = cause.__cause__
    return Problem(message=str(error))
