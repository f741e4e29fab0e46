"""Matching of queries against tokens. A match never crosses a sentence boundary.

A query is matched from its last term to its first. Each step keeps one integer for each token: the
shortest path through the remaining terms that starts there. Memory is therefore proportional to the
number of tokens, however many ways there are to fill the query's gaps.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby

import numpy as np
import polars as pl

from lexiscope.errors import InputError
from lexiscope.language.definition import Language
from lexiscope.language.morphology.tagging import add_tags, has_tagger
from lexiscope.language.normalization.conventions import normalize_compounds
from lexiscope.language.normalization.spelling import normalize_word
from lexiscope.language.queries.parsing import Query, Term, TermKind, iterate_terms
from lexiscope.language.segmentation.tokens import (
    IS_ALPHANUMERIC,
    IS_EXCLUDED,
    add_lemmas,
    build_tokens,
)
from lexiscope.uses import SPAN_SCHEMA

MATCH_SCHEMA = pl.Schema(
    {
        **SPAN_SCHEMA,
        "word": pl.String(),  # the query's name
        # If a token fills a gap, the start and end of each other token in order; otherwise null.
        "gap_edges": pl.List(pl.UInt32),
    }
)
# A path has its number of tokens above `_LENGTH_SHIFT` bits, and below them a bit for each token,
# which is set if the token fills a gap. The smallest path is the shortest.
_LENGTH_SHIFT = 48
_GAP_BITS = (1 << _LENGTH_SHIFT) - 1
_NO_PATH = np.iinfo(np.int64).max


def find_matches(
    tokens: pl.DataFrame, queries: Sequence[Query], language: Language
) -> pl.DataFrame:
    """Return one row of `MATCH_SCHEMA` for each match of `queries` in `tokens`.

    `tokens` has `TOKEN_SCHEMA`. Lemmas and tags are computed if a query needs them. Only a query's
    shortest match from each token counts, and of those with one end, only the earliest. Raise
    InputError for a lemma query if `language` has no dictionary.
    """
    matches = [pl.DataFrame(schema=MATCH_SCHEMA)]
    literal_queries = [
        variant
        for query in queries
        if query.is_plain
        for variant in (query, *_list_segmentation_variants(query, language))
    ]
    literal_queries.sort(key=lambda query: len(query.terms))
    matches += [
        _match_literal_queries(tokens, list(same_length))
        for _, same_length in groupby(literal_queries, lambda query: len(query.terms))
    ]
    queries = [query for query in queries if not query.is_plain]
    all_terms = iterate_terms(term for query in queries for term in query.terms)
    if any(term.kind == TermKind.LEMMA for term in all_terms):
        tokens = tokens if "lemma" in tokens.columns else add_lemmas(tokens, language)
        if tokens["word"].count() and not tokens["lemma"].count():
            raise InputError(f"There is no dictionary of lemmas for {language.name}.")
    matcher = _Matcher(tokens, language)
    matches += [matcher.find_spans(query).cast(MATCH_SCHEMA) for query in queries]
    return pl.concat(matches)


def remove_matched_words(
    sentences: pl.Series, words: pl.DataFrame, queries: Sequence[Query], language: Language
) -> pl.DataFrame:
    """Return the rows of `words` that are not part of any match of `queries` in `sentences`."""
    remaining = words.filter(
        ~pl.col("word").is_in([query.name for query in queries if query.is_word])
    )
    if not (complex_queries := [query for query in queries if not query.is_word]):
        return remaining
    matches = find_matches(build_tokens(sentences, words, language), complex_queries, language)
    covered = matches.select("sentence", start=pl.int_ranges("start", "end", dtype=pl.UInt32))
    return remaining.join(
        covered.explode("start"), on=["sentence", "start"], how="anti", maintain_order="left"
    )


def _list_segmentation_variants(query: Query, language: Language) -> list[Query]:
    """Return a query for each other way in which a corpus may segment the literal `query`.

    "part time" is normalized to one token. A pretokenized corpus, or one that an earlier release
    stored, can have "wanna" as one token.
    """
    text = normalize_word(query.name, language)
    return [
        Query.from_words(query.name, words)
        for spelling in dict.fromkeys([text, normalize_compounds(text, language)])
        if (words := spelling.split()) and len(words) != len(query.terms)
    ]


def _match_literal_queries(tokens: pl.DataFrame, queries: Sequence[Query]) -> pl.DataFrame:
    """Return the matches in `tokens` of literal `queries` of equal length, using a single join."""
    term_count = len(queries[0].terms)
    word_columns = [str(offset) for offset in range(term_count)]
    rows = [(query.name, *(term.text for term in query.terms)) for query in queries]
    phrases = pl.DataFrame(rows, ["word", *word_columns], orient="row")
    ngrams = tokens.select(
        *("sentence", "start", pl.col("end").shift(1 - term_count)),
        *(pl.col("word").shift(-offset).alias(name) for offset, name in enumerate(word_columns)),
        is_in_one_sentence=pl.col("sentence") == pl.col("sentence").shift(1 - term_count),
    ).filter("is_in_one_sentence", pl.col("0").is_in(phrases["0"].implode()))
    matches = ngrams.join(phrases, on=word_columns, maintain_order="left")
    return matches.select("sentence", "start", "end", "word", gap_edges=None).cast(MATCH_SCHEMA)


class _Matcher:
    """Matches queries in `tokens`, and tags only the sentences in which one may match."""

    def __init__(self, tokens: pl.DataFrame, language: Language) -> None:
        self._tokens, self._language = tokens, language

    def find_spans(self, query: Query) -> pl.DataFrame:
        """Return the rows of `MATCH_SCHEMA` for `query`."""
        terms = iterate_terms(query.terms)
        needs_tags = any(term.word_class or term.kind == TermKind.LEMMA for term in terms)
        if needs_tags and self._tokens["tag"].has_nulls():
            candidates = self._tokens["sentence"].gather(self._find_paths(query)[0])
            self._tokens = add_tags(self._tokens, self._language, candidates)
        start_indices, paths = self._find_paths(query)
        return pl.DataFrame([self._tokens["sentence"].gather(start_indices)]).with_columns(
            start=self._tokens["start"].gather(start_indices),
            end=self._tokens["end"].gather(start_indices + (paths >> _LENGTH_SHIFT) - 1),
            word=pl.lit(query.name),
            gap_edges=self._list_gap_edges(start_indices, paths),
        )

    def _find_paths(self, query: Query) -> tuple[np.ndarray, np.ndarray]:
        """Return the index of each match's first token, and its path.

        As in CQP, a match is the shortest from its start, and of those with one end the earliest.
        """
        paths = self._prepend_terms(query.terms, np.zeros(len(self._tokens) + 1, np.int64))
        start_indices = np.flatnonzero(paths != _NO_PATH)
        ends = start_indices + (paths[start_indices] >> _LENGTH_SHIFT)
        start_indices = start_indices[np.unique(ends, return_index=True)[1]]
        return start_indices, paths[start_indices]

    def _prepend_terms(self, terms: Sequence[Term], paths: np.ndarray) -> np.ndarray:
        """Return, for each token, the shortest path through `terms` and then one of `paths`."""
        for term in reversed(terms):
            is_optional = term.kind == TermKind.OPTIONAL_GAP
            shortest = paths.copy() if is_optional else np.full_like(paths, _NO_PATH)
            for alternative in term.alternatives:
                np.minimum(shortest, self._prepend_terms(alternative, paths), out=shortest)
            for start_indices, lengths in self._find_steps(term):
                is_continued = paths[start_indices + lengths] != _NO_PATH
                start_indices, lengths = start_indices[is_continued], lengths[is_continued]
                suffix_paths = paths[start_indices + lengths]
                total_lengths = (suffix_paths >> _LENGTH_SHIFT) + lengths
                extended = (
                    total_lengths << _LENGTH_SHIFT
                    | (suffix_paths << lengths) & _GAP_BITS
                    | term.is_gap
                )
                last_sentences = self._sentence_indices[start_indices + total_lengths - 1]
                extended[last_sentences != self._sentence_indices[start_indices]] = _NO_PATH
                shortest[start_indices] = np.minimum(shortest[start_indices], extended)
            paths = shortest
        return paths

    def _find_steps(self, term: Term) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield the first index and the token count of each span that `term` matches."""
        if term.alternatives:
            return
        condition = _build_condition(term, self._language).fill_null(False)
        start_indices = np.flatnonzero(self._tokens.select(condition).to_series().to_numpy())
        yield start_indices, np.ones_like(start_indices)
        if term.kind in (TermKind.PATTERN, TermKind.SPELLING):
            words = self._orthographic_words.with_columns(
                tag=self._tokens["tag"].gather(self._orthographic_words["first"])
            )
            words = words.filter(condition)
            yield words["first"].to_numpy(), words["length"].to_numpy()

    @cached_property
    def _sentence_indices(self) -> np.ndarray:
        return self._tokens["sentence"].to_numpy()

    @cached_property
    def _orthographic_words(self) -> pl.DataFrame:
        """Orthographic words of several tokens, such as "don't", "l'acqua" and "20-year-old"."""
        form = pl.col("form")
        is_part = IS_ALPHANUMERIC | form.is_in(["-", "/", "'"])
        is_adjacent = (pl.col("start") == pl.col("end").shift()) & is_part & is_part.shift()
        is_clitic = form.str.contains(r"^(?:n't$|'\pL)") | form.shift().str.contains(r"\pL'$")
        is_joined = is_adjacent | (is_clitic & IS_ALPHANUMERIC & IS_ALPHANUMERIC.shift())
        is_joined &= pl.col("sentence") == pl.col("sentence").shift()
        is_alphanumeric = pl.col("is_alphanumeric")
        word_indices = pl.col("index").cast(pl.Int64).filter(is_alphanumeric)
        return (
            self._tokens.select(
                "form", "word", is_alphanumeric=IS_ALPHANUMERIC, is_joined=is_joined
            )
            .with_row_index()
            .with_columns(run=pl.col("is_joined").fill_null(False).not_().cum_sum())
            .filter(pl.col("is_joined") | pl.col("is_joined").shift(-1))
            .group_by("run", maintain_order=True)
            .agg(
                form.str.join().str.strip_chars("-/'"),
                pl.col("word").filter(is_alphanumeric).first(),
                first=word_indices.min(),
                length=word_indices.max() - word_indices.min() + 1,
            )
            .filter(pl.col("length") > 1)
        )

    def _list_gap_edges(self, start_indices: np.ndarray, paths: np.ndarray) -> pl.Series:
        """Return the `gap_edges` of each match, which are null if no word fills a gap."""
        lengths, has_gap = paths >> _LENGTH_SHIFT, paths & _GAP_BITS != 0
        parts = [pl.DataFrame(schema={"match": pl.Int64, "start": pl.UInt32, "end": pl.UInt32})]
        for offset in range(min(lengths[has_gap].max(initial=0), _LENGTH_SHIFT)):
            matches = np.flatnonzero(has_gap & (offset < lengths) & (paths >> offset & 1 == 0))
            spans = self._tokens.select("start", "end")[start_indices[matches] + offset]
            parts.append(spans.select(pl.Series("match", matches), "start", "end"))
        edges = (
            pl.concat(parts).unpivot(index="match").group_by("match").agg(pl.col("value").sort())
        )
        all_matches = pl.DataFrame({"match": np.arange(len(start_indices))})
        return all_matches.join(edges, on="match", how="left", maintain_order="left")["value"]


def _build_condition(term: Term, language: Language) -> pl.Expr:
    """Return the expression that selects tokens for `term`. An untagged token fits any class."""
    form, word, lemma = pl.col("form"), pl.col("word"), pl.col("lemma")
    if term.ignores_accents:
        form, word, lemma = (
            column.str.normalize("NFD").str.replace_all(r"\p{Mn}", "")
            for column in (form, word, lemma)
        )

    def has_class(word_class: str) -> pl.Expr:
        return pl.col("tag").str.starts_with(word_class)

    match term.kind:
        case TermKind.WORD:
            condition = word == term.text
        case TermKind.SYMBOL:
            condition = (form == term.text) & word.is_null()
        case TermKind.LETTER:
            condition = pl.coalesce(word, form) == term.text
        case TermKind.PATTERN:
            condition = form.str.contains(term.text) & IS_ALPHANUMERIC & ~IS_EXCLUDED
        case TermKind.SPELLING:
            condition = form.str.contains(term.text)
        case TermKind.LEMMA:  # the dictionary has one lemma for "thought", and that is the noun
            is_verb_form = form.str.contains(
                f"^(?:{language.build_inflection_pattern(term.text)})$"
            )
            is_verb_form &= has_class("VERB").fill_null(has_tagger(language))
            condition = (word == term.text) | (lemma == term.text) | is_verb_form
            condition &= word.is_not_null()
        case TermKind.CLASS:
            condition = ~IS_EXCLUDED
        case _:
            condition = IS_ALPHANUMERIC
    return condition & has_class(term.word_class).fill_null(True) if term.word_class else condition
