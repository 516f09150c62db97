"""The JMLR paper's ten samples as blob tokens, in Mulan's ARFF files."""

import re
from pathlib import Path

import numpy as np
from defusedxml.ElementTree import ParseError, fromstring

from wordpix.collections.download import Repository
from wordpix.collections.record import PAPERS_SHARES, Record
from wordpix.collections.sources import Source, locate
from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.readers.text import read_text

_PARTS = {"train": "train", "heldout": "test", "novel": "test3"}
_ATTRIBUTE = re.compile(r"""^\s*@attribute\s+(?:'([^']*)'|"([^"]*)"|([^\s{]+))""", re.I | re.M)


def read_corel16k(folder: Path) -> Corpus:
    """A sample is NAME.xml, which says which columns are words, and NAME-{train,test,test3}.arff[.gz]."""
    word_lists = sorted(folder.glob("[!.]*.xml"))
    if not word_lists:
        raise InputError(f"{folder} holds no sample: Corel16k001.xml and its ARFF files are expected")
    tokens, words, samples, parts = [], [], [], []
    for sample, word_list in enumerate(word_lists):
        vocabulary = _read_word_list(word_list)
        for part, ending in _PARTS.items():
            file = folder / f"{word_list.stem}-{ending}.arff"
            file = zipped if (zipped := file.with_suffix(".arff.gz")).exists() else file
            columns, present = read_arff(file)
            if missing := sorted(vocabulary - set(columns)):
                raise InputError(f"{file} has no column {missing[0]!r}, which {word_list.name} lists")
            is_word = np.array([column in vocabulary for column in columns])
            if not (has_token := (present & ~is_word).any(axis=1)).all():
                raise InputError(f"{file}: row {np.argmin(has_token) + 1} has no token")
            tokens += _per_row(present, ~is_word, np.cumsum(~is_word) - 1)
            words += _per_row(present, is_word, np.array(columns, object))
            samples += [sample] * len(present)
            parts += [part] * len(present)
    return Corpus.from_lists(tokens, words, samples=samples, parts=parts)


def read_arff(file: Path) -> tuple[list[str], np.ndarray]:
    """The names of the columns, and (rows, columns) booleans. Rows may be dense or sparse.

    A row's weight is passed over: a picture counts once.
    """
    text = read_text(file)
    start = re.search(r"^\s*@data\b.*", text, re.I | re.M)
    if not start:
        raise InputError(f"{file} is not an ARFF file: it has no @data line")
    header, data = text[: start.end()], text[start.end() :]
    columns = ["".join(name) for name in _ATTRIBUTE.findall(header)]
    rows = []
    for number, line in enumerate(data.encode().split(b"\n"), header.count("\n") + 1):
        try:
            if line := line.partition(b"%")[0].strip():
                rows.append(_digits(line, len(columns)))
        except (ValueError, IndexError):
            raise InputError(f"{file}, line {number}: expected {len(columns)} values, each 0 or 1") from None
    if not rows:
        raise InputError(f"{file} has no rows")
    return columns, np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), -1) == ord("1")


def _digits(line: bytes, columns: int) -> bytes:
    """`0,1,0` or `{1 1}` as `010`. Working on bytes is quick enough for the 90 million values."""
    if line.endswith(b"}") and (brace := line.rfind(b"{")) > 0:
        float(line[brace + 1 : -1])
        line = line[:brace].rstrip(b", \t")
    if line.startswith(b"{") and line.endswith(b"}"):
        cells = [b"0"] * columns
        entries = line[1:-1].replace(b",", b" ").split()
        for column, value in zip(entries[::2], entries[1::2], strict=True):
            cells[range(columns).index(int(column))] = value
        line = b",".join(cells)
    elif b"\t" in line or b" " in line:  # which may stand for commas
        line = re.sub(rb"\s*,\s*|\s+", b",", line)
    line = line.translate(None, b"'\"")
    digits = line[::2]
    if len(digits) != columns or digits.strip(b"01") or line[1::2] != b"," * (columns - 1):
        raise ValueError
    return digits


def _read_word_list(file: Path) -> set[str]:
    try:
        return {label.attrib["name"] for label in fromstring(read_text(file)).iterfind(".//*[@name]")}
    except ParseError as error:
        raise InputError(f"{file} is not valid XML: {error}") from None


def _per_row(present: np.ndarray, wanted: np.ndarray, values: np.ndarray) -> list[np.ndarray]:
    """For each row, the `values` of the `wanted` columns that are present."""
    rows, columns = np.divmod(np.flatnonzero(present & wanted), len(wanted))
    return np.split(values[columns], np.searchsorted(rows, np.arange(1, len(present))))


_SOURCE = Source(
    "No licence was found. Its publisher (kobus.ca/research/data/jmlr_2003) asks that you cite "
    "Barnard et al., Matching Words and Pictures, JMLR 3, 2003.",
    (
        Repository(
            "https://github.com/tsoumakas/mulan",
            "43f6389095ad71984264db4387a8074b22bc7d4a",
            ("Corel16k*-*.arff", "Corel16k*.xml"),
            "data/multi-label/corel16k",
        ),
    ),
    "92af693384fa468e0c302291d5f706131e0941a665a7c354846691eef0d91319",
    183,
)
RECORD = Record(
    lambda _: read_corel16k(locate("corel16k")),
    source=_SOURCE,
    block={},
    shares=PAPERS_SHARES,
    lacks=("features",),
)
