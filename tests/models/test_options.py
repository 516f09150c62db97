"""The hierarchical family's start, NULL word and labelled regions, and the edges of its arithmetic."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from toys import small_model, toy, toy_lists

from wordpix import Corpus, InputError, make_model
from wordpix.models.hierarchical import Hierarchical


def test_the_start_takes_three_steps_on_each_of_five_different_halves(monkeypatch):
    seen, step = [], Hierarchical._step

    def recorded(model, data):
        seen.append(frozenset(np.concatenate([block.pictures for block in data.blocks])))
        return step(model, data)

    monkeypatch.setattr(Hierarchical, "_step", recorded)
    small_model("binary-I-0", iterations=1).fit(toy(40))
    assert [len(pictures) for pictures in seen] == [20] * 15 + [40]
    assert len(set(seen)) == 6


@pytest.mark.parametrize("name", ["linear-D-0", "linear-C-0", "binary-I-2"])
def test_a_few_labels_separate_words_that_always_come_together(name):
    corpus = Corpus.from_lists([[0, 1]] * 20, [["grass", "tiger"]] * 20)
    for first in 0, 1:
        labels = np.r_[[first, 1 - first] * 8, [-1] * 24]
        sizes = {"nodes": 4, "levels": 2, "iterations": 30}
        named = make_model(name, **sizes).fit_labelled(corpus, labels).predict_regions(corpus)[:2]
        assert named.argmax(axis=1).tolist() == [first, 1 - first]
    with pytest.raises(InputError, match="region_words"):
        make_model(name).fit_labelled(corpus, np.full(40, 2))


def test_null_takes_the_regions_that_no_word_names():
    # Token 9 is clutter, in every picture.
    corpus = Corpus.from_lists([[i % 5, 9] for i in range(100)], [[f"word {i % 5}"] for i in range(100)])
    model = make_model("linear-C-2", nodes=30, null_prior=0.3, null_strength=1.0, iterations=30).fit(corpus)
    assert model.null_share_ == pytest.approx(0.5, abs=0.01)
    chances = model.predict_nodes(corpus) @ model.word_table_[-1]
    assert chances[1::2].min() > 0.8 > 0.2 > chances[::2].max()
    firm = make_model("linear-C-2", nodes=30, null_prior=0.3, null_strength=1e6).fit(corpus)
    assert_allclose(firm.word_table_[-1], 0.3, atol=1e-3)
    with pytest.raises(InputError, match="C models"):
        make_model("linear-D-0", null_prior=0.3)


def test_a_region_can_be_named_by_a_cluster_that_its_picture_rules_out():
    blobs = [np.full((3, 1), 10.0 * (i % 2)) + [[-1], [0], [1]] for i in range(20)]
    corpus = Corpus.from_lists(blobs, [["ab"[i % 2]] for i in range(20)])
    model = make_model("binary-I-2", levels=1).fit(corpus)
    # Cluster b is e^-45 as likely as a, but e^75 likelier to emit the last blob.
    odd = Corpus.from_lists([[[1.0], [1.0], [10.0]]], [[]])
    assert model.predict_clusters(odd).min() < 1e-10
    assert model.predict_regions(odd, "region-cluster").argmax(axis=1).tolist() == [0, 0, 1]


@pytest.mark.parametrize("name", ["linear-D-0", "discrete-translation", "MoM-LDA"])
def test_a_feature_that_never_varied_is_ignored(name):
    blobs, words = toy_lists()
    same, other = (
        Corpus.from_lists([np.c_[b, [value] * len(b)] for b in blobs], words) for value in (7, 1e4)
    )
    model = small_model(name).fit(same)
    assert_allclose(model.predict_words(other), model.predict_words(same))


def test_a_large_corpus_is_first_split_by_its_commonest_words(monkeypatch):
    words = [["sky" if i % 2 else "sea", f"rare {i // 2}"] for i in range(20)]
    corpus = Corpus.from_lists([[0]] * 20, words)
    monkeypatch.setattr("wordpix.models.start._CELLS", 2 * len(corpus))
    model = make_model("binary-I-2", levels=1, iterations=0, start_subsets=0).fit(corpus)
    assert sorted(model.node_table(1).words) == ["sea", "sky"]
    assert model.word_table_[-2:].max(axis=0).min() > 10 * model.word_table_[-2:].min(axis=0).max()
