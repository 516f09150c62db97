"""A folder of photographs, with keywords from a table or from the photographs themselves."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from wordpix.errors import InputError
from wordpix.readers.captions import WordKind, tagged_words
from wordpix.readers.file_names import match_rows
from wordpix.readers.keyword_cells import clean_keywords
from wordpix.readers.keyword_table import read_captions, read_keywords
from wordpix.readers.mask_files import without_masks
from wordpix.readers.masks import Follow, with_masks
from wordpix.readers.places import keywords_in_files
from wordpix.readers.walk import Report, find_pictures, refuse
from wordpix.vision.album import Album, Picture, stamp_of
from wordpix.vision.pictures import read_picture

REDUCED_SIDE = 700  # pixels: more than a drawing shows, and four times the copy that is segmented


def read_folder(
    path: str | Path,
    keywords: str | Path | None = None,
    masks: str | Path | None = None,
    captions: WordKind | None = None,
    encoding: str = "utf-8",
    on_problem: Report | None = None,
    leave_out: Sequence[Path] = (),
    guesses: bool = False,
    masks_follow: Follow | None = None,
) -> Album:
    """Every picture under `path`, named by its path from there; its subfolder is its group.

    With `captions` ("nouns" or "adjectives") the table `keywords` holds free text. A fault of one
    picture goes to `on_problem`, and the rest go on; without it, the fault is raised.
    Folders in `leave_out`, like that of the masks, are not searched for pictures.
    If one is `path` itself, the files that are named as masks are left out.
    With `guesses`, the words that `wordpix annotate` wrote into sidecars count as keywords.
    """
    folder, report = Path(path).expanduser(), refuse if on_problem is None else on_problem
    mask_folder = None if masks is None else Path(masks).expanduser()
    if captions and keywords is None:
        raise InputError("captions come from a table: name it as the keywords")
    check_encoding(encoding)
    others = {other.resolve() for other in (*leave_out, mask_folder) if other}
    found = find_pictures(folder, report, list(others - {folder.resolve()}))
    if folder.resolve() in others:
        found = without_masks(found)
        if not found:
            raise InputError(f"{folder} holds only masks: name the folder of their pictures")
    files = {file.relative_to(folder).as_posix(): file for file in found}
    if keywords is None:
        words = keywords_in_files(files, encoding, report, guesses)
    else:
        words = _table_words(Path(keywords).expanduser(), folder, list(files), captions, encoding, report)
    album = Album(tuple(picture_at(file, name, clean_keywords(words[name])) for name, file in files.items()))
    return with_masks(album, mask_folder, encoding, follow=masks_follow) if mask_folder else album


def picture_at(file: Path, name: str, words: tuple[str, ...] = ()) -> Picture:
    file = file.absolute()  # workers outlive a change of directory
    group = name.rpartition("/")[0]
    return Picture(name, words, partial(read_picture, file), group=group, stamp=stamp_of(file), file=file)


def reduced(picture: Picture) -> Picture:
    """The same picture, decoded at a fraction of its size if it is large and nothing must lie over it."""
    if not picture.file or picture.load_mask or picture.load_regions:
        return picture
    stamp = picture.stamp and f"{picture.stamp} reduced to {REDUCED_SIDE}"
    return replace(picture, load=partial(read_picture, picture.file, REDUCED_SIDE), stamp=stamp)


def check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding)
    except LookupError:
        raise InputError(f"--encoding: no text encoding is called {encoding!r}") from None


def _table_words(
    table: Path, folder: Path, names: list[str], captions: WordKind | None, encoding: str, report: Report
) -> dict[str, list[str]]:
    rows = (read_captions if captions else read_keywords)(table, encoding)
    words: dict[str, list[str]] = defaultdict(list)
    for name, row in match_rows(rows, table, folder, names, report):
        if captions:
            words[name] += [word for text in row.cells for word in tagged_words(text, captions)]
        else:
            words[name] += row.cells
    return words
