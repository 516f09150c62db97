"""The later literature's benchmark: five words a picture, and means over words."""

import pandas as pd

from wordpix.measures.benchmark import keyword_counts, keyword_measures
from wordpix.models.base import Model
from wordpix.study.digits import stable
from wordpix.study.methods import methods_of
from wordpix.study.samples import Sample
from wordpix.study.scoring import COLUMNS, aligned, over_words_of


def evaluate_benchmark(model: Model, sample: Sample) -> pd.DataFrame:
    """precision, recall, f1 and n_plus of each picture's five likeliest words, in `evaluate`'s columns.

    They are absolute. As in the literature, the five are chosen among the words that occur in the split.
    """
    sample, rows = aligned(sample, model), []
    for split, corpus in sample.splits.items():
        if split == "train":
            continue
        listed = corpus.word_frequencies() > 0
        actual = corpus.word_matrix()[:, listed]
        for method, rule in methods_of(model).items():
            predicted = over_words_of(corpus, model, model.predict_words(corpus, rule))
            counts = keyword_counts(predicted[:, listed], actual)
            rows += [
                (sample.number, method, split, *pair) for pair in keyword_measures(counts.sum(0)).items()
            ]
    return pd.DataFrame(rows, columns=COLUMNS)


def benchmark_metrics(benchmark: pd.DataFrame) -> dict[str, float]:
    """For DVC, from benchmark.csv: the plain F1 of the paper's best model, and the best here."""
    f1 = benchmark[benchmark.measure == "plain_f1"].set_index("method").value
    metrics = {"f1_D0": f1.get("linear-D-0"), "f1_best": f1.max()}
    return {name: stable(value) for name, value in metrics.items() if pd.notna(value)}
