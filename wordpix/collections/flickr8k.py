"""Flickr8k: photographs with five captions each (Hodosh, Young and Hockenmaier)."""

import re
from collections import defaultdict
from functools import partial
from glob import glob
from pathlib import Path

from wordpix.collections.definition import Definition
from wordpix.collections.record import Record
from wordpix.collections.sources import Source, find, locate, resolve
from wordpix.errors import InputError
from wordpix.readers.captions import WordKind, tagged_words
from wordpix.readers.text import read_rows
from wordpix.vision.album import Album, Picture, stamp_of
from wordpix.vision.pictures import read_picture

CAPTIONS = "Flickr8k.token.txt"
UNPUBLISHED = "2258277193_586949ec62.jpg.1"  # has captions, but no picture


def read_flickr8k(path: Path, kind: WordKind) -> Album:
    """The caption file and the pictures may lie anywhere under the folder `path`.

    Or `path` is a caption file, such as a part of the whole, and its pictures lie under its folder.
    """
    files, captions = _files_and_captions(path)
    words = {name: tagged_words(" ".join(texts), kind) for name, texts in captions.items()}
    pictures = [
        Picture(name, words[name], partial(read_picture, files[name]), stamp=stamp_of(files[name]))
        for name in sorted(words)
    ]
    return Album(tuple(pictures))


def captions_of(definition: Definition) -> dict[str, list[str]]:
    """Each picture's sentences, by its name. Empty for a collection of another reader."""
    if definition.reader != "flickr8k":
        return {}
    return _files_and_captions(_path_of(definition))[1]


def _path_of(definition: Definition) -> Path:
    return resolve(definition.path) if definition.path else locate("flickr8k")


def _files_and_captions(path: Path) -> tuple[dict[str, Path], dict[str, list[str]]]:
    folder, table = (path.parent, path.name) if path.is_file() else (path, CAPTIONS)
    # Unlike Path.glob, this follows links to folders.
    files = {Path(name).name: folder / name for name in sorted(glob("**", root_dir=folder, recursive=True))}
    if not path.is_file() and table not in files:
        raise InputError(f"{table} is not under {folder}: unpack Flickr8k_text.zip there")
    captions = defaultdict(list)
    form = "a name such as 1.jpg#0, a tab and a caption"
    for name, text in read_rows(path if path.is_file() else files[table], _caption, form):
        captions[name].append(text)
    captions.pop(UNPUBLISHED, None)
    if missing := sorted(captions.keys() - files.keys()):
        raise InputError(
            f"{len(missing)} of the {len(captions)} pictures in {table}, such as {missing[0]}, "
            f"are not under {folder}: unpack Flickr8k_Dataset.zip there"
        )
    return files, dict(captions)


def _caption(line: str) -> tuple[str, str]:
    (name_and_text,) = re.findall(r"^([\w.-]+)#\d+\t(.+)$", line)
    return name_and_text


_SOURCE = Source(
    "Its publisher hands it out through a form, reportedly for non-commercial use without "
    "redistribution. Cite Hodosh, Young and Hockenmaier, JAIR 47, 2013."
)
RECORD = Record(
    lambda definition: read_flickr8k(_path_of(definition), definition.captions or "adjectives"),
    has_pictures=True,
    lacks=("keywords",),
    source=_SOURCE,
    options=("path", "captions"),
    block={"regions": {"parts": 32, "keep": 32}, "max_samples": 3},
    benchmark_split=True,
    files=lambda _: list(filter(None, [find("flickr8k")])),
)
