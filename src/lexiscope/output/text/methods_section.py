"""The methods paragraph for a paper, and its references, generated from a run's metadata.

The `_describe_*` functions that return lists put a falsy value in place of each sentence that does
not apply.
"""

from dataclasses import replace
from typing import Any

import polars as pl

from lexiscope.comparison.corpus.repeated_passages import MIN_AUTHOR_COUNT, NGRAM_LENGTH
from lexiscope.comparison.design.sampling import (
    BACKGROUND_TYPE_COUNT,
    CORE_WORD_COUNT,
    POOLED_USE_FACTOR,
)
from lexiscope.comparison.design.vocabulary import MIN_UNSHARED_USES
from lexiscope.comparison.keyness.ngram_counts import MAX_TESTED_WORDS
from lexiscope.comparison.results import ComparisonResults, Tables, TrendTest
from lexiscope.comparison.run_metadata import DesignMetadata, RunMetadata
from lexiscope.comparison.settings import Settings
from lexiscope.comparison.transfer.l1_corpus import UNRELATED_WORD_COUNT
from lexiscope.comparison.word_choice.scoring import MIN_SUBSTITUTE_SCORE
from lexiscope.language import get_language
from lexiscope.output.redaction.aliases import build_aliases
from lexiscope.output.redaction.run_metadata import redact_run_metadata
from lexiscope.output.text.formatting import format_list, format_quoted_list
from lexiscope.stats.design import MIN_TEST_AUTHORS
from lexiscope.stats.specific_shift import SHARED_AXIS_COUNT
from lexiscope.support.number_format import format_range

# The key is the in-text citation, as it appears in the paragraph.
_REFERENCES = {
    "Aoyama (2022)": "Aoyama, T. (2022). Comparing native and learner Englishes using a large "
    "pre-trained language model. In Proceedings of the 11th Workshop on NLP for Computer Assisted "
    "Language Learning, 1–9. LiU Electronic Press. https://doi.org/10.3384/ecp190001",
    "Benjamini and Hochberg, 1995": "Benjamini, Y. and Hochberg, Y. (1995). Controlling the false "
    "discovery rate: a practical and powerful approach to multiple testing. Journal of the Royal "
    "Statistical Society B, 57(1), 289–300.",
    "Clopper and Pearson (1934)": "Clopper, C. J. and Pearson, E. S. (1934). The use of confidence "
    "or fiducial limits illustrated in the case of the binomial. Biometrika, 26(4), 404–413.",
    "Devlin et al., 2019": "Devlin, J., Chang, M.-W., Lee, K. and Toutanova, K. (2019). BERT: "
    "pre-training of deep bidirectional transformers for language understanding. In Proceedings "
    "of NAACL-HLT 2019, 4171–4186. Association for Computational Linguistics.",
    "Sanh et al., 2019": "Sanh, V., Debut, L., Chaumond, J. and Wolf, T. (2019). DistilBERT, a "
    "distilled version of BERT: smaller, faster, cheaper and lighter. arXiv:1910.01108.",
    "Mantel and Haenszel, 1959": "Mantel, N. and Haenszel, W. (1959). Statistical aspects of the "
    "analysis of data from retrospective studies of disease. Journal of the National Cancer "
    "Institute, 22(4), 719–748.",
    "Martelli et al., 2021": "Martelli, F., Kalach, N., Tola, G. and Navigli, R. (2021). "
    "SemEval-2021 Task 2: multilingual and cross-lingual word-in-context disambiguation (MCL-WiC). "
    "In Proceedings of SemEval-2021, 24–36. Association for Computational Linguistics.",
    "Rao and Scott, 1992": "Rao, J. N. K. and Scott, A. J. (1992). A simple method for the "
    "analysis of clustered binary data. Biometrics, 48(2), 577–585.",
    "Rayson and Garside (2000)": "Rayson, P. and Garside, R. (2000). Comparing corpora using "
    "frequency profiling. In Proceedings of the Workshop on Comparing Corpora, 1–6. Association "
    "for Computational Linguistics.",
}
_TOPIC_SENTENCES = {
    "given": "Topics were those that the corpus names.",
    "induced": "Topics were induced by clustering the texts' content words.",
}


def list_references(run: RunMetadata) -> list[str]:
    """Return the bibliography entries that `run.methods` cites, and then Lexiscope's own."""
    software_reference = (
        f"The Lexiscope authors ({run.created[:4]}). Lexiscope: measuring words in context, "
        f"version {run.versions['lexiscope']} [software]."
    )
    return [
        *(entry for citation, entry in _REFERENCES.items() if citation in run.methods),
        software_reference,
    ]


def add_methods_paragraphs(results: ComparisonResults) -> ComparisonResults:
    """Return `results` with the methods paragraph and its redacted form in the run's metadata.

    It is called once, when a run ends, so that later changes of constants do not alter the text.
    """
    run = results.record
    redacted = redact_run_metadata(run, build_aliases(results, is_strict=True))
    paragraphs = {
        "methods": _build_paragraph(run, results.tables),
        "redacted_methods": _build_paragraph(redacted, results.tables),
    }
    return replace(results, record=run.model_copy(update=paragraphs))


def _build_paragraph(run: RunMetadata, tables: Tables) -> str:
    """Return the methods paragraph of `run`, with counts from its `tables`."""
    tests = _describe_tests(run, tables) if run.settings.method_spec.runs_tests else []
    ratings = run.rater and f"A sample of the uses was rated in context by {run.rater}."
    sentences = filter(
        None,
        [*_describe_data_and_encoding(run), *_describe_scores(run.design, tables), *tests, ratings],
    )
    return " ".join(sentences)


def _describe_data_and_encoding(run: RunMetadata) -> list[Any]:
    """Return the sentences on the groups, the choice of words, the sampling and the encoder."""
    settings, encoder, design = run.settings, run.encoder, run.design
    unit = "lemmas" if settings.lemma else "lower-cased word forms"
    selection = f"the {unit} among the {settings.top:,} most frequent in both"
    if settings.method_spec.tests_word_choice:
        selection += f", or in the group alone if it had {MIN_UNSHARED_USES} uses"
    if design.marked:
        selection = "the uses that we had marked"
    elif settings.words:
        selection = f"the {len(settings.words):,} {unit} on our list"
    context = (
        f"a window of {settings.window} words on either side" if settings.window else "its sentence"
    )
    layers = encoder.layers
    layer = f"the mean of layers {format_list(layers)}" if layers[1:] else f"layer {layers[0]}"
    pooling = "the mean of its pieces" if encoder.pooling == "mean" else "its first piece"
    citation = "Devlin et al., 2019; " * encoder.model.startswith("google-bert/")
    citation += "Sanh et al., 2019; " * encoder.model.startswith("distilbert/")
    return [
        f"We used Lexiscope {run.versions['lexiscope']} to compare "
        f"{_format_group_list(design.groups)} with the reference group “{design.reference}”, on "
        f"{selection}.",
        *_describe_exclusions(run),
        settings.max_uses
        and f"At most {settings.max_uses:,} uses of a word were drawn at random from each group "
        f"(seed {settings.seed}){_describe_sample_limit(settings)}.",
        design.groups[1:] and _describe_pooled_sample(settings),
        f"Each use was encoded in {context} by {encoder.model} ({citation}revision "
        f"{encoder.revision.removeprefix('sha256:')[:10]}, {layer}, {encoder.precision}), "
        f"and represented by {pooling}.",
        encoder.sense_model
        and "The vectors were passed through Lexiscope's sense model, a linear map that was "
        "trained on the English pairs of MCL-WiC (Martelli et al., 2021).",
        encoder.evened_case and "The model read each word in its usual letter case.",
    ]


def _describe_exclusions(run: RunMetadata) -> list[Any]:
    """Return the sentences on duplicates, repeated passages, other languages and stop words."""
    settings, design = run.settings, run.design
    foreign_count = sum(design.foreign_texts.values())
    return [
        "Duplicate texts were kept."
        if settings.keep_all
        else "A text that occurred twice in a group was counted once, and one that occurred in two "
        "groups was left out of both.",
        settings.method_spec.runs_tests
        and not design.marked
        and f"A title, or any passage of {NGRAM_LENGTH} or more words, that at least "
        f"{MIN_AUTHOR_COUNT} {design.unit} shared was counted once in the tests.",
        foreign_count and f"Texts in other languages were left out ({foreign_count:,}).",
        settings.ignore
        and f"Words or queries on our stop list ({len(settings.ignore):,}) were left out.",
        settings.method_spec.runs_tests
        and "In sampling uses, a repeated sentence was taken once, whereas frequencies count every "
        "occurrence, including those in repeated sentences and passages.",
    ]


def _describe_pooled_sample(settings: Settings) -> str:
    """Return the sentence on the sample of the pooled groups."""
    sample = "all their uses of a word"
    if max_uses := settings.max_uses:
        has_one_limit = settings.least_uses in (None, max_uses)
        limit = max_uses if has_one_limit else POOLED_USE_FACTOR * max_uses
        sample = (
            f"a random sample of at most {limit:,} uses of a word, to which each group contributed "
            "in proportion to its uses of that word"
        )
    return f"The groups were also pooled and compared with the reference as one, on {sample}."


def _describe_sample_limit(settings: Settings) -> str:
    """Return the clause on uses beyond `settings.least_uses`, or "" if there is only one limit."""
    if settings.least_uses in (None, settings.max_uses):
        return ""
    return (
        f"; beyond the first {settings.least_uses:,}, only from a random {CORE_WORD_COUNT:,} words "
        "of the group"
    )


def _describe_scores(design: DesignMetadata, tables: Tables) -> list[Any]:
    """Return the sentences on the normalized centroid distance of words and of groups."""
    return [
        "Following Aoyama (2022), a word's score is the Euclidean distance between the two groups' "
        "centroids, divided by the mean distance of the uses from their own group's centroid.",
        f"A group's score is the mean over {_format_count_range(tables.groups['words'])} words "
        "that are on every group's list, weighted by their frequency in the group.",
        design.too_small
        and f"Groups of fewer than {design.threshold:,} words ({format_list(design.too_small)}) "
        "were left out of that mean and of the common list.",
    ]


def _format_count_range(counts: pl.Series) -> str:
    """Return the range of the positive `counts`, as text."""
    return format_range(counts.filter(counts > 0))


def _describe_group_tests(tables: Tables) -> list[Any]:
    """Return the sentences on the groups' mean shifts, their intervals and the trend tests."""
    groups = tables.groups
    trend_tests = set() if tables.trend is None else set(tables.trend["test"])
    return [
        groups["shift"].count()
        and f"A group's shift is the mean over the {_format_count_range(groups['shift_words'])} of "
        "the common words that had enough uses in every group on the curve.",
        tables.words["shift_low"].count()
        and "The 95% intervals were obtained by inverting the tests, so each excludes zero exactly "
        "where its p < .05. A group's test and interval are those of its mean shift, and allow for "
        "its words sharing the same units.",
        groups["matched_shift"].count()
        and "The curve was drawn again on uses matched for sentence length, by thinning both sides "
        "to the same shares of seven bands of length, over "
        f"{_format_count_range(groups['matched_words'])} words.",
        TrendTest.LINEAR in trend_tests
        and "The trend is the slope of a straight line through the groups' shifts, over evenly "
        "spaced levels, tested in both directions and allowing for the shared reference.",
        TrendTest.UPTURN in trend_tests
        and "An upturn was tested by setting the top level against each level between the first "
        "and the top, with a two-sided threshold and Bonferroni's correction of both the p-value "
        "and the interval.",
        "trend" in tables.overall.columns
        and "A word's own trend weighs each level by the precision of its shift there.",
    ]


def _describe_tests(run: RunMetadata, tables: Tables) -> list[Any]:
    """Return the sentences on the tests of words, groups, transfer and keyness."""
    design = run.design
    controls_topic, tests_keyness = design.topics in _TOPIC_SENTENCES, not design.marked
    max_tested_words = MAX_TESTED_WORDS // len(tables.corpus)
    return [
        "A word's shift is an unbiased estimate of the squared distance between the groups' mean "
        "vectors, divided by the word's variance.",
        "Words were tested on their own shift: what remained after removing the "
        f"{SHARED_AXIS_COUNT} main directions of the differences in the corpus's "
        f"{BACKGROUND_TYPE_COUNT} commonest words, less the amount that typically remained in "
        "those words, or a like share of the word's shift along those directions if that was "
        "more.",
        f"The units of analysis were the {design.unit}.",
        f"{_TOPIC_SENTENCES[design.topics]} Groups were compared within the topics that they "
        "shared, and other topics were treated as random effects."
        if controls_topic
        else "Topic was not controlled.",
        design.balanced
        and f"For {format_list(design.balanced)}, whose mix of topics was close to the "
        "reference's, the two sides were instead weighted toward a common mix.",
        design.controls
        and f"The groups were compared within strata of texts that were alike in "
        f"{format_quoted_list(design.controls)}, and those unlike any on the other side were left "
        "out.",
        design.unmatched
        and f"For {format_list(design.unmatched)} the sides did not overlap, and no test was made.",
        design.nested
        and f"Authors were nested in {format_quoted_list(design.nested)}. Where less than half of "
        "a word's shift remained between authors with different values, it was retested with "
        "those values as the units; where less than half of a difference in frequency remained "
        "without one value, it was retested without that value.",
        design.by
        and f"Each level was split by “{design.by}”. Every two curves were compared in height and "
        "slope over the levels that both had, with Bonferroni's correction.",
        f"Each p-value is that of a sign-flipping test over {design.unit}"
        f"{' and topics' if controls_topic else ''}, approximated from its first three moments, "
        "and q-values control the false discovery rate within each group (Benjamini and Hochberg, "
        "1995).",
        *_describe_group_tests(tables),
        *_describe_word_choice(run, tables),
        design.confounded
        and f"For {format_list(design.confounded)} group could not be told from topic, and no test "
        "was made.",
        run.transfer
        and f"A word's pull is its difference along the way from the reference's centroid to "
        f"that of its equivalent in {get_language(run.transfer.lang).name}, with each "
        "language centred and the general difference removed. It was tested against the mean pull "
        f"towards {UNRELATED_WORD_COUNT} unrelated words of like frequency, and counted as a "
        "finding if it also exceeded 95% of those pulls.",
        run.settings.method_spec.ranking,
        tests_keyness
        and "The frequencies of words, and of phrases of up to four words, were "
        "compared by a stratified binomial test (Mantel and Haenszel, 1959), corrected for the "
        "variation between the same units (Rao and Scott, 1992). A log ratio's interval is that of "
        "Clopper and Pearson (1934) for the test's corrected counts, extended to contain the "
        "ratio. Log-likelihood is that of Rayson and Garside (2000).",
        tests_keyness
        and (tables.corpus["words"] > max_tested_words).any()
        and f"That test took at most {max_tested_words:,} words of a group, from randomly chosen "
        f"{design.unit}; the counts are of the whole corpus.",
    ]


def _describe_word_choice(run: RunMetadata, tables: Tables) -> list[Any]:
    """Return the sentences on misfit and substitutes, if they were computed."""
    if tables.substitutes is None:
        return []
    score = (
        "a logistic regression on its vector, trained on teachers' corrections and synthetic errors"
        if run.encoder.misfit_probe
        else "the masked-LM head's log odds of any other frequent word against the word itself"
    )
    return [
        f"Each use was given a misfit score between 0 and 1 by {score}.",
        "A word's misfit is the difference between the groups' mean scores. It was tested in one "
        f"direction with {run.design.unit} as units, against zero and against the median of the "
        f"{BACKGROUND_TYPE_COUNT} commonest words, whose variance was added to the null "
        "distribution.",
        run.encoder.misfit_probe
        and f"Where fewer than {MIN_TEST_AUTHORS} {run.design.unit} of the reference used a word, "
        "its mean there was predicted from the reference's other words too.",
        "A use's substitute is the other frequent word that the masked-LM head rated highest, "
        f"counted where the use's score was at least {MIN_SUBSTITUTE_SCORE}.",
    ]


def _format_group_list(names: list[str]) -> str:
    return f"{len(names)} groups ({format_list(names)})" if names[1:] else f"the group “{names[0]}”"
