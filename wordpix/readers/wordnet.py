"""Word hierarchies from WordNet's plain files, kept as a small table so that the study needs no WordNet.

A table has the columns `word`, `sense` (such as `plant.n.02`; empty for the word's first sense) and
`ancestors`, which `python -m wordpix.readers.wordnet TABLE [WORDNET_FOLDER]` fills in.
"""

import csv
import sys
from pathlib import Path

from wordpix.errors import InputError
from wordpix.readers.text import read_text
from wordpix.storage import whole_file

DEBIAN_FOLDER = "/usr/share/wordnet"
_COLUMNS = ["word", "sense", "ancestors"]


class WordNet:
    """The nouns in `index.noun` and `data.noun`."""

    def __init__(self, folder: str | Path = DEBIAN_FOLDER) -> None:
        self._senses = {row[0]: row[-int(row[2]) :] for row in _records(Path(folder, "index.noun"))}
        self._synsets = {row[0]: row for row in _records(Path(folder, "data.noun"))}

    def lineage(self, sense: str) -> list[str]:
        """The sense's own name, then those of all its hypernyms, nearest first."""
        lemma, _, number = sense.lower().replace(" ", "_").partition(".n.")
        senses, number = self._senses.get(lemma, []), number or "1"
        if not number.isdecimal() or not 1 <= int(number) <= len(senses):
            raise InputError(
                f"WordNet has no noun {sense!r}: give a singular with its sense, as in plant.n.02"
            )
        found = [senses[int(number) - 1]]
        for offset in found:
            row = self._synsets[offset]
            found += [row[i + 1] for i, f in enumerate(row) if f in ("@", "@i") and row[i + 1] not in found]
        return [self._name(offset) for offset in found]

    def _name(self, offset: str) -> str:
        lemma = self._synsets[offset][4].lower()
        return f"{lemma}.n.{self._senses[lemma].index(offset) + 1:02}"


def fill_table(table: str | Path, wordnet: WordNet) -> None:
    lineages = {row["word"]: wordnet.lineage(row["sense"] or row["word"]) for row in _rows(table)}
    with whole_file(table) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        rows = [[word, sense, " ".join(above)] for word, (sense, *above) in lineages.items()]
        csv.writer(file, lineterminator="\n").writerows([_COLUMNS, *rows])


def read_hierarchy(table: str | Path) -> dict[str, tuple[str, ...]]:
    """Each word's synonyms and ancestors, nearest first: the table's own words where it has the sense."""
    rows = _rows(table)
    words_for: dict[str, list[str]] = {}
    for row in rows:
        if not row["ancestors"] and row["sense"] != "entity.n.01":
            raise InputError(f"{table}: {row['word']!r} has no ancestors: run `python -m {__name__} {table}`")
        words_for.setdefault(row["sense"], []).append(row["word"])
    return {
        row["word"]: tuple(
            name
            for sense in (row["sense"], *row["ancestors"].split())
            for name in words_for.get(sense, [sense])
            if name != row["word"]
        )
        for row in rows
    }


def _records(file: Path) -> list[list[str]]:
    if not file.is_file():
        raise InputError(f"{file} is missing: install Debian's wordnet-base, or name WordNet's dict folder")
    lines = read_text(file).splitlines()
    # The licence at the top is indented, and a gloss follows the bar.
    return [line.partition("|")[0].split() for line in lines if not line.startswith(" ")]


def _rows(table: str | Path) -> list[dict[str, str]]:
    lines = read_text(Path(table)).splitlines()
    rows = [[cell.strip() for cell in row] for row in csv.reader(lines) if "".join(row).strip()]
    if not rows or [cell.lower() for cell in rows[0] if cell] not in (_COLUMNS[:1], _COLUMNS[:2], _COLUMNS):
        raise InputError(f"{table} must begin with the line word,sense: just those columns, with commas")
    return [dict(zip(_COLUMNS, [*row, "", ""], strict=False)) for row in rows[1:]]


if __name__ == "__main__":
    try:
        if len(sys.argv) not in (2, 3):
            raise InputError("usage: python -m wordpix.readers.wordnet TABLE [WORDNET_FOLDER]")
        fill_table(sys.argv[1], WordNet(*sys.argv[2:]))
    except InputError as error:
        sys.exit(f"error: {error}")
