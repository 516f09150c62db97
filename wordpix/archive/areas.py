"""From a word for each region to a word for each pixel, and to joined areas of one word."""

import numpy as np
from scipy.ndimage import distance_transform_edt
from skimage.measure import label

MOST_NAMED, LEAST_NAMED = 12, 0.005  # areas a picture, and an area's share of it


def spread(labels: np.ndarray, values: np.ndarray) -> np.ndarray:
    """(height, width) from a value for each blob. A pixel that is in no blob follows the nearest that is."""
    if (outside := (labels < 0) | (labels >= len(values))).any():
        labels = labels[tuple(distance_transform_edt(outside, return_distances=False, return_indices=True))]
    return values[labels]


def joined_areas(labels: np.ndarray, words: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """Regions that touch and share a word become one area. In `words`, -1 is none.

    Returns the areas' label map, in which 0 is the largest and -1 has no word; and for the first areas,
    which are large enough to bear a name, the blob of each of their pixels.
    """
    blobs = spread(labels, np.arange(len(words)))
    pieces = label(words[blobs], background=-1)
    sizes = np.bincount(pieces.ravel())[1:]
    areas = np.append(-1, np.argsort(np.argsort(-sizes, kind="stable")))[pieces]
    named = min(MOST_NAMED, int(np.sum(sizes >= LEAST_NAMED * labels.size)))
    return areas, [blobs[areas == area] for area in range(named)]
