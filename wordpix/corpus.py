"""Pictures as bags of blobs and words: the one type that every layer passes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from wordpix.errors import InputError
from wordpix.storage import read_arrays, write_arrays

FORMAT = 1
_PER_PICTURE = ("names", "groups", "parts", "samples", "picture_features", "picture_truth")
_PER_BLOB = ("areas", "truth")
_WORD_LISTS = ("vocabulary", "truth_vocabulary")


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Picture i has `blobs[blob_offsets[i]:blob_offsets[i + 1]]`, and likewise `words`."""

    blobs: np.ndarray  # (blobs, features) float32, or (blobs,) integer tokens
    blob_offsets: np.ndarray
    words: np.ndarray  # positions in `vocabulary`; none twice in a picture
    word_offsets: np.ndarray
    vocabulary: tuple[str, ...]
    names: np.ndarray | None = None  # (pictures,) text
    groups: np.ndarray | None = None  # (pictures,) text: the CD, theme or subfolder
    parts: np.ndarray | None = None  # (pictures,) the publisher's split: train, heldout, novel or ""
    samples: np.ndarray | None = None  # (pictures,) from 0, where the publisher drew the samples
    picture_features: np.ndarray | None = None  # (pictures, any) of the picture as a whole
    areas: np.ndarray | None = None  # (blobs,) share of the picture
    truth: np.ndarray | None = None  # (blobs, truth words) share of the picture in the blob and the word
    picture_truth: np.ndarray | None = None  # (pictures, truth words) the same, dropped regions included
    truth_vocabulary: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not np.isfinite(self.blobs).all():
            raise InputError("features must be finite, but some are NaN or infinite")
        if self.has_tokens and (self.blobs < 0).any():
            raise InputError("blob tokens cannot be negative")
        ends = self.blob_offsets[-1], self.word_offsets[-1], len(self.word_offsets)
        if ends != (len(self.blobs), len(self.words), len(self) + 1):
            raise InputError("the offsets do not fit the blobs and words")
        if ((self.words < 0) | (self.words >= len(self.vocabulary))).any():
            raise InputError("words must be positions in the vocabulary")
        if (self.blob_counts == 0).any():
            raise InputError(f"picture {np.argmin(self.blob_counts)} has no blobs")
        for names, length in ((_PER_PICTURE, len(self)), (_PER_BLOB, len(self.blobs))):
            for name in names:
                if (values := getattr(self, name)) is not None and len(values) != length:
                    raise InputError(f"{name} has {len(values)} rows where {length} are needed")

    @classmethod
    def from_lists(cls, blobs: Sequence[ArrayLike], words: Sequence[Iterable[str]], **extras: Any) -> Self:
        """From each picture's blobs (rows of features, or integer tokens) and words.

        `extras` fill the optional fields, with one row a picture or a blob.
        """
        if len(blobs) != len(words):
            raise InputError(f"blobs of {len(blobs)} pictures, but words of {len(words)}")
        if any(isinstance(picture, str | None) for picture in words):
            raise InputError("give each picture a list of words, which may be empty")
        bags = [np.asarray(picture) for picture in blobs]
        word_sets = [sorted(set(picture)) for picture in words]
        vocabulary = tuple(sorted({str(word) for picture in word_sets for word in picture}))
        column = {word: i for i, word in enumerate(vocabulary)}
        return cls(
            blobs=_stack(bags),
            blob_offsets=_offsets([len(bag) if bag.size else 0 for bag in bags]),
            words=np.array([column[str(word)] for picture in word_sets for word in picture], np.int64),
            word_offsets=_offsets([len(picture) for picture in word_sets]),
            vocabulary=vocabulary,
            **_typed(extras),
        )

    def __len__(self) -> int:
        return len(self.blob_offsets) - 1

    def __repr__(self) -> str:
        kind = "tokens" if self.has_tokens else f"blobs of {self.blobs.shape[1]} features"
        return f"<Corpus: {len(self)} pictures, {len(self.blobs)} {kind}, {len(self.vocabulary)} words>"

    @property
    def has_tokens(self) -> bool:
        return self.blobs.ndim == 1

    @property
    def blob_counts(self) -> np.ndarray:
        return np.diff(self.blob_offsets)

    @property
    def word_counts(self) -> np.ndarray:
        return np.diff(self.word_offsets)

    @property
    def blob_pictures(self) -> np.ndarray:
        """(blobs,) the picture of each blob."""
        return np.repeat(np.arange(len(self)), self.blob_counts)

    @property
    def word_pictures(self) -> np.ndarray:
        """The picture of each entry of `words`."""
        return np.repeat(np.arange(len(self)), self.word_counts)

    def word_frequencies(self) -> np.ndarray:
        """(vocabulary,) how many pictures have each word."""
        return np.bincount(self.words, minlength=len(self.vocabulary))

    def word_matrix(self) -> np.ndarray:
        """(pictures, vocabulary) whether the picture has the word."""
        matrix = np.zeros((len(self), len(self.vocabulary)), bool)
        matrix[self.word_pictures, self.words] = True
        return matrix

    def words_of(self, picture: int) -> list[str]:
        start, stop = self.word_offsets[picture : picture + 2]
        return [self.vocabulary[word] for word in self.words[start:stop]]

    def mean_over_blobs(self, values: np.ndarray) -> np.ndarray:
        """(blobs, any) to (pictures, any)."""
        return np.add.reduceat(values, self.blob_offsets[:-1]) / self.blob_counts[:, None]

    def take(self, pictures: ArrayLike | slice) -> Self:
        """The pictures at these positions, or under this mask, with the same vocabulary."""
        chosen = np.arange(len(self))[pictures]  # type: ignore[index]
        blob_rows, blob_offsets = gather_rows(self.blob_offsets, chosen)
        word_rows, word_offsets = gather_rows(self.word_offsets, chosen)
        extras: dict[str, Any] = {
            name: values[rows]
            for names, rows in ((_PER_PICTURE, chosen), (_PER_BLOB, blob_rows))
            for name in names
            if (values := getattr(self, name)) is not None
        }
        return replace(
            self,
            blobs=self.blobs[blob_rows],
            blob_offsets=blob_offsets,
            words=self.words[word_rows],
            word_offsets=word_offsets,
            **extras,
        )

    def with_vocabulary(self, vocabulary: Iterable[str]) -> Self:
        """The same pictures, keeping only these words, numbered in this order."""
        vocabulary = tuple(vocabulary)
        column = {word: i for i, word in enumerate(vocabulary)}
        words = np.array([column.get(word, -1) for word in self.vocabulary], np.int64)[self.words]
        kept = words >= 0
        counts = np.bincount(self.word_pictures[kept], minlength=len(self))
        return replace(self, words=words[kept], word_offsets=_offsets(counts), vocabulary=vocabulary)

    def with_words_of(self, pictures: ArrayLike) -> Self:
        """Picture i gets the words of `pictures[i]`: a permutation shuffles words among pictures."""
        rows, offsets = gather_rows(self.word_offsets, np.asarray(pictures))
        return replace(self, words=self.words[rows], word_offsets=offsets)

    def common_words(self, at_least: int) -> list[str]:
        return [w for w, n in zip(self.vocabulary, self.word_frequencies(), strict=True) if n >= at_least]

    def save(self, path: str | Path) -> None:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        header = {name: values.pop(name) for name in _WORD_LISTS}
        write_arrays(path, "corpus", FORMAT, header, {k: v for k, v in values.items() if v is not None})

    @classmethod
    def load(cls, path: str | Path) -> Self:
        header, arrays = read_arrays(path, "corpus", FORMAT)
        return cls(**_typed(arrays | {name: header[name] for name in _WORD_LISTS}))


def _typed(values: dict[str, Any]) -> dict[str, Any]:
    return {
        name: tuple(value) if name in _WORD_LISTS else np.asarray(value)
        for name, value in values.items()
        if value is not None
    }


def _stack(bags: list[np.ndarray]) -> np.ndarray:
    if any(bag.ndim not in (1, 2) or bag.dtype.kind not in "iuf" for bag in bags):
        raise InputError("a picture's blobs are rows of numeric features, or a list of integer tokens")
    filled = [bag for bag in bags if bag.size]
    if not filled:
        return np.zeros((0, 0), np.float32)
    if len({bag.shape[1:] for bag in filled}) > 1:
        raise InputError("every picture's blobs must have the same number of features")
    stacked = np.concatenate(filled)
    if stacked.ndim == 1 and stacked.dtype.kind == "f":
        raise InputError("blob tokens must be integers; give features as one row a blob")
    return stacked.astype(np.int64 if stacked.ndim == 1 else np.float32)


def _offsets(counts: ArrayLike) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(counts)]).astype(np.int64)


def gather_rows(offsets: np.ndarray, pictures: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows that belong to `pictures`, and their new offsets."""
    counts = offsets[pictures + 1] - offsets[pictures]
    new = _offsets(counts)
    return np.repeat(offsets[pictures] - new[:-1], counts) + np.arange(new[-1]), new
