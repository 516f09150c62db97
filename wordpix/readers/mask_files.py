"""Which file is a picture's mask or label image."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from glob import glob
from pathlib import Path

from wordpix.errors import InputError
from wordpix.vision.album import Album

SUFFIXES = (".png", ".npy", ".tif", ".tiff", ".bmp", ".gif")  # in order of preference
# What exports add to the picture's name.
_AFFIX = re.compile(r"[ _.-](masks?|seg|segmentation|labels?|gt|l)$|^(mask|seg|label|gt)[ _-]")

Key = tuple[str, ...]


def path_key(name: str) -> Key:
    """A path's parts, whatever its slashes, case and form of accents and spaces."""
    parts = re.split(r"[\\/]", unicodedata.normalize("NFKC", name).lower().strip())
    return tuple(part for part in parts if part not in ("", "."))


def files_of(album: Album, folder: Path, kind: str) -> list[Path | None]:
    """For a/b.jpg it is a/b.jpg.png or a/b.png, or else one such as a/b_mask.png."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder of {kind}s")
    pictures = {picture.file.resolve() for picture in album.pictures if picture.file}
    plain: dict[Key, Path] = {}
    affixed: dict[Key, list[Path]] = defaultdict(list)
    for name in sorted(glob("**", root_dir=folder, recursive=True)):
        file = folder.absolute() / name
        if file.suffix.lower() in SUFFIXES and file.resolve() not in pictures:
            plain[path_key(name)] = file
            affixed[_without_affix(path_key(name))].append(file)

    def file_of(name: str) -> Path | None:
        keys = [path_key(stem + suffix) for suffix in SUFFIXES for stem in (name, os.path.splitext(name)[0])]
        if found := [plain[key] for key in keys if key in plain]:
            return found[0]
        found = next((affixed[key] for key in keys if key in affixed), [])
        if len(found) > 1:
            raise InputError(f"the {kind} of {name} could be {found[0]} or {found[1]}: move one away")
        return found[0] if found else None

    files = [file_of(picture.name) for picture in album.pictures]
    if not any(files):
        name = album.pictures[0].name
        raise InputError(
            f"no {kind} in {folder} has a picture's name: that of {name} is {os.path.splitext(name)[0]}.png"
        )
    return files


def without_masks(files: Sequence[Path]) -> list[Path]:
    """The pictures among files that lie in one folder with their masks."""
    keys = {file: path_key(str(file)) for file in files}
    names, namesakes = set(keys.values()), defaultdict(list)
    for file in files:
        namesakes[path_key(str(file.with_suffix("")))].append(_preference(file))

    def is_mask(file: Path) -> bool:
        stem = path_key(str(file.with_suffix("")))
        if file.suffix.lower() not in SUFFIXES:
            return False
        return (
            _without_affix(keys[file]) != keys[file]
            or stem in names
            or _preference(file) < max(namesakes[stem])
        )

    return [file for file in files if not is_mask(file)]


def _preference(file: Path) -> int:
    suffix = file.suffix.lower()
    return SUFFIXES.index(suffix) if suffix in SUFFIXES else len(SUFFIXES)


def _without_affix(key: Key) -> Key:
    stem, suffix = os.path.splitext(key[-1])
    return (*key[:-1], _AFFIX.sub("", stem, count=1) + suffix)
