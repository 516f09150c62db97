"""Masks and class lists as people have them."""

import numpy as np
import pytest
from commands import run
from PIL import Image

from wordpix import InputError
from wordpix.collections.definition import Definition
from wordpix.collections.reading import open_collection, own_files, read_collection
from wordpix.vision.settings import RegionSettings

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
BLACK, RED, GREEN, VOC_VOID = (0, 0, 0), (128, 0, 0), (0, 128, 0), (224, 224, 192)


def stripes(values, dtype=np.uint8):
    return Image.fromarray(np.array([values] * 6, dtype))


def with_palette(values, palette):
    image = stripes(values)
    image.putpalette(np.ravel(palette).tolist())
    return image


def folder(root, mask, classes=None, block=None):
    for name in ("photos", "masks"):
        (root / name).mkdir(exist_ok=True)
    if not (root / "photos/a.jpg").exists():
        Image.new("RGB", mask.size).save(root / "photos/a.jpg")
    mask.save(root / "masks/a.png")
    if classes is not None:
        (root / "masks/words.txt").write_text(classes)
    basis = {"reader": "folder", "path": str(root / "photos"), "masks": str(root / "masks")}
    return Definition.checked(basis | (block or {}), "block")


def named(definition):
    album = open_collection(definition)
    return [("", *album.mask_words)[number] for number in album.pictures[0].load_mask()[0]]


@pytest.mark.parametrize(
    ("mask", "classes"),
    [
        (stripes([0, 1, 2]), "sky\nsea\n"),
        (stripes([255, 1, 2]), "sky\nsea\n"),
        (stripes([65535, 1, 2], np.uint16), "sky\nsea\n"),
        (stripes([254, 1, 2]), "sky\nsea\n254 void\n"),
        (stripes([0, 1, 2]), '"Sky",,\n"Sea",,\n,,\n'),
        (stripes([0, 1, 2]).convert("RGB"), "sky\nsea\n"),
        (with_palette([0, 1, 2], [BLACK, GREEN, RED]), "sky\nsea\n"),
        *[
            (stripes([0, 1, 2]), f"{first}\nsky\nsea\n")
            for first in (
                "Background",
                "__background__",
                "_background_",
                "unlabeled",
                "__ignore__\n_background_",
            )
        ],
        (stripes([3, 1, 2]), "background\nsky\nsea\nvoid\n"),
        (stripes([255, 0, 1]), "0 sky\n1 sea\n"),
        (stripes([9, 7, 255]), "# classes\n255: sea\n\n7: sky\n9: ignore\n"),
        (stripes([0, 4, 5]), "name,id\nsky,4\nsea,5\n"),
        (stripes([BLACK, RED, GREEN]), "sky 128 0 0\nsea 0 128 0\n"),
        (stripes([VOC_VOID, RED, GREEN]), "128 0 0\tSky\n0 128 0\t\tSea\n"),
        (stripes([(9, 9, 9, 0), (*RED, 255), (*GREEN, 255)]), "sky #800000\nsea #008000\n"),
        (stripes([(9, 9, 9), RED, GREEN]), "name,r,g,b\nsea,0,128,0\nsky,128,0,0\nVoid,9,9,9\n"),
        (with_palette([0, 2, 1], [BLACK, GREEN, RED]), "sky: (128, 0, 0)\nsea: (0, 128, 0)\n"),
        (
            stripes([0, 1, 2]),
            "# label:color_rgb:parts:actions\nbackground:0,0,0::\nsky:128,0,0::\nsea:0,128,0::\n",
        ),
        (stripes([0, 90, 1]), "sky 90 90 90\nsea 1 1 1\n"),
        (stripes([BLACK, RED, GREEN]), "5,sky,128,0,0\n6,sea,0,128,0\n"),
        (stripes([BLACK, RED, GREEN]), "sky,128.0,0.0,0.0\nsea,0.0,128.0,0.0\n"),
        (stripes([0, 5, 6]), "5 128 0 0 sky\n6 0 128 0 sea\n"),
        (stripes([255, 1, 2]), "Class name\nsky\nsea\n"),
        (stripes([183, 157, 155]), "155: sea\n157: sky\n183: other\n"),
        (stripes([0, 1, 2]), '{\n\t"2": "sea",\n\t"1": "sky",\n\t"0": "background"\n}'),
        (stripes([0, 1, 2]), '["background", "sky", "sea"]'),
        (stripes([255, 0, 1]), '{"sea":1,"sky":0}'),
        (stripes([255, 0, 1]), '{"size": 3, "id2label": {"0": "sky", "1": "sea"}}'),
        (stripes([0, 7, 3]), '[{"id": 3, "name": "sea"}, {"id": 7, "name": "sky", "kind": "air"}]'),
        (stripes([0, 7, 3]), '{"sea": {"id": 3}, "sky": {"id": 7}}'),
        (stripes([BLACK, RED, GREEN]), '{"sky": [128, 0, 0], "sea": "#008000"}'),
    ],
)
def test_each_form_gives_the_same_words(tmp_path, mask, classes):
    assert named(folder(tmp_path, mask, classes)) == ["", "sky", "sea"]


@pytest.mark.parametrize(
    "words", [["route 66", "4 wheeler", "sky"], ["class 1", "class 2", "class 3"], list("123")]
)
def test_words_with_numbers_stay_words(tmp_path, words):
    assert named(folder(tmp_path, stripes([1, 2, 3]), "\n".join(words))) == words


@pytest.mark.parametrize(
    ("mask", "block", "words"),
    [
        (stripes([2, 1, 9]), {"classes": ["sky", "sea"], "void": [2, 9]}, ["", "sky", ""]),
        (stripes([0, 1, 9]), {"classes": {0: "sky", 1: "sky"}, "void": 9}, ["sky", "sky", ""]),
        (stripes([255, 15, 20]), {"classes": "voc"}, ["", "person", "tvmonitor"]),
        (stripes([VOC_VOID, (192, 128, 128), (0, 64, 128)]), {"classes": "voc"}, ["", "person", "tvmonitor"]),
        (stripes([1, 2, 3]), {"classes": list("abc"), "rename": {"A": "c", "b": "d"}}, ["c", "d", "c"]),
        (stripes([1, 2, 3]), {"classes": list("abc"), "rename": {"a": None, "c": ""}}, ["", "b", ""]),
        (stripes([0, 1, 1]), {"classes": ["sky", "sea"], "void": 0}, ["", "sky", "sky"]),
    ],
)
def test_the_block_may_state_the_classes(tmp_path, mask, block, words):
    assert named(folder(tmp_path, mask, block=block)) == words


@pytest.mark.parametrize(
    ("mask", "classes", "cause"),
    [
        (stripes([RED, GREEN]), "sky\nsea", "in colour, so each colour must be given its class.*sky 128 0 0"),
        (stripes([RED, (127, 1, 0)]), "sky 128 0 0", "the colour 127 1 0"),
        (stripes([1, 3]), "sky\nsea", "label 3, but .* names only 2: add the line `3 void`"),
        (stripes([1, 2]), "background\nsky", "line 1 is taken for label 0"),
        (stripes([1, 3]), "1 sky\n2 sea", "label 3, which"),
        (stripes([0, 255]), "sky", "write `255 sky`"),
        (stripes([0, 1]), "1 sky\n1 sea", "line 2: line 1 has that value"),
        (stripes([0, 1]), "1 sky\n2 sea\nsand", "line 3: give 'sand' a value"),
        (stripes([0, 1]), "sky 2\nsea 1", "put each value before its word"),
        (stripes([0, 1]), "sky\n\nsea", "line 2"),
        (stripes([0, 1]), "sky\nSky", "line 2"),
        (stripes([0, 1]), "background\n", "names no class"),
        (stripes([0, 1]), "name,b,g,r\nsky,0,0,128", "order red, green, blue"),
        (stripes([0, 1]), "sky,0,0,128,checked\nsea,0,9,9,checked", "line 1: expected a word with at most"),
        (stripes([0, 1]), "sky,n/a,0,128\nsea,0,9,9", "line 1: expected a word with at most"),
        (stripes([0, 1, 255]), "sky\nsea", "may start at 0 or at 1: the masks hold 0, and never 2"),
        (stripes([0, 1]), '["sky", "sea"]', "may start at 0"),
        (stripes([0, 1]), "sky 128 0 0\nsea 0 128 0", "may start at 0"),
        (stripes([0, 1]), '{"1": "sky", "1": "sea"}', "duplicate key"),
        (stripes([0, 1]), '[{"name": "sky", "id": 23, "trainId": 1}]', "class 1: expected a word with one"),
        (stripes([1, 2]), "id,name,kind\n1,sky,air\n2,sea,water", "line 2: .* not more columns"),
        (stripes([1, 2]), "Pixel Value,Class\n1,\n2,", "no words beside them"),
        (stripes([0, 1]), None, "words.txt is missing"),
    ],
)
def test_what_is_ambiguous_is_named(tmp_path, mask, classes, cause):
    with pytest.raises(InputError, match=cause):
        named(folder(tmp_path, mask, classes))


def test_inspect_takes_void_and_background_and_refuses_unlisted_colours(tmp_path):
    command = "inspect", tmp_path / "photos", "--masks", tmp_path / "masks"
    folder(tmp_path, stripes([255, 1, 2]), "background\nsky\nsea")
    assert run(*command).stdout == "file,keywords,mask\na.jpg,,unlabelled 33%; sky 33%; sea 33%\n"
    (tmp_path / "k.csv").write_text("file,keywords\na.jpg,ocean\n")
    assert "2 of the 2 mask words are no" in run(*command, "--keywords", tmp_path / "k.csv").stderr
    folder(tmp_path, stripes([BLACK, RED, GREEN]))
    assert "in colour" in run(*command, status=1).stderr


def test_a_list_beside_the_masks_is_watched_and_its_edit_is_not_served_from_the_store(tmp_path):
    definition = folder(tmp_path, stripes([1, 1, 1, 2]), block={"keywords_from": "masks"})
    for classes, shares in (("1 sky\n2 sea", [0.75, 0.25]), ("2 sky\n1 sea", [0.25, 0.75])):
        (tmp_path / "labelmap.txt").write_text(classes)
        corpus = read_collection(definition, RegionSettings(), tmp_path / "store")
        assert corpus.picture_truth.tolist() == [shares] and corpus.words_of(0) == ["sea", "sky"]
    assert own_files(definition) == [tmp_path / name for name in ("photos", "masks", "labelmap.txt")]


def test_one_mask_with_the_last_value_shows_where_the_list_starts(tmp_path):
    definition = folder(tmp_path, stripes([0, 1, 1]), "sky\nsea")
    Image.new("RGB", (3, 6)).save(tmp_path / "photos/z.jpg")
    stripes([2, 2, 2]).save(tmp_path / "masks/z.png")
    assert named(definition) == ["", "sky", "sky"]


def test_a_yaml_file_may_hold_the_list(tmp_path):
    (tmp_path / "data.yaml").write_text("path: x\nnames:\n  0: 007\n  1: no\n")
    assert named(folder(tmp_path, stripes([0, 1]), block={"classes": "../data.yaml"})) == ["007", "no"]


@pytest.mark.parametrize(
    ("picture", "mask"),
    [("a.jpg", "a_mask.png"), ("a.png", "a-Label.png"), ("a.jpg", "a.png"), ("a.png", "a.png.png")],
)
def test_masks_may_lie_beside_their_pictures(tmp_path, picture, mask):
    for part, values in (("train", [0, 1]), ("valid", [2, 2])):
        (tmp_path / part).mkdir()
        Image.new("RGB", (2, 6)).save(tmp_path / part / picture)
        stripes(values).save(tmp_path / part / mask)
        (tmp_path / part / "_classes.csv").write_text("Pixel Value, Class\n0, background\n1, sky\n2, sea")
    definition = Definition(reader="folder", path=str(tmp_path), masks=".", keywords_from="masks")
    found = [(p.name, p.words, p.part) for p in open_collection(definition).pictures]
    assert found == [(f"train/{picture}", ("sky",), "train"), (f"valid/{picture}", ("sea",), "heldout")]
    (tmp_path / "valid/_classes.csv").write_text("1, sea\n2, sky")
    with pytest.raises(InputError, match="differ: one class list"):
        open_collection(definition)


@pytest.mark.parametrize("suffix", ["png", "npy"])
@pytest.mark.parametrize(("turn", "stored"), [(2, np.fliplr), (3, np.flip), (6, np.rot90)])
def test_a_mask_that_fits_either_way_round_is_asked_about(tmp_path, suffix, turn, stored):
    shown, exif = np.array([[1, 1, 2], [1, 2, 2], [0, 0, 0]], np.uint8), Image.Exif()
    exif[274] = turn
    definition = folder(tmp_path, Image.fromarray(shown), "sky\nsea")
    Image.new("RGB", (3, 3)).save(tmp_path / "photos/a.jpg", exif=exif)
    for follow, mask in (("shown", shown), ("stored", stored(shown))):
        (tmp_path / "masks/a.png").unlink(missing_ok=True)
        file = tmp_path / f"masks/a.{suffix}"
        np.save(file, mask) if suffix == "npy" else Image.fromarray(mask).save(file)
        with pytest.raises(InputError, match="fits either way round.*masks_follow"):
            named(definition)
        assert named(definition.model_copy(update={"masks_follow": follow})) == ["sky", "sky", "sea"]
    if turn == 3:
        said = run("inspect", tmp_path / "photos", "--masks", tmp_path / "masks", "--masks-follow", "stored")
        assert "a.jpg,,sky 33%; sea 33%; unlabelled 33%" in said.stdout


def test_a_voc_folder_needs_no_converter(tmp_path):
    for name in ("JPEGImages", "SegmentationClass", "ImageSets/Segmentation"):
        (tmp_path / name).mkdir(parents=True)
    for name, value in (("2007_1", 12), ("2007_2", 8), ("2007_3", None)):
        Image.new("RGB", (3, 6)).save(tmp_path / f"JPEGImages/{name}.jpg")
        if value:
            with_palette([0, value, 255], [RED] * 256).save(tmp_path / f"SegmentationClass/{name}.png")
    (tmp_path / "ImageSets/Segmentation/train.txt").write_text("2007_2\n")
    (tmp_path / "ImageSets/Segmentation/val.txt").write_text("2007_1\n")
    definition = Definition(
        reader="folder",
        path=str(tmp_path / "JPEGImages"),
        masks="../SegmentationClass",
        classes="voc",
        keywords_from="masks",
        parts={
            "train": "../ImageSets/Segmentation/train.txt",
            "heldout": "../ImageSets/Segmentation/val.txt",
        },
    )
    found = [(p.name, p.words, p.part) for p in open_collection(definition).pictures]
    assert found == [("2007_1.jpg", ("dog",), "heldout"), ("2007_2.jpg", ("cat",), "train")]


@pytest.mark.parametrize(
    ("values", "keywords", "warning"),
    [
        ([1, 2, 3, 4], "sky;ocean;beach", "1 of the 4 words in the masks.*No keyword is sea, sand, rock"),
        ([1] * 9 + [2], "sea", "1 of the 2 words.*10% of the labelled area.*order of the class list"),
        ([0, 255], "sky", "the masks label no region"),
        ([1, 2], "", "no picture has a keyword: `keywords_from: masks`"),
    ],
)
def test_keywords_and_masks_that_barely_meet_get_a_warning(tmp_path, values, keywords, warning):
    (tmp_path / "k.csv").write_text(f"file,keywords\na.jpg,{keywords}\n")
    definition = folder(tmp_path, stripes(values), "sky\nsea\nsand\nrock", block={"keywords": "../k.csv"})
    with pytest.warns(UserWarning, match=warning):
        read_collection(definition, RegionSettings(parts=1))
    if "ocean" in keywords:
        mended = definition.model_copy(update={"rename": {"ocean": "sea", "beach": "sand"}})
        assert read_collection(mended, RegionSettings(parts=1)).words_of(0) == ["sand", "sea", "sky"]
