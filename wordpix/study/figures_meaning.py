"""The figures of notebooks 06 to 08."""

from collections.abc import Iterable
from functools import cached_property

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from skimage.segmentation import find_boundaries

from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.measures.correspondence import true_words
from wordpix.readers.collections import open_collection
from wordpix.study.style import OTHER, colour
from wordpix.study.workspace import Study
from wordpix.vision.extraction import region_labels
from wordpix.vision.painting import label_anchors, mean_colours

RIGHT, WRONG, ACCENT = "#005a32", "#c00000", "#0072b2"


class Gallery:
    """A collection's pictures as regions in their mean colour, so that no photograph is published."""

    def __init__(self, study: Study) -> None:
        self.study = study

    @cached_property
    def pictures(self) -> dict:
        """Empty for a collection that comes as features."""
        source = open_collection(self.study.definition)
        return {} if isinstance(source, Corpus) else {picture.name: picture for picture in source.pictures}

    def named_regions(
        self, corpus: Corpus, guesses: np.ndarray, rows: dict[str, list[int]], model: str
    ) -> None:
        """Figure 6: the `rows` of pictures, with a word on each region."""
        true = true_words(corpus)
        columns = max(map(len, rows.values()))
        figure, grid = plt.subplots(
            len(rows), columns, figsize=(2.6 * columns, 2.6 * len(rows)), squeeze=False
        )
        figure.suptitle(f"{self.study.title}: {model}. Green is right, red with × wrong, grey unscored")
        _bare(grid.flat)
        for axes, (kind, pictures) in zip(grid, rows.items(), strict=True):
            axes[0].set_ylabel(kind)
            for ax, picture in zip(axes, pictures, strict=False):
                painted, labels = self._painted(corpus, picture)
                painted[find_boundaries(labels)] = 255
                ax.imshow(painted, interpolation="nearest")
                blobs = range(*corpus.blob_offsets[picture : picture + 2])
                for blob, (y, x) in zip(blobs, label_anchors(labels, len(blobs)), strict=True):
                    shade = RIGHT if true[blob, guesses[blob]] else WRONG if true[blob].any() else OTHER
                    word = "×" * (shade == WRONG) + corpus.vocabulary[guesses[blob]]
                    box = {"facecolor": "white", "linewidth": 0, "pad": 1, "alpha": 0.85}
                    x = np.clip(x, 0.14 * labels.shape[1], 0.86 * labels.shape[1])
                    ax.text(
                        x, y, word, color=shade, size=8, ha="center", va="center", bbox=box, in_layout=False
                    )

    def chosen_regions(self, chosen: pd.DataFrame, word: str) -> None:
        """Under each picture, the fewest regions that hold half of its relevance to `word`."""
        pictures = chosen[chosen.word == word].groupby("picture")
        figure, grid = plt.subplots(
            3, len(pictures), figsize=(1.15 * len(pictures) + 0.3, 3.7), squeeze=False
        )
        figure.suptitle(f"{self.study.title}: regions chosen for “{word}”")
        _bare(grid.flat)
        for axes, (picture, regions) in zip(grid.T, pictures, strict=True):
            painted, labels = self._painted(self.study.corpus, picture)
            axes[0].imshow(painted, interpolation="nearest")
            for ax, relevance in zip(
                axes[1:], (regions["first"].values, regions["last"].values), strict=True
            ):
                order = np.argsort(-relevance)
                shown = np.isin(labels, order[: np.searchsorted(relevance[order].cumsum(), 0.5) + 1])
                ax.imshow(np.where(shown[..., None], painted, 255), interpolation="nearest")
                ax.contour(shown, [0.5], colors="black", linewidths=0.5, antialiased=False)
        last = self.study.params.visualness.iterations
        for ax, label in zip(grid[:, 0], ("all regions", "iteration 1", f"iteration {last}"), strict=True):
            ax.set_ylabel(label)

    def _painted(self, corpus: Corpus, picture: int) -> tuple[np.ndarray, np.ndarray]:
        rgb = self.pictures[np.asarray(corpus.names)[picture]].load()
        labels = region_labels(rgb, self.study.params.regions_of(self.study.collection))
        stored = np.asarray(corpus.take([picture]).areas)
        if not np.allclose(
            np.bincount(labels.ravel(), minlength=len(stored))[: len(stored)] / labels.size, stored
        ):
            raise InputError(
                f"the regions have changed: run `dvc repro --force data/{self.study.collection}/corpus`"
            )
        return mean_colours(rgb, labels), labels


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
        ax.errorbar(words.entropy, words.word, xerr=words.high - words.entropy, fmt="o", color=ACCENT)
        ax.set(title=f"{kind} visual", xlabel="entropy of the chosen regions (bits)", ylim=(len(words), -1))


def plot_ratings(rated: pd.DataFrame, title: str) -> None:
    _, ax = plt.subplots(figsize=(6.5, 4))
    ax.scatter(rated.rating, rated.z, s=14, color=ACCENT)
    ax.set(title=title, xlabel="people's rating: experienced by sight (0 to 5)")
    ax.set_ylabel("z (deviations from random sets; lower is more visual)", size=9)
    for row in pd.concat([rated.head(3), rated.nsmallest(3, "rating")]).drop_duplicates().itertuples():
        ax.annotate(row.word, (row.rating, row.z), xytext=(4, 3), textcoords="offset points", size=8)


def _bare(axes: Iterable[Axes]) -> None:
    for ax in axes:
        ax.set(xticks=[], yticks=[])
        ax.spines[:].set(visible=True, color="#bbbbbb")
