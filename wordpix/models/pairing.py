"""What the C models may add to equation 6 (sections 5.3 and 8): NULLs, fertility and one-to-one matching.

Each is a factor in the likelihood of a matching, with an M step under a prior. docs/proposals.md has them.
"""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import scipy
from pydantic import Field

from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.models.base import normalized
from wordpix.models.blocks import Block, Items
from wordpix.models.em import Data
from wordpix.models.emissions import KEPT
from wordpix.models.matching import Terms
from wordpix.models.nodes import Counts, NodeModel, NodeSettings

# No chance is nearer than this to 0 or 1, where EM could never leave.
_MARGIN = 1e-4


class PairingSettings(NodeSettings):
    pairing: Literal["repeated", "one-to-one", "fertility"] = "repeated"  # how many regions a keyword takes
    fertility_strength: float = Field(10.0, ge=0)  # of the prior on a word's fertility, in pictures
    null_prior: float | None = Field(None, gt=0, lt=1)  # the prior chance that a region has no keyword
    null_by: Literal["node", "word"] = "node"  # what that chance depends on
    null_region_prior: float | None = Field(None, gt=0, lt=1)  # the prior chance that a keyword has no region
    null_strength: float = Field(1000.0, ge=0)  # of those two priors, in regions or keywords


@dataclass
class PairCounts(Counts):
    # (3, words) how often each is a keyword, the regions that it takes, and how often it takes none
    keywords: np.ndarray = field(kw_only=True)


class PairingModel(NodeModel[Data, PairCounts]):
    """With a NULL word, `word_table_` has a further row. The other options each keep (words,) rates.

    `omission_` is the chance that a region's word goes unwritten, `null_region_` how often the NULL region
    adds the word to a picture, and `fertility_` the mean number of regions that the word takes.
    `null_share_` of the training regions took the NULL word, and `null_region_share_` of the keywords the
    NULL region.
    """

    settings: PairingSettings
    omission_: np.ndarray
    null_region_: np.ndarray
    fertility_: np.ndarray

    def _check_pairing(self, has_pairs: bool) -> None:
        for name in "null_prior", "null_region_prior", "pairing":
            if not has_pairs and getattr(self.settings, name) != PairingSettings.model_fields[name].default:
                raise InputError(
                    f"{name} is for the C models, which pair words with regions, not {self.name}"
                )
        if self.settings.null_by == "word" and not self.settings.null_prior:
            raise InputError(f"{self.name}: null_by needs a NULL word: set null_prior too")

    def _first_rates(self, corpus: Corpus) -> dict[str, np.ndarray]:
        settings, even, rates = self.settings, np.ones(len(self.vocabulary_)), {}
        if settings.null_prior and settings.null_by == "word":
            rates["omission_"] = even * settings.null_prior
        if settings.null_region_prior:
            rates["null_region_"] = (
                settings.null_region_prior * corpus.word_frequencies().clip(1) / len(corpus)
            )
        if settings.pairing == "fertility":
            rates["fertility_"] = even * corpus.blob_counts[corpus.word_counts > 0].sum() / len(corpus.words)
        return rates

    def _soften_rates(self, first: dict[str, np.ndarray]) -> None:
        vars(self).update({name: rates + KEPT * (vars(self)[name] - rates) for name, rates in first.items()})

    def _terms(self) -> Terms:
        settings = self.settings
        return Terms(
            settings.null_prior is not None,
            settings.pairing == "one-to-one",
            self.fertility_ if settings.pairing == "fertility" else None,
            self.null_region_ if settings.null_region_prior else None,
        )

    def _no_counts(self) -> PairCounts:
        return PairCounts(**vars(super()._no_counts()), keywords=np.zeros((3, len(self.vocabulary_))))

    def _count_pairs(self, counts: PairCounts, block: Block, items: Items, terms: Terms) -> None:
        """Tally each keyword's regions, and add their factors to the objective."""
        if terms.fertility is None and terms.null_region is None:
            return
        pictures, words = np.arange(len(block.pictures)), block.words
        taken = np.zeros((len(pictures), len(self.vocabulary_) + 1))  # the last for NULL, and for no word
        np.add.at(taken, (pictures.repeat(np.diff(items.offsets)), items.words), 1)
        regions = taken[pictures.repeat(np.diff(block.word_offsets)), words]
        counts.keywords += [
            np.bincount(words, n, len(self.vocabulary_)) for n in (None, regions, regions == 0)
        ]
        if terms.fertility is not None:
            means = terms.fertility[words]
            counts.objective += np.sum(regions * np.log(means) - means - scipy.special.gammaln(regions + 1))
        if terms.null_region is not None:
            rates = terms.null_region
            counts.objective += np.log(rates[words[regions == 0]]).sum() - len(pictures) * rates.sum()

    def _maximize(self, counts: PairCounts) -> None:
        settings, (keywords, regions, alone) = self.settings, counts.keywords
        if settings.null_region_prior:
            self.null_region_share_ = float(alone.sum() / max(keywords.sum(), 1))
            chances = _shrunk(alone, keywords, settings.null_region_prior, settings.null_strength)
            self.null_region_ = chances.clip(_MARGIN) * keywords.clip(1) / counts.clusters.sum()
        if settings.pairing == "fertility":
            usual = regions.sum() / max(keywords.sum(), 1)
            self.fertility_ = _shrunk(regions, keywords, usual, settings.fertility_strength).clip(_MARGIN)
        if settings.null_prior is None:
            self._fit_nodes(counts)
            return
        self.null_share_ = float(counts.words[-1].sum() / max(counts.words.sum(axis=0).sum(), 1e-9))
        fit = {"node": self._fit_null_by_node, "word": self._fit_null_by_word}[settings.null_by]
        fit(counts, settings.null_prior)

    def _fit_null_by_node(self, counts: Counts, prior: float) -> None:
        chances = _shrunk(counts.words[-1], counts.words.sum(axis=0), prior, self.settings.null_strength)
        counts.words, self.word_table_ = counts.words[:-1], self.word_table_[:-1] / (1 - self.word_table_[-1])
        self._fit_nodes(counts)
        self._add_null_word(chances)

    def _fit_null_by_word(self, counts: Counts, prior: float) -> None:
        """A region that took NULL shows one of its node's words, which went unwritten."""
        self.word_table_ = normalized(self.word_table_[:-1] / (1 - self.omission_[:, None]), axis=0)
        omitted = counts.words[-1] * normalized(self.word_table_ * self.omission_[:, None], axis=0)
        counts.words = counts.words[:-1] + omitted
        self._fit_nodes(counts)
        chances = _shrunk(omitted.sum(axis=1), counts.words.sum(axis=1), prior, self.settings.null_strength)
        self.omission_ = chances.clip(_MARGIN, 1 - _MARGIN)
        written = self.word_table_ * (1 - self.omission_[:, None])
        self.word_table_ = np.vstack([written, self.omission_ @ self.word_table_])

    def _add_null_word(self, chances: np.ndarray) -> None:
        chances = chances.clip(_MARGIN, 1 - _MARGIN)
        self.word_table_ = np.vstack([self.word_table_ * (1 - chances), chances])

    def _shown_words(self) -> np.ndarray:
        """(words, nodes) what a node's regions show, whether or not it would be written."""
        if self.settings.null_by == "word":
            return self._real_words() / (1 - self.omission_[:, None])
        return self._real_words()

    def _keywords(self, nodes: np.ndarray, blob_counts: np.ndarray) -> np.ndarray:
        """(pictures, words) weights, from (pictures, nodes) in proportion to the blobs that each emits."""
        words = nodes @ self._real_words().T
        if self.settings.null_region_prior:
            return words + np.outer(nodes.sum(axis=1) / blob_counts, self.null_region_)
        return words


def _shrunk(counts: np.ndarray, totals: np.ndarray, prior: float, strength: float) -> np.ndarray:
    """`counts` / `totals`, after `strength` more observations at the rate `prior`."""
    strength += 1e-9
    return (counts + strength * prior) / (totals + strength)
