"""The pictures under a folder, and a count of everything else."""

import logging
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np

from wordpix.errors import InputError
from wordpix.vision.pictures import SUFFIXES, open_picture

Report = Callable[[str], None]
note = logging.getLogger("wordpix").warning  # for what users should know, but is no fault

PAGE_PICTURES = "wordpix-pictures"  # the thumbnails of a browsing page
# The masks that `wordpix annotate` writes have this PNG text key, and these colours, which an editor keeps.
MASK_MARK = "wordpix upright mask"
MASK_PALETTE = bytes(3) + np.random.default_rng(0).integers(48, 256, 255 * 3, np.uint8).tobytes()
_RAW = "3fr arw cr2 cr3 crw dcr dng erf fff gpr iiq kdc mef mos mrw nef nrw orf pef raf raw rw2 rwl srw x3f"
RAW_SUFFIXES = {f".{suffix}" for suffix in _RAW.split()}
# Matched against the end of a folder's path. Plain "Trash" or "Previews" may well be a user's own.
_NOT_THE_USERS = re.compile(
    rf"""(^|/)(
        [\#@$]?recycle[. ]bin | [\#@]recycle | recycler | network\ trash\ folder | \.?trash(es|-\d+) | \.trash
        | \#snapshot | @recently-snapshot | system\ volume\ information | lost\+found | temporary\ items
        | @eadir | \.?@__thumb | \.thumbnails | __macosx | thmbnl | captureone/cache | {PAGE_PICTURES}
        | [^/]*\.(lrdata|lrcat-data|cocatalog/cache)
        | [^/]*\.(photoslibrary|photolibrary|aplibrary)/(?!(originals|masters)$)[^/]+
    )$""",
    re.I | re.X,
)
# Files that describe the photographs or the folder, and cannot be photographs.
_COMPANIONS = re.compile(r"(\.(xmp|csv|tsv)|^(\.ds_store|thumbs\.db|desktop\.ini|\._.*))$", re.I)
_MOST_COUNTED = 10_000  # snapshots can hold many times the archive


def refuse(problem: str) -> None:
    raise InputError(problem)


def find_pictures(folder: Path, report: Report, leave_out: Sequence[Path] | Path | None = ()) -> list[Path]:
    if not os.path.isdir(folder):
        raise InputError(f"{folder} is not a folder" if folder.exists() else f"there is no folder {folder}")
    seen = {other.resolve() for other in ([leave_out] if isinstance(leave_out, Path) else leave_out or ())}
    found, others, folders = [], [], []
    walk = os.walk(folder, onerror=lambda e: report(f"{e.filename}: {e.strerror}"), followlinks=True)
    for parent, subfolders, names in walk:
        if (real := Path(parent).resolve()) in seen:
            subfolders.clear()
            continue
        seen.add(real)
        passed = [s for s in subfolders if s.startswith(".") or is_not_the_users(f"{real.name}/{s}")]
        if any(name.endswith(".cosessiondb") for name in names):  # a session of Capture One
            passed += {"Trash"} & set(subfolders)
        folders += [Path(parent, name) for name in passed]
        subfolders[:] = sorted(set(subfolders) - set(passed))
        for name in names:
            file = Path(parent, name)
            if name.startswith(".") or file.suffix.lower() not in SUFFIXES:
                others += [] if _COMPANIONS.search(name) else [name]
            elif os.path.isfile(file):
                found.append(file)
            else:
                report(f"{file} is a broken link, or not a file")
    _note_passed_over(folder, others, folders)
    if masks := set(filter(is_our_mask, found)):
        note(f"passed over {counted(len(masks), 'mask')} of `wordpix annotate`, such as {min(masks)}")
        found = [file for file in found if file not in masks]
    if not found:
        raise InputError(f"{folder} holds no pictures ({' '.join(sorted(SUFFIXES))})")
    return sorted(found, key=Path.as_posix)


def is_not_the_users(folder: str) -> bool:
    """Whether it is a recycle bin, a snapshot, or a program's store of previews."""
    return bool(_NOT_THE_USERS.search(folder))


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def some(names: Iterable[str], most: int = 8) -> str:
    first = list(islice(names, most + 1))
    return ", ".join(first[:most]) + ("..." if len(first) > most else "")


def is_our_mask(file: Path) -> bool:
    if file.suffix.lower() == ".png":
        with suppress(InputError), open_picture(file) as image:
            colours = bytes(image.palette.palette) if image.palette else b""
            return MASK_MARK in image.info or colours.startswith(MASK_PALETTE[:12])
    return False


def _note_passed_over(top: Path, files: list[str], folders: list[Path]) -> None:
    raw = [name for name in files if not name.startswith(".") and _suffix(name) in RAW_SUFFIXES]
    if raw:
        note(f"passed over {counted(len(raw), 'raw file')} ({some(sorted(raw), 3)}): export them as JPEG")
    kinds = Counter("hidden" if name.startswith(".") else _suffix(name) or "no suffix" for name in files)
    if rest := Counter({kind: number for kind, number in kinds.items() if kind not in RAW_SUFFIXES}):
        listed = some(f"{kind}: {number:,}" for kind, number in rest.most_common())
        note(f"passed over {counted(rest.total(), 'file')} of kinds that are not read ({listed})")
    inside = (name for folder in folders for _, _, names in os.walk(folder) for name in names)
    if number := sum(1 for _ in islice(inside, _MOST_COUNTED)):
        names = some(sorted({f.name if len(folders) > 8 else str(f.relative_to(top)) for f in folders}), 20)
        amount = ("at least " if number == _MOST_COUNTED else "") + counted(number, "file")
        note(f"passed over {amount} in {counted(len(folders), 'hidden, recycle or preview folder')}: {names}")


def _suffix(name: str) -> str:
    return os.path.splitext(name)[1].lower()
