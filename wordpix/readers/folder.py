"""A folder of photographs, with keywords from a table or from the photographs themselves."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from wordpix.errors import InputError
from wordpix.readers.captions import tagged_words
from wordpix.readers.definition import WordKind
from wordpix.readers.embedded import embedded_keywords, sidecar_keywords, sidecars
from wordpix.readers.keyword_table import Row, clean_keywords, read_captions, read_keywords, read_text
from wordpix.vision.album import Album, Picture, stamp_of
from wordpix.vision.pictures import SUFFIXES, read_mask, read_picture

Report = Callable[[str], None]
PAGE_PICTURES = "wordpix-pictures"  # the thumbnails of a browsing page
_PASSED_OVER = {PAGE_PICTURES, "__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information"}


def read_folder(
    path: str | Path,
    keywords: str | Path | None = None,
    masks: str | Path | None = None,
    captions: WordKind | None = None,
    encoding: str = "utf-8",
    on_problem: Report | None = None,
) -> Album:
    """Every picture under `path`, named by its path from there; its subfolder is its group.

    With `captions` ("nouns" or "adjectives") the table `keywords` holds free text. A fault of one
    picture goes to `on_problem`, and the rest go on; without it, the fault is raised.
    """
    folder, report = Path(path).expanduser(), refuse if on_problem is None else on_problem
    mask_folder = None if masks is None else Path(masks).expanduser()
    if captions and keywords is None:
        raise InputError("captions come from a table: name it as the keywords")
    check_encoding(encoding)
    files = {f.relative_to(folder).as_posix(): f for f in find_pictures(folder, report, mask_folder)}
    if keywords is None:
        words = {name: _own_words(file, encoding, report) for name, file in files.items()}
    else:
        words = _table_words(Path(keywords).expanduser(), folder, list(files), captions, encoding, report)
    mask_words, mask_files = _masks(mask_folder, list(files), encoding) if mask_folder else ((), {})
    pictures = (
        picture_at(file, name, clean_keywords(words[name]), mask_files.get(name), len(mask_words))
        for name, file in files.items()
    )
    return Album(tuple(pictures), mask_words)


def find_pictures(folder: Path, report: Report, leave_out: Path | None = None) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder" if folder.exists() else f"there is no folder {folder}")
    found = sorted(_walk(folder, report, {leave_out.resolve()} if leave_out else set()), key=Path.as_posix)
    if not found:
        raise InputError(f"{folder} holds no pictures ({' '.join(sorted(SUFFIXES))})")
    return found


def picture_at(
    file: Path, name: str, words: tuple[str, ...] = (), mask: Path | None = None, labels: int = 0
) -> Picture:
    # Absolute, because workers outlive a change of directory.
    load_mask = partial(_checked_mask, mask.absolute(), file.absolute(), labels) if mask else None
    load = partial(read_picture, file.absolute())
    return Picture(name, words, load, load_mask, group=name.rpartition("/")[0], stamp=stamp_of(file, mask))


def check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding)
    except LookupError:
        raise InputError(f"--encoding: no text encoding is called {encoding!r}") from None


def refuse(problem: str) -> None:
    raise InputError(problem)


def _walk(folder: Path, report: Report, seen: set[Path]) -> Iterator[Path]:
    walk = os.walk(folder, onerror=lambda e: report(f"{e.filename}: {e.strerror}"), followlinks=True)
    for parent, subfolders, names in walk:
        if Path(parent).resolve() in seen:
            subfolders.clear()
            continue
        seen.add(Path(parent).resolve())
        subfolders[:] = sorted(s for s in subfolders if not s.startswith(".") and s not in _PASSED_OVER)
        for file in (Path(parent, name) for name in names if not name.startswith(".")):
            if file.suffix.lower() in SUFFIXES and file.is_file():
                yield file
            elif file.suffix.lower() in SUFFIXES:
                report(f"{file} is a broken link, or not a file")


def _own_words(file: Path, encoding: str, report: Report) -> list[str]:
    words = []
    for read in [
        partial(embedded_keywords, file, encoding),
        *(partial(sidecar_keywords, s) for s in sidecars(file)),
    ]:
        try:
            words += read()
        except (InputError, OSError) as error:
            report(str(error))
    return words


def _table_words(
    table: Path, folder: Path, names: list[str], captions: WordKind | None, encoding: str, report: Report
) -> dict[str, list[str]]:
    rows = (read_captions if captions else read_keywords)(table, encoding)
    words: dict[str, list[str]] = defaultdict(list)
    for name, row in _match_rows(rows, table, folder, names, report):
        if captions:
            words[name] += [word for text in row.cells for word in tagged_words(text, captions)]
        else:
            words[name] += row.cells
    return words


def _match_rows(
    rows: list[Row], table: Path, folder: Path, names: list[str], report: Report
) -> Iterator[tuple[str, Row]]:
    """A row may give more or less of a picture's path, with or without its extension, in any case."""
    whole, endings = defaultdict(list), defaultdict(list)
    known, root = set(names), _parts(os.path.abspath(folder))
    for name in names:
        for parts in (_parts(name), _parts(os.path.splitext(name)[0])):
            whole[parts].append(name)
            for start in range(len(root + parts)):
                endings[(root + parts)[start:]].append(name)
    matches, spellings = {}, defaultdict(set)
    for row in {row.file: row for row in reversed(rows)}.values():
        parts = _parts(row.file)
        here = [row.file] if row.file in known else whole.get(parts) or endings.get(parts)
        # A path from another computer ends in the picture's path.
        found = here or next((whole[parts[i:]] for i in range(len(parts)) if parts[i:] in whole), [])
        matches[row.file] = found, bool(here), row.line
        if len(found) == 1:
            spellings[found[0]].add(parts[:-1])
    for row in rows:
        found, certain, first_line = matches[row.file]
        if len(found) == 1 and (certain or len(spellings[found[0]]) == 1):
            yield found[0], row
        elif row.line == first_line:
            fault = f"is missing from {folder}"
            if len(found) > 1:
                fault = f"could be {' or '.join(found[:3])}: give its path and extension"
            elif found:
                fault += f", or is {found[0]}, which another row gives another folder"
            report(f"{table}, line {row.line}: {row.file} {fault}")


def _parts(path: str) -> tuple[str, ...]:
    parts = re.split(r"[\\/]", unicodedata.normalize("NFC", path).lower())
    return tuple(part for part in parts if part not in ("", "."))


def _masks(folder: Path, names: list[str], encoding: str) -> tuple[tuple[str, ...], dict[str, Path]]:
    """Line i of words.txt names label i. The mask of a/b.jpg is a/b.jpg.png or a/b.png."""
    lines = [
        clean_keywords([line]) for line in read_text(folder / "words.txt", encoding).rstrip().split("\n")
    ]
    for number, line in enumerate(lines, 1):
        if len(line) != 1 or line in lines[: number - 1]:
            raise InputError(f"{folder / 'words.txt'}, line {number}: give each label one word of its own")
    files = {_parts(str(file.relative_to(folder))): file for file in find_pictures(folder, refuse)}
    masks = {
        name: files[parts]
        for name in names
        for parts in (_parts(f"{os.path.splitext(name)[0]}.png"), _parts(f"{name}.png"))
        if parts in files
    }
    if not masks:
        raise InputError(f"no mask in {folder} has a picture's name: that of a/b.jpg is a/b.png")
    return tuple(line[0] for line in lines), masks


def _checked_mask(file: Path, picture: Path, labels: int) -> np.ndarray:
    mask = read_mask(file, picture)
    if mask.max() > labels:
        raise InputError(f"{file} has label {mask.max()}, but words.txt names only {labels}")
    return mask
