"""Tables of pictures and their keywords or captions, as spreadsheets and other programs save them."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from string import digits
from typing import NamedTuple

from wordpix.errors import InputError
from wordpix.readers.keyword_cells import (
    MAYBE_EMPTY,
    SEPARATORS,
    clean_keywords,
    narrow,
    plain,
    printed_lists,
    spaced_list,
    typed_list,
)
from wordpix.readers.text import read_text
from wordpix.readers.walk import counted, note, some
from wordpix.readers.xmp import own_keywords

# Column names in order of preference, without case, spaces or a plural s. Lists may be numbered.
_FILE = ["filepath", "sourcefile", "file", "filename", "path", "imagefile", "imagepath", "imagename"]
_FILE += ["image", "picture", "photo", "photograph", "imageid", "name", "originalfilename", "fullpath"]
_FILE += ["imagefilename", "imgpath", "imgname", "img", "fname", "imageurl", "photoimageurl", "photourl"]
_FILE += ["url", "photoid", "id"]
_FOLDER = ["directory", "folder", "folderpath", "foldername", "dir"]
_LEVELS = {"hierarchicalsubject": "|", "catalogset": "|", "tagslist": "/", "lastkeywordxmp": "/"}
_TOGETHER = ["keyword", "tag", "subject", "xpkeyword", "usertag", "hashtag", *_LEVELS]  # all are read
_KEYWORDS = [*_TOGETHER, "word", "label", "labelname"]
_CAPTIONS = ["caption", "description", "captionabstract", "imagedescription", "text", "sentence", *_KEYWORDS]
_VERDICTS = ["confidence", "present", "value"]
_MARKS = dict.fromkeys(["1", "true", "yes", "y", "x", "✓"], True)
_MARKS |= dict.fromkeys(["0", "-1", "(1)", "false", "no", "n", "", "-", "nan", "na", "n/a", "<na>"], False)
_INDEXES = ("id", "index", "unnamed0")
LONGEST_CELL, LONGEST_KEYWORD, LONGEST_PATH = 131_072, 1000, 4096  # characters; the first is csv's limit


class Row(NamedTuple):
    line: int
    file: str
    cells: list[str]


@dataclass
class _Table:
    path: Path
    start: int  # the header's line
    header: list[str]
    names: list[str]  # the header, as the lists above spell it
    rows: list[tuple[int, list[str]]]  # each with its line

    def columns(self, wanted: Sequence[str], but: Sequence[int] = ()) -> list[int]:
        """Those with the first of these names that it has."""
        names = {i: name for i, name in enumerate(self.names) if i not in but}
        best = next((name for name in wanted if name in names.values()), None)
        return [i for i, name in names.items() if name == best]

    def holds_marks(self, column: int) -> bool:
        return all(_mark(cells[column]) is not None for _, cells in self.rows)

    def named(self, columns: Sequence[int]) -> str:
        return some(repr(self.header[i].strip()[:40]) for i in columns)


def read_keywords(path: Path, encoding: str = "utf-8") -> list[Row]:
    """The table's rows, with one clean keyword in each of `cells`."""
    table = _read_table(path, encoding, _KEYWORDS)
    if table.rows and table.names[0] in _FILE and table.rows[-1][1][0].strip() in ("Total", "Totals", "Sum"):
        table.rows.pop()
    listing = [i for i, name in enumerate(table.names) if name in _KEYWORDS]
    marked = [i for i, name in enumerate(table.names) if name and table.holds_marks(i)]
    filled = [i for i in marked if any(cells[i].strip() for _, cells in table.rows)]
    if not listing or (set(listing) <= set(marked) and len(filled) > 1 and set(listing) & set(filled)):
        rows = _marked_rows(table, marked)
    else:
        rows = _listed_rows(table, listing)
    for row in rows:
        if (longest := max(map(len, row.cells), default=0)) > LONGEST_KEYWORD:
            raise InputError(
                f"{path}, line {row.line}: a keyword of {longest:,} characters is too long. "
                "Put ; between keywords, or read free text with --captions"
            )
    return rows


def read_captions(path: Path, encoding: str = "utf-8") -> list[Row]:
    """The table's rows, with free text in `cells`."""
    table = _read_table(path, encoding, _CAPTIONS)
    if not (columns := table.columns(_CAPTIONS)):
        raise _no_header(path, _CAPTIONS)
    return _rows(table, _texts(table, columns))


def _listed_rows(table: _Table, listing: list[int]) -> list[Row]:
    by_exiftool = "sourcefile" in table.names
    columns = [i for i in listing if table.names[i] in _TOGETHER] or table.columns(_KEYWORDS)
    kinds = list(dict.fromkeys(table.names[i] for i in columns))
    if not by_exiftool and (len(kinds) > 1 or columns != listing):
        unread = [i for i in listing if i not in columns]
        rest = f", not from {table.named(unread)}" if unread else ""
        note(f"{table.path}: keywords are read from {table.named(columns)}{rest}")
    flat: list[list[str]] = [[] for _ in table.rows]
    paths: list[list[list[str]]] = [[] for _ in table.rows]
    for kind in kinds:
        texts = _texts(table, table.columns([kind]), columns[-1])
        texts = [[narrow(c).strip() for c in cells if not (by_exiftool and c == "-")] for cells in texts]
        separators = ";" if by_exiftool or kind in _LEVELS else SEPARATORS  # there, | separates levels
        for i, words in enumerate(_split(table, texts, by_exiftool, separators)):
            if kind in _LEVELS:
                paths[i] += [word.split(_LEVELS[kind]) for word in words]
            else:
                flat[i] += words
    # A row may also say that a word was looked for and not found.
    verdict = next(filter(table.holds_marks, table.columns(_VERDICTS)), None)
    for i, (_, cells) in enumerate(table.rows):
        if verdict is not None and cells[verdict].strip() and not _mark(cells[verdict]):
            flat[i] = []
    return _rows(table, [list(clean_keywords(own_keywords(*row))) for row in zip(flat, paths, strict=True)])


def _split(table: _Table, texts: list[list[str]], by_exiftool: bool, separators: str) -> list[list[str]]:
    """Each row's cells as keywords."""
    cells = [(line, cell) for (line, _), row in zip(table.rows, texts, strict=True) for cell in row]
    printed = printed_lists(cell for _, cell in cells)
    for line, cell in cells:
        if printed.get(cell, []) is None:
            raise InputError(
                f"{table.path}, line {line}: {cell[:60]!r} looks like a list printed by a program, but is "
                "not a whole list of words. Write the keywords with ; between them"
            )
    typed = [(line, cell) for line, cell in cells if cell not in printed]
    commas = [(line, cell) for line, cell in typed if "," in cell and not re.search(separators, cell)]
    separated = any(re.search(separators, cell) for _, cell in typed)
    # Elsewhere the table lists keywords another way: with semicolons, or one to a row or a column.
    rows = _rows(table, texts)
    repeats = len(cells) - len({row.file for row in rows if row.cells})
    if commas and not by_exiftool and (repeats >= len(commas) or separated):
        raise InputError(
            f"{table.path}, line {commas[0][0]}: {commas[0][1][:200]!r} could be one keyword or several, as "
            "other rows do not list theirs with commas. Put ; between keywords, or after one that contains "
            "a comma"
        )
    if not (repeats or by_exiftool) and (spaced := spaced_list(cell for _, cell in typed)):
        line = next(line for line, cell in typed if cell == spaced)
        raise InputError(
            f"{table.path}, line {line}: {spaced[:60]!r} could be one keyword or several. "
            "Put ; between keywords, or after this one, or read free text with --captions"
        )
    if not by_exiftool:
        _refuse_printed_blanks(table, rows, [cell for _, cell in typed])
    return [
        [
            w
            for cell in row
            for w in (printed[cell] or [] if cell in printed else typed_list(cell, separators))
        ]
        for row in texts
    ]


def _refuse_printed_blanks(table: _Table, rows: list[Row], typed: list[str]) -> None:
    """A cell such as NA is a word only if it occurs once, beside other keywords of its picture."""
    times = Counter(typed)
    keywords = Counter(row.file for row in rows for _ in row.cells)
    for row in rows:
        for cell in row.cells:
            if cell in MAYBE_EMPTY and times[cell] and (times[cell] > 1 or keywords[row.file] == 1):
                raise InputError(
                    f"{table.path}, line {row.line}: {cell!r} could be a keyword or an empty cell. "
                    "Empty such cells, or put ; after the keyword"
                )


def _marked_rows(table: _Table, marked: list[int]) -> list[Row]:
    """A column for each word."""
    files = _file_columns(table)
    words = [i for i in marked if i not in files and table.names[i] not in _INDEXES]
    others = [
        i for i, name in enumerate(table.names) if name not in ("", *_INDEXES) and i not in words + files
    ]
    for i in others:
        odd = [(line, cells[i]) for line, cells in table.rows if _mark(cells[i]) is None]
        if len(odd) < len(table.rows) / 2 and words and any(_mark(cells[i]) for _, cells in table.rows):
            raise InputError(
                f"{table.path}, line {odd[0][0]}: {odd[0][1][:40]!r} is not 1, 0 or -1. "
                f"Correct it, or remove the column {table.named([i])} if that is no word"
            )
    # A flag among other columns, or among ExifTool's, does not make a table one of words.
    if len(words) <= len(others) or "sourcefile" in table.names:
        raise _no_header(table.path, _KEYWORDS)
    rest = f"; not {table.named(others)}" if others else ""
    note(f"{table.path}: read {counted(len(words), 'column')} as a word each ({table.named(words)}){rest}")
    prefixes = [re.match(r"(keyword|tag|label)s?_(?=\D)", table.header[i], re.I) for i in words]  # of pandas
    spelt = {i: table.header[i].split("_", 1)[1] if all(prefixes) else plain(table.header[i]) for i in words}
    if long := next((cells for cells in table.rows if "".join(cells[1][len(table.names) :]).strip()), None):
        raise InputError(f"{table.path}, line {long[0]}: more cells than the header")
    found = [list(clean_keywords(spelt[i] for i in words if _mark(cells[i]))) for _, cells in table.rows]
    return _rows(table, found)


def _mark(cell: str) -> bool | None:
    if cell in _MARKS:
        return _MARKS[cell]
    text = plain(cell).lower().replace("−", "-")
    with suppress(ValueError):
        text = f"{float(text.replace(',', '.')):g}"  # as NumPy, pandas or a spreadsheet spells it
    return _MARKS.get(text)


def _texts(table: _Table, columns: list[int], last_read: int | None = None) -> list[list[str]]:
    """A list without quotes runs on past the last column, which is safe only if it is the list's."""
    width, texts = len(table.names), []
    for line, cells in table.rows:
        if "".join(cells[width:]).strip() and max(columns[-1], last_read or 0) != width - 1:
            raise InputError(f"{table.path}, line {line}: more cells than the header; put a list in quotes")
        beyond = cells[width:] if columns[-1] == width - 1 else []
        texts.append([cell for cell in [cells[i] for i in columns] + beyond if cell.strip()])
    return texts


def _file_columns(table: _Table) -> list[int]:
    """Among a column for each word, one may be called "path" or "picture"."""
    marked = [i for i, name in enumerate(table.names) if name in _FILE and table.holds_marks(i)]
    return table.columns(_FILE, marked) or table.columns(_FILE) or [0]


def _rows(table: _Table, texts: list[list[str]]) -> list[Row]:
    if len(columns := _file_columns(table)) > 1:
        raise InputError(f"{table.path}, line {table.start}: {len(columns)} columns name the file; keep one")
    files = [plain(cells[columns[0]]) for _, cells in table.rows]
    if (folder := table.columns(_FOLDER)) and not any(re.search(r"[\\/]", file) for file in files):
        folders, places = [plain(cells[folder[0]]) for _, cells in table.rows], defaultdict(set)
        for file, place in zip(files, folders, strict=True):
            places[file].add(place)
        files = [f"{p}/{f}" if f and len(places[f]) > 1 else f for f, p in zip(files, folders, strict=True)]
    rows = [Row(line, file, cells) for (line, _), file, cells in zip(table.rows, files, texts, strict=True)]
    for row in rows:
        if row.cells and not row.file:
            raise InputError(
                f"{table.path}, line {row.line}: {row.cells[0][:60]!r} has no file; name one on every row"
            )
        if len(row.file) > LONGEST_PATH:
            raise InputError(
                f"{table.path}, line {row.line}: {len(row.file):,} characters are too long a path"
            )
    if not (rows := [row for row in rows if row.file]):
        raise InputError(f"{table.path} has no rows below its header")
    return rows


def _read_table(path: Path, encoding: str, wanted: list[str]) -> _Table:
    text = read_text(path, encoding)
    if re.search("(\0[^\0]){4}", text[:100]):
        raise InputError(f"{path} is not {encoding} text: save it as CSV UTF-8, or try --encoding utf-16-le")
    lines = [line.rstrip(" \0") + "\n" for line in text.split("\n")]
    start, separator, header = _find_header(path, lines, wanted)
    names = _names(header)
    width = max(i for i, name in enumerate(names) if name) + 1
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    rows, line = [], start + 1
    try:
        for cells in reader:
            if "".join(cells).strip() and cells != header:  # tables that were joined repeat it
                rows.append((line, cells + [""] * (width - len(cells))))
            line = start + reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error) and len(lines[start + reader.line_num - 1]) > LONGEST_CELL / 2:
            raise _too_long(path, line) from None
        raise InputError(f"{path}, line {line}: a quotation mark is unmatched ({error})") from None
    return _Table(path, start, header[:width], names[:width], rows)


def _find_header(path: Path, lines: list[str], wanted: list[str]) -> tuple[int, str, list[str]]:
    """The header's line number, separator and cells. Titles and notes may stand above it."""
    filled = [(number, line) for number, line in enumerate(lines[:100], 1) if re.search(r"\w", line)]
    for files in (set(_FILE), {"", "unnamed0", "index"}):  # pandas writes its index first, without a name
        found = None
        for place, (number, line) in enumerate(filled, 1):
            for separator in ",;\t|":
                names = _names(header := _cells(line, separator))
                if not files.intersection(names if "file" in files else names[:1]):
                    continue
                below = ([c for c in _cells(other, separator) if c.strip()] for _, other in filled[place:])
                marks = list(map(_mark, next((cells for cells in below if len(cells) > 1), [])))
                words = [cell for cell in header if _mark(cell) is None]
                over_marks = len(words) > len(header) / 2 > 0.5 and marks.count(None) < len(marks)
                if set(wanted) & set(names) or (over_marks and not (found and found[3])):
                    found = number, separator, header, over_marks
                    break
            else:
                # Not at the first match, which may be a title such as "Photographs, keywords".
                if found:
                    break
        if found:
            return found[:3]
    if long := [number for number, line in filled if len(line) > LONGEST_CELL]:
        raise _too_long(path, long[0])
    raise _no_header(path, wanted)


def _cells(line: str, separator: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return []


def _names(cells: list[str]) -> list[str]:
    ungrouped = [re.sub(r"^(XMP(-\w+)?|IPTC\d*|EXIF|IFD0|File|System|MWG|PNG|dc|lr):", "", c) for c in cells]
    names = [re.sub(r"[\W_]", "", cell.lower()).removesuffix("s") or cell.strip() for cell in ungrouped]
    stems = [name.rstrip(digits) for name in names]
    stems = [stem if stem in _CAPTIONS else stem.removesuffix("s") for stem in stems]
    return [stem if stem in _CAPTIONS else name for name, stem in zip(names, stems, strict=True)]


def _too_long(path: Path, line: int) -> InputError:
    return InputError(
        f"{path}, line {line}: a cell is too long (over {LONGEST_CELL:,} characters): shorten it"
    )


def _no_header(path: Path, wanted: list[str]) -> InputError:
    layout = ", or give each word a column that holds only 1, 0 or -1" if wanted is _KEYWORDS else ""
    return InputError(
        f"{path} has no header row with columns named 'file' and '{wanted[0]}s': add one{layout}"
    )
