"""Colour and texture at every pixel of a small copy of the picture.

Pixels meet only +, -, *, / and square roots, in a fixed order, so every processor gives the same bits.
A BLAS product or `np.cbrt` would not.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from operator import iadd

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter1d

from wordpix.compiled import compiled
from wordpix.errors import InputError

WORKING_PIXELS = 128 * 128
LONGEST_SIDE = 512
SIGMAS = (0.7, 1.4, 2.8, 5.6)
ANGLES = (0, 30, 60, 90, 120, 150)  # of the direction of change, from across towards down
COLOURS = ("R", "G", "B", "L", "a", "b", "r", "g", "R+G+B")
FILTERS = (
    *(f"spot {sigma}" for sigma in SIGMAS),
    *(f"{kind} {angle}" for kind in ("edge", "bar") for angle in ANGLES),
)
RGB, LAB, COLOUR, TEXTURE = slice(0, 3), slice(3, 6), slice(0, 9), slice(9, 25)

_REACH = 4  # of a filter, in its deviations
_LEVELS = np.arange(256) / 255
_LINEAR = np.where(_LEVELS > 0.04045, ((_LEVELS + 0.055) / 1.055) ** 2.4, _LEVELS / 12.92).astype(np.float32)
_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]], np.float32)
_XYZ /= _XYZ.sum(axis=1, keepdims=True)  # relative to white
_COS, _SIN = np.cos(np.radians(ANGLES)), np.sin(np.radians(ANGLES))
_EDGES = np.array([_COS, _SIN], np.float32).T
_BARS = np.array([_COS**2, 2 * _COS * _SIN, _SIN**2], np.float32).T


@dataclass(frozen=True)
class Planes:
    values: (
        np.ndarray
    )  # (25, small height, small width) float32: COLOURS, then the size of FILTERS' responses
    rows: np.ndarray  # (height,) the small copy's row under each row of the picture
    columns: np.ndarray

    def enlarge(self, small: np.ndarray) -> np.ndarray:
        return small.take(self.columns, axis=1).take(self.rows, axis=0)


def make_planes(rgb: np.ndarray) -> Planes:
    rgb = np.asarray(rgb)
    if rgb.ndim != 3 or rgb.shape[2] != 3 or rgb.dtype != np.uint8 or not rgb.size:
        raise InputError(f"a picture is a (height, width, 3) array of uint8, not {rgb.shape} of {rgb.dtype}")
    height, width = rgb.shape[:2]
    scale = min(1, (WORKING_PIXELS / (height * width)) ** 0.5, LONGEST_SIDE / max(height, width))
    high, wide = max(1, round(scale * height)), max(1, round(scale * width))
    small = np.asarray(Image.fromarray(rgb).resize((wide, high), Image.Resampling.BOX)).transpose(2, 0, 1)
    values = np.empty((25, high, wide), np.float32)
    values[RGB] = _LEVELS.take(small)
    values[LAB] = _lab(small)
    values[8] = values[RGB].sum(axis=0)
    # One level is added to each channel, so that black has the chromaticity of grey.
    values[6:8] = (values[:2] + 1 / 255) / (values[8] + 3 / 255)
    np.stack(_responses(values[3]), out=values[TEXTURE])
    np.abs(values[TEXTURE], out=values[TEXTURE])
    return Planes(values, _cells(height, high), _cells(width, wide))


def blur(plane: np.ndarray, sigma: float, down: int = 0, across: int = 0) -> np.ndarray:
    """A Gaussian or its derivatives."""
    height, width = plane.shape
    turned, blurred = np.zeros((width, height), np.float32), np.zeros((height, width), np.float32)
    _add_product(_filter(width, sigma, across), int(_REACH * sigma + 0.5), plane.T.copy(), turned)
    _add_product(_filter(height, sigma, down), int(_REACH * sigma + 0.5), turned.T.copy(), blurred)
    return blurred


@compiled
def _add_product(banded: np.ndarray, reach: int, rows: np.ndarray, totals: np.ndarray) -> None:
    for i in range(len(rows)):
        total = totals[i]
        for j in range(max(i - reach, 0), min(i + reach + 1, len(rows))):
            weight, row = banded[i, j], rows[j]
            for x in range(len(row)):
                total[x] += weight * row[x]


def moments(
    values: np.ndarray, rows: np.ndarray, columns: np.ndarray, labels: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and variance, each (count, planes), of `values[:, rows[y], columns[x]]` under each label."""
    sums, squares = np.zeros((count, len(values))), np.zeros((count, len(values)))
    pixels, line = np.zeros((count, 1)), np.empty((values.shape[2], len(values)))
    _add_up(np.ascontiguousarray(values), rows, columns, labels, line, pixels, sums, squares)
    with np.errstate(invalid="ignore"):
        means = sums / pixels
        return means, np.maximum(squares / pixels - means**2, 0)


@compiled
def _add_up(
    values: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    labels: np.ndarray,
    line: np.ndarray,
    pixels: np.ndarray,
    sums: np.ndarray,
    squares: np.ndarray,
) -> None:
    for y in range(len(rows)):
        if y == 0 or rows[y] != rows[y - 1]:
            for column in range(len(line)):
                for plane in range(len(values)):
                    line[column, plane] = values[plane, rows[y], column]
        run = 0
        for x in range(len(columns)):
            run += 1
            label, column = labels[y, x], columns[x]
            if x + 1 < len(columns) and labels[y, x + 1] == label and columns[x + 1] == column:
                continue
            if 0 <= label < len(pixels):
                pixels[label, 0] += run
                for plane in range(len(values)):
                    value = line[column, plane]
                    sums[label, plane] += run * value
                    squares[label, plane] += run * value * value
            run = 0


def _cells(length: int, cells: int) -> np.ndarray:
    return (2 * np.arange(length) + 1) * cells // (2 * length)


def _lab(rgb: np.ndarray) -> np.ndarray:
    xyz = _mixed(_XYZ, _LINEAR.take(rgb))
    x, y, z = np.where(xyz > 0.008856, _cube_root(xyz.clip(0.008856)), 7.787 * xyz + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def _cube_root(values: np.ndarray) -> np.ndarray:
    """By Halley's method, which takes three steps from the fourth root for values from 0.008 to 1."""
    root = np.sqrt(np.sqrt(values))
    for _ in range(3):
        cube = root * root * root
        root += root * (values - cube) / (2 * cube + values)
    return root


def _mixed(weights: np.ndarray, planes: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
    """A weighted sum of `planes` for each row of `weights`."""
    return reduce(iadd, map(np.multiply.outer, weights.T, planes))


def _responses(lightness: np.ndarray) -> list[np.ndarray]:
    """The twelve oriented filters are steered from five derivatives of a Gaussian."""
    blurred = np.array([lightness, *(blur(lightness, sigma) for sigma in SIGMAS)])
    first = [blur(lightness, SIGMAS[0], *order) for order in ((0, 1), (1, 0))]
    second = [blur(lightness, SIGMAS[1], *order) for order in ((0, 2), (1, 1), (2, 0))]
    spots = blurred[:-1] - blurred[1:]
    return [*spots, *_mixed(_EDGES, first), *_mixed(_BARS, second)]


@lru_cache(maxsize=128)
def _filter(length: int, sigma: float, order: int) -> np.ndarray:
    matrix = gaussian_filter1d(np.eye(length), sigma, axis=0, order=order, truncate=_REACH) * sigma**order
    if order:  # truncation leaves a response to plain brightness
        matrix -= np.diag(matrix.sum(axis=1))
    return matrix.round(9).astype(np.float32)
