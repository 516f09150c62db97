"""The figures of notebook 32."""

from itertools import cycle
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes

from wordpix.plots.style import ACCENT, DASHES, OTHER, as_text, colour


def plot_agreement(curve: pd.DataFrame, title: str) -> None:
    """`curve` has the columns of proxy.csv. Each experiment gets a panel."""
    count = curve.experiment.nunique()
    figure, axes = plt.subplots(1, count, figsize=(4 + 2.5 * count, 3.8), sharey=True, squeeze=False)
    figure.suptitle(f"{as_text(title)}: means with 95% intervals")
    for ax, (experiment, points) in zip(axes[0], curve.groupby("experiment", sort=False), strict=True):
        ax.axhline(0, color=OTHER, linewidth=0.8)
        _with_intervals(ax, points, "label_entropy", "agreement", ACCENT)
        for row in points.itertuples():
            ax.annotate(row.point, (row.label_entropy, -1), (4, 0), textcoords="offset points", rotation=90)
        ax.margins(x=0.15)
        ax.set(title=experiment, xlabel="label entropy (bits)", ylim=(-1.05, 1.05))
    axes[0, 0].set_ylabel("agreement of annotation with naming\n(rank correlation over methods)")


def plot_separation(right: pd.DataFrame, title: str) -> None:
    """`right` has the mean, min and max share of regions named right, by model and labelled regions."""
    _, ax = plt.subplots(figsize=(6.5, 3.4))
    shares = right.rename(columns={"min": "low", "max": "high"}).reset_index()
    counts, dashes = sorted(shares.labelled.unique()), cycle(DASHES)
    ax.axhline(0.5, color=OTHER, linestyle=":", label="guessing")
    for place, (model, rows) in enumerate(shares.groupby("model", sort=False)):
        at = rows.labelled.map(counts.index) + 0.08 * (place - (shares.model.nunique() - 1) / 2)
        _with_intervals(ax, rows.assign(at=at), "at", "mean", colour(str(model)), str(model), next(dashes))
    ax.set(title=title, xticks=range(len(counts)), xticklabels=counts, ylim=(-0.03, 1.03))
    ax.set(xlabel="labelled regions", ylabel="share of new regions named right")
    ax.legend(loc="lower right")


def _with_intervals(
    ax: Axes, rows: pd.DataFrame, x: str, y: str, shade: str, label: str = "", dashes: Any = "-"
) -> None:
    ax.plot(rows[x], rows[y], marker="o", linestyle=dashes, color=shade, label=label)
    ax.vlines(rows[x], rows.low, rows.high, color=shade)
