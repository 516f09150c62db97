"""Figure 3's data: one fit a sample and method, scored as it goes."""

import pandas as pd

from wordpix.jobs import run_jobs
from wordpix.models.base import Model
from wordpix.models.registry import make_model
from wordpix.study.methods import ns_level, split_method
from wordpix.study.samples import Sample
from wordpix.study.scoring import score_methods
from wordpix.study.workspace import Study


def run(study: Study) -> None:
    sweep, level = study.params.iterations, ns_level(study.samples)
    jobs = []
    for method in sweep.methods:
        name = split_method(method)[0]
        settings = study.params.model_settings(study.collection, name) | {"iterations": max(sweep.scored)}
        for sample in study.samples:
            jobs.append(
                (make_model(name, seed=sample.number, **settings), method, sample, level, sweep.scored)
            )
    table = pd.concat(run_jobs(_follow, jobs, f"iterating {study.collection}"))
    table.to_csv(study.output("sweep") / "scores.csv", index=False, float_format="%.6g")


def _follow(model: Model, method: str, sample: Sample, level: int, scored: list[int]) -> pd.DataFrame:
    steps = (step for step in model.fit_steps(sample.train) if step in scored)
    return pd.concat(score_methods(model, [method], sample, level).assign(iteration=step) for step in steps)
