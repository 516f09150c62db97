"""The options that notebook 16 varies."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from toys import small_model, toy

from wordpix import Corpus, check_model, make_model
from wordpix.beyond.steered import SteeredD, steered
from wordpix.models.hierarchical import Hierarchical


def test_the_papers_start_goes_on_from_each_subset_as_it_was_left(monkeypatch):
    tables, step = [], Hierarchical._step

    def recorded(model, data):
        before = model.word_table_.copy()
        objective = step(model, data)
        tables.append((before, model.word_table_.copy()))
        return objective

    monkeypatch.setattr(Hierarchical, "_step", recorded)
    for start, changes in ("paper", 0), ("ours", 5):
        tables.clear()
        small_model("binary-I-0", iterations=1, start=start).fit(toy(40))
        assert sum((a[1] != b[0]).any() for a, b in zip(tables, tables[1:], strict=False)) == changes


def test_only_our_start_puts_like_pictures_on_one_branch():
    corpus = Corpus.from_lists([[0]] * 200, [["sky" if i % 2 else "sea"] for i in range(200)])
    tables = {
        start: make_model("binary-I-2", levels=1, iterations=0, start_subsets=0, start=start).fit(corpus)
        for start in ("ours", "paper")
    }
    assert tables["ours"].word_table_.max() > 0.95 and tables["paper"].word_table_.max() < 0.65


def test_steering_by_one_word_is_the_exact_posterior():
    random = np.random.default_rng(0)
    nodes, emitted = random.dirichlet(np.ones(4), 3), random.random((1, 4))
    exact = np.zeros((3, 4))
    for chosen in product(range(4), repeat=3):
        exact[range(3), chosen] += nodes[range(3), chosen].prod() * emitted[0, chosen].mean()
    assert_allclose(steered(nodes, emitted, np.ones(1)), exact / exact.sum(axis=1, keepdims=True))


def test_steered_gaussians_move_with_the_words_and_only_with_them():
    corpus, settings = toy(40), {"nodes": 6, "iterations": 1, "start_subsets": 0}
    first, second = (
        [
            kind("linear-D-0", **settings | {"iterations": n}).fit(corpus).blob_table_
            for kind in (Hierarchical, SteeredD)
        ]
        for n in (1, 2)
    )
    assert_allclose(*first, atol=1e-4)  # the first word tables are flat
    assert second[0] != pytest.approx(second[1], abs=1e-3)
    check_model(SteeredD(nodes=12))
