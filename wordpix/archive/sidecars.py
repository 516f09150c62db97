"""Suggested keywords as XMP sidecars, which hide nothing that the photograph or an earlier sidecar says."""

import errno
import os
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path

from PIL.ExifTags import Base as Tag

from wordpix.errors import InputError
from wordpix.readers.embedded import Metadata, embedded_keywords, read_metadata, sidecar_names, sidecars
from wordpix.readers.folder import check_encoding
from wordpix.readers.keyword_cells import clean_keywords
from wordpix.readers.walk import Report
from wordpix.readers.xmp import HIERARCHIES, KEYWORD_FIELDS, SUBJECT, Xmp
from wordpix.storage import whole_file

# An XMP field, its kind of list, and the IPTC record and EXIF tags that older programs use in its place.
_OLDER_PLACES: list[tuple[str, str | None, int | None, list[int]]] = [
    ("dc:title", "Alt", 5, [Tag.XPTitle]),
    ("dc:description", "Alt", 120, [Tag.ImageDescription, Tag.XPComment]),
    ("dc:rights", "Alt", 116, [Tag.Copyright]),
    ("dc:creator", "Seq", 80, [Tag.XPAuthor, Tag.Artist]),
    ("xmp:Rating", None, None, [Tag.Rating]),
    ("photoshop:Instructions", None, 40, []),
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
    for photograph, suggested in words.items():
        try:
            if suggested:
                write_sidecar(Path(photograph), list(suggested), lightroom, encoding, merge)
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
    """A new sidecar with `words` and the photograph's own metadata. With `merge`, an old one gains them."""
    file = sidecar_names(photograph)[lightroom]
    existing = sorted(sidecars(photograph), key=lambda other: other.stem != file.stem)
    if existing and merge:
        _merge(existing[0], photograph, words, encoding)
        return existing[0]
    if existing or os.path.lexists(file):
        raise InputError(
            f"{[*existing, file][0]} exists and is left as it is: --xmp-merge adds keywords to it"
        )
    xmp = _carried_over(read_metadata(photograph, encoding))
    own = embedded_keywords(photograph, encoding)
    if set(clean_keywords(xmp.keywords() or [])) - set(clean_keywords(own)):  # removed since, from IPTC
        for field in KEYWORD_FIELDS:
            xmp.remove(field)
    _add_keywords(xmp, [*own, *clean_keywords(words)])
    with whole_file(file) as draft:
        draft.write_bytes(xmp.dump())
    return file


def xmp_packet(keywords: Sequence[str]) -> str:
    (xmp := Xmp()).add(SUBJECT, list(dict.fromkeys(keywords)))
    return xmp.dump().decode()


def xml_text(text: str) -> str:
    """Escaped, and without the characters that XML forbids."""
    return escape(re.sub(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]", " ", text), quote=False)


def _carried_over(metadata: Metadata) -> Xmp:
    xmp = metadata.xmp
    xmp.remove("xmpNote:HasExtendedXMP")  # it points to a part of the JPEG file
    for field, kind, record, tags in _OLDER_PLACES:
        if not xmp.values(field):
            values = metadata.iptc((2, record)) if record else []
            if values := values or next(filter(None, map(metadata.exif, tags)), []):
                xmp.add(field, values if kind == "Seq" else values[:1], kind)
    return xmp


def _merge(sidecar: Path, photograph: Path, words: Sequence[str], encoding: str) -> None:
    file = sidecar.resolve()  # a link stays a link
    xmp = Xmp(before := file.read_bytes(), sidecar)
    if not xmp.intact:
        raise InputError(f"{sidecar} is damaged and is left as it is: have its program write it again")
    if not (os.access(file, os.W_OK) and file.stat().st_mode & 0o222):
        raise InputError(f"{sidecar} is read-only and is left as it is")
    # A sidecar that gains its first keywords would begin to hide the photograph's.
    own = embedded_keywords(photograph, encoding) if xmp.keywords() is None else []
    if not _add_keywords(xmp, [*own, *clean_keywords(words)]):
        return
    with whole_file(file) as draft:
        with draft.open("wb") as stream:
            stream.write(xmp.dump())
            stream.flush()
            os.fsync(stream.fileno())
        shutil.copymode(file, draft)
        if file.read_bytes() != before:
            raise InputError(f"{sidecar} was changed by another program just now, and is left as it is")


def _add_keywords(xmp: Xmp, words: Sequence[str]) -> bool:
    """Those that it lacks in any spelling. Returns whether there were any."""
    had = xmp.keywords() or []
    known, new = set(clean_keywords(had)), []
    for word in words:
        if not known.issuperset(clean_keywords([word])):
            known.update(clean_keywords([word]))
            new.append(word)
    if new:
        listed = clean_keywords(xmp.values(SUBJECT))
        xmp.add(SUBJECT, [word for word in had if not set(clean_keywords([word])) <= set(listed)] + new)
        for field, level in HIERARCHIES.items():
            if xmp.has(field):
                xmp.add(field, [word for word in new if level not in word])
    return bool(new)
