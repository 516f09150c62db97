"""The given parts and the groups of a user's pictures."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from wordpix.errors import InputError
from wordpix.readers.file_names import match_rows
from wordpix.readers.keyword_table import Row
from wordpix.readers.text import read_text
from wordpix.readers.walk import Report, refuse
from wordpix.vision.album import Album, Picture
from wordpix.vision.pictures import SUFFIXES

_PART_NAMES = {
    "train": "train|training|trainval",
    "heldout": "val|valid|validation|minival|test|testing|heldout",
}
_PATH = rf".+?(?:{'|'.join(map(re.escape, SUFFIXES))})\b[\"']?"
# Where in its line a list may name the picture. The column that names most pictures is read.
_COLUMNS = (
    rf"({_PATH})[\s,;|]",
    r"(.*)",
    rf"{_PATH}[\s,;|]+({_PATH})",
    r"([^\t,;|]+)",
    r"(\S+)",
    r"[^\t,;|]+[\t,;|]([^\t,;|]+)",
)
_HEADING = re.compile(r"(image|img|picture|photo|mask|file|path|name|id|[ _])+s?(\W\D*)?", re.IGNORECASE)


def part_named(name: str) -> str:
    """The part that a name such as train2017 or instances_val stands for, or ""."""
    words = re.findall("[a-z]+", name.lower())
    return next((part for part, names in _PART_NAMES.items() if set(names.split("|")) & set(words)), "")


def with_parts(
    album: Album, root: Path, given: Mapping[str, Sequence[Path]], encoding: str = "utf-8"
) -> Album:
    """`given` has each part's folders and lists of pictures. Pictures in none of them are left out.

    Without it, the parts are the reader's, or else folders such as train2017 and val2017.
    A part's folder is never a group.
    """
    if not given:
        named = [_in_named_folder(picture) for picture in album.pictures]
        read = [replace(new, part=old.part) for new, old in zip(named, album.pictures, strict=True)]
        for pictures in (read, named):
            if {"train", "heldout"} <= {picture.part for picture in pictures}:
                return replace(album, pictures=tuple(pictures))
        return replace(album, pictures=tuple(replace(picture, part="") for picture in album.pictures))
    placed: dict[str, Picture] = {}
    for part, source in ((part, source) for part, sources in given.items() for source in sources):
        found = (
            _in_folder(album, root, source) if source.is_dir() else _in_list(album, root, source, encoding)
        )
        if not found:
            raise InputError(f"parts.{part}: {source} has none of the pictures")
        for picture in found:
            if (other := placed.setdefault(picture.name, replace(picture, part=part)).part) != part:
                raise InputError(f"parts: {picture.name} is in both {other} and {part}")
    return replace(album, pictures=tuple(placed[p.name] for p in album.pictures if p.name in placed))


def with_groups(album: Album, grouping: str | None) -> Album:
    """By subfolders, or a pattern whose brackets match the group. Otherwise there are none."""
    if grouping == "subfolders":
        return album

    def group(name: str) -> str:
        if grouping in (None, "none"):
            return ""
        if not (found := re.search(str(grouping), name)):
            raise InputError(f"groups: the pattern {grouping} does not match the picture {name}")
        return found[1] or ""

    return replace(album, pictures=tuple(replace(p, group=group(p.name)) for p in album.pictures))


def _in_named_folder(picture: Picture) -> Picture:
    """Only a whole name counts here: "train station" is a subject."""
    folders = picture.group.split("/")
    for i, folder in enumerate(folders):
        word = re.sub(r"[\W\d_]|images?|imgs?|pictures|photos|data|set|dev", "", folder.lower())
        if part := part_named(word):
            return replace(picture, part=part, group="/".join(folders[:i] + folders[i + 1 :]))
    return picture


def _in_folder(album: Album, root: Path, folder: Path) -> list[Picture]:
    inside = {name: (root / name).resolve() for name in {picture.group for picture in album.pictures}}
    return [
        replace(picture, group="/".join(inside[picture.group].relative_to(folder).parts))
        for picture in album.pictures
        if inside[picture.group].is_relative_to(folder)
    ]


def _in_list(album: Album, root: Path, file: Path, encoding: str) -> list[Picture]:
    """A line names a picture as a keyword table's row would, alone or beside its mask or its label."""
    lines = [line.strip(' \t",;') for line in read_text(file, encoding).split("\n")]
    listed = [(number, line) for number, line in enumerate(lines, 1) if line and not line.startswith("# ")]
    pictures = {picture.name: picture for picture in album.pictures}

    def matches(rows: list[Row], report: Report) -> list[str]:
        return [name for name, _ in match_rows(rows, file, root, [*pictures], report)]

    columns = [[Row(number, _cell(line, pattern), []) for number, line in listed] for pattern in _COLUMNS]
    distinct = [rows for i, rows in enumerate(columns) if rows not in columns[:i]]
    rows = max(distinct, key=lambda rows: len(matches(rows, lambda _: None)))
    if rows and _HEADING.fullmatch(rows[0].file) and not matches(rows[:1], lambda _: None):
        rows = rows[1:]
    return [_in_named_folder(pictures[name]) for name in matches(rows, refuse)]


def _cell(line: str, pattern: str) -> str:
    found = re.match(pattern, line, re.IGNORECASE)
    return (found[1] if found else line).strip(" \"'")
