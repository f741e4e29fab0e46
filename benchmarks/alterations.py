"""Split a real corpus into halves, and alter the half `b` with a writing habit or planted words."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl
from common import read_corpus, sample_rows
from splits import split_by_column

from lexiscope.language import find_words, get_language

CORPUS_WORD_COUNT, PLANTED_WORD_COUNT, CONTROL_WORD_COUNT = 150_000, 20, 200
LANGUAGES = {
    "asap2": "en",
    "mcl_wic": "en",
    "ellipse": "en",
    "nict_jle": "en",
    "treebanks": "en",
    "cowsl2h": "es",
}
ARTICLES = {"en": "a an the", "es": "el la los las un una unos unas"}
FILLERS = {"en": "um uh er", "es": "eh em mmm"}
SOFT_HYPHEN = "\u00ad"  # marks a planted word; the model never sees it


class CorpusSplit(NamedTuple):
    """A corpus in the groups `a` and `b`, with the words to plant and the control words."""

    rows: pl.DataFrame  # text, group, author, and any other columns
    lang: str
    seed: int
    receiver_by_donor: dict  # uses of each donor word are replaced by its receiver
    control_words: list  # frequent words that no alteration targets

    @property
    def receivers(self):
        return list(self.receiver_by_donor.values())

    def transform_texts(self, transform):
        """Return a copy in which `transform(text, generator)` replaces each text of `b`."""
        new_texts = [
            transform(text, np.random.default_rng([self.seed, index])) if group == "b" else text
            for index, (text, group) in enumerate(self.rows.select("text", "group").rows())
        ]
        return self._replace(rows=self.rows.with_columns(text=pl.Series(new_texts)))


def find_frequent_words(rows, lang, count, excluded_words=()):
    """Return the `count` most frequent words in `rows` that are not in `excluded_words`."""
    words = find_words(rows["text"], get_language(lang))["word"]
    counts = words.filter(~words.is_in(list(excluded_words))).value_counts()
    return counts.sort("count", "word", descending=True)["word"].head(count)


def split_in_halves(corpus, seed, word_count=CORPUS_WORD_COUNT):
    """Split a sample of `corpus` by author at random."""
    rows, lang = sample_rows(read_corpus(corpus), word_count, seed), LANGUAGES[corpus]
    author_count = rows["author"].n_unique()
    rows = split_by_column(rows, "author", (author_count // 2, author_count), seed)
    return create_corpus_split(rows, lang, seed)


def create_corpus_split(rows, lang, seed):
    """Choose the donors, receivers and control words for `rows`, which already have groups."""
    generator = np.random.default_rng(seed)
    content_words = find_frequent_words(
        rows, lang, 4 * PLANTED_WORD_COUNT, get_language(lang).stop_words
    ).to_numpy()
    # Words of adjacent frequency rank form a pair, and the donor is chosen at random.
    pairs = generator.permuted(
        generator.permutation(content_words.reshape(-1, 2))[:PLANTED_WORD_COUNT], axis=1
    )
    altered_words = [*pairs.ravel(), *ARTICLES[lang].split(), *FILLERS[lang].split()]
    return CorpusSplit(
        rows,
        lang,
        seed,
        dict(pairs),
        find_frequent_words(rows, lang, CONTROL_WORD_COUNT, altered_words).to_list(),
    )


def _substitute_randomly(split, pattern, share, replace):
    """Apply `replace` to each match of `pattern` in `b` with the probability `share`."""
    return split.transform_texts(
        lambda text, generator: re.sub(
            pattern,
            lambda match: replace(match, generator) if generator.random() < share else match[0],
            text,
        )
    )


def _build_word_pattern(words):
    return rf"(?i)(?<![\w'’-])(?:{'|'.join(map(re.escape, words))})(?![\w'’-])"


def plant_words(split, share=0.5):
    """Replace a `share` of the uses of each donor in `b` by its receiver."""

    def get_receiver(match, _):
        word = split.receiver_by_donor[match[0].lower()]
        return f"{word[0]}{SOFT_HYPHEN}{word[1:]}"

    return _substitute_randomly(
        split, _build_word_pattern(split.receiver_by_donor), share, get_receiver
    )


def join_sentences(split):
    """Remove half the full stops between sentences, and lower-case the following letter."""
    return _substitute_randomly(split, r"\.\s+(\w)", 0.5, lambda match, _: f" {match[1].lower()}")


def remove_commas(split):
    return _substitute_randomly(split, ",", 1, lambda *_: "")


def insert_typos(split):
    """Transpose two letters in a third of the longer words that are not studied."""
    studied = {*split.control_words, *split.receiver_by_donor, *split.receivers}

    def transpose_letters(match, generator):
        word, index = match[0], generator.integers(1, len(match[0]) - 1)
        swapped = f"{word[:index]}{word[index + 1]}{word[index]}{word[index + 2 :]}"
        return word if {word.lower(), swapped.lower()} & studied else swapped

    return _substitute_randomly(
        split, rf"(?<![\w{SOFT_HYPHEN}])[^\W\d]{{4,}}(?![\w'’])", 1 / 3, transpose_letters
    )


def insert_fillers(split):
    """Insert a filler at one space in twelve."""
    words = FILLERS[split.lang].split()
    return _substitute_randomly(
        split, " ", 1 / 12, lambda _, generator: f" {generator.choice(words)} "
    )


def remove_half_of_articles(split):
    return _substitute_randomly(
        split, f"{_build_word_pattern(ARTICLES[split.lang].split())} ", 0.5, lambda *_: ""
    )


HABITS = {
    "run_on": join_sentences,
    "no_commas": remove_commas,
    "typos": insert_typos,
    "fillers": insert_fillers,
    "few_articles": remove_half_of_articles,
}
