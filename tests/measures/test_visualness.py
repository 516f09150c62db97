from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from wordpix.collections.definition import Definition
from wordpix.collections.flickr8k import captions_of
from wordpix.collections.reading import open_collection
from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.measures.visualness import (
    RegionSelector,
    has_colour,
    mean_selection,
    rank_words,
    selection_shift,
    selector_for,
    twins_of,
)
from wordpix.readers.captions import described_nouns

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


def test_colours_are_named_by_their_ranges():
    named = {
        "red": [(0.8, 0.1, 0.15), (0.8, 0.15, 0.1)],  # on both sides of hue 0
        "yellow": [(0.95, 0.85, 0.1)],
        "green": [(0.35, 0.5, 0.2)],
        "white": [(1.0, 1.0, 1.0)],
        "dark": [(0.0, 0.0, 0.0), (0.1, 0.05, 0.15)],
        "": [(0.5, 0.5, 0.5), (0.8, 0.75, 0.55), (0.45, 0.42, 0.15)],  # grey, sand and olive
    }
    rgb = np.concatenate(list(named.values()))
    truth = np.repeat(list(named), [len(colours) for colours in named.values()])
    for word in filter(None, named):
        assert has_colour(rgb, word).tolist() == (truth == word).tolist()


def test_twins_keep_the_visualness_of_a_setting_and_not_that_of_a_look():
    corpus, random = planted(0, pictures=1600), np.random.default_rng(0)
    words = [corpus.words_of(i) for i in range(len(corpus))]
    words = [said + ["sporty"] * ("wide" in said and random.random() < 0.4) for said in words]
    corpus = Corpus.from_lists(np.split(corpus.blobs, corpus.blob_offsets[1:-1]), words)
    selector = selector_of(corpus)
    null, kept = selector.entropies(None, 30, 100).mean(), {}
    for word in "sporty", "small":
        own = selector.pictures_of(word)
        twins = twins_of(own, corpus.with_vocabulary(set(corpus.vocabulary) - {word}).word_matrix())
        assert len(set(twins) - set(own)) == len(own)
        theirs, ours = (mean_selection(selector.draw(word, 30, 20, one), {}) for one in (twins, own))
        kept[word] = (null - theirs["entropy"]) / (null - ours["entropy"])
    assert kept["sporty"] > 0.9 and abs(kept["small"]) < 0.2


def test_the_mean_selection_is_of_the_last_iteration():
    corpus = Corpus.from_lists([[0, 1, 1], [0, 1, 2], [0, 0, 1], [0, 1, 2]], [[], ["red"], [], ["red"]])
    selector = RegionSelector(corpus, np.eye(3)[corpus.blobs], iterations=2)
    found = mean_selection(selector.draw("red", 2, 3), {"kite": corpus.blobs == 2})
    assert found["kite"] == pytest.approx(25 / 33, rel=1e-5)


def test_principal_components_find_a_word_among_many_noisy_features():
    corpus, random = planted(0), np.random.default_rng(0)
    rows = random.normal(size=(len(corpus.blobs), 30))
    rows[corpus.blobs == 0, 1:] += 2
    rows[:, 0] *= 100
    corpus = replace(corpus, blobs=rows.astype(np.float32))
    z = {}
    for principal in 1, 2:  # the first is the loud feature, which says nothing
        selector = selector_for(corpus, 10, 5, 0, 0, principal)
        ranking = rank_words(selector, selector.entropies(None, 30, 50), 30, 10)
        z[principal] = next(row.z for row in ranking if row.word == "wide")
    assert z[2] < -3 < z[1]


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("A black and white dog catches yellow balls .", "black dog, white dog, yellow ball"),
        ("A girl in red and a hat, under a dark , cloudy sky", "dark sky, cloudy sky"),
        ("The sky is blue", ""),
    ],
)
def test_adjectives_are_paired_with_the_nouns_that_they_describe(text, pairs):
    assert ", ".join(map(" ".join, described_nouns(text))) == pairs


def test_a_caption_file_takes_a_part_of_flickr8k(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDPIX_DATA", str(tmp_path))
    (folder := tmp_path / "flickr8k" / "inner").mkdir(parents=True)
    lines = ["1.jpg#0\tA red ball\n", "2.jpg#0\tA brown dog\n", "2.jpg#1\tA wet dog\n"]
    (folder / "Flickr8k.token.txt").write_text("".join(lines))
    (folder.parent / "part.txt").write_text("".join(lines[1:]))
    for name in "1.jpg", "2.jpg":
        Image.new("RGB", (4, 4)).save(folder / name)
    part = Definition(reader="flickr8k", path="flickr8k/part.txt")
    assert [(p.name, p.words) for p in open_collection(part).pictures] == [("2.jpg", ("brown", "wet"))]
    assert captions_of(part) == {"2.jpg": ["A brown dog", "A wet dog"]}
    assert list(captions_of(Definition(reader="flickr8k"))) == ["1.jpg", "2.jpg"]
    assert captions_of(Definition(reader="scenes")) == {}


def test_the_regions_not_chosen_have_their_own_entropy():
    toy = Corpus.from_lists([[0, 1, 2], [0, 1, 2], [0, 1, 1], [0, 0, 1]], [["red"], ["red"], [], []])
    selector = RegionSelector(toy, np.eye(3)[toy.blobs], iterations=30)
    kite = selector.select(selector.pictures_of("red"))
    assert (kite.entropy, selector.entropy_of_rest(kite)) == pytest.approx((0, 1), abs=1e-3)
