"""Masks: a word for each pixel of a picture."""

import os
import unicodedata
from dataclasses import replace
from functools import partial
from glob import glob
from pathlib import Path

import numpy as np
from PIL import ImageOps

from wordpix.errors import InputError
from wordpix.readers.keyword_table import clean_keywords
from wordpix.readers.text import read_text
from wordpix.vision.album import Album, Picture, stamp_of
from wordpix.vision.pictures import open_picture, orientation


def with_masks(album: Album, folder: Path, encoding: str = "utf-8") -> Album:
    """Line i of words.txt names label i. The mask of a/b.jpg is a/b.jpg.png or a/b.png."""
    lines = [
        clean_keywords([line]) for line in read_text(folder / "words.txt", encoding).rstrip().split("\n")
    ]
    for number, line in enumerate(lines, 1):
        if len(line) != 1 or line in lines[: number - 1]:
            raise InputError(f"{folder / 'words.txt'}, line {number}: give each label one word of its own")
    files = {_key(name): folder.absolute() / name for name in glob("**", root_dir=folder, recursive=True)}

    def masked(picture: Picture) -> Picture:
        stem = os.path.splitext(picture.name)[0]
        file = files.get(_key(f"{picture.name}.png")) or files.get(_key(f"{stem}.png"))
        if not (file and picture.file):
            return picture
        load = partial(_checked_mask, file, picture.file, len(lines))
        return replace(picture, load_mask=load, stamp=stamp_of(picture.file, file))

    pictures = tuple(map(masked, album.pictures))
    if not any(picture.load_mask for picture in pictures):
        raise InputError(f"no mask in {folder} has a picture's name: that of a/b.jpg is a/b.png")
    return Album(pictures, tuple(line[0] for line in lines))


def read_mask(path: str | Path, picture_path: str | Path) -> np.ndarray:
    """(height, width) integers, turned so that they lie over `read_picture(picture_path)`.

    A mask without an orientation of its own is taken to follow the picture's stored pixels,
    unless its shape shows that it was drawn on the upright picture.
    """
    with open_picture(picture_path) as picture:
        # The HEIF and TIFF decoders turn the picture themselves.
        turn = picture.info.get("original_orientation") or orientation(picture)
        sideways = turn >= 5 and picture.format not in ("HEIF", "TIFF")
        shape = picture.size if sideways else picture.size[::-1]
    with open_picture(path) as image:
        turn = 1 if orientation(image) != 1 else turn
        mask = np.asarray(ImageOps.exif_transpose(image))
    if mask.ndim != 2 or mask.dtype.kind == "f":
        raise InputError(f"{path} must hold one whole number a pixel: save it as a grey or palette PNG")
    turned = mask.T if turn >= 5 else mask
    turned = turned[:: -1 if turn in (3, 4, 7, 8) else 1, :: -1 if turn in (2, 3, 6, 7) else 1]
    for candidate in (turned, mask):
        if candidate.shape == shape:
            return candidate.astype(np.int32)
    raise InputError(
        f"{path} is {mask.shape[1]} x {mask.shape[0]} pixels, but its picture is {shape[1]} x {shape[0]}"
    )


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()


def _checked_mask(file: Path, picture: Path, labels: int) -> np.ndarray:
    mask = read_mask(file, picture)
    if mask.max() > labels:
        raise InputError(f"{file} has label {mask.max()}, but words.txt names only {labels}")
    return mask
