"""A tenth of SAIAPR TC-12: features of regions that people outlined and named (Escalante et al.)."""

from collections import Counter
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wordpix.collections.download import Repository
from wordpix.collections.record import Record
from wordpix.collections.sources import Source, locate
from wordpix.corpus import Corpus
from wordpix.readers.text import read_rows

FEATURES = 27  # the first is the region's share of its picture
DOUBTFUL_PICTURE = 3577  # features.txt and ontology_path.txt give its regions different words


class _Region(NamedTuple):
    picture: int
    features: np.ndarray
    word: str


def read_saiapr(folder: Path) -> Corpus:
    """Every region of a picture, largest first. Its keywords are its regions' words."""
    names = dict(read_rows(folder / "wlist.txt", _numbered_word, "a number and a word"))

    def parse(line: str) -> _Region:
        picture, _, *features, word = line.split()
        return _Region(
            int(picture), np.asarray_chkfinite(features, float).reshape(FEATURES), names[int(word)]
        )

    listed = read_rows(folder / "features.txt", parse, f"picture, region, {FEATURES} features, word number")
    regions = [region for region in listed if region.picture != DOUBTFUL_PICTURE]
    regions.sort(key=lambda region: (region.picture, -region.features[0]))
    pictures = [list(group) for _, group in groupby(regions, lambda region: region.picture)]
    vocabulary, columns = np.unique([region.word for region in regions], return_inverse=True)
    areas = np.array([region.features[0] for region in regions], np.float32)
    truth = np.eye(len(vocabulary), dtype=np.float32)[columns] * areas[:, None]
    return Corpus.from_lists(
        [[region.features for region in picture] for picture in pictures],
        [[region.word for region in picture] for picture in pictures],
        names=[str(picture[0].picture) for picture in pictures],
        areas=areas,
        truth=truth,
        picture_truth=np.add.reduceat(truth, np.cumsum([0, *map(len, pictures[:-1])])),
        truth_vocabulary=vocabulary.tolist(),
    )


def read_hierarchy(folder: Path) -> dict[str, tuple[str, ...]]:
    """Each word's ancestors, nearest first. A word filed in several places takes its commonest parent."""
    paths = read_rows(folder / "ontology_path.txt", _path, "picture, region and a path such as entity>food")
    links = Counter(link for path in paths for link in pairwise(path))
    parents = {word: parent for (parent, word), _ in reversed(links.most_common())}

    def ancestors(word: str) -> tuple[str, ...]:
        return (parents[word], *ancestors(parents[word])) if word in parents else ()

    return {word: ancestors(word) for word in sorted({word for path in paths for word in path})}


def _numbered_word(line: str) -> tuple[int, str]:
    number, word = line.split()
    return int(number), word


def _path(line: str) -> list[str]:
    _, _, path = line.split()
    return [word.removeprefix("_") for word in path.split(">") if word]


_SOURCE = Source(
    "The base collection is free of charge and of copyright restrictions (imageclef.org/photodata); "
    "its regions are described as publicly available, with no licence. "
    "Cite Escalante et al., CVIU 114, 2010.",
    (
        Repository(
            "https://github.com/pnn1997/Saul_Class_Projects",
            "5d71194c1d5e41611b5a08caa4025f6f2855395c",
            ("features.txt", "ontology_path.txt", "wlist.txt"),
            "data/NathanData",
        ),
    ),
    "c46f95b079501063787bcbf1f0519b16a113053e155ec3a9c830272196ba0577",
    4,
)
RECORD = Record(
    lambda _: read_saiapr(locate("saiapr")),
    source=_SOURCE,
    block={},
    lacks=("cuts", "keywords"),
    hierarchy=lambda: (read_hierarchy(locate("saiapr")), "SAIAPR TC-12's own hierarchy"),
)
