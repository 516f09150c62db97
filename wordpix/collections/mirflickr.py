"""MIRFLICKR-25000 (Huiskes and Lew, 2008): the 20,015 photographs that have a label and a common tag."""

from functools import partial
from pathlib import Path

from wordpix.collections.download import Repository
from wordpix.collections.record import Record
from wordpix.collections.sources import Source, locate
from wordpix.errors import InputError
from wordpix.readers.text import read_rows
from wordpix.vision.album import Album, Picture, stamp_of
from wordpix.vision.pictures import read_picture

LABELS, TAGS = "labels_annotation.txt", "all_tags.txt"
_NAMES = "all_imgs.txt"


def read_mirflickr(folder: Path, keywords: str | None = None) -> Album:
    """`keywords` is the file of words: the publisher's labels by default, or the owners' tags."""
    words_file = folder / (keywords or LABELS)
    numbers = read_rows(folder / _NAMES, _number, "a name such as mirflickr/im1.jpg")
    words = read_rows(words_file, _words, "words with commas between them")
    if len(words) != len(numbers):
        raise InputError(
            f"{words_file} has {len(words):,} lines and {folder / _NAMES} has {len(numbers):,}, "
            "so one of them is damaged: each needs a line for every picture"
        )
    files = {file.name: file for file in folder.glob("*/**/im*.jpg")}
    pictures = []
    for number, own in zip(numbers, words, strict=True):
        name = f"im{number}.jpg"
        if name not in files:
            raise InputError(f"{name} is missing from the folders of {folder}")
        file = files[name]
        pictures.append(Picture(file.stem, own, partial(read_picture, file), stamp=stamp_of(file)))
    return Album(tuple(pictures))


def _number(line: str) -> int:
    return int(line.removeprefix("mirflickr/im").removesuffix(".jpg"))


def _words(line: str) -> tuple[str, ...]:
    words = tuple(line.split(","))
    if not all(word.isprintable() and word for word in words):
        raise ValueError(line)
    return words


_PICTURES = "https://github.com/VilleAR/gitstauts"
_SOURCE = Source(
    "The photographs are under Creative Commons licences, which ask for credits that these copies lack: "
    'do not pass them on. Cite Huiskes and Lew, "The MIR Flickr retrieval evaluation", 2008.',
    (
        Repository(_PICTURES, "faa4e7ff729fdf31a8202d7bde5101ecb765450d", ("train/im*.jpg", "test/im*.jpg")),
        Repository(_PICTURES, "c56a837e7aaba7cb11ee0abde2bb126802bf4d9f", ("testimages/images/im*.jpg",)),
        Repository(
            "https://github.com/sunnyttr/MATH",
            "05208ea5678c7780af112dc8f632291c5a2e3594",
            (_NAMES, LABELS, TAGS),
            "dataset/flickr25k",
        ),
    ),
    "b97be8d73f844b6cfdddbd1968471999689c010e171d3f707080ef54cc995c29",
    356,
)
RECORD = Record(
    lambda definition: read_mirflickr(locate("mirflickr"), definition.keywords),
    has_pictures=True,
    source=_SOURCE,
    options=("keywords",),
    block={"protocol": {"samples": 4, "disjoint": True}},
)
