"""Which pictures are copies of one another: re-saved, retouched, trimmed, turned, or shot in a burst.

A coarse likeness picks out pairs, and their detail decides. Every sum is of whole numbers small enough
to be exact in any order, so all processors find the same copies.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy.cluster.hierarchy import DisjointSet

SIDE = 32  # pixels of a thumbnail
ALIKE = 0.75  # the least correlation of two copies' light and dark, less a penalty for their colours
OTHER_COLOURS = 20  # levels of Cb and Cr, at which the penalty takes all the margin
SAME_DETAIL = 0.8  # the least correlation of their detail, once one is trimmed to fit the other
_WAVES, _COLOUR_WAVES, _DETAIL_WAVES = 8, 2, 16  # cosines a side
_NOISE = 0.2  # levels
_LENGTH = 400  # of a signature, in whole numbers
_UNIT = 2**16  # of a cosine, in whole numbers
_STEPS, _MOST_CUT = 64, 10  # a trim cuts so many sixty-fourths off an edge
_MOST_MISSES = 3  # pictures that a picture resembles in vain, after which less similar ones are not tried
_BLOCK = 256

Cut = tuple[int, int]  # steps off the start and the end of a line
_CUTS = list(product(range(_MOST_CUT + 1), range(_MOST_CUT + 1)))


class _Edit(NamedTuple):
    down: Cut = (0, 0)
    across: Cut = (0, 0)
    turns: int = 0
    mirrored: bool = False
    grey: bool = False


_EDITS = [
    *(_Edit(turns=turns, mirrored=mirrored) for turns in range(4) for mirrored in (False, True)),
    *(_Edit((cut, cut), (cut, cut), mirrored=mirrored) for cut in (3, 6) for mirrored in (False, True)),
    *(_Edit(down, across) for down in ((0, 5), (5, 0)) for across in ((0, 5), (5, 0))),
    _Edit(down=(8, 8)),
    _Edit(across=(8, 8)),
    _Edit(grey=True),
]


def thumbnail(rgb: np.ndarray) -> np.ndarray:
    """(SIDE, SIDE, 3) uint8, in YCbCr."""
    return np.asarray(Image.fromarray(rgb).resize((SIDE, SIDE), Image.Resampling.HAMMING).convert("YCbCr"))


def copy_groups(thumbnails: np.ndarray, asked: np.ndarray | None = None) -> np.ndarray:
    """(pictures,) for each, the first of the pictures that are copies of one another.

    Given `asked`, two pictures outside it are never compared, so the cost grows linearly with them.
    """
    everything = np.arange(len(thumbnails))
    asked = everything if asked is None else asked
    groups, misses = DisjointSet(everything.tolist()), Counter[int]()
    for edited, others in ((asked, everything), (np.setdiff1d(everything, asked), asked)):
        for picture, similar, edits in _similar(thumbnails, edited, others):
            for other, edit in zip(similar.tolist(), edits.tolist(), strict=True):
                if misses[picture] == _MOST_MISSES:
                    break
                if groups.connected(picture, other):
                    continue
                if _detail_likeness(thumbnails[picture], _EDITS[edit], thumbnails[other]) > SAME_DETAIL:
                    groups.merge(picture, other)
                else:
                    misses[picture] += 1
    first: dict[int, int] = {}
    return np.array([first.setdefault(groups[picture], picture) for picture in everything.tolist()])


def _similar(
    thumbnails: np.ndarray, edited: np.ndarray, others: np.ndarray
) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """Each of `edited`, the `others` that it resembles, most alike first, and the edit that each takes."""
    plain = np.vstack([_signatures(thumbnails[block], _Edit()) for block in _blocks(others)])
    plain[:, [-2, -1]] = plain[:, [-1, -2]]
    for block in _blocks(edited):
        signatures = np.stack([_signatures(thumbnails[block], edit) for edit in _EDITS], axis=1)
        best = np.hstack([_best_likeness(signatures, part) for part in _blocks(plain)])
        for picture, own, likeness in zip(block.tolist(), signatures, best, strict=True):
            alike = np.flatnonzero(likeness > ALIKE * _LENGTH**2)
            alike = alike[np.argsort(-likeness[alike], kind="stable")]
            yield picture, others[alike], (own @ plain[alike].T).argmax(axis=0)


def _blocks(rows: np.ndarray) -> list[np.ndarray]:
    return [rows[start : start + _BLOCK] for start in range(0, len(rows), _BLOCK)]


def _best_likeness(signatures: np.ndarray, plain: np.ndarray) -> np.ndarray:
    """(pictures, edits, any) and (others, any) to (pictures, others)."""
    products = signatures.reshape(-1, plain.shape[1]) @ plain.T
    return products.reshape(len(signatures), -1, len(plain)).max(axis=1)


def _signatures(thumbnails: np.ndarray, edit: _Edit) -> np.ndarray:
    """Rows whose product, once the last two columns of one are exchanged, is their likeness."""
    waves = _waves(_planes(thumbnails, edit), _cosines(edit.down)[:_WAVES], _cosines(edit.across)[:_WAVES])
    colour = waves[:, 1:, :_COLOUR_WAVES, :_COLOUR_WAVES].reshape(len(waves), -1)
    colour = np.rint(colour * (0 if edit.grey else _LENGTH * np.sqrt(1 - ALIKE) / OTHER_COLOURS))
    penalty = -(np.square(colour).sum(axis=1) // 2)
    return np.column_stack([_pattern(waves[:, 0]), colour, penalty, np.ones(len(waves))]).astype(np.float32)


def _detail_likeness(original: np.ndarray, edit: _Edit, copy: np.ndarray) -> float:
    """From the edit's trim, the edges are moved by turns to where the two fit best."""
    light, cosines = _planes(original, edit)[0], _all_cosines()
    whole, down, across = _cosines((0, 0)), _cosines(edit.down), _cosines(edit.across)
    wanted = _pattern(_waves(_planes(copy, _Edit())[0], whole, whole))

    def likeness(down: np.ndarray, across: np.ndarray) -> np.ndarray:
        return _pattern(_waves(light, down, across)) @ wanted / _LENGTH**2

    for _ in range(2):
        if likeness(down, across) > SAME_DETAIL:
            break
        down = cosines[likeness(cosines, across).argmax()]
        across = cosines[likeness(down, cosines).argmax()]
    return float(likeness(down, across))


def _planes(thumbnails: np.ndarray, edit: _Edit) -> np.ndarray:
    """(..., 3, SIDE, SIDE) about zero, turned and mirrored."""
    planes = np.rot90(np.moveaxis(thumbnails, -1, -3), edit.turns, (-2, -1))
    return np.ascontiguousarray(planes[..., ::-1] if edit.mirrored else planes) - 128.0


def _waves(planes: np.ndarray, down: np.ndarray, across: np.ndarray) -> np.ndarray:
    """The cosine transform, in levels."""
    return down @ planes @ across.swapaxes(-1, -2) / _UNIT**2


def _pattern(waves: np.ndarray) -> np.ndarray:
    """(..., n, n) to (..., n * n) whole numbers, of about `_LENGTH` whatever the brightness and contrast."""
    # Broad bands such as sky over ground are in many pictures, so detail counts for more.
    weights = np.sqrt(np.square(np.indices(waves.shape[-2:])).sum(axis=0))
    weights[0] /= 2
    weights[:, 0] /= 2
    energy = np.rint((np.abs(waves) - _NOISE).clip(0) * weights * 100)
    energy[..., 0, 0] = 1  # all that a blank picture has
    pattern = np.copysign(np.sqrt(energy / energy.sum(axis=(-2, -1), keepdims=True)), waves)
    pattern[..., 0, 0] = np.abs(pattern[..., 0, 0])
    return np.rint(_LENGTH * pattern).reshape(*waves.shape[:-2], -1)


@cache
def _all_cosines() -> np.ndarray:
    return np.array([_cosines(cut) for cut in _CUTS])


@cache
def _cosines(cut: Cut) -> np.ndarray:
    """(waves, SIDE) the cosine transform of what is left of a line, in whole numbers."""
    edges = np.clip((np.arange(SIDE + 1) * _STEPS / SIDE - cut[0]) / (_STEPS - sum(cut)), 0, 1)
    shares, middles = np.diff(edges), (edges[1:] + edges[:-1]) / 2
    cosines = np.sqrt(2) * np.cos(np.pi * np.arange(1, _DETAIL_WAVES)[:, None] * middles) * shares
    return np.rint(_UNIT * np.vstack([shares, cosines - cosines.sum(axis=1, keepdims=True) * shares]))
