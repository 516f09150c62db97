"""The models against answers that come from elsewhere."""

from itertools import product

import numpy as np
import pytest
from nltk.translate import AlignedSent, IBMModel1
from numpy.testing import assert_allclose
from scipy.optimize import linear_sum_assignment
from scipy.special import digamma, gammaln
from sklearn.mixture import GaussianMixture as PeerMixture
from toys import small_model, toy, toy_lists
from transcriptions import Hierarchy, MixtureOfLda, pictures_of

from wordpix import Corpus, InputError, make_model
from wordpix.models import mom_lda
from wordpix.models.dirichlet import expected_logs_and_divergences, fit_dirichlet
from wordpix.models.mixture import GaussianMixture

FAMILY = ["-".join(parts) for parts in product(("linear", "binary"), "IDC", "012")]
SHAPES = [{"levels": 2, "branching": 3}, {"levels": 1, "branching": 3}]


def assert_same_nodes(model, slow):
    assert_allclose(model.blob_table_, slow.blob_table, atol=2e-4)
    assert_allclose(model.word_table_, slow.word_table, atol=2e-4)
    assert_allclose(model.cluster_weights_, slow.p_cluster, atol=2e-4)


@pytest.mark.parametrize(
    ("name", "tokens", "shape"),
    [
        *product(FAMILY, (False, True), [{}]),
        *product(("binary-I-0", "binary-D-2"), [False], SHAPES),
        ("binary-D-2", True, {"levels": 8}),
        *product(["binary-D-0", "linear-C-0"], [False, True], [{"fit_power": 0.5, "predict_power": 0.3}]),
    ],
)
def test_hierarchical_model_follows_the_paper(name, tokens, shape):
    corpus = toy(14, seed=3, tokens=tokens, apart=1.0, most=3)
    settings = {"nodes": 3, "start_subsets": 0} | shape
    start, model = (small_model(name, iterations=n, **settings) for n in (0, 3))
    pictures = pictures_of(start.fit(corpus), corpus)
    # A flat start leaves the matching tied, and either side may break a tie its own way.
    random, begin = np.random.default_rng(0), model._start
    start.word_table_ = random.dirichlet(np.full(len(start.word_table_), 5.0), start.nodes).T.copy()
    if tokens:
        start.blob_table_ = random.dirichlet(np.full(len(start.blob_table_), 5.0), start.nodes).T.copy()

    def uneven_start(*arguments):
        data = begin(*arguments)
        model.word_table_, model.blob_table_ = start.word_table_, start.blob_table_
        return data

    model._start = uneven_start
    slow = Hierarchy(start, pictures)
    assert_allclose(model.fit(corpus).history_, [slow.step() for _ in range(3)], rtol=1e-4)
    assert_same_nodes(model, slow)
    assert_allclose(model.level_weights_, slow.average, atol=2e-4)
    for rule in model.region_rules + model.picture_rules:
        expected = [slow.predict(blobs, rule) for blobs, _ in pictures[:5]]
        assert_allclose(model.predict_words(corpus, rule)[:5], expected, atol=5e-4)


@pytest.mark.parametrize("tokens", [False, True])
def test_mom_lda_follows_the_paper(tokens):
    corpus = toy(14, seed=3, tokens=tokens, apart=1.0, most=3)
    start = small_model("MoM-LDA", iterations=0, clusters=2).fit(corpus)
    slow = MixtureOfLda(start, pictures_of(start, corpus))
    model = small_model("MoM-LDA", clusters=2, tolerance=0.0)
    for _ in model.fit_steps(corpus):
        before = slow.alpha
        bound, mean_logs = slow.step(model.alpha_)
        assert model.history_[-1] == pytest.approx(bound, rel=1e-4)
        assert_allclose(model.alpha_, fit_dirichlet(before, mean_logs), rtol=1e-3)
        assert_same_nodes(model, slow)
    expected = [slow.predict(blobs, mom_lda._PREDICTION_ROUNDS) for blobs, _ in slow.pictures[:5]]
    assert_allclose(model.predict_words(corpus)[:5], expected, atol=5e-4)


def test_dirichlet_terms_agree_with_scipy():
    random = np.random.default_rng(0)
    alpha, counts = 10 ** random.uniform(-1.3, 2, (4, 3)), 10 ** random.uniform(-6, 2, (50, 4, 3))
    gamma = alpha + counts
    logs = digamma(gamma) - digamma(gamma.sum(axis=1, keepdims=True))
    divergence = gammaln(gamma.sum(axis=1)) - gammaln(alpha.sum(axis=0))
    divergence += (gammaln(alpha) - gammaln(gamma) + counts * logs).sum(axis=1)
    found = expected_logs_and_divergences(alpha, counts)
    assert_allclose(found[0], logs, atol=1e-5)
    assert_allclose(found[1], divergence, atol=1e-4)


def test_dirichlet_is_recovered_from_its_mean_logs():
    alpha, fitted = np.array([[0.3], [2.0], [5.0]]), np.ones((3, 1))
    for _ in range(100):
        fitted = fit_dirichlet(fitted, digamma(alpha) - digamma(alpha.sum()))
    assert_allclose(fitted, alpha, rtol=1e-3)


@pytest.mark.parametrize("tokens", [False, True])
@pytest.mark.parametrize(
    "name", [n for n in FAMILY if "-I-" in n] + ["MoM-LDA", "MoM-LDA-shared", "discrete-translation"]
)
def test_objective_never_falls(name, tokens):
    floors = {} if name == "discrete-translation" else {"word_floor": 0.0}
    for seed in range(3):
        model = small_model(name, seed=seed, iterations=30, tolerance=0.0, **floors)
        history = model.fit(toy(150, seed, tokens)).history_
        assert np.diff(history).min() > -1e-4  # float32
        assert history[-1] > history[0]


def test_translation_is_ibm_model_1():
    blobs, words = toy_lists(60, tokens=True)
    # NLTK adds a NULL to every picture, so ours gets a token that is in every picture.
    null = 99
    pairs = [(sorted(set(w)), list(b)) for b, w in zip(blobs, words, strict=True)]
    peer = IBMModel1([AlignedSent(w, b) for w, b in pairs], 6).translation_table
    corpus = Corpus.from_lists([[*b, null] for b in blobs], words)
    model = make_model("discrete-translation", iterations=5).fit(corpus)  # its start is one more
    for token, row in zip(model.tokens_, model.table_, strict=False):
        met = [i for i, word in enumerate(model.vocabulary_) if row[i] > 0]
        expected = [peer[model.vocabulary_[i]][None if token == null else token] for i in met]
        assert_allclose(row[met], expected, atol=1e-9)


def test_gaussian_steps_agree_with_scikit_learn():
    blobs = toy(200).blobs
    standard = (blobs - blobs.mean(axis=0)) / blobs.std(axis=0)
    means, variances = GaussianMixture(4, iterations=0).fit(blobs)._model.blob_table_
    ours = GaussianMixture(4, iterations=5).fit(blobs)
    peer = PeerMixture(4, covariance_type="diag", reg_covar=0, max_iter=5, tol=0, means_init=means)
    peer.set_params(precisions_init=1 / variances, weights_init=np.full(4, 0.25))
    with pytest.warns(match="converge"):
        peer.fit(standard.astype(np.float64))
    # The mixture's one placeholder word weighs as one more blob in 500.
    assert_allclose(ours.weights_, peer.weights_, atol=2e-3)
    assert_allclose(ours._model.blob_table_, [peer.means_, peer.covariances_], atol=2e-3)
    assert_allclose(ours.posteriors(blobs), peer.predict_proba(standard), atol=1e-2)


@pytest.mark.parametrize("name", [name for name in FAMILY if name.startswith("linear")])
def test_three_rules_coincide_on_a_line_and_the_fourth_ignores_the_picture(name):
    corpus = toy()
    model = small_model(name).fit(corpus)
    for rule in ("region-cluster", "doc-vert"):
        assert_allclose(
            model.predict_words(corpus, rule), model.predict_words(corpus, "region-only"), atol=1e-5
        )
    assert np.ptp(model.predict_words(corpus, "ave-vert"), axis=0).max() < 1e-6


def known_model(name):
    """Well separated nodes. Each favours its own 100 words, so a picture rarely draws a word twice."""
    sizes = {"clusters": 2, "factors": 2} if name == "MoM-LDA" else {"nodes": 3, "levels": 2}
    model = make_model(name, iterations=1, **sizes).fit(toy())
    nodes, linear = model.nodes, name.startswith("linear")
    model.centre_, model.axes_ = np.zeros(3), np.eye(3)
    model.blob_table_ = np.stack([6 * np.eye(nodes, 3), np.linspace(0.5, 1.5, nodes * 3).reshape(nodes, 3)])
    model.vocabulary_ = tuple(f"{word:03}" for word in range(400))
    model.word_table_ = np.repeat(np.eye(4, nodes) * 0.8 + 0.05, 100, axis=0) / 100
    model.cluster_weights_ = np.array([1.0] if linear else [0.35, 0.65])
    model.level_weights_ = np.array([[0.2], [0.3], [0.5]] if linear else [[0.4, 0.4], [0.6, 0.6]])
    model.alpha_ = np.array([[1.0, 3.0], [2.0, 1.5]])
    return model


@pytest.mark.parametrize(
    "name", ["binary-I-2", "linear-D-2", "binary-D-2", "linear-C-2", "binary-C-2", "MoM-LDA"]
)
def test_parameters_are_recovered_from_drawn_pictures(name):
    truth = known_model(name)
    # Variational EM is biased on few items, and a match is a guess among many.
    blobs, words = (30, 3) if name == "MoM-LDA" else (2, 2) if "-C-" in name else (5, 3)
    corpus = truth.draw(3000, blobs, words)
    settings = truth.settings.model_dump() | {"iterations": 80, "tolerance": 1e-5}
    fits = [make_model(name, **settings | {"seed": seed}).fit(corpus) for seed in range(4)]
    model = max(fits, key=lambda fit: fit.history_[-1])
    (means, variances), (true_means, true_variances) = model.gaussians(), truth.gaussians()
    order = linear_sum_assignment(((true_means[:, None] - means) ** 2).sum(axis=2))[1]
    assert_allclose(means[order], true_means, atol=0.15)
    assert_allclose(variances[order], true_variances, rtol=0.15)
    assert_allclose(np.sort(model.cluster_weights_), truth.cluster_weights_, atol=0.04)
    found, true = (table.reshape(4, 100, -1).sum(axis=1) for table in (model.word_table_, truth.word_table_))
    found = found[:, order]
    if name == "binary-I-2":  # its words tell only each cluster's mixture of levels
        found, true = ((table[:, truth.paths_] * truth.level_weights_).sum(axis=1) for table in (found, true))
    assert_allclose(found, true, atol=0.08)
    if name == "MoM-LDA":
        assert_allclose(model.alpha_.ravel()[order], truth.alpha_.ravel(), rtol=0.25)
    else:
        assert_allclose(model.node_weights()[order], truth.node_weights(), atol=0.04)


def test_weights_that_belong_to_training_pictures_cannot_generate():
    with pytest.raises(InputError, match="not generative"):
        small_model("linear-D-0").fit(toy()).draw(1)


def test_drawn_tokens_are_the_corpus_tokens():
    corpus = Corpus.from_lists([[10, 20], [20, 30]], [["a"], ["b"]])
    assert set(small_model("binary-I-2").fit(corpus).draw(200).blobs) == {10, 20, 30}


@pytest.mark.parametrize(
    ("name", "chosen", "expected"),
    [("linear-D-0", None, 0.5), ("linear-C-0", None, 1), ("binary-I-2", None, 3), ("binary-I-2", 0.2, 0.2)],
)
def test_nodes_start_at_the_start_variance(name, chosen, expected):
    model = small_model(name, iterations=0, start_subsets=0, start_variance=chosen)
    corpus = toy(14, seed=3)
    _, variances = model.fit(corpus).gaussians()
    np.testing.assert_allclose(variances / corpus.blobs.var(axis=0), expected, rtol=1e-4)
