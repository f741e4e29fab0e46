"""Sampling of the first-language (L1) corpus: the equivalents, and frequency-matched controls."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from lexiscope.comparison.corpus.index_builder import CorpusIndexBuilder
from lexiscope.comparison.corpus.indexing import parse_batches
from lexiscope.comparison.corpus.parsing import ParsedBatch
from lexiscope.comparison.design.sampling import BACKGROUND_TYPE_COUNT, Sample, draw_sample
from lexiscope.comparison.settings import Settings
from lexiscope.encoding.models.vocabulary import is_english_only
from lexiscope.encoding.options import BERT_MODELS
from lexiscope.errors import InputError
from lexiscope.inputs.corpus import Corpus
from lexiscope.inputs.records import CorpusSummary
from lexiscope.inputs.texts import Texts
from lexiscope.language import Language, get_language, split_sentences
from lexiscope.language.segmentation.unspaced_scripts import find_strings, list_frequent_strings
from lexiscope.listeners import emit_note

UNRELATED_WORD_COUNT = 200  # control words per equivalent
MIN_L1_USES, MAX_L1_USES = 3, 50
TOO_FEW_UNRELATED_NOTE = (
    f"the first language's texts lack {UNRELATED_WORD_COUNT} other words with {MIN_L1_USES} "
    "uses each"
)
_L1_GROUP = "first language"


class L1Input(NamedTuple):
    """The first language, its corpus and the list of equivalents, as the user gave them."""

    language: Language
    corpus: Corpus
    pairs: list[tuple[str, str]]  # (word, equivalent)


class Equivalent(NamedTuple):
    """A word, one of its L1 equivalents, and the control words for that equivalent."""

    word: str  # the target-language word, as the user typed it
    name: str  # the normalized equivalent
    use_count: int  # in the L1 corpus
    unrelated_words: list[str]  # empty if the equivalent has too few uses


class L1Sample(NamedTuple):
    """The sampled uses of the equivalents, their control words and the L1's most frequent words."""

    settings: Settings  # with the first language as `lang`
    pairs: list[Equivalent]
    frequent_words: list[str]  # they estimate the centre of the L1's vectors
    sample: Sample
    corpus_summary: CorpusSummary


def sample_l1_corpus(l1_input: L1Input, settings: Settings) -> L1Sample:
    """Index the corpus of `l1_input`, choose control words, and sample the uses to encode.

    Raise InputError if no equivalent has `MIN_L1_USES` uses, or if the encoder in `settings` knows
    English alone. Too few control words cause a note to be emitted, and fewer than two an
    InputError. Duplicate texts are always removed.
    """
    language = l1_input.language
    words, equivalent_texts = zip(*l1_input.pairs, strict=True)
    lemma = settings.lemma and bool(language.dictionary)
    l1_settings = replace(settings, lang=language.code, ignore=(), lemma=lemma)
    names, queries = list(equivalent_texts), []
    if language.is_spaced:
        names = l1_settings.normalize_queries(equivalent_texts)
        queries = l1_settings.parse_queries(equivalent_texts)

    def parse_l1_batches(batches: Iterator[Texts]) -> Iterator[ParsedBatch]:
        rows = (batch.rows.with_columns(group=pl.lit(_L1_GROUP)) for batch in batches)
        if language.is_spaced:
            return parse_batches(rows, l1_settings)
        return _parse_unspaced_batches(rows, language, names)

    with CorpusIndexBuilder(language, keep_duplicates=False) as builder:
        index, summary = l1_input.corpus.read_batches(
            lambda batches: builder.index_batches(parse_l1_batches(batches))
        )
        index = index.match_queries(queries)
        candidates = _select_control_candidates(index.word_counts)
        equivalents = _attach_control_words(
            list(zip(words, names, strict=True)), index.item_counts, candidates
        )
        required_words = {
            word
            for equivalent in equivalents
            if equivalent.unrelated_words
            for word in (equivalent.name, *equivalent.unrelated_words)
        }
        if not required_words:
            raise InputError(
                f"`first_language`: no equivalent has {MIN_L1_USES} uses in these texts. Are they "
                f"in {language.name}, and are the columns of `equivalents` the right way round?"
            )
        if len(candidates) <= UNRELATED_WORD_COUNT:
            emit_note(f"The pulls will have no p: {TOO_FEW_UNRELATED_NOTE}.")
        frequent_words = candidates["word"].head(BACKGROUND_TYPE_COUNT).to_list()
        sample = draw_sample(
            index,
            pl.DataFrame({"word": sorted({*required_words, *frequent_words}), "group": _L1_GROUP}),
            [_L1_GROUP],
            min_uses=MAX_L1_USES,
            max_uses=MAX_L1_USES,
            seed=settings.seed,
        )
    _check_multilingual(settings.encoder.model, (settings.language, language))
    return L1Sample(l1_settings, equivalents, frequent_words, sample, summary)


def _attach_control_words(
    pairs: list[tuple[str, str]], item_counts: pl.DataFrame, candidates: pl.DataFrame
) -> list[Equivalent]:
    """Return an Equivalent for each (word, equivalent) in `pairs`, with controls from `candidates`.

    No equivalent of a word is a control for that word. `item_counts` has `word` and `count`.
    """
    use_counts = dict(item_counts.select("word", "count").rows())
    equivalents = []
    for word, name in pairs:
        use_count, unrelated_words = use_counts.get(name, 0), []
        if use_count >= MIN_L1_USES:
            related_words = [other_name for other_word, other_name in pairs if other_word == word]
            unrelated_words = _select_frequency_matched(candidates, use_count, related_words)
        equivalents.append(Equivalent(word, name, use_count, unrelated_words))
    return equivalents


def _check_multilingual(model: str, languages: tuple[Language, ...]) -> None:
    """Raise InputError if `model` knows English alone and one of `languages` is not English.

    Such a model's distances between words of different languages are meaningless.
    """
    english_model, multilingual_model = BERT_MODELS
    if model == multilingual_model:
        return
    english_words = list(get_language("en").get_frequency_table("small"))
    for language in (candidate for candidate in languages if not candidate.matches_code("en")):
        other_words = list(language.get_frequency_table("small"))
        # The default English model is recognized without a download.
        if model == english_model or is_english_only(model, english_words, other_words):
            raise InputError(
                f"`first_language` needs a model that knows {language.name}, and `model` {model} "
                "knows English alone. Leave `model` out to use multilingual BERT."
            )


def _parse_unspaced_batches(
    batches: Iterator[pl.DataFrame], language: Language, names: list[str]
) -> Iterator[ParsedBatch]:
    """Parse a script without spaces by searching for `names` and frequent strings as words."""
    strings = None
    for texts in batches:
        strings = strings or [*names, *list_frequent_strings(language, texts["text"])]
        sentences = split_sentences(texts["text"], language)
        yield ParsedBatch(texts, sentences, find_strings(sentences["sentence"], strings))


def _select_control_candidates(counts: pl.DataFrame) -> pl.DataFrame:
    """Keep the most frequent words in `counts`, and the rest at geometrically spaced ranks.

    A small candidate set makes equivalents share control words, so fewer must be encoded. Words
    with fewer than `MIN_L1_USES` uses are dropped first.
    """
    counts = counts.filter(pl.col("count") >= MIN_L1_USES)
    ranked = counts.sort("count", "word", descending=[True, False])
    steps = np.arange(BACKGROUND_TYPE_COUNT * np.log(max(len(ranked) / BACKGROUND_TYPE_COUNT, 1)))
    spaced_ranks = BACKGROUND_TYPE_COUNT * np.exp(steps / BACKGROUND_TYPE_COUNT)
    ranks = np.union1d(np.arange(BACKGROUND_TYPE_COUNT), spaced_ranks.astype(int))
    return ranked[ranks[ranks < len(ranked)]]


def _select_frequency_matched(
    candidates: pl.DataFrame, use_count: int, excluded_words: list[str]
) -> list[str]:
    """Return the `UNRELATED_WORD_COUNT` candidates nearest to `use_count` in log frequency.

    `excluded_words` are skipped, and the list may be shorter. Raise InputError if fewer than two
    candidates remain.
    """
    others = candidates.filter(~pl.col("word").is_in(excluded_words))
    if len(others) < 2:
        raise InputError(f"`first_language`: {TOO_FEW_UNRELATED_NOTE}.")
    log_distance = (pl.col("count") / use_count).log().abs()
    return others.sort(log_distance, "word")["word"].head(UNRELATED_WORD_COUNT).to_list()
