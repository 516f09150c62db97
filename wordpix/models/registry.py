"""Models by name, new or from a file."""

from importlib import import_module
from inspect import isabstract
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wordpix.errors import InputError
from wordpix.models.base import FORMAT, Model
from wordpix.models.reloading import reading, restore_into
from wordpix.storage import read_arrays


class Registration(NamedTuple):
    """Where a model's class is, and how a study sets it up."""

    module: str
    name: str
    iterations: str | None = "iterations"  # its key under `fit` in params.yaml; None: it keeps its own
    few_dimensions: bool = True  # Gaussians need deep features reduced; kernels do better with all


_HIERARCHICAL = ["-".join(parts) for parts in product(("linear", "binary"), "IDC", "012")]
BUILT_IN = {
    "discrete-translation": Registration(
        "wordpix.models.translation", "Translation", "translation_iterations"
    ),
    "MoM-LDA": Registration("wordpix.models.mom_lda", "MomLda", None),
    "MoM-LDA-shared": Registration("wordpix.models.mom_lda", "SharedMomLda", None),
    **dict.fromkeys(_HIERARCHICAL, Registration("wordpix.models.hierarchical", "Hierarchical")),
    "word-gaussians": Registration("wordpix.beyond.word_gaussians", "WordGaussians", None),
    "Corr-LDA": Registration("wordpix.beyond.corr_lda", "CorrLda"),
    "spatial-context": Registration("wordpix.beyond.spatial_context", "SpatialContext", None),
    "CRM": Registration("wordpix.beyond.relevance", "RelevanceModel", None),
    "kernel-annotator": Registration("wordpix.beyond.annotator", "KernelAnnotator", None, False),
    "pixel-namer": Registration("wordpix.beyond.pixel_namer", "PixelNamer", None, False),
    "region-namer": Registration("wordpix.beyond.namer", "RegionNamer", None, False),
}
MODEL_NAMES = tuple(BUILT_IN)
REGISTERED: dict[str, type[Model]] = {}  # users' classes, in this process


def register_model(name: str, cls: type[Model]) -> None:
    """Let `make_model(name)` and `load_model` find a class of your own. It replaces an earlier one."""
    if not isinstance(name, str) or not name.strip():
        raise InputError('register_model takes a name and then a class: register_model("mine", MyModel)')
    if name in BUILT_IN:
        raise InputError(f"{name} is a built-in model: choose another name")
    REGISTERED[name] = checked_class(cls)


def checked_class(cls: object) -> type[Model]:
    if not (isinstance(cls, type) and issubclass(cls, Model)):
        raise InputError(f"a model's class is a subclass of wordpix.models.base.Model, which {cls!r} is not")
    if isabstract(cls):
        raise InputError(f"{cls.__name__} must define {' and '.join(sorted(cls.__abstractmethods__))}")
    return cls


def model_class(name: str) -> type[Model]:
    if name in REGISTERED:
        return REGISTERED[name]
    if name not in BUILT_IN:
        raise InputError(f"no model is called {name!r}; there are {', '.join([*BUILT_IN, *REGISTERED])}")
    return getattr(import_module(BUILT_IN[name].module), BUILT_IN[name].name)


def make_model(name: str, **settings: object) -> Model:
    """An unfitted model. Sizes default to the paper's; `make_model(name).settings` shows them all."""
    return model_class(name)(name, **settings)  # type: ignore[arg-type]


def restore_model(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> Model:
    """The inverse of `Model.state`. It imports nothing that the header names."""
    with reading():
        if (name := header["name"]) not in BUILT_IN and name not in REGISTERED:
            raise InputError(
                f"this model is a {name!r}, which is not built in: import its class, and call"
                f" wordpix.register_model({name!r}, {header.get('class', 'ItsClass')}) before loading it"
            )
        return restore_into(make_model(name, **header["settings"]), header, arrays)


def load_model(path: str | Path) -> Model:
    """The fitted model that `save` wrote. Register a class of your own first."""
    return restore_model(*read_arrays(path, "model", FORMAT))
