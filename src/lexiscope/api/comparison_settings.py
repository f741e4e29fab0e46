"""Conversion of the options of `compare` or `inspect` to a comparison's `Settings`."""

import os
from typing import Any, TypeIs

from lexiscope.comparison.methods import METHODS
from lexiscope.comparison.settings import DEFAULT_TOP, Settings
from lexiscope.encoding import get_default_model
from lexiscope.errors import InputError
from lexiscope.inputs.word_lists import read_word_list
from lexiscope.options import CompareOptions, InspectOptions, PathLike, ReadingOptions


def check_comparison_options(options: CompareOptions | InspectOptions) -> None:
    """Raise `InputError` if `options` combines options that exclude each other."""
    if options.top is not None and options.words is not None:
        raise InputError("Give `top` or `words`, not both.")
    for name in () if METHODS[options.method].runs_tests else ("control", "first_language"):
        if getattr(options, name, None):
            raise InputError(
                f"`{name}` needs a `method` that tests, such as robust, not {options.method!r}."
            )


def choose_default_model(options: CompareOptions | InspectOptions, lang: str) -> str:
    """Return the encoder for texts in the language `lang`, if `options` names none.

    It is DistilBERT for a method that tests word choice. It is BERT for the other methods, for a
    transfer analysis, and with `layers` or `each_layer`, whose numbers refer to BERT's twelve.
    """
    needs_bert = getattr(options, "layers", None) is not None or any(
        getattr(options, name, None) for name in ("each_layer", "first_language")
    )
    distilled = METHODS[options.method].tests_word_choice and not needs_bert
    return get_default_model(lang, distilled=distilled)


def build_settings(options: CompareOptions | InspectOptions, **other_fields: Any) -> Settings:
    """Return `Settings` with the defaults filled in, the word lists read, and `other_fields` set.

    An explicit `max_uses` also sets `least_uses`. Raise `InputError` if `words` has no entries.
    """
    words = None if options.words is None else _read_entries(options.words, options)
    if words == ():
        raise InputError("The list of `words` is empty.")
    return Settings.from_options(
        options,
        reference=str(options.reference),
        top=options.top or DEFAULT_TOP,
        words=words,
        ignore=() if options.ignore is None else _read_entries(options.ignore, options),
        max_uses=options.max_uses or METHODS[options.method].max_uses,
        least_uses=options.max_uses or METHODS[options.method].min_uses,
        rater=options.rater and str(options.rater),
        reading=ReadingOptions.from_options(options),
        **other_fields,
    )


def is_path(value: Any) -> TypeIs[PathLike]:
    """Return whether `value` is a string or a path, as opposed to a list or a frame."""
    return isinstance(value, str | os.PathLike)


def _read_entries(words: Any, options: ReadingOptions) -> tuple[str, ...]:
    """Return the non-blank entries of `words`, which is a file's path or an iterable."""
    entries = read_word_list(words, options.encoding) if is_path(words) else map(str, words)
    return tuple(filter(str.strip, entries))
