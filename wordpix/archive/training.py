"""Fitting to a collection of any size, and finding out on held-out pictures how well that works."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc

from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.measures.annotation import prediction_score
from wordpix.models.base import Model, normalized
from wordpix.models.registry import make_model, model_class
from wordpix.vision.copies import copy_groups
from wordpix.vision.settings import RegionSettings

LEAST_PICTURES = 10
FOLDS = 4
ENOUGH_HELD_OUT = 500  # pictures, after which no further fold is fitted
MOST_DRAWN = 4000  # pictures that are dealt into folds; the others only train
PIXEL_REGIONS: dict[str, object] = {  # of `--features deep --model pixel-namer`
    "features": ["deep"],
    "cut": "patches",
    "parts": 64,
    "keep": None,
    "backbone": "facebook/dinov2-with-registers-small",
    "deep_side": 336,
}
_ADVICE = "`wordpix inspect` shows what was read, and --keywords names a table of keywords"


class WordRecord(NamedTuple):
    word: str
    suggested: int
    right: int
    trusted: bool


@dataclass(frozen=True)
class Trial:
    """A word counts as suggested when it is among a held-out picture's `best` most probable."""

    pictures: int
    score: float  # PR
    prior_score: float
    best: int
    words: list[WordRecord]
    copied: int = 0  # of the pictures

    def __str__(self) -> str:
        if not self.pictures:
            return "No picture could be held out: they are near copies of one another, or share no keywords."
        trusted = sorted((w for w in self.words if w.trusted), key=lambda w: -w.right / w.suggested)
        gain = self.score - self.prior_score
        verdict = "" if gain > 0 else " That is no better than the prior: add pictures."
        if self.copied:
            verdict += (
                f"\n{self.copied} of them have near copies (duplicates), which were kept out of training."
            )
        return (
            f"On {self.pictures} held-out pictures it finds {self.score:.1%} of the keywords, and the prior "
            f"(the commonest words) {self.prior_score:.1%}: a gain of {gain:+.3f} PR."
            f"{verdict}\nTrusted words (right/suggested among a picture's best {self.best}): "
            + (", ".join(f"{w.word} {w.right}/{w.suggested}" for w in trusted) or "none yet")
        )


def regions_for(name: str, deep: bool, backbone: str | None = None) -> RegionSettings:
    """How `wordpix fit` cuts and describes the pictures for this model."""
    if not deep:
        if backbone is not None:
            raise InputError("--backbone is the network of the deep features: add --features deep")
        return RegionSettings()
    settings = PIXEL_REGIONS if name == "pixel-namer" else {"features": ["deep"]}
    return RegionSettings.checked(settings | ({} if backbone is None else {"backbone": backbone}), "fit")


def training_pictures(corpus: Corpus, min_count: int | None = None) -> Corpus:
    """The pictures that have a word that is common enough to learn, with only such words."""
    min_count = min_count or int(np.clip(np.count_nonzero(corpus.word_counts) // 10, 2, 5))
    common = corpus.with_vocabulary(corpus.common_words(min_count))
    usable = common.take(common.word_counts > 0)
    if len(usable.vocabulary) < 2:
        raise InputError(f"fitting needs two keywords that are each on {min_count} pictures. {_ADVICE}")
    check_enough(len(usable), f"a keyword that is on {min_count} pictures")
    return usable


def check_enough(pictures: int, what: str = "keywords") -> None:
    if pictures < LEAST_PICTURES:
        raise InputError(f"fitting needs {LEAST_PICTURES} pictures with {what}, not {pictures}. {_ADVICE}")


def fit_sized(name: str, corpus: Corpus, deep: bool = False) -> Model:
    """With about 40 blobs to a node or token, up to the paper's sizes."""
    nodes = int(np.clip(len(corpus.blobs) // 40, 4, 500))
    sizes = {"nodes": nodes, "tokens": nodes, "levels": nodes.bit_length(), "clusters": max(2, nodes // 10)}
    sizes = {size: n for size, n in sizes.items() if size in model_class(name).settings_type.model_fields}
    if sizes and deep:  # the paper's models have these sizes, and need few, uncorrelated features
        sizes["components"] = min(64, nodes * 2)
    return make_model(name, **sizes).fit(corpus)


def held_out_trial(
    name: str, corpus: Corpus, deep: bool = False, thumbnails: np.ndarray | None = None
) -> Trial:
    """Cross-validation, stopped once enough pictures have been held out.

    Copies stay in one fold: near ones, given the pictures' `thumbnails`, and otherwise exact ones.
    """
    if name in ("region-namer", "pixel-namer"):
        name = "kernel-annotator"  # the same keywords, sooner
    order = np.argsort(np.random.default_rng(0).permutation(len(corpus)))
    drawn = order[:MOST_DRAWN]
    groups = _exact_copies(corpus) if thumbnails is None else copy_groups(thumbnails, drawn)
    fold = _folds(groups, drawn)
    tried, predicted, prior = [], [], []
    for number in range(FOLDS):
        train, held = corpus.take(fold != number), np.sort(drawn[fold[drawn] == number])
        if not len(held) or len(words := train.common_words(1)) < 2:
            continue
        model = fit_sized(name, train.with_vocabulary(words), deep)
        predicted.append(np.zeros((len(held), len(corpus.vocabulary))))
        predicted[-1][:, train.word_frequencies() > 0] = model.predict_words(corpus.take(held))
        prior += [normalized(train.word_frequencies())] * len(held)
        tried += held.tolist()
        if len(tried) >= ENOUGH_HELD_OUT:
            break
    if not tried:
        return Trial(0, 0, 0, 0, [])
    found, expected, held_out = np.vstack(predicted), np.array(prior), corpus.take(tried)
    distinct = np.unique(groups[tried], return_index=True)[1]  # a copy is no further evidence for a word
    once = judge(found[distinct], expected[distinct], held_out.take(distinct))
    copied = int(np.count_nonzero(np.bincount(groups)[groups[tried]] > 1))
    return replace(judge(found, expected, held_out), best=once.best, words=once.words, copied=copied)


def _exact_copies(corpus: Corpus) -> np.ndarray:
    seen: dict[bytes, int] = {}
    bags = np.split(corpus.blobs, corpus.blob_offsets[1:-1])
    return np.array([seen.setdefault(bag.tobytes(), len(seen)) for bag in bags])


def _folds(groups: np.ndarray, drawn: np.ndarray) -> np.ndarray:
    """(pictures,) each group goes to the emptiest fold. Those that are in none, with -1, only train."""
    sizes, loads = np.bincount(groups[drawn], minlength=groups.max() + 1), np.zeros(FOLDS)
    dealt = list(dict.fromkeys(groups[drawn]))
    fold = np.full(len(sizes), -1)
    # A long series, such as a time-lapse, would overfill a fold and speak for the whole archive.
    for group in [group for group in dealt if sizes[group] <= len(drawn) / FOLDS] or dealt:
        fold[group] = loads.argmin()
        loads[fold[group]] += sizes[group]
    return fold[groups]


def judge(predicted: np.ndarray, prior: np.ndarray, corpus: Corpus) -> Trial:
    """A word is trusted if it is right at least half the time, and beyond what its frequency explains."""
    actual, best = corpus.word_matrix(), round(corpus.word_counts.mean())
    chosen = np.zeros_like(actual)
    np.put_along_axis(chosen, np.argsort(-predicted, kind="stable")[:, :best], True, axis=1)
    suggested, right = chosen.sum(axis=0), (chosen & actual).sum(axis=0)
    by_chance = bdtrc(right - 1, suggested, actual.mean(axis=0))
    trusted = (right >= np.maximum(5, suggested / 2)) & (by_chance < 0.01)
    words = list(map(WordRecord, corpus.vocabulary, suggested.tolist(), right.tolist(), trusted.tolist()))
    return Trial(
        len(corpus), prediction_score(predicted, actual), prediction_score(prior, actual), best, words
    )
