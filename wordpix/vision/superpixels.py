"""SLIC superpixels (Achanta et al., 2012): k-means on colour and position, searched locally."""

import numpy as np

from wordpix.compiled import compiled
from wordpix.vision.planes import LAB, Planes, blur

SMOOTHING = 0.7
COMPACTNESS = 12.0  # the difference in Lab that counts as much as one step of the grid
ROUNDS = 4


def superpixels(planes: Planes, count: int) -> np.ndarray:
    """About `count` connected patches of the small copy, numbered from 0."""
    lab = np.array([blur(plane, SMOOTHING) for plane in planes.values[LAB]])
    height, width = lab.shape[1:]
    step = max(1, (height * width / count) ** 0.5, max(height, width) / count)
    down, across = max(1, round(height / step)), max(1, round(width / step))
    grid = (np.arange(height) * down // height)[:, None] * across + np.arange(width) * across // width
    clusters = _cluster(lab, grid.astype(np.int32), step)
    pieces, queue = np.full((height, width), -1, np.int32), np.empty((height * width, 2), np.int64)
    _connect(lab, clusters, int(height * width / (down * across) / 4), pieces, queue)
    return pieces


def _cluster(lab: np.ndarray, labels: np.ndarray, step: float) -> np.ndarray:
    weight, reach = np.float32((COMPACTNESS / step) ** 2), int(step) + 1
    for _ in range(ROUNDS):
        sums = np.zeros((labels.max() + 1, 6), np.float32)
        _add_up(lab, labels, sums)
        living = np.flatnonzero(sums[:, 5])
        centres = sums[living, :5] / sums[living, 5:]
        middles = centres[:, 3:].astype(np.int64)
        boxes = np.hstack([np.maximum(middles - reach, 0), np.minimum(middles + reach + 1, labels.shape)])
        # Unsigned positions spare numba its test for negative ones, so the loop is vectorised.
        nearest = np.full(labels.shape, np.inf, np.float32)
        _assign(lab, living, centres, boxes.astype(np.uint64), weight, labels, nearest)
    return labels


# These loops make no arrays and call nothing, either of which would take seconds to compile.
@compiled
def _add_up(lab: np.ndarray, labels: np.ndarray, sums: np.ndarray) -> None:
    """Into (clusters, 6) `sums`: L, a, b, y, x and 1."""
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            label = labels[y, x]
            for i in range(3):
                sums[label, i] += lab[i, y, x]
            sums[label, 3] += y
            sums[label, 4] += x
            sums[label, 5] += 1


@compiled
def _assign(
    lab: np.ndarray,
    living: np.ndarray,
    centres: np.ndarray,
    boxes: np.ndarray,
    weight: float,
    labels: np.ndarray,
    nearest: np.ndarray,
) -> None:
    """Each pixel takes the nearest centre whose box (top, left, bottom, right) it is in."""
    for i in range(len(living)):
        label, light, a, b = living[i], centres[i, 0], centres[i, 1], centres[i, 2]
        cy, cx, left, right = centres[i, 3], centres[i, 4], boxes[i, 1], boxes[i, 3]
        for y in range(boxes[i, 0], boxes[i, 2]):
            for x in range(left, right):
                dy, dx = np.float32(y) - cy, np.float32(x) - cx
                dl, da, db = lab[0, y, x] - light, lab[1, y, x] - a, lab[2, y, x] - b
                distance = weight * (dy * dy + dx * dx) + (dl * dl + da * da + db * db)
                nearer = distance < nearest[y, x]
                labels[y, x] = label if nearer else labels[y, x]
                nearest[y, x] = distance if nearer else nearest[y, x]


@compiled
def _connect(
    lab: np.ndarray, clusters: np.ndarray, smallest: int, pieces: np.ndarray, queue: np.ndarray
) -> None:
    """Number the connected pieces. A scrap joins the earlier piece that it meets at the faintest edge."""
    height, width = clusters.shape
    count = 0
    for pixel in range(height * width):
        top, left = pixel // width, pixel % width
        if pieces[top, left] >= 0:
            continue
        pieces[top, left], queue[0, 0], queue[0, 1] = count, top, left
        done, size, neighbour, faintest = 0, 1, -1, np.inf
        while done < size:
            y, x = queue[done, 0], queue[done, 1]
            done += 1
            for v, u in ((y - 1, x), (y, x - 1), (y, x + 1), (y + 1, x)):
                if not (0 <= v < height and 0 <= u < width):
                    continue
                if pieces[v, u] < 0 and clusters[v, u] == clusters[y, x]:
                    pieces[v, u], queue[size, 0], queue[size, 1] = count, v, u
                    size += 1
                elif size < smallest and 0 <= pieces[v, u] < count:
                    edge = 0.0
                    for i in range(3):
                        step = lab[i, v, u] - lab[i, y, x]
                        edge += step * step
                    if edge < faintest:
                        neighbour, faintest = pieces[v, u], edge
        if size < smallest and neighbour >= 0:
            for i in range(size):
                pieces[queue[i, 0], queue[i, 1]] = neighbour
        else:
            count += 1
