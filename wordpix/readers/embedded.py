"""The keywords inside a photograph's file: XMP, IPTC and Windows tags."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from PIL import ExifTags, Image

from wordpix.errors import InputError
from wordpix.readers.keyword_cells import typed_list
from wordpix.readers.text import decoded_lines
from wordpix.readers.walk import Report
from wordpix.readers.xmp import Xmp, sifted
from wordpix.vision.pictures import exif_of, open_picture

_IPTC_KEYWORDS = (2, 25)
# What marks each kind of metadata among the boxes of a JPEG 2000 file.
_JP2_XMP = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
_JP2_IPTC = bytes.fromhex("33c7a4d2b81d4723a0baf1a3e097ad38")
_JP2_EXIF = b"JpgTiffExif->JP2"
_IPTC_RESOURCE, _IPTC_DIGEST = 0x0404, 0x0425  # among Photoshop's resources
_TAGS = ExifTags.Base


class Source(NamedTuple):
    name: str
    keywords: list[str] | None  # None if it says nothing of them
    date: datetime | None = None
    guesses: Sequence[str] = ()


@dataclass
class Metadata:
    """What is inside a picture's file. `encoding` is that of IPTC and EXIF text that is not UTF-8."""

    path: Path
    encoding: str
    packet: bytes = b""
    extension: bytes = b""  # a second packet, with what did not fit into the first of a JPEG
    records: dict[tuple[int, int], list[bytes]] = field(default_factory=dict)
    tags: dict[int, Any] = field(default_factory=dict)
    iptc_is_newer: bool = False
    png_keywords: str = ""

    @cached_property
    def xmp(self) -> Xmp:
        xmp = Xmp(self.packet, self.path) if self.packet.strip(b"\0\t\n\r ") else Xmp()
        if b"subject" in self.extension.lower():  # most hold only a depth map or a history of edits
            xmp.include(Xmp(self.extension, self.path))
        return xmp

    def iptc(self, record: tuple[int, int]) -> list[str]:
        # Decoded together, with a control character between them that IPTC text may not hold.
        values = b"\x1c\n".join(value.strip(b"\0") for value in self.records.get(record, []))
        try:
            texts = [text.strip() for text in decoded_lines(values, self.encoding).split("\x1c\n")]
        except UnicodeError:
            raise InputError(
                f"{self.path}: its IPTC text is not {self.encoding}: "
                "name its encoding with --encoding (such as cp1252)"
            ) from None
        return list(filter(None, texts))

    def exif(self, tag: int) -> list[str]:
        value = self.tags.get(tag, "")
        if isinstance(value, int):
            return [str(value)]
        if isinstance(value, str):
            return [text] if (text := self._recoded(value.strip("\0 "))) else []
        with suppress(TypeError, ValueError):  # the tags of Windows
            return [text] if (text := bytes(value).decode("utf-16-le", "ignore").strip("\0 ")) else []
        return []

    def sources(self, report: Report) -> list[Source]:
        """Those with keywords or guesses, the most trusted first."""
        found, paths = [], []
        try:
            if self.packet:
                found.append(
                    Source("its XMP", self.xmp.keywords() or None, self.xmp.date(), self.xmp.guesses())
                )
                paths = self.xmp.paths()  # programs repeat their levels in the flat fields below
        except InputError as error:
            report(str(error))
        windows = sifted("".join(self.exif(_TAGS.XPKeywords)).split(";"), paths)
        if not any(source.keywords for source in found):  # to Windows a slash always means a nested tag
            windows = [tag.rstrip("/").split("/")[-1] for tag in windows]
        png = sifted(typed_list(self._recoded(self.png_keywords)), paths)
        found.append(Source("its Windows or PNG field", png + windows or None))
        try:
            iptc = Source("its IPTC record", sifted(self.iptc(_IPTC_KEYWORDS), paths) or None)
            found.insert(0 if self.iptc_is_newer else -1, iptc)
        except InputError as error:
            if not any(source.keywords for source in found):  # otherwise it is only a legacy copy
                report(str(error))
        return [source for source in found if source.keywords or source.guesses]

    def _recoded(self, text: str) -> str:
        """Pillow takes undeclared text for Latin-1, as old programs wrote it."""
        with suppress(UnicodeError):
            return decoded_lines(text.encode("latin-1"), self.encoding)
        return text


def read_metadata(path: Path, encoding: str = "utf-8") -> Metadata:
    """Empty if the picture cannot be opened: whoever loads its pixels names that fault."""
    found = Metadata(path, encoding)
    with suppress(InputError), open_picture(path) as image:
        if image.format == "PNG":
            with suppress(OSError, SyntaxError, ValueError):  # what stands before any damage still counts
                image.load()  # metadata may follow the pixels
        if image.format == "JPEG2000":
            image.info["exif"] = _jp2_box(path, _JP2_EXIF)
        found.tags = exif_of(image)
        found.packet = _packet(image, path)
        found.extension = _extension(image)
        found.png_keywords = str(image.info.get("Keywords", ""))
        resources = image.info.get("photoshop", {})
        iptc = resources.get(_IPTC_RESOURCE) or _iptc_elsewhere(image, path)
        found.records = _iptc_records(iptc)
        # Programs that write XMP note the record's checksum. If it differs, an older program came later.
        digests = {hashlib.md5(data, usedforsecurity=False).digest() for data in (iptc, iptc.rstrip(b"\0"))}
        found.iptc_is_newer = resources.get(_IPTC_DIGEST) not in (None, bytes(16), *digests)
    return found


def _packet(image: Image.Image, path: Path) -> bytes:
    if image.format == "JPEG2000":
        return _jp2_box(path, _JP2_XMP)
    if image.format == "GIF":
        found = re.search(rb"XMP DataXMP(.*?)\x01\xff\xfe", path.read_bytes(), re.S)
        return found[1] if found else b""
    packet = image.info.get("xmp") or image.info.get("XML:com.adobe.xmp") or _png_profile(image, "xmp")
    return packet.encode() if isinstance(packet, str) else packet if isinstance(packet, bytes) else b""


def _extension(image: Image.Image) -> bytes:
    """Each segment has this mark, a digest, the whole length and its offset, in 75 bytes."""
    mark = b"http://ns.adobe.com/xmp/extension/\0"
    segments = [data for _, data in getattr(image, "applist", []) if data.startswith(mark)]
    return b"".join(data[75:] for data in sorted(segments))


def _iptc_elsewhere(image: Any, path: Path) -> bytes:
    if image.format == "TIFF":  # the bytes as stored: Photoshop declares them to be integers
        tags = image.tag_v2._tagdata
        data = tags.get(_TAGS.IPTCNAA) or tags.get(_TAGS.ImageResources, b"")
    elif image.format == "JPEG2000":
        data = _jp2_box(path, _JP2_IPTC)
    else:
        data = _png_profile(image, "iptc") or _png_profile(image, "8bim")
    if data.startswith(b"\x1c"):
        return data
    resource = re.search(rb"8BIM\x04\x04[^\x1c]*?(\x1c[\x01\x02].*)", data, re.S)
    return resource[1] if resource else b""


def _jp2_box(path: Path, mark: bytes) -> bytes:
    before, _, rest = path.read_bytes().partition(b"uuid" + mark)
    size = int.from_bytes(before[-4:])  # with the 24 bytes up to the mark's end; 0 for the rest of the file
    return rest[: size - 24] if size else rest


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
