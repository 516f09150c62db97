"""Pictures as bags of blobs and words: the one type that every layer passes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from wordpix.errors import InputError
from wordpix.storage import read_arrays, write_arrays

FORMAT = 1
_PER_PICTURE = (
    "names",
    "groups",
    "parts",
    "samples",
    "copies",
    "pixels",
    "picture_features",
    "picture_truth",
)
_PER_BLOB = ("areas", "truth", "neighbours", "sketch")
_WORD_LISTS = ("vocabulary", "truth_vocabulary")
_OPTIONAL_KEYS = ("backbone", "copies", "benchmark", "pixels")  # of the file's header
_SHARES = ("areas", "truth", "picture_truth")
_TELLING = 5  # different numbers in a picture's blobs; fewer can recur by chance
# The other optional fields have one value a row.
_TABLES = ("picture_features", "truth", "picture_truth", "neighbours", "sketch")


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
    neighbours: np.ndarray | None = None  # (blobs, any) those that it touches, by place in the picture, or -1
    sketch: np.ndarray | None = None  # (blobs, 5) mean L, a, b; centre's row and column over the long side
    backbone: str = ""  # the network that gave deep features, as name@revision
    copies: np.ndarray | None = None  # (pictures,) a label that copies of one photograph share
    benchmark: bool = False  # its `parts` are a published split, which is never altered
    pixels: np.ndarray | None = None  # (pictures,) how many each has, to weigh its truth; None: all alike

    def __post_init__(self) -> None:
        ends = self.blob_offsets[-1], self.word_offsets[-1], len(self.word_offsets)
        if ends != (len(self.blobs), len(self.words), len(self) + 1) or (self.word_counts < 0).any():
            raise InputError("the offsets do not fit the blobs and words")
        if ((self.words < 0) | (self.words >= len(self.vocabulary))).any():
            raise InputError("words must be positions in the vocabulary")
        if (self.blob_counts < 1).any():
            raise InputError(f"picture {np.argmin(self.blob_counts)} has no blobs")
        _check_finite("features", self.blobs)
        if self.has_tokens and (self.blobs < 0).any():
            raise InputError("blob tokens cannot be negative")
        for names, length, unit in (
            (_PER_PICTURE, len(self), "picture"),
            (_PER_BLOB, len(self.blobs), "blob"),
        ):
            for name in names:
                if (values := getattr(self, name)) is not None:
                    self._check_extra(name, np.asarray(values), length, unit)
        if (near := self.neighbours) is not None and (
            near.dtype.kind != "i"
            or ((near < -1) | (near >= self.blob_counts[self.blob_pictures, None])).any()
        ):
            raise InputError("neighbours must be places among the same picture's blobs, from 0, or else -1")
        if self.pixels is not None and (self.pixels.dtype.kind not in "iuf" or (self.pixels <= 0).any()):
            raise InputError("pixels must be each picture's number of pixels, above 0")
        if self.sketch is not None and self.sketch.shape[1] != 5:
            raise InputError("sketch needs five columns: L, a, b, row and column")

    def _check_extra(self, name: str, values: np.ndarray, length: int, unit: str) -> None:
        if values.ndim != 1 + (name in _TABLES):
            each = "one row of numbers" if name in _TABLES else "one value"
            raise InputError(f"{name} needs {each} a {unit}, but has the shape {values.shape}")
        if len(values) != length:
            raise InputError(f"{name} has {len(values)} rows where {length} are needed, one a {unit}")
        if name in (*_SHARES, *_TABLES) or values.dtype.kind == "f":
            _check_finite(name, values)
        if name in _SHARES and (values < 0).any():
            raise InputError(f"{name} holds shares of a picture, which cannot be negative")
        if name in _SHARES and name in _TABLES and values.shape[1] != len(self.truth_vocabulary):
            raise InputError(
                f"{name} has {values.shape[1]} columns, but truth_vocabulary {len(self.truth_vocabulary)}"
            )

    @classmethod
    def from_lists(cls, blobs: Sequence[ArrayLike], words: Sequence[Iterable[str]], **extras: Any) -> Self:
        """From each picture's blobs (rows of features, or integer tokens) and words.

        `extras` fill the optional fields, with one row a picture or a blob.
        """
        if len(blobs) != len(words):
            raise InputError(f"blobs of {len(blobs)} pictures, but words of {len(words)}")
        known = {*_PER_PICTURE, *_PER_BLOB, *_OPTIONAL_KEYS, "truth_vocabulary"}
        if unknown := extras.keys() - known:
            raise InputError(f"a corpus has no {min(unknown)}, only {', '.join(sorted(known))}")
        bags = [_array(picture, f"the blobs of picture {i}") for i, picture in enumerate(blobs)]
        word_sets = [sorted(set(_words(picture, f"picture {i}"))) for i, picture in enumerate(words)]
        vocabulary = tuple(sorted({word for picture in word_sets for word in picture}))
        column = {word: i for i, word in enumerate(vocabulary)}
        return cls(
            blobs=_stack(bags),
            blob_offsets=_offsets([len(bag) if bag.size else 0 for bag in bags]),
            words=np.array([column[word] for picture in word_sets for word in picture], np.int64),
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

    def first_copies(self) -> np.ndarray:
        """(pictures,) the first picture of which each is a copy, or itself: by `copies`, or equal blobs."""
        if self.copies is not None:
            _, firsts, labels = np.unique(self.copies, return_index=True, return_inverse=True)
            return firsts[labels]
        seen: dict[bytes, int] = {}
        firsts = np.arange(len(self))
        for picture, (start, stop) in enumerate(pairwise(self.blob_offsets)):
            bag = self.blobs[start:stop]
            first = seen.setdefault(bag.tobytes(), picture)
            if first != picture and len(np.unique(bag)) >= _TELLING:
                firsts[picture] = first
        return firsts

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
        vocabulary = _word_list(vocabulary, "the vocabulary")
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
        # The first readers of format 1 refuse an array that they do not know, but pass over such a key.
        header = {name: values.pop(name) for name in (*_WORD_LISTS, *_OPTIONAL_KEYS)}
        header |= {name: value.tolist() for name, value in header.items() if isinstance(value, np.ndarray)}
        write_arrays(path, "corpus", FORMAT, header, {k: v for k, v in values.items() if v is not None})

    @classmethod
    def load(cls, path: str | Path) -> Self:
        header, arrays = read_arrays(path, "corpus", FORMAT)
        try:
            stated = {name: header[name] for name in _WORD_LISTS}
            stated |= {name: header.get(name) for name in _OPTIONAL_KEYS}
            return cls(**_typed(arrays | stated))
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        except (LookupError, TypeError):
            raise InputError(f"{path} is damaged: its arrays are not those of a corpus") from None


def _typed(values: dict[str, Any]) -> dict[str, Any]:
    kinds: dict[str, Any] = dict.fromkeys(_WORD_LISTS, _word_list)
    kinds |= {"backbone": lambda text, _: str(text), "benchmark": lambda flag, _: bool(flag)}
    return {name: kinds.get(name, _array)(value, name) for name, value in values.items() if value is not None}


def _array(values: Any, name: str) -> np.ndarray:
    """Never of Python objects, as pandas hands over: those cannot be saved."""
    try:
        array = np.asarray(values)
        mixed = array.dtype == object and len({isinstance(value, str) for value in array.flat}) > 1
        array = np.array(array.tolist()) if array.dtype == object else array
    except ValueError:
        raise InputError(f"{name}: the rows differ in length, and must all be alike") from None
    if mixed or array.dtype == object:
        raise InputError(f"{name}: give only numbers or only text, with no None or NaN")
    return array


def _words(words: Any, owner: str) -> list[str]:
    if isinstance(words, str | bytes) or not isinstance(words, Iterable):
        raise InputError(f"{owner} needs a list of words, which may be empty, not {words!r}")
    for word in (words := list(words)):
        if not isinstance(word, str | int | np.integer) or not str(word).strip():
            raise InputError(f"{owner} has {word!r} among its words, which must be text and not blank")
    return list(map(str, words))


def _word_list(words: Any, owner: str) -> tuple[str, ...]:
    listed = _words(words, owner)
    if len(set(listed)) < len(listed):
        raise InputError(f"{owner} has {Counter(listed).most_common(1)[0][0]!r} more than once")
    return tuple(listed)


def _check_finite(name: str, values: np.ndarray) -> None:
    if values.dtype.kind not in "biuf":
        raise InputError(f"{name} must be numbers")
    if not (finite := np.isfinite(values)).all():
        raise InputError(f"{name} must be finite, but row {np.argwhere(~finite)[0, 0]} is NaN or infinite")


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
