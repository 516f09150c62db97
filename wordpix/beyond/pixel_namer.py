"""A word for every pixel, from keywords alone: a small network on blobs, which then teaches itself.

It first learns to tell each picture's keywords from its blobs. Each later round labels the training
blobs with their own picture's words, and learns those labels too. docs/pixels.md has the equations.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import scipy
from pydantic import Field

from wordpix.beyond.annotator import AnnotatorSettings, KernelAnnotator, blob_shares
from wordpix.beyond.network import Layers, Slope, forward, keyword_slope, new_layers, train
from wordpix.corpus import Corpus, gather_rows
from wordpix.ties import rounded

BACKGROUND = "background"  # as a keyword, it is the answer "none of these words"
_HIDDEN, _BATCH, _EPOCHS, _LEAST_STEPS = 128, 16, 5, 150
_DOUBT = 5.0  # evidence for a word starts at log-odds of minus this
_LEVELS = {True: 0.62, False: 0.1}  # the share of a word's peak evidence that beats no word, by `backdrop`
_THRIFT, _FAVOUR = 0.6, 0.3  # how much rarity costs a word, in the keywords' loss and in the labels
_FEW_KEYWORDS = 3  # a picture
_EDGE_POWER = 4
_SHARPNESS = 20.0
_BALANCE = 0.4  # a label is divided by its word's total to this power
_KEYWORD_WEIGHT = 0.05  # of the keywords' loss, beside the labels'
_LEAST_SKILL, _ENOUGH_EXAMPLES = 3.0, 30  # standard errors, and pictures with and without the word
_REACH = np.array([5, 5, 5, 0.15, 0.15])  # in `Corpus.sketch`: differences of colour and of place


class PixelSettings(AnnotatorSettings):
    iterations: int = Field(4, ge=0)  # rounds of self-training
    spread: float = Field(0.6, ge=0, lt=1)  # how much a blob takes from those of like colour nearby
    # Whether keywords name things before an unnamed background. None: if pictures have few of them.
    backdrop: bool | None = None
    screen: bool = True  # whether words that the annotator cannot predict are kept from the regions


class PixelNamer(KernelAnnotator):
    """Its keywords for whole pictures are the kernel annotator's."""

    settings_type = PixelSettings
    settings: PixelSettings

    def name_regions(self, corpus: Corpus, inference: str | None = None, refusal: float = 0.0) -> np.ndarray:
        names = super().name_regions(corpus, inference, refusal)
        best = np.concatenate(
            [rounded(self._classes(block)).argmax(axis=1) for block in self.in_blocks(corpus)]
        )
        return np.where(best < len(self.vocabulary_), names, -1)

    def labels(self, corpus: Corpus, points: np.ndarray, present: np.ndarray) -> "scipy.sparse.csr_array":
        """(blobs, classes) how each training blob is shared among its picture's words and no word."""
        shares, columns, favour = [], [], np.exp(-_FAVOUR * self._rarity(present))
        for rows, has in zip(_pictures(corpus), present, strict=True):
            own = np.flatnonzero(has | (np.arange(len(has)) == self.none_))
            chances = forward(self._layers, points[rows])[1][:, own]
            evidence = np.maximum(scipy.special.logit(chances.clip(max=1 - 1e-6)) + _DOUBT, 0)
            evidence = self._spread(evidence, corpus, rows)
            evidence *= favour[own] / (evidence.max(axis=0) + 1e-6)
            evidence[:, own == self.none_] = _LEVELS[self.backdrop_]
            shares.append(scipy.special.softmax(_SHARPNESS * evidence, axis=1).ravel())
            columns.append(np.broadcast_to(own, evidence.shape))
        ends = np.cumsum(np.repeat([own.shape[1] for own in columns], corpus.blob_counts))
        table = np.concatenate(shares), np.concatenate(columns, axis=None), np.r_[0, ends]
        return scipy.sparse.csr_array(table, (len(points), present.shape[1]))

    def _refine_regions(self, corpus: Corpus) -> Iterator[int]:
        del self.region_weights_, self.word_scales_
        random, points = np.random.default_rng(self.settings.seed), self._points(corpus)
        present = self._fit_classes(corpus)
        costs = _THRIFT * self._rarity(present)
        layers = new_layers(points.shape[1], _HIDDEN, present.shape[1], random)
        self.first_, self.first_bias_, self.second_, self.second_bias_ = layers

        def learn(labels: "scipy.sparse.csr_array | None", epochs: int) -> None:
            steps = max(_LEAST_STEPS, epochs * len(corpus) // _BATCH)
            train(layers, _batches(corpus, points, present, costs, labels, random), steps, random)

        learn(self._first_labels(corpus, present), 1)
        learn(None, _EPOCHS)
        if not self.settings.iterations:
            yield 0
        for iteration in range(1, self.settings.iterations + 1):
            learn(_balanced(self.labels(corpus, points, present)), _EPOCHS)
            yield iteration

    def _first_labels(self, corpus: Corpus, present: np.ndarray) -> "scipy.sparse.csr_array":
        """(blobs, classes) the keywords' loss strengthens a word wherever it starts.

        Grass tells "cow" as well as the cow does, so a backdrop starts at the pictures' edges.
        """
        if not self.backdrop_ or corpus.sketch is None:
            return _evenly(present)[corpus.blob_pictures]
        places = corpus.sketch[:, 3:]
        middles = np.add.reduceat(blob_shares(corpus)[:, None] * places, corpus.blob_offsets[:-1])
        outward = np.abs(places / np.maximum(middles, 1e-6)[corpus.blob_pictures] - 1).max(axis=1)
        edge = outward.clip(max=1)[:, None] ** _EDGE_POWER
        none = np.arange(present.shape[1]) == self.none_
        things, backdrop = (_evenly(present & which)[corpus.blob_pictures] for which in (~none, none))
        return scipy.sparse.csr_array(things * (1 - edge) + backdrop * edge)

    def _fit_classes(self, corpus: Corpus) -> np.ndarray:
        """(pictures, classes) the keywords, with a class for no word unless `background` is one."""
        words = corpus.vocabulary
        self.none_ = words.index(BACKGROUND) if BACKGROUND in words else len(words)
        present = np.pad(
            corpus.word_matrix() & self._visible(corpus), [(0, 0), (0, int(BACKGROUND not in words))]
        )
        unfilled = BACKGROUND in words or bool(corpus.word_counts.mean() < _FEW_KEYWORDS)
        self.backdrop_ = unfilled if self.settings.backdrop is None else self.settings.backdrop
        present[:, self.none_] |= self.backdrop_
        return present

    def _visible(self, corpus: Corpus) -> np.ndarray:
        """(words,) "lovely" would take regions from the words that they show."""
        examples = np.minimum(pictures := corpus.word_frequencies(), len(corpus) - pictures)
        tested, skilled = examples >= _ENOUGH_EXAMPLES, self.skill_ > _LEAST_SKILL
        # If every tested word fails, the features are at fault and not the words.
        return skilled | ~tested | (not (self.settings.screen and skilled[tested].any()))

    def _rarity(self, present: np.ndarray) -> np.ndarray:
        """(classes,) without a backdrop to hold them in, "window" would take the whole of "building"."""
        pictures = present.sum(axis=0) + 1
        return np.log(pictures.max() / pictures) * (not self.backdrop_)

    def _predict_regions(self, corpus: Corpus, rule: str) -> np.ndarray:
        return self._classes(corpus)[:, : len(self.vocabulary_)] + 1e-30

    def _classes(self, corpus: Corpus) -> np.ndarray:
        """(blobs, classes) the network's answer, weighed by the whole picture's and then spread."""
        chances = forward(self._layers, self._points(corpus))[1]
        chances[:, : len(self.vocabulary_)] *= np.sqrt(self._predict_words(corpus, ""))[corpus.blob_pictures]
        chances /= chances.sum(axis=1, keepdims=True)
        return np.vstack([self._spread(chances[rows], corpus, rows) for rows in _pictures(corpus)])

    def _spread(self, values: np.ndarray, corpus: Corpus, rows: slice) -> np.ndarray:
        if corpus.sketch is None or corpus.areas is None:
            return values
        return spread(values, corpus.sketch[rows], corpus.areas[rows], self.settings.spread)

    @property
    def _layers(self) -> Layers:
        return [self.first_, self.first_bias_, self.second_, self.second_bias_]


def spread(values: np.ndarray, sketch: np.ndarray, areas: np.ndarray, strength: float) -> np.ndarray:
    """The (blobs, any) v that equals (1 - strength) `values` + strength (the mean of v over like blobs).

    A patch is larger than an outline, so without this every thing has a halo.
    """
    distances = scipy.spatial.distance.cdist(sketch / _REACH, sketch / _REACH, "sqeuclidean")
    likeness = np.exp(-distances / 2) * np.sqrt(areas + 1e-9, dtype=np.float64)
    likeness /= likeness.sum(axis=1, keepdims=True)
    return np.linalg.solve(np.eye(len(values)) - strength * likeness, (1 - strength) * values).clip(0)


def _pictures(corpus: Corpus) -> Iterator[slice]:
    return map(slice, corpus.blob_offsets[:-1], corpus.blob_offsets[1:])


def _evenly(present: np.ndarray) -> "scipy.sparse.csr_array":
    shares = present / np.maximum(present.sum(axis=1, keepdims=True), 1)
    return scipy.sparse.csr_array(shares)


def _balanced(labels: "scipy.sparse.csr_array") -> "scipy.sparse.csr_array":
    totals = labels.sum(axis=0)
    weights = (totals + 1) ** -_BALANCE
    return labels @ scipy.sparse.diags_array(weights * totals.sum() / (weights @ totals))


def _batches(
    corpus: Corpus,
    points: np.ndarray,
    present: np.ndarray,
    costs: np.ndarray,
    labels: "scipy.sparse.csr_array | None",
    random: np.random.Generator,
) -> Iterator[tuple[np.ndarray, Slope]]:
    """Without end. Each holds the blobs of some pictures."""
    areas = np.maximum(blob_shares(corpus), 1e-6)
    while True:
        for pictures in np.array_split(random.permutation(len(corpus)), max(1, len(corpus) // _BATCH)):
            rows, offsets = gather_rows(corpus.blob_offsets, pictures)
            wanted = None if labels is None else labels[rows].toarray()
            yield points[rows], partial(_slope, areas[rows], offsets, present[pictures], costs, wanted)


def _slope(
    areas: np.ndarray,
    offsets: np.ndarray,
    present: np.ndarray,
    costs: np.ndarray,
    labels: np.ndarray | None,
    chances: np.ndarray,
) -> np.ndarray:
    keywords = (keyword_slope(chances, areas, offsets, present) + areas[:, None] * costs * chances) / len(
        present
    )
    return keywords if labels is None else _KEYWORD_WEIGHT * keywords - labels / len(labels)
