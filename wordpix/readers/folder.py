"""A folder of photographs, with keywords from a table or from the photographs themselves."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from wordpix.errors import InputError
from wordpix.readers.captions import tagged_words
from wordpix.readers.definition import WordKind
from wordpix.readers.embedded import embedded_keywords, sidecar_keywords, sidecars
from wordpix.readers.keyword_table import Row, clean_keywords, read_captions, read_keywords
from wordpix.readers.masks import with_masks
from wordpix.vision.album import Album, Picture, stamp_of
from wordpix.vision.pictures import SUFFIXES, read_picture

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
    leave_out: Sequence[Path] = (),
) -> Album:
    """Every picture under `path`, named by its path from there; its subfolder is its group.

    With `captions` ("nouns" or "adjectives") the table `keywords` holds free text. A fault of one
    picture goes to `on_problem`, and the rest go on; without it, the fault is raised.
    Folders in `leave_out`, like that of the masks, are not searched for pictures.
    """
    folder, report = Path(path).expanduser(), refuse if on_problem is None else on_problem
    mask_folder = None if masks is None else Path(masks).expanduser()
    if captions and keywords is None:
        raise InputError("captions come from a table: name it as the keywords")
    check_encoding(encoding)
    found = find_pictures(folder, report, [*leave_out, *filter(None, [mask_folder])])
    files = {file.relative_to(folder).as_posix(): file for file in found}
    if keywords is None:
        words = {name: _own_words(file, encoding, report) for name, file in files.items()}
    else:
        words = _table_words(Path(keywords).expanduser(), folder, list(files), captions, encoding, report)
    album = Album(tuple(picture_at(file, name, clean_keywords(words[name])) for name, file in files.items()))
    return with_masks(album, mask_folder, encoding) if mask_folder else album


def find_pictures(folder: Path, report: Report, leave_out: Sequence[Path] = ()) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder" if folder.exists() else f"there is no folder {folder}")
    found = sorted(_walk(folder, report, {other.resolve() for other in leave_out}), key=Path.as_posix)
    if not found:
        raise InputError(f"{folder} holds no pictures ({' '.join(sorted(SUFFIXES))})")
    return found


def picture_at(file: Path, name: str, words: tuple[str, ...] = ()) -> Picture:
    file = file.absolute()  # workers outlive a change of directory
    load = partial(read_picture, file)
    return Picture(name, words, load, group=name.rpartition("/")[0], stamp=stamp_of(file), file=file)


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
