"""The declaration of every option, from which keywords, flags, form fields and docs are derived.

One class holds the options that one stage reads. The class of a public function inherits from those
of its stages.
"""

import re
from typing import Any

from lexiscope.errors import InputError
from lexiscope.options.base import LabelLists, declare_option
from lexiscope.options.base import Options as Options
from lexiscope.options.base import OptionSpec as OptionSpec
from lexiscope.options.base import PathLike as PathLike
from lexiscope.options.base import to_tuple as to_tuple


def _declare_output(metavar: str, help: str, cli_default: Any = ...) -> Any:
    """Declare `out`, which is optional in Python, and by default required on the command line."""
    return declare_option(metavar, help, default=None, cli_default=cli_default)


class ReadingOptions(Options):
    """How inputs are read. An option that is None is inferred from the files."""

    text: str | None = declare_option(
        "COL", "The column of texts or sentences.", default=None, label="Texts"
    )
    group: str | None = declare_option(
        "COL", "The column of groups, or none.", default=None, label="Groups"
    )
    author: str | None = declare_option(
        "COL", "The column of authors, or none.", default=None, label="Authors"
    )
    topic: str | None = declare_option(
        "COL", "The column of topics or prompts, or none.", default=None, label="Topics"
    )
    target: str | None = declare_option(
        "COL", "The column of target words.", default=None, label="Target words"
    )
    index: str | None = declare_option(
        "COL", "The column of each target's token number.", default=None, label="Token numbers"
    )
    sheet: str | None = declare_option(
        "NAME", "The sheet of a workbook.", default=None, label="Sheet"
    )
    encoding: str | None = declare_option(
        "NAME", "The files' encoding, such as cp1252.", default=None, label="Encoding"
    )
    where: LabelLists = declare_option(
        "COL=VALUE", "Keep only these rows.", default=None, item_type=str, label="Keep only"
    )
    format: str | None = declare_option(
        "NAME", "The files' format, such as text or conllu.", default=None, label="Format"
    )
    pattern: str | None = declare_option(
        "NAME", "Columns from file names: {author}_{level}.", default=None, label="File names"
    )
    metadata: str | None = declare_option(
        "FILE",
        "A table with a row per file or author.",
        default=None,
        label="Facts about the texts",
    )
    key: str | None = declare_option(
        "COL", "The column by which the metadata is joined.", default=None, label="Joined by"
    )
    merge: LabelLists = declare_option(
        "NAME=LIST",
        "Join groups: B=B1,B2 or A1=1-3.",
        default=None,
        item_type=str,
        label="Joined groups",
    )
    order: tuple[str, ...] = declare_option(
        "LIST",
        "The order of the groups: weak,fair,good.",
        default=None,
        item_type=str,
        label="Order",
    )

    def get_column_name(self, role: str) -> str | None:
        """Return the column that was named for `role`: text, group, author or topic."""
        return None if self.is_role_disabled(role) else getattr(self, role)

    def is_role_disabled(self, role: str) -> bool:
        """Return whether the option `role` is "none", so that no column may be inferred for it."""
        return role != "text" and (getattr(self, role) or "").strip().casefold() == "none"


class LanguageOptions(ReadingOptions):
    """How inputs are read, and their language."""

    lang: str | None = declare_option(
        "CODE", "The language. Default: found from the texts.", default=None, label="Language"
    )


class OverwriteOptions(Options):
    """Whether an output may replace the user's own files."""

    overwrite: bool = declare_option(
        "", "Replace the output even if it is your own work.", default=False
    )


class RuntimeOptions(Options):
    """The precision and device with which models run."""

    precision: str = declare_option(
        "NAME",
        "The model's arithmetic.",
        default="auto",
        choices=("auto", "float32", "bfloat16", "float16", "int8", "fastest"),
    )
    device: str = declare_option("NAME", "auto, cpu, cuda, cuda:N or mps.", default="auto")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", self.device):
            raise InputError(f"`device` takes auto, cpu, cuda, cuda:N or mps, not {self.device!r}.")


class ModelOptions(RuntimeOptions):
    """The model, and how a word's vector is taken from it."""

    model: str | None = declare_option(
        "NAME",
        "A Hugging Face model or its folder. Default: BERT, or for the robust method DistilBERT.",
        default=None,
    )
    layers: str | int | tuple[int | str, ...] | None = declare_option(
        "LIST", "Layers to average: 12, 9-12. Default: the last.", default=None
    )
    pooling: str = declare_option(
        "NAME", "From a word's pieces to its vector.", default="mean", choices=("mean", "first")
    )
    ray: str | None = declare_option("ADDRESS", "Encode on this Ray cluster.", default=None)


class RetentionOptions(Options):
    """Whether texts and groups that are excluded by default are kept."""

    keep_all: bool = declare_option(
        "",
        "Keep copies of texts, texts in other languages, and small groups.",
        default=False,
        label="Keep everything",
    )


class DesignOptions(RetentionOptions):
    """How authors are paired, and which columns are controlled or split the groups."""

    paired: bool | None = declare_option(
        "",
        "Whether an ID in two groups is one person.",
        default=None,
        flag="--paired/--unpaired",
        label="One ID is one person",
    )
    control: tuple[str, ...] = declare_option(
        "COL",
        "Compare texts that are alike in this column.",
        default=None,
        item_type=str,
        label="Hold constant",
    )
    by: str | None = declare_option(
        "COL", "Draw a curve for each value of this column.", default=None, label="A curve for each"
    )


class StudyOptions(DesignOptions):
    """The reference, method and vocabulary of a comparison."""

    reference: str = declare_option(
        "GROUP", "The group to compare the others with.", label="Reference"
    )
    method: str = declare_option(
        "NAME",
        "Tests of usage, the paper's score alone, or change of sense.",
        default="robust",
        choices=("robust", "aoyama", "change"),
        label="Method",
    )
    top: int | None = declare_option(
        "N",
        "How many of each group's commonest words. Default: 1000.",
        default=None,
        minimum=1,
        label="Number of words",
    )
    words: PathLike | tuple[str, ...] | None = declare_option(
        "FILE", "Compare these words or queries instead.", default=None, label="Words to compare"
    )
    ignore: PathLike | tuple[str, ...] | None = declare_option(
        "FILE", "Leave out these words or queries.", default=None, label="Words to leave out"
    )
    lemma: bool = declare_option(
        "", "Compare lemmas instead of word forms.", default=False, label="Lemmas"
    )
    max_uses: int | None = declare_option(
        "N",
        "Uses of a word in each group. Default: 100 to 300; for aoyama, all.",
        default=None,
        minimum=2,
        label="Uses of each word",
    )
    seed: int = declare_option(
        "N", "The seed of everything random.", default=0, minimum=0, label="Seed"
    )
    window: int | None = declare_option(
        "K",
        "Words on each side that the model sees. Default: the sentence.",
        default=None,
        minimum=1,
        label="Window",
    )
    rater: str | None = declare_option(
        "NAME",
        "The report's rater, or none. Default: concreteness-fast.",
        default=None,
        label="Rater",
    )


class ResourceOptions(RuntimeOptions):
    """The external norms, vectors and translations that a rater may need."""

    resource: tuple[str, ...] = declare_option(
        "NAME=PATH",
        "Norms, vectors or a model that a recipe names, or a folder of them.",
        default=None,
        item_type=str,
    )
    translations: Any = declare_option(
        "FILE", "Your own translations; see translate.", default=None
    )


class RatedInputOptions(ResourceOptions, LanguageOptions, OverwriteOptions):
    """How tables with the user's own ratings are read."""

    rating: tuple[str, ...] = declare_option(
        "COL", "The column of ratings, or COL=SCALE.", item_type=str
    )


class CompareOptions(ModelOptions, LanguageOptions, OverwriteOptions, StudyOptions):
    out: PathLike | None = _declare_output("DIR", "The folder to save the result in.")
    report: bool = declare_option(
        "",
        "Add explanations, ratings and a page, or not.",
        default=True,
        flag="--report/--no-report",
    )
    each_layer: bool = declare_option("", "Also score each layer apart.", default=False)
    first_language: Any = declare_option(
        "LANG=PATH",
        "Texts in the learners' first language, to test transfer.",
        default=None,
        cli_default=[],
        label="Texts in the first language",
    )
    equivalents: Any = declare_option(
        "FILE",
        "A table of word and equivalent in that language.",
        default=None,
        label="Equivalents",
    )
    adjust_with: PathLike | None = declare_option(
        "DIR",
        "An earlier result of the same design, whose words count in the adjustment of q.",
        default=None,
    )


class DemoOptions(RuntimeOptions, OverwriteOptions):
    out: PathLike | None = _declare_output(
        "DIR", "The folder to save the result in.", "lexiscope-demo"
    )


class InspectOptions(LanguageOptions, StudyOptions):
    reference: str | None = declare_option(  # type: ignore[assignment]
        "GROUP", "The group to judge against. Default: native, or the last.", default=None
    )


class WordOptions(OverwriteOptions):
    out: PathLike | None = _declare_output("FILE", "Write all its sentences as a table.", None)


class FindOptions(OverwriteOptions):
    out: PathLike | None = _declare_output("FILE", "Write every match as a table.", None)


class ReportOptions(OverwriteOptions):
    out: PathLike = declare_option("FILE", "The page to write.")
    quotes: bool = declare_option(
        "",
        "Keep sentences, names and rare words, or not.",
        default=True,
        flag="--quotes/--no-quotes",
    )


class ProfileOptions(RuntimeOptions, LanguageOptions, OverwriteOptions, RetentionOptions):
    out: PathLike | None = _declare_output("FILE", "The table to write.")
    per: str = declare_option(
        "UNIT", "What gets a row.", default="author", choices=("author", "text")
    )


class EmbedOptions(ModelOptions, LanguageOptions, OverwriteOptions):
    out: PathLike | None = _declare_output("FILE", "The table to write; Parquet suits it best.")


class RateOptions(ResourceOptions, LanguageOptions, OverwriteOptions):
    sentence: str | None = declare_option(
        "TEXT", "Rate this sentence, or its target word.", default=None
    )
    out: PathLike | None = _declare_output("FILE", "The table to write.", None)
    page: PathLike | None = declare_option(
        "FILE", "A page of the texts, coloured by rating.", default=None
    )
    rater: tuple[Any, ...] = declare_option(
        "NAME_OR_PATH",
        "concreteness, concreteness-fast, concreteness-large, sensorimotor, affect, complexity, "
        "or a trained one.",
        default="concreteness",
        item_type=str,
        label="Rater",
    )


class TrainOptions(RatedInputOptions):
    out: PathLike | None = _declare_output("PATH", "The folder to save the rater in.")
    recipe: PathLike = declare_option(
        "NAME_OR_TOML", "The predictors and regressor.", default="default"
    )
    scale: tuple[float, float] | None = declare_option(
        "LOW HIGH", "The scale's ends. Default: the extreme ratings.", default=None
    )
    penalty: float | None = declare_option("N", "Ridge's λ. Default: the recipe's.", default=None)


class EvaluateOptions(RatedInputOptions):
    test: Any = declare_option(
        "FILE", "Also train on all rows and score this.", default=None, cli_default=[]
    )
    out: PathLike | None = _declare_output(
        "DIR", "A folder for the tables, figures and page.", None
    )
    recipe: tuple[PathLike, ...] = declare_option(
        "NAME_OR_TOML", "A recipe to cross-validate.", default=None, item_type=str
    )
    rater: tuple[Any, ...] = declare_option(
        "NAME_OR_PATH", "A rater to score as it is.", default=None, item_type=str
    )
    rounds: int | None = declare_option(
        "N", "Rounds of 5 folds. Default: 100; fewer if many rows.", default=None, minimum=1
    )
    penalty: tuple[float, ...] = declare_option("N", "A λ to draw.", default=None, item_type=float)
    seed: int = declare_option("N", "The seed of the folds.", default=0, minimum=0)


class CacheOptions(Options):
    clear: bool = declare_option("", "Delete all that it holds.", default=False)


class TranslateOptions(ResourceOptions, LanguageOptions, OverwriteOptions):
    out: PathLike | None = _declare_output("FILE", "The table of translations to write.")


class AppOptions(RuntimeOptions):
    browser: bool = declare_option(
        "", "Open it in the browser, or not.", default=True, flag="--browser/--no-browser"
    )
    port: int = declare_option(
        "N", "The port on this computer. 0 takes a free one.", default=0, minimum=0
    )
    studies: PathLike = declare_option(
        "DIR", "Where studies are kept.", default="~/lexiscope-studies"
    )
    model: str | None = declare_option(
        "NAME", "The model for comparing. Default: as for compare.", default=None
    )
    rater: tuple[str, ...] = declare_option(
        "PATH", "A trained rater, to offer beside the others.", default=None, item_type=str
    )
