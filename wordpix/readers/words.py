"""Making a collection's keywords and the words of its masks meet."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from wordpix.corpus import Corpus
from wordpix.fingerprint import digest
from wordpix.readers.keyword_cells import clean_keywords
from wordpix.readers.walk import note, some
from wordpix.vision.album import Album, Picture

FEW_WORDS = 1 / 3  # of the words that the masks show
LITTLE_AREA = 0.2  # of the area that the masks label


def with_mask_keywords(album: Album) -> Album:
    """Each picture's keywords are the words in its mask. Pictures without a mask are left out."""
    pictures = [
        replace(p, words=tuple(sorted(album.mask_words[i - 1] for i in np.unique(p.load_mask()) if i)))
        for p in album.pictures
        if p.load_mask
    ]
    return replace(album, pictures=tuple(pictures))


def new_names(rename: Mapping[str, str | None]) -> dict[str, str]:
    """Spelt as keywords are. A word that is dropped has the name ""."""
    return {
        " ".join(clean_keywords([old])): " ".join(clean_keywords([new or ""])) for old, new in rename.items()
    }


def renamed(album: Album, names: Mapping[str, str]) -> Album:
    """Keywords and mask words alike, by `new_names`. Words that get one name are merged."""
    new = [names.get(word, word) for word in album.mask_words]
    words = tuple(dict.fromkeys(filter(None, new)))
    numbers = [0, *(words.index(word) + 1 if word else 0 for word in new)]

    def rename(picture: Picture) -> Picture:
        picture = replace(
            picture, words=tuple(sorted({names.get(word, word) for word in picture.words} - {""}))
        )
        if not picture.load_mask or len(words) == len(new):
            return picture
        return replace(picture, load_mask=partial(_renumbered, picture.load_mask, numbers)).stamped(merging)

    merging = digest(numbers)
    return Album(tuple(map(rename, album.pictures)), words)


def words_warning(corpus: Corpus) -> str | None:
    """Why the corpus's keywords cannot be learnt from, or its masks can score little; None if all is well."""
    if not corpus.vocabulary:
        remedy = ": `keywords_from: masks` takes the masks' words" if corpus.truth_vocabulary else ""
        return f"no picture has a keyword{remedy}"
    if corpus.truth is None:
        return None
    truth = np.add.reduceat(corpus.truth, corpus.blob_offsets[:-1])
    if not (shown := np.count_nonzero(areas := truth.sum(axis=0))):
        return "the masks label no region, so no region's word can be scored"
    own = corpus.with_vocabulary(corpus.truth_vocabulary).word_matrix()
    area = truth[own].sum() / max(truth[corpus.word_counts > 0].sum(), 1e-9)
    largest = [corpus.truth_vocabulary[i] for i in np.argsort(-areas, kind="stable")[:shown]]
    others = [word for word in largest if word not in corpus.vocabulary]
    if 1 - len(others) / shown >= FEW_WORDS and area >= LITTLE_AREA:
        return None
    remedy = "Check the order of the class list, and the value that it starts at"
    if len(others) > shown / 2:
        remedy = f"No keyword is {', '.join(others[:5])}: see `rename` and `keywords_from` in docs/data.md"
    return (
        f"keywords and mask words barely overlap: {shown - len(others)} of the {shown} words in the masks "
        f"are keywords, and {area:.0%} of the labelled area has a keyword of its own picture. {remedy}"
    )


def note_few_shared_words(album: Album) -> None:
    """As far as that shows before any mask is read."""
    keywords = {word for picture in album.pictures for word in picture.words}
    others = [word for word in album.mask_words if word not in keywords]
    if keywords and len(others) > (1 - FEW_WORDS) * len(album.mask_words):
        note(
            f"{len(others)} of the {len(album.mask_words)} mask words are no picture's keyword, so their "
            f"regions cannot be scored: {some(others, 5)}"
        )


def _renumbered(load: Callable[[], np.ndarray], numbers: list[int]) -> np.ndarray:
    return np.array(numbers, np.int32)[load()]
