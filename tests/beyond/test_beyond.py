"""The later models, their arithmetic, and the deep features' pooling."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm
from sklearn.kernel_ridge import KernelRidge
from toys import toy

from wordpix import Corpus, InputError, load_model, make_model
from wordpix.beyond.kernels import exact_ridge, kernel, landmark_ridge
from wordpix.beyond.namer import share_out
from wordpix.measures.annotation import prediction_score
from wordpix.measures.benchmark import calibration_error, reliability
from wordpix.vision import deep

WORDS = np.array(list("abcdefgh"))
LOOKS = 3 * np.eye(8)


def drawn(pictures, seed=0, noise=1.0):
    """Pictures of three blobs, with the words that they show, and each blob's word."""
    random = np.random.default_rng(seed)
    shown = random.choice(8, (pictures, 3), p=np.arange(8, 0, -1) / 36)
    blobs = LOOKS[shown] + noise * random.normal(size=(pictures, 3, 8))
    return Corpus.from_lists(list(blobs), WORDS[shown].tolist()), shown.ravel()


def regression():
    random = np.random.default_rng(0)
    return random.normal(size=(40, 3)).astype(np.float32), random.normal(size=(40, 2)).astype(np.float32)


def test_leaving_one_out_equals_refitting_without_it():
    rows, targets = regression()
    left_out = exact_ridge(kernel(rows, rows), targets, 0.3)[1]
    refitted = KernelRidge(alpha=0.3, kernel="rbf", gamma=1).fit(rows[1:], targets[1:])
    assert_allclose(left_out[:1], refitted.predict(rows[:1]), atol=1e-4)


def test_landmarks_on_every_row_give_the_exact_fit(monkeypatch):
    monkeypatch.setattr("wordpix.beyond.kernels._JITTER", 0.0)
    rows, targets = regression()
    exact = exact_ridge(kernel(rows, rows), targets, 0.3)
    assert_allclose(landmark_ridge(rows, targets, rows, 0.3), exact, atol=1e-3)


def test_few_landmarks_leave_one_out_too(monkeypatch):
    monkeypatch.setattr("wordpix.beyond.kernels._BLOCK", 16)
    rows, targets = regression()
    left_out = landmark_ridge(rows, targets, rows[5:15], 0.3)[1]
    weights = landmark_ridge(rows[1:], targets[1:], rows[5:15], 0.3)[0]
    assert_allclose(left_out[:1], kernel(rows[:1], rows[5:15]) @ weights, atol=1e-4)


@pytest.mark.parametrize("themes", [40, 4000])  # near copies, which need every landmark whitened; and none
def test_landmarks_in_float32_agree_with_the_normal_equations(themes):
    random = np.random.default_rng(0)
    rows = random.normal(size=(themes, 20))[random.integers(themes, size=4000)] / 4
    rows += 0.002 * random.normal(size=rows.shape)
    targets, likeness = random.normal(size=(4000, 2)), kernel(rows, rows[:100])
    penalty = 0.1 * (likeness[:100] + 1e-3 * np.eye(100))
    expected = np.linalg.solve(likeness.T @ likeness + penalty, likeness.T @ targets)
    rows, targets = rows.astype(np.float32), targets.astype(np.float32)
    found = landmark_ridge(rows, targets, rows[:100], 0.1)[0]
    assert_allclose(likeness @ found, likeness @ expected, atol=1e-3)


@pytest.mark.parametrize("landmarks", [5000, 60])
def test_the_annotator_is_right_and_calibrated(landmarks):
    model = make_model("kernel-annotator", landmarks=landmarks, blob_landmarks=100).fit(drawn(400)[0])
    unseen = drawn(1500, seed=1)[0]
    predicted, actual = model.predict_words(unseen), unseen.word_matrix()
    assert prediction_score(predicted, actual) > 0.8
    assert calibration_error(reliability(predicted, actual)) < 0.02


def test_twenty_pictures_are_enough_to_start():
    model = make_model("kernel-annotator").fit(drawn(20, noise=0.3)[0])
    unseen, shown = drawn(200, seed=1, noise=0.3)
    guesses = np.array(model.vocabulary_)[model.predict_regions(unseen).argmax(axis=1)]
    assert np.mean(guesses == WORDS[shown]) > 0.75


def test_pictures_without_words_teach_the_annotator_nothing():
    corpus, unseen = drawn(60)[0], drawn(9, seed=1)[0]
    blobs = list(corpus.blobs.reshape(60, 3, 8))
    more = Corpus.from_lists(blobs * 2, [corpus.words_of(i) for i in range(60)] + [[]] * 60)
    assert_array_equal(*(make_model("kernel-annotator").fit(c).predict_words(unseen) for c in (corpus, more)))


def test_the_whole_picture_is_used_kept_and_then_required(tmp_path):
    corpus = drawn(100, noise=100)[0]
    described = replace(corpus, picture_features=corpus.word_matrix().astype(np.float32))
    make_model("kernel-annotator").fit(described.take(slice(70))).save(tmp_path / "model")
    model, unseen = load_model(tmp_path / "model"), described.take(slice(70, None))
    assert prediction_score(model.predict_words(unseen), unseen.word_matrix()) > 0.9
    for wrong in (corpus, replace(corpus, picture_features=np.ones((100, 2)))):
        with pytest.raises(InputError, match="8 picture_features"):
            model.predict_words(wrong)


@pytest.mark.parametrize("name", ["region-namer", "word-gaussians"])
def test_regions_are_named_from_keywords_alone(name):
    model = make_model(name).fit(drawn(200, noise=0.7)[0])
    unseen, shown = drawn(200, seed=1, noise=0.7)
    assert np.mean(model.predict_regions(unseen).argmax(axis=1) == shown) > 0.93


def test_a_keyword_that_no_blob_prefers_takes_its_likeliest_blob():
    pairs = np.array([1, 0.001, 1, 0.1]), np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]), np.full(4, 0.5)
    assert_allclose(share_out(*pairs, least=np.zeros(2)), [0.999, 0.001, 1 / 1.1, 0.1 / 1.1], atol=1e-4)
    shares = share_out(*pairs, least=np.full(2, 0.2))
    assert shares[1] < 0.01
    assert shares[3] == pytest.approx(0.4, abs=0.03)


def test_crm_follows_its_formula():
    # These blobs are already standardised, and the prior is (1/3, 2/3).
    train = Corpus.from_lists([[[-1], [-1], [1]], [[1]]], [["sea", "sky"], ["sky"]])
    model = make_model("CRM", variance=1.0, smoothing=3.0).fit(train)
    blobs = np.array([0.5, -0.2])
    left, right = norm.pdf(blobs, -1), norm.pdf(blobs, 1)
    expected = np.prod((2 * left + right) / 3) * np.array([2, 3]) / 5 + np.prod(right) * np.array([1, 3]) / 4
    found = model.predict_words(Corpus.from_lists([blobs[:, None]], [[]]))
    assert_allclose(found[0], expected / expected.sum(), atol=1e-6)


def test_a_shortlist_of_every_picture_is_exact():
    train, unseen = drawn(40)[0], drawn(10, seed=1)[0]
    exact, listed = (make_model("CRM", shortlist=count).fit(train) for count in (None, 1000))
    assert_allclose(listed.predict_words(unseen), exact.predict_words(unseen), atol=1e-5)
    assert_allclose(listed.predict_regions(unseen), exact.predict_regions(unseen), atol=1e-5)


def test_a_short_shortlist_keeps_the_pictures_that_matter(tmp_path, monkeypatch):
    monkeypatch.setattr("wordpix.beyond.relevance._ANCHORS", 100)
    train, unseen = drawn(400)[0], drawn(100, seed=1)[0]
    make_model("CRM", variance=0.5, shortlist=20).fit(train).save(tmp_path / "model")
    exact, listed = (
        model.predict_words(unseen)
        for model in (make_model("CRM", variance=0.5).fit(train), load_model(tmp_path / "model"))
    )
    assert not np.allclose(listed, exact, atol=0.01)
    assert (
        prediction_score(listed, unseen.word_matrix()) > prediction_score(exact, unseen.word_matrix()) - 0.05
    )


def test_patches_are_pooled_by_the_area_that_they_share_with_a_region():
    patches = np.array([[[1.0], [3.0]], [[10.0], [30.0]]])
    labels = np.array([[0, 0, 0], [0, 1, 2]])  # the middle pixels straddle two patches
    assert_allclose(deep.pool(patches, labels, 8), [[(1 + 2 + 3 + 10) / 4], [20], [30]])
    assert_allclose(deep.pool(patches, labels, 1), [[4]])
    assert_allclose(deep.pool(patches, np.zeros((1, 1), int), 8), [[11]])


def test_deep_features_say_what_to_install(monkeypatch):
    monkeypatch.setattr(deep, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install '\.\[deep\]'"):
        deep.require_deep()


def test_the_namer_learns_the_same_however_its_corpus_is_cut(monkeypatch):
    corpus = toy(100)
    monkeypatch.setattr("wordpix.beyond.annotator._PART", 100)
    whole = make_model("region-namer", iterations=3).fit(corpus).predict_regions(corpus)
    monkeypatch.setattr("wordpix.beyond.annotator._PART", 7)
    monkeypatch.setattr("wordpix.beyond.kernels._BLOCK", 16)
    monkeypatch.setattr("wordpix.beyond.namer._KEPT_CELLS", 0)
    cut = make_model("region-namer", iterations=3).fit(corpus).predict_regions(corpus)
    assert_allclose(cut, whole, atol=1e-3)
