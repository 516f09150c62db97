"""A static page of a collection's clusters, which opens from disk."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from sklearn.cluster import KMeans

from wordpix.archive.annotator import Annotator
from wordpix.archive.cache import FeatureCache
from wordpix.archive.drawing import named_regions
from wordpix.archive.search import FLOOR, query_phrases, word_evidence
from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.jobs import run_jobs
from wordpix.models.base import Model, normalized
from wordpix.readers.folder import PAGE_PICTURES
from wordpix.vision.album import Picture

SEARCHED = 500  # pictures a word, besides those that have it as a keyword


def clusters(model: Model, corpus: Corpus) -> list[dict[str, list]]:
    """Pictures that look alike and are worded alike: largest cluster first, typical pictures first."""
    own = corpus.with_vocabulary(model.vocabulary_).word_matrix()
    words = normalized(model.predict_words(corpus) + own / np.maximum(own.sum(axis=1, keepdims=True), 1))
    points = np.sqrt(words)  # so that distances are Hellinger's
    count = min(round(np.sqrt(len(corpus) / 2)), 60, len(np.unique(points.round(3), axis=0)))
    distances = KMeans(count, n_init=3, random_state=0).fit_transform(points)
    found = []
    for cluster in np.unique(nearest := distances.argmin(axis=1)):
        members = np.flatnonzero(nearest == cluster)
        share = words[members].mean(axis=0) + FLOOR
        # Frequent here, and more so than elsewhere.
        telling = share**2 / (words.mean(axis=0) + FLOOR)
        names = [model.vocabulary_[i] for i in np.argsort(-telling)[:5] if telling[i] > telling.max() / 10]
        found.append({"words": names, "pictures": members[distances[members, cluster].argsort()].tolist()})
    return sorted(found, key=lambda cluster: -len(cluster["pictures"]))


def check_page_folder(folder: Path) -> None:
    page = folder / "index.html"
    if page.exists() and b'name="generator" content="wordpix"' not in page.read_bytes():
        raise InputError(f"{page} is not a wordpix page and is left as it is: choose another folder")


def write_page(
    annotator: Annotator,
    pictures: Sequence[Picture],
    corpus: Corpus,
    folder: Path,
    title: str,
    label: str | None = None,
) -> Path:
    """`corpus` is what `annotator.read(pictures)` gave. An earlier page in `folder` is replaced."""
    check_page_folder(folder)
    suggested, regions = annotator.suggest(corpus), annotator.name_regions(corpus)
    shown = [picture for picture in pictures if picture.name in regions]
    data = _search_index(annotator.model, corpus) | {"title": title, "folder": PAGE_PICTURES}
    data["clusters"] = clusters(annotator.model, corpus)
    data["pictures"] = [
        {
            "name": p.name,
            "keywords": p.words,
            "suggested": list(suggested[p.name]),
            "regions": regions[p.name],
        }
        for p in shown
    ]
    template = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    page = template.replace("{{data}}", json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"))
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder.absolute()) as scratch:
        (draft := Path(scratch, PAGE_PICTURES)).mkdir()
        run_jobs(
            _draw, [(p, annotator.cache, regions[p.name], draft / str(i)) for i, p in enumerate(shown)], label
        )
        Path(scratch, "index.html").write_text(page, encoding="utf-8")
        if (folder / PAGE_PICTURES).exists():
            (folder / PAGE_PICTURES).rename(Path(scratch, "earlier"))
        draft.rename(folder / PAGE_PICTURES)
        return Path(scratch, "index.html").replace(folder / "index.html")


def _search_index(model: Model, corpus: Corpus) -> dict[str, Any]:
    """Each word's best pictures, and by how much each beats the best of the rest, in thousandths."""
    words, evidence = word_evidence(model, corpus)
    index = []
    for word, column in zip(words, evidence.T, strict=True):
        order = np.argsort(-column, kind="stable")
        kept = min(SEARCHED + np.count_nonzero(column == 0), np.count_nonzero(column > np.log(FLOOR) + 1e-3))
        rest = column[order[kept]] if kept < len(order) else np.log(FLOOR)
        lead = np.round(1000 * (column[order[:kept]] - rest)).astype(int)
        index.append({"word": word, "pictures": order[:kept].tolist(), "evidence": lead.tolist()})
    return {"words": index, "phrases": list(query_phrases(words).items())}


def _draw(picture: Picture, cache: FeatureCache, names: list[str], stem: Path) -> None:
    rgb = picture.load()
    stem.with_suffix(".svg").write_text(named_regions(rgb, cache.labels(picture), names), encoding="utf-8")
    thumbnail = Image.fromarray(rgb)
    thumbnail.thumbnail((256, 256))
    thumbnail.save(stem.with_suffix(".jpg"), quality=80)
