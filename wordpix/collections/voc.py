"""The validation set of PASCAL VOC 2012's segmentation task (Everingham et al., 2010)."""

from functools import partial
from pathlib import Path, PurePosixPath

import numpy as np

from wordpix.collections.download import Repository
from wordpix.collections.record import Record
from wordpix.collections.sources import Source, locate
from wordpix.errors import InputError
from wordpix.readers.classes import VOC_WORDS
from wordpix.readers.masks import read_mask
from wordpix.readers.text import read_text
from wordpix.vision.album import Album, Picture, stamp_of
from wordpix.vision.pictures import read_picture

_NOT_SCORED = 255


def read_voc(folder: Path) -> Album:
    """Keywords are a mask's words, `background` among them."""
    files = {file.stem: file for file in folder.glob("dataset/*_images/*.jpg")}
    lines = filter(None, map(str.split, read_text(folder / "splits/val.txt").splitlines()))
    pictures = []
    for name in sorted(PurePosixPath(line[0]).stem for line in lines):
        if name not in files:
            raise InputError(f"{name}.jpg is missing from {folder / 'dataset/*_images'}")
        mask = folder / "SegmentationClass" / f"{name}.png"
        load, load_mask = partial(read_picture, files[name]), partial(_word_numbers, mask, files[name])
        words = tuple(VOC_WORDS[word] for word in np.flatnonzero(np.bincount(load_mask().ravel())[1:]))
        pictures.append(Picture(name, words, load, load_mask, stamp=stamp_of(files[name], mask)))
    return Album(tuple(pictures), VOC_WORDS)


def _word_numbers(mask: Path, picture: Path) -> np.ndarray:
    values = read_mask(mask, picture, "stored")
    numbers = np.where(values == _NOT_SCORED, 0, values + 1)
    if numbers.max() > len(VOC_WORDS):
        raise InputError(f"{mask} has the label {numbers.max() - 1}, which is no class of VOC")
    return numbers


_SOURCE = Source(
    "The photographs come from Flickr and stay under its terms. Cite Everingham, Van Gool, Williams, "
    "Winn and Zisserman, IJCV 88, 2010.",
    (
        Repository(
            "https://github.com/osinoyan/instance_seg",
            "9325cf760c342587c1a267d82bb9e9499ecee464",
            ("dataset/*_images/*.jpg",),
        ),
        Repository(
            "https://github.com/wwwwyw/LSKD",
            "08a44055dcca5d98bc955df25e457a6cfe4715b9",
            ("SegmentationClass/*.png", "splits/val.txt"),
            "data/PascalVOC12",
        ),
    ),
    "cb9e4f1f41d9b5ba44991095f73b6b4938e466f7e3f66980f4bff3a3878b4e5e",
    171,
)
RECORD = Record(
    lambda _: read_voc(locate("voc")),
    has_pictures=True,
    source=_SOURCE,
    block={},
    tuned_on=True,
    lacks=("keywords",),
)
