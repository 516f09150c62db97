"""Corpora, fits and tables, each in a file named by its key and by the files that were read to make it.

Files appear whole, so two notebooks may ask at once: at worst both compute the same thing.
"""

import json
import os
import shutil
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, TypeVar

from platformdirs import user_cache_path

from wordpix.cache.keys import Key
from wordpix.errors import InputError
from wordpix.fingerprint import (
    digest,
    files_at,
    files_code_digest,
    files_digest,
    files_stamp,
    stamp,
)
from wordpix.own_code import own_modules, owners_of
from wordpix.reads import UNSEEN, Read, depend_on, reads_of
from wordpix.storage import MARK, claim, is_intact, read_arrays, whole_file, write_arrays

Value = TypeVar("Value")
FOLDER = "WORDPIX_CACHE"
KEYS = "keys.json"
WATCHED = "data/watched"
_SETTLED = 2  # seconds, within which a second edit may leave a file's dates as they are


class Cache:
    """Besides its own folder, it looks in the stages' outputs, which `dvc pull` may have brought.

    A name is `<kind>/<key>`. An entry is the file of a name, while the files read for it are as they were.
    """

    def __init__(self, root: Path | None) -> None:
        self.root = root
        if named := os.environ.get(FOLDER):
            place = Path(named).expanduser().absolute()
        elif root:
            # A temporary experiment lies inside its checkout's .dvc, and shares that checkout's cache.
            outer = next((folder.parent for folder in root.parents if folder.name == ".dvc"), root)
            place = outer / "data" / "cache"
        else:
            place = user_cache_path("wordpix") / "study"
        self._folder = place / "wordpix-store"

    @property
    def folder(self) -> Path:
        return claim(self._folder)

    def file(self, entry: str) -> Path:
        return self.folder / entry

    def entry(self, name: str) -> str:
        """Where the result is, if it has been made from the present files. The callers depend on those."""
        paths = self.read_paths(name)
        depend_on((path, stamp(path)) for path in paths)
        return self._entry(name, paths)

    def read_paths(self, name: str) -> list[str]:
        """The files that were read when the result was last made."""
        return self.read(f"{name}.reads", read_value) or []

    def read(self, entry: str, load: Callable[[Path], Value]) -> Value | None:
        """None if it is missing or damaged."""
        with suppress(FileNotFoundError, InputError):
            if not self.file(entry).exists() and (shared := self.shared(entry)):
                _copy(shared[entry], self.file(entry))
            return load(self.file(entry))
        return None

    def keep(self, name: str, keys: Iterable[Key], reads: set[Read], save: Callable[[Path], object]) -> None:
        """Unless an input has changed since the keys were taken, or cannot be known."""
        depend_on(reads)
        if UNSEEN in reads:
            return
        paths = sorted({path for path, _ in reads})
        entry = self._entry(name, paths)
        if not all(key.holds(reads) for key in keys):
            return depend_on([UNSEEN])
        save(self.file(entry))
        if paths != self.read_paths(name):
            write_value(self.file(f"{name}.reads"), paths)

    def shared(self, pattern: str) -> dict[str, Path]:
        """The entries that the stages' outputs hold."""
        found: dict[str, Path] = {}
        for listing in self._listings():
            names = _listed(listing)
            found |= {e: listing.parent / name for name, e in names.items() if fnmatchcase(e, pattern)}
        return found

    def share(self, entries: Mapping[str, str], folder: Path) -> None:
        """Make `folder` hold those of these entries that are whole, by file name, and no others."""
        listing = folder / KEYS
        held = _listed(listing)
        whole = {name: entry for name, entry in entries.items() if self.read(entry, is_intact)}
        _list(listing, dict.fromkeys(held | whole, ""))  # if this run is killed, the next knows its files
        for name in held.keys() - whole.keys():
            (folder / name).unlink(missing_ok=True)
        for name, entry in whole.items():
            _copy(self.file(entry), folder / name)
        _list(listing, whole)

    def digest_of(self, paths: list[Path]) -> str:
        """Of the files' contents, which are read again only when a file's stamp has changed."""
        if not paths:
            return ""
        entry = f"digests/{files_stamp(paths)}.npz"
        with suppress(FileNotFoundError, InputError):
            return read_value(self.file(entry))
        changed = max((os.stat(file).st_ctime for path in paths for file in files_at(path)), default=0)
        is_settled = changed < time.time() - _SETTLED
        contents = files_digest(paths)
        if is_settled:
            write_value(self.file(entry), contents)
        return contents

    def watch(self, module: str, paths: Iterable[str]) -> None:
        """Tell the pipeline that a user's module reads these files. The notes outlast the cache."""
        if not self.root:
            return
        for path in {*paths, *(path for path, _ in reads_of(owners_of([module])))}:
            text = _from_root(path, self.root) if path else ""
            name = f"{module}-{digest(text)}.read" if path else _unseen_note(module)
            if not (self.root / WATCHED / name).exists():
                with whole_file(self.root / WATCHED / name) as draft:
                    draft.write_bytes(os.fsencode(text))

    def watched(self, module: str) -> str:
        """A digest of the files that the module has been seen to read. New each time, if they are unknown."""
        assert self.root
        if (self.root / WATCHED / _unseen_note(module)).exists():
            return str(time.time_ns())
        paths = sorted(
            os.fsdecode(note.read_bytes()) for note in self.root.glob(f"{WATCHED}/{module}-*.read")
        )
        return digest(paths, self._state([str(self.root / path) for path in paths]))

    def forget(self) -> None:
        for child in self.folder.iterdir():
            if child.is_dir():
                shutil.rmtree(child, ignore_errors=True)
            elif child.name != MARK:
                child.unlink(missing_ok=True)
        for listing in self._listings():
            if held := _listed(listing):
                _list(listing, dict.fromkeys(held, ""))

    def _entry(self, name: str, paths: list[str]) -> str:
        return f"{name}-{digest(paths, self._state(paths))}.npz" if paths else f"{name}.npz"

    def _state(self, paths: list[str]) -> str:
        kinds = [sorted(os.listdir(path)) if os.path.isdir(path) else os.path.isfile(path) for path in paths]
        files = [Path(path).absolute() for path in paths if os.path.isfile(path)]
        return digest(kinds, self.digest_of(files))

    def _listings(self) -> list[Path]:
        return sorted(self.root.glob(f"data/*/*/{KEYS}")) if self.root else []


def write_value(file: Path, value: object) -> None:
    """As JSON in an archive, whose checksum tells of damage."""
    write_arrays(file, "value", 1, {"value": value}, {})


def read_value(file: Path) -> Any:
    return read_arrays(file, "value", 1)[0]["value"]


def _unseen_note(module: str) -> str:
    """It lapses with the next edit to the module."""
    files = {name: file for name, file in own_modules(module).items() if file.suffix == ".py"}
    return f"{module}-{files_code_digest(files)}.unseen"


def _from_root(path: str, root: Path) -> str:
    file = Path(path).absolute()
    return (file.relative_to(root) if file.is_relative_to(root) else file).as_posix()


def _listed(listing: Path) -> dict[str, str]:
    """Entries by file name. Empty if the listing is missing, or not ours."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        files = json.loads(listing.read_bytes())["files"]
        return {
            name: entry for name, entry in files.items() if name == Path(name).name and type(entry) is str
        }
    return {}


def _list(listing: Path, entries: Mapping[str, str]) -> None:
    with whole_file(listing) as draft:
        draft.write_bytes(json.dumps({"format": 1, "files": entries}, indent=0).encode())


def _copy(source: Path, target: Path) -> None:
    with whole_file(target) as draft:
        shutil.copyfile(source, draft)
