"""What the steps that fit models share."""

from typing import Any

import numpy as np

from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.models.base import Model
from wordpix.models.registry import make_model
from wordpix.study.workspace import Study


def study_model(study: Study, name: str, seed: int, **options: Any) -> Model:
    """Unfitted, with the study's sizes."""
    settings = study.params.model_settings(study.collection, name) | study.params.fit.iterations_of(name)
    return make_model(name, seed=seed, **settings | options)


def is_deep(study: Study) -> bool:
    return "deep" in study.params.regions_of(study.collection).features


def split_validation(train: Corpus, share: float) -> tuple[Corpus, Corpus]:
    """The training pictures, as those to fit and those on which to choose settings."""
    order = np.random.default_rng(0).permutation(len(train))
    validation, inner = map(train.take, np.split(order, [round(share * len(train))]))
    if not len(validation.words) or not len(inner.words):
        raise InputError("too few pictures with words to set a validation part aside: add some")
    return inner, validation
