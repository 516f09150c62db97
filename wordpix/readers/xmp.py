"""XMP packets, read and added to as documents, so that whatever wordpix does not know stays in them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from html import unescape
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError

from defusedxml.minidom import parseString

from wordpix.errors import InputError

DC = "http://purl.org/dc/elements/1.1/"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
NAMESPACES = {
    "dc": DC,
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpNote": "http://ns.adobe.com/xmp/note/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
    "mediapro": "http://ns.iview-multimedia.com/mediapro/1.0/",
    "expressionmedia": "http://ns.microsoft.com/expressionmedia/1.0/",
    "acdsee": "http://ns.acdsee.com/iptc/1.0/",
    "mwg-kw": "http://www.metadataworkinggroup.com/schemas/keywords/",
    "pdf": "http://ns.adobe.com/pdf/1.3/",
}
SUBJECT = "dc:subject"
# Each with what separates its levels. Where these exist, darktable and digiKam do not look at dc:subject.
HIERARCHIES = {"lr:hierarchicalSubject": "|", "digiKam:TagsList": "/"}
# Programs copy their keywords to these, and others leave them stale.
_COPIES = {
    "MicrosoftPhoto:LastKeywordXMP": "/",
    "mediapro:CatalogSets": "|",
    "expressionmedia:CatalogSets": "|",
    "acdsee:keywords": "|",
}
KEYWORD_FIELDS = (SUBJECT, *HIERARCHIES, *_COPIES, "acdsee:categories", "mwg-kw:Keywords", "pdf:Keywords")
_PROGRAMS_OWN = ("darktable", "_Digikam_Internal_Tags_")
_FORBIDDEN = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"
_EMPTY = f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="wordpix">
 <rdf:RDF xmlns:rdf="{RDF}">
  <rdf:Description rdf:about="">
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>"""


class Xmp:
    """Fields are named as `dc:subject`, whatever prefix the packet gives them."""

    def __init__(self, packet: bytes = _EMPTY.encode(), source: Path | str = "") -> None:
        self.source = source
        self.intact = True  # if not, `dump` leaves out some dirt
        try:
            try:
                self._document = parseString(packet)
            except ExpatError:
                self._document = parseString(cleaned := _without_dirt(packet))
                self.intact = packet.strip(b"\0\t\n\r ") == cleaned
            self._roots = self._document.getElementsByTagNameNS(RDF, "RDF")[:1]
        except (ExpatError, LookupError, RecursionError, ValueError) as error:
            raise InputError(f"{source}: its XMP cannot be read ({error})") from None

    def has(self, field: str) -> bool:
        return any(True for _ in self._nodes(field))

    def values(self, field: str) -> list[str]:
        return [text.strip() for node in self._nodes(field) for text in _texts(node) if text.strip()]

    def keywords(self) -> list[str] | None:
        """As written, and of a hierarchy the last level. None where the packet says nothing of them."""
        paths = [value.split(mark) for field, mark in HIERARCHIES.items() for value in self.values(field)]
        flat = self.values(SUBJECT)
        if not (flat or paths):
            paths = self._copied_paths()
        found = own_keywords(flat, paths)
        if any("\ufffd" in word for word in found) and not self.intact:
            raise InputError(f"{self.source}: its XMP cannot be read (a keyword is not UTF-8)")
        return found if found or (self.has(SUBJECT) and not paths and not flat) else None

    def date(self) -> datetime | None:
        """When a program last changed the metadata."""
        try:
            date = datetime.fromisoformat(self.values("xmp:MetadataDate")[0])
        except (IndexError, ValueError):
            return None
        return date if date.tzinfo else date.replace(tzinfo=UTC)

    def add(self, field: str, values: Sequence[str], kind: str | None = "Bag") -> None:
        """To the end of a list, which is made if need be: a Bag, Seq or Alt. Without `kind`, one value."""
        nodes = list(self._nodes(field))
        lists = [child for node in nodes for child in _elements(node) if child.localName in ("Bag", "Seq")]
        if not lists:
            values = [*self.values(field), *values]
            self.remove(field)
            holder = self._append(self._description(), field, 3)
            if not kind:
                holder.appendChild(self._text(values[0]))
                return
            lists = [self._append(holder, f"rdf:{kind}", 4)]
        for value in values:
            (item := self._append(lists[0], "rdf:li", 5)).appendChild(self._text(value))
            if kind == "Alt":
                item.setAttribute("xml:lang", "x-default")

    def remove(self, field: str) -> None:
        for node in list(self._nodes(field)):
            if node.nodeType == node.ATTRIBUTE_NODE:
                node.ownerElement.removeAttributeNode(node)
            else:
                node.parentNode.removeChild(node)

    def dump(self) -> bytes:
        # minidom writes these characters bare, and a parser would then turn them into spaces.
        copy, stand_ins = self._document.cloneNode(True), str.maketrans("\t\n\r", "\1\2\3")
        for element in copy.getElementsByTagName("*"):
            for attribute in element.attributes.values():
                attribute.value = attribute.value.translate(stand_ins)
        text = "".join(f"{node.toxml()}\n" for node in copy.childNodes)
        declaration = '<?xml version="1.0" encoding="UTF-8"?>\n' if self._document.version else ""
        return (declaration + text.translate({1: "&#x9;", 2: "&#xA;", 3: "&#xD;", 13: "&#xD;"})).encode()

    def _nodes(self, field: str) -> Iterator[Any]:
        """Only the picture's own: Photoshop nests those of the pictures that were placed in it."""
        prefix, name = field.split(":")
        for description in (child for root in self._roots for child in _elements(root)):
            for node in (*_elements(description), *description.attributes.values()):
                if node.localName == name and f"{node.namespaceURI}".rstrip("/#") == NAMESPACES[prefix][:-1]:
                    yield node

    def _copied_paths(self) -> list[list[str]]:
        paths = [value.split(mark) for field, mark in _COPIES.items() for value in self.values(field)]
        assigned = re.findall(r'Assigned="1">([^<]+)', "".join(self.values("acdsee:categories")))
        words = [*map(unescape, assigned), *self.values("mwg-kw:Keywords")]
        words = [word for word in words if word not in ("True", "False")]  # whether a level is applied
        words = words or re.findall("[^,;]+", ",".join(self.values("pdf:Keywords")))
        return paths or [[word] for word in words]

    def _description(self) -> Any:
        if not self._roots:
            if not self._document.documentElement.localName.endswith("meta"):
                raise InputError(f"{self.source} is not XMP, and is left as it is")
            self._roots = [self._append(self._document.documentElement, "rdf:RDF", 1)]
        if not _elements(self._roots[0]):
            self._append(self._roots[0], "rdf:Description", 2).setAttribute("rdf:about", "")
        return _elements(self._roots[0])[0]

    def _append(self, parent: Any, name: str, depth: int) -> Any:
        prefix = name.split(":")[0]
        namespace = RDF if prefix == "rdf" else NAMESPACES[prefix]
        element, above = self._document.createElementNS(namespace, name), parent
        while above is not self._document and not above.hasAttribute(f"xmlns:{prefix}"):
            above = above.parentNode
        if above is self._document or above.getAttribute(f"xmlns:{prefix}") != namespace:
            element.setAttribute(f"xmlns:{prefix}", namespace)
        if not (parent.lastChild and parent.lastChild.nodeType == parent.TEXT_NODE):
            parent.appendChild(self._text("\n" + " " * (depth - 1)))
        parent.insertBefore(self._text("\n" + " " * depth), parent.lastChild)
        return parent.insertBefore(element, parent.lastChild)

    def _text(self, text: str) -> Any:
        return self._document.createTextNode(re.sub(_FORBIDDEN, " ", text))


def own_keywords(flat: Iterable[str], paths: Sequence[Sequence[str]]) -> list[str]:
    """`flat` and the ends of `paths`, without a program's tags, whose levels it also copies into `flat`."""
    theirs = [path for path in paths if len(path) > 1 and path[0].strip() in _PROGRAMS_OWN]
    mine = [path for path in paths if path not in theirs]
    copied = {part.strip() for path in theirs for part in path} - {p.strip() for path in mine for p in path}
    words = [word for word in flat if not word.strip().startswith("darktable|")] + [p[-1] for p in mine]
    return [word for word in dict.fromkeys(map(str.strip, words)) if word and word not in copied]


def _without_dirt(packet: bytes) -> bytes:
    """Padding, the tail of an older packet, stray bytes and a bare & are no reason to lose keywords."""
    text = re.sub(_FORBIDDEN, "", packet.decode(errors="replace"))
    text = re.sub(r"&(?!(\w+|#x?\w+);)", "&amp;", re.sub(r"&#(x0*1?[0-8BCEFbcef]|0*[0-8]);", "", text))
    closing = r"</(\w+:)?{}\s*>(\s*<\?xpacket[^<>]*\?>)?"
    end = re.search(closing.format("x[ma]pmeta"), text) or re.search(closing.format("RDF"), text)
    return text[max(0, text.find("<")) : end.end() if end else None].encode()


def _elements(node: Any) -> list[Any]:
    return [child for child in node.childNodes if child.nodeType == child.ELEMENT_NODE]


def _texts(node: Any) -> Iterator[str]:
    if node.nodeType == node.ATTRIBUTE_NODE:
        yield node.value
        return
    for element in (node, *node.getElementsByTagName("*")):
        yield "".join(c.data for c in element.childNodes if c.nodeType in (c.TEXT_NODE, c.CDATA_SECTION_NODE))
        yield element.getAttributeNS(NAMESPACES["mwg-kw"], "Keyword")
