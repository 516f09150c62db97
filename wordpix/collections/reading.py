"""From a collection's definition to its corpus, and what that rests on."""

import warnings
from dataclasses import replace
from pathlib import Path

from wordpix.collections.definition import Definition
from wordpix.collections.record import module_of
from wordpix.collections.sources import existing, resolve
from wordpix.corpus import Corpus
from wordpix.fingerprint import code_files, files_code_digest
from wordpix.readers.words import words_warning
from wordpix.vision.album import Album
from wordpix.vision.settings import RegionSettings

_CUTTING, _MASKS = "wordpix.vision.extraction", "wordpix.readers.masks"  # which not every collection runs


def read_collection(
    definition: Definition, settings: RegionSettings, store: Path | None = None, label: str | None = None
) -> Corpus:
    """The one call from a definition to its corpus: `open_collection`, then `extract` if it has pictures.

    `settings` is the `regions` section with the definition's overrides already applied. Each picture read
    from a file is kept under the folder `store`, so an interrupted run goes on. `label` titles a progress
    bar. Beside its arguments, the result depends only on `own_files` and `reading_code`.
    """
    corpus = open_collection(definition)
    if isinstance(corpus, Album):
        from wordpix.vision.extraction import extract

        corpus = extract(corpus, settings, label, store=store, views_store=store)
    if warning := words_warning(corpus):
        warnings.warn(warning, stacklevel=2)
    if definition.record.source or definition.record.benchmark_split:
        return replace(corpus, benchmark=True)
    return corpus


def open_collection(definition: Definition) -> Corpus | Album:
    """A corpus where the collection comes as blobs, and an album where it comes as pictures."""
    source = definition.record.read(definition)
    if definition.label_images and isinstance(source, Album):
        from wordpix.readers.masks import with_label_images

        folder = resolve(definition.label_images, *existing(definition.path))
        return with_label_images(source, folder, definition.masks_follow)
    return source


def own_files(definition: Definition) -> list[Path]:
    """The user's files and folders that the collection is read from; none for scenes or a pinned source."""
    root = existing(definition.path)
    more = definition.record.files(definition) if definition.record.files else []
    return list(dict.fromkeys([*root, *existing(definition.label_images, first=root), *more]))


def own_code(definition: Definition, settings: RegionSettings) -> list[str]:
    """The user's functions that make the collection's blobs, each as "module:name"."""
    return settings.own_functions if definition.record.has_pictures else []


def reading_code(definition: Definition, settings: RegionSettings) -> str:
    """A digest of the code that `read_collection` can run for this collection."""
    modules = [module_of(definition.reader)]
    modules += [address.partition(":")[0] for address in own_code(definition, settings)]
    if definition.record.has_pictures:
        modules.append(_CUTTING)
    if definition.label_images:
        modules.append(_MASKS)
    common = code_files([__name__], leave_out=(_CUTTING, _MASKS))
    return files_code_digest(common | code_files(modules, leave_out=settings.unused_modules))
