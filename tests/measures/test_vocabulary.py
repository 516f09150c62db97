from dataclasses import replace

import numpy as np
import pytest
from projects import masked, run_notebook, set_parameters
from scipy.spatial.distance import jensenshannon

from wordpix import Corpus
from wordpix.measures import vocabulary
from wordpix.models.base import normalized

SIZES = {"models": {"nodes": 80}, "protocol": {"samples": 1}}


def test_divergences_agree_with_scipys():
    predicted = np.random.default_rng(0).dirichlet(np.full(5, 0.3), size=20)
    slow = [[jensenshannon(u, v, base=2) ** 2 for u in predicted.T] for v in predicted.T]
    np.testing.assert_allclose(vocabulary.word_divergences(predicted), slow, atol=1e-8)


def test_the_nearest_words_are_merged_first():
    places = np.array([0, 10, 1, 12])
    steps = vocabulary.mergings(np.abs(places - places[:, None]))
    assert steps.tolist() == [[0, 1, 2, 3], [0, 1, 0, 2], [0, 1, 0, 1], [0, 0, 0, 0]]


def test_merging_and_sharing_out_by_hand():
    train = Corpus.from_lists([[0]] * 5, [["jet", "plane"], ["plane"], [], ["plane", "owl"], ["owl"]])
    groups = np.array([0, 1, 0])
    merged = vocabulary.merged(train, groups)
    assert [merged.words_of(i) for i in (0, 2, 3)] == [["jet/plane"], [], ["jet/plane", "owl"]]
    assert vocabulary.unmerged(np.array([[1.0, 0]]), groups, train)[0] == pytest.approx([1 / 4, 0, 3 / 4])
    priors = normalized(merged.word_frequencies()), normalized(train.word_frequencies())
    assert vocabulary.unmerged(priors[0][None], groups, train)[0] == pytest.approx(priors[1])
    assert vocabulary.tied(np.array([[0.7, 0.2, 0.1]]), groups, priors[1])[0] == pytest.approx(
        [0.2, 0.2, 0.6]
    )


def test_random_groups_have_the_same_sizes_and_words_about_as_frequent():
    groups, frequencies = np.arange(64) // 2, np.arange(64)
    control = vocabulary.random_merging(groups, frequencies, 0)
    assert (np.bincount(control) == 2).all() and (control != groups).mean() > 0.5
    assert np.abs(control - groups).max() < vocabulary.NEIGHBOURS / 2


def test_a_planted_synonym_takes_half_of_a_words_pictures():
    corpus = masked()
    before, after = corpus.word_matrix(), vocabulary.with_synonyms(corpus, ["b"], 0).word_matrix()
    assert (after[:, 1] ^ after[:, -1] == before[:, 1]).all() and after[:, -1].sum() == before[
        :, 1
    ].sum() // 2


def test_elimination_drops_the_worst_first_and_stops_before_a_loss():
    worth = {"good": 3, "bad": -1, "fair": 1, "awful": -2}
    steps = list(vocabulary.eliminate(lambda kept: sum(map(worth.get, kept)), list(worth)))
    assert steps[1:] == [(["good", "bad", "fair"], 3), (["good", "fair"], 4)]
    assert list(vocabulary.eliminate(lambda kept: -len(kept), ["a", "b"]))[-1][1] == -1


def test_each_branch_takes_the_features_that_tell_its_own_words_apart():
    # Colour tells red from pink, and texture grass from leaves. Either tells the pairs apart.
    actual = np.eye(4)
    both = np.kron(np.eye(2), np.full((2, 2), 0.5))
    colour, texture = (
        np.where(np.arange(4) // 2 == pair, 0.8 * actual + 0.2 * both, both) for pair in (0, 1)
    )
    candidates, groups = np.stack([both, colour, texture]), vocabulary.branches(both, bits=1)
    best = vocabulary.best_for_branches(candidates, actual, groups)
    assert groups.tolist() == [0, 0, 1, 1] and best.tolist() == [1, 2]
    assert vocabulary.by_branches(candidates, groups, best) == pytest.approx(
        0.8 * actual + 0.2 * both, abs=1e-5
    )


def test_auc_counts_ties_as_half_and_needs_both_kinds_of_picture():
    predicted = np.array([[0.9, 0.5, 0.1], [0.5, 0.5, 0.2], [0.5, 0.5, 0.3], [0.1, 0.5, 0.4]])
    actual = np.array([[1, 1, 0], [1, 0, 0], [0, 0, 0], [0, 0, 0]], bool)
    np.testing.assert_array_equal(vocabulary.word_auc(predicted, actual), [3.5 / 4, 0.5, np.nan])


def test_the_notebook_merges_synonyms_and_drops_noise_without_seeing_heldout_pictures(project, capsys):
    corpus = vocabulary.with_synonyms(masked(1600, noise=0.25), ["a"], 0)
    corpus.save(project / "toy.npz")
    set_parameters(project, models=SIZES["models"], protocol={"split": "given"})
    found = run_notebook("31")
    assert "a/a′" in found["groups_found"].index and len(found["groups_found"]) == 1
    assert found["planted"].value.tolist() == [1, 1, 1]
    assert found["kept"].to_dict() == {"other": 1, "noise": 0}
    heldout = found["merging"].query("split == 'heldout' and measure == 'KL'").set_index("option").value
    assert heldout["chosen"] > heldout["none"] - 0.05 > heldout["random"]
    printed = capsys.readouterr().out
    assert "no named group" in printed and "no free text" in printed

    order, test = np.arange(len(corpus)), corpus.parts == "heldout"
    order[test] = order[test][::-1]
    corpus.with_words_of(order).save(project / "toy.npz")
    first, second = found["table"], run_notebook("31")["table"]
    assert first[first.split != "heldout"].equals(second[second.split != "heldout"])
    assert second.query("split == 'heldout' and measure == 'KL'").value.max() < 0.1


def test_the_notebook_on_tokens_says_that_it_has_no_features(project, capsys):
    corpus = masked()
    replace(corpus, blobs=corpus.blobs.argmax(axis=1)).save(project / "toy.npz")
    set_parameters(project, **SIZES)
    assert set(run_notebook("31")["table"].question) == {"planted synonyms", "merging", "words"}
    assert "no features to select" in capsys.readouterr().out
