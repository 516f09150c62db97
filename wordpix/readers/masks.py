"""Masks, with a word for each pixel of a picture, and label images, with a region for each."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import ImageOps

from wordpix.errors import InputError
from wordpix.fingerprint import digest
from wordpix.readers.classes import Classes, find_classes, parse_classes, read_classes
from wordpix.readers.mask_files import files_of
from wordpix.readers.walk import is_our_mask
from wordpix.vision.album import Album, Picture, stamp_of
from wordpix.vision.pictures import open_picture, orientation

# What a mask was drawn on: the picture as a viewer shows it, or its pixels as they are stored.
Follow = Literal["shown", "stored"]
# Unlabelled, unless the class list has another word for them.
_VOID_VALUES = (0, -1, 255, 65535)
_VOID_COLOURS = ((0, 0, 0), (224, 224, 192))  # the second is PASCAL VOC's


def with_masks(
    album: Album,
    folder: Path,
    encoding: str = "utf-8",
    classes: Path | Sequence[str] | None = None,
    void: Sequence[int] = (),
    follow: Follow | None = None,
) -> Album:
    """`classes` is a class list or its file."""
    files = files_of(album, folder, "mask")
    if not classes:
        known = find_classes(folder, encoding, void)
    elif isinstance(classes, Path):
        known = read_classes(classes, encoding, void)
    else:
        known = parse_classes(classes, "`classes`", void)
    if known.start_assumed:
        _check_start([file for file in files if file], known)

    def masked(picture: Picture, file: Path | None) -> Picture:
        if file is None:
            return picture
        picture = replace(picture, load_mask=partial(_word_numbers, file, picture.file, known, follow))
        return picture.stamped(f"{stamp_of(file)} {meaning}")

    meaning = digest(known, follow)
    return Album(tuple(map(masked, album.pictures, files)), known.words)


def with_label_images(album: Album, folder: Path, follow: Follow | None = None) -> Album:
    """They are named as masks are. Each value or colour is one region."""
    files = files_of(album, folder, "label image")
    pictures = []
    for picture, file in zip(album.pictures, files, strict=True):
        if file is None:
            raise InputError(
                f"{folder} lacks the label images of {files.count(None)} pictures, such as {picture.name}"
            )
        picture = replace(picture, load_regions=partial(read_regions, file, picture.file, follow))
        pictures.append(picture.stamped(f"{stamp_of(file)} {follow}"))
    return replace(album, pictures=tuple(pictures))


def read_mask(path: str | Path, picture_path: str | Path, follow: Follow | None = None) -> np.ndarray:
    """(height, width) integers, turned so that they lie over `read_picture(picture_path)`."""
    return _numbers(_read_pixels(Path(path), Path(picture_path), follow), path)


def read_regions(file: Path, picture: Path | None, follow: Follow | None = None) -> np.ndarray:
    """(height, width) integers. A colour counts as red + 256 green + 65536 blue, as in panoptic COCO."""
    pixels = _read_pixels(file, picture, follow)
    return _packed(pixels) if pixels.ndim == 3 else pixels


def mask_summary(mask: np.ndarray, words: Sequence[str]) -> str:
    """Each word's share of the picture, from the top down, so that a wrong list or turn shows."""
    rows = np.array([np.bincount(row, minlength=len(words) + 1) for row in mask])
    areas = rows.sum(axis=0)
    heights = np.arange(len(rows)) @ rows / np.maximum(areas, 1)
    names = ("unlabelled", *words)
    return "; ".join(
        f"{names[i]} {areas[i] / mask.size:.0%}" for i in np.argsort(heights, kind="stable") if areas[i]
    )


def laid_over(mask: np.ndarray, picture_path: Path, source: str | Path, follow: Follow | None) -> np.ndarray:
    """The mask over the upright picture. `follow` decides where the mask's shape cannot."""
    turn, shape = turn_and_shape(picture_path)
    turned = mask.swapaxes(0, 1) if turn >= 5 else mask
    turned = turned[:: -1 if turn in (3, 4, 7, 8) else 1, :: -1 if turn in (2, 3, 6, 7) else 1]
    fitting = [candidate for candidate in (mask, turned) if candidate.shape[:2] == shape]
    if not fitting:
        raise InputError(
            f"{source} is {mask.shape[1]} x {mask.shape[0]} pixels, "
            f"but its picture is {shape[1]} x {shape[0]}"
        )
    if follow is None and not np.array_equal(fitting[0], fitting[-1]):
        raise InputError(
            f"{source} fits either way round, as {picture_path.name} has an orientation tag ({turn}) that "
            "turns or mirrors it. Was it drawn on the picture as shown, or on the pixels as stored? Say "
            "`masks_follow: shown` or `stored` in the collection's block, or --masks-follow"
        )
    return fitting[-1] if follow == "stored" else fitting[0]


def turn_and_shape(picture_path: Path) -> tuple[int, tuple[int, int]]:
    """The picture's orientation, from 1 to 8, and its height and width when upright."""
    with open_picture(picture_path) as picture:
        # The HEIF and TIFF decoders turn the picture themselves.
        turn = picture.info.get("original_orientation") or orientation(picture)
        sideways = turn >= 5 and picture.format not in ("HEIF", "TIFF")
        return turn, picture.size if sideways else picture.size[::-1]


def _check_start(files: list[Path], classes: Classes) -> None:
    """A plain list is counted from 1. Masks that hold 0 and never its last value fit one from 0 as well."""
    last, seen = max(value for value, word in classes.values.items() if word), set()
    for file in files:
        with suppress(InputError):  # the mask's loader names the fault
            pixels = _pixels_for(classes, file, None, None)
            if is_our_mask(file) or (pixels.ndim == 3 and classes.colours):
                return
            values = set(np.unique(_numbers(pixels, file)).tolist())
            seen |= {
                value
                for value in values
                if value == 0 or classes.values.get(value, value not in _VOID_VALUES)
            }
            if max(seen, default=0) >= last:
                return
    if 0 in seen and len(seen) > 1:
        raise InputError(
            f"{classes.source} may start at 0 or at 1: the masks hold 0, and never {last}. If 0 is "
            f"{classes.words[0]}, number the list from 0 (`0 {classes.words[0]}`). If 0 is unlabelled, put "
            "`background` first in it, or give the collection `void: 0`"
        )


def _read_pixels(
    file: Path, picture: Path | None, follow: Follow | None, by_colour: bool = False
) -> np.ndarray:
    """(height, width) values, or (height, width, 3) colours, in which what is transparent is black."""
    if file.suffix.lower() == ".npy":
        try:
            pixels = np.asarray(np.load(file))
        except (OSError, ValueError, EOFError):
            raise InputError(f"{file} is damaged, or is not an array that numpy.save wrote") from None
    else:
        with open_picture(file) as image:
            if orientation(image) != 1 or is_our_mask(file):
                follow = "shown"
            image = ImageOps.exif_transpose(image)
            if len(image.getbands()) > 1 or (by_colour and image.mode == "P"):
                pixels = np.asarray(image.convert("RGBA"))
                pixels = pixels[..., :3] * (pixels[..., 3:] > 0)
            else:
                pixels = np.asarray(image)
    if pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,)) or pixels.dtype.kind not in "biu":
        raise InputError(f"{file} must hold one whole number a pixel, not {pixels.shape} of {pixels.dtype}")
    return (laid_over(pixels, picture, file, follow) if picture else pixels).astype(np.int32)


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


def _pixels_for(classes: Classes, file: Path, picture: Path | None, follow: Follow | None) -> np.ndarray:
    pixels = _read_pixels(file, picture, follow, by_colour=bool(classes.colours) and not classes.numbered)
    if pixels.ndim == 2 and not classes.numbered and {len(set(colour)) for colour in classes.colours} == {1}:
        return np.dstack([pixels] * 3)  # the listed colours are greys
    return pixels


def _word_numbers(file: Path, picture: Path | None, classes: Classes, follow: Follow | None) -> np.ndarray:
    pixels = _pixels_for(classes, file, picture, follow)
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
