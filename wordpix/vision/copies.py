"""Which pictures are copies of one another: re-saved, retouched, trimmed, turned, or shot in a burst."""

from collections.abc import Iterator

import numpy as np
import scipy
from PIL import Image

SIDE = 16  # pixels of a thumbnail
ALIKE = 0.8  # the least correlation of two copies' light and dark, less a penalty for their colours
OTHER_COLOURS = 20  # levels of Cb and Cr, at which the penalty takes all the margin
_WAVES, _COLOUR_WAVES = 8, 2  # cosines a side
_NOISE = 0.2  # levels
_WHOLE = (0.0, 1.0)
# What trimming keeps, down and across: the start and the length.
_TRIMS = [((0.05, 0.9),) * 2, ((0.1, 0.8),) * 2, (_WHOLE, (0.125, 0.75)), ((0.125, 0.75), _WHOLE)]
_TRIMS += [((down, 0.92), (across, 0.92)) for down in (0, 0.08) for across in (0, 0.08)]
_BLOCK = 2048


def thumbnail(rgb: np.ndarray) -> np.ndarray:
    """(SIDE, SIDE, 3) uint8, in YCbCr."""
    return np.asarray(Image.fromarray(rgb).resize((SIDE, SIDE), Image.Resampling.HAMMING).convert("YCbCr"))


def copy_groups(thumbnails: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """(pictures,) numbers that each picture in `asked` shares with its copies.

    Two pictures that are not asked about are never compared, so the cost grows linearly with them.
    """
    groups = np.arange(len(thumbnails))
    own, altered = _signatures(thumbnails[asked]), [*_altered(thumbnails[asked]), *_turned(thumbnails[asked])]
    for start in range(0, len(thumbnails), _BLOCK):
        block = thumbnails[start : start + _BLOCK]
        plain, alike = _signatures(block), np.zeros((len(asked), len(block)), bool)
        for first, second in [*((a, plain) for a in (own, *altered)), *((own, a) for a in _altered(block))]:
            alike |= first @ second[:, [*range(second.shape[1] - 2), -1, -2]].T > ALIKE
        rows, columns = np.nonzero(alike)
        links = np.ones(len(rows), bool), (groups[asked[rows]], groups[start + columns])
        graph = scipy.sparse.coo_array(links, (len(groups), len(groups)))
        groups = scipy.sparse.csgraph.connected_components(graph, directed=False)[1][groups]
    return groups


def _altered(thumbnails: np.ndarray) -> Iterator[np.ndarray]:
    yield from (_signatures(thumbnails, *trim) for trim in _TRIMS)
    yield _signatures(np.where([True, False, False], thumbnails, 128))  # in black and white


def _turned(thumbnails: np.ndarray) -> Iterator[np.ndarray]:
    yield _signatures(thumbnails[:, :, ::-1])
    yield from (_signatures(np.rot90(thumbnails, turns, (1, 2))) for turns in (1, 2, 3))


def _signatures(
    thumbnails: np.ndarray, down: tuple[float, float] = _WHOLE, across: tuple[float, float] = _WHOLE
) -> np.ndarray:
    """Rows whose product, once the last two columns of one are exchanged, is their likeness."""
    waves = _cosines(*down) @ (thumbnails.transpose(0, 3, 1, 2) - np.float32(128)) @ _cosines(*across).T
    # Broad bands such as sky over ground are in many pictures, so detail counts for more.
    weights = np.hypot(*np.indices((_WAVES, _WAVES)))
    weights[0] /= 2
    weights[:, 0] /= 2
    light = np.sign(waves[:, 0]) * np.sqrt((np.abs(waves[:, 0]) - _NOISE).clip(0) * weights)
    light[:, 0, 0] = 0.1  # all that a blank picture has
    light /= np.linalg.norm(light, axis=(1, 2), keepdims=True)
    colour = waves[:, 1:, :_COLOUR_WAVES, :_COLOUR_WAVES].reshape(len(waves), -1)
    colour = colour * (1 - ALIKE) ** 0.5 / OTHER_COLOURS
    columns = [light.reshape(len(waves), -1), colour, -np.square(colour).sum(axis=1) / 2, np.ones(len(waves))]
    return np.column_stack(columns).astype(np.float32)


def _cosines(start: float, length: float) -> np.ndarray:
    """(waves, SIDE) the cosine transform of a part of a line."""
    edges = np.clip((np.arange(SIDE + 1) / SIDE - start) / length, 0, 1)
    shares, middles = np.diff(edges), (edges[1:] + edges[:-1]) / 2
    cosines = 2**0.5 * np.cos(np.pi * np.arange(1, _WAVES)[:, None] * middles) * shares
    return np.vstack([shares, cosines - cosines.sum(axis=1, keepdims=True) * shares]).astype(np.float32)
