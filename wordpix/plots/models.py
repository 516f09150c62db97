"""Drawings of the models: what depends on what, and a fitted tree."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, FancyBboxPatch

from wordpix.models.nodes import NodeModel
from wordpix.models.tree import level_widths
from wordpix.plots.style import as_text, colour

Places = Mapping[str, tuple[float, float]]
_RADIUS = 0.3


def draw_graphical_model(
    ax: Axes, title: str, places: Places, arrows: Sequence[str], plates: Mapping[str, str], seen: str = "b w"
) -> None:
    """`arrows` are pairs of variables, as in "c l"; `plates` give the variables that each repeats."""
    for name, place in places.items():
        ax.add_patch(
            Circle(place, _RADIUS, fc="0.8" if name in seen.split() else "white", ec="black", zorder=2)
        )
        ax.text(*place, f"${name}$", ha="center", va="center", size=12)
    for start, end in ([np.array(places[name]) for name in arrow.split()] for arrow in arrows):
        rim = _RADIUS * (end - start) / np.linalg.norm(end - start)
        arrow = {"arrowstyle": "-|>", "color": "black", "shrinkA": 0, "shrinkB": 0}
        ax.annotate("", tuple(end - rim), tuple(start + rim), arrowprops=arrow)
    for label, names in plates.items():
        inside = np.array([places[name] for name in names.split()])
        corner, size = inside.min(axis=0) - (0.45, 0.7), np.ptp(inside, axis=0) + (0.9, 1.1)
        ax.add_patch(
            FancyBboxPatch(tuple(corner), size[0], size[1], boxstyle="round,pad=0.03", fc="none", ec="0.5")
        )
        ax.text(
            corner[0] + size[0] / 2, corner[1] + 0.05, label, ha="center", va="bottom", size=8, color="0.3"
        )
    ax.set(title=title, aspect="equal")
    ax.autoscale_view()
    ax.set_axis_off()


def plot_tree(model: NodeModel, title: str, depth: int = 5) -> None:
    """The top of a fitted tree, root on the left, with each node's likeliest words."""
    widths = level_widths(model.paths_)
    widths = widths[widths <= 2 ** (depth - 1)][:depth]
    _, ax = plt.subplots(figsize=(11, 1.2 + 0.36 * widths[-1]))
    heights, above = np.array([0.5]), 1
    for level, width in enumerate(widths):
        nodes = np.arange(width)
        parents = heights[nodes % above]
        heights, above = parents + (nodes // above + 0.5) / width - 0.5 / above, width
        for node, height, parent in zip(model.paths_[level], heights, parents, strict=False):
            if level:
                ax.add_line(
                    Line2D([level - 1, level], [parent, height], color=colour(model.name), linewidth=0.7)
                )
            best = np.argsort(-model.word_table_[: len(model.vocabulary_), node])[:3]
            label = ", ".join(as_text(model.vocabulary_[word]) for word in best)
            ax.text(level, height, label, ha="center", va="center", size=9, bbox={"fc": "white", "ec": "0.8"})
    ax.set(xlim=(-0.6, len(widths) - 0.4), ylim=(0, 1), xticks=range(len(widths)), yticks=[])
    ax.set(
        xlabel="level below the root",
        title=f"{model.label or model.name} on {title}: each node's three likeliest words",
    )
    ax.spines["left"].set_visible(False)
