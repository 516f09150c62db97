"""The user's own regions and features, checked as they come in."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from wordpix.errors import InputError
from wordpix.own_code import import_object
from wordpix.vision.settings import RegionSettings

Functions = Mapping[str, Callable[..., Any]]


def import_functions(settings: RegionSettings) -> Functions:
    """By their addresses. Workers are sent these, as they may be unable to import them."""
    functions = {address: import_object(address) for address in settings.own_functions}
    for address, function in functions.items():
        if not callable(function):
            raise InputError(f"{address} is not a function")
    return functions


def numbered_by_size(labels: Any, shape: tuple[int, ...], source: str) -> np.ndarray:
    """Regions in any numbering, renumbered from 0 for the largest. Negative labels become -1: no region."""
    labels = np.asarray(labels)
    if labels.shape != shape or labels.dtype.kind not in "iub":
        raise InputError(
            f"{source} must give {shape} integers, one a pixel, not {labels.shape} of {labels.dtype}"
        )
    if not (inside := labels >= 0).any():
        raise InputError(f"{source} gives no region: every label is negative")
    _, regions, sizes = np.unique(labels[inside], return_inverse=True, return_counts=True)
    numbered = np.full(shape, -1, np.int32)
    numbered[inside] = np.argsort(np.argsort(-sizes, kind="stable"))[regions]
    return numbered


def feature_rows(values: Any, regions: int, source: str) -> np.ndarray:
    """(regions, features) from what a feature function returned."""
    try:
        rows = np.asarray(values, np.float32)
    except (TypeError, ValueError):
        raise InputError(f"{source} must give rows of numbers, all of one length") from None
    if rows.ndim not in (1, 2) or len(rows) != regions or not rows.size:
        raise InputError(
            f"{source} must give a row for each of {regions} regions, not the shape {rows.shape}"
        )
    if not (finite := np.isfinite(rows)).all():
        raise InputError(f"{source} gives NaN or infinity for region {np.argwhere(~finite)[0, 0]}")
    return rows.reshape(regions, -1)
