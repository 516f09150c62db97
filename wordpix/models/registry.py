"""Models by name, new or from a file."""

from importlib import import_module
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from wordpix.errors import InputError
from wordpix.models.base import FORMAT, Model
from wordpix.storage import read_arrays

_HIERARCHICAL = ["-".join(parts) for parts in product(("linear", "binary"), "IDC", "012")]
_CLASSES = {
    "discrete-translation": "wordpix.models.translation.Translation",
    "MoM-LDA": "wordpix.models.mom_lda.MomLda",
    **dict.fromkeys(_HIERARCHICAL, "wordpix.models.hierarchical.Hierarchical"),
    "word-gaussians": "wordpix.beyond.word_gaussians.WordGaussians",
    "CRM": "wordpix.beyond.relevance.RelevanceModel",
    "kernel-annotator": "wordpix.beyond.annotator.KernelAnnotator",
    "region-namer": "wordpix.beyond.namer.RegionNamer",
}
MODEL_NAMES = tuple(_CLASSES)


def model_class(name: str) -> type[Model]:
    if name not in _CLASSES:
        raise InputError(f"no model is called {name!r}; there are {', '.join(MODEL_NAMES)}")
    module, _, attribute = _CLASSES[name].rpartition(".")
    return getattr(import_module(module), attribute)


def make_model(name: str, **settings: Any) -> Model:
    """An unfitted model. Sizes default to the paper's."""
    return model_class(name)(name, **settings)


def restore_model(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> Model:
    """The inverse of `Model.state`."""
    try:
        model = make_model(header["name"], **header["settings"])
        model.vocabulary_ = tuple(header["vocabulary"])
        state = {name: arrays[name] for name in header["arrays"] if name.endswith("_")}
    except (AttributeError, KeyError, TypeError) as error:
        raise InputError(f"the model file is damaged ({error})") from error
    vars(model).update({name: value if value.ndim else value.item() for name, value in state.items()})
    return model


def load_model(path: str | Path) -> Model:
    return restore_model(*read_arrays(path, "model", FORMAT))
