"""How visual a word is: the entropy of the regions that go with it (second paper, section V)."""

from collections.abc import Iterator, Mapping
from copy import copy
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np
import scipy
from skimage.color import rgb2hsv

from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.measures.information import entropy
from wordpix.models.base import normalized
from wordpix.models.mixture import GaussianMixture
from wordpix.models.scaling import fit_scaling, scaled

# The axis of CIE Lab along which each colour word should move its regions.
COLOUR_AXES = {
    **dict.fromkeys(["yellow", "orange"], "+b"),
    **dict.fromkeys(["dark", "black"], "-L"),
    **dict.fromkeys(["red", "pink", "crimson"], "+a"),
    **dict.fromkeys(["blue", "purple"], "-b"),
    "green": "-a",
    "white": "+L",
}
# Model-labelled: each colour word's range of hue in degrees, of saturation and of value.
COLOUR_RANGES = {
    **dict.fromkeys(["red", "crimson"], ((345, 372), (0.5, 1), (0.3, 1))),
    "orange": ((12, 40), (0.6, 1), (0.6, 1)),
    "yellow": ((40, 65), (0.5, 1), (0.6, 1)),
    "green": ((65, 170), (0.25, 1), (0.2, 1)),
    "blue": ((190, 255), (0.35, 1), (0.25, 1)),
    "purple": ((255, 300), (0.25, 1), (0.2, 1)),
    "pink": ((300, 350), (0.2, 1), (0.5, 1)),
    "white": ((0, 360), (0, 0.12), (0.8, 1)),
    **dict.fromkeys(["black", "dark"], ((0, 360), (0, 1), (0, 0.2))),
}


class Selection(NamedTuple):
    blobs: np.ndarray  # the pictures' regions, as rows of the corpus
    starts: np.ndarray  # where each picture begins among them
    relevance: np.ndarray  # (iterations, blobs) the chance of being the region that the word is about
    entropy: float  # of the word's distribution over components, in bits

    def chosen(self, values: np.ndarray) -> np.ndarray:
        """(iterations, pictures) the mean by relevance of `values`, one for each blob of the corpus."""
        return np.add.reduceat(self.relevance * values[self.blobs], self.starts, axis=1)


class Visualness(NamedTuple):
    word: str
    pictures: int
    entropy: float
    z: float  # deviations from the entropy of random sets; negative is visual
    low: float  # the entropy's 95% interval
    high: float


class RegionSelector:
    """Finds what some pictures have in common that pictures at large do not.

    `posteriors` (blobs, components) places every region of `corpus` in one large mixture.
    """

    def __init__(self, corpus: Corpus, posteriors: np.ndarray, iterations: int = 5, seed: int = 0) -> None:
        self.corpus, self.iterations, self.seed = corpus, iterations, seed
        self._posteriors = posteriors
        self._background = np.maximum(posteriors.mean(axis=0, dtype=np.float64), 1e-12)

    def select(self, pictures: np.ndarray) -> Selection:
        """EM for a word that is about one unknown region of each picture, however small.

        With a the word's distribution over components and p the background's, a region's relevance is
        proportional, within its picture, to the sum over k of p(k|region) a_k / p_k.
        """
        first = self.corpus.blob_offsets[pictures]
        counts = self.corpus.blob_offsets[pictures + 1] - first
        starts = np.cumsum(counts) - counts
        blobs = np.repeat(first - starts, counts) + np.arange(counts.sum())
        posteriors, relevance = self._posteriors[blobs].astype(np.float64), []
        distribution = normalized(np.repeat(1 / counts, counts) @ posteriors)
        for _ in range(self.iterations):
            odds = posteriors @ (distribution / self._background)
            relevance.append(odds / np.repeat(np.add.reduceat(odds, starts), counts))
            distribution = normalized(relevance[-1] @ posteriors)
        return Selection(blobs, starts, np.array(relevance), float(entropy(distribution)))

    def entropy_of_rest(self, selection: Selection) -> float:
        """Of the same pictures' regions, each by its chance of not being the word's."""
        return float(entropy(normalized((1 - selection.relevance[-1]) @ self._posteriors[selection.blobs])))

    def pictures_of(self, word: str) -> np.ndarray:
        return self.corpus.word_pictures[self.corpus.words == self.corpus.vocabulary.index(word)]

    def with_words(self, corpus: Corpus) -> Self:
        """For the same pictures and regions under other words."""
        other = copy(self)
        other.corpus = corpus
        return other

    def draw(
        self, word: str | None, count: int, draws: int, pictures: np.ndarray | None = None
    ) -> Iterator[Selection]:
        """The selections in `draws` sets of `count` pictures: the word's, any for None, or of `pictures`."""
        if pictures is None:
            pictures = np.arange(len(self.corpus)) if word is None else self.pictures_of(word)
        random = np.random.default_rng([self.seed, crc32((word or "").encode())])
        return (self.select(random.choice(pictures, count, replace=False)) for _ in range(draws))

    def entropies(self, word: str | None, count: int, draws: int) -> np.ndarray:
        return np.array([selection.entropy for selection in self.draw(word, count, draws)])


def selector_for(
    corpus: Corpus, components: int, iterations: int, seed: int, draw_seed: int, principal: int | None = None
) -> RegionSelector:
    """Over a Gaussian mixture of all the corpus's regions. `seed` starts that, and `draw_seed` draws sets.

    With `principal`, the mixture sees that many principal components in place of the features.
    """
    if corpus.has_tokens:
        raise InputError("visualness needs the regions' features, but this collection has only tokens")
    blobs = scaled(corpus.blobs, *fit_scaling(corpus.blobs, principal)) if principal else corpus.blobs
    mixture = GaussianMixture(components, seed=seed).fit(blobs)
    return RegionSelector(corpus, mixture.posteriors(blobs), iterations, draw_seed)


def rank_words(selector: RegionSelector, null: np.ndarray, count: int, draws: int) -> list[Visualness]:
    """The words on more than `count` pictures, most visual first.

    Entropy grows with the number of pictures, so each word's is its mean over sets of `count` of its
    pictures, and `null` holds the entropies of random sets of that size.
    """
    ranking = []
    for word, pictures in zip(selector.corpus.vocabulary, selector.corpus.word_frequencies(), strict=True):
        if pictures > count:
            entropies = selector.entropies(word, count, draws)
            mean = float(entropies.mean())
            # The delete-d jackknife, since the sets overlap, and the error of drawing only some of them.
            margin = 1.96 * entropies.std(ddof=1) * np.sqrt(count / (pictures - count) + 1 / draws)
            z = (mean - null.mean()) / max(null.std(ddof=1), 1e-6)
            ranking.append(Visualness(word, int(pictures), mean, z, mean - margin, mean + margin))
    return sorted(ranking, key=lambda row: round(row.entropy, 7))


def selection_shift(selector: RegionSelector, word: str, values: np.ndarray, draws: int) -> dict[str, float]:
    """Does the selection move towards regions with high `values` (blobs,), such as their yellowness?

    Their mean after the first and the last iteration, with the standard error of the paired change, and
    the mean and deviation of the last over random sets of as many pictures.
    """
    pictures = selector.pictures_of(word)
    chosen = selector.select(pictures).chosen(values)
    null = np.array([one.chosen(values)[-1].mean() for one in selector.draw(None, len(pictures), draws)])
    return {
        "pictures": len(pictures),
        "first": chosen[0].mean(),
        "last": chosen[-1].mean(),
        "change_error": (chosen[-1] - chosen[0]).std(ddof=1) / np.sqrt(len(pictures)),
        "random": null.mean(),
        "random_deviation": null.std(ddof=1),
    }


def has_colour(rgb: np.ndarray, word: str) -> np.ndarray:
    """(blobs,) whether each of the colours `rgb` (blobs, 3), from 0 to 1, is in the word's ranges."""
    (first, last), *ranges = COLOUR_RANGES[word]
    hue, *others = rgb2hsv(rgb.clip(0, 1)).T
    within = [(low <= values) & (values <= high) for values, (low, high) in zip(others, ranges, strict=True)]
    return ((360 * hue - first) % 360 <= last - first) & within[0] & within[1]


def twins_of(pictures: np.ndarray, context: np.ndarray) -> np.ndarray:
    """As many other pictures, matched one to one by the cosine of their `context` (pictures, words).

    There are fewer if fewer are left.
    """
    # The shuffle keeps ties from going to the first pictures, which may all be of one group.
    others = np.random.default_rng(0).permutation(np.setdiff1d(np.arange(len(context)), pictures))
    unit = context / np.sqrt(context.sum(axis=1, keepdims=True).clip(min=1))
    # Whole numbers, whose sums tie exactly.
    cosines = np.rint(2**20 * unit[pictures] @ unit[others].T)
    return others[scipy.optimize.linear_sum_assignment(cosines, maximize=True)[1]]


def mean_selection(selections: Iterator[Selection], marks: Mapping[str, np.ndarray]) -> dict[str, float]:
    """The mean entropy, and the share of the last relevance that lies on each of the `marks` (blobs,)."""
    rows = [[one.entropy, *(one.chosen(mark)[-1].mean() for mark in marks.values())] for one in selections]
    return dict(zip(["entropy", *marks], np.mean(rows, axis=0).tolist(), strict=True))
