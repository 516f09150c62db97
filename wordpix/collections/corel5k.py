"""Corel5k: photographs from 50 Corel CDs, with keywords (Duygulu et al., ECCV 2002)."""

from functools import partial
from pathlib import Path

import numpy as np

from wordpix.collections.download import Repository
from wordpix.collections.record import Record
from wordpix.collections.sources import Source, locate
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


_SOURCE = Source(
    "The photographs are under Corel's copyright and no grant was found; copies circulate for "
    "non-commercial research. Cite Duygulu, Barnard, de Freitas and Forsyth, ECCV 2002.",
    (
        Repository(
            "https://github.com/corel-5k-pytorch/corel-5k",
            "6fc96e09b1922bf08a53ca44831a958337205d2b",
            ("db/train/*.jpeg", "db/test/*.jpeg", "labels/*_label", "labels/words"),
        ),
    ),
    "57b9492f361c80dab5517b133911c9b08573be4e64b287da210ac7c2a436f087",
    31,
)
RECORD = Record(
    lambda _: read_corel5k(locate("corel5k")),
    has_pictures=True,
    source=_SOURCE,
    block={},
    benchmark_split=True,
)
