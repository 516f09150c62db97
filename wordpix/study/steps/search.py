"""How well `wordpix search` ranks the standard split's test pictures, whose keywords are hidden."""

import json
from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
from sklearn.metrics import average_precision_score

from wordpix.archive.search import query_scores, word_evidence
from wordpix.archive.training import fit_sized, training_pictures
from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.jobs import run_jobs
from wordpix.study.workspace import Study

MODELS = ("kernel-annotator", "linear-D-0")
LENGTHS = (1, 2, 3)


def run(study: Study) -> None:
    corpus = study.corpus
    if corpus.parts is None or not {"train", "heldout"} <= set(corpus.parts):
        raise InputError(f"{study.collection} has no standard split to search: take it out of run.archive")
    train, test = (
        training_pictures(corpus.take(corpus.parts == "train")),
        corpus.take(corpus.parts == "heldout"),
    )
    deep = "deep" in study.params.regions_of(study.collection).features
    precisions = dict(
        zip(MODELS, run_jobs(_fit_and_search, [(m, train, test, deep) for m in MODELS]), strict=True)
    )
    queries = common_queries(test)
    precisions["chance"] = np.array([chance_precision(relevant, len(test)) for relevant in queries.values()])
    lengths = np.array([len(query) for query in queries])
    rows = [
        {"method": method, "words": n, "queries": int(sum(lengths == n)), "map": values[lengths == n].mean()}
        for method, values in precisions.items()
        for n in LENGTHS
        if n in lengths
    ]
    (study.output("search") / "search.json").write_text(json.dumps(rows), encoding="utf-8")


def common_queries(test: Corpus) -> dict[tuple[str, ...], int]:
    """Each set of words that two or more pictures have in full, and how many have."""
    counts = Counter(
        q for i in range(len(test)) for n in LENGTHS for q in combinations(sorted(test.words_of(i)), n)
    )
    return {query: count for query, count in counts.items() if count >= 2}


def chance_precision(relevant: int, pictures: int) -> float:
    """The expected average precision of a random order."""
    mean_reciprocal_rank = np.mean(1 / np.arange(1, pictures + 1))
    return float((relevant - 1 + mean_reciprocal_rank * (pictures - relevant)) / (pictures - 1))


def _fit_and_search(name: str, train: Corpus, test: Corpus, deep: bool) -> np.ndarray:
    """Each query's average precision. A query counts also when the model lacks one of its words."""
    hidden = replace(test.with_vocabulary(()), vocabulary=test.vocabulary)
    words, evidence = word_evidence(fit_sized(name, train, deep), hidden)
    actual = test.with_vocabulary(words).word_matrix()
    queries = [[words.index(word) for word in query] for query in common_queries(test)]
    return np.array(
        [average_precision_score(actual[:, q].all(axis=1), query_scores(evidence, q)) for q in queries]
    )
