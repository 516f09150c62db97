"""A collection's pictures with their regions: Figure 6, and the regions chosen for a word."""

from collections.abc import Iterable, Mapping
from functools import cached_property

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from wordpix.collections.reading import open_collection
from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.measures.correspondence import true_words
from wordpix.plots.regions import draw_regions
from wordpix.plots.style import OTHER, PAGE, as_text, colour
from wordpix.study.workspace import Study
from wordpix.vision.album import Album, Picture
from wordpix.vision.extraction import picture_regions
from wordpix.vision.painting import mean_colours

RIGHT, WRONG = "#005a32", "#c00000"


class Gallery:
    """The pipeline's editions show regions in their mean colour, so that no photograph is published."""

    def __init__(self, study: Study) -> None:
        self.study = study

    @cached_property
    def pictures(self) -> dict[str, Picture]:
        """Empty for a collection that comes as features."""
        if not self.study.definition.record.has_pictures:
            return {}
        album = open_collection(self.study.definition)
        return {picture.name: picture for picture in album.pictures} if isinstance(album, Album) else {}

    def regions(self, corpus: Corpus, pictures: Iterable[int], title: str) -> None:
        """A row of pictures with their regions outlined."""
        shown = [self._shown(corpus, picture) for picture in pictures]
        figure, grid = plt.subplots(1, len(shown), figsize=(1.9 * len(shown), 2.1), squeeze=False)
        figure.suptitle(f"{self.study.title}: {as_text(title)}")
        _bare(grid.flat)
        for ax, (rgb, labels) in zip(grid.flat, shown, strict=True):
            draw_regions(ax, rgb, labels, ())

    def named_regions(
        self, corpus: Corpus, guesses: np.ndarray, rows: Mapping[str, list[int]], model: str
    ) -> None:
        """Figure 6: the `rows` of pictures, with a word on each region."""
        shades, key = np.full(len(guesses), "black"), ""
        if corpus.truth is not None:
            true, key = true_words(corpus), ". Green is right, red with × wrong, grey unscored"
            shades = np.select([true[np.arange(len(true)), guesses], true.any(axis=1)], [RIGHT, WRONG], OTHER)
        columns = max(map(len, rows.values()))
        size = PAGE / 4 * columns, 0.3 + 2.2 * len(rows)
        figure, grid = plt.subplots(len(rows), columns, figsize=size, squeeze=False)
        figure.suptitle(f"{self.study.title}: {model}{key}")
        _bare(grid.flat)
        for axes, (kind, pictures) in zip(grid, rows.items(), strict=True):
            axes[0].set_ylabel(kind)
            for ax, picture in zip(axes, pictures, strict=False):
                blobs = range(*corpus.blob_offsets[picture : picture + 2])
                words = ["×" * bool(shades[i] == WRONG) + corpus.vocabulary[guesses[i]] for i in blobs]
                draw_regions(ax, *self._shown(corpus, picture), words, shades[blobs].tolist())

    def named_pixels(self, corpus: Corpus, pictures: Iterable[int], names: np.ndarray, model: str) -> None:
        """Under each picture, a colour for each word of `names` (blobs,). No word, -1, is grey."""
        shown = {picture: self._shown(corpus, picture) for picture in pictures}
        figure, grid = plt.subplots(2, len(shown), figsize=(PAGE / 5 * len(shown), 3.8), squeeze=False)
        figure.suptitle(f"{self.study.title}: test pictures, named by {model}")
        _bare(grid.flat)
        for (above, below), (picture, (rgb, labels)) in zip(grid.T, shown.items(), strict=True):
            own = names[slice(*corpus.blob_offsets[picture : picture + 2])]
            words, areas = np.unique(np.r_[own, -1][np.clip(labels, -1, len(own))], return_inverse=True)
            areas = areas.reshape(labels.shape)
            texts = np.array([*corpus.vocabulary, ""])[words]
            tints = np.array(
                [to_rgb(colour(text) if text not in ("", "background") else OTHER) for text in texts]
            )
            named = np.where(np.bincount(areas.ravel()) > 0.01 * areas.size, texts, "")
            above.imshow(rgb, interpolation="nearest")
            draw_regions(below, 0.3 * rgb / 255 + 0.7 * tints[areas], areas, named.tolist())

    def chosen_regions(self, chosen: pd.DataFrame, word: str) -> None:
        """Under each picture, the fewest regions that hold half of its relevance to `word`."""
        pictures = chosen[chosen.word == word].groupby("picture")
        figure, grid = plt.subplots(3, len(pictures), figsize=(1.1 * len(pictures) + 0.3, 3.6), squeeze=False)
        figure.suptitle(f"{self.study.title}: regions chosen for “{as_text(word)}”")
        _bare(grid.flat)
        for axes, (picture, regions) in zip(grid.T, pictures, strict=True):
            rgb, labels = self._shown(self.study.corpus, picture)
            axes[0].imshow(rgb, interpolation="nearest")
            for ax, relevance in zip(axes[1:], regions[["first", "last"]].to_numpy().T, strict=True):
                order = np.argsort(-relevance)
                shown = np.isin(labels, order[: np.searchsorted(relevance[order].cumsum(), 0.5) + 1])
                ax.imshow(np.where(shown[..., None], rgb, 255), interpolation="nearest")
                ax.contour(shown, [0.5], colors="black", linewidths=0.5, antialiased=False)
        for ax, label in zip(grid[:, 0], ("all regions", "first iteration", "last iteration"), strict=True):
            ax.set_ylabel(label, size=9)

    def _shown(self, corpus: Corpus, picture: int) -> tuple[np.ndarray, np.ndarray]:
        settings = self.study.params.regions_of(self.study.collection)
        store = self.study.cache.folder / "pictures"
        rgb, labels = picture_regions(self.pictures[np.asarray(corpus.names)[picture]], settings, store)
        stored = np.asarray(corpus.take([picture]).areas)
        if not np.allclose([np.mean(labels == region) for region in range(len(stored))], stored):
            raise InputError(
                "the pictures or their regions have changed since they were cut: run every cell again"
            )
        is_synthetic = self.study.definition.record.synthetic
        return mean_colours(rgb, labels + 1) if self.study.publish and not is_synthetic else rgb, labels


def _bare(axes: Iterable[Axes]) -> None:
    for ax in axes:
        ax.set(xticks=[], yticks=[])
        ax.spines[:].set(visible=True, color="#bbbbbb")
