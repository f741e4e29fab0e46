"""The metadata that is needed to report and to reproduce a run. Field names are serialized."""

from typing import Literal, NamedTuple

from pydantic import BaseModel

from lexiscope.comparison.settings import Settings
from lexiscope.inputs.records import InputRecord


class EncoderMetadata(BaseModel, frozen=True):
    """The model and the runtime that produced a comparison's vectors."""

    model: str
    folder: str | None  # the name or path of a local model's directory
    evened_case: bool = False  # whether letter case was normalized before encoding
    sense_model: bool = False
    misfit_probe: bool = False  # whether a probe is shipped for this model and language
    revision: str
    conversion: int
    runtime: str
    device: str
    precision: str
    int8_max: int | None = None  # the largest quantized weight, 63 or 127; None if not recorded
    layers: list[int]
    each_layer: list[int]
    pooling: str


class Subgroup(NamedTuple):
    """The texts of one input group (`level`) that share one `value` of the `by` column."""

    level: str
    value: str


class DesignMetadata(BaseModel, frozen=True):
    """The design of a comparison: its groups, sampling unit, topics and controls."""

    reference: str
    groups: list[str]  # all groups except the reference, in order
    levels: list[str] = []  # the groups on the curve, if they have a meaningful order
    pooled: str  # the name of all the other groups together
    common_words: int  # the number of words on every group's list
    too_small: list[str]  # groups that are excluded from the curve for their size
    threshold: int  # the minimum size of a group on the curve, in words
    duplicate_texts: int
    repeated_sentences: int
    foreign_texts: dict[str, int] = {}  # the number of texts in another language, by group
    marked: bool  # whether the input marks the uses to compare
    unit: Literal["authors", "texts"]
    topics: Literal["given", "induced", "none"]
    topic_names: list[str]
    confounded: list[str]  # groups that are confounded with topic
    balanced: list[str] = []  # groups whose topics are controlled by weights
    tests_own: bool = False  # whether `p` tests `own_shift` rather than `shift`
    controls: list[str] = []
    unmatched: list[str] = []  # groups with no overlap with the reference on `controls`
    nested: list[str] = []  # columns that are nested in the groups, with authors nested in them
    by: str | None = None
    subgroups: dict[str, Subgroup] = {}  # the parts of each name in `groups`, if `by` is set

    @property
    def has_one_curve(self) -> bool:
        """Whether the groups form a single ordered series, along which each word has a trend."""
        return bool(self.levels) and not self.by


class TransferMetadata(BaseModel, frozen=True):
    """The first-language corpus and the learner groups of a transfer analysis."""

    lang: str  # the first language
    inputs: list[InputRecord]
    speakers: list[str]  # groups with that language; if several, the last is their union
    others: list[str]  # learner groups with another first language


class RunMetadata(BaseModel, frozen=True):
    """The settings, inputs, design, versions and notes of one run."""

    created: str
    versions: dict[str, str]  # of Lexiscope, Python and the libraries that were loaded
    settings: Settings
    encoder: EncoderMetadata
    rater: str | None
    inputs: list[InputRecord]
    design: DesignMetadata
    transfer: TransferMetadata | None = None
    work: dict[str, int | float]  # counts and durations
    notes: list[str]
    methods: str = ""  # a paragraph for a paper
    redacted_methods: str = ""  # `methods` with aliases for names; empty if not stored
