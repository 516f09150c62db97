"""The protocol of section 7: draws of training, held-out and novel pictures."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.schema import Settings

SPLITS = ("train", "heldout", "novel")


class Protocol(Settings):
    samples: int = Field(10, ge=1)
    seed: int = Field(0, ge=0)
    seen_groups: float = Field(0.8, gt=0, le=1)
    train_share: float = Field(0.75, gt=0, lt=1)
    min_word_count: int = Field(20, ge=1)


@dataclass(frozen=True)
class Sample:
    """All splits have the training pictures' vocabulary."""

    number: int
    train: Corpus
    heldout: Corpus
    novel: Corpus | None

    @property
    def splits(self) -> dict[str, Corpus]:
        return {split: corpus for split in SPLITS if (corpus := getattr(self, split)) is not None}


def draw_samples(corpus: Corpus, protocol: Protocol) -> list[Sample]:
    """The publisher's samples where there are any, and otherwise seeded draws."""
    if corpus.samples is None:
        return [
            _sample(corpus, n, _draw_parts(corpus, n, protocol), protocol) for n in range(protocol.samples)
        ]
    given = [corpus.take(corpus.samples == n) for n in np.unique(corpus.samples)[: protocol.samples]]
    return [_sample(pictures, n, np.asarray(pictures.parts), protocol) for n, pictures in enumerate(given)]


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
            f"fewer than two words are on {protocol.min_word_count} training pictures: "
            "add pictures or lower protocol.min_word_count"
        )
    train, heldout, novel = (corpus.take(parts == split).with_vocabulary(vocabulary) for split in SPLITS)
    if not len(heldout.words):
        raise InputError("no held-out picture has a word: add pictures or lower protocol.train_share")
    return Sample(number, train, heldout, novel if len(novel.words) else None)
