"""Keywords that travel with a photograph: XMP, IPTC and Windows tags inside it, and sidecars beside it."""

import hashlib
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from PIL import ExifTags, Image

from wordpix.errors import InputError
from wordpix.readers.xmp import Xmp, own_keywords
from wordpix.vision.pictures import exif_of, open_picture

_IPTC_KEYWORDS, _IPTC_CHARSET, _IPTC_UTF8 = (2, 25), (1, 90), b"\x1b%G"
_IPTC_RESOURCE, _IPTC_DIGEST = 0x0404, 0x0425  # among Photoshop's resources
_TAGS = ExifTags.Base


class Source(NamedTuple):
    name: str
    keywords: list[str] | None  # None if it says nothing of them
    date: datetime | None = None


@dataclass
class Metadata:
    """What is inside a picture's file. `encoding` is that of IPTC and EXIF text that declares none."""

    path: Path
    encoding: str
    packet: bytes = b""
    records: dict[tuple[int, int], list[bytes]] = field(default_factory=dict)
    tags: dict[int, Any] = field(default_factory=dict)
    iptc_is_newer: bool = False
    png_keywords: str = ""

    @cached_property
    def xmp(self) -> Xmp:
        return Xmp(self.packet, self.path) if self.packet.strip(b"\0\t\n\r ") else Xmp()

    def iptc(self, record: tuple[int, int]) -> list[str]:
        encoding = "utf-8" if self.records.get(_IPTC_CHARSET) == [_IPTC_UTF8] else self.encoding
        try:
            texts = [value.decode(encoding).strip("\0 ") for value in self.records.get(record, [])]
        except UnicodeError:
            raise InputError(
                f"{self.path}: its IPTC text is not {encoding}: "
                "name its encoding with --encoding (such as cp1252)"
            ) from None
        return list(filter(None, texts))

    def exif(self, tag: int) -> list[str]:
        value = self.tags.get(tag, "")
        if isinstance(value, int):
            return [str(value)]
        if isinstance(value, str):
            with suppress(UnicodeError):  # Pillow takes it for Latin-1, as old cameras wrote it
                value = value.encode("latin-1").decode(self.encoding)
            return [text] if (text := value.strip("\0 ")) else []
        with suppress(TypeError, ValueError):  # the tags of Windows
            return [text] if (text := bytes(value).decode("utf-16-le", "ignore").strip("\0 ")) else []
        return []

    def sources(self, report: Callable[[str], None]) -> list[Source]:
        """The most trusted first."""
        found = []
        try:
            found += [Source("its XMP", self.xmp.keywords(), self.xmp.date())] if self.packet else []
        except InputError as error:
            report(str(error))
        other = re.split("[,;]", self.png_keywords) + ";".join(self.exif(_TAGS.XPKeywords)).split(";")
        found.append(Source("its Windows or PNG field", own_keywords(other, []) or None))
        try:
            iptc = Source("its IPTC record", own_keywords(self.iptc(_IPTC_KEYWORDS), []) or None)
            found.insert(0 if self.iptc_is_newer else -1, iptc)
        except InputError as error:
            if not any(source.keywords for source in found):  # otherwise it is only a legacy copy
                report(str(error))
        return [source for source in found if source.keywords]


def read_metadata(path: Path, encoding: str = "utf-8") -> Metadata:
    """Empty if the picture cannot be opened: whoever loads its pixels names that fault."""
    found = Metadata(path, encoding)
    with suppress(InputError), open_picture(path) as image:
        found.tags = exif_of(image)  # in a PNG this also reads what follows the pixels
        found.packet = _packet(image, path)
        found.png_keywords = str(image.info.get("Keywords", ""))
        resources = image.info.get("photoshop", {})
        iptc = resources.get(_IPTC_RESOURCE) or _iptc_elsewhere(image)
        found.records = _iptc_records(iptc)
        # Programs that write XMP note the record's checksum. If it differs, an older program came later.
        digests = {hashlib.md5(data, usedforsecurity=False).digest() for data in (iptc, iptc.rstrip(b"\0"))}
        found.iptc_is_newer = resources.get(_IPTC_DIGEST) not in (None, bytes(16), *digests)
    return found


def keyword_sources(path: Path, encoding: str, report: Callable[[str], None]) -> list[Source]:
    """Every sidecar, and each place inside the picture that has keywords: the one to believe first."""
    beside: list[Source] = []
    of_another: list[Source] = []
    for file in sidecars(path):
        try:
            xmp = Xmp(file.read_bytes(), file)
            owner = "".join(xmp.values("photoshop:SidecarForExtension")).lower() or path.suffix[1:].lower()
            source = Source(file.name, xmp.keywords(), xmp.date())
            (beside if owner == path.suffix[1:].lower() else of_another).append(source)
        except (InputError, OSError) as error:
            report(str(error))
    found = beside + read_metadata(path, encoding).sources(report) + of_another
    # Only the dates that programs wrote count: copying a folder changes the files' own.
    if found and found[0].date:
        newest = max((source for source in found if source.date), key=lambda source: source.date or 0)
        found.insert(0, found.pop(found.index(newest)))
    return found


def embedded_keywords(path: Path, encoding: str = "utf-8") -> list[str]:
    """Those inside the file, as written."""
    faults: list[str] = []
    sources = read_metadata(path, encoding).sources(faults.append)
    if faults:
        raise InputError(faults[0])
    return sources[0].keywords or [] if sources else []


def sidecar_keywords(file: Path) -> list[str]:
    return Xmp(file.read_bytes(), file).keywords() or []


def sidecar_names(path: Path) -> tuple[Path, Path]:
    """As darktable and digiKam name it, and as Lightroom does."""
    return path.with_name(f"{path.name}.xmp"), path.with_suffix(".xmp")


def sidecars(path: Path) -> list[Path]:
    names = (stem + suffix for stem in (str(path), os.path.splitext(path)[0]) for suffix in (".xmp", ".XMP"))
    return [Path(name) for name in names if os.path.isfile(name)]  # false, too, of a name that is too long


def _packet(image: Image.Image, path: Path) -> bytes:
    if image.format == "GIF":
        found = re.search(rb"XMP DataXMP(.*?)\x01\xff\xfe", path.read_bytes(), re.S)
        return found[1] if found else b""
    packet = image.info.get("xmp") or image.info.get("XML:com.adobe.xmp") or _png_profile(image, "xmp")
    return packet.encode() if isinstance(packet, str) else packet if isinstance(packet, bytes) else b""


def _iptc_elsewhere(image: Any) -> bytes:
    if image.format == "TIFF":  # the bytes as stored: Photoshop declares them to be integers
        tags = image.tag_v2._tagdata
        data = tags.get(_TAGS.IPTCNAA) or tags.get(_TAGS.ImageResources, b"")
    else:
        data = _png_profile(image, "iptc") or _png_profile(image, "8bim")
    if data.startswith(b"\x1c"):
        return data
    resource = re.search(rb"8BIM\x04\x04[^\x1c]*?(\x1c[\x01\x02].*)", data, re.S)
    return resource[1] if resource else b""


def _png_profile(image: Image.Image, kind: str) -> bytes:
    """As ImageMagick and Exiv2 write it: a name, a length and then hexadecimal digits."""
    with suppress(ValueError):
        return bytes.fromhex("".join(image.info.get(f"Raw profile type {kind}", "").split()[2:]))
    return b""


def _iptc_records(data: bytes) -> dict[tuple[int, int], list[bytes]]:
    """Up to any padding or damage, at which Pillow's reader would drop them all."""
    records: dict[tuple[int, int], list[bytes]] = {}
    at = 0
    while data[at : at + 1] == b"\x1c":
        start, size = at + 5, int.from_bytes(data[at + 3 : at + 5])
        if size & 0x8000:  # then it is the length of the length
            start += size & 0x7FFF
            size = int.from_bytes(data[at + 5 : start])
        if start + size <= len(data):
            records.setdefault((data[at + 1], data[at + 2]), []).append(data[start : start + size])
        at = start + size
    return records
