"""How a mask or a drawing is known to be wordpix's own, unedited, and of this very photograph."""

import hashlib
from pathlib import Path

import numpy as np

from wordpix.errors import InputError
from wordpix.vision.album import Picture


def seal(content: bytes, rgb: np.ndarray) -> str:
    """Pixels tell photographs apart. Cameras repeat names, folders move, and new keywords change a file."""
    return hashlib.sha256(content + rgb.tobytes()).hexdigest()[:16]


def in_the_way(file: Path, picture: Picture, option: str) -> InputError:
    return InputError(
        f"{file} is left as it is: it was edited, or was not made from the pixels of {picture.name}. "
        f"Remove it, or give {option} another folder"
    )
