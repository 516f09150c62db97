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
    split: Literal["drawn", "given"] | None = None  # None: given, if the user gave one
    disjoint: bool = False  # each sample has a part of the pictures, or of the groups, to itself

    def test_ratio(self, split: str = "heldout") -> float:
        """How far its samples overlap, for `paired_interval`: test pictures for each training picture.

        Novel pictures are drawn by whole groups, so for them the groups count, if they overlap more.
        """
        if self.disjoint:
            return 0.0
        share = min(self.train_share, self.seen_groups) if split == "novel" else self.train_share
        return (1 - share) / share


class ProtocolKeys(TypedDict, total=False):
    samples: int
    seed: int
    seen_groups: float
    train_share: float
    min_word_count: int
    split: Literal["drawn", "given"]
    disjoint: bool


@dataclass(frozen=True, repr=False)
class Sample:
    """All splits have the training pictures' vocabulary."""

    number: int
    train: Corpus
    heldout: Corpus
    novel: Corpus | None
    level: int | None = None  # at which NS is scored: one for all the samples of a draw
    copied: int = 0  # held-out and novel pictures with a copy in training, in a published split
    left_out: int = 0  # such pictures, in any other

    @property
    def splits(self) -> dict[str, Corpus]:
        return {split: corpus for split in SPLITS if (corpus := getattr(self, split)) is not None}

    def __repr__(self) -> str:
        sizes = ", ".join(f"{len(corpus):,} {split}" for split, corpus in self.splits.items())
        about = f"{sizes} pictures; {len(self.train.vocabulary)} words"
        if self.copied:
            about += f"; {self.copied:,} test pictures have a copy in training, as published"
        if self.left_out:
            about += f"; {self.left_out:,} copies are left out"
        return f"<Sample {self.number}: {about}>"


def draw_samples(
    corpus: Corpus, protocol: Protocol | None = None, **keys: Unpack[ProtocolKeys]
) -> list[Sample]:
    """The publisher's samples or the user's split, if any, and otherwise draws that keep copies together.

    The keywords are those of `protocol` in params.yaml. `split="given"` takes a benchmark's `parts` too.
    """
    plain = {key: value.item() if isinstance(value, np.generic) else value for key, value in keys.items()}
    protocol = Protocol.checked((protocol or Protocol()).model_dump() | plain, "protocol")
    users_split = has_standard_split(corpus) and not corpus.benchmark
    if protocol.split is None and users_split:
        _check_all_have_parts(corpus)
    if corpus.samples is not None:
        given = [corpus.take(corpus.samples == n) for n in np.unique(corpus.samples)[: protocol.samples]]
        samples = [_given_sample(part, n, protocol) for n, part in enumerate(given)]
    elif protocol.split == "given" or (protocol.split is None and users_split):
        if corpus.parts is None:
            raise InputError("protocol.split is `given`, but this collection comes with no split")
        samples = [_given_sample(corpus, 0, protocol)]
    elif protocol.disjoint:
        parts = _disjoint_parts(corpus, protocol)
        samples = [_drawn_sample(part, n, part.first_copies(), protocol) for n, part in enumerate(parts)]
    else:
        firsts = corpus.first_copies()
        samples = [_drawn_sample(corpus, n, firsts, protocol) for n in range(protocol.samples)]
    _warn_if_little_is_left(samples, corpus, protocol)
    level = ns_level(samples)
    return [replace(sample, level=level) for sample in samples]


def standard_split(corpus: Corpus, otherwise: Sample) -> tuple[Corpus, Corpus]:
    """The publisher's training and test pictures, with every training word; or else those of a sample."""
    return benchmark_folds(corpus)[0] if has_standard_split(corpus) else (otherwise.train, otherwise.heldout)


def benchmark_folds(corpus: Corpus) -> list[tuple[Corpus, Corpus]]:
    """Training and test pictures: the publisher's, or else four folds that leave `set_aside`'s fifth out."""
    if has_standard_split(corpus):
        parts = given_parts(corpus)
        splits = [(parts == "train", parts == "heldout")]
    else:
        fifths = _fifths(corpus)
        splits = [((fifths > 0) & (fifths != fold), fifths == fold) for fold in range(1, 5)]
    known = (corpus.with_vocabulary(corpus.take(train).common_words(1)) for train, _ in splits)
    return [(whole.take(train), whole.take(test)) for whole, (train, test) in zip(known, splits, strict=True)]


def set_aside(corpus: Corpus) -> tuple[Corpus, Corpus]:
    """Pictures to fit, and a seeded fifth on which to choose constants, which no benchmark fold scores."""
    corpus = benchmark_folds(corpus)[0][0] if has_standard_split(corpus) else corpus
    return corpus.take(_fifths(corpus) > 0), corpus.take(_fifths(corpus) == 0)


def without_set_aside(samples: list[Sample], corpus: Corpus) -> list[Sample]:
    """The same samples, which may train on `set_aside`'s fifth, but score none of it."""
    aside = np.asarray(set_aside(corpus)[1].names)

    def others(part: Corpus) -> Corpus:
        return part.take(~np.isin(np.asarray(part.names), aside))

    return [
        replace(s, heldout=others(s.heldout), novel=others(s.novel) if s.novel else None) for s in samples
    ]


def has_standard_split(corpus: Corpus) -> bool:
    return corpus.samples is None and corpus.parts is not None and {"train", "heldout"} <= set(corpus.parts)


def copies_of_training(corpus: Corpus) -> np.ndarray:
    """(pictures,) whether the corpus's own split holds a picture out, but trains on a copy of it."""
    if corpus.parts is None:
        return np.zeros(len(corpus), bool)
    firsts = corpus.first_copies()
    return np.isin(corpus.parts, SPLITS[1:]) & np.isin(firsts, firsts[corpus.parts == "train"])


def given_parts(corpus: Corpus) -> np.ndarray:
    """A benchmark's stay as published, so that its scores compare with others'."""
    parts, copied = np.asarray(corpus.parts), copies_of_training(corpus)
    if corpus.benchmark or not copied.any():
        return parts
    if copied[parts == "heldout"].all():
        raise InputError(
            "every held-out picture of the given split is a copy of a training picture: "
            "hold others out, or set protocol.split to `drawn`"
        )
    example = "" if corpus.names is None else f", such as {corpus.names[copied][0]}"
    warnings.warn(
        f"{copied.sum():,} held-out pictures are left out, as copies of training pictures{example}",
        stacklevel=2,
    )
    return np.where(copied, "", parts)


def _fifths(corpus: Corpus) -> np.ndarray:
    return np.random.default_rng(0).permutation(len(corpus))[corpus.first_copies()] % 5


def _cut(order: np.ndarray, firsts: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
    """The first `share` of the pictures in `order`, and the rest. Copies stand together, on one side."""
    # They all take the place of the first in the corpus. The first in `order` would favour the front.
    own_places = np.argsort(order)
    labels, leaders = np.unique(firsts[order[own_places]], return_index=True)
    places = own_places[leaders][np.searchsorted(labels, firsts[order])]
    order, places = order[np.argsort(places, kind="stable")], np.sort(places)
    middles = (np.searchsorted(places, places) + np.searchsorted(places, places, side="right") - 1) / 2
    before = middles < round(share * len(order))
    return order[before], order[~before]


def split_validation(train: Corpus, share: float) -> tuple[Corpus, Corpus]:
    """The training pictures, as those to fit and those on which to choose settings."""
    order = np.random.default_rng(0).permutation(len(train))
    validation, inner = map(train.take, _cut(order, train.first_copies(), share))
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


def _check_all_have_parts(corpus: Corpus) -> None:
    """Folders called train and test, among others, may be subjects and not a split."""
    outside = np.count_nonzero((corpus.parts == "") & (corpus.word_counts > 0))
    if outside:
        raise InputError(
            f"the collection has a training and a held-out part, but {outside:,} pictures are in neither: "
            "set protocol.split to `given` to leave them out, or to `drawn` to draw samples from all"
        )


def _disjoint_parts(corpus: Corpus, protocol: Protocol) -> list[Corpus]:
    units = corpus.first_copies() if corpus.groups is None else corpus.groups
    names = np.random.default_rng(protocol.seed).permutation(np.unique(units))
    if len(names) < protocol.samples:
        kind = "pictures" if corpus.groups is None else "groups"
        raise InputError(
            f"{len(names)} {kind} cannot make {protocol.samples} disjoint samples: lower protocol.samples"
        )
    return [corpus.take(np.isin(units, own)) for own in np.array_split(names, protocol.samples)]


def _given_sample(corpus: Corpus, number: int, protocol: Protocol) -> Sample:
    sample = _sample(corpus, number, given_parts(corpus), protocol)
    count = int(copies_of_training(corpus).sum())
    return replace(sample, copied=count) if corpus.benchmark else replace(sample, left_out=count)


def _drawn_sample(corpus: Corpus, number: int, firsts: np.ndarray, protocol: Protocol) -> Sample:
    random = np.random.default_rng([protocol.seed, number])
    groups = np.zeros(len(corpus)) if corpus.groups is None else corpus.groups
    names = np.unique(groups)
    seen = random.permutation(names)[: max(1, int(protocol.seen_groups * len(names) + 1e-9))]
    pictures = random.permutation(np.flatnonzero(np.isin(groups, seen)))
    parts = np.full(len(corpus), "novel", "U7")
    parts[np.isin(firsts, firsts[pictures])] = ""  # a copy of a seen picture is not novel
    train, heldout = _cut(pictures, firsts, protocol.train_share)
    if len(pictures) > 1 and not (len(train) and len(heldout)) and len(set(firsts[pictures])) < len(pictures):
        raise InputError("too many of the pictures are copies of one another to hold some out: add others")
    parts[train], parts[heldout] = "train", "heldout"
    return replace(_sample(corpus, number, parts, protocol), left_out=int(np.sum(parts == "")))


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
