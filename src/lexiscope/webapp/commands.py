"""Conversion of a study to a call of a public function, which is both executed and displayed.

The paths in a call start at `study_directory`. That is the working directory in a job, and an
absolute path in a displayed command.
"""

import json
import sys
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from lexiscope.errors import InputError
from lexiscope.options import to_tuple
from lexiscope.options.formatting import format_flags
from lexiscope.webapp.group_choices import resolve_choices
from lexiscope.webapp.shell_quoting import format_command
from lexiscope.webapp.study_store import (
    ADDED_QUERIES_DIRECTORY,
    INPUTS_DIRECTORY,
    RESULTS_DIRECTORY,
    Study,
    StudyInput,
)

RATINGS_PAGE_NAME = "ratings.html"
# -P keeps the working directory off the import path.
PYTHON_MODULE_COMMAND = (sys.executable, "-P", "-m")
_WORKING_DIRECTORY = Path()


class FunctionCall(NamedTuple):
    """A call of a public function, with its positional `inputs` and its `keywords`."""

    function_name: str
    inputs: list[str | dict[str, str]]  # each is a path, or {group: path}
    keywords: dict[str, Any]

    def format_python(self) -> str:
        """Return a Python script that makes this call."""
        keywords = (f"{name}={value!r}" for name, value in self.keywords.items())
        arguments = "".join(
            f"    {argument},\n" for argument in (*map(repr, self.inputs), *keywords)
        )
        return f"import lexiscope\n\nresult = lexiscope.{self.function_name}(\n{arguments})"

    def format_shell_command(self) -> str:
        """Return the equivalent shell command, which needs nothing on the PATH."""
        inputs = [path for source in self.inputs for path in to_tuple(source)]
        flags = [word for item in self.keywords.items() for word in format_flags(*item)]
        looks_like_flag = any(argument.startswith("-") for argument in inputs)
        arguments = [*flags, "--", *inputs] if looks_like_flag else [*inputs, *flags]
        return format_command([*PYTHON_MODULE_COMMAND, "lexiscope", self.function_name, *arguments])


def get_input_path(study_input: StudyInput, study_directory: Path = _WORKING_DIRECTORY) -> str:
    """Return the path of the study's copy of `study_input`."""
    return str(study_directory / INPUTS_DIRECTORY / study_input.name)


def is_label_the_group(study: Study, study_input: StudyInput) -> bool:
    """Return whether the label of `study_input` is the group of its texts.

    That is the case in a comparison with several text inputs, if this one defines no groups.
    """
    group, preview = study.choices.get("group"), study_input.seen
    has_own_groups = group in preview.get("columns", ()) if group else preview.get("groups")
    has_other_texts = sum(other.role == "texts" for other in study.inputs) > 1
    return (
        study.verb == "compare"
        and study_input.role == "texts"
        and has_other_texts
        and not has_own_groups
    )


def build_input_call(study: Study, study_directory: Path = _WORKING_DIRECTORY) -> FunctionCall:
    """Return the call with the inputs and choices of `study`, without output or encoder options.

    Raises `InputError` if the inputs' roles are invalid or no rater is selected.
    """
    inputs: list[str | dict[str, str]] = []
    keywords = resolve_choices(study)
    for study_input in study.inputs:
        path = get_input_path(study_input, study_directory)
        if study_input.role == "texts":
            inputs.append(
                {study_input.label: path} if is_label_the_group(study, study_input) else path
            )
        elif study_input.role == "first_language":
            keywords.setdefault(study_input.role, {}).setdefault(study_input.label, []).append(path)
        elif study_input.role in keywords:
            raise InputError(f"`{study_input.role}` takes one file, and two have that role.")
        elif study_input.role:
            keywords[study_input.role] = path
    if not inputs or (study.verb == "rate" and inputs[1:]):
        expected = "one" if study.verb == "rate" else "at least one"
        raise InputError(f"This needs {expected} file or directory of texts; it has {len(inputs)}.")
    if keywords.get("rater") == []:
        raise InputError("`rater`: tick at least one.")
    if raters := [study.engine.raters.get(name, name) for name in to_tuple(keywords.get("rater"))]:
        keywords["rater"] = raters if study.verb == "rate" else raters[0]
    return FunctionCall(study.verb, inputs, keywords)


def build_run_call(
    study: Study,
    output_directory: str = RESULTS_DIRECTORY,
    study_directory: Path = _WORKING_DIRECTORY,
) -> FunctionCall:
    """Return the complete call that runs `study` and writes to `output_directory` within it.

    The engine's `model` is passed only to `compare`. Without one, a finished comparison keeps the
    model that it was run with, which may have been an earlier release's default.
    """
    function_name, inputs, keywords = build_input_call(study, study_directory)
    engine_options = study.engine.model_dump(exclude_defaults=True, exclude={"raters"})
    if function_name == "compare":
        run_path = study_directory / RESULTS_DIRECTORY / "run.json"
        if study.state == "done" and not study.engine.model and run_path.is_file():
            engine_options["model"] = json.loads(run_path.read_bytes())["encoder"]["model"]
        return FunctionCall(
            function_name,
            inputs,
            keywords | engine_options | {"out": str(study_directory / output_directory)},
        )
    engine_options.pop("model", None)
    file_names = {"out": get_ratings_file_name(study), "page": RATINGS_PAGE_NAME}
    paths = {
        option: str(study_directory / output_directory / name)
        for option, name in file_names.items()
    }
    return FunctionCall(function_name, inputs, keywords | engine_options | paths)


def get_ratings_file_name(study: Study) -> str:
    """Return the name of the ratings file: CSV, TSV or Parquet like the input, or else xlsx."""
    name = next(study_input.name for study_input in study.inputs if study_input.role == "texts")
    suffix = PurePosixPath(name).suffix.lower()
    return f"ratings{suffix if suffix in ('.csv', '.tsv', '.parquet') else '.xlsx'}"


def get_added_query_directory(query_index: int) -> str:
    """Return the result directory of the added query `query_index`, relative to its study."""
    return f"{ADDED_QUERIES_DIRECTORY}/{query_index + 1}"


def build_added_query_call(
    study: Study,
    query_index: int,
    output_directory: str,
    study_directory: Path = _WORKING_DIRECTORY,
) -> FunctionCall:
    """Return the call that repeats the study's comparison for the added query `query_index` only.

    Its keyword `words` is the path of a file that contains the query. The call omits ratings and
    the transfer analysis. If the query `is_adjusted`, its q is adjusted with the study's results.
    """
    function_name, inputs, keywords = build_run_call(study, output_directory, study_directory)
    for name in ("top", "first_language", "equivalents"):
        keywords.pop(name, None)
    words_file = study_directory / f"{get_added_query_directory(query_index)}.txt"
    keywords |= {"words": str(words_file), "rater": "none"}
    if study.added[query_index].is_adjusted:
        keywords["adjust_with"] = str(study_directory / RESULTS_DIRECTORY)
    return FunctionCall(function_name, inputs, keywords)
