"""The figures of notebooks 15 to 21."""

from itertools import cycle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from wordpix.plots.style import ACCENT, OTHER, as_text, colour


def plot_proxy(heldout: pd.DataFrame, title: str) -> None:
    """Each method's PR gain on regions and on whole pictures, in the order of the first."""
    summary = heldout.groupby("method")[["PR", "annotation"]].agg(["mean", "sem"]).sort_values(("PR", "mean"))
    figure, axes = plt.subplots(1, 2, figsize=(9, 1.2 + 0.22 * len(summary)), sharey=True)
    figure.suptitle(f"{title}: held-out pictures, with standard errors over samples")
    for ax, measure, label in zip(axes, ("PR", "annotation"), ("regions", "whole pictures"), strict=True):
        for method, (mean, error) in summary[measure].iterrows():
            ax.errorbar(mean, method, xerr=error, fmt="o", color=colour(method))
        ax.set_xlabel(f"PR gain on {label} (share of words)")
        ax.grid(axis="y", alpha=0.3)


def plot_information(table: pd.DataFrame, title: str) -> None:
    """A model's confidence beside its correctness, for the fits to real and to shuffled words."""
    figure, axes = plt.subplots(1, 2, figsize=(9, 3.2), sharey=True)
    figure.suptitle(f"{title}: held-out pictures")
    at = np.arange(len(table))
    labels = {"information": "mutual information", "likelihood_gain": "gain in log-likelihood of true words"}
    for ax, (column, label) in zip(axes, labels.items(), strict=True):
        ax.barh(at - 0.2, table[column], 0.4, color=colour("linear-D-2"), label="fitted to real words")
        ax.barh(at + 0.2, table[f"shuffled_{column}"], 0.4, color=OTHER, label="to shuffled words")
        ax.axvline(0, color="black", linewidth=0.8)
        ax.set(xlabel=f"{label} (bits)", yticks=at, yticklabels=table.index, ylim=(len(table) - 0.4, -0.6))
    axes[0].scatter(
        table.paper_information, at - 0.2, marker="D", color="black", label="the paper's, on its data"
    )
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)


def plot_ranking(ranking: pd.DataFrame, null: pd.Series, title: str, count: int = 15) -> None:
    """Tables VI and VII, over the band that holds 95% of random sets."""
    figure, axes = plt.subplots(1, 2, figsize=(9, 4.2))
    figure.suptitle(f"{title}: entropy with its 95% interval; grey holds 95% of random sets")
    for ax, words, kind in zip(
        axes, (ranking.head(count), ranking.tail(count)), ("most", "least"), strict=True
    ):
        ax.axvspan(*null.quantile([0.025, 0.975]), color=OTHER, alpha=0.25, linewidth=0)
        ax.errorbar(
            words.entropy, words.word.map(as_text), xerr=words.high - words.entropy, fmt="o", color=ACCENT
        )
        ax.set(title=f"{kind} visual", xlabel="entropy of the chosen regions (bits)", ylim=(len(words), -1))


def plot_causes(causes: pd.DataFrame, aside: list[str], title: str) -> None:
    """Each word's z under each test, and how much of its relevance is on its colour."""
    labels = {"z": "z (lower is more visual)", "on_colour": "share of the relevance on the word's colour"}
    labels = {column: label for column, label in labels.items() if causes[column].notna().any()}
    tests = list(causes.test.unique())
    figure, axes = plt.subplots(
        1, len(labels), figsize=(9, 1.5 + 0.3 * len(tests)), sharey=True, squeeze=False
    )
    figure.suptitle(f"{title}: a dot for each word")
    others = causes[~causes.word.isin(aside)]
    for ax, (column, label) in zip(axes[0], labels.items(), strict=True):
        ax.scatter(others[column], others.test.map(tests.index), s=16, color=OTHER, label="the words judged")
        means = others.groupby("test")[column].mean()
        ax.scatter(means, means.index.map(tests.index), s=200, marker="|", color="black", label="their mean")
        for word, marker, shade in zip(aside, cycle("Ds"), cycle(["#e69f00", ACCENT])):
            if len(own := causes[causes.word == word]):
                ax.scatter(
                    own[column], own.test.map(tests.index), 30, shade, marker=marker, label=as_text(word)
                )
        ax.set(xlabel=label, yticks=range(len(tests)), yticklabels=tests, ylim=(len(tests) - 0.4, -0.6))
        ax.grid(axis="y", alpha=0.3)
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4)


def plot_ratings(rated: pd.DataFrame, title: str) -> None:
    _, ax = plt.subplots(figsize=(6.5, 4))
    ax.scatter(rated.rating, rated.z, s=14, color=ACCENT)
    ax.set(title=title, xlabel="people's rating: experienced by sight (0 to 5)")
    ax.set_ylabel("z (deviations from random sets; lower is more visual)", size=9)
    for row in pd.concat([rated.head(3), rated.nsmallest(3, "rating")]).drop_duplicates().itertuples():
        ax.annotate(as_text(row.word), (row.rating, row.z), xytext=(4, 3), textcoords="offset points", size=8)
