"""A collection's own corpus, regions, features, groups and parts."""

import re
import sys
from pathlib import Path
from uuid import uuid4

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from ruamel.yaml import YAML
from skimage.segmentation import slic

from wordpix import Corpus, InputError, describe
from wordpix.collections.definition import Definition
from wordpix.collections.reading import (
    open_collection,
    own_code,
    own_files,
    read_collection,
)
from wordpix.collections.scenes import scene_album
from wordpix.vision.extraction import picture_regions
from wordpix.vision.settings import RegionSettings

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
SIZE = RegionSettings(features=["size"])


@pytest.fixture
def photos(tmp_path, monkeypatch):
    """Writes these pictures beside a params.yaml, and returns their definition."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "params.yaml").touch()

    def write(*names, **options):
        for name in names:
            (file := tmp_path / "photos" / name).parent.mkdir(parents=True, exist_ok=True)
            Image.new("RGB", (10, 4), (40, 0, 0)).save(file)
        (tmp_path / "k.csv").write_text("file,keywords\n" + "".join(f"{name},sky\n" for name in names))
        return Definition.checked(
            {"reader": "folder", "path": "photos", "keywords": "k.csv"} | options, "block"
        )

    return write


def module(tmp_path, code, name=None):
    name = name or f"mine_{uuid4().hex}"
    (tmp_path / f"{name}.py").write_text(f"import numpy as np\n{code}\n")
    return name


def arranged(definition):
    return {picture.name: (picture.part, picture.group) for picture in open_collection(definition).pictures}


def test_the_corpus_reader_takes_what_save_wrote(tmp_path):
    definition = Definition(reader="corpus", path=str(file := tmp_path / "own.npz"), protocol={"seed": 1})
    assert own_files(definition) == []
    Corpus.from_lists([[[0.5]], [[1.5]]], [["a"], ["b"]], parts=["train", "heldout"]).save(file)
    corpus = read_collection(definition, SIZE)
    assert corpus.blobs.tolist() == [[0.5], [1.5]] and corpus.parts.tolist() == ["train", "heldout"]
    assert own_files(definition) == [file] and own_code(definition, RegionSettings(segment="a:b")) == []
    for extras, cause in (({"parts": ["val"]}, "the part 'val'"), ({"samples": [0]}, "samples but no parts")):
        Corpus.from_lists([[0]], [["a"]], **extras).save(file)
        with pytest.raises(InputError, match=cause):
            read_collection(definition, SIZE)
    np.savez(file, blobs=[1])
    with pytest.raises(InputError, match="not a wordpix corpus"):
        read_collection(definition, SIZE)


def test_published_collections_have_no_own_files():
    assert [own_files(Definition(reader=name)) for name in ("scenes", "corel5k", "saiapr")] == [[]] * 3


def test_own_functions_make_the_blobs_and_an_edit_is_not_served_from_the_store(photos, tmp_path):
    definition, name = photos("a.png"), None
    for edge in (3, 2):
        code = f"def cut(rgb): return 7 + 5 * (np.indices(rgb.shape[:2])[1] >= {edge}){' + 0' * edge}\n"
        code += (
            "def left(rgb, labels): return [np.argwhere(labels == i)[0, 1] for i in range(labels.max() + 1)]"
        )
        name = module(tmp_path, code, name)
        settings = RegionSettings(segment=f"{name}:cut", features=[f"{name}:left", "size"])
        corpus = read_collection(definition, settings, tmp_path / "store")
        assert_allclose(corpus.blobs, [[1 - edge / 10, edge], [edge / 10, 0]], rtol=1e-6)
        _, labels = picture_regions(open_collection(definition).pictures[0], settings)
        assert labels[0].tolist() == [1] * edge + [0] * (10 - edge)
    assert own_code(definition, settings) == [f"{name}:cut", f"{name}:left"]


@pytest.mark.parametrize(
    ("returned", "setting", "cause"),
    [
        ("np.zeros((2, 2), int)", "segment", r"a.png: \w+:f must give \(4, 10\) integers"),
        ("np.zeros((4, 10))", "segment", "float64"),
        ("None", "segment", "must give"),
        ("[1.0]", "features", "a row for each of 10 regions"),
        ("np.full(10, np.nan)", "features", "NaN or infinity for region 0"),
        ("[[1]] * 9 + [[1, 2]]", "features", "all of one length"),
    ],
)
def test_what_an_own_function_returns_is_checked(photos, tmp_path, returned, setting, cause):
    address = module(tmp_path, f"def f(*given): return {returned}") + ":f"
    settings = RegionSettings(**{setting: address if setting == "segment" else [address]})
    with pytest.raises(InputError, match=cause):
        read_collection(photos("a.png"), settings)


@pytest.mark.parametrize("form", ["16 bits", "colour", "npy"])
def test_label_images_are_the_regions(photos, tmp_path, form):
    (tmp_path / "photos/cuts").mkdir(parents=True)
    definition = photos("a.png", label_images="cuts")
    for row, sizes in (([0] * 2 + [700] * 5 + [3] * 3, [0.5, 0.3, 0.2]), ([0] * 9 + [1], [0.9, 0.1])):
        labels = np.array([row] * 4, np.uint16)
        if form == "npy":
            np.save(tmp_path / "photos/cuts/a.npy", labels)
        else:
            pixels = (
                np.dstack([labels >> 8, labels, 0 * labels]).astype(np.uint8) if form == "colour" else labels
            )
            Image.fromarray(pixels).save(tmp_path / "photos/cuts/a.png")
        assert_allclose(read_collection(definition, SIZE, tmp_path / "store").blobs[:, 0], sizes, rtol=1e-6)
    assert tmp_path / "photos/cuts" in own_files(definition)
    with pytest.warns(UserWarning, match="drops regions that cover 90%"):
        np.save(tmp_path / "photos/cuts/a.png.npy", np.arange(40).reshape(4, 10))
        (tmp_path / "photos/cuts/a.png").unlink(missing_ok=True)
        read_collection(definition, RegionSettings(keep=4))
    with pytest.raises(InputError, match="lacks the label images of 1 pictures, such as b.png"):
        open_collection(photos("b.png", label_images="cuts"))


def test_describe_keeps_eight_regions_or_all():
    rgb = scene_album(1).pictures[0].load()
    labels = slic(rgb, 40, start_label=0)
    every = describe(rgb, labels, keep=None)
    assert len(every) == labels.max() + 1 > 8 and every[:, 0].sum() == pytest.approx(1)
    assert_array_equal(every[:8], describe(rgb, labels))
    with pytest.raises(InputError, match="start_label=0"):
        describe(rgb, labels + 1)


@pytest.mark.parametrize(
    ("train", "heldout"),
    [("train2017", "val2017"), ("images/Training", "images/test_set"), ("train", "valid")],
)
def test_folders_of_a_split_are_parts_and_not_groups(photos, train, heldout):
    corpus = read_collection(photos(f"{train}/a.png", f"{heldout}/b.png"), SIZE)
    assert dict(zip(corpus.names, corpus.parts, strict=True)) == {
        f"{train}/a.png": "train",
        f"{heldout}/b.png": "heldout",
    }
    assert corpus.groups is None or len(set(corpus.groups)) == 1


def test_other_subfolders_are_groups_only_if_the_user_says_so(photos):
    names = "test drive/x_1.png", "train station/y_1.png"
    assert list(arranged(photos(*names)).values()) == [("", "")] * 2
    asked = arranged(photos(*names, groups="subfolders"))
    assert list(asked.values()) == [("", "test drive"), ("", "train station")]
    assert list(arranged(photos(*names, groups="none")).values()) == [("", "")] * 2
    assert list(arranged(photos(*names, groups=r"/(\w+)_")).values()) == [("", "x"), ("", "y")]
    with pytest.raises(InputError, match="does not match the picture train station"):
        arranged(photos(*names, groups="(drive)"))


@pytest.mark.parametrize(
    "line",
    [
        "/JPEGImages/{0}.png /SegmentationClassAug/{0}.png",
        "{0}.png\tmasks/c.png",
        '"{0}.png","masks/{0}.png"',
        "masks/{0}.bmp {0}.png",
        "image,label\n{0},3",
        "image;mask\n{0}.png;masks/{0}.png",
        "{0}",
    ],
)
def test_a_list_may_have_more_than_the_picture_on_a_line(photos, tmp_path, line):
    definition = photos("a 1.png", "b 1.png", "c.png", parts={"train": "a.txt", "heldout": "b.txt"})
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text(line.format(f"{name} 1"))
    assert arranged(definition) == {"a 1.png": ("train", ""), "b 1.png": ("heldout", "")}


def test_parts_may_be_folders_or_lists(photos, tmp_path):
    names = "old/alps/a.png", "old/coast/a.png", "new/alps/b.png", "new/c.png", "new/d.png"
    definition = photos(*names, parts={"train": "old", "heldout": ["list.txt"]}, groups="subfolders")
    (tmp_path / "list.txt").write_bytes(b"\xef\xbb\xbfB\r\n\r\nD:\\work\\new\\c.png\r\n")
    assert arranged(definition) == {
        "old/alps/a.png": ("train", "alps"),
        "old/coast/a.png": ("train", "coast"),
        "new/alps/b.png": ("heldout", "new/alps"),
        "new/c.png": ("heldout", "new"),
    }
    assert tmp_path / "list.txt" in own_files(definition)
    for line, cause in (
        ("a", "could be"),
        ("z", "line 1: z is missing"),
        ("coast/a", "in both"),
        ("", "has none"),
    ):
        (tmp_path / "list.txt").write_text(line)
        with pytest.raises(InputError, match=cause):
            arranged(definition)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"groups": "subfolder"}, "give subfolders, none"),
        ({"path": 2019}, "path: .* reads 2019 .* put it in quotes"),
        ({"rename": {747: "aeroplane"}}, "reads 747 .* put it in quotes"),
        ({"groups": "("}, "not a regular expression"),
        ({"parts": {"train": "a"}}, "both train and heldout"),
        ({"parts": {"train": "a", "val": "b"}}, "heldout"),
        ({"void": 255}, "need `masks`"),
        ({"masks": "m", "keywords_from": "masks", "keywords": "k"}, "takes the place"),
        ({"reader": "coco"}, "needs `annotations`"),
        ({"reader": "corpus", "label_images": "a"}, "does not use `label_images`"),
    ],
)
def test_a_faulty_block_is_named(options, cause):
    with pytest.raises(InputError, match=cause):
        Definition.checked({"reader": "folder", "path": "a"} | options, "block")


def examples(page, language):
    text = (Path(__file__).parents[2] / "docs" / page).read_text("utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def blocks(page):
    found = [YAML(typ="safe").load(text)["collections"] for text in examples(page, "yaml")]
    return {name: Definition.checked(block, page) for each in found for name, block in each.items()}


def test_the_manuals_examples_run(photos, tmp_path):
    exec(examples("data.md", "python")[0], {})
    assert read_collection(blocks("data.md")["own"], SIZE).blob_counts.tolist() == [2, 1]
    (tmp_path / "my_regions.py").write_text(examples("regions.md", "python")[1])
    definition = blocks("regions.md")["scenes-slic"].model_copy(update={"pictures": 2})
    corpus = read_collection(definition, RegionSettings(**definition.regions))
    assert corpus.blobs.shape[1] == 1 + 18 + 3 and corpus.areas.sum() == pytest.approx(2)
