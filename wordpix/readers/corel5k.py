"""Corel5k: photographs from 50 Corel CDs, with keywords (Duygulu et al., ECCV 2002)."""

from functools import partial
from pathlib import Path

import numpy as np

from wordpix.readers.text import read_numbered_words, read_rows
from wordpix.vision.album import Album, Picture, stamp_of
from wordpix.vision.pictures import read_picture

BORDER = 6  # pixels of black film around each picture, which would otherwise become a region
_PARTS = (("train", "training_label", "train"), ("heldout", "test_label", "test"))


def read_corel5k(folder: Path) -> Album:
    """A picture's group is its CD, and its part that of the standard benchmark."""
    vocabulary = read_numbered_words(folder / "labels/words")

    def parse(line: str) -> tuple[int, tuple[str, ...]]:
        picture, *words = map(int, line.split())
        return picture, tuple(vocabulary[word] for word in words)

    pictures = []
    for part, labels, subfolder in _PARTS:
        for number, words in read_rows(
            folder / "labels" / labels, parse, "a picture number and word numbers"
        ):
            file, disc = folder / "db" / subfolder / f"{number}.jpeg", str(number // 1000)
            load = partial(_without_border, file)
            pictures.append(Picture(str(number), words, load, group=disc, part=part, stamp=stamp_of(file)))
    return Album(tuple(pictures))


def _without_border(file: Path) -> np.ndarray:
    return read_picture(file)[BORDER:-BORDER, BORDER:-BORDER]
