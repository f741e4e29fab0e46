"""The embedding stage, which encodes the sampled uses as contextual vectors."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from lexiscope.comparison.design.sampling import Sample
from lexiscope.comparison.embedding_space import (
    SENSE_LAYERS,
    EmbeddingSpace,
    fit_embedding_space,
    has_sense_model,
)
from lexiscope.comparison.settings import Settings
from lexiscope.encoding import Encoder, EncoderOptions, VectorTable
from lexiscope.encoding.models.conversion import load_model
from lexiscope.errors import ModelError
from lexiscope.language import Language, find_words, prepare_contexts
from lexiscope.listeners import emit_note
from lexiscope.stats.linear_algebra import create_segment_sum
from lexiscope.stats.moments import VectorReader
from lexiscope.support.arrays import concatenate_ranges, hash_texts, mix_hashes
from lexiscope.uses import Uses

# Each dimension is standardized over this many running words, so that a word's result does not
# depend on which other words are studied.
STANDARDIZATION_SENTENCE_COUNT, STANDARDIZATION_WORD_COUNT = 2000, 8000
SENTENCE_ENCODER_NOTE = (
    "The model is a sentence encoder, whose word vectors miss most differences between groups. "
    "Leave `model` out to use the default."
)


class EncodedUses(NamedTuple):
    """The uses of a comparison's sample, and access to their vectors."""

    uses: pl.DataFrame  # the sampled uses that have a vector, with its index in `row`
    background: pl.DataFrame  # the same for the background sample
    read_views: VectorReader  # the main view, then each layer's if `each_layer` is set
    encoder: Encoder
    is_case_normalized: bool  # before encoding
    width: int  # of one view
    space: EmbeddingSpace | None = None  # the transform that the readers apply

    def read_vectors(self, rows: np.ndarray) -> np.ndarray:
        """Return the main view of the vectors at `rows`, with shape (len(rows), width)."""
        return self.read_views(rows)[:, : self.width]


class UseVectors(NamedTuple):
    """Access to the vectors of a set of uses, by the uses' row indices."""

    has_vector: np.ndarray  # (n_uses,); False if the tokenizer drops the use
    read_vectors: VectorReader


@contextmanager
def encode_uses(
    uses: Uses, encoder: Encoder, settings: Settings, normalize_case: bool
) -> Iterator[UseVectors]:
    """Encode `uses` with `encoder`, and yield a reader that is valid until the context exits.

    A query match with gaps gets the mean vector of its segments. Each segment is encoded in the
    full sentence, and the words in the gaps are excluded from the mean.
    """
    spans, segment_counts = uses.spans, np.ones(len(uses), np.int64)
    if has_gaps := "gap_edges" in spans.columns:
        edges = pl.coalesce("gap_edges", pl.concat_list("start", "end")).list
        spans = spans.select("sentence", start=edges.gather_every(2), end=edges.gather_every(2, 1))
        spans, segment_counts = spans.explode("start", "end"), spans["start"].list.len().to_numpy()
    first_segments = np.cumsum(segment_counts, dtype=np.int64) - segment_counts
    model_input = prepare_contexts(
        Uses(uses.sentences, spans), settings.language, settings.window, truecase=normalize_case
    )
    with VectorTable(len(spans), encoder.width, encoder.dtype) as table:
        table.fill(encoder.stream_vectors(model_input))

        def read_segment_means(rows: np.ndarray) -> np.ndarray:
            sum_segments = create_segment_sum(
                np.append(0, np.cumsum(segment_counts[rows], dtype=np.int64))
            )
            vectors = sum_segments(
                table.read(concatenate_ranges(first_segments[rows], segment_counts[rows]))
            )
            return vectors / segment_counts[rows, None].astype(np.float32)

        if has_gaps and len(uses):
            yield UseVectors(
                np.logical_and.reduceat(table.has_vector, first_segments), read_segment_means
            )
        else:
            yield UseVectors(table.has_vector, table.read)


@contextmanager
def encode_sample(sample: Sample, settings: Settings) -> Iterator[EncodedUses]:
    """Encode the uses and the background of `sample`, and yield them with their vectors.

    The vectors can be read until the context exits. They are standardized if the method requires
    it. Raise ModelError if no use has a vector.
    """
    method, sentences = settings.method_spec, sample.sentences["sentence"]
    span_columns = ("sentence", "start", "end", "^gap_.*$")
    span_frames = [sample.uses.select(span_columns), sample.background.select(span_columns)]
    sampled_count = len(sample.uses) + len(sample.background)
    if method.standardizes:
        span_frames.append(sample_running_words(sentences, settings.language))
    spans = pl.concat(span_frames, how="diagonal_relaxed")
    options, sense_model = _resolve_encoder_options(settings)
    encoder = Encoder(options)
    if encoder.model.is_sentence_encoder:
        emit_note(SENTENCE_ENCODER_NOTE)
    # Otherwise a group's capitalization habits would be a significant difference.
    normalize_case = method.runs_tests and encoder.model.is_cased
    with encode_uses(Uses(sentences, spans), encoder, settings, normalize_case) as vectors:
        uses = _attach_vector_rows(sample.uses, 0, vectors.has_vector)
        background = _attach_vector_rows(sample.background, len(sample.uses), vectors.has_vector)
        if uses.is_empty():
            raise ModelError(
                f"The tokenizer of {encoder.model.name} drops every chosen word. "
                "Choose another `model`."
            )
        encoded = EncodedUses(
            uses, background, vectors.read_vectors, encoder, normalize_case, encoder.model.width
        )
        running_rows = sampled_count + np.flatnonzero(vectors.has_vector[sampled_count:])
        if len(running_rows):
            space = fit_embedding_space(vectors.read_vectors(running_rows), sense_model)
            encoded = _apply_space(encoded, space)
        yield encoded


def _resolve_encoder_options(settings: Settings) -> tuple[EncoderOptions, str | None]:
    """Return the options with the method's precision and layers, and the sense model to apply.

    The sense model is named by its encoder. It is None if the method has no `layer_fractions`, if
    the user chose the layers or set `each_layer`, or if none is shipped for this encoder and
    pooling.
    """
    options = replace(settings.encoder, precision=settings.precision)
    layer_fractions = settings.method_spec.layer_fractions
    if not layer_fractions or options.layers is not None:
        return options, None
    if has_sense_model(options.model) and not options.each_layer and options.pooling == "mean":
        return replace(options, layers=SENSE_LAYERS), options.model
    depth = load_model(options.model).depth
    first_layer, last_layer = (round(fraction * depth) for fraction in layer_fractions)
    return replace(options, layers=f"{first_layer}-{last_layer}"), None


def _attach_vector_rows(uses: pl.DataFrame, offset: int, has_vector: np.ndarray) -> pl.DataFrame:
    """Number `uses` from `offset` in the column `row`, and drop those without a vector."""
    return uses.with_row_index("row", offset).filter(has_vector[offset : offset + len(uses)])


def _apply_space(encoded: EncodedUses, space: EmbeddingSpace) -> EncodedUses:
    """Return `encoded` with readers that transform its vectors into `space`.

    The stored `space` is restricted to the main view.
    """
    width = encoded.width
    return encoded._replace(
        read_views=lambda rows: space.transform(encoded.read_views(rows)),
        width=width if space.axes is None else space.axes.shape[1],
        space=EmbeddingSpace(space.centre[:width], space.scale[:width], space.axes),
    )


def sample_running_words(sentences: pl.Series, language: Language) -> pl.DataFrame:
    """Return `sentence, start, end` for a pseudorandom sample of the words in `sentences`.

    The sample is determined by hashes of the sentences, so it does not depend on their order.
    """
    hashes = hash_texts(sentences)
    sentence_indices = pl.Series(np.argsort(hashes)[:STANDARDIZATION_SENTENCE_COUNT])
    words = find_words(sentences.gather(sentence_indices), language).drop("word")
    words = words.with_columns(sentence=sentence_indices.gather(words["sentence"]))
    random_keys = mix_hashes(hashes[words["sentence"].to_numpy()], words["start"].to_numpy())
    return words[np.argsort(random_keys)[:STANDARDIZATION_WORD_COUNT]]
