"""SIFT Flow: outdoor photographs with a word for every pixel (Liu, Yuen and Torralba)."""

import re
from functools import partial
from pathlib import Path

import numpy as np

from wordpix.collections.download import Repository
from wordpix.collections.record import Record
from wordpix.collections.sources import Source, locate
from wordpix.errors import InputError
from wordpix.readers.text import read_text
from wordpix.vision.album import Album, Picture, stamp_of
from wordpix.vision.pictures import read_picture

_PARTS = {"train": "trainval.txt", "heldout": "test.txt"}


def read_siftflow(folder: Path) -> Album:
    """The standard split's pictures, which omit the two with empty masks. Keywords are a mask's words."""
    lists = folder / "data/sift-flow"
    semantic_classes = read_text(lists / "classes.txt").partition("Geometric:")[0]
    vocabulary = tuple(re.findall(r"^\d+ (\w+)$", semantic_classes, re.MULTILINE))
    files = {file.stem: file for file in folder.glob("sift_dataset/*/images/*.jpg")}
    pictures = []
    for part, listing in _PARTS.items():
        for name in sorted(read_text(lists / listing).split()):
            if name not in files:
                raise InputError(f"{name}.jpg is missing from {folder / 'sift_dataset/*/images'}")
            mask = files[name].parent.with_name("labels") / f"{name}.regions.txt"
            words = _words_in(mask, vocabulary)
            load, load_mask = partial(read_picture, files[name]), partial(np.loadtxt, mask, np.uint8)
            scene_type = name.partition("_")[0]
            pictures.append(
                Picture(name, words, load, load_mask, scene_type, part, stamp_of(files[name], mask))
            )
    return Album(tuple(pictures), vocabulary)


def _words_in(mask: Path, vocabulary: tuple[str, ...]) -> tuple[str, ...]:
    """Many rows of a mask repeat, so each is parsed once."""
    rows = set(read_text(mask).splitlines())
    try:
        counts = np.bincount(np.loadtxt(rows, np.uint8).ravel())
        return tuple(vocabulary[word] for word in np.flatnonzero(counts[1:]))
    except (ValueError, IndexError):
        raise InputError(f"{mask} is not a matrix of numbers from 0 to {len(vocabulary)}") from None


_SOURCE = Source(
    "No licence or terms were found. Cite Liu, Yuen and Torralba, Nonparametric scene parsing.",
    (
        Repository(
            "https://github.com/AlbertLlebaria/AML_CNN_for_Scene_Labeling",
            "3ea4eb3a20e0f6eb0654d6e65156dd621ad0b920",
            ("sift_dataset/*/images/*.jpg", "sift_dataset/*/labels/*.regions.txt"),
        ),
        Repository(
            "https://github.com/shelhamer/fcn.berkeleyvision.org",
            "1305c7378a9f0ab44b2c936f4d60e4687e3d8743",
            ("data/sift-flow/*.txt",),
        ),
    ),
    "4bf3a7ee847d92e0ed5d44b1ea1d40d2e8f7283567627701a8913fd0ced0f39d",
    606,
)
RECORD = Record(
    lambda _: read_siftflow(locate("siftflow")),
    has_pictures=True,
    lacks=("keywords",),
    source=_SOURCE,
    block={"models": {"start_variance": 3.0}},
    benchmark_split=True,
    tuned_on=True,
)
