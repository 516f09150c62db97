"""The files that commands take and leave, besides models, sidecars, drawings and pages."""

import csv
import os
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from PIL import Image

from wordpix.archive.sidecars import xmp_packet
from wordpix.errors import InputError
from wordpix.jobs import run_jobs
from wordpix.readers.folder import Report, find_pictures, picture_at
from wordpix.readers.keyword_table import keywords_cell, text_cell
from wordpix.vision.album import Picture

_BATCH = 200  # pictures a job: a small folder then starts no workers


def write_example(folder: Path, pictures: int, seed: int = 0) -> None:
    """Synthetic scenes in a subfolder a theme, with their keywords inside them and in keywords.csv."""
    from wordpix.readers.scenes import RANDOM_ADJECTIVES, scene_album

    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty: name a new folder")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder) as draft:
        scenes = {f"{p.group}/{i:04}.jpg": p for i, p in enumerate(scene_album(pictures, seed).pictures)}
        # The study's control words mean nothing, and would only puzzle here.
        words = {name: tuple(w for w in p.words if w not in RANDOM_ADJECTIVES) for name, p in scenes.items()}
        for name, scene in scenes.items():
            Path(draft, name).parent.mkdir(exist_ok=True)
            xmp = xmp_packet(words[name]).encode()
            Image.fromarray(scene.load()).save(Path(draft, name), quality=95, subsampling=0, xmp=xmp)
        with open(Path(draft, "keywords.csv"), "w", encoding="utf-8", newline="") as table:
            write_keywords(table, words)
        for entry in list(Path(draft).iterdir()):
            entry.rename(folder / entry.name)


def write_csv(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    csv.writer(file, lineterminator="\n").writerows([header, *rows])


def write_keywords(file: TextIO, words: dict[str, tuple[str, ...]]) -> None:
    rows = [(text_cell(name), keywords_cell(sorted(words[name]))) for name in sorted(words)]
    write_csv(file, ("file", "keywords"), rows)


def pictures_at(paths: Iterable[Path], report: Report) -> list[Picture]:
    """Files, and the pictures in folders, each once and named by its path."""
    files = []
    for path in paths:
        try:
            files += find_pictures(path, report) if path.is_dir() else [path]
        except InputError as error:
            report(str(error))
    pictures = []
    for file in {os.path.abspath(file): file for file in files}.values():
        if file.is_file():
            pictures.append(picture_at(file, str(file)))
        else:
            report(f"{file} is missing")
    return pictures


def readable(pictures: Sequence[Picture], report: Report) -> list[Picture]:
    """Decodes each picture and mask, and reports those that fail."""
    jobs = [(pictures[start : start + _BATCH],) for start in range(0, len(pictures), _BATCH)]
    faults = [fault for batch in run_jobs(_faults, jobs) for fault in batch]
    for fault in filter(None, faults):
        report(fault)
    return [picture for picture, fault in zip(pictures, faults, strict=True) if not fault]


def check_model_path(path: Path) -> None:
    """Before a long fit: the model can be written, and replaces nothing but a model."""
    if path.exists() and (not path.is_file() or not _starts_as_model(path)):
        raise InputError(f"{path} exists and is not a model: choose another name")
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"{path.parent} cannot be written to")


def _starts_as_model(path: Path) -> bool:
    """Also true of an empty or truncated one, which a new fit should be able to replace."""
    with path.open("rb") as file:
        start = file.read(64)
    return not start or b"header.npy" in start


def _faults(pictures: Sequence[Picture]) -> list[str | None]:
    faults: list[str | None] = []
    for picture in pictures:
        try:
            for load in filter(None, (picture.load, picture.load_mask)):
                load()
            faults.append(None)
        except InputError as error:
            faults.append(str(error))
    return faults
