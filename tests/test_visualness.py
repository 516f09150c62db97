import numpy as np
import pytest

from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.measures.visualness import RegionSelector, rank_words, selection_shift, selector_for

KINDS = 60
RANDOM_SHARES = {"rare": 0.06, "usual": 0.3, "everywhere": 0.9}


def planted(seed, pictures=800):
    """`wide` repaints half of a picture's regions, and `small` one. Others may have those kinds too."""
    random = np.random.default_rng(seed)
    blobs, words = [], []
    for _ in range(pictures):
        kinds = random.integers(KINDS, size=random.integers(6, 13))
        said = [
            word
            for word, share in {"wide": 0.1, "small": 0.1, **RANDOM_SHARES}.items()
            if random.random() < share
        ]
        if "wide" in said:
            kinds[::2] = 0
        if "small" in said:
            kinds[1] = random.integers(1, 4)
        blobs.append(kinds)
        words.append(said)
    return Corpus.from_lists(blobs, words)


def selector_of(corpus):
    return RegionSelector(corpus, np.eye(KINDS)[corpus.blobs])


def test_the_first_iterations_by_hand():
    corpus = Corpus.from_lists([[0, 1, 1], [0, 1, 2], [0, 0, 1], [0, 1, 2]], [[], ["red"], [], ["red"]])
    selector = RegionSelector(corpus, np.eye(3)[corpus.blobs], iterations=2)
    selection = selector.select(selector.pictures_of("red"))
    assert selection.blobs.tolist() == [3, 4, 5, 9, 10, 11]
    second = np.array([4, 4, 25]) / 33
    np.testing.assert_allclose(selection.relevance[:, 3:], [np.array([2, 2, 5]) / 9, second], rtol=1e-5)
    assert selection.entropy == pytest.approx(-second @ np.log2(second), rel=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_planted_words_lead_and_random_ones_stay_at_the_null_however_frequent(seed):
    selector = selector_of(planted(seed))
    ranking = rank_words(selector, selector.entropies(None, 30, 200), 30, 30)
    assert [row.word for row in ranking[:2]] == ["wide", "small"]
    assert ranking[1].z < -3
    assert {row.word for row in ranking if abs(row.z) < 3} == set(RANDOM_SHARES)


def test_a_word_needs_more_pictures_than_a_set_has():
    corpus = planted(0)
    selector, count = selector_of(corpus), int(corpus.word_frequencies().min())
    assert "rare" not in [row.word for row in rank_words(selector, np.array([1.0, 2.0]), count, 2)]


def test_a_words_figures_do_not_depend_on_the_other_words():
    corpus, null = planted(0), np.array([1.0, 2.0])
    (alone,) = rank_words(selector_of(corpus.with_vocabulary(["usual"])), null, 30, 5)
    assert alone in rank_words(selector_of(corpus), null, 30, 5)


def test_intervals_of_random_words_cover_the_nulls_mean():
    random = np.random.default_rng(0)
    blobs = random.integers(KINDS, size=(3000, 8))
    words = [[f"w{w}" for w in np.flatnonzero(random.random(100) < 0.015)] for _ in blobs]
    selector = selector_of(Corpus.from_lists(list(blobs), words))
    null = selector.entropies(None, 20, 500)
    ranking = rank_words(selector, null, 20, 30)
    assert np.mean([row.low < null.mean() < row.high for row in ranking]) > 0.9
    assert np.mean([row.high - row.low for row in ranking]) < 2 * 1.96 * null.std() * 1.1


def test_the_selection_moves_to_the_planted_regions_for_a_visible_word_only():
    corpus = planted(0)
    is_planted = np.isin(corpus.blobs, [1, 2, 3]) * 1.0
    small, usual = (selection_shift(selector_of(corpus), word, is_planted, 20) for word in ("small", "usual"))
    assert small["first"] + 3 * small["change_error"] < small["last"] > 0.8
    assert small["last"] > small["random"] + 3 * small["random_deviation"]
    assert abs(usual["last"] - usual["random"]) < 3 * usual["random_deviation"]


def test_tokens_are_refused():
    with pytest.raises(InputError, match="only tokens"):
        selector_for(planted(0, pictures=10), 20, 5, 0, 0)
