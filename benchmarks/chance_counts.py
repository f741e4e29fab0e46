"""Count the words that get a counted contrast between random sets of authors. Needs no model.

Every word is treated as if its shift were significant, and no baseline is subtracted.
"""

import argparse

import numpy as np
import polars as pl
from common import read_corpus, sample_rows

from lexiscope.comparison.explanation.contrasts import FeatureCodes, select_features_by_count
from lexiscope.comparison.explanation.features import extract_features
from lexiscope.language import get_language, split_sentences
from lexiscope.language.segmentation.tokens import tokenize
from lexiscope.stats.design import Labels
from lexiscope.stats.mediation import select_counted_features

CORPUS_WORD_COUNT, TOP_WORD_COUNT, MAX_USES = 300_000, 300, 600

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("corpus", choices=["ellipse", "nict_jle"])
language, generator = get_language("en"), np.random.default_rng(0)
rows = sample_rows(read_corpus(parser.parse_args().corpus), CORPUS_WORD_COUNT, 0)
sentences = split_sentences(rows["text"], language)
tokens = tokenize(sentences["sentence"], language)
top_words = tokens.drop_nulls("word").group_by("word").len().sort("len", "word")["word"]
uses = tokens.filter(pl.col("word").is_in(top_words.tail(TOP_WORD_COUNT).implode()))
uses = uses.filter(pl.int_range(pl.len()).shuffle(0).over("word") < MAX_USES)
authors = rows["author"].rank("dense").gather(sentences["text"]).gather(uses["sentence"])
uses = extract_features(tokens, uses, language).with_columns(uses["word"], author=authors)

outcomes = []
for word_uses in uses.partition_by("word"):
    matrix, author = FeatureCodes(word_uses).build_matrix(slice(None)), word_uses["author"]
    baseline, distinct_authors = np.zeros(len(matrix.features)), np.unique(author)
    sizes = {"6": 6, "20": 20, "half": len(distinct_authors) // 2}
    for name, size in sizes.items():
        if 2 * size > len(distinct_authors):
            continue
        side = np.isin(author, generator.choice(distinct_authors, size, replace=False)).astype(int)
        labels = Labels(author.to_numpy(), np.zeros_like(side), side)
        counted = select_counted_features(matrix.indicators, baseline, [], labels)
        reported = select_features_by_count(matrix, baseline, [], labels)
        outcomes.append({"authors": name, "any_feature": bool(counted), "reported": bool(reported)})
print(
    pl.DataFrame(outcomes)
    .group_by("authors", maintain_order=True)
    .agg(pl.all().mean().round(3), trials=pl.len())
)
