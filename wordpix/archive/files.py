"""The files that commands take and leave, besides models, sidecars, drawings and pages."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TextIO

from PIL import Image

from wordpix.archive.sidecars import xmp_packet
from wordpix.errors import InputError
from wordpix.jobs import finished_jobs
from wordpix.readers.folder import picture_at, reduced
from wordpix.readers.keyword_cells import keywords_cell, text_cell
from wordpix.readers.walk import Report, find_pictures
from wordpix.storage import holds, scratch_folder, sweep
from wordpix.vision.album import Picture

_BATCH = 200  # pictures a job: a small folder then starts no workers


def write_example(folder: Path, pictures: int, seed: int = 0) -> None:
    """Synthetic scenes in a subfolder a theme, with their keywords inside them and in keywords.csv."""
    from wordpix.collections.scenes import RANDOM_ADJECTIVES, scene_album

    sweep(folder)
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty: name a new folder")
    with scratch_folder(folder) as draft:
        scenes = {f"{p.group}/{i:04}.jpg": p for i, p in enumerate(scene_album(pictures, seed).pictures)}
        # The study's control words mean nothing, and would only puzzle here.
        words = {name: tuple(w for w in p.words if w not in RANDOM_ADJECTIVES) for name, p in scenes.items()}
        for name, scene in scenes.items():
            Path(draft, name).parent.mkdir(exist_ok=True)
            xmp = xmp_packet(words[name]).encode()
            Image.fromarray(scene.load()).save(Path(draft, name), quality=95, subsampling=0, xmp=xmp)
        with open(Path(draft, "keywords.csv"), "w", encoding="utf-8", newline="") as table:
            write_keywords(table, words)
        for entry in list(draft.iterdir()):
            entry.rename(folder / entry.name)


def write_csv(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Each row as it comes."""
    write_rows(file, chain([header], rows))


def write_rows(file: TextIO, rows: Iterable[Sequence[str]]) -> None:
    # Before Python 3.13, csv leaves a carriage return bare unless lines end in one.
    for row in rows:
        cells = ('"' + c.replace('"', '""') + '"' if re.search('[,"\r\n]', c) else c for c in map(str, row))
        file.write(",".join(cells) + "\n")


def write_keywords(file: TextIO, words: dict[str, tuple[str, ...]]) -> None:
    write_csv(file, ("file", "keywords"), (keywords_row(name, words[name]) for name in sorted(words)))


def keywords_row(name: str, words: Iterable[str]) -> tuple[str, str]:
    return text_cell(name), keywords_cell(sorted(words))


def pictures_at(paths: Iterable[Path], report: Report, leave_out: Path | None = None) -> list[Picture]:
    """Files, and the pictures in folders, each once and named by its path."""
    files = []
    for path in paths:
        try:
            files += find_pictures(path, report, leave_out) if os.path.isdir(path) else [path]
        except InputError as error:
            report(str(error))
    pictures = []
    for file in {os.path.abspath(file): file for file in files}.values():
        if os.path.isfile(file):
            pictures.append(picture_at(file, str(file)))
        else:
            report(f"{file} is missing")
    return pictures


def readable(pictures: Sequence[Picture], report: Report) -> list[Picture]:
    return list(each_readable(pictures, report))


def each_readable(pictures: Sequence[Picture], report: Report) -> Iterator[Picture]:
    """In order, as soon as each picture and mask has been decoded. Those that fail are reported."""
    jobs = [(pictures[start : start + _BATCH],) for start in range(0, len(pictures), _BATCH)]
    early, turn = {}, 0
    for number, faults in finished_jobs(_faults, jobs):
        early[number] = faults
        while turn in early:
            for picture, fault in zip(jobs[turn][0], early.pop(turn), strict=True):
                if fault:
                    report(fault)
                else:
                    yield picture
            turn += 1


def check_model_path(path: Path) -> None:
    """The model can be written, and replaces nothing but a model or an empty file."""
    if os.path.lexists(path) and not (path.is_file() and (holds(path, "model") or not path.stat().st_size)):
        raise InputError(f"{path} exists and is not a model: choose another name")
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"{path.parent} cannot be written to")


def _faults(pictures: Sequence[Picture]) -> list[str | None]:
    faults: list[str | None] = []
    for picture in pictures:
        try:
            for load in filter(None, (reduced(picture).load, picture.load_mask)):
                load()
            faults.append(None)
        except InputError as error:
            faults.append(str(error))
    return faults
