"""Normalization of equivalent spellings to the one form that is counted and that models receive.

A learner's misspellings are data, and are preserved.
"""

import unicodedata
from functools import cache, partial

import polars as pl
import regex

from lexiscope.language.definition import UNKNOWN_LANGUAGE, Language
from lexiscope.language.normalization.conventions import (
    build_compound_rules,
    build_reduced_form_rules,
)
from lexiscope.language.normalization.placeholders import PLACEHOLDER_RULE
from lexiscope.language.normalization.repair import build_repair_rules
from lexiscope.language.normalization.rewriting import (
    Match,
    RewriteRule,
    RewrittenTexts,
    rewrite_texts,
)
from lexiscope.language.normalization.truecasing import build_all_caps_rule, build_truecasing_rule

_APOSTROPHES, _QUOTES = "’‘‛ʼʻʹ′´`＇｀\x91\x92", "“”„‟″\x93\x94"
# Soft hyphen, zero-width space, direction marks, word joiner and byte-order mark. The
# zero-width joiners are preserved: they are part of Persian and Indic spelling.
_INVISIBLE = "[\xad\u200b\u200e\u200f\u2060\ufeff]"
_ASCII_PUNCTUATION = (
    dict.fromkeys(_APOSTROPHES, "'") | dict.fromkeys(_QUOTES, '"') | {"‐": "-", "‑": "-"}
)
_TYPOGRAPHIC_PUNCTUATION = f"[{''.join(_ASCII_PUNCTUATION)}]"
# Footnote marks, fractions and ™ are excluded: NFKC would make them part of the preceding word.
_NFKC_CANDIDATE = r"[\p{NFKC_QC=N}--[\p{No}\p{Sk}™℠№]]\p{M}*+|\P{M}?[\p{M}\p{NFKC_QC=M}]++"

# For each script: the letters that look like Latin letters, and those Latin letters.
_HOMOGLYPHS = {
    "Cyrillic": ("аеорсухіјѕԁһԛԝАВЕКМНОРСТХІЈЅУ", "aeopcyxijsdhqwABEKMHOPCTXIJSY"),
    "Greek": ("οΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "oABEZHIKMNOPTYX"),
}
_NON_LATIN, _LATIN = ("".join(letters) for letters in zip(*_HOMOGLYPHS.values(), strict=True))
_TRANSLATION_TABLES = {
    "Latin": str.maketrans(_NON_LATIN + "ναικρ", _LATIN + "vaikp"),
    **{
        script: str.maketrans(latin, script_letters)
        for script, (script_letters, latin) in _HOMOGLYPHS.items()
    },
}
_DISTINCTIVE_LETTERS = {
    name: regex.compile(rf"(?V1)[\p{{{name}}}--[{_NON_LATIN}{_LATIN}]]")
    for name in _TRANSLATION_TABLES
}

# The spaces that a tokenizer adds and a writer does not.
_TOKENIZER_SPACE = r"""[ ](?=[,.;:!?%)\]»]++(?:[ "']|$))|(?<=[(\[«])[ ]"""
_SPACED_QUOTATION = r'(?<=(?<!\S)") (?=[^"]{0,300} "(?!\w))|(?<=(?<!\S)"[^"]{1,300}) (?="(?!\w))'


def normalize_texts(
    texts: pl.Series, language: Language, *, truecase: bool = False
) -> RewrittenTexts:
    """Return `texts` repaired and normalized, with the mapping to and from their original offsets.

    Placeholders and extra spaces are removed, listed compounds are hyphenated, reduced forms are
    expanded, and words in all caps are truecased. If `truecase`, all other words are truecased too.
    """
    return rewrite_texts(
        texts,
        (*_build_normalization_rules(language), *[build_truecasing_rule(language)] * truecase),
    )


def normalize_characters(text: str, language: Language = UNKNOWN_LANGUAGE) -> str:
    """Return `text` with normalized quotes, ligatures, homoglyphs and spaces. Case is unchanged.

    Invisible characters are removed, most compatibility characters become NFKC, and each run of
    whitespace, including line breaks, becomes one space or is stripped at either end.
    """
    if not text.isascii() or "`" in text:
        for rule in _build_character_rules(language):
            text = rule.apply(text)
    return " ".join(text.split())


def normalize_word(word: str, language: Language = UNKNOWN_LANGUAGE) -> str:
    """Return the form under which `word` is counted: with normalized characters, in lower case."""
    return language.lower(normalize_characters(word, language))


@cache
def _build_normalization_rules(language: Language) -> tuple[RewriteRule, ...]:
    """Return the rules of `normalize_texts` for `language`, in the order of application."""
    extra_space_pattern = language.extra_space_pattern
    return (
        *build_repair_rules(language),
        *_build_character_rules(language),
        # An apostrophe that was lost in decoding.
        RewriteRule("\ufffd", r"(?<=\p{L})\ufffd(?=(?:[stmd]|re|ve|ll)\b)", "'"),
        PLACEHOLDER_RULE,
        RewriteRule(r"[^\S ]|  |[\x1c-\x1f]", r"[\s\x1c-\x1f]{2,}|[[\s\x1c-\x1f]--[ ]]", " "),
        RewriteRule("^ | $", "^ | $", ""),
        *(
            [RewriteRule(r" '|' |(?i: (?:n't|[nt]a\b)|m me)", f"(?i){extra_space_pattern}", "")]
            if extra_space_pattern
            else []
        ),
        RewriteRule(r" [,.;:!?%)\]»]|[(\[«] ", _TOKENIZER_SPACE, ""),
        RewriteRule('(?:^| )" ', _SPACED_QUOTATION, ""),
        *build_compound_rules(language),
        build_all_caps_rule(language),
        *build_reduced_form_rules(language),
    )


@cache
def _build_character_rules(language: Language) -> tuple[RewriteRule, ...]:
    """Return the rules of `normalize_characters` for `language`, in the order of application."""
    script = language.script
    other_script_pattern = r"\p{Latin}" if script in _HOMOGLYPHS else r"[\p{Cyrillic}\p{Greek}]"
    return (
        RewriteRule(_INVISIBLE, f"{_INVISIBLE}+", ""),
        RewriteRule(
            _TYPOGRAPHIC_PUNCTUATION,
            _TYPOGRAPHIC_PUNCTUATION,
            lambda mark: _ASCII_PUNCTUATION[mark[0]],
        ),
        RewriteRule(
            r"[^\x00-\x7fÀ-ÿ]", _NFKC_CANDIDATE, lambda form: unicodedata.normalize("NFKC", form[0])
        ),
        RewriteRule(other_script_pattern, r"\p{L}++", partial(_replace_homoglyphs, script)),
    )


def _replace_homoglyphs(default_script: str, word: Match) -> str:
    """Return the text of `word` with its homoglyphs converted to the word's script.

    The letters that have no homoglyph determine the script. If there are none, it is
    `default_script`. A word that mixes Latin and Greek is usually Latin. A word in any script but
    Latin and `default_script`, or in another mix, is unchanged.
    """
    if word[0].isascii() and default_script not in _HOMOGLYPHS:
        return word[0]
    scripts = [
        name for name, distinctive in _DISTINCTIVE_LETTERS.items() if distinctive.search(word[0])
    ] or [default_script]
    # A mixed word is Latin, unless it starts with a distinctively Greek letter, as κB does.
    if scripts == ["Latin", "Greek"] and not _DISTINCTIVE_LETTERS["Greek"].match(word[0]):
        scripts = ["Latin"]
    # Latin letters in a Greek word are homoglyphs only if the language's script is Greek.
    is_unambiguous = scripts in (["Latin"], [default_script])
    return word[0].translate(_TRANSLATION_TABLES.get(scripts[0], {})) if is_unambiguous else word[0]
