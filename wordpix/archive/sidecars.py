"""Suggested keywords as XMP sidecars."""

import re
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path

from wordpix.errors import InputError
from wordpix.readers.embedded import DC, RDF, embedded_keywords, sidecar_names, sidecars
from wordpix.readers.folder import Report, check_encoding
from wordpix.readers.keyword_table import clean_keywords
from wordpix.storage import whole_file

_PACKET = """<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="wordpix">
 <rdf:RDF xmlns:rdf="{rdf}">
  <rdf:Description rdf:about="" xmlns:dc="{dc}">
   <dc:subject>
    <rdf:Bag>
{items}    </rdf:Bag>
   </dc:subject>
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>
"""


def write_sidecars(
    words: Mapping[str, Iterable[str]], lightroom: bool, encoding: str, report: Report
) -> None:
    """For each photograph that has words. One that fails is reported, and the rest go on."""
    check_encoding(encoding)
    for photograph, suggested in words.items():
        try:
            if suggested:
                write_sidecar(Path(photograph), list(suggested), lightroom, encoding)
        except InputError as error:
            report(str(error))
        except OSError as error:
            report(f"no sidecar for {photograph}: {error.strerror}")


def write_sidecar(
    photograph: Path, words: Sequence[str], lightroom: bool = False, encoding: str = "utf-8"
) -> Path:
    """A new sidecar with `words` and the photograph's own keywords, which a sidecar would otherwise hide."""
    if existing := sidecars(photograph):
        raise InputError(f"{existing[0]} exists and is left as it is")
    own = embedded_keywords(photograph, encoding)
    keywords = own + [word for word in clean_keywords(words) if word not in clean_keywords(own)]
    file = sidecar_names(photograph)[lightroom]
    with whole_file(file) as draft:
        draft.write_text(xmp_packet(keywords), encoding="utf-8")
    return file


def xmp_packet(keywords: Sequence[str]) -> str:
    items = "".join(f"     <rdf:li>{xml_text(word)}</rdf:li>\n" for word in dict.fromkeys(keywords))
    return _PACKET.format(rdf=RDF, dc=DC, items=items)


def xml_text(text: str) -> str:
    """Escaped, and without the characters that XML forbids."""
    return escape(re.sub(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]", " ", text), quote=False)
