"""The protocol of section 7: draws of training, held-out and novel pictures."""

import warnings
from dataclasses import dataclass, replace
from typing import Literal, TypedDict, Unpack

import numpy as np
from pydantic import Field

from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.measures.annotation import LEVELS, normalized_score_curve
from wordpix.models.base import normalized
from wordpix.schema import Settings

SPLITS = ("train", "heldout", "novel")
FEW_PICTURES, FEW_WORDS = 100, 10


class Protocol(Settings):
    samples: int = Field(10, ge=1)
    seed: int = Field(0, ge=0)
    seen_groups: float = Field(0.8, gt=0, le=1)
    train_share: float = Field(0.75, gt=0, lt=1)
    min_word_count: int = Field(20, ge=1)
    split: Literal["drawn", "given"] | None = None  # None: drawn, with a warning if one is given

    def test_ratio(self, split: str = "heldout") -> float:
        """How far its samples overlap, for `paired_interval`: test pictures for each training picture.

        Novel pictures are drawn by whole groups, so for them the groups count, if they overlap more.
        """
        share = min(self.train_share, self.seen_groups) if split == "novel" else self.train_share
        return (1 - share) / share


class ProtocolKeys(TypedDict, total=False):
    samples: int
    seed: int
    seen_groups: float
    train_share: float
    min_word_count: int
    split: Literal["drawn", "given"]


@dataclass(frozen=True, repr=False)
class Sample:
    """All splits have the training pictures' vocabulary."""

    number: int
    train: Corpus
    heldout: Corpus
    novel: Corpus | None
    level: int | None = None  # at which NS is scored: one for all the samples of a draw

    @property
    def splits(self) -> dict[str, Corpus]:
        return {split: corpus for split in SPLITS if (corpus := getattr(self, split)) is not None}

    def __repr__(self) -> str:
        sizes = ", ".join(f"{len(corpus):,} {split}" for split, corpus in self.splits.items())
        return f"<Sample {self.number}: {sizes} pictures; {len(self.train.vocabulary)} words>"


def draw_samples(
    corpus: Corpus, protocol: Protocol | None = None, **keys: Unpack[ProtocolKeys]
) -> list[Sample]:
    """The publisher's samples where there are any, and otherwise seeded draws.

    The keywords are those of `protocol` in params.yaml. `split="given"` takes the corpus's own `parts`.
    """
    plain = {key: value.item() if isinstance(value, np.generic) else value for key, value in keys.items()}
    protocol = Protocol.checked((protocol or Protocol()).model_dump() | plain, "protocol")
    if corpus.samples is not None:
        given = [corpus.take(corpus.samples == n) for n in np.unique(corpus.samples)[: protocol.samples]]
        samples = [_sample(part, n, np.asarray(part.parts), protocol) for n, part in enumerate(given)]
    elif protocol.split == "given":
        if corpus.parts is None:
            raise InputError("protocol.split is `given`, but this collection comes with no split")
        samples = [_sample(corpus, 0, corpus.parts, protocol)]
    else:
        if corpus.parts is not None and protocol.split is None:
            warnings.warn(
                "the split that comes with this collection is not used, as samples are drawn afresh: "
                "set protocol.split to `given` to use it, or to `drawn` to end this warning",
                stacklevel=2,
            )
        draws = range(protocol.samples)
        samples = [_sample(corpus, n, _draw_parts(corpus, n, protocol), protocol) for n in draws]
    _warn_if_little_is_left(samples, corpus, protocol)
    level = ns_level(samples)
    return [replace(sample, level=level) for sample in samples]


def standard_split(corpus: Corpus, otherwise: Sample) -> tuple[Corpus, Corpus]:
    """The publisher's training and test pictures, with every training word; or else those of a sample."""
    return benchmark_folds(corpus)[0] if has_standard_split(corpus) else (otherwise.train, otherwise.heldout)


def benchmark_folds(corpus: Corpus) -> list[tuple[Corpus, Corpus]]:
    """Training and test pictures: the publisher's, or else four folds that leave `set_aside`'s fifth out."""
    if has_standard_split(corpus):
        splits = [(corpus.parts == "train", corpus.parts == "heldout")]
    else:
        fifths = _fifths(corpus)
        splits = [((fifths > 0) & (fifths != fold), fifths == fold) for fold in range(1, 5)]
    known = (corpus.with_vocabulary(corpus.take(train).common_words(1)) for train, _ in splits)
    return [(whole.take(train), whole.take(test)) for whole, (train, test) in zip(known, splits, strict=True)]


def set_aside(corpus: Corpus) -> tuple[Corpus, Corpus]:
    """Pictures to fit, and a seeded fifth on which to choose constants, which no benchmark fold scores."""
    corpus = benchmark_folds(corpus)[0][0] if has_standard_split(corpus) else corpus
    return corpus.take(_fifths(corpus) > 0), corpus.take(_fifths(corpus) == 0)


def has_standard_split(corpus: Corpus) -> bool:
    return corpus.samples is None and corpus.parts is not None and {"train", "heldout"} <= set(corpus.parts)


def _fifths(corpus: Corpus) -> np.ndarray:
    return np.random.default_rng(0).permutation(len(corpus)) % 5


def split_validation(train: Corpus, share: float) -> tuple[Corpus, Corpus]:
    """The training pictures, as those to fit and those on which to choose settings."""
    order = np.random.default_rng(0).permutation(len(train))
    validation, inner = map(train.take, np.split(order, [round(share * len(train))]))
    if not len(validation.words) or not len(inner.words):
        raise InputError("too few pictures with words to set a validation part aside: add some")
    return inner, validation


def prior_of(sample: Sample) -> np.ndarray:
    """The training words' frequencies."""
    return normalized(sample.train.word_frequencies())


def ns_level(samples: list[Sample]) -> int:
    """The level at which the prior's NS on training pictures peaks, averaged over the samples."""
    curves = [normalized_score_curve(prior_of(sample), sample.train.word_matrix()) for sample in samples]
    return int(LEVELS[np.mean(curves, axis=0).argmax()])


def _draw_parts(corpus: Corpus, number: int, protocol: Protocol) -> np.ndarray:
    random = np.random.default_rng([protocol.seed, number])
    groups = np.zeros(len(corpus)) if corpus.groups is None else corpus.groups
    names = np.unique(groups)
    seen = random.permutation(names)[: max(1, int(protocol.seen_groups * len(names) + 1e-9))]
    pictures = random.permutation(np.flatnonzero(np.isin(groups, seen)))
    parts = np.full(len(corpus), "novel", "U7")
    parts[pictures] = "heldout"
    parts[pictures[: round(protocol.train_share * len(pictures))]] = "train"
    return parts


def _sample(corpus: Corpus, number: int, parts: np.ndarray, protocol: Protocol) -> Sample:
    vocabulary = corpus.take(parts == "train").common_words(protocol.min_word_count)
    if len(vocabulary) < 2:
        raise InputError(
            f"fewer than two words are on {protocol.min_word_count} of the {sum(parts == 'train')} training "
            "pictures: add pictures or lower protocol.min_word_count"
        )
    train, heldout, novel = (corpus.take(parts == split).with_vocabulary(vocabulary) for split in SPLITS)
    if not len(heldout.words):
        raise InputError("no held-out picture has a word: add pictures or lower protocol.train_share")
    return Sample(number, train, heldout, novel if len(novel.words) else None)


def _warn_if_little_is_left(samples: list[Sample], corpus: Corpus, protocol: Protocol) -> None:
    least = min(samples, key=lambda sample: len(sample.train))
    words, causes = min(len(sample.train.vocabulary) for sample in samples), []
    if corpus.samples is None and least.novel and len(least.novel) >= len(least.train):
        causes += [f"{len(least.novel)} pictures are set aside as novel (protocol.seen_groups: 1 keeps them)"]
    if words < FEW_WORDS and words <= len(corpus.vocabulary) / 2:
        causes += [f"a word needs {protocol.min_word_count} training pictures (protocol.min_word_count)"]
    if causes or len(least.train) < FEW_PICTURES:
        warnings.warn(
            f"the protocol leaves little to learn from: as few as {len(least.train)} training pictures, and "
            f"{words} of {len(corpus.vocabulary)} words" + "".join(f"; {cause}" for cause in causes),
            stacklevel=3,
        )
