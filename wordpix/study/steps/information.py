"""Tables I to V on held-out pictures, from a fit to the real words and from one to shuffled words."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wordpix.corpus import Corpus
from wordpix.jobs import run_jobs
from wordpix.measures.information import information_tables
from wordpix.measures.related import Hierarchy
from wordpix.models.registry import make_model
from wordpix.study.hierarchies import hierarchy_of
from wordpix.study.samples import Sample
from wordpix.study.workspace import Study

PAPER_TABLES = Path(__file__).parents[1] / "information_tables.csv"  # Barnard and Yanai's figures, not ours
COLUMNS = [
    *("entropy", "conditional_entropy", "information", "likelihood_gain"),
    *("weighted_entropy", "weighted_conditional_entropy", "weighted_information", "kl_model", "kl_prior"),
]


def run(study: Study) -> None:
    settings, hierarchy = study.params.information, hierarchy_of(study)[0]
    jobs = []
    for sample in study.samples_of(Corpus.load(study.made_by("context", "corpus.npz"))):
        sizes = study.params.model_settings(study.collection, settings.model)
        if "nodes" in sizes:
            sizes["nodes"] = max(1, round(len(sample.train) / settings.pictures_per_node))
        sizes |= {"seed": sample.number, "iterations": settings.iterations}
        jobs += [(sample, words, settings.model, sizes, hierarchy) for words in ("real", "shuffled")]
    rows = [row for rows in run_jobs(measure, jobs, label="information") for row in rows]
    table = pd.DataFrame(rows, columns=["sample", "words", "table", *COLUMNS])
    table.to_csv(study.output("information") / "samples.csv", index=False)


def measure(sample: Sample, words: str, name: str, sizes: dict[str, Any], hierarchy: Hierarchy) -> list[dict]:
    train = sample.train
    if words == "shuffled":
        train = train.with_words_of(np.random.default_rng(sample.number).permutation(len(train)))
    model = make_model(name, **sizes).fit(train)
    tables = information_tables(
        model.predict_regions(sample.heldout), sample.heldout, model.prior_, hierarchy
    )
    return [{"sample": sample.number, "words": words, "table": name, **row} for name, row in tables.items()]
