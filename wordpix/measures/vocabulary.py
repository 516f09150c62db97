"""Choosing words and features by what they let a model predict (first paper, section 8).

A merging of words is `groups` (words,): each word's group, numbered from 0 without gaps.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import scipy

from wordpix.corpus import Corpus
from wordpix.models.base import normalized

NEIGHBOURS = 8  # words of about one frequency, among which the control swaps


def word_divergences(predicted: np.ndarray) -> np.ndarray:
    """(words, words) Jensen-Shannon divergence, in bits, between where the words are predicted.

    `predicted` is (pictures, words). Each column is normalised, so a word's frequency does not count.
    """
    where = normalized(predicted.T + 1e-12)
    own = scipy.special.entr(where).sum(axis=1)
    mixed = np.zeros((len(where), len(where)))
    for i, row in enumerate(where):
        mixed[i, i:] = mixed[i:, i] = scipy.special.entr((row + where[i:]) / 2).sum(axis=1)
    return (mixed - (own + own[:, None]) / 2).clip(min=0) / np.log(2)


def mergings(divergences: np.ndarray) -> np.ndarray:
    """(words, words): row m is `groups` after m merges, each of the two groups nearest on average."""
    pairs = divergences[np.triu_indices(len(divergences), 1)]
    return scipy.cluster.hierarchy.cut_tree(scipy.cluster.hierarchy.linkage(pairs, "average")).T


def random_merging(groups: np.ndarray, frequencies: np.ndarray, seed: int) -> np.ndarray:
    """The control: groups of the same sizes, of words about as frequent."""
    order, random = np.argsort(-frequencies, kind="stable"), np.random.default_rng(seed)
    shuffled = groups.copy()
    for words in np.array_split(order, max(1, len(order) // NEIGHBOURS)):
        shuffled[words] = random.permutation(groups[words])
    return shuffled


def tied(predicted: np.ndarray, groups: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """(pictures, words) with each group's probability shared among its words as in the prior."""
    members = _members(groups)
    return (predicted @ members / (prior @ members))[:, groups] * prior


def merged(corpus: Corpus, groups: np.ndarray) -> Corpus:
    """With a word such as "jet/plane" for each group, in the groups' order."""
    vocabulary, members = np.array(corpus.vocabulary), _members(groups)
    pictures, words = np.nonzero(corpus.word_matrix() @ members)
    return replace(
        corpus,
        words=words,
        word_offsets=np.searchsorted(pictures, np.arange(len(corpus) + 1)),
        vocabulary=tuple("/".join(vocabulary[column > 0]) for column in members.T),
    )


def unmerged(predicted: np.ndarray, groups: np.ndarray, train: Corpus) -> np.ndarray:
    """From (pictures, groups), by a model of `merged(train, groups)`, to (pictures, words).

    A picture with the group has each of its words as often as in `train`, and may have several.
    """
    with_group = merged(train, groups).word_frequencies().clip(min=1)
    return normalized((predicted / with_group)[:, groups] * train.word_frequencies())


def with_synonyms(corpus: Corpus, words: Sequence[str], seed: int) -> Corpus:
    """Each of `words` is spelt with a prime on a random half of its pictures. The new words come last."""
    numbers, random = corpus.words.copy(), np.random.default_rng(seed)
    for place, word in enumerate(words):
        uses = np.flatnonzero(corpus.words == corpus.vocabulary.index(word))
        numbers[random.permutation(uses)[: len(uses) // 2]] = len(corpus.vocabulary) + place
    return replace(corpus, words=numbers, vocabulary=(*corpus.vocabulary, *(f"{word}′" for word in words)))


def eliminate(
    score: Callable[[list[str]], float], groups: Sequence[str]
) -> Iterator[tuple[list[str], float]]:
    """Backward elimination: all `groups` with their score, then fewer for as long as it does not fall."""
    kept, best = list(groups), score(list(groups))
    yield kept, best
    while len(kept) > 1:
        options = [[group for group in kept if group != dropped] for dropped in kept]
        scores = list(map(score, options))
        if max(scores) < best:
            return
        kept, best = options[int(np.argmax(scores))], max(scores)
        yield kept, best


def branches(predicted: np.ndarray, bits: int) -> np.ndarray:
    """`groups`: the first `bits` of each word's index, shared by words that are predicted in like places."""
    tree = scipy.cluster.hierarchy.linkage(np.sqrt(normalized(predicted.T + 1e-12)), "ward")
    return scipy.cluster.hierarchy.cut_tree(tree, min(2**bits, predicted.shape[1]))[:, 0]


def best_for_branches(candidates: np.ndarray, actual: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """(groups,) which of (candidates, pictures, words) gives the true words most likelihood within each."""
    within = np.log(_within(candidates, groups))
    return ((within * actual).sum(axis=1) @ _members(groups)).argmax(axis=0)


def by_branches(candidates: np.ndarray, groups: np.ndarray, best: np.ndarray) -> np.ndarray:
    """(pictures, words): the first candidate says the branch, and that branch's `best` says the word."""
    within = _within(candidates, groups)[best[groups], :, np.arange(len(groups))].T
    return (candidates[0] @ _members(groups))[:, groups] * within


def _within(predicted: np.ndarray, groups: np.ndarray) -> np.ndarray:
    predicted = predicted + 1e-6
    return predicted / (predicted @ _members(groups))[..., groups]


def word_auc(predicted: np.ndarray, actual: np.ndarray) -> np.ndarray:
    """(words,) the chance that a picture with the word gives it more than one without; NaN with no pair."""
    having = actual.sum(axis=0)
    pairs = having * (len(actual) - having)
    ahead = (scipy.stats.rankdata(predicted, axis=0) * actual).sum(axis=0) - having * (having + 1) / 2
    return ahead / np.where(pairs, pairs, np.nan)


def _members(groups: np.ndarray) -> np.ndarray:
    """(words, groups) 1 where the word is in the group."""
    return np.eye(groups.max() + 1)[groups]
