"""Tables of pictures and their keywords or captions, as spreadsheets save them."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from string import digits
from typing import NamedTuple

from wordpix.errors import InputError
from wordpix.readers.text import read_text

# Column names in order of preference, without case, spaces or a plural s. Lists may be numbered.
_FILE = ["filepath", "sourcefile", "file", "filename", "path", "imagefile", "imagepath", "imagename"]
_FILE += ["image", "picture", "photo", "photograph", "imageid", "name"]
_KEYWORDS = ["keyword", "tag", "subject", "word", "label"]
_CAPTIONS = ["caption", "description", "text", "sentence", *_KEYWORDS]
_FORMULA = r"(?='*[-=+@\t\r])"


class Row(NamedTuple):
    line: int
    file: str
    cells: list[str]


def read_keywords(path: Path, encoding: str = "utf-8") -> list[Row]:
    """The table's rows, with one clean keyword in each of `cells`."""
    rows = [r._replace(cells=list(map(_narrow, r.cells))) for r in _read_rows(path, encoding, _KEYWORDS)]
    cells = [(row.line, cell) for row in rows for cell in row.cells]
    commas = [(line, cell) for line, cell in cells if "," in cell and ";" not in cell]
    # Elsewhere the table lists keywords another way: with semicolons, or one to a row or a column.
    repeats = len(cells) - len({row.file for row in rows if row.cells})
    if commas and (repeats >= len(commas) or any(";" in cell for _, cell in cells)):
        raise InputError(
            f"{path}, line {commas[0][0]}: {commas[0][1]!r} could be one keyword or several, as other rows "
            "do not list theirs with commas. Put ; between keywords, or after one that contains a comma"
        )
    return [row._replace(cells=list(clean_keywords(_listed(row.cells)))) for row in rows]


def read_captions(path: Path, encoding: str = "utf-8") -> list[Row]:
    """The table's rows, with free text in `cells`."""
    return _read_rows(path, encoding, _CAPTIONS)


def clean_keywords(keywords: Iterable[str]) -> tuple[str, ...]:
    """Sorted and distinct, in lower case, with composed accents and single spaces."""
    parts = (part for keyword in keywords for part in re.split(r"[;|\n]", _narrow(keyword)))
    visible = (re.sub(r"[\x00-\x1f\x7f-\x9f\u200b\ufeff\ufffe\uffff]", " ", part) for part in parts)
    return tuple(sorted({" ".join(unicodedata.normalize("NFC", w.lower()).split()) for w in visible} - {""}))


def text_cell(text: str) -> str:
    """With an apostrophe in front where a spreadsheet would see a formula. Reading takes it off."""
    return re.sub(f"^{_FORMULA}", "'", text)


def keywords_cell(keywords: Sequence[str]) -> str:
    """One cell that reads back as these keywords."""
    cell = ";".join(map(text_cell, keywords))
    return cell + ";" if "," in cell and ";" not in cell else cell


def _narrow(text: str) -> str:
    """Full-width letters and punctuation, as East Asian keyboards type them, become the usual ones."""
    return re.sub(r"[\uff01-\uffee]+", lambda wide: unicodedata.normalize("NFKC", wide[0]), text)


def _listed(cells: list[str]) -> list[str]:
    return [_plain(word) for cell in cells for word in cell.split(";" if ";" in cell else ",")]


def _plain(cell: str) -> str:
    return re.sub(f"^'{_FORMULA}", "", cell.strip())


def _read_rows(path: Path, encoding: str, wanted: list[str]) -> list[Row]:
    lines = [line.rstrip(" ") + "\n" for line in read_text(path, encoding).split("\n")]
    start, separator, header = _find_header(path, lines, wanted)
    files, texts = _columns(header, _FILE), _columns(header, wanted)
    if len(files) > 1:
        raise InputError(f"{path}, line {start}: {len(files)} columns name the file; keep one")
    width = max(i for i, name in enumerate(header) if name) + 1
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    rows, line = [], start + 1
    try:
        for cells in reader:
            cells += [""] * (width - len(cells))
            # A list without quotes runs on past the last column, which is safe only if it is the list's.
            beyond = cells[width:]
            if "".join(beyond).strip() and texts[-1] != width - 1:
                raise InputError(f"{path}, line {line}: more cells than the header; put a list in quotes")
            row = Row(
                line, _plain(cells[files[0]]), [c for c in [cells[i] for i in texts] + beyond if c.strip()]
            )
            if row.cells and not row.file:
                raise InputError(f"{path}, line {line}: {row.cells[0]!r} has no file; name one on every row")
            if row.file:
                rows.append(row)
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: a quotation mark is unmatched ({error})") from None
    if not rows:
        raise InputError(f"{path} has no rows below its header")
    return rows


def _find_header(path: Path, lines: list[str], wanted: list[str]) -> tuple[int, str, list[str]]:
    """The header's line number, separator and names. Titles and notes may stand above it."""
    found = None
    for number, line in enumerate(lines[:100], 1):
        for separator in ",;\t|":
            header = _names(next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True)))
            if _columns(header, _FILE) and _columns(header, wanted):
                found = number, separator, header
                break
        else:
            # Not at the first match, which may be a title such as "Photographs, keywords".
            if found and re.search(r"\w", line):
                break
    if not found:
        raise InputError(f"{path} has no header row with columns named 'file' and '{wanted[0]}s': add one")
    return found


def _names(cells: list[str]) -> list[str]:
    names = [re.sub(r"[\W_]", "", cell.lower()).removesuffix("s") or cell.strip() for cell in cells]
    return [name.rstrip(digits) if name.rstrip(digits) in _CAPTIONS else name for name in names]


def _columns(header: list[str], names: list[str]) -> list[int]:
    best = next((name for name in names if name in header), None)
    return [i for i, name in enumerate(header) if name == best]
