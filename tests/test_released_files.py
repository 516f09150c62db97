"""Corpora and models that released versions stored, and models written for them, still give their answers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from released.own_models import NearestMean, SignTranslation
from released.store_models import HERE, TRAIN, UNSEEN, every_prediction, optional_fields
from toys import toy

from wordpix import Corpus, load_model, make_model
from wordpix.models.registry import REGISTERED

LATER = HERE / "e76856d"
with np.load(HERE / "predictions.npz") as file:
    PREDICTIONS = dict(file)


@pytest.mark.parametrize("key", PREDICTIONS)
def test_a_stored_model_and_a_fresh_fit_predict_as_they_did(key, monkeypatch):
    monkeypatch.setitem(REGISTERED, "nearest-mean", NearestMean)
    monkeypatch.setitem(REGISTERED, "sign-translation", SignTranslation)
    corpus = Corpus.load(HERE / f"corpus.{key.split('.')[0]}.npz")
    stored = load_model(HERE / "models" / f"{key}.npz")
    assert_allclose(every_prediction(stored, corpus.take(UNSEEN)), PREDICTIONS[key], atol=1e-5)
    if stored.name == "word-gaussians":  # whose fit has since been mended
        return
    fresh = make_model(stored.name, **stored.settings.model_dump()).fit(corpus.take(TRAIN))
    # Those fits were in float32, and did not nudge their nodes apart.
    assert_allclose(every_prediction(fresh, corpus.take(UNSEEN)), PREDICTIONS[key], atol=3e-4)


def test_a_stored_corpus_opens_whole():
    stored, drawn = Corpus.load(HERE / "corpus.whole.npz"), toy(46)
    for name, expected in optional_fields(46, len(drawn.blobs)).items():
        assert_array_equal(getattr(stored, name), expected)
    assert_allclose(stored.blobs, drawn.blobs, atol=1e-6)
    assert_array_equal(stored.blob_offsets, drawn.blob_offsets)
    assert [stored.words_of(i) for i in range(46)] == [drawn.words_of(i) for i in range(46)]


with np.load(LATER / "predictions.npz") as file:
    LATER_PREDICTIONS = dict(file)


@pytest.mark.parametrize("key", LATER_PREDICTIONS)
def test_a_model_that_e76856d_stored_predicts_as_it_did(key):
    stored, corpus = load_model(LATER / "models" / f"{key}.npz"), Corpus.load(LATER / "toy.npz")
    assert_allclose(every_prediction(stored, corpus.take(UNSEEN)), LATER_PREDICTIONS[key], atol=1e-5)


def test_a_corpus_that_e76856d_cut_opens_whole():
    stored = Corpus.load(LATER / "scenes.npz")
    with np.load(LATER / "scenes.npz") as arrays:
        assert {"blobs", "truth", "names", "groups"} < set(arrays)
        for name in set(arrays) - {"header"}:
            assert_array_equal(getattr(stored, name), arrays[name])
