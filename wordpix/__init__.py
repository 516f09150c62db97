"""Learn which word goes with which region of a picture, from keywords alone."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wordpix import _moved

if TYPE_CHECKING:
    from wordpix.corpus import Corpus
    from wordpix.errors import InputError
    from wordpix.models.registry import load_model, make_model
    from wordpix.vision.features import describe
    from wordpix.vision.pictures import read_picture
    from wordpix.vision.regions import segment

__all__ = ["Corpus", "InputError", "describe", "load_model", "make_model", "read_picture", "segment"]

# Imported on first use, so that a command or a stage pays only for what it needs.
_HOMES = {
    "Corpus": "corpus",
    "InputError": "errors",
    "describe": "vision.features",
    "load_model": "models.registry",
    "make_model": "models.registry",
    "read_picture": "vision.pictures",
    "segment": "vision.regions",
}
_moved.install()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'wordpix' has no attribute {name!r}")
    return getattr(import_module(f"wordpix.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
