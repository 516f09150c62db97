"""Files that are written whole, carry a format version and cannot run code."""

import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4
from zipfile import BadZipFile

import numpy as np

from wordpix.errors import InputError


@contextmanager
def whole_file(path: str | Path) -> Iterator[Path]:
    """Yield a draft beside `path`, which replaces it only if the block succeeds."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}{path.suffix}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_arrays(
    path: str | Path, kind: str, version: int, header: Mapping[str, Any], arrays: Mapping[str, Any]
) -> None:
    """Store named arrays and a JSON header as an .npz archive, whatever the suffix of `path`."""
    stamped = json.dumps({"kind": kind, "format": version, **header})
    with whole_file(path) as draft, draft.open("wb") as file:
        np.savez(file, header=np.frombuffer(stamped.encode(), np.uint8), allow_pickle=False, **arrays)


def read_arrays(path: str | Path, kind: str, version: int) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The header and arrays of a file of this `kind`, whose format is at most `version`."""
    with open(path, "rb") as file:
        try:
            arrays = dict(np.lib.npyio.NpzFile(file, allow_pickle=False))
            header = json.loads(arrays.pop("header").tobytes())
            found_kind, found_version = header["kind"], int(header["format"])
        except (
            BadZipFile,
            EOFError,
            KeyError,
            OSError,
            RuntimeError,
            TypeError,
            ValueError,
            zlib.error,
        ) as e:
            raise InputError(f"{path} is damaged, or is not a wordpix {kind}") from e
    if found_kind != kind:
        raise InputError(f"{path} holds a {found_kind}, not a {kind}")
    if found_version > version:
        raise InputError(f"{path} has format {found_version}, from a newer wordpix: upgrade to open it")
    return header, arrays
