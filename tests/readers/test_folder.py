"""Keyword tables, embedded keywords and masks, as people really have them."""

import hashlib
import io
import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, PngImagePlugin

from wordpix.archive.files import write_keywords
from wordpix.collections.definition import Definition
from wordpix.collections.reading import open_collection
from wordpix.errors import InputError
from wordpix.readers.folder import read_folder
from wordpix.readers.keyword_cells import clean_keywords
from wordpix.readers.keyword_table import read_keywords
from wordpix.readers.xmp import NAMESPACES, RDF

ITEM = "<rdf:li>{}</rdf:li>"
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


def packet(fields, attributes=""):
    """From lists, or single values, by field."""
    spaces = " ".join(
        f'xmlns:{prefix}="{address}"' for prefix, address in (NAMESPACES | {"rdf": RDF}).items()
    )
    listed = {
        field: value if isinstance(value, str) else f"<rdf:Bag>{''.join(map(ITEM.format, value))}</rdf:Bag>"
        for field, value in fields.items()
    }
    body = "".join(f"<{field}>{value}</{field}>" for field, value in listed.items())
    return (
        f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF {spaces}><rdf:Description rdf:about="" {attributes}>'
        f'{body}</rdf:Description></rdf:RDF></x:xmpmeta>\n<?xpacket end="w"?>'
    ).encode()


def records(*keywords, number=25):
    return b"".join(bytes([0x1C, 2, number]) + len(word).to_bytes(2) + word for word in keywords)


def iptc(*keywords, more=b"", digest_of=None):
    """A JPEG's APP13 segment."""
    resources = {b"\4\4": records(*keywords) + more}
    resources |= {b"\4\x25": hashlib.md5(digest_of).digest()} if digest_of else {}
    block = b"Photoshop 3.0\0" + b"".join(
        b"8BIM" + code + b"\0\0" + len(data).to_bytes(4) + data + b"\0" * (len(data) % 2)
        for code, data in resources.items()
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
        pytest.param("file,keywords\na.jpg," + "sky;" * 50_000, "line 2: a cell is too long", id="cell"),
        pytest.param(
            "file,keywords," + "x" * 200_000 + "\na.jpg,sky", "line 1: a cell is too long", id="header"
        ),
        pytest.param("file,keywords\na.jpg," + "sky " * 500, "line 2: a keyword of 1,999", id="keyword"),
        pytest.param("file,keywords\n" + "a/" * 9000 + ",sky", "line 2: 18,000 characters", id="path"),
        ("file,keywords\na.jpg,\"['sky', ...]\"", "line 2.*looks like a list"),
        ("file,keywords\na.jpg,[{'name': 'sky'}]", "line 2.*looks like a list"),
        ("file,caption,flagged\na.jpg,A bear,1", "no header row"),
        ("SourceFile,Rating,Orientation\na.jpg,1,1", "no header row"),
        ("file,sky,sea\na.jpg,0.3,0.9", "give each word a column that holds only 1, 0 or -1"),
        ("\0".join("file,keywords\na.jpg,sky"), "utf-16"),
        ("file,tags\na.jpg,sky sea\nété 1,sea boat", "line 2: 'sky sea' could be one"),
        ('file,tags\na.jpg,sky|sea\nété 1,"Paris, France"', "line 3: 'Paris, France' could be one"),
        ("file,tags\na.jpg,sky\nété 1,nan", "line 3: 'nan' could be a keyword or an empty cell"),
        ("file,Tag 1,Tag 2\na.jpg,sky,NA\nété 1,sea,NA", "line 2: 'NA' could be a keyword"),
        ("file,sky,sea,sun\na.jpg,1,0,1\nb.jpg,0,?,0\nc.jpg,1,1,0", "line 3: '.' is not 1, 0 or -1"),
        ("PK\3\4\0\0xl/workbook.xml", "is a workbook.*save it as CSV"),
        ("file,keywords\nb.jpg,sky", "line 2: b.jpg is missing"),
        ("file,keywords\nPyrénées/été 1.JPG,sky", "is missing"),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause(folder, text, cause):
    with pytest.raises(InputError, match=cause):
        read_folder(folder, table(folder, text))


LISTS = {"a.jpg": ("polar bear", "sky"), "b.jpg": ("l'été",), "c.jpg": ()}


@pytest.fixture
def three(tmp_path):
    for name in LISTS:
        save(tmp_path / "photos" / name)
    return tmp_path / "photos"


def quoted(cell):
    return '"' + cell.replace('"', '""') + '"'


@pytest.mark.parametrize(
    "cells",
    [
        *([str(form(words)) for words in LISTS.values()] for form in (list, tuple, set, np.array)),
        [repr(np.array(words, object)) for words in LISTS.values()],
        [str(list(np.array(words))) for words in LISTS.values()],
        ['["polar bear","sky"]', '["l\'\\u00e9t\\u00e9"]', "null"],
        ['c("polar bear", "sky")', "l'été", "character(0)"],
        ["[polar bear, sky]", "[l'été]", "nan"],
        ['{"polar bear",sky}', "{l'été}", "{}"],
        ['sky "polar bear"', "l'été", "<NA>"],
        ['sky, "polar bear"', "l'été", "#N/A"],
        ["sky;darktable|format|jpg;polar bear", '="l\'été"', ""],
    ],
)
def test_lists_as_programs_print_them(three, cells):
    rows = "".join(f"{i},{name},{quoted(cells[i])}\n" for i, name in enumerate(LISTS))
    assert words(three, table(three, ",file,keywords\n" + rows)) == LISTS


def test_brackets_and_hashes_are_lists_only_where_the_table_bears_it_out(three):
    found = words(three, table(three, "file,tags\na.jpg,#sky #sea\nb.jpg,#1"))
    assert found == {"a.jpg": ("sea", "sky"), "b.jpg": ("1",), "c.jpg": ()}
    found = words(three, table(three, "file,tags\na.jpg,[untitled]\nb.jpg,#1\nc.jpg,sky"))
    assert found == {"a.jpg": ("[untitled]",), "b.jpg": ("#1",), "c.jpg": ("sky",)}


@pytest.mark.parametrize(
    "text",
    [
        "file,polar bear,sky,l'été\na.jpg,1,1,-1\nb.jpg,-1,-1,1\nc.jpg,-1,-1,-1",
        "Photographs, 2020\n\nid;image;polar bear;year;sky;l'été\n0;a;x;2020;X;\n1;b;;2021;;x\n2;c;;2021;;",
        "Unnamed: 0,image,polar bear,sky,l'été,label,path\n0,a,1.0,1.0,0.0,0,0\n1,b,0.0,0.0,1.0,0,0",
        pd.DataFrame(
            {f"tag_{w}": {n: w in ws for n, ws in LISTS.items()} for w in sum(LISTS.values(), ())}
        ).to_csv(),
        pd.Series({name: ";".join(ws) for name, ws in LISTS.items()}, name="keywords").to_csv(),
        "file,polar bear,sky,l'été\nc,,,\na,1.000e+00,１,0.000e+00\nb,(1),n/a,+1\nTotal,1,1,2",
        "ImageID,LabelName,Confidence\na,sky,1\na,polar bear,1\nb,l'été,1\nb,sky,0\nc,sky,-1",
        'SourceFile,Keywords,Subject,Label\nphotos/a.jpg,sky,"sky, polar bear",Red\n'
        "./b.jpg,l'été,-,\nc.jpg,-,-,",
        "SourceFile,XMP-lr:HierarchicalSubject,XMP:Subject,EXIF:XPKeywords\n"
        'a.jpg,"Animals|polar bear, darktable|changed","changed, darktable, sky",\nb.jpg,,,l\'été\n'
        "#recycle/c.jpg,,deleted,\nc.jpg,,,\nc.CR2,,raw,\nc.jpg.xmp,,sidecar,",
        "file,keywords,tags\na.jpg,sky,polar bear\nfile,keywords,tags\nb.jpg,,l'été",
        "url,tags\nfile:///C:/My%20Photos/%61.jpg,sky;polar bear\nhttps://example.org/b.jpg?size=2,l'été",
        "file,tags\nPosixPath('/home/ann/a.jpg'),sky;polar bear\nb.NEF,l'été",
    ],
)
def test_layouts_and_file_names_of_other_programs(three, text):
    assert words(three, table(three, text)) == LISTS


def test_a_column_for_each_of_many_numbered_words(three, caplog):
    header = ",".join(f"label{i}" for i in range(2000))
    file = table(three, f"file,{header}\na.jpg,1,{'0,' * 1998}1\nb.jpg,0,1{',0' * 1998}")
    assert words(three, file) == {"a.jpg": ("label0", "label1999"), "b.jpg": ("label1",), "c.jpg": ()}
    assert "read 2,000 columns as a word each" in caplog.text


def test_a_column_that_is_not_read_is_named(three, caplog):
    assert words(three, table(three, "file,keywords,label\na.jpg,sky,Red"))["a.jpg"] == ("sky",)
    assert "not from 'label'" in caplog.text


def test_names_that_became_numbers_or_need_their_folder(tmp_path):
    for name in ("007.jpg", "12.jpg", "2019/x.jpg", "2020/x.jpg"):
        save(tmp_path / name)
    text = "FileName,Directory,Keywords\n7,,a\n12.0,,b\nx.jpg,D:\\2019,c\nx.jpg,D:\\2020,d"
    assert list(words(tmp_path, table(tmp_path, text)).values()) == [("a",), ("b",), ("c",), ("d",)]


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman"])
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
@given(
    st.lists(st.lists(st.text("ab é,;\"'=-@\t\n|[]{}#()", max_size=5), max_size=3), min_size=1, max_size=3)
)
def test_what_inspect_writes_reads_back(tmp_path_factory, lists):
    written = {f"={i}, 'x'.jpg": clean_keywords(keywords) for i, keywords in enumerate(lists)}
    write_keywords(text := io.StringIO(), written)
    rows = read_keywords(table(tmp_path_factory.getbasetemp(), text.getvalue()))
    assert {row.file: tuple(row.cells) for row in rows} == written


@pytest.mark.parametrize("suffix", [".jpg", ".webp", ".heic", ".avif", ".png", ".tif"])
def test_embedded_xmp(tmp_path, suffix):
    packet = xmp("Rhône-Alpes", "Paris, France", "R&amp;D", "001")
    (chunks := PngImagePlugin.PngInfo()).add_itxt("XML:com.adobe.xmp", packet.decode())
    options = {".png": {"pnginfo": chunks}, ".tif": {"tiffinfo": {700: packet}}}.get(suffix, {"xmp": packet})
    save(tmp_path / f"a{suffix}", **options)
    assert words(tmp_path) == {f"a{suffix}": ("001", "paris, france", "r&d", "rhône-alpes")}


def test_each_place_outranks_the_next_and_a_disagreement_is_named(tmp_path, caplog):
    (exif := Image.Exif())[0x9C9E] = "windows".encode("utf-16-le")
    inside = {}
    for word, more in [
        ("windows", {"exif": exif}),
        ("144", {"extra": iptc(b"144")}),
        ("xmp", {"xmp": xmp("xmp")}),
    ]:
        save(tmp_path / "a.jpg", **(inside := inside | more))
        assert words(tmp_path) == {"a.jpg": (word,)}
    for name, keywords in [("a.XMP", ("lightroom",)), ("a.jpg.xmp", ("digikam",)), ("a.jpg.xmp", ())]:
        (tmp_path / name).write_bytes(xmp(*keywords))
        assert words(tmp_path) == {"a.jpg": keywords}
    assert len(caplog.messages) == 5 and "a.jpg.xmp is read and a.XMP is not" in caplog.messages[-1]


@pytest.mark.parametrize(
    ("sidecar", "expected"),
    [
        ({"dc:subject": ["sky"], "xmp:MetadataDate": "2021-01-01T00:00:00+01:00"}, "sky"),
        ({"dc:subject": ["sky"], "xmp:MetadataDate": "2019-01-01T00:00:00"}, "boat"),
        ({"dc:subject": ["sky"], "photoshop:SidecarForExtension": "CR2"}, "boat"),
        ({"xmp:Rating": "3"}, "boat"),
        ({"dc:subject": ["darktable|format|jpg"]}, "boat"),
    ],
)
def test_a_sidecar_yields_if_it_is_older_silent_or_another_files(tmp_path, sidecar, expected):
    save(tmp_path / "a.jpg", xmp=packet({"dc:subject": ["boat"]}, 'xmp:MetadataDate="2020-06-01T12:00:00Z"'))
    (tmp_path / "a.xmp").write_bytes(packet(sidecar))
    assert words(tmp_path) == {"a.jpg": (expected,)}


def test_iptc_that_was_edited_after_the_xmp_wins(tmp_path):
    for name, when_written in {"edited.jpg": b"sky", "same.jpg": b"sea"}.items():
        save(tmp_path / name, xmp=xmp("sky"), extra=iptc(b"sea", digest_of=records(when_written)))
    assert words(tmp_path) == {"edited.jpg": ("sea",), "same.jpg": ("sky",)}


@pytest.mark.parametrize(
    "fields",
    [
        {"digiKam:TagsList": ["Nature/Birds/heron", "lake", "_Digikam_Internal_Tags_/Color Label None"]},
        {"dc:subject": [], "lr:hierarchicalSubject": ["Nature|Birds|heron", "lake"]},
        {"dc:subject": ["lake"], "lr:hierarchicalSubject": ["Birds|heron"], "pdf:Keywords": "stale"},
        {"dc:subject": ["heron", "lake", "darktable|changed"]},
        {
            "dc:subject": ["darktable", "format", "heron", "jpg", "lake"],
            "lr:hierarchicalSubject": ["darktable|format|jpg", "darktable|style|lake", "heron", "lake"],
        },
        {"MicrosoftPhoto:LastKeywordXMP": ["Birds/heron", "lake"]},
        {"mediapro:CatalogSets": ["Birds|heron", "lake"]},
        {"pdf:Keywords": "heron, lake"},
        {
            "acdsee:categories": '&lt;Category Assigned="0">Birds'
            '&lt;Category Assigned="1">heron&lt;/Category>'
            '&lt;/Category>&lt;Category Assigned="1">lake&lt;/Category>'
        },
        {"dc:subject": ["heron", "lake"], "xmp:Pantry": ["<dc:subject>a placed picture's</dc:subject>"]},
    ],
)
def test_where_programs_keep_keywords(tmp_path, fields):
    save(tmp_path / "a.jpg", xmp=packet(fields))
    assert words(tmp_path) == {"a.jpg": ("heron", "lake")}


def test_keywords_in_png_gif_and_tiff(tmp_path):
    for kind, content in {"xmp": xmp("sky"), "iptc": records(b"sky")}.items():
        text = PngImagePlugin.PngInfo()
        text.add_text(f"Raw profile type {kind}", f"\n{kind}\n {len(content)}\n{content.hex()}\n", zip=True)
        save(tmp_path / f"{kind}.png", pnginfo=text)
    save(tmp_path / "a.tif", tiffinfo={33723: records(b"sky") + b"\xff\xffjunk"})
    extension = b"!\xff\x0bXMP DataXMP" + xmp("sky") + bytes([1, *range(255, -1, -1), 0])
    (tmp_path / "a.gif").write_bytes(save(tmp_path / "a.gif").read_bytes()[:-1] + extension + b";")
    assert list(words(tmp_path).values()) == [("sky",)] * 4


@pytest.mark.parametrize(
    "dirty",
    [
        lambda clean: clean.replace(b"\n", b"\0" * 40),
        lambda clean: b"\0\n" + clean + b"\0\0\n",
        lambda clean: clean + clean[-70:],
        lambda clean: clean + xmp("older"),
        lambda clean: clean.replace(b"Ann", b"Ann & Bo \xa9\x0b&#x0;").replace(b"sky", b"sky\0"),
        lambda clean: clean.decode().encode("utf-16"),
    ],
)
def test_harmless_dirt_in_xmp(tmp_path, dirty):
    content = dirty(packet({"dc:creator": ["Ann"], "dc:subject": ["sky", "Rhône"]}))
    save(tmp_path / "a.jpg", xmp=content)
    save(tmp_path / "b.jpg")
    (tmp_path / "b.xmp").write_bytes(content)
    assert list(words(tmp_path).values()) == [("rhône", "sky")] * 2


def test_windows_tags(tmp_path):
    (exif := Image.Exif())[0x9C9E] = "Été;polar bear\0".encode("utf-16-le")
    save(tmp_path / "a.jpg", exif=exif)
    assert words(tmp_path) == {"a.jpg": ("polar bear", "été")}


def test_legacy_iptc_needs_its_encoding(tmp_path):
    save(tmp_path / "a.jpg", extra=iptc("Rhône".encode("cp1252")))
    with pytest.raises(InputError, match="a.jpg.*--encoding"):
        read_folder(tmp_path)
    assert words(tmp_path, encoding="cp1252") == {"a.jpg": ("rhône",)}


@pytest.mark.parametrize(
    "content",
    [xmp("sky")[:-20], xmp("sky").replace(b"y<", b"\xff<"), b'<!DOCTYPE x [<!ENTITY e "sky">]>' + xmp("&e;")],
)
def test_a_damaged_sidecar_is_named_and_costs_only_its_own_words(tmp_path, content):
    save(tmp_path / "a.jpg", xmp=xmp("sea"))
    (tmp_path / "a.xmp").write_bytes(content)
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


def test_nothing_is_passed_over_without_a_count(tmp_path, caplog):
    bins = ["#recycle", "a/@Recycle/old", "$Recycle.Bin", ".Trash-1000", "Ann Previews.lrdata/0", "#snapshot"]
    own = ["Ann.photoslibrary/originals", "Trash", "recycling"]
    for name in (*bins, *own, "Ann.photoslibrary/resources/derivatives"):
        save(tmp_path / name / "a.jpg")
    for name in ("b.CR2", "c.dng", "d.jxl", "e.mov", "f", ".g.jpg", "Thumbs.db", "b.xmp"):
        (tmp_path / name).touch()
    assert list(words(tmp_path)) == [f"{name}/a.jpg" for name in own]
    raw, other, folders = caplog.messages
    assert "2 raw files (b.CR2, c.dng)" in raw and "4 files" in other and ".jxl: 1" in other
    assert "7 files in 7" in folders and "a/@Recycle" in folders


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
