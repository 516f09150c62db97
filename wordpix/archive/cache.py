"""Each photograph's regions and features, computed once and kept in the user's cache folder."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from platformdirs import user_cache_path

from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.fingerprint import code_digest
from wordpix.jobs import run_jobs
from wordpix.readers.folder import Report, refuse
from wordpix.storage import read_arrays, write_arrays
from wordpix.vision.album import Picture
from wordpix.vision.extraction import describe_picture
from wordpix.vision.planes import make_planes
from wordpix.vision.regions import segment_planes
from wordpix.vision.settings import RegionSettings

FORMAT = 1
VIEW = 512  # longest side, in pixels, of the label maps kept and of the pictures drawn from them


class FeatureCache:
    """An entry is named by a digest of the picture's stamp, the settings and the vision code."""

    def __init__(self, settings: RegionSettings, root: Path | None = None) -> None:
        self.settings = settings
        version = _digest(f"{FORMAT} {settings.model_dump_json()} {code_digest('wordpix.vision')}")
        self.folder = (root or user_cache_path("wordpix") / "features").absolute() / version

    def corpus(
        self, pictures: Sequence[Picture], report: Report = refuse, label: str | None = None
    ) -> Corpus:
        """The pictures that can be read. The others are reported."""
        entries = {picture.name: self._entry(picture) for picture in pictures}
        new = [picture for picture in pictures if not entries[picture.name]]
        if new and "deep" in self.settings.features:
            from wordpix.vision.deep import require_deep

            require_deep()
        jobs = [(picture, self.settings, self._file(picture)) for picture in new]
        for picture, fault in zip(new, run_jobs(_store, jobs, label) if new else [], strict=True):
            if fault:
                report(fault)
            else:
                entries[picture.name] = self._entry(picture)
        read = [picture for picture in pictures if entries[picture.name]]
        if not read:
            raise InputError("no picture could be read")
        rows = [entries[picture.name] for picture in read]
        return Corpus.from_lists(
            [row["blobs"] for row in rows],
            [picture.words for picture in read],
            names=[picture.name for picture in read],
            areas=np.concatenate([row["areas"] for row in rows]),
            picture_features=[row["whole"] for row in rows] if "whole" in rows[0] else None,
        )

    def labels(self, picture: Picture) -> np.ndarray:
        """The label map of a picture that `corpus` has read, at most `VIEW` pixels a side."""
        arrays = read_arrays(self._file(picture), "feature cache entry", FORMAT)[1]
        return np.repeat(arrays["labels"], arrays["runs"]).reshape(arrays["shape"])

    def _file(self, picture: Picture) -> Path:
        return self.folder / f"{_digest(picture.stamp)}.npz"

    def _entry(self, picture: Picture) -> dict[str, np.ndarray]:
        try:
            arrays = read_arrays(self._file(picture), "feature cache entry", FORMAT)[1]
        except (FileNotFoundError, InputError):
            return {}
        return {name: arrays[name] for name in ("blobs", "areas", "whole") if name in arrays}


def _store(picture: Picture, settings: RegionSettings, file: Path) -> str | None:
    """Writes the picture's entry, or returns why it cannot be read."""
    try:
        rgb = picture.load()
    except InputError as error:
        return str(error)
    planes = make_planes(rgb)
    labels = segment_planes(planes, settings.parts)
    blobs, whole = describe_picture(rgb, labels, settings, planes)
    arrays = {"blobs": blobs, "areas": np.bincount(labels.ravel())[: len(blobs)] / labels.size}
    small = Image.fromarray(labels.astype(np.int32))
    small.thumbnail((VIEW, VIEW), Image.Resampling.NEAREST, reducing_gap=None)
    flat = np.asarray(small).ravel()
    starts = np.flatnonzero(np.diff(flat, prepend=-1))
    runs = np.diff(starts, append=len(flat)).astype(np.uint32)
    arrays |= {"labels": flat[starts].astype(np.uint16), "runs": runs, "shape": np.array(small.size[::-1])}
    write_arrays(
        file, "feature cache entry", FORMAT, {}, arrays | ({} if whole is None else {"whole": whole})
    )
    return None


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:24]
