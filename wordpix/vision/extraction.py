"""An album of pictures becomes a corpus of blobs."""

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from joblib import cpu_count

from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.jobs import run_jobs
from wordpix.vision.album import Album, Picture
from wordpix.vision.copies import thumbnail
from wordpix.vision.deep import describe_deep, require_deep
from wordpix.vision.features import FEATURE_NAMES, describe_planes, kept_regions
from wordpix.vision.own import Functions, feature_rows, import_functions, numbered_by_size
from wordpix.vision.planes import Planes, make_planes
from wordpix.vision.regions import segment_planes
from wordpix.vision.settings import RegionSettings
from wordpix.vision.store import Arrays, PictureStore, read_entry, write_entry

CHUNK = 32  # the most pictures a job
MUCH_DROPPED = 0.25  # of a picture's area
_EXTRAS: dict[str, Callable[[list[np.ndarray]], np.ndarray]] = {
    "areas": np.concatenate,
    "truth": np.concatenate,
    "picture_truth": np.stack,
    "picture_features": np.stack,
}


def extract(
    album: Album,
    settings: RegionSettings,
    label: str | None = None,
    on_error: Callable[[Picture, str], None] | None = None,
    store: Path | None = None,
) -> Corpus:
    """With `on_error`, an unreadable picture is reported to it and left out. Otherwise it is an error.

    With `store`, each finished picture that has a stamp is kept under that folder, and not computed again.
    """
    functions, words = import_functions(settings), len(album.mask_words)
    stored = PictureStore(store, settings, words) if store else None
    files = [stored.file(picture) if stored else None for picture in album.pictures]
    entries = [{k: v for k, v in read_entry(file).items() if k != "runs"} for file in files]
    new = [(picture, file) for picture, file, e in zip(album.pictures, files, entries, strict=True) if not e]
    if new and "deep" in settings.features:
        require_deep()
    size = min(CHUNK, max(8, len(new) // (4 * cpu_count())))  # a few large photographs still use every core
    jobs = [(new[i : i + size], settings, functions, words, bool(on_error)) for i in range(0, len(new), size)]
    results = (result for chunk in (run_jobs(_extract_chunk, jobs, label) if new else []) for result in chunk)
    pictures, found = [], []
    for picture, entry in zip(album.pictures, entries, strict=True):
        result: Arrays | str = entry if entry else next(results)
        if isinstance(result, dict):
            pictures.append(picture)
            found.append(result)
        elif on_error:
            on_error(picture, result)
    if not found:
        raise InputError("no picture could be read")
    if settings.segment or pictures[0].load_regions:
        _warn_if_much_is_dropped(found, settings)
    return _as_corpus(pictures, found, album.mask_words)


def picture_regions(picture: Picture, settings: RegionSettings) -> tuple[np.ndarray, np.ndarray]:
    """The pixels, and the label map in which label i is blob i, up to `settings.keep`; -1 is in no region.

    Both are computed now, by the code that `extract` runs.
    """
    rgb = picture.load()
    return rgb, _regions(rgb, make_planes(rgb), picture.load_regions, settings, import_functions(settings))


def region_labels(rgb: np.ndarray, settings: RegionSettings) -> np.ndarray:
    """The label map of `picture_regions`, for bare pixels."""
    return _regions(rgb, make_planes(rgb), None, settings, import_functions(settings))


def describe_picture(
    rgb: np.ndarray,
    labels: np.ndarray,
    settings: RegionSettings,
    planes: Planes | None = None,
    functions: Functions | None = None,
) -> tuple[np.ndarray, np.ndarray | None]:
    """The blobs: our groups, the user's features, then deep ones; with those, the whole picture's vector."""
    columns, whole, keep = [], None, kept_regions(labels, settings.keep)
    if classic := [group for group in settings.features if group in FEATURE_NAMES]:
        columns.append(describe_planes(planes or make_planes(rgb), labels, keep, classic))
    functions = functions or import_functions(settings)
    for name in filter(functions.__contains__, settings.features):
        columns.append(
            feature_rows(functions[name](rgb.copy(), labels.copy()), labels.max() + 1, name)[:keep]
        )
    if "deep" in settings.features:
        blobs, whole = describe_deep(rgb, labels, keep)
        columns.append(blobs)
    return np.hstack(columns, dtype=np.float32), whole


def overlaps(labels: np.ndarray, mask: np.ndarray, words: int) -> np.ndarray:
    """(regions, words) the share of the picture that is in the region and has the word."""
    pairs = labels.astype(np.int64) * (words + 1) + mask
    counts = np.bincount(pairs.ravel(), minlength=(labels.max() + 1) * (words + 1))
    return counts.reshape(-1, words + 1)[:, 1:] / labels.size


def _extract_chunk(
    pictures: Sequence[tuple[Picture, Path | None]],
    settings: RegionSettings,
    functions: Functions,
    words: int,
    go_on: bool,
) -> list[Arrays | str]:
    results: list[Arrays | str] = []
    for picture, file in pictures:
        try:
            arrays, labels = _extract_picture(picture, settings, functions, words)
        except InputError as error:
            if not go_on:
                raise
            results.append(str(error))
            continue
        if file:
            write_entry(file, arrays, labels)
        results.append(arrays)
    return results


def _extract_picture(
    picture: Picture, settings: RegionSettings, functions: Functions, words: int
) -> tuple[Arrays, np.ndarray]:
    rgb = picture.load()
    try:
        planes = make_planes(rgb)
        labels = _regions(rgb, planes, picture.load_regions, settings, functions)
        blobs, whole = describe_picture(rgb, labels, settings, planes, functions)
    except InputError as error:
        raise InputError(f"{picture.name}: {error}") from None
    except Exception as error:
        error.add_note(f"The picture was {picture.name}.")
        raise
    # The pixels of no region count as a last one, which is never kept.
    kept, regions = len(blobs), int(labels.max()) + 1
    covering = labels if labels.min() >= 0 else np.where(labels < 0, regions, labels)
    areas = np.bincount(covering.ravel()) / labels.size
    arrays = {"blobs": blobs, "areas": areas[:kept], "dropped": areas[kept:regions].sum(keepdims=True)}
    if whole is not None:
        arrays["picture_features"] = whole
    if words:
        truth = overlaps(covering, _mask(picture, labels.shape, words), words)
        arrays |= {"truth": truth[:kept], "picture_truth": truth.sum(axis=0)}
    arrays = {name: values.astype(np.float32) for name, values in arrays.items()}
    return arrays | {"thumbnail": thumbnail(rgb)}, labels


def _regions(
    rgb: np.ndarray,
    planes: Planes,
    given: Callable[[], np.ndarray] | None,
    settings: RegionSettings,
    functions: Functions,
) -> np.ndarray:
    if given:
        return numbered_by_size(given(), rgb.shape[:2], "its label image")
    if settings.segment:
        return numbered_by_size(functions[settings.segment](rgb.copy()), rgb.shape[:2], settings.segment)
    return segment_planes(planes, settings.parts)


def _mask(picture: Picture, shape: tuple[int, ...], words: int) -> np.ndarray:
    mask = picture.load_mask() if picture.load_mask else np.zeros(shape, np.int32)
    if mask.shape != shape:
        raise InputError(f"{picture.name}: the mask's shape is {mask.shape}, the picture's {shape}")
    if mask.min() < 0 or mask.max() > words:
        raise InputError(f"{picture.name}: the mask may hold only 0 and the word numbers 1 to {words}")
    return mask


def _warn_if_much_is_dropped(found: list[Arrays], settings: RegionSettings) -> None:
    if (dropped := np.mean([arrays["dropped"] for arrays in found])) > MUCH_DROPPED:
        warnings.warn(
            f"regions.keep is {settings.keep}, which drops regions that cover {dropped:.0%} of a picture "
            "on average: `keep: null` keeps them all",
            stacklevel=3,
        )


def _as_corpus(pictures: list[Picture], found: list[Arrays], mask_words: tuple[str, ...]) -> Corpus:
    widths = {arrays["blobs"].shape[1]: p.name for p, arrays in zip(pictures, found, strict=True)}
    if len(widths) > 1:
        examples = " and ".join(f"{width} for {name}" for width, name in list(widths.items())[:2])
        raise InputError(f"regions.features must give every picture as many columns, not {examples}")
    groups, parts = [picture.group for picture in pictures], [picture.part for picture in pictures]
    return Corpus.from_lists(
        [arrays["blobs"] for arrays in found],
        [picture.words for picture in pictures],
        names=[picture.name for picture in pictures],
        groups=groups if any(groups) else None,
        parts=parts if any(parts) else None,
        truth_vocabulary=mask_words,
        **{name: join([a[name] for a in found]) for name, join in _EXTRAS.items() if name in found[0]},
    )
