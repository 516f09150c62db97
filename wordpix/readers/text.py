"""The lines of a collection's text files."""

import codecs
import gzip
import io
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from wordpix.errors import InputError

Row = TypeVar("Row")
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how .xlsx, .ods and .numbers start, and .xls


def decoded(data: bytes, encoding: str) -> str:
    """As UTF-8 if it is that, otherwise as `encoding`; a byte order mark decides before both."""
    from bs4.dammit import UnicodeDammit  # slow to import, and workers read no text

    if not data.removeprefix(codecs.BOM_UTF8):  # which the library would take for a failure
        return ""
    # Text in UTF-16 or ISO-2022 can consist of bytes below 128.
    allowed = [encoding] if data.isascii() else ["utf-8", encoding]
    found = UnicodeDammit(data, user_encodings=allowed)
    names = {codecs.lookup(name).name for name in [*allowed, found.detector.sniffed_encoding or encoding]}
    guessed = codecs.lookup(found.original_encoding or encoding).name not in names
    if guessed or found.contains_replacement_characters or found.unicode_markup is None:
        raise UnicodeError(f"not {encoding}")
    return found.unicode_markup


def decoded_lines(data: bytes, encoding: str) -> str:
    """Files that were joined or added to may hold both encodings, so each line is decoded by itself."""
    # Not so for East Asian encodings, in which a short line can pass for UTF-8.
    one_byte = len("é東".encode(encoding, "replace")) == 2 and b"\0" not in data
    return "".join(decoded(part, encoding) for part in (data.splitlines(True) if one_byte else [data]))


def read_text(file: Path, encoding: str | None = None) -> str:
    """Unzipped first if the name ends in .gz. Pass `encoding` where users can choose it; else it is UTF-8."""
    try:
        data = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
        if data.startswith(_WORKBOOKS):
            raise InputError(f"{file} is a workbook or other packed file, not text: save it as CSV UTF-8")
        return io.StringIO(decoded_lines(data, encoding or "utf-8"), newline=None).read()
    except FileNotFoundError:
        listed = "" if encoding else ": docs/data.md lists the files of each collection"
        raise InputError(f"{file} is missing{listed}") from None
    except UnicodeError:
        other = ", or name its encoding with --encoding (such as cp1252)" if encoding else ""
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
