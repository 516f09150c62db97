"""How the first paper's four kinds of model link a picture's regions to its words."""

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

from wordpix.plots.style import OTHER, colour

_THINGS = {"sky": "#a9cdf0", "tiger": "#f0a040", "grass": "#8cbf6a"}
_KINDS = {
    "discrete-translation": ("Translation", "Regions are sorted into kinds\nfirst, without the words."),
    "linear-I-0": ("I: independent", "Regions and words draw on\none mix of nodes."),
    "linear-D-0": ("D: dependent", "Words draw on the nodes\nthat the regions took."),
    "linear-C-0": ("C: correspondence", "Each region is paired with\none word, at one node."),
}
_LEFT, _MIDDLE, _RIGHT = 0.0, 1.0, 2.05


def plot_model_kinds() -> None:
    _, axes = plt.subplots(1, len(_KINDS), figsize=(9.4, 2.7))
    for ax, (model, (name, gist)) in zip(axes, _KINDS.items(), strict=True):
        ax.set(xlim=(-0.45, 2.6), ylim=(3.5, -0.85))
        ax.set_axis_off()
        ax.set_title(name, weight="bold", size=10)
        ax.text(_MIDDLE, 3.05, gist, ha="center", va="center", size=9)
        middle = "tokens" if name == "Translation" else "nodes"
        for x, label in (_LEFT, "regions"), (_MIDDLE, middle), (_RIGHT, "words"):
            ax.text(x, -0.6, label, ha="center", size=9, color=OTHER)
        for row, (word, tint) in enumerate(_THINGS.items()):
            ax.plot(_LEFT, row, "s", color=tint, markersize=19)
            ax.plot(_MIDDLE, row, "o", color="white", markeredgecolor="black", markersize=15)
            ax.text(_RIGHT - 0.22, row, word, va="center", style="italic")
        _link(ax, name[0], colour(model))


def _link(ax: Axes, kind: str, shade: str) -> None:
    def arrow(start: tuple[float, float], end: tuple[float, float], **style: object) -> None:
        gap = {"shrinkA": 9, "shrinkB": 10, "arrowstyle": "-|>", "color": shade, "linewidth": 1.2}
        ax.annotate("", end, start, arrowprops=gap | style)

    def frame(x: float, y: float, width: float, height: float) -> None:
        ax.add_patch(plt.Rectangle((x, y), width, height, fill=False, edgecolor=shade, linestyle="--"))

    for row in range(len(_THINGS)):
        region, node, word = (_LEFT, row), (_MIDDLE, row), (_RIGHT - 0.12, row)
        arrow(*((region, node) if kind == "T" else (node, region)))
        arrow(node, word)
        if kind == "C":
            frame(-0.3, row - 0.4, 2.75, 0.8)
    if kind == "I":
        frame(_MIDDLE - 0.25, -0.4, 0.5, 2.8)
    elif kind == "D":
        frame(-0.3, -0.4, _MIDDLE + 0.55, 2.8)
