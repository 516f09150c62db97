"""Each photograph's regions and features, computed once and kept in the user's cache folder."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from wordpix.compiled import private_folder
from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.readers.folder import reduced
from wordpix.readers.walk import Report, refuse
from wordpix.vision.album import Album, Picture
from wordpix.vision.backbone import load_network
from wordpix.vision.copies import thumbnail
from wordpix.vision.extraction import extract, picture_regions
from wordpix.vision.settings import RegionSettings
from wordpix.vision.store import PictureStore, read_entry, shrunk, stored_labels


class FeatureCache:
    """`extract` with its settings and its store."""

    def __init__(self, settings: RegionSettings, root: Path | None = None) -> None:
        # These settings travel in model files, and opening one must never cause an import.
        if settings.own_functions:
            raise InputError(
                f"a model of photographs cannot call {settings.own_functions[0]}: only a study can"
            )
        self.settings = settings
        self.root = (root or _writable_root()).absolute()
        self.store = PictureStore(self.root, settings)
        self.folder = self.store.folder

    @property
    def joins_regions(self) -> bool:
        """Groups of patches are too many and too scattered to be outlined and named one by one."""
        return self.settings.cut == "patches"

    def corpus(
        self, pictures: Sequence[Picture], report: Report = refuse, label: str | None = None
    ) -> Corpus:
        """The pictures that can be read. The others are reported."""
        album = Album(tuple(replace(reduced(picture), group="", part="") for picture in pictures))
        try:
            return extract(
                album, self.settings, label, lambda _, why: report(why), self.root, find_copies=False
            )
        except Exception as error:
            if self.settings.deep and not isinstance(error, InputError):
                _check_backbone(self.settings.backbone)
            raise

    def labels(self, picture: Picture) -> np.ndarray:
        """The picture's label map, at most `VIEW` pixels a side."""
        entry = read_entry(self.store.file(picture := reduced(picture)))
        return stored_labels(entry) if entry else shrunk(picture_regions(picture, self.settings)[1])

    def thumbnails(self, pictures: Sequence[Picture]) -> np.ndarray:
        """Of pictures that can be read, as `copy_groups` takes them."""
        entries = ((p, read_entry(self.store.file(p))) for p in map(reduced, pictures))
        return np.array([entry["thumbnail"] if entry else thumbnail(p.load()) for p, entry in entries])


def _check_backbone(backbone: str) -> None:
    """Damaged weights, or a torch that is broken or too old, raise errors of any type."""
    try:
        load_network(backbone)
    except Exception as error:
        raise InputError(f"cannot load {backbone}: {error}") from None


def _writable_root() -> Path:
    """A container or a service account may have no home folder."""
    with suppress(OSError, RuntimeError):
        if (root := user_cache_path("wordpix") / "features").is_absolute():
            root.mkdir(parents=True, exist_ok=True)
            if os.access(root, os.W_OK):
                return root
    if not (folder := private_folder("features")):
        raise InputError("no cache folder can be written: set XDG_CACHE_HOME to a folder of your own")
    return Path(folder)
