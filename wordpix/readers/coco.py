"""COCO's JSON files: captions, instances (polygons or run lengths) and panoptic segments."""

import json
import re
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from glob import glob
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from wordpix.errors import InputError
from wordpix.fingerprint import digest
from wordpix.readers.captions import WordKind, tagged_words
from wordpix.readers.classes import is_unlabelled
from wordpix.readers.keyword_cells import clean_keywords
from wordpix.readers.mask_files import path_key
from wordpix.readers.masks import Follow, laid_over, read_regions
from wordpix.readers.splits import part_named
from wordpix.readers.text import read_text
from wordpix.vision.album import Album, Picture, stamp_of
from wordpix.vision.pictures import open_picture, read_picture


@dataclass
class _Notes:
    """What the files say of one picture."""

    part: str = ""
    size: tuple[int, int] | None = None  # height and width
    captions: list[str] = field(default_factory=list)
    words: set[str] = field(default_factory=set)
    shapes: list[tuple[str, Any]] = field(default_factory=list)  # each instance's word and outline
    panoptic: Path | None = None
    segments: dict[int, str] = field(default_factory=dict)  # the word of each id in `panoptic`


def read_coco(
    folder: Path,
    annotations: Sequence[Path],
    captions: WordKind | None = "nouns",
    leave_out: Sequence[Path] = (),
    dropped: Collection[str] = (),
    follow: Follow | None = None,
) -> Album:
    """The pictures may lie anywhere under `folder`.

    Keywords are the `captions` words of the captions. With None, or no captions, they are the categories.
    Categories in `dropped` are not drawn, and so hide no other.
    """
    folder, notes, missing = folder.absolute(), defaultdict[Path, _Notes](_Notes), set[str]()
    others = [*leave_out, *(file.with_suffix("") for file in annotations if "panoptic" in file.name)]
    files = defaultdict(list)
    for file in (folder / name for name in sorted(glob("**", root_dir=folder, recursive=True))):
        files[path_key(str(file))[-1]].append(file)
    for file in annotations:
        try:
            missing |= _read_notes(file, files, others, notes, dropped)
        except json.JSONDecodeError as error:
            raise InputError(f"{file} is not valid JSON: {error}") from None
        except InputError:
            raise
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
            fault = f"{error} is missing" if isinstance(error, KeyError) else error
            raise InputError(f"{file} is not COCO's images, annotations and categories: {fault}") from None
    if not notes:
        such = f", such as {min(missing)}," if missing else ""
        raise InputError(f"no picture that {annotations[0]} lists{such} is under {folder}")
    if missing:
        warnings.warn(
            f"{len(missing)} listed pictures, such as {min(missing)}, are not under {folder}; "
            f"the other {len(notes)} are read",
            stacklevel=2,
        )
    if any(note.shapes for note in notes.values()) and not find_spec("pycocotools"):
        raise InputError("COCO's instances need pycocotools: pip install '.[coco]'")
    outlined = {word for note in notes.values() for word, _ in note.shapes}
    outlined |= {word for note in notes.values() for word in note.segments.values() if word}
    numbers = {word: i for i, word in enumerate(sorted(outlined), 1)}
    keywords = _keywords(notes, captions)
    pictures = [
        _picture(file, folder, notes[file], keywords[file], numbers, follow) for file in sorted(notes)
    ]
    return Album(tuple(pictures), tuple(numbers))


def _read_notes(
    source: Path,
    files: dict[str, list[Path]],
    others: Sequence[Path],
    notes: dict[Path, _Notes],
    dropped: Collection[str],
) -> set[str]:
    """Adds one file to `notes`, and returns the names of its pictures that are missing."""
    content = json.loads(read_text(source))
    if not isinstance(content, dict):
        raise InputError(f"{source} is a list, as a detector's results are: name a file with `images` in it")
    words = _categories(content.get("categories") or [], source, dropped)
    by_id: dict[Any, _Notes | None] = {}
    missing = set()
    for image in content["images"]:
        if _id(image["id"]) in by_id:
            raise InputError(f"{source} has two images with the id {image['id']!r}")
        file = _find(image["file_name"], files, others, source)
        by_id[_id(image["id"])] = note = notes[file] if file else None
        if note is None:
            missing.add(image["file_name"])
            continue
        note.part = note.part or part_named(source.stem)
        if image.get("height") and image.get("width"):
            note.size = int(image["height"]), int(image["width"])
    for entry in content.get("annotations") or []:
        if _id(entry["image_id"]) not in by_id:
            raise InputError(f"{source} annotates the image {entry['image_id']!r}, which it does not list")
        note = by_id[_id(entry["image_id"])]
        if note is None:
            continue
        if "caption" in entry:
            note.captions.append(str(entry["caption"] or ""))
            continue
        for thing in entry.get("segments_info", [entry]):
            word = words.get(_id(thing["category_id"]))
            if word is None:
                raise InputError(
                    f"{source} uses the category {thing['category_id']!r}, which it does not name"
                )
            if word:
                note.words.add(word)
            if "segments_info" in entry:
                if note.segments.setdefault(int(thing["id"]), word) != word:
                    raise InputError(
                        f"{source} gives segment {thing['id']} of {entry['file_name']} two categories"
                    )
            elif word and entry.get("segmentation"):
                note.shapes.append((word, entry["segmentation"]))
        if "segments_info" in entry:
            note.panoptic = _panoptic_file(entry["file_name"], files, notes, source)
    return missing


def _id(written: Any) -> int | str:
    """One file may write an id as 7 here, and as "7", "007" or 7.0 there."""
    text = str(written).strip()
    number = re.fullmatch(r"(-?\d+)(\.0+)?", text)
    return int(number[1]) if number else text


def _categories(listed: Iterable[dict], source: Path, dropped: Collection[str]) -> dict[int | str, str]:
    """Each id's word, which is "" for what is unlabelled."""
    names: dict[int | str, str] = {}
    words = {}
    for category in listed:
        number, name = _id(category["id"]), " ".join(clean_keywords([str(category["name"] or "")]))
        if names.setdefault(number, name) != name:
            raise InputError(
                f"{source} lists the category id {number} twice, as {names[number]} and as {name}: "
                "if it was joined from several files, list those under `annotations`"
            )
        renumbered_stuff = name == category.get("supercategory") == "other"
        if name:
            words[number] = "" if is_unlabelled(name, number) or renumbered_stuff or name in dropped else name
    return words


def _find(name: str, files: dict[str, list[Path]], others: Sequence[Path], source: Path) -> Path | None:
    """Of files with this name, the one that fits the listed path best, and then the annotation file's."""
    if not isinstance(name, str) or not (listed := path_key(name)):
        raise InputError(f"{source} has an image with the file_name {name!r}")

    def fit(file: Path) -> tuple[int, bool, bool]:
        shared = sum(path_key(str(file))[-n:] == listed[-n:] for n in range(1, len(listed) + 1))
        return shared, file.is_relative_to(source.parent), file.parent.name in source.stem

    found = [file for file in files.get(listed[-1], []) if not any(map(file.is_relative_to, others))]
    if len(found) > 1 and fit((found := sorted(found, key=fit, reverse=True))[0]) == fit(found[1]):
        raise InputError(f"{source} lists {name}, which could be {found[0]} or {found[1]}: narrow `path`")
    return found[0] if found else None


def _panoptic_file(name: str, files: dict[str, list[Path]], notes: dict[Path, _Notes], source: Path) -> Path:
    if (usual := source.with_suffix("") / name).is_file():
        return usual
    if len(found := [file for file in files.get(path_key(name)[-1], []) if file not in notes]) != 1:
        raise InputError(
            f"{usual} is missing: put the panoptic PNG files in the folder named as their JSON file"
        )
    return found[0]


def _keywords(notes: dict[Path, _Notes], kind: WordKind | None) -> dict[Path, set[str]]:
    if not (kind and any(note.captions for note in notes.values())):
        return {file: note.words for file, note in notes.items()}
    # The tagger takes "bear" for a verb, and knows nothing of "traffic light".
    categories = {word for note in notes.values() for word in note.words if kind == "nouns"}
    names = "|".join(map(re.escape, sorted(categories, key=len, reverse=True))) or "(?!)"
    named = re.compile(rf"\b({names})(?:s|(?<=[hsx])es)?\b")
    texts = {file: ". ".join(note.captions).lower() for file, note in notes.items()}
    return {file: {*tagged_words(text, kind), *named.findall(text)} for file, text in texts.items()}


def _picture(
    file: Path, folder: Path, note: _Notes, words: set[str], numbers: dict[str, int], follow: Follow | None
) -> Picture:
    name = file.relative_to(folder).as_posix()
    load, stamp = partial(read_picture, file), stamp_of(file, note.panoptic)
    picture = Picture(name, tuple(sorted(words)), load, None, name.rpartition("/")[0], note.part, stamp, file)
    if not (note.shapes or note.panoptic):
        return picture
    shapes = [(numbers[word], outline) for word, outline in note.shapes]
    segments = {segment: numbers.get(word, 0) for segment, word in note.segments.items()}
    drawing = note.size, shapes, note.panoptic, segments, follow
    return replace(picture, load_mask=partial(_draw_mask, file, *drawing)).stamped(digest(*drawing))


def _draw_mask(
    picture: Path,
    size: tuple[int, int] | None,
    shapes: list[tuple[int, Any]],
    panoptic: Path | None,
    segments: dict[int, int],
    follow: Follow | None,
) -> np.ndarray:
    """Instances lie over panoptic segments, and smaller ones over larger."""
    source = f"the COCO annotation of {picture}"
    with open_picture(picture) as image:
        size = size or image.size[::-1]
    try:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # pycocotools, on numpy 2
            covered = [(number, _decoded(outline, *size)) for number, outline in shapes]
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{source} has a faulty segmentation: {error}") from None
    mask = np.zeros(size, np.int32)
    for number, inside in sorted(covered, key=lambda shape: -np.count_nonzero(shape[1])):
        mask[inside] = number
    mask = laid_over(mask, picture, source, follow)
    if panoptic:
        ids = read_regions(panoptic, picture, follow)
        if other := set(np.unique(ids).tolist()) - {0, *segments}:
            raise InputError(f"{panoptic} has the segment {min(other)}, which `segments_info` does not list")
        for segment, number in segments.items():
            mask[(ids == segment) & (mask == 0)] = number
    return mask


def _decoded(outline: Any, height: int, width: int) -> np.ndarray:
    """pycocotools trusts its input, so what would mislead or crash it is refused first."""
    from pycocotools import mask as runs

    if isinstance(outline, list):
        polygons = [
            np.array(p, float).reshape(-1, 2)
            for p in (outline if isinstance(outline[0], list) else [outline])
        ]
        if not all((np.abs(points) < 100 * max(height, width)).all() for points in polygons):
            raise ValueError("a polygon has a point that is no number, or lies far outside the picture")
        if not (drawable := [points.ravel().tolist() for points in polygons if len(points) > 2]):
            return np.zeros((height, width), bool)
        coded = runs.merge(runs.frPyObjects(drawable, height, width))
    elif list(map(int, outline["size"])) != [height, width]:
        raise ValueError(
            f"its size is {outline['size']}, not the picture's height and width {[height, width]}"
        )
    else:
        coded = {"size": [height, width], "counts": outline["counts"]}
        if isinstance(outline["counts"], list):
            coded = runs.frPyObjects(coded, height, width)
        # Too few runs would leave pixels unset, unnoticed; too many are refused. So try one pixel fewer.
        try:
            runs.decode(coded | {"size": [height * width - 1, 1]})
        except ValueError:
            pass
        else:
            raise ValueError("its run lengths add up to less than the picture")
    return runs.decode(coded).astype(bool)
