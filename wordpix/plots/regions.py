"""Pictures, their regions and the regions' words."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from skimage.segmentation import find_boundaries

from wordpix.errors import InputError
from wordpix.plots.style import as_text
from wordpix.vision.album import Picture
from wordpix.vision.painting import label_anchors, mean_colours


def show_regions(rgb: np.ndarray, labels: np.ndarray, words: Sequence[str | None] = ()) -> Figure:
    """The picture with its regions outlined, and `words[i]` on region i. None leaves a region unnamed."""
    rgb, labels = np.asarray(rgb), np.asarray(labels)
    if labels.shape != rgb.shape[:2]:
        raise InputError(f"the labels' shape is {labels.shape}, but the picture's is {rgb.shape[:2]}")
    if isinstance(words, str) or len(words) > labels.max() + 1:
        raise InputError(f"give a list of at most {labels.max() + 1} words: one for each region, from 0")
    figure, ax = plt.subplots(figsize=(4.5, 4.5 * np.clip(len(rgb) / rgb.shape[1], 0.3, 1.5)))
    draw_regions(ax, rgb, labels, words)
    ax.set_axis_off()
    plt.close(figure)  # or a notebook would show it twice
    return figure


def draw_regions(
    ax: plt.Axes,
    rgb: np.ndarray,
    labels: np.ndarray,
    words: Sequence[str | None],
    colours: Sequence[str] = (),
) -> None:
    ax.imshow(rgb, interpolation="nearest")
    ax.imshow(255 * np.dstack([find_boundaries(labels + 1, mode="outer")] * 4), interpolation="antialiased")
    box = {"facecolor": "white", "linewidth": 0, "pad": 1, "alpha": 0.85}
    style: dict = {"size": 8, "ha": "center", "va": "center", "bbox": box, "in_layout": False}
    # A label's height in the picture's pixels: 11 points, on axes that the layout will enlarge by a quarter.
    line = 11 / 1.25 * ax.figure.dpi / 72 * np.divide(labels.shape, ax.bbox.size[::-1]).max()
    for i, (y, x) in sorted(_label_places(labels, words, line).items()):
        ax.text(x, y, as_text(str(words[i])), color=colours[i] if colours else "k", **style)


def _label_places(labels: np.ndarray, words: Sequence[str | None], line: float) -> dict[int, np.ndarray]:
    """For each named region, its point nearest the middle where the word covers no other, if there is one."""
    step = max(1, max(labels.shape) // 100)
    places: dict[int, np.ndarray] = {}
    halves = [line / 2 * np.array([1, 0.45 * len(str(word)) + 0.3]) for word in words]
    anchors = label_anchors(labels, len(words))
    for i in reversed([i for i, word in enumerate(words) if word]):  # the smallest have least choice
        points = np.vstack([anchors[i], step * np.argwhere(labels[::step, ::step] == i)])
        points = np.clip(points, halves[i], labels.shape - halves[i])
        covered = sum((abs(points - at) < halves[i] + halves[j]).all(axis=1) for j, at in places.items())
        places[i] = points[np.argmin(np.hypot(*(points - anchors[i]).T) + labels.size * covered)]
    return places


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


def picture_rows(rows: Mapping[str, Sequence[Picture]], title: str) -> None:
    """A labelled row for each list of synthetic scenes."""
    columns = max(map(len, rows.values()))
    figure, axes = plt.subplots(len(rows), columns, figsize=(6, 0.4 + 0.8 * len(rows)), squeeze=False, dpi=80)
    figure.suptitle(f"{title} (synthetic scenes)")
    for cell in axes.flat:
        cell.set(xticks=[], yticks=[], frame_on=False)
    for cells, (label, pictures) in zip(axes, rows.items(), strict=True):
        cells[0].set_ylabel(label, rotation=0, ha="right", va="center")
        for cell, picture in zip(cells, pictures, strict=False):
            cell.imshow(picture.load())
