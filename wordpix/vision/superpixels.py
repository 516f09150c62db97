"""SLIC superpixels (Achanta et al., 2012): k-means on colour and position, searched locally."""

import numba
import numpy as np

from wordpix.vision.planes import LAB, Planes, blur

SMOOTHING = 0.7
COMPACTNESS = 12.0  # the difference in Lab that counts as much as one step of the grid
ROUNDS = 4


def superpixels(planes: Planes, count: int) -> np.ndarray:
    """About `count` connected patches of the small copy, numbered from 0."""
    lab = blur(planes.values[LAB], SMOOTHING)
    height, width = lab.shape[1:]
    step = max(1, (height * width / count) ** 0.5, max(height, width) / count)
    down, across = max(1, round(height / step)), max(1, round(width / step))
    grid = (np.arange(height) * down // height)[:, None] * across + np.arange(width) * across // width
    clusters = _cluster(lab, grid.astype(np.int32), float(step), COMPACTNESS, ROUNDS)
    return _connect(lab, clusters, int(height * width / (down * across) / 4))


@numba.njit(cache=True)
def _cluster(lab: np.ndarray, labels: np.ndarray, step: float, compactness: float, rounds: int) -> np.ndarray:
    height, width = labels.shape
    weight, reach = np.float32((compactness / step) ** 2), int(step) + 1
    for _ in range(rounds):
        sums = np.zeros((labels.max() + 1, 6), np.float32)
        for y in range(height):
            for x in range(width):
                for i, value in enumerate((lab[0, y, x], lab[1, y, x], lab[2, y, x])):
                    sums[labels[y, x], i] += value
                for i, number in enumerate((y, x, 1)):
                    sums[labels[y, x], 3 + i] += number
        nearest = np.full((height, width), np.inf, np.float32)
        for label in np.flatnonzero(sums[:, 5]):
            light, a, b, cy, cx = sums[label, :5] / sums[label, 5]
            left, right = max(0, int(cx) - reach), min(width, int(cx) + reach + 1)
            for y in range(max(0, int(cy) - reach), min(height, int(cy) + reach + 1)):
                # Unsigned positions spare numba its test for negative ones, so the loop is vectorised.
                for x in range(np.uint64(left), np.uint64(right)):
                    distance = weight * ((np.float32(y) - cy) ** 2 + (np.float32(x) - cx) ** 2)
                    distance += (
                        (lab[0, y, x] - light) ** 2 + (lab[1, y, x] - a) ** 2 + (lab[2, y, x] - b) ** 2
                    )
                    labels[y, x] = label if distance < nearest[y, x] else labels[y, x]
                    nearest[y, x] = min(distance, nearest[y, x])
    return labels


@numba.njit(cache=True)
def _connect(lab: np.ndarray, clusters: np.ndarray, smallest: int) -> np.ndarray:
    """Number the connected pieces. A scrap joins the earlier piece that it meets at the faintest edge."""
    height, width = clusters.shape
    pieces = np.full((height, width), -1, np.int32)
    queue = np.empty((height * width, 2), np.int64)
    count = 0
    for top, left in np.ndindex(height, width):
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
                        edge += (lab[i, v, u] - lab[i, y, x]) ** 2
                    if edge < faintest:
                        neighbour, faintest = pieces[v, u], edge
        if size < smallest and neighbour >= 0:
            for i in range(size):
                pieces[queue[i, 0], queue[i, 1]] = neighbour
        else:
            count += 1
    return pieces
