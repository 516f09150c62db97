"""The layout in which Barnard and his colleagues released their continuous features."""

import re
from pathlib import Path

import numpy as np

from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.readers.text import read_numbered_words, read_rows

_PREFIXES = {"train": "", "heldout": "test_1_", "novel": "test_3_"}
_FILES = ("blobs", "blob_counts", "document_words")
_PADDING = (0, -99)


def read_authors(folder: Path) -> Corpus:
    """One release, or a folder for each sample. With no training part, the protocol draws the samples."""
    releases = [folder] if (folder / "words").exists() else [file.parent for file in folder.glob("*/words")]
    if not releases:
        raise InputError(f"neither {folder} nor a folder in it has the file `words` of the authors' layout")
    blobs, words, samples, parts = [], [], [], []
    for sample, release in enumerate(sorted(releases, key=_in_number_order)):
        vocabulary = read_numbered_words(release / "words")
        found = [
            p for p, prefix in _PREFIXES.items() if any((release / (prefix + f)).exists() for f in _FILES)
        ]
        if not found or (len(releases) > 1 and "train" not in found):
            raise InputError(f"{release} lacks the files {', '.join(_FILES)}")
        for part in found:
            bags, keywords = _read_part(release, _PREFIXES[part], vocabulary)
            blobs += bags
            words += keywords
            samples += [sample] * len(bags)
            parts += [part] * len(bags)
    is_split = {"train", "heldout"} <= set(parts)
    return Corpus.from_lists(blobs, words, samples=samples if is_split else None, parts=parts, benchmark=True)


def _read_part(release: Path, prefix: str, vocabulary: dict[int, str]) -> tuple[list, list]:
    blobs_file, counts_file, words_file = (release / (prefix + name) for name in _FILES)
    rows = read_rows(blobs_file, lambda line: np.asarray_chkfinite(line.split(), float), "numbers and spaces")
    counts = read_rows(counts_file, int, "a count of blobs")
    words = read_rows(
        words_file,
        lambda line: [vocabulary[n] for n in map(int, line.split()) if n not in _PADDING],
        f"word numbers from 1 to {len(vocabulary)} separated by spaces",
    )
    if len(widths := {len(row) for row in rows}) > 1:
        raise InputError(f"{blobs_file} has rows of {min(widths)} and of {max(widths)} features")
    if min(counts) < 1:
        raise InputError(f"{counts_file} gives picture {np.argmin(counts) + 1} no blobs")
    if sum(counts) != len(rows):
        raise InputError(
            f"{counts_file} adds up to {sum(counts)}, but {blobs_file.name} has {len(rows)} rows"
        )
    if len(counts) != len(words):
        raise InputError(f"{counts_file} has {len(counts)} pictures, but {words_file.name} has {len(words)}")
    return np.split(np.array(rows), np.cumsum(counts)[:-1]), words


def _in_number_order(folder: Path) -> str:
    """So that sample 2 comes before sample 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), folder.name)
