"""The figure of the open choices."""

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns

from wordpix.measures.intervals import paired_interval
from wordpix.plots.style import as_text, colour


def plot_choices(scores: pd.DataFrame, test_ratio: float, title: str) -> None:
    """From choices.csv's rows of one split and measure: each option less `released`, a panel a method."""
    released = scores.option == "released"
    paired = scores[~released].merge(scores[released], on=["method", "sample"], suffixes=("", "_0"))
    paired = paired.assign(change=paired.value - paired.value_0, row=paired.choice + ": " + paired.option)
    methods = paired.groupby("method", sort=False)
    rows, columns = -(-len(methods) // 4), min(4, len(methods))
    size = 3 + 1.9 * max(columns, 3), 0.8 + 2.8 * rows
    figure, axes = plt.subplots(rows, columns, figsize=size, sharex=True, sharey=True, squeeze=False)
    for ax, (method, changes) in zip(axes.flat, methods, strict=False):
        ax.axvline(0, color="black", linewidth=0.8)
        sns.pointplot(
            changes,
            x="change",
            y="row",
            order=paired.row.unique(),
            errorbar=lambda values: paired_interval(values, test_ratio)[1:],
            color=colour(method),
            linestyle="none",
            linewidth=1.3,
            ax=ax,
        )
        ax.set(xlabel="", ylabel="")
        ax.locator_params(axis="x", nbins=3)
        ax.tick_params(labelbottom=True)
        ax.set_title(f"{as_text(method)}\nreleased: {changes.value_0.mean():.3f}", size=9)
    for ax in axes.flat[len(methods) :]:
        ax.set_visible(False)
    interval = ", with its 95% interval" * (scores["sample"].nunique() > 1)
    figure.supxlabel(f"change in the held-out PR gain{interval}", size=10)
    figure.suptitle(as_text(title))
