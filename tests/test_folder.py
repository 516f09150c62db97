"""Keyword tables, embedded keywords and masks, as people really have them."""

import io
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, PngImagePlugin

from wordpix.archive.files import write_keywords
from wordpix.errors import InputError
from wordpix.readers.collections import open_collection
from wordpix.readers.definition import Definition
from wordpix.readers.folder import read_folder
from wordpix.readers.keyword_table import clean_keywords, read_keywords

EXPECTED = {"a.jpg": ("polar bear", "sky"), "Alpes/été 1.JPG": ("001", "na", "none", "rhône-alpes")}
SECOND = "001;NA;None;Rhône-Alpes"


def save(path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (24, 16), "teal").save(path, **options)
    return path


def words(folder, *arguments, **options):
    return {picture.name: picture.words for picture in read_folder(folder, *arguments, **options).pictures}


def table(folder, text, encoding="utf-8"):
    (folder / "table.csv").write_bytes(text.encode(encoding))
    return folder / "table.csv"


def xmp(*keywords):
    items = "".join(f"<r:li>{word}</r:li>" for word in keywords)
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<r:Description xmlns:d="http://purl.org/dc/elements/1.1/"><d:creator><r:Seq><r:li>Ann</r:li></r:Seq>'
        f"</d:creator><d:subject><r:Bag>{items}</r:Bag></d:subject></r:Description></r:RDF></x:xmpmeta>"
    ).encode()


def iptc(*keywords):
    """A JPEG's APP13 segment."""
    records = b"".join(b"\x1c\x02\x19" + len(word).to_bytes(2) + word for word in keywords)
    block = (
        b"Photoshop 3.0\x008BIM\x04\x04\0\0" + len(records).to_bytes(4) + records + b"\0" * (len(records) % 2)
    )
    return b"\xff\xed" + (len(block) + 2).to_bytes(2) + block


@pytest.fixture
def folder(tmp_path):
    for name in EXPECTED:
        save(tmp_path / "photos" / name)
    return tmp_path / "photos"


@pytest.mark.parametrize(
    "text",
    [
        f"file,keywords\na.jpg,sky;polar bear\nAlpes/été 1.JPG,{SECOND}",
        f'\ufeffFile Name;Keywords\r\na.jpg;"Sky; Polar  Bear"\r\n;\r\n\r\nAlpes\\été 1.JPG;{SECOND}\r\n',
        f"sep=\t\rTAGS \tDate\tIMAGE\rsky;polar\xa0bear\t2020\ta\r{SECOND}\t\tété 1.jpg\r",
        f"Photographs, keywords\n\nfile;keywords\nC:\\Ann\\A.JPG;sky;polar bear\n./été 1;{SECOND}",
        'My archive\n,,\n,file,keywords,\n,a.jpg, "sky, polar bear" \n,été 1,"001,NA,None,Rhône-Alpes"',
        "file,keywords,,\na.jpg,sky,polar bear,\nété 1.JPG,001,NA,None,Rhône-Alpes",
        "file,keyword\na.jpg,sky\na.jpg,polar bear\na.jpg,sky\n"
        + "".join(f"été 1,{w}\n" for w in SECOND.split(";")),
        'file,Tag 1,Tag 2,Tag 3,Label\na.jpg,sky,,polar bear,Red\nété 1,001,"NA\nNone",Rhône-Alpes,',
        f"file,keywords\na.jpg,Ｓｋｙ；polar bear\nété 1,{SECOND}",
        unicodedata.normalize("NFD", f"file,keywords\na.jpg,sky|polar bear\nAlpes/été 1.JPG,{SECOND}"),
    ],
)
def test_tables_as_spreadsheets_save_them(folder, text):
    assert words(folder, table(folder, text)) == EXPECTED


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a.jpg,sky\n", "no header row"),
        ("", "no header row"),
        ("file,keywords\n", "no rows"),
        ("file,file,keywords\na.jpg,a.jpg,sky", "2 columns name the file"),
        ("file,keywords,year\na.jpg,sky,sea,2020", "line 2: more cells"),
        ('file,keywords\na.jpg,"sky\nété 1,sea\n', "line 2: a quotation mark"),
        ("file,keywords\na.jpg,sky\n,sea", "line 3: 'sea' has no file"),
        ('file,keywords\na.jpg,sky;sea\nété 1,"Paris, France"', "line 3: 'Paris, France' could be one"),
        ('file,keyword\na.jpg,sky\na.jpg,sea\na.jpg,"Paris, France"', "line 4: 'Paris, France' could be one"),
        ("file,keywords\nb.jpg,sky", "line 2: b.jpg is missing"),
        ("file,keywords\nPyrénées/été 1.JPG,sky", "is missing"),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause(folder, text, cause):
    with pytest.raises(InputError, match=cause):
        read_folder(folder, table(folder, text))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_must_be_named(folder, encoding):
    file = table(folder, f"file,keywords\na.jpg,sky;polar bear\nété 1,{SECOND}", encoding)
    with pytest.raises(InputError, match="--encoding"):
        read_folder(folder, file)
    assert words(folder, file, encoding=encoding) == EXPECTED
    with pytest.raises(InputError, match="no text encoding is called 'ansi-ish'"):
        read_folder(folder, file, encoding="ansi-ish")


def test_rows_that_fit_several_pictures_or_none_are_named_and_the_rest_go_on(tmp_path):
    for name in ("2019/x.jpg", "2020/x.jpg", "y.jpg"):
        save(tmp_path / name)
    rows = "file,keywords\nx.jpg,sky\nx.jpg,sun\n2020/x.jpg,sea\ny.jpg,ice\n2019/y.jpg,fog\n"
    problems = []
    found = words(tmp_path, table(tmp_path, rows), on_problem=problems.append)
    assert found == {"2019/x.jpg": (), "2020/x.jpg": ("sea",), "y.jpg": ("ice",)}
    assert len(problems) == 2
    assert "could be 2019/x.jpg or 2020/x.jpg" in problems[0] and "2019/y.jpg is missing" in problems[1]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.lists(st.text("ab é,;\"'=-@\t\n|", max_size=5), max_size=3), min_size=1, max_size=3))
def test_what_inspect_writes_reads_back(tmp_path_factory, lists):
    written = {f"={i}, 'x'.jpg": clean_keywords(keywords) for i, keywords in enumerate(lists)}
    write_keywords(text := io.StringIO(), written)
    rows = read_keywords(table(tmp_path_factory.getbasetemp(), text.getvalue()))
    assert {row.file: tuple(row.cells) for row in rows} == written


@pytest.mark.parametrize("suffix", [".jpg", ".webp", ".heic", ".png", ".tif"])
def test_embedded_xmp(tmp_path, suffix):
    packet = xmp("Rhône-Alpes", "Paris, France", "R&amp;D", "001")
    (chunks := PngImagePlugin.PngInfo()).add_itxt("XML:com.adobe.xmp", packet.decode())
    options = {".png": {"pnginfo": chunks}, ".tif": {"tiffinfo": {700: packet}}}.get(suffix, {"xmp": packet})
    save(tmp_path / f"a{suffix}", **options)
    assert words(tmp_path) == {f"a{suffix}": ("001", "paris, france", "r&d", "rhône-alpes")}


def test_iptc_and_sidecars(tmp_path):
    save(tmp_path / "lone.jpg", extra=iptc(b"Tiger"))
    save(tmp_path / "all.jpg", extra=iptc(b"144", "Rhône".encode()), xmp=xmp("sky"))
    (tmp_path / "all.jpg.xmp").write_bytes(xmp("darktable"))
    (tmp_path / "all.XMP").write_bytes(xmp("lightroom"))
    assert words(tmp_path) == {
        "lone.jpg": ("tiger",),
        "all.jpg": ("144", "darktable", "lightroom", "rhône", "sky"),
    }


def test_windows_tags(tmp_path):
    (exif := Image.Exif())[0x9C9E] = "Été;polar bear\0".encode("utf-16-le")
    save(tmp_path / "a.jpg", exif=exif)
    assert words(tmp_path) == {"a.jpg": ("polar bear", "été")}


def test_legacy_iptc_needs_its_encoding(tmp_path):
    save(tmp_path / "a.jpg", extra=iptc("Rhône".encode("cp1252")))
    with pytest.raises(InputError, match="a.jpg.*--encoding"):
        read_folder(tmp_path)
    assert words(tmp_path, encoding="cp1252") == {"a.jpg": ("rhône",)}


@pytest.mark.parametrize("packet", [xmp("sky")[:-20], b'<!DOCTYPE x [<!ENTITY e "sky">]>' + xmp("&e;")])
def test_a_damaged_sidecar_is_named_and_costs_only_its_own_words(tmp_path, packet):
    save(tmp_path / "a.jpg", xmp=xmp("sea"))
    (tmp_path / "a.xmp").write_bytes(packet)
    problems = []
    assert words(tmp_path, on_problem=problems.append) == {"a.jpg": ("sea",)}
    assert len(problems) == 1 and "a.xmp" in problems[0]


def test_clutter_is_passed_over_and_subfolders_are_groups(folder):
    for name in (".DS_Store", "Thumbs.db", "._a.jpg", "notes.txt"):
        (folder / name).write_bytes(b"\0\1")
    for name in ("@eaDir/a.jpg", ".thumbnails/a.png", "site/wordpix-pictures/0.jpg"):
        save(folder / name)
    (folder / "Alpes" / "loop").symlink_to(folder)
    assert {p.name: p.group for p in read_folder(folder).pictures} == {
        "a.jpg": "",
        "Alpes/été 1.JPG": "Alpes",
    }


def test_a_stamp_changes_with_its_file_only(folder):
    before = [picture.stamp for picture in read_folder(folder).pictures]
    save(folder / "a.jpg", xmp=xmp("sky"))
    after = [picture.stamp for picture in read_folder(folder).pictures]
    assert [old == new for old, new in zip(before, after, strict=True)] == [True, False]


def test_masks_follow_a_rotated_picture_and_captions_give_nouns(tmp_path):
    (exif := Image.Exif())[0x0112] = 6
    save(tmp_path / "a.jpg", exif=exif)
    save(tmp_path / "b.jpg")
    stored = np.ones((16, 24), np.uint8)
    stored[:, 12:] = 2
    (masks := tmp_path / "masks").mkdir()
    Image.fromarray(stored).save(masks / "a.png")
    (masks / "words.txt").write_bytes("\ufeffSky\r\nPolar bear\r\n\r\n".encode())
    file = table(tmp_path, "image,caption\na.jpg,Two dogs, a red ball\na.jpg,A dog on the grass\n")
    block = {"path": str(tmp_path), "keywords": str(file), "masks": str(masks), "captions": "nouns"}
    album = open_collection(Definition(reader="folder", **block))
    a, b = album.pictures
    assert album.mask_words == ("sky", "polar bear") and a.words == ("ball", "dog", "grass")
    assert np.array_equal(a.load_mask(), np.rot90(stored, -1)) and b.load_mask is None
    (masks / "words.txt").write_text("sky\n")
    with pytest.raises(InputError, match="has label 2, but words.txt names only 1"):
        read_folder(tmp_path, masks=masks).pictures[0].load_mask()
