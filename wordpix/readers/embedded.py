"""Keywords that travel with a photograph: XMP, IPTC and Windows tags inside it, and sidecars beside it."""

import struct
from pathlib import Path
from xml.etree.ElementTree import ParseError

from defusedxml.ElementTree import fromstring
from PIL import ExifTags, IptcImagePlugin

from wordpix.errors import InputError
from wordpix.vision.pictures import open_picture

DC = "http://purl.org/dc/elements/1.1/"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_IPTC_KEYWORDS, _IPTC_CHARSET, _IPTC_UTF8 = (2, 25), (1, 90), b"\x1b%G"


def embedded_keywords(path: Path, encoding: str = "utf-8") -> list[str]:
    """Those inside the file, as written. `encoding` is that of IPTC text that declares none."""
    try:
        with open_picture(path) as image:
            if image.format == "PNG" and "xmp" not in image.info:
                image.load()  # it may follow the pixels
            windows = image.getexif().get(ExifTags.Base.XPKeywords)
    except InputError:
        return []  # whoever loads the pixels names the fault
    keywords = _xmp_keywords(packet, path) if (packet := image.info.get("xmp")) else []
    if isinstance(windows, bytes):
        keywords += filter(None, windows.decode("utf-16-le", "replace").strip("\0").split(";"))
    try:
        records = IptcImagePlugin.getiptcinfo(image)  # type: ignore[arg-type]
        return keywords + _iptc_keywords(records or {}, encoding)
    except UnicodeError:
        fault = f"are not {encoding}: name their encoding with --encoding (such as cp1252)"
    except (OSError, SyntaxError, TypeError, struct.error):
        fault = "are damaged"
    if not keywords:
        raise InputError(f"{path}: its IPTC keywords {fault}")
    return keywords  # programs that write XMP keep IPTC only as a legacy copy


def sidecar_keywords(file: Path) -> list[str]:
    return _xmp_keywords(file.read_bytes(), file)


def sidecar_names(path: Path) -> tuple[Path, Path]:
    """As darktable and digiKam name it, and as Lightroom does."""
    return path.with_name(f"{path.name}.xmp"), path.with_suffix(".xmp")


def sidecars(path: Path) -> list[Path]:
    names = (name.with_suffix(suffix) for name in sidecar_names(path) for suffix in (".xmp", ".XMP"))
    return [name for name in names if name.is_file()]


def _xmp_keywords(packet: bytes | str, source: Path) -> list[str]:
    packet = packet.encode() if isinstance(packet, str) else bytes(packet)
    try:
        root = fromstring(packet.strip(b"\0 ").lstrip())
    except (LookupError, ParseError, ValueError) as error:
        raise InputError(f"{source}: its XMP cannot be read ({error})") from None
    listed = [text for subject in root.iter(f"{{{DC}}}subject") for text in subject.itertext()]
    lone = [node.get(f"{{{DC}}}subject", "") for node in root.iter(f"{{{RDF}}}Description")]
    return [text.strip() for text in listed + lone if text.strip()]


def _iptc_keywords(records: dict, encoding: str) -> list[str]:
    found = records.get(_IPTC_KEYWORDS) or []
    encoding = "utf-8" if records.get(_IPTC_CHARSET) == _IPTC_UTF8 else encoding
    return [word.decode(encoding) for word in ([found] if isinstance(found, bytes) else found) if word]
