"""Corel5k: photographs from 50 Corel CDs, with keywords (Duygulu et al., ECCV 2002)."""

from functools import partial
from pathlib import Path

import numpy as np

from wordpix.vision.album import Album, Picture
from wordpix.vision.pictures import read_picture

BORDER = 6  # pixels of black film around each picture, which would otherwise become a region
_PARTS = (("train", "training_label", "train"), ("heldout", "test_label", "test"))


def read_corel5k(folder: Path) -> Album:
    vocabulary = (folder / "labels/words").read_text("utf-8").split()
    pictures = []
    for part, labels, subfolder in _PARTS:
        for line in (folder / "labels" / labels).read_text("utf-8").splitlines():
            name, *numbers = line.split()
            words = tuple(vocabulary[int(number) - 1] for number in numbers)
            load = partial(_without_border, folder / "db" / subfolder / f"{name}.jpeg")
            pictures.append(Picture(name, words, load, group=str(int(name) // 1000), part=part))
    return Album(tuple(pictures))


def _without_border(file: Path) -> np.ndarray:
    return read_picture(file)[BORDER:-BORDER, BORDER:-BORDER]
