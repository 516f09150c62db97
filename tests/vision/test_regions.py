import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import eigh
from skimage import data, measure

from wordpix import InputError, describe, segment
from wordpix.vision.features import FEATURE_NAMES
from wordpix.vision.painting import label_anchors, mean_colours
from wordpix.vision.planes import make_planes
from wordpix.vision.regions import best_cut, normalized_cuts, second_eigenvector
from wordpix.vision.superpixels import superpixels

PHOTOGRAPH = data.astronaut()[::2, ::2]


def check(rgb, parts=10):
    labels = segment(rgb, parts)
    areas = np.bincount(labels.ravel())
    assert labels.shape == rgb.shape[:2]
    assert len(areas) <= parts and areas.all() and (np.diff(areas) <= 0).all()
    blobs = describe(rgb, labels, parts, list(FEATURE_NAMES))
    assert np.isfinite(blobs).all()
    np.testing.assert_allclose(blobs[:, 0], areas / labels.size, rtol=1e-6)
    return labels


def graph(points):
    return np.exp(-np.abs(np.subtract.outer(points, points)))


def test_the_eigenvector_solves_shi_and_maliks_system():
    affinity = graph(np.random.default_rng(0).normal(size=30))
    degrees = np.diag(affinity.sum(axis=1))
    expected = eigh(degrees - affinity, degrees)[1][:, 1]
    np.testing.assert_allclose(second_eigenvector(affinity), expected * np.sign(expected[0]), atol=1e-6)


def test_the_cut_is_the_best_of_all_on_a_small_graph():
    affinity = graph([0, 3.1, 0.4, 2.5, 0.9, 3.3, 4.0])

    def cost(side):
        cut = affinity[side][:, ~side].sum()
        return cut / affinity[side].sum() + cut / affinity[~side].sum()

    sides = [np.array(side) for side in itertools.product([False, True], repeat=7)][1:-1]
    found, nodes = best_cut(affinity)
    assert found == pytest.approx(min(map(cost, sides)))
    assert set(nodes) in ({0, 2, 4}, {1, 3, 5, 6})


def test_a_graph_that_falls_apart_is_cut_into_its_pieces():
    pieces = np.arange(12) % 3
    together = np.equal.outer(pieces, pieces)
    labels = normalized_cuts(together.astype(float), 3)
    assert (np.equal.outer(labels, labels) == together).all()


def test_superpixels_are_connected():
    patches = superpixels(make_planes(PHOTOGRAPH), 150)
    assert 100 < measure.label(patches + 1, connectivity=1).max() == patches.max() + 1 < 250


def test_coloured_shapes_are_found():
    y, x = np.indices((100, 140))
    truth = np.where((x - 45) ** 2 + (y - 55) ** 2 < 22**2, 2, y < 38)
    colours = np.array([[60, 130, 50], [110, 160, 230], [200, 60, 40]])
    rgb = (colours[truth] + np.random.default_rng(0).normal(0, 5, (100, 140, 3))).astype(np.uint8)
    assert (check(rgb, 3) == truth).mean() > 0.98


def test_texture_alone_divides_a_picture():
    rough = np.indices((80, 140))[1] < 40
    grey = 128 + rough * np.random.default_rng(0).choice([-30, 30], rough.shape)
    assert (check(np.dstack([grey] * 3).astype(np.uint8), 2) == rough).mean() > 0.95


@pytest.mark.parametrize("parts", [1, 10, 20, 48])
def test_a_photograph_gets_as_many_parts_as_asked_and_the_same_each_time(parts):
    labels = check(PHOTOGRAPH, parts)
    assert labels.max() + 1 == parts
    assert (labels == segment(PHOTOGRAPH.copy(), parts)).all()


@pytest.mark.parametrize("shape", [(1, 1), (1, 2), (3, 500), (500, 3), (1, 20_000), (64, 64)])
@pytest.mark.parametrize("level", [0, 255])
def test_flat_and_tiny_pictures(shape, level):
    check(np.full((*shape, 3), level, np.uint8))


def test_twelve_megapixels_give_the_features_of_a_small_copy():
    small = data.coffee()[:300, :400]
    large = small.repeat(10, axis=0).repeat(10, axis=1)
    labels = segment(large)
    assert labels.shape == (3000, 4000)
    means = ["size", "position"]
    np.testing.assert_allclose(
        describe(large, labels, 8, means), describe(small, labels[5::10, 5::10], 8, means), atol=0.005
    )
    np.testing.assert_allclose(
        describe(large, labels), describe(small, labels[5::10, 5::10]), rtol=0.2, atol=0.05
    )


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(st.integers(1, 200), st.integers(1, 200), st.integers(1, 30), st.integers(1, 40), st.integers(0, 99))
def test_any_picture_gets_regions_in_order_of_size(height, width, block, parts, seed):
    coarse = np.random.default_rng(seed).choice(np.array([0, 90, 255], np.uint8), (200, 200, 3))
    check(coarse[np.arange(height) // block][:, np.arange(width) // block], parts)


@pytest.mark.parametrize("rgb", [PHOTOGRAPH / 255, PHOTOGRAPH[..., 0], PHOTOGRAPH[:0]])
def test_other_arrays_are_refused(rgb):
    with pytest.raises(InputError, match="uint8"):
        segment(rgb)


def test_painting():
    labels = np.pad(np.ones((20, 20), int), 5)  # the frame's centre of mass is outside it
    rgb = np.dstack([labels * 100, labels * 0, np.indices(labels.shape)[1] % 2 * 50]).astype(np.uint8)
    assert mean_colours(rgb, labels)[[0, 15], 15].tolist() == [[0, 0, 25], [100, 0, 25]]
    anchors = label_anchors(labels, 8)
    assert labels[tuple(anchors.T)].tolist() == [0, 1]
    assert np.abs(anchors[1] - 14.5).max() < 1
