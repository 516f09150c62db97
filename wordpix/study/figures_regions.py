"""Figures of the cut and of what it keeps."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
from skimage.segmentation import find_boundaries

from wordpix.vision.painting import label_anchors, mean_colours


def outlined(rgb: np.ndarray, labels: np.ndarray, keep: int | None = None) -> np.ndarray:
    """Regions in their mean colour with white borders. Those past `keep` are black."""
    painted = mean_colours(rgb, labels)
    if keep is not None:
        painted[labels >= keep] = 0
    painted[find_boundaries(labels + 1, mode="outer")] = 255
    return painted


def show_panels(panels: Mapping[str, np.ndarray], title: str, columns: int = 4) -> list[plt.Axes]:
    """Pictures side by side. One without colour channels is drawn in grey, white for the highest."""
    rows = -(-len(panels) // columns)
    figure, axes = plt.subplots(rows, columns, figsize=(1.9 * columns, 1.9 * rows + 0.4), squeeze=False)
    for axis in axes.flat:
        axis.set_axis_off()
    for axis, (name, image) in zip(axes.flat, panels.items(), strict=False):
        axis.imshow(image, cmap="gray", interpolation="nearest")
        axis.set_title(name, fontsize=9)
    figure.suptitle(title)
    return list(axes.flat)


def number_regions(axis: plt.Axes, labels: np.ndarray, keep: int) -> None:
    for label, (row, column) in enumerate(label_anchors(labels, keep)):
        box = {"boxstyle": "round,pad=0.12", "facecolor": "white", "linewidth": 0}
        axis.text(column, row, str(label), ha="center", va="center", fontsize=8, bbox=box)
