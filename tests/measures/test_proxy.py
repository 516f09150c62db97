"""Label entropy, the scenes' dial, and notebook 32 on collections with planted answers."""

import hashlib
from collections import Counter
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from projects import masked, run_notebook, set_parameters

from wordpix import Corpus, InputError
from wordpix.collections.definition import Definition
from wordpix.collections.reading import open_collection
from wordpix.collections.scenes import CASTS, THEMES, scene_album
from wordpix.collections.scenes_drawing import NOUNS
from wordpix.measures.proxy import agreement, agreement_interval, label_entropy, matched_thirds, surprise

FEW_DRAWS = ("range(8)", "range(1)")


def of_words(words):
    return Corpus.from_lists([[0]] * len(words), words, names=np.arange(len(words)))


def random_words(pictures):
    random = np.random.default_rng(0)
    return [sorted(set(random.choice(list("abcdefg"), random.integers(6)))) for _ in range(pictures)]


def test_label_entropy_agrees_with_counting_every_pair():
    words, pairs, firsts = random_words(60), Counter(), Counter()
    for own in (list(permutations(picture, 2)) for picture in words):
        for first, second in own:
            pairs[first, second] += 1 / len(own)
            firsts[first] += 1 / len(own)
    slow = -sum(n * np.log2(n / firsts[first]) for (first, _), n in pairs.items()) / pairs.total()
    assert label_entropy(of_words(words)) == pytest.approx(slow)
    assert np.isnan(label_entropy(of_words([["a"], ["b"], []])))


def test_surprise_is_judged_by_the_known_pictures_alone():
    corpus = of_words([["a", "b"]] * 6 + [["a", "c"]] * 6 + [["c"]])
    found = surprise(corpus, known=corpus.take(slice(6)))
    assert found[0] == pytest.approx(-np.log2((3 + 1 / 3) / 4))
    assert found[6] == pytest.approx((np.log2(12) + np.log2(3)) / 2) and np.isnan(found[12])


def test_thirds_are_disjoint_matched_and_in_order_of_entropy():
    corpus = of_words(random_words(200))
    thirds = matched_thirds(corpus, surprise(corpus, corpus))
    names = np.concatenate([third.names for third in thirds])
    assert len(set(names)) == len(names) > 0.9 * sum(corpus.word_counts > 1)
    counts = [sorted(third.word_counts) for third in thirds]
    assert counts[0] == counts[1] == counts[2] and counts[0][0] == 2
    values = surprise(corpus, corpus)
    assert values[thirds[0].names].mean() < values[thirds[1].names].mean() < values[thirds[2].names].mean()
    assert label_entropy(thirds[0]) < label_entropy(thirds[2])


def test_agreement_is_by_rank_and_its_interval_stays_in_range():
    assert agreement([1, 2, 30], [1, 3, 2]) == pytest.approx(0.5)
    assert np.isnan(agreement([0.3, 0.1 + 0.2, 0.3], [1, 2, 3]))
    mean, low, high = agreement_interval([0.9, 1.0, 0.8], 1 / 3)
    assert (mean, low, high) == pytest.approx((0.9, 0.9 - 4.303 * 0.1 * (2 / 3) ** 0.5, 1), abs=1e-3)


def test_without_the_dial_the_scenes_are_the_released_ones():
    pictures = open_collection(Definition(reader="scenes", pictures=200)).pictures
    scenes = [(p.name, p.words, p.group, [tuple(layer) for layer in p.load.args[0]]) for p in pictures]
    assert hashlib.sha256(repr(scenes).encode()).hexdigest().startswith("36ac28d6eec4c8ba")


def test_the_dial_lowers_the_entropy_and_keeps_the_vocabulary():
    albums = [open_collection(Definition(reader="scenes", pictures=400, togetherness=t)) for t in (0, 0.5, 1)]
    corpora = [of_words([picture.words for picture in album.pictures]) for album in albums]
    assert (np.diff([label_entropy(corpus) for corpus in corpora]) < -0.1).all()
    assert corpora[0].vocabulary == corpora[2].vocabulary
    for picture in albums[2].pictures:
        assert set(picture.words) & set(NOUNS) <= set(CASTS[picture.group].split())
    for theme, cast in CASTS.items():
        assert all(noun in THEMES[theme][min(place, 3)].split() for place, noun in enumerate(cast.split()))


def test_scenes_share_a_stamp_only_if_they_share_their_pixels():
    looks = {}
    for picture in (
        p for seed, t in ((0, 0), (0, 0.5), (0, 1), (1, 0)) for p in scene_album(8, seed, t).pictures
    ):
        looks.setdefault(picture.stamp, set()).add(picture.load().tobytes())
    assert {len(found) for found in looks.values()} == {1} and len(looks) <= 24


@pytest.mark.parametrize("block", [{"togetherness": 1.5}, {"reader": "saiapr", "togetherness": 0.5}])
def test_the_dial_is_a_share_and_only_for_scenes(block):
    with pytest.raises(InputError, match="togetherness"):
        Definition.checked({"reader": "scenes"} | block, "collections.mine")


def test_the_notebook_scores_each_third_and_can_change_the_test_pictures_alone(project):
    masked(noise=0.4).save(project / "toy.npz")
    three = ("nodes = max(", 'models = ["linear-I-0", "linear-D-0", "linear-I-2"]\nnodes = max(')
    found = run_notebook("32", edits=[FEW_DRAWS, three])
    curve, points = found["curve"].set_index(["experiment", "point"]), found["points"]
    assert len(curve) == 6 and curve.label_entropy["training and test"].is_monotonic_increasing
    # linear-I-2 cannot learn, so both scores put it last.
    assert curve.agreement.mean() > 0.4 and (curve.low <= curve.agreement).all()
    alone = points["test alone", "low"][0]
    assert alone.train is points["training and test", "middle"][0].train
    assert alone.heldout is points["training and test", "low"][0].heldout
    assert found["right"]["mean"]["linear-D-0", 0] < 0.6 < 0.9 < found["right"]["mean"]["linear-D-0", 4]


@pytest.mark.filterwarnings("ignore:the protocol leaves little", "ignore:keywords and mask words")
@pytest.mark.parametrize(
    ("corpus", "cause"),
    [
        (replace(masked(), truth=None, truth_vocabulary=()), "no masks"),
        (replace(masked(), truth_vocabulary=tuple("MNOPQRSTUVWX")), "Too few"),
        (masked(30), "Too few"),
        (masked().with_vocabulary(["a", "b"]), "Too few"),
    ],
)
def test_the_notebook_says_why_it_cannot_measure(project, capsys, corpus, cause):
    corpus.save(project / "toy.npz")
    set_parameters(project, protocol={"samples": 1})
    curve = run_notebook("32", edits=[FEW_DRAWS])["curve"]
    assert curve.empty and {"label_entropy", "agreement"} <= set(curve) and cause in capsys.readouterr().out
