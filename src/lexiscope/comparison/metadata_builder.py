"""Construction of a finished run's metadata.

The metadata is shared with others, so it names the files and models that were used and omits their
paths.
"""

import platform
import sys
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

from lexiscope import __version__
from lexiscope.comparison.design.plan import ComparisonPlan
from lexiscope.comparison.design.sampling import Sample
from lexiscope.comparison.embedding import EncodedUses
from lexiscope.comparison.run_metadata import EncoderMetadata, RunMetadata, TransferMetadata
from lexiscope.comparison.settings import Settings
from lexiscope.comparison.transfer.analysis import TransferPlan
from lexiscope.encoding import Encoder
from lexiscope.encoding.models.local_models import is_local_revision, register_model_name
from lexiscope.listeners import rephrase_message
from lexiscope.misfit.scorer import load_probe
from lexiscope.support.atomic import strip_parent_directories

_RECORDED_LIBRARIES = "numpy openvino polars scipy sentencex simplemma tokenizers torch"


class Timings(NamedTuple):
    """Wall-clock durations of a run. The field names are keys of `RunMetadata.work`."""

    seconds: float
    explanation_seconds: float  # for the explanations and the ratings


def build_run_metadata(
    settings: Settings,
    plan: ComparisonPlan,
    encoded: EncodedUses,
    *,
    transfer_plan: TransferPlan | None,
    rater_name: str | None,
    notes: Sequence[str],
    timings: Timings,
) -> RunMetadata:
    """Return the metadata of the run that encoded and compared the sample of `plan`.

    As a side effect, the path of a local model is written to the user's state. `notes` are stored
    as `rephrase_message` returns them.
    """
    encoder = encoded.encoder
    model_name = register_model_name(encoder.model.name)
    return RunMetadata(
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        versions=_collect_versions(),
        settings=_resolve_settings(
            settings, plan.vocabulary.by_group[plan.groups[1]], model_name, encoder.layer_sets[0]
        ),
        encoder=EncoderMetadata(
            model=model_name,
            folder=model_name if is_local_revision(encoder.model.revision) else None,
            evened_case=encoded.is_case_normalized,
            sense_model=encoded.space is not None and encoded.space.axes is not None,
            misfit_probe=load_probe(encoder.model, settings.language) is not None,
            **encoder.get_settings(),
        ),
        rater=rater_name,
        inputs=plan.corpus_summary.records,
        design=plan.design,
        transfer=_build_transfer_metadata(transfer_plan) if transfer_plan else None,
        work=_summarize_work(plan.sample, encoder, timings),
        notes=list(map(rephrase_message, notes)),
    )


def _collect_versions() -> dict[str, str]:
    """Return the versions of Lexiscope, Python and the recorded libraries that were imported."""
    from importlib.metadata import version

    imported = (name for name in _RECORDED_LIBRARIES.split() if name in sys.modules)
    versions = {"lexiscope": __version__, "python": platform.python_version()}
    return versions | {name: version(name) for name in imported}


def _resolve_settings(
    settings: Settings, compared_words: Sequence[str], model_name: str, layers: Sequence[int]
) -> Settings:
    """Return `settings` with names in place of paths, and the words and layers that were used.

    `words` and `layers` stay None if the user did not set them.
    """
    metadata_path = settings.reading.metadata
    return replace(
        settings,
        words=settings.words and tuple(compared_words),
        rater=settings.rater and strip_parent_directories(str(settings.rater)),
        reading=replace(
            settings.reading,
            metadata=metadata_path and strip_parent_directories(str(metadata_path)),
        ),
        encoder=replace(
            settings.encoder,
            model=model_name,
            layers=None if settings.encoder.layers is None else tuple(layers),
        ),
    )


def _build_transfer_metadata(transfer_plan: TransferPlan) -> TransferMetadata:
    l1_sample, learner_groups = transfer_plan
    return TransferMetadata(
        lang=l1_sample.settings.lang,
        inputs=l1_sample.corpus_summary.records,
        speakers=list(learner_groups.speakers),
        others=list(learner_groups.others),
    )


def _summarize_work(sample: Sample, encoder: Encoder, timings: Timings) -> dict[str, int | float]:
    """Return the size of `sample`, the counters of `encoder` and the rounded `timings`."""
    return {
        "uses": len(sample.uses),
        "words_in_sentences": int(sample.sentences["length"].sum()),
        "vectors_encoded": encoder.counters["encoded"],
        "vectors_from_cache": encoder.counters["cached"],
        "pieces_encoded": encoder.counters["pieces"],
        "encoder_seconds": round(encoder.counters["seconds"], 3),
        **{name: round(seconds, 3) for name, seconds in timings._asdict().items()},
    }
