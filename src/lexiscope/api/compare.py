"""The public functions `compare` and `demo`."""

import re
from collections.abc import Mapping

from lexiscope.api.arguments import (
    Inputs,
    contains_pandas_frame,
    expand_path,
    flatten_inputs,
    prepare_destination,
)
from lexiscope.api.comparison_settings import (
    build_settings,
    check_comparison_options,
    choose_default_model,
    is_path,
)
from lexiscope.api.decorators import expand_options
from lexiscope.api.results import COMPARISON_KIND, Comparison, open_comparison
from lexiscope.comparison.inference.joint_adjustment import adjust_jointly, check_adjustable
from lexiscope.comparison.pipeline import run_comparison
from lexiscope.comparison.transfer.l1_corpus import L1Input
from lexiscope.encoding import EncoderOptions
from lexiscope.encoding.options import DEFAULT_MODELS
from lexiscope.errors import InputError
from lexiscope.inputs.corpus import Corpus, read_column_names
from lexiscope.inputs.equivalents import read_equivalents
from lexiscope.inputs.schema.columns import find_column
from lexiscope.inputs.stream import UngroupedPolicy
from lexiscope.language import get_language
from lexiscope.language.identification import select_language
from lexiscope.options import CompareOptions, DemoOptions, PathLike, ReadingOptions, to_tuple
from lexiscope.output.storage.destinations import OutputDirectory
from lexiscope.output.text.methods_section import add_methods_paragraphs
from lexiscope.support.demo_corpus import DEMO_CORPUS_PATH, DEMO_OPTIONS


@expand_options
def compare(*inputs: Inputs, options: CompareOptions) -> Comparison:
    """Compare how each group uses each word with how the `reference` group does.

    Each of the `inputs` is a path, `"NAME=PATH"`, a data frame, or a dictionary from group names
    to those. `words` and `ignore` are lists, or files with an entry on each line.
    """
    check_comparison_options(options)
    sources = flatten_inputs(inputs)
    corpus = Corpus(sources, options, reference=str(options.reference))
    l1_input = _open_l1_input(options)
    word_lists = (options.words, options.ignore, options.equivalents)
    protected_paths = (
        *corpus.paths,
        *(expand_path(word_list) for word_list in word_lists if is_path(word_list)),
    )
    protected_paths += tuple(l1_input.corpus.paths) if l1_input else ()
    earlier_comparison = (
        None if options.adjust_with is None else open_comparison(options.adjust_with)
    )
    if earlier_comparison:
        check_adjustable(options, earlier_comparison)
        protected_paths += earlier_comparison._inputs
    prepare_destination(OutputDirectory, options.out, COMPARISON_KIND, protected_paths, options)
    lang = select_language(corpus.iterate_sample_texts(), options.lang).code
    if l1_input and l1_input.language.matches_code(lang):
        raise InputError(
            f"`first_language`: the learners' texts are in {l1_input.language.name} too."
        )
    model_lang = l1_input.language.code if l1_input and lang == "en" else lang
    default_model = choose_default_model(options, model_lang)
    if (
        earlier_comparison
        and not l1_input
        and earlier_comparison.record.encoder.model in DEFAULT_MODELS
    ):
        default_model = earlier_comparison.record.encoder.model
    settings = build_settings(
        options,
        lang=lang,
        also=tuple(dict(l1_input.pairs)) if l1_input else (),
        explain=options.report,
        encoder=EncoderOptions.from_options(options, model=str(options.model or default_model)),
    )
    results = run_comparison(corpus, settings, l1_input)
    results = add_methods_paragraphs(
        adjust_jointly(results, earlier_comparison) if earlier_comparison else results
    )
    comparison = Comparison(
        **vars(results), _pandas=contains_pandas_frame(sources), _inputs=protected_paths
    )
    if options.out is not None:
        comparison.save(options.out, report=options.report, overwrite=options.overwrite)
    return comparison


def _open_l1_input(options: CompareOptions) -> L1Input | None:
    """Open the corpus and equivalents for the transfer analysis, or return None if none is set.

    Raise `InputError` if only one of `first_language` and `equivalents` is set, or unless
    `first_language` names exactly one language. Of the reading options, only `text` applies.
    """
    if bool(options.first_language) != (options.equivalents is not None):
        missing = "equivalents" if options.first_language else "first_language"
        raise InputError(
            f"Transfer needs both `first_language` and `equivalents`; `{missing}` is missing."
        )
    if not options.first_language:
        return None
    value, languages, sources = options.first_language, set(), []
    for item in flatten_inputs([value] if isinstance(value, Mapping) else to_tuple(value)):
        code, source = item if isinstance(item, tuple) else str(item).partition("=")[::2]
        if not re.fullmatch(r"[A-Za-z]{2}([-_]\w+)?", code) or str(source) == "":
            raise InputError(
                "`first_language` takes a two-letter code and texts, as ja=texts/; "
                f"got the code {code!r}."
            )
        languages.add(get_language(code))
        sources.append(expand_path(source) if is_path(source) else source)
    if len(languages) > 1:
        codes = ", ".join(sorted(language.code for language in languages))
        raise InputError(
            f"`first_language` takes one language, as `equivalents` has one column; got {codes}."
        )
    text_column = options.text and find_column(
        read_column_names(sources, ReadingOptions()), options.text
    )
    reading_options = ReadingOptions(text=text_column, group="none", author="none", topic="none")
    corpus = Corpus(sources, reading_options, ungrouped=UngroupedPolicy.KEEP_ALL)
    return L1Input(languages.pop(), corpus, read_equivalents(options.equivalents))


@expand_options
def demo(out: PathLike | None = None, *, options: DemoOptions) -> Comparison:
    """Compare learners at three levels with natives, in 20,000 words of the NICT JLE corpus."""
    keywords = vars(options) | {"out": out}
    return compare(DEMO_CORPUS_PATH, **DEMO_OPTIONS, **keywords)
