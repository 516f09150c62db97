"""The lines of a collection's text files."""

import gzip
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from wordpix.errors import InputError

Row = TypeVar("Row")


def read_text(file: Path, encoding: str | None = None) -> str:
    """Unzipped first if the name ends in .gz. Pass `encoding` where users can choose it; else it is UTF-8."""
    try:
        with (gzip.open if file.suffix == ".gz" else open)(file, "rt", encoding=encoding or "utf-8") as text:
            return str(text.read()).removeprefix("\ufeff")
    except FileNotFoundError:
        listed = "" if encoding else ": docs/data.md lists the files of each collection"
        raise InputError(f"{file} is missing{listed}") from None
    except UnicodeError:
        other = ", or name its encoding with --encoding (such as cp1252 or utf-16)" if encoding else ""
        raise InputError(f"{file} is not {encoding or 'UTF-8'} text: save it as UTF-8{other}") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{file} cannot be read: {getattr(error, 'strerror', None) or error}") from None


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
