"""From a collection's definition to its corpus. Readers are imported on use, to keep planning quick."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from wordpix.errors import InputError
from wordpix.readers.classes import class_lists
from wordpix.readers.definition import PICTURE_READERS, Definition
from wordpix.readers.sources import SOURCES, find, locate, resolve

if TYPE_CHECKING:
    import numpy as np

    from wordpix.corpus import Corpus
    from wordpix.vision.album import Album
    from wordpix.vision.settings import RegionSettings


def read_collection(
    definition: Definition, settings: RegionSettings, store: Path | None = None, label: str | None = None
) -> Corpus:
    """The one call from a definition to its corpus: `open_collection`, then `extract` if it has pictures.

    `settings` is the `regions` section with the definition's overrides already applied. Each picture read
    from a file is kept under the folder `store`, so an interrupted run goes on. `label` titles a progress
    bar. Beside its arguments and wordpix's code, the result depends only on `own_files` and `own_code`.
    """
    from wordpix.corpus import Corpus
    from wordpix.readers.words import words_warning

    corpus = open_collection(definition)
    if not isinstance(corpus, Corpus):
        from wordpix.vision.extraction import extract

        corpus = extract(corpus, settings, label, store=store, views_store=store)
    if warning := words_warning(corpus):
        warnings.warn(warning, stacklevel=2)
    return corpus


def collection_regions(
    definition: Definition, settings: RegionSettings, names: Sequence[str], store: Path | None = None
) -> list[tuple[np.ndarray, np.ndarray]]:
    """The pixels and label map of each named picture, computed now. Label i is the picture's blob i."""
    from wordpix.vision.album import Album
    from wordpix.vision.extraction import picture_regions

    album = open_collection(definition) if definition.reader in PICTURE_READERS else None
    if not isinstance(album, Album):
        raise InputError(f"the {definition.reader} reader gives blobs, and no pictures to show")
    pictures = {picture.name: picture for picture in album.pictures}
    if missing := [name for name in names if name not in pictures]:
        raise InputError(f"the collection has no picture called {missing[0]}")
    return [picture_regions(pictures[name], settings, store) for name in names]


def open_collection(definition: Definition) -> Corpus | Album:
    """A corpus where the collection comes as blobs, and an album where it comes as pictures."""
    from wordpix.vision.album import Album

    source = _read(definition)
    if definition.label_images and isinstance(source, Album):
        from wordpix.readers.masks import with_label_images

        first = [resolve(definition.path)] if definition.path else []
        return with_label_images(source, resolve(definition.label_images, *first))
    return source


def _read(definition: Definition) -> Corpus | Album:
    if definition.reader == "scenes":
        from wordpix.readers.scenes import scene_album

        return scene_album(definition.pictures, definition.seed, definition.togetherness)
    path = resolve(definition.path) if definition.path else locate(definition.reader)
    match definition.reader:
        case "corel16k":
            from wordpix.readers.corel16k import read_corel16k

            return read_corel16k(path)
        case "corel5k":
            from wordpix.readers.corel5k import read_corel5k

            return read_corel5k(path)
        case "siftflow":
            from wordpix.readers.siftflow import read_siftflow

            return read_siftflow(path)
        case "voc":
            from wordpix.readers.voc import read_voc

            return read_voc(path)
        case "saiapr":
            from wordpix.readers.saiapr import read_saiapr

            return read_saiapr(path)
        case "flickr8k":
            from wordpix.readers.flickr8k import read_flickr8k

            return read_flickr8k(path, definition.captions or "adjectives")
        case "authors":
            from wordpix.readers.authors import read_authors

            return read_authors(path)
        case "corpus":
            from wordpix.readers.saved import read_saved

            return read_saved(path)
        case "folder" | "coco":
            from wordpix.readers.own import read_own

            return read_own(definition, path)


def own_files(definition: Definition) -> list[Path]:
    """The user's files and folders that the collection is read from; none for scenes or a pinned source.

    One that is missing is left out, for the reader to name.
    """

    def found(*names: str | None, first: Sequence[Path] = ()) -> Iterator[Path]:
        for name in filter(None, names):
            with suppress(InputError):
                yield resolve(name, *first)

    root = list(found(definition.path))
    classes = (
        definition.classes if isinstance(definition.classes, str) and definition.classes != "voc" else None
    )
    lists = [name for names in definition.parts.values() for name in names]
    files = [*root, *found(definition.keywords, classes, definition.label_images, *lists, first=root)]
    for masks in found(definition.masks, first=root):
        files += [masks, *class_lists(masks)]
    for file in found(*definition.annotations, first=root):
        files += filter(Path.exists, [file, file.with_suffix("")])  # panoptic PNG files are in the second
    if definition.reader in SOURCES and not SOURCES[definition.reader].digest:
        files += filter(None, [find(definition.reader)])
    return list(dict.fromkeys(files))


def own_code(definition: Definition, settings: RegionSettings) -> list[str]:
    """The user's functions that make the collection's blobs, each as "module:name"."""
    return settings.own_functions if definition.reader in PICTURE_READERS else []
