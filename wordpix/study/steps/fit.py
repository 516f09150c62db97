"""Every model, fitted once to each sample's training pictures."""

from wordpix.jobs import run_jobs
from wordpix.models.base import Model
from wordpix.models.registry import make_model
from wordpix.study.workspace import Study


def run(study: Study) -> None:
    fit = study.params.fit
    jobs = [
        (make_model(name, seed=sample.number, **settings), sample.train)
        for name in fit.models
        for settings in [study.params.model_settings(study.collection, name) | fit.iterations_of(name)]
        for sample in study.samples
    ]
    for model in run_jobs(Model.fit, jobs, f"fitting {study.collection}"):
        model.save(study.output("fit") / f"{model.name}.{model.settings.seed}.npz")
