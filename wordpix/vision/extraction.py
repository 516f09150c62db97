"""An album of pictures becomes a corpus of blobs."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from joblib import cpu_count
from threadpoolctl import threadpool_limits

from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.jobs import run_jobs
from wordpix.own_code import owners_of
from wordpix.reads import Read, adopt, observe, reads_of
from wordpix.vision.album import Album, Picture
from wordpix.vision.backbone import View, remembered_views, views
from wordpix.vision.copies import copy_groups, thumbnail
from wordpix.vision.deep import describe_deep, group_patches, require_deep
from wordpix.vision.features import FEATURE_NAMES, describe_planes, kept_regions
from wordpix.vision.layout import neighbours_of, sketch_of
from wordpix.vision.own import Functions, feature_rows, import_functions, numbered_by_size
from wordpix.vision.planes import Planes, make_planes
from wordpix.vision.regions import segment_planes
from wordpix.vision.settings import RegionSettings
from wordpix.vision.store import Arrays, PictureStore, read_entry, trim, write_entry

CHUNK = 32  # the most pictures a job
BATCH = 8  # pictures that are open together, for the backbone
MUCH_DROPPED = 0.25  # of a picture's area
_EXTRAS: dict[str, Callable[[list[np.ndarray]], np.ndarray]] = {
    "areas": np.concatenate,
    "truth": np.concatenate,
    "neighbours": np.concatenate,
    "sketch": np.concatenate,
    "picture_truth": np.stack,
    "pixels": np.concatenate,
    "picture_features": np.stack,
}


def extract(
    album: Album,
    settings: RegionSettings,
    label: str | None = None,
    on_error: Callable[[Picture, str], None] | None = None,
    store: Path | None = None,
    views_store: Path | None = None,
    find_copies: bool = True,
) -> Corpus:
    """With `on_error`, an unreadable picture is reported to it and left out. Otherwise it is an error.

    With `store`, each finished picture that has a stamp is kept under that folder, and not computed again.
    With `views_store`, so are the backbone's patches, which take about half a megabyte a picture.
    A corpus from which no sample will be drawn can do without `find_copies`, which compares every pair.
    """
    functions, words = import_functions(settings), len(album.mask_words)
    owners = owners_of(settings.own_modules)
    stored = PictureStore(store, settings, words) if store and not reads_of(owners) else None
    files = [stored.file(picture) if stored else None for picture in album.pictures]
    entries = [{k: v for k, v in read_entry(file).items() if k != "runs"} for file in files]
    new = [(picture, file) for picture, file, e in zip(album.pictures, files, entries, strict=True) if not e]
    if new and settings.deep:
        require_deep()
    size = min(CHUNK, max(8, len(new) // (4 * cpu_count())))  # a few large photographs still use every core
    shared = settings, functions, owners, words, bool(on_error), views_store and views_store.absolute()
    jobs = [(new[i : i + size], *shared) for i in range(0, len(new), size)]
    chunks = run_jobs(_extract_chunk, jobs, label)
    for owner in owners:
        adopt(owner, [read for _, reads in chunks for read in reads])
    for root in filter(None, {store, views_store} if new else ()):
        trim(root)
    results = (result for chunk, _ in chunks for result in chunk)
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
    corpus = _as_corpus(pictures, found, album.mask_words, settings.backbone if settings.deep else "")
    if not find_copies:
        return corpus
    return replace(corpus, copies=copy_groups(np.array([arrays["thumbnail"] for arrays in found])))


def picture_regions(
    picture: Picture, settings: RegionSettings, views_store: Path | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The pixels, and the label map in which label i is blob i, up to `settings.keep`; -1 is in no region.

    Both are computed now, by the code that `extract` runs.
    """
    rgb = picture.load()
    functions = import_functions(settings)
    with threadpool_limits(1):  # as in a job: other rounding can tip a near tie between two cuts
        view = _view_of(rgb, settings, views_store) if settings.cut == "patches" else None
        return rgb, _regions(rgb, make_planes(rgb), view, picture.load_regions, settings, functions)


def describe_picture(
    rgb: np.ndarray,
    labels: np.ndarray,
    settings: RegionSettings,
    planes: Planes | None = None,
    functions: Functions | None = None,
    view: View | None = None,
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
    if view := view or _view_of(rgb, settings):
        blobs, whole = describe_deep(view, labels, keep)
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
    owners: set[str],
    words: int,
    go_on: bool,
    views_store: Path | None,
) -> tuple[list[Arrays | str], set[Read]]:
    """And the files that the user's functions have read. A picture's entry would not follow those."""
    if functions:
        observe()
    results: dict[int, Arrays | str] = {}

    @contextmanager
    def reported(position: int) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if not go_on:
                raise
            results[position] = str(error)

    size = BATCH if settings.deep else 1
    for start in range(0, len(pictures), size):
        loaded = {}
        for i, (picture, _) in enumerate(pictures[start : start + size], start):
            with reported(i):
                loaded[i] = picture.load()
        for i, view in zip(loaded, _views([*loaded.values()], settings, views_store), strict=True):
            picture, file = pictures[i]
            with reported(i):
                arrays, labels = _extract_picture(picture, loaded[i], view, settings, functions, words)
                results[i] = arrays
                if file and not reads_of(owners):
                    write_entry(file, arrays, labels)
    return [results[i] for i in range(len(pictures))], reads_of(owners)


def _views(pictures: list[np.ndarray], settings: RegionSettings, store: Path | None) -> Sequence[View | None]:
    if not settings.deep:
        return [None] * len(pictures)
    if store:
        return remembered_views(pictures, settings.backbone, settings.deep_side, store)
    return views(pictures, settings.backbone, settings.deep_side)


def _view_of(rgb: np.ndarray, settings: RegionSettings, store: Path | None = None) -> View | None:
    if settings.deep:
        require_deep()
    return _views([rgb], settings, store)[0]


def _extract_picture(
    picture: Picture,
    rgb: np.ndarray,
    view: View | None,
    settings: RegionSettings,
    functions: Functions,
    words: int,
) -> tuple[Arrays, np.ndarray]:
    try:
        planes = make_planes(rgb)
        labels = _regions(rgb, planes, view, picture.load_regions, settings, functions)
        blobs, whole = describe_picture(rgb, labels, settings, planes, functions, view)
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
    arrays["sketch"] = sketch_of(planes, labels, kept)
    if whole is not None:
        arrays["picture_features"] = whole
    if words:
        truth = overlaps(covering, _mask(picture, labels.shape, words), words)
        arrays |= {
            "truth": truth[:kept],
            "picture_truth": truth.sum(axis=0),
            "pixels": np.array([labels.size]),
        }
    arrays = {name: values.astype(np.float32) for name, values in arrays.items()}
    return arrays | {"neighbours": neighbours_of(labels, kept), "thumbnail": thumbnail(rgb)}, labels


def _regions(
    rgb: np.ndarray,
    planes: Planes,
    view: View | None,
    given: Callable[[], np.ndarray] | None,
    settings: RegionSettings,
    functions: Functions,
) -> np.ndarray:
    if given:
        return numbered_by_size(given(), rgb.shape[:2], "its label image")
    if settings.segment:
        return numbered_by_size(functions[settings.segment](rgb.copy()), rgb.shape[:2], settings.segment)
    if view and settings.cut == "patches":
        return numbered_by_size(group_patches(view.patches, planes, settings.parts), rgb.shape[:2], "patches")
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


def _as_corpus(
    pictures: list[Picture], found: list[Arrays], mask_words: tuple[str, ...], backbone: str
) -> Corpus:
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
        backbone=backbone,
        **{name: join([a[name] for a in found]) for name, join in _EXTRAS.items() if name in found[0]},
    )
