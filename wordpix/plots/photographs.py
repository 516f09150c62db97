"""The sample photographs, with a word on each region."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from wordpix.collections.sample_photographs import sample_photograph
from wordpix.plots.regions import draw_regions

Named = tuple[pd.DataFrame, Mapping[str, np.ndarray]]  # one model's rows of photographs.csv; the label maps
_LEAST_AREA = 0.01  # that has room for its word


def plot_named(columns: Mapping[str, Named], title: str = "") -> None:
    """A row a photograph, and a column a model."""
    names = list(next(iter(columns.values()))[1])
    size = 3.1 * len(columns), 2.08 * len(names) + 0.7
    figure, grid = plt.subplots(len(names), len(columns), figsize=size, squeeze=False)
    figure.suptitle(title)
    for axes, (heading, named) in zip(grid.T, columns.items(), strict=True):
        axes[0].set_title(heading, size=10)
        for ax, name in zip(axes, names, strict=True):
            _draw(ax, name, named)


def plot_task(name: str, columns: Mapping[str, Named]) -> None:
    """One photograph, and what each model makes of it."""
    _, grid = plt.subplots(1, 1 + len(columns), figsize=(3.1 * (1 + len(columns)), 2.55), squeeze=False)
    first, *others = grid[0]
    first.imshow(sample_photograph(name))
    first.set_title("A new photograph,\nwithout any words", size=10)
    first.set_axis_off()
    for ax, (heading, named) in zip(others, columns.items(), strict=True):
        ax.set_title(heading, size=10)
        _draw(ax, name, named)


def _draw(ax: Axes, name: str, named: Named) -> None:
    table, labels = named[0], named[1][name].astype(int)
    words = table[table.photograph == name].word.fillna("").to_numpy(str)
    labels = np.where(labels < 0, len(words), labels)
    if len(words) > 16:  # too many to label one by one, so those of one word are joined
        words, joined = np.unique([*words, ""], return_inverse=True)
        labels = joined[np.minimum(labels, len(joined) - 1)]
    areas = np.bincount(labels.ravel(), minlength=len(words))[: len(words)] / labels.size
    shown = np.where(areas > _LEAST_AREA, words, "")[: labels.max() + 1]
    draw_regions(ax, sample_photograph(name), labels, shown.tolist())
    ax.set_axis_off()
