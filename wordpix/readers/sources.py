"""The published collections: where each comes from, and where it is on this machine."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from wordpix.errors import InputError
from wordpix.readers.download import Repository, download

DATA = "WORDPIX_DATA"
ACCEPT_TERMS = "WORDPIX_ACCEPT_TERMS"
# Written by `make`, so that make, dvc and Jupyter look in the same folder.
RECORDED_DATA = Path(sys.prefix, "wordpix-data")


@dataclass(frozen=True)
class Source:
    terms: str
    repositories: tuple[Repository, ...] = ()  # none: the user supplies it
    digest: str = ""  # see download.folder_digest
    megabytes: int = 0  # on disk


SOURCES = {
    "corel16k": Source(
        "No licence was found. Its publisher (kobus.ca/research/data/jmlr_2003) asks that you cite "
        "Barnard et al., Matching Words and Pictures, JMLR 3, 2003.",
        (
            Repository(
                "https://github.com/tsoumakas/mulan",
                "43f6389095ad71984264db4387a8074b22bc7d4a",
                ("Corel16k*-*.arff", "Corel16k*.xml"),
                "data/multi-label/corel16k",
            ),
        ),
        "92af693384fa468e0c302291d5f706131e0941a665a7c354846691eef0d91319",
        183,
    ),
    "corel5k": Source(
        "The photographs are under Corel's copyright and no grant was found; copies circulate for "
        "non-commercial research. Cite Duygulu, Barnard, de Freitas and Forsyth, ECCV 2002.",
        (
            Repository(
                "https://github.com/corel-5k-pytorch/corel-5k",
                "6fc96e09b1922bf08a53ca44831a958337205d2b",
                ("db/train/*.jpeg", "db/test/*.jpeg", "labels/*_label", "labels/words"),
            ),
        ),
        "57b9492f361c80dab5517b133911c9b08573be4e64b287da210ac7c2a436f087",
        31,
    ),
    "siftflow": Source(
        "No licence or terms were found. Cite Liu, Yuen and Torralba, Nonparametric scene parsing.",
        (
            Repository(
                "https://github.com/AlbertLlebaria/AML_CNN_for_Scene_Labeling",
                "3ea4eb3a20e0f6eb0654d6e65156dd621ad0b920",
                ("sift_dataset/*/images/*.jpg", "sift_dataset/*/labels/*.regions.txt"),
            ),
            Repository(
                "https://github.com/shelhamer/fcn.berkeleyvision.org",
                "1305c7378a9f0ab44b2c936f4d60e4687e3d8743",
                ("data/sift-flow/*.txt",),
            ),
        ),
        "4bf3a7ee847d92e0ed5d44b1ea1d40d2e8f7283567627701a8913fd0ced0f39d",
        606,
    ),
    "voc": Source(
        "The photographs come from Flickr and stay under its terms. Cite Everingham, Van Gool, Williams, "
        "Winn and Zisserman, IJCV 88, 2010.",
        (
            Repository(
                "https://github.com/osinoyan/instance_seg",
                "9325cf760c342587c1a267d82bb9e9499ecee464",
                ("dataset/*_images/*.jpg",),
            ),
            Repository(
                "https://github.com/wwwwyw/LSKD",
                "08a44055dcca5d98bc955df25e457a6cfe4715b9",
                ("SegmentationClass/*.png", "splits/val.txt"),
                "data/PascalVOC12",
            ),
        ),
        "cb9e4f1f41d9b5ba44991095f73b6b4938e466f7e3f66980f4bff3a3878b4e5e",
        171,
    ),
    "saiapr": Source(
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
    ),
    "flickr8k": Source(
        "Its publisher hands it out through a form, reportedly for non-commercial use without "
        "redistribution. Cite Hodosh, Young and Hockenmaier, JAIR 47, 2013."
    ),
}


def locate(name: str) -> Path:
    """The collection's folder, downloaded first if it is not here and may be."""
    if folder := find(name):
        return folder
    if reason := obstacle(name):
        raise InputError(reason)
    source = SOURCES[name]
    print(f"Downloading {name} ({source.megabytes} MB on disk). {source.terms}", file=sys.stderr)
    try:
        download(source.repositories, source.digest, cache_folder() / name)
    except InputError as error:
        raise InputError(f"{name} was not downloaded: {error}. Try again, or {_supply(name)}") from None
    return cache_folder() / name


def find(name: str) -> Path | None:
    """Under the data folder, or else in the cache."""
    folders = [place / name for place in (data_folder(), cache_folder()) if place]
    return next((folder for folder in folders if any(folder.glob("[!.]*"))), None)


def obstacle(name: str) -> str | None:
    """Why the collection may not be downloaded, and what to do about it."""
    source = SOURCES[name]
    if not source.repositories:
        return f"{name} is never downloaded. {source.terms} To use it, {_supply(name)}"
    if os.environ.get(ACCEPT_TERMS) != "yes":
        return (
            f"{name} is not here, and has no open licence. {source.terms} Set {ACCEPT_TERMS}=yes to "
            f"accept these terms and download it ({source.megabytes} MB on disk), or {_supply(name)}"
        )
    return None


def data_folder() -> Path | None:
    named = os.environ.get(DATA)
    if not named and RECORDED_DATA.is_file():
        named = RECORDED_DATA.read_text("utf-8").strip()
    return _existing(named, _checkouts()) or Path(named).expanduser().absolute() if named else None


def cache_folder() -> Path:
    return user_cache_path("wordpix") / "collections"


def resolve(path: str, *first: Path) -> Path:
    """A path from params.yaml. A relative one is tried in `first`, the checkout and the data folder."""
    places = [*first, *_checkouts(), *filter(None, [data_folder()])]
    if found := _existing(path, places):
        return found
    tried = dict.fromkeys(str(place / Path(path).expanduser()) for place in places)
    raise InputError(f"{path} was not found: there is no {' and no '.join(tried)}")


def _checkouts() -> list[Path]:
    """Nearest first: `dvc exp run --temp` works in a copy of the checkout that lies inside it."""
    here = Path.cwd()
    return [folder for folder in (here, *here.parents) if (folder / "params.yaml").is_file()] or [here]


def _existing(path: str, places: list[Path]) -> Path | None:
    candidates = (place / Path(path).expanduser() for place in places)
    return next((candidate.resolve() for candidate in candidates if candidate.exists()), None)


def _supply(name: str) -> str:
    folder = data_folder()
    where = folder / name if folder and os.access(folder, os.W_OK) else cache_folder() / name
    return f"put your copy in {where}, or as {name}/ in a folder that {DATA} names (see docs/data.md)."
