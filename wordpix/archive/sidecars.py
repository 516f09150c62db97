"""Guessed keywords in XMP sidecars, which mark them as guesses and hide nothing that the photograph says."""

import errno
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from html import escape
from pathlib import Path

from PIL.ExifTags import Base as Tag

from wordpix.errors import InputError
from wordpix.readers.embedded import Metadata, read_metadata
from wordpix.readers.folder import check_encoding
from wordpix.readers.keyword_cells import clean_keywords
from wordpix.readers.places import Places, lacking, sidecars
from wordpix.readers.walk import Report, refuse
from wordpix.readers.xmp import (
    COPIED,
    COPIES,
    GUESSED,
    GUESSES,
    HIERARCHIES,
    HIERARCHY,
    OWNER,
    SUBJECT,
    Xmp,
    own_keywords,
)
from wordpix.storage import whole_file

# All that a new sidecar takes from the photograph besides keywords. Programs would apply edits, a crop or an
# orientation a second time. Each is an XMP field, its kind of list, and its older IPTC record and EXIF tags.
_DESCRIPTIVE: list[tuple[str, str | None, int | None, list[int]]] = [
    ("dc:title", "Alt", 5, [Tag.XPTitle]),
    ("dc:description", "Alt", 120, [Tag.ImageDescription, Tag.XPComment]),
    ("dc:rights", "Alt", 116, [Tag.Copyright]),
    ("dc:creator", "Seq", 80, [Tag.XPAuthor, Tag.Artist]),
    ("xmpRights:UsageTerms", "Alt", None, []),
    ("xmp:Rating", None, None, [Tag.Rating]),
    ("xmp:Label", None, None, []),
    ("photoshop:Instructions", None, 40, []),
    ("Iptc4xmpCore:Location", None, 92, []),
    ("photoshop:City", None, 90, []),
    ("photoshop:State", None, 95, []),
    ("photoshop:Country", None, 101, []),
    ("photoshop:Headline", None, 105, []),
    ("photoshop:Credit", None, 110, []),
    ("photoshop:Source", None, 115, []),
]


def write_sidecars(
    words: Mapping[str, Iterable[str]], lightroom: bool, encoding: str, report: Report, merge: bool = False
) -> None:
    """For each photograph that has words. One that fails is reported, and the rest go on."""
    check_encoding(encoding)
    places = Places(encoding, refuse)
    for photograph, suggested in words.items():
        try:
            if suggested:
                _write(Path(photograph), list(suggested), lightroom, merge, places)
        except InputError as error:
            report(str(error))
        except OSError as error:
            advice = ": shorten it, or use --xmp-for lightroom" if error.errno == errno.ENAMETOOLONG else ""
            report(f"no sidecar for {photograph}: {error.strerror}{advice}")


def write_sidecar(
    photograph: Path,
    words: Sequence[str],
    lightroom: bool = False,
    encoding: str = "utf-8",
    merge: bool = False,
) -> Path:
    """A new sidecar with `words` as guesses. With `merge`, an old one gains them."""
    return _write(photograph, words, lightroom, merge, Places(encoding, refuse))


def xmp_packet(keywords: Sequence[str]) -> str:
    (xmp := Xmp()).add(SUBJECT, list(dict.fromkeys(keywords)))
    return xmp.dump().decode()


def xml_text(text: str) -> str:
    """Escaped, and without the characters that XML forbids."""
    return escape(re.sub(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]", " ", text), quote=False)


def _write(photograph: Path, words: Sequence[str], lightroom: bool, merge: bool, places: Places) -> Path:
    file = photograph.with_suffix(".xmp") if lightroom else photograph.with_name(f"{photograph.name}.xmp")
    existing = [other for other in sidecars(photograph) if not _is_anothers(photograph, other, places)]
    existing.sort(key=lambda other: other.stem != file.stem)
    if existing and merge:
        _merge(existing[0], photograph, words, places)
        return existing[0]
    if existing:
        raise InputError(f"{existing[0]} exists and is left as it is: --xmp-merge adds keywords to it")
    if os.path.lexists(file):
        raise InputError(f"{file} exists, is not the sidecar of {photograph.name}, and is left as it is")
    metadata = read_metadata(photograph, places.encoding)
    xmp = _description(metadata)
    if lightroom:  # which reads it for the raw file, if there is one
        owner = next(iter(places.raw_suffixes(photograph)), photograph.suffix)
        xmp.add(OWNER, [owner[1:].upper()], None)
    _copy_keywords(xmp, photograph, file, places)
    _add_guesses(xmp, words, [])
    status = photograph.stat()
    with whole_file(file) as draft:
        _fill(draft, xmp, status, status.st_mode & 0o666 | 0o200)
    return file


def _is_anothers(photograph: Path, sidecar: Path, places: Places) -> bool:
    with suppress(InputError):
        return places.is_another_pictures(photograph, sidecar, Xmp(sidecar.read_bytes()))
    return False


def _description(metadata: Metadata) -> Xmp:
    xmp = Xmp()
    for field, kind, record, tags in _DESCRIPTIVE:
        if values := metadata.xmp.values(field):
            xmp.add(field, values, kind, metadata.xmp.languages(field))
            continue
        values = metadata.iptc((2, record)) if record else []
        if values := values or next(filter(None, map(metadata.exif, tags)), []):
            xmp.add(field, values if kind == "Seq" else values[:1], kind)
    return xmp


def _merge(sidecar: Path, photograph: Path, words: Sequence[str], places: Places) -> None:
    file = sidecar.resolve()  # a link stays a link
    before = file.read_bytes()
    xmp = Xmp(before, sidecar)
    if not xmp.intact:
        raise InputError(f"{sidecar} is damaged and is left as it is: have its program write it again")
    status = file.stat()
    if not (os.access(file, os.W_OK) and status.st_mode & 0o222):
        raise InputError(f"{sidecar} is read-only and is left as it is")
    unchanged = xmp.dump()
    if xmp.has(COPIED) or not xmp.keywords():
        _copy_keywords(xmp, photograph, sidecar, places)
    _add_guesses(xmp, words, places.keywords(photograph).own)
    if xmp.dump() == unchanged:
        return
    shut_out = sum(who for who in (0o070, 0o007) if not photograph.stat().st_mode & who)
    with whole_file(file) as draft:
        _fill(draft, xmp, status, status.st_mode & 0o777 & ~shut_out)
        if file.read_bytes() != before:
            raise InputError(f"{sidecar} was changed by another program just now, and is left as it is")


def _copy_keywords(xmp: Xmp, photograph: Path, sidecar: Path, places: Places) -> None:
    """For photo managers that read only the sidecar. A record keeps the copy from hiding later changes."""
    own = places.keywords(photograph).own
    new = lacking(own, xmp.keywords() or [])
    inside = read_metadata(photograph, places.encoding).xmp.paths()
    filed = [path for path in inside if set(own_keywords([], [path])).intersection(new)]
    _add_paths(xmp, filed + [[word] for word in lacking(new, [path[-1] for path in filed])])
    copied = clean_keywords([*xmp.values(COPIED), *places.keywords(photograph, without=sidecar).own])
    record = ";".join(copied) + ";"  # never empty, since programs drop empty fields
    if xmp.values(COPIED) != [record]:
        xmp.remove(COPIED)
        xmp.add(COPIED, [record], None)


def _add_guesses(xmp: Xmp, words: Sequence[str], own: Sequence[str]) -> None:
    levels = [level for path in xmp.paths() for level in path]
    new = lacking(clean_keywords(words), [*own, *levels, *xmp.values(SUBJECT)])
    if new:
        _add_paths(xmp, [[GUESSES, word] for word in new])
        xmp.add(GUESSED, lacking(new, xmp.values(GUESSED)))


def _add_paths(xmp: Xmp, paths: Sequence[Sequence[str]]) -> None:
    """To every list that a photo manager may read in place of the others."""
    if not paths:
        return
    had, filed = xmp.keywords() or [], xmp.paths()
    if not xmp.values(HIERARCHY):  # darktable will read nothing else
        unfiled = [[word] for word in lacking(had, [level for path in filed for level in path])]
        xmp.add(HIERARCHY, _spelt([*filed, *unfiled], "|"))
    xmp.add(SUBJECT, lacking([*had, *(path[-1] for path in paths)], xmp.values(SUBJECT)))
    for field, mark in (HIERARCHIES | COPIES).items():
        if xmp.has(field):
            xmp.add(field, _spelt([path for path in paths if mark == "|" or mark not in "".join(path)], mark))


def _spelt(paths: Iterable[Sequence[str]], mark: str) -> list[str]:
    return list(dict.fromkeys(map(mark.join, paths)))


def _fill(draft: Path, xmp: Xmp, like: os.stat_result, mode: int) -> None:
    """It is private until it has the owner and group of `like`, as far as we may give them."""
    draft.touch(0o600)
    with draft.open("wb") as stream:
        stream.write(xmp.dump())
        stream.flush()
        os.fsync(stream.fileno())
    with suppress(OSError, AttributeError):  # Windows has no chown
        os.chown(draft, -1, like.st_gid)
        os.chown(draft, like.st_uid, -1)
    with suppress(PermissionError):  # as on a memory card, whose files all have one mode
        another_group = mode & ~0o070 | (mode & 0o007) << 3  # which may do only what everyone may
        draft.chmod(mode if draft.stat().st_gid == like.st_gid else another_group)
