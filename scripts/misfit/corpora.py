"""Read the corrected learner corpora, in a training and a held-out half, and the edited prose."""

import gzip
import os
import re
import zlib
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path
from typing import NamedTuple

import polars as pl

DATA_DIRECTORY = Path(os.environ["LEXISCOPE_DATA"])
CORPUS_LANGUAGES = {
    "realec": "en",
    "jfleg": "en",
    "cowsl2h": "es",
    "falko_merlin": "de",
    "merlin": "it",
}
_ATTACHES_LEFT = re.compile(r"[.,;:!?)%]+|n't|'(?:s|re|ve|ll|d|m)")
_TOKEN = re.compile(r"\w+(?:['’]\w+)?|\S")


class Token(NamedTuple):
    """A word or mark, with its label."""

    text: str
    is_replaced: bool = False  # by a teacher, or by a synthetic error
    replacement: str | None = None  # the teacher's, if that is known and is one word
    id: int | None = None  # identifies the token in an altered copy of its sentence


class CorrectedText(NamedTuple):
    """A learner's sentence or essay."""

    writer: str  # the sentence itself, in a corpus that names no writers
    tokens: list[Token]
    corrected: list[str] | None  # None if the corpus only marks the errors


def join_tokens(texts: list[str]) -> tuple[str, list[int]]:
    """Return the text that the tokens `texts` form, and the offset of each token in it."""
    joined, offsets = "", []
    for text in texts:
        is_attached = _ATTACHES_LEFT.fullmatch(text) or re.search(r"(?:^|[(¿¡]|\w')$", joined[-2:])
        joined += "" if is_attached else " "
        offsets.append(len(joined))
        joined += text
    return joined, offsets


def compute_hash_bit(text: str, bit: int) -> bool:
    """Return one `bit` of a stable hash of `text`, by which the corpora are halved."""
    return bool(zlib.crc32(text.encode()) >> bit & 1)


def read_corrected_half(corpus: str, *, held_out: bool) -> list[CorrectedText]:
    """Return the texts of one half of the writers of `corpus`, a key of `CORPUS_LANGUAGES`."""
    return [text for text in _read_corpus(corpus) if compute_hash_bit(text.writer, 0) == held_out]


def read_edited_sentences() -> list[list[Token]]:
    """Return the English sentences of MAGPIE and CompLex, without those from the Bible."""
    idioms = pl.read_csv(DATA_DIRECTORY / "ratings/magpie.csv")["sentence"]
    complex_path = DATA_DIRECTORY / "ratings/complex/lcp_single_train.tsv"
    rows = pl.read_csv(complex_path, separator="\t", quote_char=None)
    formal = rows.filter(pl.col("corpus") != "bible")["sentence"].unique().sort().gather_every(2)
    return [tokenize(sentence) for sentence in (*idioms.unique().sort(), *formal)]


def tokenize(text: str) -> list[Token]:
    """Return the unlabelled words and marks of `text`."""
    return list(map(Token, _TOKEN.findall(text)))


@cache
def _read_corpus(corpus: str) -> list[CorrectedText]:
    directory = DATA_DIRECTORY / "corrections"
    match corpus:
        case "realec":
            return list(_read_marked_tokens(directory / "en_realec.tsv"))
        case "merlin":
            return list(_read_marked_tokens(directory / "it_merlin.tsv"))
        case "falko_merlin":
            return list(_read_m2(directory / "de_falko_merlin.m2.gz"))
        case "jfleg":
            rows = pl.read_csv(directory / "en_jfleg.csv").select("sentence", "corrected_1").rows()
            return [_align_rewrite(text, text.split(), rewrite.split()) for text, rewrite in rows]
    essays = pl.read_csv(directory / "cowsl2h.csv.gz", infer_schema=False)
    return [
        _align_rewrite(writer, _TOKEN.findall(essay), _TOKEN.findall(rewrite))
        for writer, essay, rewrite in essays.select("id", "essay", "corrected").drop_nulls().rows()
    ]


def _read_marked_tokens(path: Path) -> Iterator[CorrectedText]:
    """Yield the sentences of a MultiGED file, in which "i" marks an incorrect token."""
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        rows = [line.split("\t") for line in block.split("\n") if "\t" in line]
        tokens = [Token(text.replace('\\"', '"'), label == "i") for text, label in rows]
        yield CorrectedText(join_tokens([token.text for token in tokens])[0], tokens, None)


def _read_m2(path: Path) -> Iterator[CorrectedText]:
    """Yield the sentences of a gzipped M2 file, with its edits applied."""
    for block in gzip.decompress(path.read_bytes()).decode().strip().split("\n\n"):
        source, *edits = block.split("\n")
        words = source.split()[1:]
        corrected = list(words)
        for edit in reversed(edits):
            span, _, replacement, *_ = edit[2:].split("|||")
            start, end = map(int, span.split())
            if start >= 0:
                corrected[start:end] = replacement.split()
        yield _align_rewrite(source, words, corrected)


def _align_rewrite(writer: str, words: list[str], corrected: list[str]) -> CorrectedText:
    """Label the `words` that are replaced in `corrected`. Case and deletions do not count."""
    source, target = ([word.lower() for word in side] for side in (words, corrected))
    tokens = list(map(Token, words))
    for operation, start, end, target_start, target_end in SequenceMatcher(
        None, source, target, autojunk=False
    ).get_opcodes():
        is_one_to_one = end - start == target_end - target_start
        for index in range(start, end) if operation == "replace" else ():
            replacement = target[target_start + index - start] if is_one_to_one else None
            tokens[index] = Token(words[index], True, replacement)
    return CorrectedText(writer, tokens, corrected)
