"""Which picture a table's row means, however it spells the file."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from wordpix.readers.keyword_table import Row
from wordpix.readers.walk import RAW_SUFFIXES, Report, counted, is_not_the_users, note, some
from wordpix.vision.pictures import SUFFIXES

Parts = tuple[str, ...]


def match_rows(
    rows: list[Row], table: Path, folder: Path, names: list[str], report: Report
) -> Iterator[tuple[str, Row]]:
    """A row may give more or less of a picture's path, with or without its extension, in any case."""
    index = _Index(folder, names)
    first_lines = {row.file: row.line for row in reversed(rows)}
    matches = {file: index.find(file) for file in first_lines}
    named = {found[0] for found, _ in matches.values() if len(found) == 1}
    spellings = defaultdict(set)
    for file, (found, _) in matches.items():
        stem, suffix = os.path.splitext(file)
        if not found and suffix.lower() in RAW_SUFFIXES:  # the picture was exported from it
            exported, certain = index.find(stem)
            if named.isdisjoint(exported):
                matches[file] = (found := exported), certain
        if len(found) == 1:
            spellings[found[0]].add(_parts(file)[:-1])
    passed_over = []
    for row in rows:
        found, certain = matches[row.file]
        if len(found) == 1 and (certain or len(spellings[found[0]]) == 1):
            yield found[0], row
        elif row.line != first_lines[row.file]:
            continue
        elif not found and index.is_passed_over(row.file):
            passed_over.append(row.file)
        else:
            fault = f"is missing from {folder}"
            if len(found) > 1:
                fault = f"could be {' or '.join(found[:3])}: give its path and extension"
            elif found:
                fault += f", or is {found[0]}, which another row gives another folder"
            report(f"{table}, line {row.line}: {row.file} {fault}")
    if passed_over:
        note(f"{table} names {counted(len(passed_over), 'file')} that are not read: {some(passed_over, 3)}")


class _Index:
    def __init__(self, folder: Path, names: list[str]) -> None:
        self.folder, self.root = folder, _parts(os.path.abspath(folder))
        # A name that is not UTF-8 is printed with escapes.
        self.exact = {name.encode(errors="backslashreplace").decode(): name for name in names}
        self.whole: dict[Parts, list[str]] = defaultdict(list)
        self.endings: dict[Parts, list[str]] = defaultdict(list)
        self.numbered: dict[Parts, list[str]] = defaultdict(list)
        for name in names:
            for parts in (_parts(name), _parts(os.path.splitext(name)[0])):
                self.whole[parts].append(name)
                for start in range(1, len(parts)):
                    self.endings[parts[start:]].append(name)
            if parts and parts[-1].isdecimal():
                self.numbered[(parts[-1].lstrip("0"),)].append(name)

    def find(self, file: str) -> tuple[list[str], bool]:
        """The pictures that fit, and whether the row's folders are this computer's."""
        if file in self.exact:
            return [self.exact[file]], True
        for parts in map(_parts, _spellings(file)):
            if found := self.whole.get(parts) or self.endings.get(parts):
                return found, True
            # A path from another computer ends in the picture's path.
            for start in (start for start in range(1, len(parts)) if parts[start:] in self.whole):
                if parts[:start] == self.root[-start:]:
                    return self.whole[parts[start:]], True
                if not self.is_passed_over(file):
                    return self.whole[parts[start:]], False
        # Spreadsheets and pandas take 007 for a number.
        number = re.fullmatch(r"(\d+)(\.0)?", file)
        return (self.numbered.get((number[1].lstrip("0"),), []) if number else []), True

    def is_passed_over(self, file: str) -> bool:
        parts = re.split(r"[\\/]", file)
        if any(is_not_the_users("/".join(parts[max(0, end - 2) : end])) for end in range(1, len(parts))):
            return True
        suffix = os.path.splitext(file)[1].lower()
        return suffix in {".xmp", *RAW_SUFFIXES} or any(
            (suffix not in SUFFIXES or any(re.match(r"\.[^.]", part) for part in parts[start:]))
            and os.path.isfile(os.path.join(self.folder, *parts[start:]))
            for start in range(len(parts))
        )


def _spellings(file: str) -> Iterator[str]:
    """As it stands, without what Python or "Copy as path" put around it, and as an address."""
    yield file
    if wrapped := re.fullmatch(r"""(?:\w*Path\(|b)?(["'])(.*)\1\)?""", file):
        yield wrapped[2]
    if "://" in file or "%" in file:
        yield unquote(re.sub(r"[?#].*", "", file) if "://" in file else file)


def _parts(path: str) -> Parts:
    """Reading a table turns every kind of line break into one, and trims spaces."""
    text = re.sub(r" *(\r\n?|\n)", "\n", unicodedata.normalize("NFC", path).lower())
    parts = (part.strip() for part in re.split(r"[\\/]", text))
    return tuple(part for part in parts if part not in ("", "."))
