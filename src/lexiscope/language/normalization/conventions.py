"""Normalization of transcription and spelling conventions: reduced forms and compounds' hyphens.

One transcriber writes "wanna" and "part-time" where another writes "want to" and "part time". The
uses of "want" and "part" must not depend on that choice.
"""

from functools import cache, partial

import regex

from lexiscope.language.definition import Language
from lexiscope.language.normalization.rewriting import Match, RewriteRule, Segments


@cache
def build_compound_rules(language: Language) -> tuple[RewriteRule, ...]:
    """Return the rule that hyphenates the `hyphenated_compounds` of `language`, if it has any."""
    if not language.hyphenated_compounds:
        return ()
    compounds = "|".join(language.hyphenated_compounds.split()).replace("-", "[ -]")
    return (
        RewriteRule(
            f"(?i){compounds}",
            rf"(?i)(?<![\w'-])(?:{compounds})\b",
            lambda compound: compound[0].replace(" ", "-"),
        ),
    )


def normalize_compounds(text: str, language: Language) -> str:
    """Return `text` with its compounds spelled as they are counted."""
    for rule in build_compound_rules(language):
        text = rule.apply(text)
    return text


def build_reduced_form_rules(language: Language) -> tuple[RewriteRule, ...]:
    """Return the rule that expands the `reduced_forms` of `language`, if it has any."""
    expansions = {
        parts.replace(" ", ""): list(zip(parts.split(), words.split(), strict=True))
        for parts, words in language.reduced_forms.items()
    }
    if not expansions:
        return ()
    forms = "|".join(map(regex.escape, expansions))
    expand = partial(_expand_reduced_form, language, expansions)
    return (RewriteRule(f"(?i){forms}", rf"(?<![\w-])(?ai:{forms})(?![\w-])", expand),)


def _expand_reduced_form(
    language: Language, expansions: dict[str, list[tuple[str, str]]], form: Match
) -> Segments:
    """Return a segment for each word of `form`, so that each maps to its own part of the text."""
    (part, word), *other_parts = expansions[language.lower(form[0])]
    is_capitalized = form[0].lstrip("'")[0].isupper()
    segments = [(len(part), language.capitalize(word) if is_capitalized else word)]
    for part, word in other_parts:
        segments += [(0, "" if "'" in word else " "), (len(part), word)]  # a clitic stays attached
    return segments
