"""Shallow parsing: the kind of constituent that follows a use, from the tags of the next tokens."""

import re

import numpy as np
import polars as pl

from lexiscope.language import Language

MAX_CONSTITUENT_LENGTH = 7  # tokens
PRONOUN_CLAUSE, NOUN_PHRASE = "subject pronoun and verb", "noun phrase"
# One character per tag, so that a tag sequence can be matched by a regular expression.
_TAG_CODES = {
    **dict.fromkeys(("NOUN", "PROPN"), "N"),
    **dict.fromkeys(("DET", "PRON:poss"), "D"),
    **dict.fromkeys(("VERB:fin", "AUX:fin"), "F"),
    **dict.fromkeys(("VERB:inf", "VERB:ger", "VERB:part"), "V"),
    **dict.fromkeys(("ADP", "ADP:det"), "A"),
    **{"ADJ": "J", "ADV": "R", "NUM": "M"},
}
# Each pattern starts at the use's own last token. A word that can be inside a noun phrase is not
# followed by a new one unless that has a determiner: "many people are" has no clause after "many".
_NOUN_PHRASE_CODES = r"(?:.D+|[^NDJM])(?:R*[JM])*N+"
_CONSTITUENT_PATTERNS = {  # the first match applies
    PRONOUN_CLAUSE: re.compile(r"[^A]PR*F"),
    "noun subject and verb": re.compile(rf"(?!A){_NOUN_PHRASE_CODES}R*F"),
    NOUN_PHRASE: re.compile(_NOUN_PHRASE_CODES),
    "adjective phrase": re.compile(r"[FV]R*J++(?!N)"),
}


def encode_tags(language: Language) -> pl.Expr:
    """Return an expression for the code of each token's `tag`, or "P" for a subject pronoun."""
    codes = {tag: ord(code) for tag, code in _TAG_CODES.items()}
    tag = pl.col("tag")
    is_subject = (tag == "PRON") & pl.col("form").is_in(language.subject_pronouns.split())
    tag_code = tag.replace_strict(codes, default=ord("."))
    return pl.when(is_subject).then(ord("P")).otherwise(tag_code).cast(pl.UInt8)


def find_constituents(tag_codes: np.ndarray) -> tuple[pl.Series, np.ndarray]:
    """Return the name of the constituent after each use, and its token count: null and 0 if none.

    `tag_codes` (n_uses, 1 + MAX_CONSTITUENT_LENGTH) has the codes of each use's last token and of
    the tokens after it.
    """
    sequences = np.ascontiguousarray(tag_codes).view(f"S{tag_codes.shape[1]}").ravel()
    distinct, indices = np.unique(sequences, return_inverse=True)
    constituents = pl.DataFrame(
        [_match_constituent(sequence.decode()) for sequence in distinct],
        {"name": pl.String, "length": pl.Int64},
        orient="row",
    )[indices]
    return constituents["name"], constituents["length"].to_numpy()


def _match_constituent(sequence: str) -> tuple[str | None, int]:
    """Return the name and the token count of the constituent after the first code of `sequence`."""
    for name, pattern in _CONSTITUENT_PATTERNS.items():
        if match := pattern.match(sequence):
            return name, match.end() - 1
    return None, 0
