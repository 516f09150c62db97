"""The lines of a collection's text files."""

import gzip
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from wordpix.errors import InputError

Row = TypeVar("Row")


def read_text(file: Path) -> str:
    """UTF-8, unzipped first if the name ends in .gz."""
    try:
        with (gzip.open if file.suffix == ".gz" else open)(file, "rt", encoding="utf-8-sig") as stream:
            return str(stream.read())
    except FileNotFoundError:
        raise InputError(f"{file} is missing: docs/data.md lists the files of each collection") from None
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text: save it as UTF-8") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{file} cannot be read: {error}") from None


def read_rows(file: Path, parse: Callable[[str], Row], expected: str) -> list[Row]:
    """`parse` of each line that is not blank. One that it refuses is named, with what was `expected`."""
    rows = []
    for number, line in enumerate(read_text(file).split("\n"), 1):
        try:
            if line := line.strip():
                rows.append(parse(line))
        except (ValueError, LookupError):
            raise InputError(f"{file}, line {number}: expected {expected}, not {line[:60]!r}") from None
    if not rows:
        raise InputError(f"{file} is empty")
    return rows


def read_numbered_words(file: Path) -> dict[int, str]:
    """A word a line, counted from 1."""
    return dict(enumerate(read_rows(file, _one_word, "one word"), 1))


def _one_word(line: str) -> str:
    (word,) = line.split()
    return word
