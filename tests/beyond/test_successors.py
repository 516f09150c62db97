"""Corr-LDA against a slow transcription, spatial context against enumeration, and both in the tables."""

from copy import deepcopy
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from projects import run_notebook, set_parameters
from report.test_verdicts import made_up
from scipy.special import digamma, gammaln, softmax, xlogy
from scipy.stats import dirichlet, norm
from toys import small_model, toy, toy_lists

from wordpix import Corpus, InputError, Study, make_model
from wordpix.beyond.propagation import context_of, edges_of
from wordpix.measures.annotation import gains_over_prior
from wordpix.models.base import normalized
from wordpix.models.checks import every_prediction
from wordpix.report.claims import CLAIMS
from wordpix.study.papers import is_later, paper_table

LATER = ["Corr-LDA", "word-gaussians", "spatial-context"]
both_kinds = pytest.mark.parametrize("tokens", [False, True], ids=["features", "tokens"])


def mean_logs(parameters):
    return digamma(parameters) - digamma(parameters.sum())


def prior_and_entropy(prior, posterior):
    """E[log p(x)] - E[log q(x)], both being Dirichlets."""
    expected = gammaln(prior.sum()) - gammaln(prior).sum() + (prior - 1) @ mean_logs(posterior)
    return expected + dirichlet(posterior).entropy()


class SlowCorrLda:
    """The equations of docs/successors.md, an item at a time, from the start of an unfitted model."""

    def __init__(self, start, corpus):
        self.start, self.corpus, self.nodes = start, corpus, range(start.settings.nodes)
        self.alpha, self.words, self.table = deepcopy((start.alpha_, start.word_table_, start.blob_table_))
        self.pictures = list(
            zip(self.bags(corpus), np.split(corpus.words, corpus.word_offsets[1:-1]), strict=True)
        )
        self.gamma = [np.ones(len(self.alpha)) for _ in self.pictures]
        self.links = [np.full((len(words), len(blobs)), 1 / len(blobs)) for blobs, words in self.pictures]

    def bags(self, corpus):
        if corpus.has_tokens:
            return np.split(np.searchsorted(self.start.tokens_, corpus.blobs), corpus.blob_offsets[1:-1])
        return np.split((corpus.blobs - self.start.centre_) @ self.start.axes_, corpus.blob_offsets[1:-1])

    def emitted(self, blob):
        if self.corpus.has_tokens:
            return np.array([mean_logs(self.table[:, k])[blob] for k in self.nodes])
        return norm.logpdf(blob, self.table[0], np.sqrt(self.table[1])).sum(axis=1)

    def said(self, word):
        return np.array([mean_logs(self.words[:, k])[word] for k in self.nodes])

    def expect(self):
        self.phi = []
        for d, (blobs, words) in enumerate(self.pictures):
            logs = [self.emitted(blob) + mean_logs(self.gamma[d]) for blob in blobs]
            for (m, word), n in product(enumerate(words), range(len(blobs))):
                logs[n] += self.links[d][m, n] * self.said(word)
            self.phi.append(phi := softmax(logs, axis=1))
            for m, word in enumerate(words):
                self.links[d][m] = softmax(phi @ self.said(word))
            self.gamma[d] = self.alpha + phi.sum(axis=0)

    def bound(self):
        total = 0.0
        for table in [self.words] + [self.table] * self.corpus.has_tokens:
            prior = np.full(len(table), self.start.settings.smoothing)
            total += sum(prior_and_entropy(prior, column) for column in table.T)
        for (blobs, words), phi, links, gamma in zip(
            self.pictures, self.phi, self.links, self.gamma, strict=True
        ):
            total += prior_and_entropy(self.alpha, gamma) - xlogy(phi, phi).sum() - xlogy(links, links).sum()
            for n, blob in enumerate(blobs):
                total += phi[n] @ (mean_logs(gamma) + self.emitted(blob))
                for m, word in enumerate(words):
                    total += links[m, n] * (phi[n] @ self.said(word) - np.log(len(blobs)))
        return total / len(self.pictures)

    def maximize(self):
        settings, phi = self.start.settings, np.vstack(self.phi)
        self.words = np.full_like(self.words, settings.smoothing)
        for (_, words), own, links in zip(self.pictures, self.phi, self.links, strict=True):
            for m, word in enumerate(words):
                self.words[word] += links[m] @ own
        blobs = np.concatenate([blobs for blobs, _ in self.pictures])
        for k in self.nodes:
            if self.corpus.has_tokens:
                self.table[:, k] = settings.smoothing + np.bincount(blobs, phi[:, k])
            else:
                self.table[0, k] = mean = np.average(blobs, 0, phi[:, k])
                self.table[1, k] = np.average((blobs - mean) ** 2, 0, phi[:, k]).clip(settings.variance_floor)
        wanted = np.mean([mean_logs(gamma) for gamma in self.gamma], axis=0)
        for _ in range(10):
            target, low, high = digamma(self.alpha.sum()) + wanted, 0.05, 1e3
            for _ in range(50):
                self.alpha = (low + high) / 2
                above = digamma(self.alpha) > target
                low, high = np.where(above, low, self.alpha), np.where(above, self.alpha, high)

    def predict(self, blobs):
        emitted = np.array([self.emitted(blob) for blob in blobs])
        phi = softmax(emitted + np.log(self.alpha), axis=1)
        for _ in range(3):
            phi = softmax(emitted + mean_logs(self.alpha + phi.sum(axis=0)), axis=1)
        return phi @ (self.words / self.words.sum(axis=0)).T


@both_kinds
def test_corr_lda_agrees_with_its_equations(tokens, monkeypatch):
    monkeypatch.setattr("wordpix.beyond.corr_lda._CELLS", 2**12)
    blobs, words = toy_lists(20, tokens=tokens)
    corpus, settings = Corpus.from_lists(blobs, [[], *words[1:]]), {"nodes": 4, "variance_floor": 0.1}
    model = small_model("Corr-LDA", **settings).fit(corpus)
    slow, bounds = SlowCorrLda(small_model("Corr-LDA", iterations=0, **settings).fit(corpus), corpus), []
    for _ in model.history_:
        slow.expect()
        bounds.append(slow.bound())
        slow.maximize()
    assert_allclose(model.history_, bounds, rtol=1e-6)
    for found, expected in (
        (model.alpha_, slow.alpha),
        (model.word_table_, slow.words),
        (model.blob_table_, slow.table),
    ):
        assert_allclose(found, expected, atol=1e-5)
    assert_allclose(
        model.predict_regions(corpus), np.vstack([*map(slow.predict, slow.bags(corpus))]), atol=1e-5
    )


@both_kinds
@pytest.mark.parametrize(
    "settings", [{}, {"nodes": 60, "alpha": 0.05, "smoothing": 0.001, "variance_floor": 0.001}]
)
def test_corr_ldas_bound_never_falls(tokens, settings):
    bounds = small_model("Corr-LDA", iterations=60, **settings).fit(toy(60, tokens=tokens, most=6)).history_
    assert np.diff(bounds).min() > -1e-9 and bounds[-1] > bounds[0] + 0.5


def blank(*sizes, **extras):
    return Corpus.from_lists([[0] * size for size in sizes], [[]] * len(sizes), **extras)


def test_edges_are_symmetric_and_stay_in_their_picture():
    near = np.array([[1, 1], [0, -1], [-1, -1], [2, 0], [-1, -1], [1, -1]])
    assert edges_of(blank(2, 1, 3, neighbours=near)).tolist() == [[0, 1], [3, 5], [4, 5]]


def test_without_neighbours_a_pictures_blobs_are_joined():
    assert edges_of(blank(1, 9)).tolist() == [list(pair) for pair in combinations(range(1, 10), 2)]
    assert set(np.bincount(edges_of(blank(30)).ravel())) == {8}


@pytest.mark.parametrize("candidates", [3, 2])
def test_messages_on_a_tree_are_exact(candidates):
    random, parents = np.random.default_rng(0), [4, 5, 5, -1, 3, 4]
    corpus = blank(1, 6, neighbours=np.array([-1, *parents])[:, None])
    chances, table = random.dirichlet(np.ones(3), 7), np.exp(random.normal(size=(3, 3)))
    table *= table.T
    found = normalized(chances * context_of(corpus, chances, table, candidates))
    assert_allclose(found[0], chances[0])
    own, exact = chances[1:], np.zeros((6, 3))
    spoken = np.where(own >= np.sort(own)[:, [-candidates]], own, 0)
    for words, n in product(product(range(3), repeat=6), range(6)):
        weight = np.prod([(own if m == n else spoken)[m, word] for m, word in enumerate(words)])
        pairs = [table[words[m], words[parent]] for m, parent in enumerate(parents) if parent >= 0]
        exact[n, words[n]] += weight * np.prod(pairs)
    assert_allclose(found[1:], normalized(exact), atol=1e-12)
    assert np.abs(found - chances).max() > 0.1


def lookalikes(seed):
    """Sky and sea look the same. One touches the jet and the other the boat, even where all four are."""
    random, words = np.random.default_rng(seed), np.array(["boat", "jet", "sea", "sky"])
    looks = 6.0 * np.array([[1, 0], [0, 1], [0, 0], [0, 0]])
    shown = [[[1, 3], [0, 2], [1, 3, 0, 2], [2, 3]][kind] for kind in random.integers(4, size=150)]
    near = np.concatenate([np.arange(len(things)) ^ 1 for things in shown])[:, None]
    blobs = [looks[things] + random.normal(size=(len(things), 2)) for things in shown]
    return Corpus.from_lists(blobs, [words[things] for things in shown], neighbours=near), np.concatenate(
        shown
    )


def test_a_neighbour_tells_lookalikes_apart():
    (train, _), (unseen, truth) = lookalikes(0), lookalikes(1)
    model = make_model("spatial-context", strength=1.0).fit(train)
    alike = (truth >= 2) & (unseen.blob_counts[unseen.blob_pictures] == 4)
    right = [
        (fitted.name_regions(corpus) == truth)[alike].mean()
        for fitted, corpus in [
            (model, unseen),
            (model, replace(unseen, neighbours=None)),
            (make_model("word-gaussians").fit(train), unseen),
        ]
    ]
    assert right[0] > 0.9 and max(right[1:]) < 0.65


def test_affinities_are_pairs_seen_over_pairs_by_chance():
    corpus = Corpus.from_lists([[[0.0], [1.0]]] * 4, [["a"], ["a"], ["b"], ["a", "b"]])
    model = make_model("spatial-context", iterations=0, smoothing=1.0).fit(corpus)
    seen, ends = np.array([[4.5, 0.5], [0.5, 2.5]]), np.array([5, 3])
    assert_allclose(model.affinities_, (seen + 1) / (np.outer(ends, ends) / 8 + 1))


@pytest.mark.parametrize("corpus", [toy(), lookalikes(0)[0]], ids=["features", "touching"])
def test_zero_strength_is_word_gaussians(corpus):
    without = every_prediction(make_model("word-gaussians").fit(corpus), corpus)
    assert_array_equal(
        every_prediction(make_model("spatial-context", strength=0.0).fit(corpus), corpus), without
    )
    assert not np.allclose(
        every_prediction(make_model("spatial-context").fit(corpus), corpus), without, atol=0.01
    )


@pytest.mark.parametrize("name", ["word-gaussians", "spatial-context"])
def test_a_gaussian_a_word_stays_near_the_prior_when_blobs_say_nothing(name):
    random = np.random.default_rng(0)

    def noise(pictures):
        words = [
            np.flatnonzero(random.random(8) < 0.8 / np.arange(1, 9)).astype(str) for _ in range(pictures)
        ]
        return Corpus.from_lists(list(random.normal(size=(pictures, 4, 20))), words)

    model, unseen = make_model(name).fit(noise(300)), noise(500)
    found = gains_over_prior(model.predict_words(unseen), unseen.word_matrix(), model.prior_, 10)
    assert model.power_ < 0.5 and found["PR"] > -0.015 and found["KL"] > -0.02


def test_a_study_of_tokens_leaves_out_the_models_that_refuse_them(project):
    toy(200, tokens=True).save(project / "toy.npz")
    assert Study("toy").able(LATER) == ["Corr-LDA"]
    with pytest.raises(InputError, match="word-gaussians needs features"):
        make_model("word-gaussians").fit(toy(tokens=True))


def test_the_strongest_context_gives_distributions():
    corpus = toy(200, most=30, apart=1e3)
    every_prediction(make_model("spatial-context", strength=10.0, smoothing=0.01).fit(toy(200)), corpus)


def test_the_study_sizes_them(project):
    study = Study("toy")
    assert (study.new_model("Corr-LDA").settings.nodes, study.new_model("Corr-LDA").settings.iterations) == (
        16,
        4,
    )
    without = dict(study.new_model("word-gaussians").settings)
    assert without.items() <= dict(study.new_model("spatial-context").settings).items()


def test_later_models_change_no_verdict():
    assert all(map(is_later, LATER)) and not any(map(is_later, paper_table(1).method))
    tables = made_up(True)
    more = dict(tables)
    for stem in "annotation", "correspondence":
        rows = tables[stem].query("method == 'discrete-translation'")
        added = [rows.assign(method=name, value=value) for name, value in zip(LATER, (9, -9, 3), strict=True)]
        more[stem] = pd.concat([tables[stem], *added])
    for claim in CLAIMS.values():
        pd.testing.assert_frame_equal(claim(more), claim(tables))


def test_the_notebooks_count_later_models_apart(project, capsys):
    papers = ["discrete-translation", "linear-D-0", "linear-I-0"]
    set_parameters(project, fit={"models": papers + LATER}, protocol={"samples": 1})
    run_notebook("12")
    assert set(run_notebook("15")["scores"].method) > set(LATER)
    printed = capsys.readouterr().out
    assert "The paper's methods, 3 in all" in printed and "Later models, 3 in all" in printed
    assert "Over 3 methods" in printed and "spatial-context beats word-gaussians" in printed
