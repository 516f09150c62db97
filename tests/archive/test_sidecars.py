"""Sidecars hide nothing and lose nothing."""

import json
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from commands import rows, run
from PIL import Image
from readers.test_folder import iptc, packet, records, save, words

from wordpix.archive.sidecars import write_sidecar
from wordpix.errors import InputError
from wordpix.readers.xmp import Xmp

TITLE = '<rdf:Alt><rdf:li xml:lang="x-default">Reeds</rdf:li><rdf:li xml:lang="fr">Roseaux</rdf:li></rdf:Alt>'
EDITS = '<e:history xmlns:e="urn:editor"><rdf:Seq><rdf:li e:step="crop &amp; turn"/></rdf:Seq></e:history>'
OTHER = 'xmp:Rating="4" photoshop:Instructions="Two&#xA;lines"'


def curated(fields):
    whole = packet({"dc:title": TITLE} | fields, OTHER)
    return whole.replace(b"<dc:title>", f"<!-- checked -->{EDITS}<dc:title>".encode())


def besides_keywords(content):
    root = ElementTree.fromstring(
        content, ElementTree.XMLParser(target=ElementTree.TreeBuilder(insert_comments=True))
    )
    for parent in root.iterfind(".//{*}Description"):
        parent[:] = [node for node in parent if not str(node.tag).lower().endswith("subject")]
        parent.attrib = {name: value for name, value in parent.attrib.items() if not name.endswith("subject")}
    return [(node.tag, node.attrib, (node.text or "").strip()) for node in root.iter()]


def test_a_new_sidecar_carries_everything_over(tmp_path):
    inside = curated({"dc:subject": ["Heron"], "lr:hierarchicalSubject": ["Birds|Heron"]})
    sidecar = write_sidecar(save(tmp_path / "a.jpg", xmp=inside + b"\0\0\n"), ["heron", "lake"]).read_bytes()
    assert besides_keywords(sidecar) == besides_keywords(inside)
    assert Xmp(sidecar).values("dc:subject") == ["Heron", "lake"]
    assert Xmp(sidecar).values("lr:hierarchicalSubject") == ["Birds|Heron", "lake"]


@pytest.mark.skipif(not shutil.which("exiftool"), reason="needs exiftool on PATH")
def test_exiftool_finds_what_was_in_iptc_and_exif(tmp_path):
    exif = Image.Exif()
    exif.update({0x4746: 5, 0x8298: "© Ann".encode("latin-1"), 0x9C9B: "Été\0".encode("utf-16-le")})
    more = records(b"A <heron>\nat dawn", number=120) + records(b"Ann", b"Bo", number=80)
    sidecar = write_sidecar(save(tmp_path / "a.jpg", exif=exif, extra=iptc(b"Heron", more=more)), ["lake"])
    (found,) = json.loads(subprocess.check_output(["exiftool", "-j", "-XMP:all", "-validate", sidecar]))
    assert found == {
        "SourceFile": str(sidecar),
        "XMPToolkit": "wordpix",
        "Title": "Été",
        "Description": "A <heron>\nat dawn",
        "Rights": "© Ann",
        "Creator": ["Ann", "Bo"],
        "Rating": 5,
        "Subject": ["Heron", "lake"],
        "Validate": "OK",
    }


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (curated({"dc:subject": ["Sky"]}), ["Sky", "r&d"]),
        (curated({"dc:subject": "Sky"}), ["Sky", "r&d"]),
        (curated({}).replace(b"xmp:Rating", b'dc:subject="Sky" xmp:Rating'), ["Sky", "r&d"]),
        (curated({"dc:subject": "<rdf:Bag/>"}), ["r&d", "sky"]),
        (curated({"lr:hierarchicalSubject": ["Above|Sky"]}), ["Sky", "r&d"]),
        (curated({"dc:subject": ["Sky"]}).replace(b"rdf:", b"r:").replace(b":rdf=", b":r="), ["Sky", "r&d"]),
        (curated({"dc:subject": ["Sky"]}).decode().encode("utf-16"), ["Sky", "r&d"]),
        (curated({}), ["Boat", "r&d", "sky"]),
    ],
    ids=["list", "one value", "attribute", "emptied", "hierarchy", "other prefix", "utf-16", "no keywords"],
)
def test_merging_adds_keywords_and_keeps_all_else(tmp_path, before, after):
    photograph = save(tmp_path / "a.jpg", xmp=packet({"dc:subject": ["Boat"]}))
    (sidecar := tmp_path / "a.xmp").write_bytes(before)
    sidecar.chmod(0o640)
    assert write_sidecar(photograph, ["sky", "r&d"], merge=True) == sidecar
    assert Xmp(sidecar.read_bytes()).values("dc:subject") == after
    assert besides_keywords(sidecar.read_bytes()) == besides_keywords(before)
    once = sidecar.stat()
    write_sidecar(photograph, ["sky", "r&d"], merge=True)
    assert sidecar.stat().st_ino == once.st_ino and once.st_mode & 0o777 == 0o640
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("content", [b"my notes", b"<notes/>", curated({})[:-40], curated({}) * 2, None])
def test_a_sidecar_that_cannot_be_merged_is_left_as_it_is(tmp_path, content):
    (sidecar := tmp_path / "a.jpg.xmp").write_bytes(before := content or curated({}))
    sidecar.chmod(0o644 if content else 0o444)
    with pytest.raises(InputError, match="a.jpg.xmp"):
        write_sidecar(save(tmp_path / "a.jpg"), ["sky"], merge=True)
    assert sidecar.read_bytes() == before


def test_an_edit_during_a_merge_is_not_lost(tmp_path, monkeypatch):
    (sidecar := tmp_path / "a.jpg.xmp").write_bytes(curated({}))
    monkeypatch.setattr("os.fsync", lambda _: sidecar.write_text("edited"))
    with pytest.raises(InputError, match="changed by another program"):
        write_sidecar(save(tmp_path / "a.jpg"), ["sky"], merge=True)
    assert sidecar.read_text() == "edited" and len(list(tmp_path.iterdir())) == 2


def test_the_command_merges_through_a_link_and_writes_what_is_missing(model, tmp_path):
    (tmp_path / "kept.xmp").write_bytes(curated({"dc:subject": ["heron"]}))
    (tmp_path / "a.jpg.xmp").symlink_to("kept.xmp")
    for name in ("a.jpg", "b.jpg"):
        save(tmp_path / name)
    assert "--xmp-merge" in run("annotate", model, tmp_path / "a.jpg", "--xmp", status=1).stderr
    best = rows("annotate", model, tmp_path, "-n", 1, "--xmp-merge")[0]["word"].lstrip("'")
    assert words(tmp_path) == {"a.jpg": tuple(sorted(["heron", best])), "b.jpg": (best,)}
    assert (tmp_path / "a.jpg.xmp").is_symlink()
