"""Every model, fitted once to each sample's training pictures."""

from wordpix.jobs import run_jobs
from wordpix.models.base import Model
from wordpix.study.trials import study_model
from wordpix.study.workspace import Study


def run(study: Study) -> None:
    names = study.params.fit.models
    jobs = [
        (study_model(study, name, sample.number), sample.train) for name in names for sample in study.samples
    ]
    for model in run_jobs(Model.fit, jobs, f"fitting {study.collection}"):
        model.save(study.output("fit") / f"{model.name}.{model.settings.seed}.npz")
