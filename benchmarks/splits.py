"""Compare many splits of one corpus, encoded once. The later stages run as in `compare`."""

from collections import deque
from dataclasses import replace

import numpy as np
import polars as pl
from common import read_corpus

from lexiscope.comparison.corpus.indexing import open_corpus_index
from lexiscope.comparison.corpus.parsing import parse_texts
from lexiscope.comparison.design.plan import build_plan
from lexiscope.comparison.inference import shift_tables
from lexiscope.comparison.inference.accumulator import ShiftAccumulator
from lexiscope.comparison.inference.shared_component import fit_shared_components
from lexiscope.comparison.inference.word_samples import iterate_word_sides
from lexiscope.comparison.inference.word_uses import iterate_words
from lexiscope.comparison.methods import METHODS
from lexiscope.comparison.settings import Settings
from lexiscope.comparison.word_choice.misfit_tests import build_misfit_table
from lexiscope.encoding import Encoder, EncoderOptions, get_default_model
from lexiscope.inputs.corpus import Corpus
from lexiscope.language import prepare_contexts
from lexiscope.language.known import ENGLISH
from lexiscope.misfit.scorer import load_probe
from lexiscope.options import ReadingOptions
from lexiscope.stats.aggregation import OverallTest
from lexiscope.stats.design import MIN_TEST_AUTHORS
from lexiscope.support.arrays import hash_texts, mix_hashes, normalize_rows
from lexiscope.uses import Uses

MIN_WORD_USES = 2 * MIN_TEST_AUTHORS  # in the encoded rows; a rarer word cannot be tested
SETTINGS = Settings(
    reference="a",
    lang="en",
    least_uses=METHODS["robust"].min_uses,
    max_uses=METHODS["robust"].max_uses,
    reading=ReadingOptions(),
    encoder=EncoderOptions(model=get_default_model("en", distilled=True)),
)


def _hash_uses(sentences, uses):
    return mix_hashes(hash_texts(sentences)[uses["sentence"].to_numpy()], uses["start"].to_numpy())


def cache_every_word(texts, lang):
    """Encode every word of `texts` into the cache, so that no later sample runs the model."""
    settings = replace(SETTINGS, lang=lang)
    _, sentences, words = parse_texts(texts.to_frame("text"), settings)
    model = get_default_model(lang, distilled=True)
    encoder = Encoder(EncoderOptions(model=model, precision=SETTINGS.precision))
    uses = Uses(sentences["sentence"], words)
    deque(
        encoder.stream_vectors(
            prepare_contexts(uses, settings.language, truecase=encoder.model.is_cased)
        ),
        0,
    )


class EncodedCorpus:
    """A corpus whose vectors are held in memory, so that any split of it is compared quickly."""

    def __init__(self, name, row_filter=True):
        self.rows = read_corpus(name).filter(row_filter)
        corpus = Corpus([("all", self.rows.select("text"))], ReadingOptions())
        texts, _ = corpus.read_batches(lambda batches: pl.concat(batch.rows for batch in batches))
        _, sentences, words = parse_texts(texts, SETTINGS)
        words = words.filter(pl.len().over("word") >= MIN_WORD_USES)
        self._use_hashes, first_indices = np.unique(
            _hash_uses(sentences["sentence"], words), return_index=True
        )
        encoder = Encoder(replace(SETTINGS.encoder, precision=SETTINGS.precision))
        probe, self._scores = load_probe(encoder.model, ENGLISH), np.empty(len(first_indices))
        self._vectors = np.empty((len(first_indices), encoder.width), encoder.dtype)
        uses = Uses(sentences["sentence"], words[first_indices])
        for part in encoder.stream_vectors(
            prepare_contexts(uses, ENGLISH, truecase=encoder.model.is_cased)
        ):
            self._vectors[part.rows] = part.vectors
            self._scores[part.rows] = probe.score(part.vectors.astype(np.float32))

    def create_plan(self, rows, *, topic=None, **options):
        """Return the plan that compares the group `b` with `a`, its uses and its background."""
        reading = ReadingOptions(topic=topic)
        settings = replace(SETTINGS, reading=reading, **options)
        rows = rows.select("text", "group", "author", *{topic} - {None, "none"})
        corpus = Corpus([rows], reading)
        with open_corpus_index(corpus, settings) as (index, report):
            plan = build_plan(index, report, settings)
        return plan, *(
            self._attach_vector_rows(plan.sample.sentences, sample_uses)
            for sample_uses in plan.sample[1:]
        )

    def compare(self, rows, **options):
        """Return the tested words of the group `b` against `a`, and its overall p."""
        plan, uses, background = self.create_plan(rows, **options)
        shared_components = fit_shared_components(
            plan.units.group_pairs, background, self._read_vectors
        )
        accumulator = ShiftAccumulator.from_design(
            plan.design, plan.units, plan.vocabulary.common, shared_components, matches_length=False
        ).test_words("Testing", uses, self._read_vectors)
        overall = accumulator.get_group_test("b")
        return shift_tables.build_word_test_table(accumulator), overall and overall.compute_p()

    def test_misfit(self, rows, **options):
        """Return the tests of misfit for the words of the group `b` against `a`."""
        plan, *samples = self.create_plan(rows, **options)
        uses, background = (
            sample.with_columns(misfit=self._scores[sample["row"].to_numpy()]) for sample in samples
        )
        return build_misfit_table(uses, background, plan.units.group_pairs, has_probe=True)

    def compute_overall_p(self, rows, planted_shift=0.0, **options):
        """Return the overall p alone, without the words' intervals and own shifts.

        Each word of the group `b` is moved by `planted_shift`, in a random direction of its own.
        """
        plan, uses, _ = self.create_plan(rows, **options)
        (pair,), test, generator = plan.units.group_pairs, OverallTest(), np.random.default_rng(0)
        if pair.skip_reason:
            return None
        for word in iterate_words("Testing", uses, self._read_vectors):
            if planted_shift:
                direction = normalize_rows(generator.standard_normal(word.vectors[:1].shape))
                length = (planted_shift * word.vectors.var(axis=0).sum()) ** 0.5
                word.vectors[word.group > 0] += length * direction
            for sides in iterate_word_sides(word, [pair]):
                if sides.min_author_count >= MIN_TEST_AUTHORS and sides.has_variance:
                    sample = sides.build_sample()
                    if shift := sample.estimate_shift(control_topic=True):
                        test.add_word(sample.create_summand(shift))
        return test.compute_p()

    def _attach_vector_rows(self, sentences, uses):
        keys = _hash_uses(sentences["sentence"], uses)
        row = np.searchsorted(self._use_hashes, keys).clip(max=len(self._use_hashes) - 1)
        return uses.with_columns(row=row).filter(self._use_hashes[row] == keys)

    def _read_vectors(self, rows):
        return self._vectors[rows].astype(np.float32)


def split_by_column(rows, column, sizes, seed):
    """Assign `sizes[0]` random values of `column` to the group `a`, and `sizes[1]` to `b`."""
    values = rows[column].unique().sort().shuffle(seed)
    names = dict(zip(values, ["a"] * sizes[0] + ["b"] * sizes[1], strict=False))
    return rows.with_columns(group=pl.col(column).replace_strict(names, default=None)).drop_nulls(
        "group"
    )


def split_by_proficiency(essays):
    """Assign high-proficiency `essays` to the group `a` and low-proficiency ones to `b`.

    ELLIPSE is split by score. In COWS-L2H, the first two courses are low and the last three are
    high.
    """
    if "course" in essays.columns:
        low, high = (pl.col("course").str.contains(f"^SPA {n}$") for n in ("[12]", "2[234]"))
    else:
        score = pl.col("Overall").cast(pl.Float64)
        low, high = score <= 2.5, score >= 3.5
    group = pl.when(high).then(pl.lit("a")).when(low).then(pl.lit("b"))
    return essays.with_columns(group=group).drop_nulls("group")


def compute_tested_share(words):
    """Return the share of `words` with a p-value, among those with 10 authors on each side."""
    return (
        words.filter(pl.min_horizontal("authors", "reference_authors") >= 10)["p"]
        .is_not_null()
        .mean()
    )
