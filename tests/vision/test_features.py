import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from scipy.spatial import ConvexHull
from skimage import color, data

from wordpix import InputError, describe
from wordpix.vision.features import FEATURE_NAMES, feature_names

ALL = list(FEATURE_NAMES)
PHOTOGRAPH = data.coffee()[::5, ::5]  # small enough to be used as it is
Y, X = np.indices(PHOTOGRAPH.shape[:2])


def named(rgb, labels, label=0):
    return dict(zip(feature_names(ALL), describe(rgb, labels, label + 1, ALL)[label], strict=True))


def shape_of(inside):
    return named(np.zeros((*inside.shape, 3), np.uint8), inside, 1)


def test_forty_features_of_eight_regions_by_default():
    assert describe(PHOTOGRAPH, X // 10).shape == (8, 40) == (8, len(feature_names()))
    assert describe(PHOTOGRAPH, X // 60, features=ALL).shape == (2, 68)


def test_a_rectangle():
    found = shape_of((Y >= 10) & (Y < 30) & (X >= 60) & (X < 100))
    expected = {"area": 800 / 9600, "x": 80 / 120, "y": 20 / 80, "area / hull": 1}
    expected |= {"area / perimeter²": 800 / 120**2, "moment of inertia": (20**2 + 40**2) / 12 / 800}
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_a_disc_and_a_ring():
    radius = np.hypot(*(np.indices((600, 600)) - 299.5))
    disc, ring = shape_of(radius < 280), shape_of((radius < 280) & (radius > 140))
    assert disc["moment of inertia"] == pytest.approx(1 / (2 * np.pi), rel=1e-3)
    assert disc["area / perimeter²"] == pytest.approx(np.pi / 64, rel=1e-3)  # along pixels' edges it is 8r
    assert ring["area / perimeter²"] == pytest.approx(0.75 * np.pi / 144, rel=1e-3)
    assert ring["area / hull"] == pytest.approx(0.75, abs=0.005)


@pytest.mark.parametrize("seed", range(10))
def test_the_hull_of_scattered_pixels_is_qhulls(seed):
    inside = np.random.default_rng(seed).random((15, 20)) < 0.03
    corners = (np.argwhere(inside)[:, None] + [[0, 0], [0, 1], [1, 0], [1, 1]]).reshape(-1, 2)
    assert shape_of(inside)["area / hull"] == pytest.approx(inside.sum() / ConvexHull(corners).volume)


def test_colours_are_those_of_numpy_and_scikit_image():
    labels = (X // 7 + Y // 5) % 3
    rgb = PHOTOGRAPH / 255
    total = rgb.sum(axis=2, keepdims=True)
    planes = np.dstack([rgb, color.rgb2lab(rgb), (rgb[..., :2] + 1 / 255) / (total + 3 / 255), total])
    expected = [[*planes[labels == i].mean(axis=0), *planes[labels == i].std(axis=0)] for i in range(3)]
    np.testing.assert_allclose(describe(PHOTOGRAPH, labels, features=["colour"]), expected, rtol=1e-3)


def test_texture_is_that_of_scipys_filters():
    lightness = color.rgb2lab(PHOTOGRAPH)[..., 0]
    found = named(PHOTOGRAPH, X // 50)
    down, across = (0.7 * gaussian_filter(lightness, 0.7, order) for order in ((1, 0), (0, 1)))
    responses = {
        "spot 2.8": gaussian_filter(lightness, 1.4) - gaussian_filter(lightness, 2.8),
        "edge 30": 0.75**0.5 * across + 0.5 * down,
        "bar 90": 1.4**2 * gaussian_filter(lightness, 1.4, (2, 0), truncate=8),
    }
    for name, response in responses.items():
        assert found[name] == pytest.approx(np.abs(response[X < 50]).mean(), rel=2e-3)
        assert found[f"variance {name}"] == pytest.approx(np.abs(response[X < 50]).var(), rel=2e-3)


@pytest.mark.parametrize("angle", range(0, 180, 30))
def test_stripes_excite_the_filters_of_their_angle(angle):
    wave = 128 + 60 * np.sin(0.7 * (X * np.cos(np.radians(angle)) + Y * np.sin(np.radians(angle))))
    found = named(np.dstack([wave] * 3).astype(np.uint8), 0 * X)
    for kind in ("edge", "bar"):
        assert max(range(0, 180, 30), key=lambda other: found[f"{kind} {other}"]) == angle


def test_a_flat_picture_has_no_texture():
    flat = np.full_like(PHOTOGRAPH, 200)
    assert np.abs(describe(flat, X // 50, features=["texture", "texture_variance"])).max() < 1e-3


def test_context_is_the_colour_beside_the_region():
    labels = np.kron([[0, 1, 0], [2, 3, 4], [0, 5, 0]], np.ones((30, 30), int))
    colours = np.random.default_rng(0).integers(0, 256, (6, 3), np.uint8)
    context = describe(colours[labels], labels, features=["context"]).reshape(6, 4, 3)
    lab = color.rgb2lab(colours)
    np.testing.assert_allclose(context[3], lab[[1, 5, 2, 4]], atol=0.05)
    np.testing.assert_allclose(context[1], lab[[1, 3, 0, 0]], atol=0.05)  # nothing is above it


def test_row_i_describes_label_i_however_small():
    rgb = data.coffee()
    labels = np.indices(rgb.shape[:2])[1] // 300 + 1
    labels[201, 333] = 0
    blobs = describe(rgb, labels)
    assert blobs[0, 0] == pytest.approx(1 / labels.size)
    assert (describe(rgb, 2 - labels) == blobs[::-1]).all()
    assert (describe(rgb, labels - 1) == blobs[1:]).all()


@pytest.mark.parametrize(
    "labels, options, cause",
    [
        (X[:5], {}, "labels must be"),
        (X / 2, {}, "integers"),
        (X + 1, {}, "no pixel has label 0"),
        (X, {"keep": 0}, "keep"),
        (X, {"features": ["color"]}, "colour"),
    ],
)
def test_mistakes_are_named(labels, options, cause):
    with pytest.raises(InputError, match=cause):
        describe(PHOTOGRAPH, labels, **options)
