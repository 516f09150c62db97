"""SigLIP's baseline, with a stand-in for its text tower."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from projects import masked, start_project
from scipy.special import expit

import wordpix
from wordpix.beyond import zero_shot
from wordpix.beyond.zero_shot import ZeroShot
from wordpix.models.registry import restore_into
from wordpix.storage import read_arrays
from wordpix.vision.settings import RegionSettings

SIGLIP = RegionSettings(backbone="google/siglip-base-patch16-224").backbone


@pytest.fixture
def corpus(monkeypatch):
    """Each letter has an axis, along which lie its sentence and the pictures that show it."""

    def embed_texts(backbone, sentences):
        assert backbone == SIGLIP
        axes = ["abcdefghijkl".index(s.removeprefix("This is a photo of ")[:-1]) for s in sentences]
        return 3 * np.eye(12, dtype=np.float32)[axes], 10.0, -4.0

    monkeypatch.setattr(zero_shot, "embed_texts", embed_texts)
    shown = (plain := masked()).word_matrix()
    return replace(plain, picture_features=np.hstack([5.0 * shown, ~shown]), backbone=SIGLIP)


def test_it_scores_as_the_network_does_whatever_it_was_fitted_to(corpus):
    model = ZeroShot().fit(corpus.with_words_of(np.arange(len(corpus))[::-1]))
    chances = expit(10 * corpus.word_matrix() / np.sqrt(corpus.word_counts)[:, None] - 4)
    assert_allclose(words := model.predict_words(corpus), chances / chances.sum(axis=1, keepdims=True))
    assert_allclose(model.predict_regions(corpus), words.repeat(2, axis=0))


def test_it_is_a_variant_of_a_study_and_predicts_from_its_file_alone(corpus, project, monkeypatch):
    start_project(project, corpus, variants={"zero-shot": {"model": "wordpix.beyond.zero_shot:ZeroShot"}})
    sample = (study := wordpix.Study("toy")).samples[0]
    (model := study.model(sample, "zero-shot")).save(project / "model")
    assert set(wordpix.evaluate(model, sample).method) == {"zero-shot"}
    monkeypatch.delattr(zero_shot, "embed_texts")
    for loaded in (
        restore_into(ZeroShot(), *read_arrays(project / "model", "model", 1)),
        wordpix.Study("toy").model(sample, "zero-shot"),
    ):
        assert_array_equal(loaded.predict_words(sample.heldout), model.predict_words(sample.heldout))


@pytest.mark.parametrize(
    "change", [{"backbone": ""}, {"backbone": RegionSettings().backbone}, {"picture_features": None}]
)
def test_other_features_are_refused(corpus, change):
    with pytest.raises(wordpix.InputError, match="needs SigLIP's picture features"):
        ZeroShot().fit(replace(corpus, **change))
    with pytest.raises(wordpix.InputError, match="(?i)siglip"):
        ZeroShot().fit(corpus).predict_words(replace(corpus, **change))
