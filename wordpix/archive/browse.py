"""An application for browsing a collection, which opens from disk. Its source is in `page/`.

The first screen needs only `themes`. The other data files are loaded when a view asks for them.
"""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from scipy.sparse import csr_array, vstack

from wordpix.archive.annotator import Annotator, names_of
from wordpix.archive.areas import joined_areas
from wordpix.archive.cache import FeatureCache
from wordpix.archive.query import PLAIN, STOP_WORDS, SUGGESTED, spellings
from wordpix.archive.search import FLOOR, LEFT_OUT, STEPS, Index
from wordpix.archive.site import Edition, new_edition
from wordpix.archive.themes import Arrangement, Theme, best_guesses, find_themes
from wordpix.corpus import Corpus
from wordpix.jobs import run_jobs
from wordpix.models.base import Model
from wordpix.vision.album import Picture
from wordpix.vision.pictures import read_picture

SEARCHED = 500  # no longer limits the page's search; kept because it was released
SHELF = 100  # pictures to a subfolder, a data file and a job
THUMBNAIL, LARGE, OUTLINES = 400, 1200, 160  # longest sides, in pixels
_SOURCE = Path(__file__).with_name("page")
Named = tuple[np.ndarray, np.ndarray]  # the word and the chance of each of a picture's regions


def clusters(model: Model, corpus: Corpus) -> list[dict[str, list]]:
    """The broadest themes, largest first, each with its `words` and its `pictures`, typical first."""
    root = find_themes(model, corpus)
    return [{"words": theme.words, "pictures": theme.pictures} for theme in root.themes or [root]]


def write_page(
    annotator: Annotator,
    pictures: Sequence[Picture],
    corpus: Corpus,
    folder: Path,
    title: str,
    label: str | None = None,
) -> Path:
    """`corpus` is what `annotator.read(pictures)` gave. An earlier page in `folder` is replaced."""
    model, names = annotator.model, names_of(corpus)
    by_name = {picture.name: picture for picture in pictures}
    shown = [by_name[name] for name in names]
    with new_edition(folder, (_SOURCE / "index.html").read_text(encoding="utf-8")) as edition:
        for source in [*_SOURCE.glob("*.js"), *_SOURCE.glob("*.css")]:
            edition.write_source(source.name, source.read_text(encoding="utf-8"))
        named = list(zip(shown, _named_regions(model, corpus), strict=True))
        jobs = [(edition, annotator.cache, named[i : i + SHELF], i) for i in range(0, len(shown), SHELF)]
        written = [picture for shelf in run_jobs(_write_shelf, jobs, label) for picture in shelf]
        sizes, regions = np.array([size for size, _ in written]), [outlined for _, outlined in written]
        guesses = _write_search(edition, model, corpus)
        arrangement = Arrangement(model, corpus, guesses)
        details = _details(model, corpus, guesses, regions, arrangement.similar())
        for number in range(len(jobs)):
            edition.write_data(f"{number}/details", list(islice(details, SHELF)))
        catalogue = {"names": names, "sizes": sizes.ravel().tolist(), "order": arrangement.root.in_order()}
        edition.write_data("catalogue", catalogue)
        root = _theme_data(arrangement.root, 0, sizes)
        edition.write_data("themes", {"title": title, "shelf": SHELF, "thumbnail": THUMBNAIL, "root": root})
    return folder / "index.html"


def _named_regions(model: Model, corpus: Corpus) -> Iterator[Named]:
    for block in model.in_blocks(corpus):
        table, starts = model.predict_regions(block), block.blob_offsets[1:-1]
        words = model.name_regions(block)
        chances = table[np.arange(len(words)), words]
        yield from zip(np.split(words, starts), np.split(chances, starts), strict=True)


def _write_shelf(
    edition: Edition, features: FeatureCache, pictures: Sequence[tuple[Picture, Named]], first: int
) -> list[tuple[tuple[int, int], Named]]:
    """Writes these pictures and their label maps. Returns each one's size, and the regions of its map."""
    shelf, written, outlines = first // SHELF, [], []
    for number, (picture, (words, chances)) in enumerate(pictures, first):
        image = Image.fromarray(read_picture(picture.file, LARGE) if picture.file else picture.load())
        image.thumbnail((LARGE, LARGE))
        if max(size := image.size) > THUMBNAIL:
            edition.write_picture(f"{shelf}/{number}-large.jpg", image)
            image.thumbnail((THUMBNAIL, THUMBNAIL))
        edition.write_picture(f"{shelf}/{number}.jpg", image)
        labels = Image.fromarray(features.labels(picture).astype(np.int32))
        labels.thumbnail((OUTLINES, OUTLINES), Image.Resampling.NEAREST, reducing_gap=None)
        regions = np.asarray(labels)
        if features.joins_regions or (words < 0).any():  # a region without a word gets no name
            regions, areas = joined_areas(regions, words)
            words, chances = words[[a[0] for a in areas]], np.array([chances[a].mean() for a in areas])
        written.append((size, (words, chances)))
        flat = regions.ravel()
        starts = np.flatnonzero(np.diff(flat, prepend=-2))
        runs = np.column_stack([flat[starts], np.diff(starts, append=len(flat))])
        outlines.append({"width": labels.width, "height": labels.height, "runs": runs.ravel().tolist()})
    edition.write_data(f"{shelf}/outlines", outlines)
    return written


def _write_search(edition: Edition, model: Model, corpus: Corpus) -> csr_array:
    """Writes the tables by which a text is read, and each word's evidence. Returns `best_guesses`."""
    index = Index(model, corpus)
    predicted = index.predict(range(len(model.vocabulary_)))
    for word in range(len(index.words)):
        stand_ins = [[other, index.having(other).tolist()] for other in index.stand_ins.get(word, ())]
        data = {"having": index.having(word).tolist(), "standIns": stand_ins, "costs": ""}
        if stand_ins or word in predicted:
            costs = -STEPS * index.evidence(word, predicted)
            data["costs"] = b64encode(costs.astype("<u2")).decode()
        edition.write_data(f"words/{word}", data)
    lexicon = {
        "words": index.words,
        "counts": [len(index.having(word)) for word in range(len(index.words))],
        "phrases": list(index.phrases.items()),
        "spellings": spellings(index.understood),
        "stopWords": sorted(STOP_WORDS),
        "plain": PLAIN,
        "suggested": SUGGESTED,
        "worded": "".join(np.where(corpus.word_counts > 0, "1", "0")),
        "leftOut": LEFT_OUT,
        "steps": STEPS,
        "highestCost": round(-STEPS * np.log(FLOOR)),
    }
    edition.write_data("lexicon", lexicon)
    blocks = (np.array([p[i : i + 2000] for p in predicted.values()]).T for i in range(0, len(corpus), 2000))
    return vstack(list(map(best_guesses, blocks)), format="csr")


def _details(
    model: Model,
    corpus: Corpus,
    guesses: csr_array,
    regions: Sequence[Named],
    similar: np.ndarray,
) -> Iterator[dict[str, Any]]:
    """What the page says of each picture when it is open."""

    def worded(words: np.ndarray, chances: np.ndarray) -> list[tuple[str, float]]:
        return [(model.vocabulary_[w], round(float(p), 3)) for w, p in zip(words, chances, strict=True)]

    for picture, named in enumerate(regions):
        keywords, row = corpus.words_of(picture), slice(*guesses.indptr[picture : picture + 2])
        best = sorted(worded(guesses.indices[row], guesses.data[row]), key=lambda guess: -guess[1])
        yield {
            "keywords": keywords,
            "guesses": [guess for guess in best if guess[0] not in keywords and guess[1] >= 0.01],
            "regions": worded(*named),
            "similar": similar[picture].tolist(),
        }


def _theme_data(theme: Theme, start: int, sizes: np.ndarray) -> dict[str, Any]:
    """Its pictures are `count` of the catalogue's `order`, from `start`."""
    starts = start + np.cumsum([0, *(len(narrower.pictures) for narrower in theme.themes)])
    upright = sizes[theme.pictures, 1] > sizes[theme.pictures, 0]
    mostly = bool(upright.mean() > 0.5)
    # A cover shows its range: a typical picture of each large theme below it, all the same way up.
    parts = enumerate(theme.themes or [theme])
    ranks = {picture: (rank, i) for i, part in parts for rank, picture in enumerate(part.pictures)}
    covers = sorted(np.array(theme.pictures)[upright == mostly].tolist(), key=ranks.__getitem__)
    return {
        "words": theme.words,
        "guessed": theme.guessed,
        "start": start,
        "count": len(theme.pictures),
        "upright": mostly,
        "covers": covers[: 3 if mostly else 4],
        "themes": [_theme_data(t, int(s), sizes) for t, s in zip(theme.themes, starts, strict=False)],
    }
