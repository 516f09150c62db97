"""Masks, with a word for each pixel of a picture, and label images, with a region for each."""

import os
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from glob import glob
from pathlib import Path

import numpy as np
from PIL import ImageOps

from wordpix.errors import InputError
from wordpix.fingerprint import digest
from wordpix.readers.classes import Classes, class_lists, parse_classes
from wordpix.readers.text import read_text
from wordpix.readers.walk import MASK_MARK
from wordpix.vision.album import Album, Picture, stamp_of
from wordpix.vision.pictures import open_picture, orientation

SUFFIXES = (".png", ".npy", ".tif", ".tiff", ".bmp", ".gif")  # in order of preference
# Unlabelled, unless the class list has another word for them.
_VOID_VALUES = (0, -1, 255, 65535)
_VOID_COLOURS = ((0, 0, 0), (224, 224, 192))  # the second is PASCAL VOC's


def with_masks(
    album: Album,
    folder: Path,
    encoding: str = "utf-8",
    classes: Path | Sequence[str] | None = None,
    void: Sequence[int] = (),
) -> Album:
    """The mask of a/b.jpg is a/b.jpg.png or a/b.png. `classes` is a class list or its file."""
    files = _files_of(album, folder, "mask")
    if not (classes := classes or next(iter(class_lists(folder)), None)):
        raise InputError(
            f"{folder / 'words.txt'} is missing: write in it the word of each mask value, one a line"
        )
    if isinstance(classes, Path):
        known = parse_classes(read_text(classes, encoding).split("\n"), str(classes), void)
    else:
        known = parse_classes(classes, "`classes`", void)

    def masked(picture: Picture, file: Path | None) -> Picture:
        if file is None:
            return picture
        picture = replace(picture, load_mask=partial(_word_numbers, file, picture.file, known))
        return picture.stamped(f"{stamp_of(file)} {meaning}")

    meaning = digest(known)
    return Album(tuple(map(masked, album.pictures, files)), known.words)


def with_label_images(album: Album, folder: Path) -> Album:
    """They are named as masks are. Each value or colour is one region."""
    files = _files_of(album, folder, "label image")
    pictures = []
    for picture, file in zip(album.pictures, files, strict=True):
        if file is None:
            raise InputError(
                f"{folder} lacks the label images of {files.count(None)} pictures, such as {picture.name}"
            )
        picture = replace(picture, load_regions=partial(read_regions, file, picture.file))
        pictures.append(picture.stamped(stamp_of(file)))
    return replace(album, pictures=tuple(pictures))


def read_mask(path: str | Path, picture_path: str | Path) -> np.ndarray:
    """(height, width) integers, turned so that they lie over `read_picture(picture_path)`."""
    return _numbers(_read_pixels(Path(path), Path(picture_path)), path)


def read_regions(file: Path, picture: Path | None) -> np.ndarray:
    """(height, width) integers. A colour counts as red + 256 green + 65536 blue, as in panoptic COCO."""
    return _packed(pixels) if (pixels := _read_pixels(file, picture)).ndim == 3 else pixels


def laid_over(mask: np.ndarray, picture_path: Path, source: str | Path, upright: bool = False) -> np.ndarray:
    """The mask, turned as its picture is.

    One that is not known to be `upright` is taken to follow the picture's stored pixels,
    unless its shape shows that it was drawn on the upright picture.
    """
    turn, shape = turn_and_shape(picture_path)
    turn = 1 if upright else turn
    turned = mask.swapaxes(0, 1) if turn >= 5 else mask
    turned = turned[:: -1 if turn in (3, 4, 7, 8) else 1, :: -1 if turn in (2, 3, 6, 7) else 1]
    for candidate in (turned, mask):
        if candidate.shape[:2] == shape:
            return candidate
    raise InputError(
        f"{source} is {mask.shape[1]} x {mask.shape[0]} pixels, but its picture is {shape[1]} x {shape[0]}"
    )


def turn_and_shape(picture_path: Path) -> tuple[int, tuple[int, int]]:
    """The picture's orientation, from 1 to 8, and its height and width when upright."""
    with open_picture(picture_path) as picture:
        # The HEIF and TIFF decoders turn the picture themselves.
        turn = picture.info.get("original_orientation") or orientation(picture)
        sideways = turn >= 5 and picture.format not in ("HEIF", "TIFF")
        return turn, picture.size if sideways else picture.size[::-1]


def _files_of(album: Album, folder: Path, kind: str) -> list[Path | None]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder of {kind}s")
    files = {path_key(name): folder.absolute() / name for name in glob("**", root_dir=folder, recursive=True)}

    def file_of(name: str) -> Path | None:
        names = (path_key(stem + suffix) for suffix in SUFFIXES for stem in (name, os.path.splitext(name)[0]))
        return next(filter(None, map(files.get, names)), None)

    found = [file_of(picture.name) for picture in album.pictures]
    if not any(found):
        name = album.pictures[0].name
        raise InputError(
            f"no {kind} in {folder} has a picture's name: that of {name} is {os.path.splitext(name)[0]}.png"
        )
    return found


def path_key(name: str) -> tuple[str, ...]:
    """A path's parts, whatever its slashes, case and form of accents and spaces."""
    parts = re.split(r"[\\/]", unicodedata.normalize("NFKC", name).lower().strip())
    return tuple(part for part in parts if part not in ("", "."))


def _read_pixels(file: Path, picture: Path | None, by_colour: bool = False) -> np.ndarray:
    """(height, width) values, or (height, width, 3) colours, in which what is transparent is black."""
    if file.suffix.lower() == ".npy":
        try:
            pixels, upright = np.asarray(np.load(file)), True
        except (OSError, ValueError, EOFError):
            raise InputError(f"{file} is damaged, or is not an array that numpy.save wrote") from None
    else:
        with open_picture(file) as image:
            upright, image = (
                orientation(image) != 1 or MASK_MARK in image.info,
                ImageOps.exif_transpose(image),
            )
            if len(image.getbands()) > 1 or (by_colour and image.mode == "P"):
                pixels = np.asarray(image.convert("RGBA"))
                pixels = pixels[..., :3] * (pixels[..., 3:] > 0)
            else:
                pixels = np.asarray(image)
    if pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,)) or pixels.dtype.kind not in "biu":
        raise InputError(f"{file} must hold one whole number a pixel, not {pixels.shape} of {pixels.dtype}")
    return (laid_over(pixels, picture, file, upright) if picture else pixels).astype(np.int32)


def _packed(colours: np.ndarray) -> np.ndarray:
    return colours @ np.array([1, 1 << 8, 1 << 16], np.int32)


def _numbers(pixels: np.ndarray, file: str | Path) -> np.ndarray:
    if pixels.ndim == 2:
        return pixels
    if not (coloured := pixels.min(axis=2) < pixels.max(axis=2)).any():
        return pixels[..., 0]
    example = " ".join(map(str, pixels[coloured][0]))
    raise InputError(
        f"{file} is in colour, so each colour must be given its class: list them in words.txt, as in "
        f"`sky {example}`, or write each class's number in place of its colour. Do not convert it to grey"
    )


def _word_numbers(file: Path, picture: Path | None, classes: Classes) -> np.ndarray:
    pixels = _read_pixels(file, picture, by_colour=bool(classes.colours) and not classes.numbered)
    if pixels.ndim == 2 and not classes.numbered and {len(set(colour)) for colour in classes.colours} == {1}:
        pixels = np.dstack([pixels] * 3)  # the listed colours are greys
    if coloured := pixels.ndim == 3 and bool(classes.colours):
        colours = dict.fromkeys(_VOID_COLOURS, 0) | classes.colours
        keys, table = (
            _packed(pixels),
            dict(zip(_packed(np.array([*colours])).tolist(), colours.values(), strict=True)),
        )
    else:
        keys, table = _numbers(pixels, file), dict.fromkeys(_VOID_VALUES, 0) | classes.values
    found = np.unique(keys)
    if (unknown := next((key for key in reversed(found.tolist()) if key not in table), None)) is not None:
        raise InputError(
            f"{file} has {_colour_fault(unknown, classes) if coloured else _fault(unknown, classes)}"
        )
    if (
        len(classes.words) == 1
        and not coloured
        and 255 not in classes.values
        and found[found > 0].tolist() == [255]
    ):
        raise InputError(
            f"{file} has only the label 255: in {classes.source}, write `255 {classes.words[0]}`, "
            "or add `255 void` if it means unlabelled"
        )
    return np.array([table[key] for key in found.tolist()], np.int32)[np.searchsorted(found, keys)]


def _colour_fault(key: int, classes: Classes) -> str:
    return (
        f"the colour {key & 255} {key >> 8 & 255} {key >> 16}, which {classes.source} does not list: "
        "add it, or save the mask without smoothing"
    )


def _fault(value: int, classes: Classes) -> str:
    remedy = f"add the line `{value} void` if it means unlabelled"
    if classes.numbered:
        return f"label {value}, which {classes.source} does not list: add its word, or {remedy}"
    if classes.values.get(0) == 0:
        remedy = f"line 1 is taken for label 0. If that is wrong, number the lines (`1 sky`); or {remedy}"
    return f"label {value}, but {classes.source} names only {len(classes.words)}: {remedy}"
