"""The `beyond` section of params.yaml."""

from typing import Annotated

from pydantic import Field

from wordpix.schema import Settings
from wordpix.study.sections.annotation import ModelName

Power = Annotated[float, Field(gt=0, lt=1)]


class BenchmarkSettings(Settings):
    models: list[ModelName] = Field(
        ["discrete-translation", "linear-D-0", "word-gaussians", "CRM", "kernel-annotator", "region-namer"],
        min_length=1,
    )
    draws: int = Field(1000, ge=2)  # of the bootstrap


class QuestionsSettings(Settings):
    samples: int = Field(3, ge=1)
    deep_samples: int = Field(1, ge=1)  # for collections with deep features
    models: list[ModelName] = Field(
        ["word-gaussians", "CRM", "kernel-annotator", "region-namer"], min_length=1
    )
    fit_powers: list[Power] = [0.5, 0.25]  # tried besides 1
    predict_powers: list[Power] = [0.5, 0.3, 0.2, 0.1, 0.05]
    null_prior: float = Field(0.2, gt=0, lt=1)
    null_strength: float = Field(1000.0, gt=0)
    labelled: list[Annotated[int, Field(ge=1)]] = [10, 30, 100, 300]  # pictures, besides none and all


class BeyondSettings(Settings):
    validation_share: float = Field(0.2, gt=0, lt=1)  # of the training pictures
    benchmark: BenchmarkSettings = BenchmarkSettings()
    questions: QuestionsSettings = QuestionsSettings()
