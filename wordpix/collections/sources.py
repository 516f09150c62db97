"""Where a published collection comes from, and where a collection's files are on this machine."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from wordpix.collections.download import Repository, download
from wordpix.collections.record import record_of
from wordpix.errors import InputError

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


def source_of(name: str) -> Source:
    if source := record_of(name).source:
        return source
    raise InputError(f"{name} is no published collection")


def locate(name: str) -> Path:
    """The collection's folder, downloaded first if it is not here and may be."""
    if folder := find(name):
        return folder
    if reason := obstacle(name):
        raise InputError(reason)
    source = source_of(name)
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
    source = source_of(name)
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


def existing(*paths: str | None, first: Sequence[Path] = ()) -> list[Path]:
    """Those that `resolve` finds. One that is missing is left out, for its reader to name."""
    found = []
    for path in filter(None, paths):
        with suppress(InputError):
            found.append(resolve(path, *first))
    return found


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
