"""Mutual information of words with pictures and with regions, in bits (second paper, section IV)."""

from typing import NamedTuple

import numpy as np
from scipy.special import entr

from wordpix.corpus import Corpus
from wordpix.measures.annotation import kl_divergence
from wordpix.measures.correspondence import true_words
from wordpix.measures.related import Hierarchy, related_credit
from wordpix.models.base import normalized

QUANTITIES = (  # that `information_tables` may give
    *("entropy", "conditional_entropy", "information", "likelihood_gain"),
    *("weighted_entropy", "weighted_conditional_entropy", "weighted_information", "kl_model", "kl_prior"),
)


class Information(NamedTuple):
    entropy: float  # H(W)
    conditional_entropy: float  # H(W|B)
    information: float


def entropy(distributions: np.ndarray) -> np.ndarray:
    """In bits, along the last axis."""
    return entr(distributions).sum(axis=-1) / np.log(2)


def mutual_information(posteriors: np.ndarray, weights: np.ndarray | None = None) -> Information:
    """Equation 1, with P(W) the mean of the same posteriors whose entropies are averaged.

    Each row of `posteriors` (items, words) is normalised here, and a row of zeros is left out.
    """
    kept = posteriors.any(axis=1)
    posteriors = normalized(posteriors[kept])
    shares = normalized(np.ones(len(posteriors)) if weights is None else weights[kept])
    marginal, conditional = float(entropy(shares @ posteriors)), float(shares @ entropy(posteriors))
    return Information(marginal, conditional, marginal - conditional)


def likelihood_gain(
    posteriors: np.ndarray, true: np.ndarray, prior: np.ndarray, allowed: np.ndarray | None = None
) -> float:
    """Bits a true word by which `posteriors` beat the prior. Being sure and wrong loses here.

    Both are smoothed as for KL, and then restricted to the `allowed` words (items, words), if given.
    """
    allowed = np.ones_like(true) if allowed is None else allowed
    scored = (true & allowed).any(axis=1)
    true, allowed = (true & allowed)[scored], allowed[scored]
    least = prior[prior > 0].min()
    model, baseline = (normalized((p + least) * allowed)[true] for p in (posteriors[scored], prior))
    return float(normalized(true)[true] @ np.log2(model / baseline) / len(true))


def information_tables(
    regions: np.ndarray, corpus: Corpus, prior: np.ndarray, hierarchy: Hierarchy
) -> dict[str, dict[str, float]]:
    """Tables I to V from a model's word posteriors for `regions` (blobs, words).

    Without region truth there is no Table V, no weighting and no gain for Table IV, and Table III's
    gain takes the picture's keywords as the true words of each of its regions.
    """
    keywords = corpus.word_matrix()
    allowed = keywords[corpus.blob_pictures]
    pictures = corpus.mean_over_blobs(regions)
    posteriors = {"I": pictures, "II": keywords, "III": regions, "IV": regions * allowed}
    if corpus.truth is not None:
        posteriors["V"] = related_credit(corpus, hierarchy)
    tables = {name: mutual_information(rows)._asdict() for name, rows in posteriors.items()}
    tables["I"] |= {
        "likelihood_gain": likelihood_gain(pictures, keywords, prior),
        "kl_model": kl_divergence(pictures, keywords, prior),
        "kl_prior": kl_divergence(prior, keywords, prior),
    }
    true = allowed if corpus.truth is None else true_words(corpus)
    tables["III"]["likelihood_gain"] = likelihood_gain(regions, true, prior)
    if corpus.truth is not None:
        tables["IV"]["likelihood_gain"] = likelihood_gain(regions, true, prior, allowed)
        for name in ("III", "IV", "V"):
            weighted = mutual_information(posteriors[name], weights=posteriors["V"].sum(axis=1))
            tables[name] |= {f"weighted_{key}": value for key, value in weighted._asdict().items()}
    return tables
