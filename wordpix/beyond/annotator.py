"""Keywords by kernel ridge regression on the picture as a whole, calibrated by leave-one-out.

A blob's code is its likeness to some landmark blobs, and a picture's is the mean of its blobs'.
Regressing keywords on that mean is linear, so the same weights say what each blob contributes.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
import scipy
from pydantic import Field

from wordpix.beyond.calibration import chances, fit_calibration
from wordpix.beyond.kernels import (
    blocks,
    draw_rows,
    exact_ridge,
    inverse_root,
    kernel,
    landmark_ridge,
    times_root,
)
from wordpix.beyond.points import PointModel
from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.models.base import ModelSettings
from wordpix.models.emissions import Tokens
from wordpix.ties import rounded

_SHARPNESSES, _RIDGES = (0.5, 1.5, 3.0), (0.1, 0.3, 1.0)
_TRIAL_PICTURES = 1000
_REGION_RIDGE = 0.03
_PART = 64  # pictures whose kernel stays in cache


class AnnotatorSettings(ModelSettings):
    iterations: int = Field(1, ge=0)  # accepted as by every model; there is nothing to iterate
    landmarks: int = Field(5000, ge=1)  # pictures; with no more than these the regression is exact
    blob_landmarks: int = Field(1000, ge=1)


class KernelAnnotator(PointModel):
    settings_type = AnnotatorSettings
    settings: AnnotatorSettings

    def _fit(self, corpus: Corpus) -> Iterator[int]:
        # A picture without words is one that nobody described, not one that shows nothing.
        corpus = corpus.take(corpus.word_counts > 0)
        random = np.random.default_rng(self.settings.seed)
        points = self._fit_points(corpus, random)
        self.blob_scale_ = float(points.shape[1] ** -0.5)
        self.blob_landmarks_ = (
            points[draw_rows(points, self.settings.blob_landmarks, random)] * self.blob_scale_
        )
        del points
        self.basis_ = inverse_root(kernel(self.blob_landmarks_, self.blob_landmarks_), 0.01)
        codes, words = self._picture_codes(corpus), corpus.word_matrix()
        root = inverse_root(codes.T @ codes, _REGION_RIDGE)
        products = sum(one.T @ other for one, other in zip(blocks(codes), blocks(words), strict=True))
        self.region_weights_ = self.basis_ @ (root @ (root.T @ products))
        self.word_scales_ = np.ones(words.shape[1])
        self.whole_features_ = 0 if corpus.picture_features is None else corpus.picture_features.shape[1]
        self._fit_pictures(self._described(corpus) if self.whole_features_ else codes, words, random)
        del codes, words
        yield from self._refine_regions(corpus)

    def _refine_regions(self, corpus: Corpus) -> Iterator[int]:
        yield 1

    def _fit_pictures(self, described: np.ndarray, words: np.ndarray, random: np.random.Generator) -> None:
        """Works in `described`, which is the largest table of a fit."""
        self.picture_centre_ = described.mean(axis=0)
        spread = described.std(axis=0) if self.whole_features_ else 1.0
        self.picture_spread_ = np.where(spread > 1e-6, spread, 1)
        rows = self._directions(described)
        self.rates_ = words.mean(axis=0)
        order = draw_rows(rows, len(rows), random)
        for columns in np.array_split(rows, 8, axis=1):  # a whole copy would double the memory
            columns[:] = columns[order]
        words = words[order]
        wanted = words[:_TRIAL_PICTURES] - self.rates_

        def error(sharpness: float, ridge: float) -> float:
            trial = rows[:_TRIAL_PICTURES] * (sharpness / 2) ** 0.5
            return np.square(exact_ridge(kernel(trial, trial), wanted, ridge)[1] - wanted).sum()

        self.sharpness_, self.ridge_ = min(
            product(_SHARPNESSES, _RIDGES), key=lambda pair: float(rounded(error(*pair)))
        )
        rows *= (self.sharpness_ / 2) ** 0.5
        self.landmarks_ = rows[: self.settings.landmarks].copy()
        if len(rows) == len(self.landmarks_):
            self.weights_, left_out = exact_ridge(kernel(rows, rows), words - self.rates_, self.ridge_)
        else:
            self.weights_, left_out = landmark_ridge(rows, words, self.landmarks_, self.ridge_, self.rates_)
        self.calibration_ = fit_calibration(left_out + self.rates_, words, self.rates_)
        self.skill_ = _skill(left_out, words[: len(left_out)])

    def _predict_words(self, corpus: Corpus, rule: str) -> np.ndarray:
        """Each word's chance of being a keyword."""
        rows = self._directions(self._described(corpus)) * (self.sharpness_ / 2) ** 0.5
        scores = np.vstack([kernel(block, self.landmarks_) @ self.weights_ for block in blocks(rows)])
        return chances(scores + self.rates_, self.rates_, self.calibration_)

    def _predict_regions(self, corpus: Corpus, rule: str) -> np.ndarray:
        scores = np.vstack([likeness @ self.region_weights_ for _, likeness in self._likenesses(corpus)])
        evidence = np.square(np.maximum(scores, 0)) * self.word_scales_ + 1e-4
        return evidence * self._predict_words(corpus, rule)[corpus.blob_pictures]

    def _likenesses(self, corpus: Corpus) -> Iterator[tuple[Corpus, np.ndarray]]:
        """Parts of the corpus, each with its (blobs, landmark blobs) kernel."""
        parts = (corpus.take(slice(start, start + _PART)) for start in range(0, len(corpus), _PART))
        if corpus.has_tokens and len(self.places_) < len(corpus.blobs):
            of_tokens = kernel(self.places_ * np.float64(self.blob_scale_), self.blob_landmarks_)
            return ((part, of_tokens[Tokens.encode(part.blobs, self.tokens_)]) for part in parts)
        return ((part, kernel(self._points(part) * self.blob_scale_, self.blob_landmarks_)) for part in parts)

    def _described(self, corpus: Corpus) -> np.ndarray:
        """A new table of the pictures' own features if the fit had them, or else of their codes."""
        if not self.whole_features_:
            return self._picture_codes(corpus)
        if corpus.picture_features is None or corpus.picture_features.shape[1] != self.whole_features_:
            raise InputError(
                f"{self.name} was fitted to {self.whole_features_} picture_features: give as many"
            )
        return corpus.picture_features.astype(np.float64)

    def _picture_codes(self, corpus: Corpus) -> np.ndarray:
        codes = np.empty((len(corpus), len(self.basis_)))
        for i, (part, likeness) in enumerate(self._likenesses(corpus)):
            means = scipy.sparse.csr_array((blob_shares(part), np.arange(len(likeness)), part.blob_offsets))
            codes[i * _PART : (i + 1) * _PART] = means @ likeness
        for block in blocks(codes):
            block[:] = times_root(block, self.basis_)
        return codes

    def _directions(self, described: np.ndarray) -> np.ndarray:
        """In place."""
        described -= self.picture_centre_
        described /= self.picture_spread_
        described /= np.sqrt(np.einsum("ij,ij->i", described, described)).clip(1e-3)[:, None]
        return described


def _skill(left_out: np.ndarray, words: np.ndarray) -> np.ndarray:
    """(words,) the correlation of each with its left-out score, in standard errors."""
    scores, actual = left_out - left_out.mean(axis=0), words - words.mean(axis=0)
    spread = np.linalg.norm(scores, axis=0) * np.linalg.norm(actual, axis=0)
    return np.einsum("ij,ij->j", scores, actual) / (spread + 1e-9) * len(words) ** 0.5


def blob_shares(corpus: Corpus) -> np.ndarray:
    """(blobs,) each one's share of its picture's blobs: by area, or evenly if areas are unknown."""
    areas = np.ones(len(corpus.blobs)) if corpus.areas is None else corpus.areas.astype(np.float64) + 1e-9
    return areas / np.add.reduceat(areas, corpus.blob_offsets[:-1])[corpus.blob_pictures]
