"""The folder of a page, in which wordpix replaces nothing but its own files.

Each run writes a new edition, `wordpix-pictures/1`, `2`..., and then points `index.html` at it, so a run
that fails leaves the earlier page whole. Every file starts with a mark that holds its own path. Only a
file with that mark is ever deleted, which also clears up after a run that was killed.
One run writes at a time.
"""

import json
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from PIL import Image

from wordpix.errors import InputError
from wordpix.readers.walk import PAGE_PICTURES
from wordpix.storage import whole_file


@dataclass(frozen=True)
class Edition:
    folder: Path  # absolute, because workers outlive a change of directory

    @property
    def address(self) -> str:
        """As seen from `index.html`."""
        return f"{PAGE_PICTURES}/{self.folder.name}"

    def write_source(self, name: str, text: str) -> None:
        """A script or a style sheet."""
        self._write(name, f"/* {self._mark(name)} */\n{text}".encode())

    def write_data(self, name: str, value: Any) -> None:
        """As a script, since a page that opens from disk may not fetch."""
        self.write_source(f"{name}.js", f"receive({json.dumps([name, value], separators=(',', ':'))});\n")

    def write_picture(self, name: str, image: Image.Image) -> None:
        image.save(jpeg := BytesIO(), "JPEG", quality=80, optimize=True, comment=self._mark(name))
        self._write(name, jpeg.getvalue())

    def remove(self) -> None:
        emptied = set[Path]()
        for file in list(self.folder.rglob("*")):
            name = file.relative_to(self.folder)
            if self._mark(name.as_posix()).encode() in _start(file):
                file.unlink()
                emptied.update(name.parents)
        for subfolder in sorted(emptied, reverse=True):
            with suppress(OSError):  # it holds a file of the user's
                (self.folder / subfolder).rmdir()

    def _mark(self, name: str) -> str:
        return f"Written by wordpix as {ascii(f'{self.address}/{name}')}"

    def _write(self, name: str, content: bytes) -> None:
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_bytes(content)


def check_page_folder(folder: Path) -> None:
    page = folder / "index.html"
    if os.path.lexists(page) and b'name="generator" content="wordpix"' not in _start(page):
        raise InputError(f"{page} is not a wordpix page and is left as it is: choose another folder")
    for needed in (folder, folder / PAGE_PICTURES):
        if os.path.lexists(needed) and not needed.is_dir():
            raise InputError(f"{needed} is not a folder and is left as it is: choose another folder")


@contextmanager
def new_edition(folder: Path, page: str) -> Iterator[Edition]:
    """If the block succeeds, `page` becomes `index.html`, with the edition's address for `{{edition}}`."""
    check_page_folder(folder)
    editions = folder.absolute() / PAGE_PICTURES
    editions.mkdir(parents=True, exist_ok=True)
    with _only_writer(editions):
        numbered = [path for path in editions.iterdir() if path.name.isdecimal()]
        edition = Edition(editions / str(max((int(path.name) for path in numbered), default=0) + 1))
        edition.folder.mkdir()
        try:
            yield edition
            with whole_file(folder / "index.html") as draft:
                draft.write_text(page.replace("{{edition}}", edition.address), encoding="utf-8")
        except BaseException:
            edition.remove()
            raise
        for path in numbered:
            Edition(path).remove()


def _only_writer(editions: Path) -> AbstractContextManager:
    """The system frees the lock when its process ends, in whatever way."""
    try:
        return FileLock(editions / ".wordpix-lock").acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"another `wordpix browse` is writing to {editions.parent}: let it end, or choose another folder"
        ) from None


def _start(file: Path) -> bytes:
    """Nothing for a link, a folder or a file that cannot be read: none of those is ours."""
    if file.is_file() and not file.is_symlink():
        with suppress(OSError), file.open("rb") as stream:
            return stream.read(400)
    return b""
