"""Corpora, fits and tables, each in a file named by the key of its data, settings and code.

Files appear whole, so two notebooks may ask at once: at worst both compute the same thing.
"""

import json
import os
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TypeVar

from platformdirs import user_cache_path

from wordpix.errors import InputError
from wordpix.fingerprint import files_digest
from wordpix.storage import whole_file

Value = TypeVar("Value")
FOLDER = "WORDPIX_CACHE"
KINDS = ("corpora", "fits", "tables", "pictures", "digests")
KEYS = "keys.json"


class Cache:
    """Besides its own folder, it looks in the stages' outputs, which `dvc pull` may have brought."""

    def __init__(self, root: Path | None) -> None:
        self.root = root
        if named := os.environ.get(FOLDER):
            self.folder = Path(named).expanduser().absolute()
        elif root:
            # A temporary experiment lies inside its checkout's .dvc, and shares that checkout's cache.
            outer = next((folder.parent for folder in root.parents if folder.name == ".dvc"), root)
            self.folder = outer / "data" / "cache"
        else:
            self.folder = user_cache_path("wordpix") / "study"

    def file(self, entry: str) -> Path:
        """An entry is `<kind>/<key>.<suffix>`."""
        return self.folder / entry

    def read(self, entry: str, load: Callable[[Path], Value]) -> Value | None:
        """None if it is missing or damaged."""
        with suppress(FileNotFoundError, InputError, ValueError):
            if not self.file(entry).exists() and (shared := self.shared(entry)):
                _copy(shared[entry], self.file(entry))
            return load(self.file(entry))
        return None

    def shared(self, pattern: str) -> dict[str, Path]:
        """The entries that the stages' outputs hold."""
        found: dict[str, Path] = {}
        for listing in self._listings():
            with suppress(OSError, ValueError):
                names = json.loads(listing.read_bytes())["files"]
                found |= {e: listing.parent / name for name, e in names.items() if fnmatchcase(e, pattern)}
        return found

    def share(self, entries: Mapping[str, str], folder: Path) -> None:
        """Make `folder` hold these entries, by file name, in place of those that it held."""
        listing = folder / KEYS
        held = json.loads(listing.read_bytes())["files"] if listing.exists() else {}
        listing.unlink(missing_ok=True)
        for name in held.keys() - entries.keys():
            (folder / name).unlink(missing_ok=True)
        for name, entry in entries.items():
            _copy(self.file(entry), folder / name)
        with whole_file(listing) as draft:
            draft.write_text(json.dumps({"format": 1, "files": dict(entries)}, indent=0), encoding="utf-8")

    def digest_of(self, paths: list[Path]) -> str:
        """Of the files' contents, which are read again only when a name, size or date has changed."""
        entry = f"digests/{files_digest(paths, by_content=False)}.txt"
        if not self.file(entry).exists():
            with whole_file(self.file(entry)) as draft:
                draft.write_text(files_digest(paths), encoding="utf-8")
        return self.file(entry).read_text(encoding="utf-8")

    def forget(self) -> None:
        for kind in KINDS:
            shutil.rmtree(self.folder / kind, ignore_errors=True)
        for listing in self._listings():
            listing.unlink()

    def _listings(self) -> list[Path]:
        return sorted(self.root.glob(f"data/*/*/{KEYS}")) if self.root else []


def _copy(source: Path, target: Path) -> None:
    with whole_file(target) as draft:
        shutil.copyfile(source, draft)
