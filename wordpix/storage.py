"""Files that are written whole, carry a format version and cannot run code."""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4
from zipfile import BadZipFile, ZipFile

import numpy as np

from wordpix.errors import InputError

# A draft is named after the machine and the process, so that a later run can tell when it was abandoned.
_DRAFT, _MACHINE = ".wordpix-draft-", f"{zlib.crc32(os.fsencode(platform.node())):08x}"
_ABANDONED = 24 * 3600  # seconds, for a draft of another machine or container
MARK = "CACHEDIR.TAG"  # which backup programs also know
_MARKED = (
    b"Signature: 8a477f597d28d172789f06886806bc55\n# wordpix made this cache, and may delete what is in it.\n"
)
_DAMAGE = (BadZipFile, EOFError, KeyError, OSError, RuntimeError, TypeError, ValueError, zlib.error)
_JANITOR = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], ignore_errors=True)"


@contextmanager
def whole_file(path: str | Path) -> Iterator[Path]:
    """Yield a draft beside `path`, which replaces it only if the block succeeds."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    _sweep_once(path.parent.absolute())
    draft = path.with_name(_draft_name() + path.suffix[:16])
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A hidden folder in `parent`. A small process removes it when the block ends, or the run is killed."""
    parent.mkdir(parents=True, exist_ok=True)
    sweep(parent)
    folder = parent.absolute() / _draft_name()
    janitor = [sys.executable, "-I", "-S", "-c", _JANITOR, str(folder)]
    with subprocess.Popen(janitor, stdin=subprocess.PIPE, start_new_session=True):
        folder.mkdir()
        yield folder


def sweep(folder: Path) -> None:
    """Remove the drafts of processes that have ended, as in a power cut."""
    for draft in folder.glob(f"{_DRAFT}*"):
        with suppress(OSError):
            if _is_abandoned(draft):
                shutil.rmtree(draft) if draft.is_dir() else draft.unlink()


def claim(folder: Path) -> Path:
    """A folder for a cache: one that wordpix has marked as its own, or a new one."""
    if not is_claimed(folder):
        folder.mkdir(parents=True, exist_ok=True)
        # Another process may be claiming it too, but writes nothing else before the mark.
        others = [name for name in os.listdir(folder) if not name.startswith(_DRAFT)]
        if others and not is_claimed(folder):
            raise InputError(f"{folder} is no cache of wordpix, and is not empty: move it out of the way")
        with whole_file(folder / MARK) as draft:
            draft.write_bytes(_MARKED)
    return folder


def is_claimed(folder: Path) -> bool:
    return (folder / MARK).is_file() and (folder / MARK).read_bytes() == _MARKED


_sweep_once = cache(sweep)


def _draft_name() -> str:
    return f"{_DRAFT}{_MACHINE}-{os.getpid()}-{uuid4().hex}"


def _is_abandoned(draft: Path) -> bool:
    owner = re.match(r"([0-9a-f]{8})-(\d{1,9})-[0-9a-f]{32}", draft.name.removeprefix(_DRAFT))
    if not owner:
        return False
    if owner[1] == _MACHINE and os.name == "posix":  # Windows would take the probing signal for Ctrl-C
        return not _is_running(int(owner[2]))
    return draft.stat().st_mtime < time.time() - _ABANDONED


def _is_running(process: int) -> bool:
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    return True


def write_arrays(
    path: str | Path, kind: str, version: int, header: Mapping[str, Any], arrays: Mapping[str, Any]
) -> None:
    """Store named arrays and a JSON header as an .npz archive, whatever the suffix of `path`."""
    stamped = json.dumps({"kind": kind, "format": version, **header})
    with whole_file(path) as draft, draft.open("wb") as file:
        np.savez(file, header=np.frombuffer(stamped.encode(), np.uint8), allow_pickle=False, **arrays)


def holds(path: Path, kind: str) -> bool:
    """Whether the file starts as `write_arrays` starts one of this kind, even if it is cut short."""
    with path.open("rb") as file:
        start = file.read(512)
    return start.startswith(b"PK") and b"header.npy" in start and f'{{"kind": "{kind}",'.encode() in start


def is_intact(path: Path) -> bool:
    """Whether every array of the file still has its checksum."""
    with suppress(*_DAMAGE), ZipFile(path) as archive:
        return archive.testzip() is None
    return False


def read_arrays(path: str | Path, kind: str, version: int) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The header and arrays of a file of this `kind`, whose format is at most `version`."""
    with open(path, "rb") as file:
        try:
            arrays = dict(np.lib.npyio.NpzFile(file, allow_pickle=False))
            header = json.loads(arrays.pop("header").tobytes())
            found_kind, found_version = header["kind"], int(header["format"])
        except _DAMAGE as e:
            raise InputError(f"{path} is damaged, or is not a wordpix {kind}") from e
    if found_kind != kind:
        raise InputError(f"{path} holds a {found_kind}, not a {kind}")
    if found_version > version:
        raise InputError(f"{path} has format {found_version}, from a newer wordpix: upgrade to open it")
    return header, arrays
