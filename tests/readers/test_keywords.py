"""Keywords are neither lost nor garbled, wherever and however a program stored them."""

import zlib
from itertools import permutations

import pytest
from PIL import Image, PngImagePlugin
from readers.test_folder import iptc, packet, records, save, table, words, xmp

from wordpix.errors import InputError
from wordpix.readers.text import read_text

STORES = {
    "xmp": lambda keywords: {"xmp": xmp(*keywords)},
    "iptc": lambda keywords: {"extra": iptc(*map(str.encode, keywords))},
}


def archive(folder, *pictures, store="xmp"):
    for i, keywords in enumerate(pictures):
        save(folder / f"{i:02}.jpg", **STORES[store](keywords))
    return list(words(folder).values())


def windows_tags(text):
    exif = Image.Exif()
    exif[0x9C9E] = text.encode("utf-16-le")
    return exif


@pytest.mark.parametrize("store", STORES)
@pytest.mark.parametrize(
    "spell", [", ".join, ",".join, "，".join, "; ".join, str, lambda ws: "#" + " #".join(ws)]
)
def test_a_whole_list_in_one_keyword_is_split(tmp_path, store, spell):
    lists = [("boat", "sea", "sky"), ("hill", "sky")]
    assert archive(tmp_path, *([spell(list(keywords))] for keywords in lists), store=store) == lists


def test_names_with_commas_stay_whole_beside_lists(tmp_path):
    pictures = [
        ["sky, sea, boat"],
        ["sky, sea", "Ann"],
        ["Paris, France", "sky"],
        ["Paris, France"],
        ["Li, Bo"],
    ]
    assert archive(tmp_path, *pictures) == [
        ("boat", "sea", "sky"),
        ("ann", "sea", "sky"),
        ("paris, france", "sky"),
        ("paris, france",),
        ("li, bo",),
    ]


def test_lists_with_only_spaces_are_refused_but_phrases_are_not(tmp_path):
    phrases = [
        f"{kind} {animal}"
        for kind in ("brown", "grey", "white", "black")
        for animal in ("bear", "wolf", "fox")
    ]
    assert archive(tmp_path, *([phrase] for phrase in phrases)) == [(phrase,) for phrase in phrases]
    with pytest.raises(InputError, match="00.jpg: 'sky sea' could be one keyword or several"):
        archive(tmp_path, *([" ".join(pair)] for pair in permutations(["sky", "sea", "boat", "pier"], 2)))


@pytest.mark.parametrize("field", ["MicrosoftPhoto:LastKeywordXMP", "digiKam:TagsList", None])
def test_a_nested_tag_is_read_as_its_last_level(tmp_path, caplog, field):
    tags = ["Nature/Birds/heron", "lake"]
    inside = {"xmp": packet({"dc:subject": tags, field: tags}), "extra": iptc(*map(str.encode, tags))}
    save(tmp_path / "a.jpg", exif=windows_tags(";".join(tags)), **inside if field else {})
    save(tmp_path / "b.jpg", xmp=xmp("24/7", "AC/DC"))
    assert words(tmp_path) == {"a.jpg": ("heron", "lake"), "b.jpg": ("24/7", "ac/dc")}
    assert not caplog.messages


@pytest.mark.parametrize("separator", ["|", "\n", ";"])
def test_a_comma_is_part_of_a_keyword_where_another_mark_separates_them(tmp_path, separator):
    save(tmp_path / "a.jpg")
    cell = separator.join(["sky", "Paris, France"])
    assert words(tmp_path, table(tmp_path, f'file,keywords\na.jpg,"{cell}"')) == {
        "a.jpg": ("paris, france", "sky")
    }


@pytest.mark.parametrize(
    ("encoding", "word"), [("cp1252", "© hütte"), ("cp1251", "москва"), ("shift_jis", "東京")]
)
def test_utf8_is_read_whatever_other_encoding_is_named(tmp_path, encoding, word):
    save(tmp_path / "new.jpg", extra=iptc(word.encode()))
    save(tmp_path / "old.jpg", extra=iptc(word.encode(encoding)))
    expected = {"new.jpg": (word,), "old.jpg": (word,)}
    assert words(tmp_path, encoding=encoding) == expected
    for saved_as in ("utf-8", "utf-8-sig", "utf-16", encoding):
        file = table(tmp_path, f"file,keywords\r\nnew,{word}\r\nold,{word}", saved_as)
        assert words(tmp_path, file, encoding=encoding) == expected


def test_both_encodings_in_one_record_or_table(tmp_path):
    save(tmp_path / "a.jpg", extra=iptc("hütte".encode(), "été".encode("cp1252")))
    (tmp_path / "t.csv").write_bytes("file,keyword\na,hütte\n".encode() + "a,été".encode("cp1252"))
    for keywords in (None, tmp_path / "t.csv"):
        assert words(tmp_path, keywords, encoding="cp1252") == {"a.jpg": ("hütte", "été")}


@pytest.mark.parametrize("encoding", ["gbk", "utf-16-le", "iso2022_jp"])
def test_text_that_could_pass_for_utf8_keeps_its_named_encoding(tmp_path, encoding):
    text = "\n".join(["山", "通", "海"])  # 通 in GBK is valid UTF-8, and so is all of ISO-2022
    assert read_text(table(tmp_path, text, encoding), encoding) == text


@pytest.mark.parametrize("start", [b"PK\3\4", b"\xd0\xcf\x11\xe0\xa1\xb1"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_workbook_is_named_as_one(tmp_path, start, encoding):
    (tmp_path / "keywords.xls").write_bytes(start + bytes(range(256)))
    with pytest.raises(InputError, match="is a workbook.*CSV"):
        read_text(tmp_path / "keywords.xls", encoding)


@pytest.mark.parametrize(
    ("mark", "content"),
    [
        (bytes.fromhex("be7acfcb97a942e89c71999491e3afac"), xmp("sky")),
        (bytes.fromhex("33c7a4d2b81d4723a0baf1a3e097ad38"), records(b"sky")),
        (b"JpgTiffExif->JP2", windows_tags("sky").tobytes()[6:]),
    ],
    ids=["xmp", "iptc", "exif"],
)
def test_keywords_in_jpeg_2000(tmp_path, mark, content):
    file = save(tmp_path / "a.jp2")
    file.write_bytes(file.read_bytes() + (len(content) + 24).to_bytes(4) + b"uuid" + mark + content)
    assert words(tmp_path) == {"a.jp2": ("sky",)}


def test_xmp_after_the_pixels_of_a_png_with_exif(tmp_path):
    png = save(tmp_path / "a.png", exif=windows_tags("")).read_bytes()
    chunk = b"iTXtXML:com.adobe.xmp\0\0\0\0\0" + xmp("sky")
    chunk = (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)
    (tmp_path / "a.png").write_bytes(png[:-12] + chunk + png[-12:])
    assert words(tmp_path) == {"a.png": ("sky",)}


def test_utf8_in_a_pngs_latin1_field(tmp_path):
    text = PngImagePlugin.PngInfo()
    text.add(b"tEXt", "Keywords\0hütte, été".encode())
    save(tmp_path / "a.png", pnginfo=text)
    assert words(tmp_path) == {"a.png": ("hütte", "été")}


def test_keywords_in_the_extended_xmp_of_a_jpeg(tmp_path):
    more = xmp("sky")
    segments = b""
    for at in (0, 200):
        part = b"http://ns.adobe.com/xmp/extension/\0" + b"A" * 32 + len(more).to_bytes(4) + at.to_bytes(4)
        part += more[at:] if at else more[:200]
        segments += b"\xff\xe1" + (len(part) + 2).to_bytes(2) + part
    save(tmp_path / "a.jpg", xmp=packet({"xmp:Rating": "3"}), extra=segments)
    assert words(tmp_path) == {"a.jpg": ("sky",)}


@pytest.mark.parametrize("name", ["a.CR2.xmp", "a.nef.XMP", "a.xmp"])
def test_a_raw_files_sidecar_serves_an_export_that_has_no_keywords(tmp_path, name):
    save(tmp_path / "a.JPG")
    save(tmp_path / "a.tif", tiffinfo={700: xmp("own")})
    (tmp_path / name).write_bytes(xmp("heron"))
    assert words(tmp_path) == {"a.JPG": ("heron",), "a.tif": ("own",)}


def test_a_sidecar_that_names_another_extension_serves_only_once_that_picture_is_gone(tmp_path):
    save(tmp_path / "a.jpg")
    original = save(tmp_path / "a.tif")
    (tmp_path / "a.xmp").write_bytes(
        packet({"dc:subject": ["heron"], "photoshop:SidecarForExtension": "TIF"})
    )
    assert words(tmp_path) == {"a.jpg": (), "a.tif": ("heron",)}
    original.unlink()
    assert words(tmp_path) == {"a.jpg": ("heron",)}
