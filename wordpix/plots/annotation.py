"""Figures of annotation scores."""

from collections.abc import Sequence
from itertools import cycle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from wordpix.plots.style import DASHES, PAGE, as_text, colour
from wordpix.study.papers import is_later, paper_table

SPLIT_NAMES = {"train": "training pictures", "heldout": "held-out pictures", "novel": "novel pictures"}
ITERATION_AXES = "EM iterations", "KL gain over the prior (bits)"
LEVEL_AXES = "refusal level x (threshold $10^{-x/10}$)", "NS (absolute)"


def plot_gains(scores: dict[str, pd.DataFrame], methods: Sequence[str] | None = None) -> None:
    """Held-out PR of each method, a panel for each titled table of scores, beside the paper's."""
    tables = {
        title: table.query("split == 'heldout' and measure == 'PR' and method != 'prior'")
        for title, table in scores.items()
    }
    methods = list(methods or pd.concat(tables.values()).method.unique())
    theirs = paper_table(1).query("split == 'heldout'").set_index("method").value.reindex(methods)
    size = 3.2 + 2.4 * max(len(tables), 2), 1.5 + 0.2 * len(methods)
    figure, axes = plt.subplots(1, len(tables), figsize=size, sharex=True, sharey=True, squeeze=False)
    rows, labels = (
        np.arange(len(methods)),
        [f"{name} (later)" if is_later(name) else name for name in methods],
    )
    for ax, (title, table) in zip(axes[0], tables.items(), strict=True):
        ours = table.groupby("method").value.agg(["mean", "sem"]).reindex(methods)
        ax.barh(rows, ours["mean"], xerr=ours["sem"].fillna(0), color=[colour(method) for method in methods])
        (marks,) = ax.plot(theirs, rows, "D", markersize=4, color="black", markerfacecolor="white")
        ax.set(title=title, yticks=rows, yticklabels=labels, ylim=(len(methods) - 0.4, -0.6))
    figure.supxlabel(
        "held-out PR: gain over the prior in the share of keywords found, ± standard error", size=10
    )
    figure.legend([marks], ["Barnard et al. (2003), on their 160 Corel CDs"], loc="outside upper right")


def plot_bands(
    curves: pd.DataFrame, along: str, labels: tuple[str, str], title: str, mark: int | None = None
) -> None:
    """The output of `scoring.bands`, a panel a split, with an upright line at `mark`."""
    splits = curves.split.unique()
    dashes = dict(zip(curves.method.unique(), cycle(DASHES)))
    figure, axes = plt.subplots(1, len(splits), figsize=(PAGE, 3.9), sharey=along == "level", squeeze=False)
    for ax, split in zip(axes[0], splits, strict=True):
        for method, curve in curves[curves.split == split].groupby("method", sort=False):
            ax.plot(curve[along], curve["mean"], color=colour(method), linestyle=dashes[method], label=method)
            ax.fill_between(curve[along], curve.low, curve.high, color=colour(method), alpha=0.2, linewidth=0)
        if mark is not None:
            ax.axvline(mark, color="grey", linewidth=0.8)
        ax.set(title=SPLIT_NAMES[split], xlabel=labels[0])
    axes[0, 0].set_ylabel(labels[1])
    lines, names = axes[0, 0].get_legend_handles_labels()
    figure.legend(lines, names, loc="outside lower center", ncols=3, fontsize=9, handlelength=4)
    figure.suptitle(f"{title}: mean over samples, in a band of ± one standard error")


def plot_words(words: pd.DataFrame, level: int, title: str, shown: int = 5) -> None:
    """Figure 5, from each word's mean `precision` and `recall` (and their `_error`) at each `level`."""
    at_level = words[words.level == level].dropna(subset=["precision", "recall"]).set_index("word")
    scores = (at_level.precision * at_level.recall).round(9).sort_values(ascending=False, kind="stable")
    ranked = scores.index[scores > 0]  # a word that is never right has no curve
    figure, axes = plt.subplots(1, 3, figsize=(PAGE, 3.6))
    for ax, chosen, name in (axes[0], ranked[:shown], "(a) best"), (axes[1], ranked[-shown:], "(b) worst"):
        for word, marker in zip(chosen, "osv^D", strict=False):
            curve = words[words.word == word]
            (line,) = ax.plot(curve.recall, curve.precision, marker=marker, markersize=3, label=as_text(word))
            low, high = curve.precision - curve.precision_error, curve.precision + curve.precision_error
            ax.fill_between(curve.recall, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
        ax.set_title(f"{name} words, as the level moves")
        ax.locator_params(axis="x", nbins=4)
        ax.legend(fontsize=9)
    for ax in axes[0], axes[2]:
        ax.set(xlim=(-0.02, 1.1), ylim=(-0.02, 1.05))
    axes[0].set_ylabel("precision")
    axes[2].scatter(at_level.recall, at_level.precision, s=12, color=colour("discrete-translation"))
    _name_points(axes[2], at_level.loc[ranked[:20]])
    axes[2].set_title(f"(c) all words at level {level}")
    figure.supxlabel("recall on held-out pictures", size=10)
    figure.suptitle(
        f"Discrete translation on {title}: bands are ± one standard error of precision over samples"
    )


def _name_points(ax: Axes, words: pd.DataFrame) -> None:
    """Label the words that have room."""
    placed: list[tuple[float, float]] = []
    for word, x, y in zip(words.index, words.recall, words.precision, strict=True):
        if all(abs(x - other[0]) > 0.25 or abs(y - other[1]) > 0.05 for other in placed):
            ax.annotate(as_text(word), (x, y), xytext=(3, 2), textcoords="offset points", size=8)
            placed.append((x, y))
