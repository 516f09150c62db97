"""All that the study knows of a reader that params.yaml can name.

The reader `x` is the `RECORD` of `wordpix/collections/x.py`, so a new one is one new file.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from wordpix.errors import InputError

if TYPE_CHECKING:
    from wordpix.collections.definition import Definition
    from wordpix.collections.sources import Source
    from wordpix.corpus import Corpus
    from wordpix.vision.album import Album

# The paper's own samples: three quarters of the pictures of half of the CDs.
PAPERS_SHARES = {"train_share": 0.75, "seen_groups": 0.5}


@dataclass(frozen=True)
class Record:
    read: Callable[[Definition], Corpus | Album]
    has_pictures: bool = False  # or else blobs
    source: Source | None = None  # where it is published
    options: tuple[str, ...] = ()  # the keys of its block that not every reader takes
    needs: tuple[str, ...] = ()  # those among them that must be given
    synthetic: bool = False
    lacks: tuple[str, ...] = ()  # what the papers' data had and this has not: keys of `report.claims.NEEDS`
    block: Mapping[str, object] | None = None  # that defines it where there is no params.yaml
    # Its split is that of a later benchmark, which the paper's protocol leaves aside.
    benchmark_split: bool = False
    tuned_on: bool = False  # our models' constants were chosen on its fifth that `set_aside` gives
    shares: Mapping[str, float] = field(default_factory=dict)  # of the samples that it comes in
    files: Callable[[Definition], list[Path]] | None = None  # the user's, besides `path` and `label_images`
    hierarchy: Callable[[], tuple[dict[str, tuple[str, ...]], str]] | None = None  # and its credit


def module_of(reader: str) -> str:
    return f"{__package__}.{reader}"


def record_of(reader: str) -> Record:
    if reader in _modules() and (record := _record_in(reader)):
        return record
    raise InputError(f"no reader is called {reader!r}; there are {', '.join(records())}")


def records() -> dict[str, Record]:
    return {name: record for name in _modules() if (record := _record_in(name))}


def _modules() -> list[str]:
    return sorted(file.stem for file in Path(__file__).parent.glob("[!_]*.py"))


def _record_in(name: str) -> Record | None:
    return getattr(import_module(module_of(name)), "RECORD", None)
