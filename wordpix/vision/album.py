"""Pictures and their words before they are cut into regions."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from wordpix.fingerprint import stamp


@dataclass(frozen=True)
class Picture:
    """The loaders run in worker processes: make them with `functools.partial` of a plain function."""

    name: str
    words: tuple[str, ...]
    load: Callable[[], np.ndarray]  # (height, width, 3) uint8
    load_mask: Callable[[], np.ndarray] | None = None  # (height, width): 0 unlabelled, i is mask_words[i - 1]
    group: str = ""
    part: str = ""  # the publisher's split: train, heldout, novel or ""
    stamp: str = ""  # changes when what the loaders give does; "" if that cannot be known
    file: Path | None = None  # where `load` reads this file whole
    load_regions: Callable[[], np.ndarray] | None = None  # (height, width): given regions, in any numbering

    def stamped(self, more: str) -> Self:
        """With what else its loaders now depend on. A picture without a stamp stays without."""
        return replace(self, stamp=self.stamp and f"{self.stamp} {more}")


@dataclass(frozen=True)
class Album:
    pictures: tuple[Picture, ...]
    mask_words: tuple[str, ...] = ()


def stamp_of(*files: Path | None) -> str:
    """A missing file is left out, for its loader to name."""
    found = [file for file in files if file and file.exists()]
    return " ".join(f"{file.resolve()} {stamp(file)}" for file in found)
