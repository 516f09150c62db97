"""A collection as a tree of themes, broad above and narrow below, and each picture's nearest neighbours.

The narrowest themes come from the paper's tree (section 3.1), grown a level at a time: pictures are fitted
with `binary-I-2` as a root, which emits the blobs and words that they share, over a leaf for each part.
A fixed number of leaves puts horses among the corals, so the broader themes are made anew, by joining
narrow ones only where each is like every other.
"""

from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array, diags_array, vstack
from scipy.spatial.distance import pdist
from scipy.special import rel_entr

from wordpix.archive.search import LEFT_OUT, keyword_matrix
from wordpix.corpus import Corpus
from wordpix.models.base import Model
from wordpix.models.hierarchical import Hierarchical
from wordpix.ties import largest, rounded

BRANCHES = 12  # the most themes under one, unless that would join unlike parts
MOST_BRANCHES = 60  # even then
APART = 0.85  # the cosine distance between two parts' words, beyond which they are unlike
LEAF = 96  # pictures, up to which a theme is not divided
SIMILAR = 8
_FEW, _LEAST_PARTS = 8, 20  # a small collection is cut into so many parts, or into parts of so few pictures
_GUESSES = 6  # words a picture
_LENT = 3  # of those, which stand for the keywords of a picture that has none
_TOP_SAMPLE, _SAMPLE = 5000, 800  # pictures that a fit sees
_BLOB_POWER = 0.05  # untempered, eight blobs of forty features drown a picture's three words
_MOST_BLOBS = 10  # a picture with more, as of patches, weighs as if it had this many
_NAMES = 4
_REACH = 1500  # similar pictures are sought this far to either side, in the order of the tree


@dataclass(frozen=True)
class Theme:
    words: list[str]  # those that set it apart from the theme above, the most telling first
    pictures: list[int]  # positions in the corpus, typical first
    themes: list["Theme"] = field(default_factory=list)  # which share out its pictures, largest first
    guessed: list[str] = field(default_factory=list)  # those of its words that are more often guesses here

    def in_order(self) -> list[int]:
        """Its pictures, one narrowest theme after another."""
        return [picture for theme in self.themes for picture in theme.in_order()] or self.pictures


class Arrangement:
    """`guesses` is (pictures, the model's words), with the probabilities of each picture's best few."""

    def __init__(self, model: Model, corpus: Corpus, guesses: csr_array) -> None:
        common = sorted(set(corpus.common_words(2)) - set(model.vocabulary_))
        corpus = corpus.with_vocabulary(model.vocabulary_ + tuple(common))
        guesses = csr_array(
            (guesses.data, guesses.indices, guesses.indptr), (len(corpus), len(corpus.vocabulary))
        )
        own = keyword_matrix(corpus)
        self._lent = csr_array(diags_array((corpus.word_counts == 0) * 1.0) @ _best(guesses, _LENT))
        self._words = csr_array(own + self._lent)
        self._corpus = replace(
            corpus,
            words=self._words.indices.astype(np.int64),
            word_offsets=self._words.indptr.astype(np.int64),
        )
        rarity = np.log((len(corpus) + 1) / (self._words.sum(axis=0) + 1)) + 1
        worth = diags_array(np.where(corpus.word_counts > 0, LEFT_OUT, 1.0))
        meanings = own.maximum(worth @ guesses.sqrt()) @ diags_array(rarity)
        self._meanings = csr_array(diags_array(meanings.power(2).sum(axis=1) ** -0.5) @ meanings)
        self._looks = _looks(corpus)
        self.root = self._theme(self._parts(np.arange(len(corpus))))

    def similar(self) -> np.ndarray:
        """(pictures, up to SIMILAR) the pictures that are nearest in words and looks, nearest first."""
        order = np.array(self.root.in_order())
        count = min(SIMILAR, len(order) - 1)
        found = np.empty((len(order), count), np.int64)
        for start in range(0, len(order) if count else 0, 500):
            rows, near = order[start : start + 500], order[max(0, start - _REACH) : start + 500 + _REACH]
            likeness = (self._meanings[rows] @ self._meanings[near].T).toarray()
            likeness += self._looks[rows] @ self._looks[near].T / 2
            likeness[rows[:, None] == near] = -np.inf
            found[rows] = near[largest(likeness, count)]
        return found

    def _parts(self, pictures: np.ndarray) -> list[np.ndarray]:
        """The leaves of the paper's tree. A small collection has few pictures a subject, and small leaves."""
        if len(pictures) <= np.clip(len(self._corpus) / _LEAST_PARTS, _FEW, LEAF):
            return [pictures]
        branches = min(BRANCHES, round((len(pictures) / 2) ** 0.5))
        chosen = _divide(self._corpus.take(pictures), branches, top=len(pictures) == len(self._corpus))
        parts = [pictures[chosen == branch] for branch in dict.fromkeys(chosen.tolist())]
        if len(parts) == 1:
            return parts
        return [leaf for part in parts for leaf in self._parts(part)]

    def _theme(self, parts: list[np.ndarray], above: np.ndarray | None = None) -> Theme:
        """`above` is the share of pictures with each word in the theme above."""
        pictures = np.sort(np.concatenate(parts))
        meanings, looks = self._meanings[pictures], self._looks[pictures]
        typical = meanings @ meanings.mean(axis=0) + looks @ looks.mean(axis=0) / 2
        here = self._words[pictures].sum(axis=0)
        lent = self._lent[pictures].sum(axis=0)
        shares = here / len(pictures)
        words = [] if above is None else _telling(shares, above)
        groups = self._groups(parts) if above is None or len(pictures) > LEAF else []
        return Theme(
            words=[self._corpus.vocabulary[word] for word in words],
            pictures=pictures[np.argsort(-rounded(typical), kind="stable")].tolist(),
            themes=[self._theme(group, shares) for group in groups] if len(groups) > 1 else [],
            guessed=[self._corpus.vocabulary[word] for word in words if 2 * lent[word] > here[word]],
        )

    def _groups(self, parts: list[np.ndarray]) -> list[list[np.ndarray]]:
        """The parts, joined by complete linkage. The largest group comes first."""
        if len(parts) == 1:
            return [parts]
        centres = [self._meanings[part].mean(axis=0) for part in parts]
        tree = linkage(pdist(centres, "cosine").round(7), "complete")  # rounded, so that ties stay ties
        needed = fcluster(tree, APART, "distance").max()
        usual = min(BRANCHES, round((sum(map(len, parts)) / 4) ** 0.5))
        count = np.clip(needed, usual, MOST_BRANCHES)
        groups = defaultdict(list)
        for part, group in zip(parts, fcluster(tree, count, "maxclust"), strict=True):
            groups[group].append(part)
        return sorted(groups.values(), key=lambda group: -sum(map(len, group)))


def find_themes(model: Model, corpus: Corpus) -> Theme:
    """The tree that `wordpix browse` shows. Its root holds every picture, and has no words."""
    predicted = (model.predict_words(block) for block in model.in_blocks(corpus))
    return Arrangement(model, corpus, vstack([best_guesses(p) for p in predicted], format="csr")).root


def best_guesses(predicted: np.ndarray) -> csr_array:
    """(pictures, words) probabilities, of which each picture keeps its best few."""
    count = min(_GUESSES, predicted.shape[1])
    predicted = rounded(predicted)  # as the search index stores them
    best = largest(predicted, count)
    values = np.take_along_axis(predicted, best, axis=1).ravel()
    return csr_array((values, best.ravel(), count * np.arange(len(best) + 1)), predicted.shape)


def _best(guesses: csr_array, count: int) -> csr_array:
    """Ones at each picture's `count` best guesses, but for those that are far behind the first."""
    values = guesses.data.reshape(guesses.shape[0], -1)
    kept = np.argsort(largest(values, values.shape[1])) < count
    kept &= values >= values.max(axis=1, keepdims=True) / 100
    return csr_array((kept.ravel() * 1.0, guesses.indices, guesses.indptr), guesses.shape)


def _telling(here: np.ndarray, above: np.ndarray) -> list[int]:
    """Words that are frequent here, and more so than above."""
    telling = rel_entr(here, above)
    if telling.max() < 1e-9:
        telling = here
    best = np.argsort(-rounded(telling), kind="stable")[:_NAMES]
    return [word for word in best if telling[word] > telling.max() / 8]


def _divide(corpus: Corpus, branches: int, top: bool) -> np.ndarray:
    """(pictures,) the cluster with the greatest p(c | B, W), by equation 1."""
    seen = np.random.default_rng(0).permutation(len(corpus))[: _TOP_SAMPLE if top else _SAMPLE]
    frequencies = corpus.take(seen).word_frequencies()
    corpus = corpus.with_vocabulary(corpus.vocabulary[word] for word in np.flatnonzero(frequencies))
    power = _BLOB_POWER * min(1, _MOST_BLOBS / int(corpus.blob_counts.max()))
    settings = {"levels": 2, "branching": branches, "fit_power": power, "predict_power": power}
    if not corpus.has_tokens and corpus.blobs.shape[1] > 64:  # deep features
        settings["components"] = 40
    # Everything below depends on the top level, so it is the best of several starts.
    trees = [
        Hierarchical("binary-I-2", None, **settings, seed=seed, start_subsets=5 if top else 2).fit(
            corpus.take(seen)
        )
        for seed in range(4 if top else 1)
    ]
    tree = max(trees, key=lambda tree: round(tree.history_[-1], 6))
    words = np.einsum("wlc,lc->wc", tree.word_table_[:, tree.paths_], tree.level_weights_)
    exponents = corpus.word_counts[seen].max() / np.maximum(corpus.word_counts, 1)
    from_words = exponents[:, None] * (keyword_matrix(corpus) @ np.log(words))
    return rounded(np.log(tree.predict_clusters(corpus) + 1e-300) + from_words).argmax(axis=1)


def _looks(corpus: Corpus) -> np.ndarray:
    """(pictures, any) of length 1: how each differs from the mean picture."""
    looks = corpus.picture_features
    if looks is None:
        looks = np.zeros((len(corpus), 1)) if corpus.has_tokens else corpus.mean_over_blobs(corpus.blobs)
    looks = np.asarray(looks, np.float64)
    looks = (looks - looks.mean(axis=0)) / (looks.std(axis=0) + 1e-6)
    return looks / (np.linalg.norm(looks, axis=1, keepdims=True) + 1e-6)
