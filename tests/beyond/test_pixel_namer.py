"""The pixel namer's arithmetic, and what it recovers from planted things."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from projects import masked, run_notebook

from wordpix import Corpus, make_model
from wordpix.beyond import network
from wordpix.beyond.pixel_namer import spread
from wordpix.study.samples import benchmark_folds, set_aside

THINGS = ["bird", "boat", "cat", "cow"]


def things(pictures, seed, background=False, lovely=False):
    """A thing takes two of eight blobs, before one of two backdrops that no keyword names."""
    random = np.random.default_rng(seed)
    shown = random.integers(4, size=pictures)
    kinds = np.where(np.arange(8) < 2, shown[:, None], random.integers(4, 6, size=(pictures, 1)))
    blobs = np.eye(6)[kinds] + 0.1 * random.normal(size=(pictures, 8, 6))
    more = [["background"] * background + ["lovely"] * (lovely and random.random() < 0.5) for _ in shown]
    corpus = Corpus.from_lists(
        list(blobs), [[THINGS[i], *words] for i, words in zip(shown, more, strict=True)]
    )
    return corpus, np.array([*THINGS, "", ""])[kinds.ravel()]


def names(model, corpus):
    return np.array([*model.vocabulary_, ""])[model.name_regions(corpus)]


def test_the_gradients_are_those_of_the_keywords_loss():
    random = np.random.default_rng(0)
    layers = [layer + random.normal(size=layer.shape) / 3 for layer in network.new_layers(3, 4, 3, random)]
    rows, areas, offsets = random.normal(size=(5, 3)), random.random(5), np.array([0, 2, 5])
    present = np.array([[True, False, False], [False, True, True]])

    def loss():
        p, total = network.forward(layers, rows)[1], 0
        for own, has in zip((slice(0, 2), slice(2, 5)), present, strict=True):
            pooled = (areas[own] @ p[own] ** 2) / (areas[own] @ p[own])
            total -= np.log(np.where(has, pooled, 1 - pooled)).sum()
        return total

    found = network.gradients(layers, rows, lambda p: network.keyword_slope(p, areas, offsets, present))
    for layer, gradient in zip(layers, found, strict=True):
        for place in np.ndindex(layer.shape):
            before = loss()
            layer[place] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(gradient[place], abs=1e-4)
            layer[place] -= 1e-7


def test_an_answer_is_shared_only_with_near_blobs_of_like_colour():
    sketch = np.array([[50, 0, 0, 0.1, 0.1]] * 3 + [[90, 0, 0, 0.1, 0.1], [50, 0, 0, 0.9, 0.9]])
    values = np.array([[1.0], [0], [0], [0], [0]])
    assert_allclose(spread(values, sketch, np.ones(5), 0.6).ravel(), [0.6, 0.2, 0.2, 0, 0], atol=1e-6)
    assert_allclose(spread(values, sketch, np.ones(5), 0.0), values)


@pytest.mark.parametrize("background", [False, True])
def test_things_are_named_and_their_backdrop_is_not(background):
    model = make_model("pixel-namer").fit(things(120, 0, background)[0])
    unseen, truth = things(50, 1)
    assert np.mean(names(model, unseen) == np.where(truth == "", "background" * background, truth)) > 0.97


@pytest.mark.parametrize("middle", [0, 1])
def test_where_the_backdrop_tells_the_word_too_the_word_goes_to_the_middle(middle):
    random = np.random.default_rng(0)
    shown, inner = np.arange(60) % 2, np.arange(8) < 4
    kinds = 2 * shown[:, None] + np.where(inner, middle, 1 - middle)
    blobs = np.eye(4)[kinds] + 0.1 * random.normal(size=(60, 8, 4))
    places = np.array([[4, 4], [4, 6], [6, 4], [6, 6], [0, 5], [10, 5], [5, 0], [5, 10]]) * [0.05, 0.1]
    sketch = np.tile(np.c_[50 * inner, np.zeros((8, 2)), places], (60, 1))
    corpus = Corpus.from_lists(list(blobs), [[THINGS[i]] for i in shown], sketch=sketch)
    truth = np.where(inner, np.array(THINGS)[shown, None], "").ravel()
    assert np.mean(names(make_model("pixel-namer").fit(corpus), corpus) == truth) > 0.97


def test_a_word_that_no_picture_shows_takes_no_region():
    unseen, truth = things(50, 1)
    found = names(make_model("pixel-namer").fit(things(200, 0, lovely=True)[0]), unseen)
    assert "lovely" not in found and np.mean(found == truth) > 0.97


def test_a_rare_word_does_not_keep_all_others_from_the_regions():
    corpus = things(200, 0)[0]
    words = [
        [THINGS[i], *["rare"] * (n < 5)] for n, i in enumerate(np.random.default_rng(9).integers(4, size=200))
    ]
    weak = Corpus.from_lists(np.split(corpus.blobs, 200), words)
    assert set(THINGS) & set(names(make_model("pixel-namer", backdrop=False, iterations=0).fit(weak), weak))


def test_notebook_14_scores_no_better_than_guessing_with_shuffled_keywords(project):
    iou = run_notebook("42")["iou"]
    assert min(iou["pixel-namer"], iou["trained on masks"]) > 0.9
    assert max(iou["keywords shuffled"], iou["the commonest keyword"]) < 0.15


def test_notebook_14_ends_early_without_masks(project, capsys):
    things(120, 0)[0].save(project / "toy.npz")
    with pytest.raises(SystemExit):
        run_notebook("42")
    assert "has no masks" in capsys.readouterr().out


def test_masks_do_not_reach_the_fit():
    corpus = masked(60)
    bare = Corpus(corpus.blobs, corpus.blob_offsets, corpus.words, corpus.word_offsets, corpus.vocabulary)
    one, other = (
        make_model("pixel-namer", iterations=1).fit(c).predict_regions(bare) for c in (corpus, bare)
    )
    assert_allclose(one, other, rtol=0, atol=0)


@pytest.mark.parametrize("parts", [None, ["train"] * 40 + ["heldout"] * 10])
def test_the_fifth_that_chooses_constants_is_never_scored(parts):
    corpus = Corpus.from_lists([[0]] * 50, [["a"]] * 50, names=np.arange(50).astype(str), parts=parts)
    aside = set(set_aside(corpus)[1].names)
    folds = [(set(train.names), set(test.names)) for train, test in benchmark_folds(corpus)]
    scored = [name for _, test in folds for name in test]
    assert (len(aside), len(folds), len(scored)) == ((8, 1, 10) if parts else (10, 4, 40))
    assert len(set(scored)) == len(scored) and not aside & set(scored)
    assert not any(train & test for train, test in folds)
