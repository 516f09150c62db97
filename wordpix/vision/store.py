"""Each picture's regions and features, kept on disk so that they are computed once."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
from PIL import Image

from wordpix.errors import InputError
from wordpix.fingerprint import code_digest, digest
from wordpix.storage import read_arrays, write_arrays
from wordpix.vision.album import Picture
from wordpix.vision.settings import RegionSettings

Arrays = dict[str, np.ndarray]
VIEW = 512  # longest side, in pixels, of the label maps kept and of the pictures drawn from them
FORMAT = 1
_KIND = "stored picture"


class PictureStore:
    """An entry is named by the settings, the picture's stamp, and the code that reads and describes it."""

    def __init__(self, root: Path, settings: RegionSettings, mask_words: int = 0) -> None:
        code = code_digest("wordpix.vision.extraction", *settings.own_modules)
        self.folder = root.absolute() / digest(settings.model_dump(), mask_words, code)

    def file(self, picture: Picture) -> Path | None:
        """None for a picture without a stamp, which is never stored."""
        if not picture.stamp:
            return None
        loaders = [picture.load, picture.load_mask, picture.load_regions]
        return self.folder / f"{digest(picture.stamp, *map(_code_of, loaders))}.npz"


def read_entry(file: Path | None) -> Arrays:
    """Empty if it is missing or damaged."""
    try:
        records = read_arrays(file, _KIND, FORMAT)[1].values() if file else []
        return {name: record[name].copy() for record in records for name in record.dtype.names or ()}
    except (FileNotFoundError, InputError):
        return {}


def write_entry(file: Path, arrays: Arrays, labels: np.ndarray) -> None:
    small = shrunk(labels)
    starts = np.flatnonzero(np.diff(small.ravel(), prepend=-2))
    runs = np.array([small.ravel()[starts], np.diff(starts, append=small.size)])
    packed = runs.astype(np.int16 if runs.max() < 2**15 else np.int32)
    arrays = arrays | {"runs": packed, "shape": np.array(small.shape)}
    # As one record, which is read in half the time of separate arrays.
    fields = [(name, values.dtype, values.shape) for name, values in arrays.items()]
    write_arrays(file, _KIND, FORMAT, {}, {"record": np.array(tuple(arrays.values()), fields)})


def stored_labels(entry: Arrays) -> np.ndarray:
    return np.repeat(*entry["runs"]).reshape(entry["shape"]).astype(np.int32)


def shrunk(labels: np.ndarray) -> np.ndarray:
    small = Image.fromarray(labels.astype(np.int32))
    small.thumbnail((VIEW, VIEW), Image.Resampling.NEAREST, reducing_gap=None)
    return np.asarray(small)


def _code_of(load: Callable | None) -> tuple:
    if isinstance(load, partial):
        return tuple(map(_code_of, filter(callable, (load.func, *load.args))))
    return getattr(load, "__qualname__", ""), _reader_digest(getattr(load, "__module__", None) or "")


@cache
def _reader_digest(module: str) -> str:
    return code_digest(module) if module.startswith("wordpix.") else module
