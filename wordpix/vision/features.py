"""The features that make a region a blob (section 2 of the first paper)."""

from collections.abc import Sequence

import numpy as np

from wordpix.compiled import compiled
from wordpix.errors import InputError
from wordpix.vision.planes import COLOUR, COLOURS, FILTERS, LAB, TEXTURE, Planes, make_planes, moments

DEFAULT_FEATURES = ("size", "position", "colour", "texture", "shape")
FEATURE_NAMES = {
    "size": ["area"],
    "position": ["x", "y"],
    "colour": [f"{kind} {colour}" for kind in ("mean", "deviation") for colour in COLOURS],
    "texture": list(FILTERS),
    "shape": ["area / perimeter²", "moment of inertia", "area / hull"],
    "texture_variance": [f"variance {name}" for name in FILTERS],
    "context": [f"{colour} {side}" for side in ("above", "below", "left", "right") for colour in "Lab"],
}
CONTEXT_REACH = 0.04  # of the picture's side


def describe(
    rgb: np.ndarray, labels: np.ndarray, keep: int | None = 8, features: Sequence[str] = DEFAULT_FEATURES
) -> np.ndarray:
    """(regions, features) float32 for only the first `keep` labels: 8 by default, and all with `keep=None`.

    Row i describes label i. `labels` is any (height, width) map numbered from 0 without gaps, such as
    SLIC's with `start_label=0`. Negative labels are passed over. `segment` numbers its regions from the
    largest, so that the default keeps the 8 largest, as the paper does.
    """
    return describe_planes(make_planes(rgb), labels, keep, features)


def feature_names(features: Sequence[str] = DEFAULT_FEATURES) -> list[str]:
    """The columns of `describe`."""
    if not features or not set(features) <= set(FEATURE_NAMES):
        raise InputError(f"features must be a list of some of {', '.join(FEATURE_NAMES)}, not {features!r}")
    return [name for group in features for name in FEATURE_NAMES[group]]


def kept_regions(labels: np.ndarray, keep: int | None) -> int:
    regions = int(labels.max()) + 1
    return regions if keep is None else min(keep, regions)


def describe_planes(
    planes: Planes, labels: np.ndarray, keep: int | None, features: Sequence[str]
) -> np.ndarray:
    feature_names(features)
    labels, shape = np.asarray(labels), (len(planes.rows), len(planes.columns))
    if labels.shape != shape or labels.dtype.kind not in "iub":
        raise InputError(f"labels must be {shape} integers, not {labels.shape} of {labels.dtype}")
    if (count := kept_regions(labels, keep)) < 1:
        raise InputError("there is no region to describe: keep must be at least 1, and labels start at 0")
    labels = np.ascontiguousarray(labels, np.int32)
    sums, spans = _outlines(labels, count)
    area, x, y, squares, perimeter = sums.T
    if not area.all():
        raise InputError(
            f"no pixel has label {area.argmin()}: number the regions from 0 without gaps "
            "(for SLIC, start_label=0)"
        )
    x, y = x / area, y / area
    inertia = (squares / area - x**2 - y**2) / area
    means, variances = moments(planes.values, planes.rows, planes.columns, labels, count)
    groups = {
        "size": [area / labels.size],
        "position": [x / shape[1], y / shape[0]],
        "colour": [means[:, COLOUR], np.sqrt(variances[:, COLOUR])],
        "texture": [means[:, TEXTURE]],
        "shape": [area / perimeter**2, inertia, area / [_hull_area(span) for span in spans]],
        "texture_variance": [variances[:, TEXTURE]],
    }
    if "context" in features:
        groups["context"] = [_context(planes, labels, means[:, LAB])]
    return np.column_stack([column for group in features for column in groups[group]]).astype(np.float32)


def _context(planes: Planes, labels: np.ndarray, own: np.ndarray) -> np.ndarray:
    """The mean Lab of a band on each side of the region, or its own where the picture ends there."""
    down, across = (max(1, round(CONTEXT_REACH * side)) for side in labels.shape)
    sides = []
    for dy, dx in ((down, 0), (-down, 0), (0, across), (0, -across)):
        band = _beside(labels, dy, dx)
        means, _ = moments(planes.values[LAB], planes.rows, planes.columns, band, len(own))
        sides.append(np.where(np.isnan(means), own, means))
    return np.hstack(sides)


def _beside(labels: np.ndarray, dy: int, dx: int) -> np.ndarray:
    """The label that lies (dy, dx) from each pixel, or -1 if it is the pixel's own."""
    (height, width), y, x = labels.shape, abs(dy), abs(dx)
    padded = np.pad(labels, [(y, y), (x, x)], constant_values=-1)
    band = padded[y + dy : y + dy + height, x + dx : x + dx + width]
    return np.where(band == labels, -1, band)


def _outlines(labels: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Pixels are unit squares, so that enlarging a label map changes no shape.

    Returns (count, 5): the integrals of 1, x, y and x² + y², and the perimeter;
    and (count, 2, height + 1): the largest -x and x on each line between rows.
    """
    sums, spans = np.zeros((count, 5)), np.full((count, 2, len(labels) + 1), -np.inf)
    _add_up_runs(labels, sums, spans)
    return sums, spans


@compiled
def _add_up_runs(labels: np.ndarray, sums: np.ndarray, spans: np.ndarray) -> None:
    height, width = labels.shape
    for y in range(height):
        start, shared = 0, 0
        for x in range(width):
            label = labels[y, x]
            shared += y > 0 and labels[y - 1, x] == label
            if x + 1 < width and labels[y, x + 1] == label:
                continue
            if 0 <= label < len(sums):
                run, cx, cy = x + 1.0 - start, (start + x + 1) / 2, y + 0.5
                squares = run * (cx * cx + cy * cy + (run * run + 1) / 12)
                integrals = run, run * cx, run * cy, squares, 2 + 2 * (run - shared)
                for i in range(5):
                    sums[label, i] += integrals[i]
                for line in range(y, y + 2):
                    if -start > spans[label, 0, line]:
                        spans[label, 0, line] = -start
                    if x + 1 > spans[label, 1, line]:
                        spans[label, 1, line] = x + 1
            start, shared = x + 1, 0


def _hull_area(spans: np.ndarray) -> float:
    return _under_envelopes(spans, np.empty(spans.shape[1], np.int64))


@compiled
def _under_envelopes(spans: np.ndarray, chain: np.ndarray) -> float:
    """The area under the concave envelope of each side, by the monotone chain."""
    area = 0.0
    for side in range(2):
        x, size = spans[side], 0
        for c in range(len(x)):
            if x[c] == -np.inf:
                continue
            while size > 1:
                a, b = chain[size - 2], chain[size - 1]
                if (x[b] - x[a]) * (c - a) > (x[c] - x[a]) * (b - a):
                    break
                size -= 1
            chain[size] = c
            size += 1
        for i in range(1, size):
            area += (chain[i] - chain[i - 1]) * (x[chain[i]] + x[chain[i - 1]]) / 2
    return area
