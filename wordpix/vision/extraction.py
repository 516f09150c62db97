"""An album of pictures becomes a corpus of blobs."""

from collections.abc import Callable

import numpy as np

from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.jobs import run_jobs
from wordpix.vision.album import Album, Picture
from wordpix.vision.features import describe_planes
from wordpix.vision.planes import Planes, make_planes
from wordpix.vision.regions import segment, segment_planes
from wordpix.vision.settings import RegionSettings

CHUNK = 32  # pictures a job
_PER_BLOB = ("areas", "truth")


def extract(
    album: Album,
    settings: RegionSettings,
    label: str | None = None,
    on_error: Callable[[Picture, str], None] | None = None,
) -> Corpus:
    """With `on_error`, an unreadable picture is reported to it and left out. Otherwise it is an error."""
    if "deep" in settings.features:
        from wordpix.vision.deep import require_deep

        require_deep()
    chunks = [album.pictures[start : start + CHUNK] for start in range(0, len(album.pictures), CHUNK)]
    jobs = [(chunk, settings, len(album.mask_words), on_error is not None) for chunk in chunks]
    results = [result for chunk in run_jobs(_extract_chunk, jobs, label) for result in chunk]
    pictures, found = [], []
    for picture, result in zip(album.pictures, results, strict=True):
        if isinstance(result, dict):
            pictures.append(picture)
            found.append(result)
        elif on_error:
            on_error(picture, result)
    if not found:
        raise InputError("there is no picture that can be read")
    blobs = [arrays.pop("blobs") for arrays in found]
    extras = {
        name: (np.concatenate if name in _PER_BLOB else np.stack)([arrays[name] for arrays in found])
        for name in found[0]
    }
    groups, parts = [picture.group for picture in pictures], [picture.part for picture in pictures]
    return Corpus.from_lists(
        blobs,
        [picture.words for picture in pictures],
        names=[picture.name for picture in pictures],
        groups=groups if any(groups) else None,
        parts=parts if any(parts) else None,
        truth_vocabulary=album.mask_words,
        **extras,
    )


def region_labels(rgb: np.ndarray, settings: RegionSettings) -> np.ndarray:
    """The picture's label map, in which label i is its blob i, up to `settings.keep`."""
    return segment(rgb, settings.parts)


def describe_picture(
    rgb: np.ndarray, labels: np.ndarray, settings: RegionSettings, planes: Planes | None = None
) -> tuple[np.ndarray, np.ndarray | None]:
    """The blobs, any deep features last, and with those a vector for the whole picture."""
    columns, whole = [], None
    if classic := [group for group in settings.features if group != "deep"]:
        columns.append(describe_planes(planes or make_planes(rgb), labels, settings.keep, classic))
    if "deep" in settings.features:
        from wordpix.vision.deep import describe_deep

        blobs, whole = describe_deep(rgb, labels, settings.keep)
        columns.append(blobs)
    return np.hstack(columns, dtype=np.float32), whole


def overlaps(labels: np.ndarray, mask: np.ndarray, words: int) -> np.ndarray:
    """(regions, words) the share of the picture that is in the region and has the word."""
    pairs = labels.astype(np.int64) * (words + 1) + mask
    counts = np.bincount(pairs.ravel(), minlength=(labels.max() + 1) * (words + 1))
    return counts.reshape(-1, words + 1)[:, 1:] / labels.size


def _extract_chunk(
    pictures: tuple[Picture, ...], settings: RegionSettings, words: int, go_on: bool
) -> list[dict[str, np.ndarray] | str]:
    results: list[dict[str, np.ndarray] | str] = []
    for picture in pictures:
        try:
            results.append(_extract_picture(picture, settings, words))
        except InputError as error:
            if not go_on:
                raise
            results.append(str(error))
    return results


def _extract_picture(picture: Picture, settings: RegionSettings, words: int) -> dict[str, np.ndarray]:
    rgb = picture.load()
    planes = make_planes(rgb)
    labels = segment_planes(planes, settings.parts)
    arrays = {"areas": np.bincount(labels.ravel())[: settings.keep] / labels.size}
    arrays["blobs"], whole = describe_picture(rgb, labels, settings, planes)
    if whole is not None:
        arrays["picture_features"] = whole
    if words:
        mask = picture.load_mask() if picture.load_mask else np.zeros_like(labels)
        if mask.shape != labels.shape:
            raise InputError(
                f"{picture.name}: the mask's shape is {mask.shape}, the picture's {labels.shape}"
            )
        if mask.min() < 0 or mask.max() > words:
            raise InputError(f"{picture.name}: the mask may hold only 0 and the word numbers 1 to {words}")
        truth = overlaps(labels, mask, words)
        arrays |= {"truth": truth[: settings.keep], "picture_truth": truth.sum(axis=0)}
    return {name: values.astype(np.float32) for name, values in arrays.items()}
