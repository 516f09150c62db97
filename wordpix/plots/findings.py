"""The overview's figures, which set several collections side by side."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.lines import Line2D

from wordpix.plots.style import ACCENT, OTHER, as_text

_VERDICTS = {
    "holds": ("#007a55", "o"),
    "equal within a margin": ("#0072b2", "^"),
    "undecided": ("#888888", "D"),
    "fails": ("#c23b00", "s"),
}
_WARM = "#d55e00"


def plot_verdicts(verdicts: pd.DataFrame, groups: Mapping[str, list[str]]) -> None:
    """A row a claim, under the headings of `groups`, and a column a collection, with a mark for each stop.

    The claims' quantities have no common unit, so each pair is scaled until its far end meets the edge.
    """
    rows = [line for heading, claims in groups.items() for line in (heading, *claims) if line]
    collections = list(verdicts.collection.unique())
    figure, ax = plt.subplots(figsize=(9.2, 1.2 + 0.29 * len(rows)))
    for place, line in enumerate(rows):
        if line not in groups and place % 2:
            ax.axhspan(place - 0.5, place + 0.5, color="#f3f3f3", linewidth=0)
    ax.vlines(range(len(collections)), -0.5, len(rows), color="black", linewidth=0.6)
    for (claim, collection), stops in verdicts.groupby(["claim", "collection"]):
        scale = 0.4 / (stops[["low", "mean", "high"]].abs().max(axis=None) or 1)
        for row in stops.itertuples():
            x = collections.index(collection) + scale * np.array([row.low, row.mean, row.high], float)
            y = rows.index(str(claim)) + (-0.18 if row.stopping == "fixed" else 0.18)
            shade, marker = _VERDICTS[row.verdict]
            face = shade if row.stopping == "fixed" else "white"
            ax.plot(x[::2], [y, y], color=shade, linewidth=1.5)
            ax.plot(x[1], y, marker, color=shade, markerfacecolor=face, markersize=4.5)
    ax.set(xlim=(-0.5, len(collections) - 0.5), ylim=(len(rows) - 0.4, -0.5))
    names = [as_text(name).replace("-", "-\n") for name in collections]
    ax.set_xticks(range(len(collections)), names, size=9)
    ax.set_yticks(range(len(rows)), rows, size=9)
    for label in ax.get_yticklabels():
        if label.get_text() in groups:
            label.set(weight="bold", size=10)
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.spines[:].set_visible(False)
    keys = [Line2D([], [], color=shade, marker=mark, label=name) for name, (shade, mark) in _VERDICTS.items()]
    for name, face in ("fixed stop", "black"), ("validation stop", "white"):
        keys.append(Line2D([], [], color="black", marker="o", markerfacecolor=face, linewidth=0, label=name))
    figure.legend(handles=keys, loc="outside lower right", ncols=3, fontsize=9)


def plot_bits(information: pd.DataFrame) -> None:
    """From information.csv's rows of several collections: Tables I and III, beside their control."""
    _, axes = plt.subplots(1, 2, figsize=(8.5, 1.3 + 0.42 * information.collection.nunique()), sharex=True)
    for ax, (table, name) in zip(axes, {"I": "a whole picture", "III": "one region"}.items(), strict=True):
        rows = information[information.table == table]
        at = np.arange(len(rows))
        ax.barh(at - 0.19, rows.information, 0.38, color=ACCENT, label="true keywords")
        ax.barh(at + 0.19, rows.shuffled_information, 0.38, color="#bbbbbb", label="shuffled keywords")
        ax.axvline(
            rows.paper_information.iloc[0], color="black", linestyle=":", label="the paper, on its data"
        )
        ax.set_yticks(at, rows.collection.map(as_text))
        ax.invert_yaxis()
        ax.set(title=f"What {name} tells about words", xlabel="mutual information (bits)")
    axes[0].legend(loc="lower right", fontsize=9)


def plot_ladders(panels: Mapping[str, pd.DataFrame]) -> None:
    """A bar a row, from its `step`, `value`, `low` and `high`. `features` gives its colour."""
    shades = {"classic": ACCENT, "deep": _WARM, "masks": "#bbbbbb", "none": OTHER}
    labels = {"classic": "colour, texture and shape", "deep": "DINOv2", "masks": "DINOv2, trained on masks"}
    counts = [len(rows) for rows in panels.values()]
    figure, axes = plt.subplots(
        len(panels),
        figsize=(8.5, 0.4 + 0.6 * len(counts) + 0.27 * sum(counts)),
        height_ratios=counts,
        squeeze=False,
    )
    for ax, (title, rows) in zip(axes[:, 0], panels.items(), strict=True):
        at = np.arange(len(rows))
        ax.barh(at, rows.value, color=rows.features.map(shades))
        ax.hlines(at, rows.low, rows.high, color="black")
        for y, row in zip(at, rows.itertuples(), strict=True):
            ax.text(row.high + 0.005, y, f"{row.value:.3f}", va="center", size=9)
        ax.set_yticks(at, rows.step)
        ax.set(
            xlim=(0, 1.1 * max(table.high.max() for table in panels.values())), ylim=(len(rows) - 0.4, -0.6)
        )
        ax.set_title(as_text(title), loc="left")
    keys = [plt.Rectangle((0, 0), 1, 1, color=shades[name], label=label) for name, label in labels.items()]
    figure.legend(handles=keys, loc="outside lower right", ncols=3)


def plot_entropy_curves(curves: pd.DataFrame) -> None:
    """From proxy.csv's rows of one experiment, a line a collection."""
    _, ax = plt.subplots(figsize=(7, 3.2))
    ax.axhline(0, color=OTHER, linewidth=0.8)
    for name, rows in curves.groupby("collection", sort=False):
        (line,) = ax.plot(rows.label_entropy, rows.agreement, "o-", label=as_text(str(name)))
        ax.vlines(rows.label_entropy, rows.low, rows.high, color=line.get_color())
    ax.set(xlabel="label entropy (bits)", ylabel="agreement of the two rankings", ylim=(-1.05, 1.05))
    ax.legend(loc="lower right")
