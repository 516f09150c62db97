"""An edition's stamp: the fingerprints and parameters that made it, and a checksum of each of its tables."""

import json
from pathlib import Path
from typing import Any

from wordpix.fingerprint import digest
from wordpix.storage import whole_file

Stamp = dict[str, Any]
_FOLDER = "data/stamps"


def stamp_path(notebook: str, collection: str) -> str:
    return f"{_FOLDER}/{collection}/{notebook}.json"


def write_stamp(root: Path, notebook: str, collection: str, stamp: Stamp, tables: list[str]) -> None:
    files = {name: _checksum((root / "results" / collection / name).read_bytes()) for name in tables}
    with whole_file(root / stamp_path(notebook, collection)) as draft:
        draft.write_bytes(f"{json.dumps(stamp | {'files': files})}\n".encode())


def read_stamp(content: bytes | None) -> Stamp:
    """Empty where there is none."""
    return json.loads(content or b"{}")


def stamps_of(root: Path, collection: str) -> dict[str, Stamp]:
    """By notebook."""
    files = sorted((root / _FOLDER / collection).glob("[!.]*.json"))
    return {file.stem: read_stamp(file.read_bytes()) for file in files}


def is_stamped(stamp: Stamp, name: str, content: bytes) -> bool:
    """Whether the run that left this stamp wrote this file."""
    return stamp.get("files", {}).get(name) == _checksum(content)


def _checksum(content: bytes) -> str:
    return digest(content.splitlines())  # git may change the ends of lines
