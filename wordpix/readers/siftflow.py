"""SIFT Flow: outdoor photographs with a word for every pixel (Liu, Yuen and Torralba)."""

import re
from functools import partial
from pathlib import Path

import numpy as np

from wordpix.vision.album import Album, Picture
from wordpix.vision.pictures import read_picture

_PARTS = {"train": "trainval.txt", "heldout": "test.txt"}


def read_siftflow(folder: Path) -> Album:
    """The standard split's pictures, which omit the two with empty masks. Keywords are a mask's words."""
    lists = folder / "data/sift-flow"
    semantic_classes = (lists / "classes.txt").read_text("utf-8").partition("Geometric:")[0]
    vocabulary = tuple(re.findall(r"^\d+ (\w+)$", semantic_classes, re.MULTILINE))
    files = {file.stem: file for file in folder.glob("sift_dataset/*/images/*.jpg")}
    pictures = []
    for part, listing in _PARTS.items():
        for name in sorted((lists / listing).read_text("utf-8").split()):
            mask = files[name].parent.with_name("labels") / f"{name}.regions.txt"
            words = tuple(vocabulary[label - 1] for label in _labels_in(mask))
            load, load_mask = partial(read_picture, files[name]), partial(np.loadtxt, mask, np.uint8)
            pictures.append(Picture(name, words, load, load_mask, group=name.partition("_")[0], part=part))
    return Album(tuple(pictures), vocabulary)


def _labels_in(mask: Path) -> np.ndarray:
    """Many rows of a mask repeat, so each is parsed once."""
    rows = set(mask.read_text("ascii").splitlines())
    return np.flatnonzero(np.bincount(np.loadtxt(rows, np.uint8).ravel())[1:]) + 1
