"""The misfit score and the expected substitute of each use in a comparison's sample."""

import numpy as np
import polars as pl

from lexiscope.comparison.embedding import EncodedUses
from lexiscope.encoding.models.mlm_head import MlmHead
from lexiscope.listeners import track_progress
from lexiscope.misfit.candidates import Candidates
from lexiscope.misfit.scorer import Predictions, Probe, SubstitutePredictor

MIN_SUBSTITUTE_SCORE = 0.2  # a use with a lower score is counted for no substitute
MIN_PREDICTED_SCORE = 0.1  # a use with a lower score adds little to the substitutes' ranking
MIN_PREDICTED_USES = 5  # of each word in each group, so that every word has a leading substitute
BATCH_SIZE = 2048


def score_uses(
    encoded: EncodedUses,
    head: MlmHead,
    probe: Probe | None,
    candidates: Candidates,
    sentences: pl.Series,
) -> EncodedUses:
    """Return `encoded` with the columns of `USE_SCORES_SCHEMA` in its uses and its background.

    The uses index `sentences`. With a `probe`, the head runs only on the uses with high scores,
    which saves most of its time.
    """
    span_columns = ("row", "sentence", "start", "end", "word", "group")
    spans = pl.concat(
        frame.select(span_columns).with_columns(pl.col("word").cast(pl.String), is_studied=studied)
        for frame, studied in ((encoded.uses, True), (encoded.background, False))
    )
    spans = spans.hstack(_extract_spellings(spans, sentences))
    spans = spans.filter(~pl.col("form").str.contains(r"\s"))
    to_predict = spans
    if probe:
        batches = (batch["row"].to_numpy() for batch in spans.iter_slices(BATCH_SIZE))
        scores = [probe.score(encoded.read_vectors(rows)) for rows in batches]
        spans = spans.with_columns(misfit=np.concatenate([np.empty(0, np.float32), *scores]))
        rank = pl.col("misfit").rank("ordinal", descending=True).over("word", "group", "is_studied")
        is_high = (pl.col("misfit") >= MIN_PREDICTED_SCORE) | (rank <= MIN_PREDICTED_USES)
        to_predict = spans.filter("is_studied", is_high)
    predictions = _predict_substitutes(to_predict, encoded, head, candidates)
    scored = spans.select("row", "^misfit$").join(predictions, on="row", how="left")
    scored = scored.drop("^misfit_right$").with_columns(
        substitute=pl.when(pl.col("misfit") >= MIN_SUBSTITUTE_SCORE).then("alternative")
    )
    uses, background = (
        frame.join(scored, on="row", how="left", maintain_order="left")
        for frame in (encoded.uses, encoded.background)
    )
    return encoded._replace(uses=uses, background=background)


def _extract_spellings(spans: pl.DataFrame, sentences: pl.Series) -> pl.DataFrame:
    """Return the `form` and `letters` of each of `spans`, as `SubstitutePredictor` takes them."""
    text, start, end = pl.lit(sentences.gather(spans["sentence"])), pl.col("start"), pl.col("end")
    written = text.str.slice(start, end - start).str.replace_all(r"\p{Cf}", "")
    context_length = 20  # in characters, so that the time is independent of a sentence's length
    before = text.str.slice(start - start.clip(0, context_length), start.clip(0, context_length))
    return spans.select(
        form=written.str.to_lowercase(),
        letters=before.str.extract(r"(\p{Latin}*)$")
        + written
        + text.str.slice(end, context_length).str.extract(r"^(\p{Latin}*)"),
    )


def _predict_substitutes(
    spans: pl.DataFrame,
    encoded: EncodedUses,
    head: MlmHead,
    candidates: Candidates,
) -> pl.DataFrame:
    """Return each span's `row`, with the head's `alternative`, `probability` and `misfit`."""
    spellings = spans.select("form", "letters").unique(maintain_order=True)
    spans = spans.join(spellings.with_row_index(), on=["form", "letters"], maintain_order="left")
    predictor = SubstitutePredictor(encoded.encoder.model, head, candidates, spellings)
    batches = [Predictions(np.empty(0, np.int64), *np.empty((2, 0), np.float32))]
    with track_progress("Finding substitutes", len(spans)) as advance:
        for batch in spans.iter_slices(BATCH_SIZE):
            vectors = encoded.read_vectors(batch["row"].to_numpy())
            batches.append(predictor.predict(vectors, batch["index"].to_numpy()))
            advance(len(batch))
    substitutes, probabilities, scores = map(np.concatenate, zip(*batches, strict=True))
    return spans.select(
        "row",
        alternative=pl.Series(candidates.words, dtype=pl.String).gather(substitutes),
        probability=probabilities,
        misfit=scores,
    )
