"""Sidecars hide nothing and lose nothing."""

import json
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from commands import rows, run
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from readers.test_folder import iptc, packet, records, save, words

from wordpix.archive.sidecars import write_sidecar
from wordpix.errors import InputError
from wordpix.models.base import FORMAT
from wordpix.readers.xmp import Xmp
from wordpix.storage import read_arrays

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
        parent[:] = [
            node for node in parent if not str(node.tag).lower().endswith(("subject", "copied", "guessed"))
        ]
        parent.attrib = {name: value for name, value in parent.attrib.items() if not name.endswith("subject")}
    return [(node.tag, node.attrib, (node.text or "").strip()) for node in root.iter()]


def with_guesses(folder):
    return words(folder, guesses=True)


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_a_new_sidecar_has_the_description_but_no_edits_orientation_or_position(tmp_path):
    more = (
        'xmlns:t="http://ns.adobe.com/tiff/1.0/" t:Orientation="6" xmlns:x2="http://ns.adobe.com/exif/1.0/" '
        'x2:GPSLatitude="48,51.4N" xmlns:c="http://ns.adobe.com/camera-raw-settings/1.0/" c:CropTop="0.2" '
    )
    inside = curated(
        {"dc:subject": ["Heron"], "lr:hierarchicalSubject": ["Birds|Heron", "darktable|changed"]}
    )
    inside = inside.replace(b"xmp:Rating", f"{more}xmp:Rating".encode())
    sidecar = write_sidecar(save(tmp_path / "a.jpg", xmp=inside + b"\0\0\n"), ["heron", "lake"])
    description = ElementTree.parse(sidecar).find(".//{*}Description")
    fields = {name.split("}")[1] for name in [*description.attrib, *(node.tag for node in description)]}
    assert fields == {
        "about",
        "title",
        "Rating",
        "Instructions",
        "subject",
        "hierarchicalSubject",
        "Copied",
        "Guessed",
    }
    xmp = Xmp(sidecar.read_bytes())
    assert xmp.values("dc:title") == ["Reeds", "Roseaux"] and xmp.languages("dc:title") == ["x-default", "fr"]
    assert xmp.values("dc:subject") == ["Heron", "lake"]
    assert xmp.values("lr:hierarchicalSubject") == ["Birds|Heron", "wordpix guesses|lake"]


@pytest.mark.parametrize(
    ("mode", "expected"), [(0o600, 0o600), (0o640, 0o640), (0o775, 0o664), (0o444, 0o644)]
)
def test_a_sidecar_has_the_photographs_permissions(tmp_path, mode, expected):
    save(tmp_path / "a.jpg").chmod(mode)
    assert write_sidecar(tmp_path / "a.jpg", ["sky"]).stat().st_mode & 0o777 == expected


def test_a_merge_tells_nobody_of_a_photograph_that_they_cannot_read(tmp_path):
    save(tmp_path / "a.jpg", xmp=packet({"dc:subject": ["clinic"]})).chmod(0o600)
    (tmp_path / "a.xmp").write_bytes(curated({}))
    (tmp_path / "a.xmp").chmod(0o644)
    assert write_sidecar(tmp_path / "a.jpg", ["sky"], merge=True).stat().st_mode & 0o777 == 0o600


def test_fitting_again_after_annotating_gives_the_same_report_and_model(scenes, tmp_path):
    for i, scene in enumerate(sorted(scenes.rglob("*.jpg"))[::2]):
        with Image.open(scene) as image:
            image.save(tmp_path / f"{i}.jpg", xmp=image.info["xmp"] if i % 4 else b"")
    fit = ("fit", tmp_path, "-o", model := tmp_path / "m.model")
    first, (header, arrays) = run(*fit).stdout, read_arrays(model, "model", FORMAT)
    run("annotate", model, tmp_path, "--xmp")
    assert run(*fit).stdout == first and "to 30 pictures" in first
    np.testing.assert_equal(read_arrays(model, "model", FORMAT), (header, arrays))
    assert all(row["keywords"] for row in rows("inspect", tmp_path, "--guesses"))


NAMES = st.lists(st.sampled_from(["sky", "Sky", "birds", "heron", "24/7", "Paris, France"]), max_size=3)
PATHS = st.lists(
    st.sampled_from(["birds|heron", "sky", "darktable|changed", "wordpix guesses|sky"]), max_size=2
)
PACKETS = st.none() | st.fixed_dictionaries(
    {},
    optional={
        "dc:subject": NAMES,
        "lr:hierarchicalSubject": PATHS,
        "digiKam:TagsList": PATHS.map(lambda paths: [path.replace("|", "/") for path in paths]),
        "MicrosoftPhoto:LastKeywordXMP": NAMES,
        "xmp:MetadataDate": st.sampled_from(["2019-01-01T00:00:00Z", "2021-01-01T00:00:00Z"]),
    },
)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(PACKETS, PACKETS, PACKETS, NAMES, NAMES, st.booleans())
def test_guesses_never_change_the_keywords(tmp_path_factory, inside, long, short, first, second, lightroom):
    folder = tmp_path_factory.mktemp("any")
    photograph = save(folder / "a.jpg", xmp=packet(inside) if inside else b"")
    for name, fields in {"a.jpg.xmp": long, "a.xmp": short}.items():
        if fields is not None:
            (folder / name).write_bytes(packet(fields))
    before = words(folder)
    for guesses in (first, second):
        write_sidecar(photograph, guesses, lightroom, merge=True)
        assert words(folder) == before


@pytest.mark.parametrize("date", [{}, {"xmp:MetadataDate": "2099-01-01T00:00:00Z"}])
def test_changes_in_the_photograph_and_in_our_sidecar_both_count(tmp_path, date):
    photograph = save(tmp_path / "a.jpg", xmp=packet({"dc:subject": ["boat", "pier", "typo"]}))
    sidecar = write_sidecar(photograph, ["sea", "sky"])
    save(photograph, xmp=packet({"dc:subject": ["boat", "pier", "grandma"]} | date))
    assert words(tmp_path) == {"a.jpg": ("boat", "grandma", "pier")}
    edit(sidecar, "wordpix guesses|sea", "sea")
    edit(sidecar, "<rdf:li>pier</rdf:li>", "")
    assert words(tmp_path) == {"a.jpg": ("boat", "grandma", "sea")}
    write_sidecar(photograph, ["sun"], merge=True)
    assert "grandma" in Xmp(sidecar.read_bytes()).values("dc:subject")
    assert with_guesses(tmp_path) == {"a.jpg": ("boat", "grandma", "sea", "sky", "sun")}


def test_guesses_that_a_program_copied_into_the_photograph_stay_guesses(tmp_path):
    fields = {"dc:subject": ["wordpix guesses", "sky"], "digiKam:TagsList": ["wordpix guesses/sky"]}
    save(tmp_path / "a.jpg", xmp=packet(fields), extra=iptc(b"sky"))
    assert words(tmp_path) == {"a.jpg": ()} and with_guesses(tmp_path) == {"a.jpg": ("sky",)}


def test_guesses_stay_guesses_in_an_export_without_the_hierarchy(tmp_path):
    flat = ["cat", "sky", "wordpix guesses"]
    exported = {"dc:subject": flat, "wordpix:Guessed": ["sky", "rejected"]}
    for fields in (exported, exported | {"lr:hierarchicalSubject": flat}):
        save(tmp_path / "a.jpg", xmp=packet(fields))
        assert words(tmp_path) == {"a.jpg": ("cat",)} and with_guesses(tmp_path) == {"a.jpg": ("cat", "sky")}
    save(tmp_path / "a.jpg", xmp=packet({"dc:subject": flat}), extra=iptc(*map(str.encode, flat)))
    problems = []
    assert words(tmp_path, on_problem=problems.append) == {"a.jpg": ()} and "mixed" in problems[0]


def test_a_sidecar_for_one_picture_is_not_its_namesakes(tmp_path):
    jpeg, png = save(tmp_path / "a.jpg", xmp=packet({"dc:subject": ["boat"]})), save(tmp_path / "a.png")
    before = write_sidecar(jpeg, ["sky"], lightroom=True).read_bytes()
    assert with_guesses(tmp_path) == {"a.jpg": ("boat", "sky"), "a.png": ()}
    with pytest.raises(InputError, match="not the sidecar of a.png"):
        write_sidecar(png, ["sea"], lightroom=True, merge=True)
    assert write_sidecar(png, ["sea"], merge=True).name == "a.png.xmp"
    assert (tmp_path / "a.xmp").read_bytes() == before


def test_a_lightroom_sidecar_is_the_raw_files_if_there_is_one(tmp_path):
    (tmp_path / "a.nef").touch()
    sidecar = write_sidecar(save(tmp_path / "a.jpg"), ["sky"], lightroom=True)
    assert Xmp(sidecar.read_bytes()).values("photoshop:SidecarForExtension") == ["NEF"]
    assert with_guesses(tmp_path) == {"a.jpg": ("sky",)}


def test_guesses_merged_into_an_outdated_sidecar_are_read_back(tmp_path):
    save(tmp_path / "a.jpg", xmp=packet({"dc:subject": ["new"], "xmp:MetadataDate": "2021-01-01T00:00:00Z"}))
    (tmp_path / "a.xmp").write_bytes(
        packet({"dc:subject": ["old"], "xmp:MetadataDate": "2019-01-01T00:00:00Z"})
    )
    write_sidecar(tmp_path / "a.jpg", ["sky"], merge=True)
    assert words(tmp_path) == {"a.jpg": ("new",)} and with_guesses(tmp_path) == {"a.jpg": ("new", "sky")}


def test_guesses_go_into_the_lists_that_digikam_reads_first(tmp_path):
    fields = {"dc:subject": ["Birds/heron"], "MicrosoftPhoto:LastKeywordXMP": ["Birds/heron"]}
    (tmp_path / "a.jpg.xmp").write_bytes(packet(fields))
    xmp = Xmp(write_sidecar(save(tmp_path / "a.jpg"), ["lake"], merge=True).read_bytes())
    assert xmp.values("MicrosoftPhoto:LastKeywordXMP") == ["Birds/heron", "wordpix guesses/lake"]
    assert xmp.values("lr:hierarchicalSubject") == ["Birds|heron", "wordpix guesses|lake"]
    assert words(tmp_path) == {"a.jpg": ("heron",)}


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
        "HierarchicalSubject": ["Heron", "wordpix guesses|lake"],
        "Copied": "heron;",
        "Guessed": "lake",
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
    assert with_guesses(tmp_path) == {"a.jpg": tuple(sorted(["heron", best])), "b.jpg": (best,)}
    assert (tmp_path / "a.jpg.xmp").is_symlink()
