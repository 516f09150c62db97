"""XMP packets, read and added to as documents, so that whatever wordpix does not know stays in them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from html import unescape
from itertools import chain, repeat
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
    "xmpRights": "http://ns.adobe.com/xap/1.0/rights/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
    "mediapro": "http://ns.iview-multimedia.com/mediapro/1.0/",
    "expressionmedia": "http://ns.microsoft.com/expressionmedia/1.0/",
    "acdsee": "http://ns.acdsee.com/iptc/1.0/",
    "mwg-kw": "http://www.metadataworkinggroup.com/schemas/keywords/",
    "pdf": "http://ns.adobe.com/pdf/1.3/",
    "wordpix": "urn:wordpix:1.0/",
}
SUBJECT = "dc:subject"
HIERARCHY = "lr:hierarchicalSubject"
# Each with what separates its levels. Where these exist, darktable and digiKam do not look at dc:subject.
HIERARCHIES = {HIERARCHY: "|", "digiKam:TagsList": "/"}
# Programs copy their keywords to these, and others leave them stale.
COPIES = {
    "MicrosoftPhoto:LastKeywordXMP": "/",
    "mediapro:CatalogSets": "|",
    "expressionmedia:CatalogSets": "|",
    "acdsee:keywords": "|",
}
GUESSES = "wordpix guesses"  # the tag that they are filed under, which photo managers show
GUESSED = "wordpix:Guessed"  # the same words, since darktable's exports keep the fields but not the hierarchy
COPIED = "wordpix:Copied"  # in a sidecar, the keywords that it only repeats from other places
OWNER = "photoshop:SidecarForExtension"
_PROGRAMS_OWN = ("darktable", "_Digikam_Internal_Tags_", GUESSES)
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

    def include(self, other: "Xmp") -> None:
        """Read the fields of `other` as its own."""
        self._roots += other._roots

    def has(self, field: str) -> bool:
        return any(True for _ in self._nodes(field))

    def values(self, field: str) -> list[str]:
        return [text.strip() for node in self._nodes(field) for text in _texts(node) if text.strip()]

    def languages(self, field: str) -> list[str]:
        """Of each of the field's `values`."""
        items = (
            item
            for node in self._nodes(field)
            if node.nodeType == node.ELEMENT_NODE
            for item in node.getElementsByTagNameNS(RDF, "li")
        )
        return [item.getAttribute("xml:lang") for item in items if "".join(_texts(item)).strip()]

    def paths(self) -> list[list[str]]:
        """The keywords that are filed in a hierarchy, each as its levels."""
        paths = [value.split(mark) for field, mark in HIERARCHIES.items() for value in self.values(field)]
        flat = self.values(SUBJECT)
        if not (flat or paths):
            return self._copied_paths()
        # Windows writes the whole path into dc:subject. Only its own field shows that it is one.
        whole = set(flat) - {path[-1] for path in paths}
        paths += [path for path in self._copied_paths() if len(path) > 1 and "/".join(path) in whole]
        guessed = [word for word in self.values(GUESSED) if word in flat]
        if [GUESSES] in paths:  # such an export was imported again, with each level as a tag
            paths = [path for path in paths if len(path) > 1 or path[0] not in guessed]
        return paths + [[GUESSES, word] for word in guessed if [GUESSES, word] not in paths]

    def keywords(self) -> list[str] | None:
        """As written, and of a hierarchy the last level. None where the packet says nothing of them."""
        flat, paths = self.values(SUBJECT), self.paths()
        if GUESSES in flat and not paths:
            raise InputError(
                f"{self.source}: a program has mixed wordpix's guesses with its keywords. "
                f"Remove the wrong ones, and the keyword {GUESSES!r}"
            )
        found = own_keywords(flat, paths)
        if any("\ufffd" in word for word in found) and not self.intact:
            raise InputError(f"{self.source}: its XMP cannot be read (a keyword is not UTF-8)")
        return found if found or (self.has(SUBJECT) and not paths and not flat) else None

    def guesses(self) -> list[str]:
        return [path[1] for path in self.paths() if len(path) == 2 and path[0].strip() == GUESSES]

    def date(self) -> datetime | None:
        """When a program last changed the metadata."""
        try:
            date = datetime.fromisoformat(self.values("xmp:MetadataDate")[0])
        except (IndexError, ValueError):
            return None
        return date if date.tzinfo else date.replace(tzinfo=UTC)

    def add(
        self, field: str, values: Sequence[str], kind: str | None = "Bag", languages: Sequence[str] = ()
    ) -> None:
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
        for value, language in zip(values, chain(languages, repeat("")), strict=False):
            item = self._append(lists[0], "rdf:li", 5)
            item.appendChild(self._text(value))
            if kind == "Alt":
                item.setAttribute("xml:lang", language or "x-default")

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
        paths = [value.split(mark) for field, mark in COPIES.items() for value in self.values(field)]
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
    """`flat` and the ends of `paths`, without a program's tags."""
    ends = [path[-1] for path in paths if not _is_a_programs(path)]
    return sifted([*flat, *ends], paths)


def sifted(flat: Sequence[str], paths: Sequence[Sequence[str]]) -> list[str]:
    """Without the levels of a program's tags among `paths`, and with a whole path cut to its end."""
    if GUESSES in flat and not paths:  # nothing tells which of them are guesses
        return []
    theirs = {level.strip() for path in paths if _is_a_programs(path) for level in path}
    mine = {level.strip() for path in paths if not _is_a_programs(path) for level in path}
    ends = {"/".join(path): path[-1].strip() for path in paths}
    words = (word if word in mine else ends.get(word, word) for word in map(str.strip, flat))
    copied = theirs - mine | {"", GUESSES}
    return [w for w in dict.fromkeys(words) if w not in copied and not _is_a_programs(re.split("[|/]", w))]


def _is_a_programs(path: Sequence[str]) -> bool:
    return len(path) > 1 and path[0].strip() in _PROGRAMS_OWN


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
