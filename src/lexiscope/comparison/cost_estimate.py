"""Estimates of a comparison's running time and downloads, computed without loading a model."""

from dataclasses import dataclass, replace

import polars as pl

from lexiscope.comparison.design.plan import ComparisonPlan
from lexiscope.comparison.explanation.ratings import choose_rater, select_uses_to_rate
from lexiscope.comparison.settings import Settings
from lexiscope.encoding.encoder import TOKENS_PER_WORD
from lexiscope.encoding.models.checkpoints import list_required_downloads
from lexiscope.encoding.options import DISTILBERT_MODELS

# Multiplications per subword token, in a model of BERT's size and in the report's default rater.
BERT_MULTIPLICATIONS, RATER_MULTIPLICATIONS = 85e6, 21e6
# Time outside the models, measured on two cores: fixed, per use, and per running word.
FIXED_SECONDS, SECONDS_PER_USE, SECONDS_PER_WORD = 10, 2e-4, 3e-5


@dataclass(frozen=True)
class Workload:
    """The amount of computation that a planned comparison needs, independent of the hardware."""

    token_count: float  # subword tokens for the encoder
    rater_token_count: float
    other_seconds: float  # spent outside the models
    rater_models: list[str]
    settings: Settings

    @classmethod
    def from_plan(cls, plan: ComparisonPlan, settings: Settings) -> Workload:
        """Estimate the workload of encoding, testing and rating the sample of `plan`."""
        lengths, rater = plan.sample.sentences["length"], choose_rater(settings)
        rated_word_count = 0
        if rater:
            rated_uses = select_uses_to_rate(plan.sample.uses, settings.language)
            rated_word_count = _sum_counts(lengths.gather(rated_uses["sentence"].unique()))
        word_count = _sum_counts(plan.texts["words"])
        variable_seconds = SECONDS_PER_USE * len(plan.sample.uses) + SECONDS_PER_WORD * word_count
        models = rater.list_model_names(settings.lang) if rater else []
        return cls(
            TOKENS_PER_WORD * _sum_counts(lengths),
            TOKENS_PER_WORD * rated_word_count,
            FIXED_SECONDS + variable_seconds,
            models,
            settings,
        )

    def estimate_seconds(self, model: str) -> float:
        """Return the expected running time with `model` on this processor, with an empty cache.

        The processor's speed comes from the benchmark `measure_matmul_throughput`.
        """
        from lexiscope.encoding.runtimes.throughput import measure_matmul_throughput

        settings = replace(self.settings, encoder=replace(self.settings.encoder, model=model))
        throughput = measure_matmul_throughput(settings.precision)
        encoder_cost = BERT_MULTIPLICATIONS / (2 if model in DISTILBERT_MODELS else 1)
        cost = encoder_cost * self.token_count + RATER_MULTIPLICATIONS * self.rater_token_count
        return cost / throughput + self.other_seconds

    def get_download_sizes(self, model: str) -> dict[str, int | None]:
        """Return the download size of `model` and of the rater's models, if they are not cached."""
        return list_required_downloads([model, *self.rater_models])


def _sum_counts(counts: pl.Series) -> int:
    """Sum `counts` in 64 bits, since their own type may overflow."""
    return int(counts.cast(pl.Int64).sum())
