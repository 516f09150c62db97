"""`wordpix annotate --masks`, and what the folder reader makes of its files."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from commands import run
from numpy.testing import assert_array_equal
from PIL import Image
from PIL.PngImagePlugin import PngInfo
from vision.test_pictures import STORED, saved

import wordpix
from wordpix.archive.annotator import Annotator
from wordpix.archive.areas import spread
from wordpix.archive.cache import FeatureCache
from wordpix.archive.masks import MaskFolder, class_list
from wordpix.errors import InputError
from wordpix.readers.folder import picture_at, read_folder
from wordpix.vision.settings import RegionSettings


@pytest.fixture
def photos(scenes, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    for source, name in zip(sorted(scenes.glob("*/*.jpg"))[::40], ("a.jpg", "b.jpg"), strict=True):
        shutil.copy(source, folder / name)
    return folder


def read_back(photos, masks):
    """By picture, the word of each pixel."""
    album = read_folder(photos, masks=masks)
    return {p.name: np.array(["", *album.mask_words])[p.load_mask()] for p in album.pictures if p.load_mask}


def contents(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*.*")}


def test_every_pixel_has_its_regions_word_unless_that_is_refused(model, photos, tmp_path):
    annotator, picture = Annotator.load(model), read_folder(photos).pictures[0]
    table, labels = (
        annotator.model.predict_regions(annotator.read([picture])),
        wordpix.segment(picture.load()),
    )
    words, kept = np.array(annotator.model.vocabulary_)[table.argmax(axis=1)], labels < len(table)
    run("annotate", model, photos, "--masks", masks := tmp_path / "masks")
    assert set(contents(masks)) == {"a.png", "b.png", "words.txt"}
    found = read_back(photos, masks)["a.jpg"]
    assert_array_equal(found[kept], words[labels[kept]])
    assert not kept.all() and set(found[~kept]) <= set(words)
    (listed := tmp_path / "inspected.csv").write_text(run("inspect", photos, "--masks", masks).stdout)
    assert run("inspect", photos, "--keywords", listed).stdout == run("inspect", photos).stdout
    run("annotate", model, photos, "--masks", masks, "--threshold", middle := np.median(table.max(axis=1)))
    sure = np.where(table.max(axis=1) < middle, "", words)
    assert_array_equal(read_back(photos, masks)["a.jpg"][kept], sure[labels[kept]])


def test_a_pixel_without_a_blob_follows_the_nearest_with_one():
    assert spread(np.array([[0, 2, 2, -1, 3, 1]]), np.array([7, 0])).tolist() == [[7, 7, 7, 0, 0, 0]]


def test_masks_are_upright_and_of_full_size(model, photos, tmp_path):
    rgb = wordpix.read_picture(photos / "a.jpg")
    (turned := tmp_path / "turned").mkdir()
    for name, pixels in {"wide": rgb, "square": rgb[:90, :90]}.items():
        for turn in (1, 2, 3, 6):
            saved(turned / f"{name}-{turn}.png", STORED[turn](pixels), orientation=turn)
    saved(turned / "wide-8.tif", STORED[8](rgb), orientation=8)
    for turn in (1, 3, 6):
        saved(turned / f"phone-{turn}.heic", STORED[turn](rgb), orientation=turn)
    saved(turned / "large.jpg", STORED[6](np.array(Image.fromarray(rgb).resize((1501, 1003)))), orientation=6)
    run("annotate", model, turned, "--masks", masks := tmp_path / "masks")
    album = read_folder(turned, masks=masks)
    found = {Path(picture.name).stem: picture.load_mask() for picture in album.pictures}
    for picture, (name, mask) in zip(album.pictures, found.items(), strict=True):
        assert mask.shape == picture.load().shape[:2]
        assert_array_equal(mask, Image.open(masks / f"{name}.png"))
        if name.startswith(("wide", "square")):
            assert_array_equal(mask, found[name[:-1] + "1"])
    assert found["large"].shape == (1003, 1501) and (found["wide-1"] != found["wide-1"][::-1]).any()


@pytest.mark.parametrize(
    "words",
    [
        ["background", "sky", "void"],
        ["1", "2019", "3 dogs", "route 66"],
        ["paris, france", "1, 2", "a:5", '"x"', "0 0 255"],
        ["# sky", "#00ff00", "c#", "ガス"],
        *([f"word{i}" for i in range(count)] for count in (255, 256)),
    ],
    ids=lambda words: words[-1],
)
def test_any_vocabulary_reads_back(photos, tmp_path, words):
    cache, file = FeatureCache(RegionSettings(keep=None)), photos / "a.jpg"
    labels = cache.labels(picture := picture_at(file, str(file)))
    names = np.resize(["", *words[:-10:-1]], labels.max() + 1)
    MaskFolder(masks := tmp_path / "masks", words, [photos]).write(cache, [picture], {str(file): [*names]})
    assert read_folder(photos, masks=masks).mask_words == tuple(words)
    assert_array_equal(read_back(photos, masks)["a.jpg"], names[labels])
    MaskFolder(masks, words, [photos]).write(cache, [picture], {str(file): [words[0]] * len(names)})
    assert (read_back(photos, masks)["a.jpg"] == words[0]).all()


def test_ordinary_words_make_a_plain_list():
    assert class_list(["boat", "polar bear", "rhône"]) == "boat\npolar bear\nrhône\n"


def test_pictures_of_one_name_each_get_their_own_mask(model, photos, tmp_path):
    (sub := photos / "trip").mkdir()
    for name in ("a.jpg", "b.jpg"):
        (photos / name).rename(sub / name)
    run("annotate", model, photos, "--masks", masks := tmp_path / "masks")
    assert set(contents(masks)) == {"trip/a.png", "trip/b.png", "words.txt"}
    first = read_back(photos, masks)
    Image.open(sub / "b.jpg").save(sub / "a.png")
    run("annotate", model, photos, "--masks", masks)
    found = read_back(photos, masks)
    assert_array_equal(found["trip/a.jpg"], first["trip/a.jpg"])
    assert_array_equal(found["trip/a.png"], first["trip/b.jpg"])
    run("annotate", model, sub / "a.jpg", "--masks", tmp_path / "one")
    assert list(read_back(sub, tmp_path / "one")) == ["a.jpg"]
    shutil.copy(sub / "a.jpg", sub / "B.JPG")
    if len(list(sub.iterdir())) == 4:  # where the file system tells them apart
        assert "differs only in case" in run("annotate", model, photos, "--masks", masks, status=1).stderr


def test_a_mask_that_was_edited_or_is_the_users_is_neither_replaced_nor_hidden(model, photos, tmp_path):
    run("annotate", model, photos, "--masks", masks := tmp_path / "masks")
    (edited := Image.open(masks / "a.png")).putpixel((0, 0), 0)
    text = PngInfo()
    for key, value in edited.text.items():
        text.add_text(key, value)
    edited.save(masks / "a.png", pnginfo=text)
    Image.open(masks / "b.png").save(masks / "B.tif")
    (masks / "b.png").unlink()
    before = contents(masks)
    result = run("annotate", model, photos, "--masks", masks, status=1)
    assert result.stderr.count("is left as it is") == 2 and len(result.stdout.splitlines()) == 11
    assert contents(masks) == before


def test_a_folder_in_which_masks_would_be_misread_is_refused(model, photos, tmp_path):
    run("annotate", model, photos, "--masks", masks := tmp_path / "masks")
    shutil.copytree(masks, unlisted := tmp_path / "unlisted", ignore=shutil.ignore_patterns("*.txt"))
    other = Annotator.load(model)
    other.model.vocabulary_ = other.model.vocabulary_[::-1]
    other.save(tmp_path / "other.model")
    before = contents(tmp_path)
    for folder, cause in [
        (masks, "is not this model's list of words"),
        (unlisted, "holds pictures or masks"),
        (photos, "holds the photographs"),
        (tmp_path, "holds the photographs"),
        (photos / "a.jpg", "is not a folder"),
    ]:
        with pytest.raises(InputError, match=cause):
            run("annotate", tmp_path / "other.model", photos, "--masks", folder)
    assert contents(tmp_path) == before


def test_masks_among_the_photographs_are_not_taken_for_more(model, photos):
    Image.open(photos / "a.jpg").quantize().save(photos / "palette.png")
    listed = run("inspect", photos).stdout
    first, second = (run("annotate", model, photos, "--masks", photos / "masks") for _ in range(2))
    assert first.stdout == second.stdout
    assert list(read_back(photos, photos / "masks")) == ["a.jpg", "b.jpg", "palette.png"]
    shutil.copy(photos / "masks" / "a.png", photos / "copied.PNG")
    Image.open(photos / "masks" / "b.png").save(photos / "masks" / "b.png")  # as an editor: without the mark
    cache, picture = (
        FeatureCache(RegionSettings(keep=None)),
        picture_at(photos / "a.jpg", str(photos / "a.jpg")),
    )
    grey = MaskFolder(photos / "grey", [f"word{i}" for i in range(300)], [photos])
    grey.write(cache, [picture], {picture.name: ["word299"]})
    again = run("inspect", photos)
    assert again.stdout == listed and "passed over 5 masks" in again.stderr


@pytest.mark.parametrize("option", ["--masks", "--regions"])
def test_only_the_same_photograph_replaces_its_mask_or_drawing(model, photos, tmp_path, option):
    rome, oslo, out = tmp_path / "rome", tmp_path / "oslo", tmp_path / "out"
    for folder, name in {rome: "a.jpg", oslo: "b.jpg"}.items():
        folder.mkdir()
        Image.open(photos / name).save(folder / "IMG_0001.png")
    run("annotate", model, rome, option, out)
    before = contents(out)
    assert "not made from the pixels of" in run("annotate", model, oslo, option, out, status=1).stderr
    moved = rome.rename(tmp_path / "moved")
    oslo.rename(rome)  # as a camera's card is used again
    run("annotate", model, rome, option, out, status=1)
    assert contents(out) == before
    text = PngInfo()
    text.add_text("Keywords", "added later")
    Image.open(photos / "a.jpg").save(moved / "IMG_0001.png", pnginfo=text)
    run("annotate", model, moved, option, out, "--threshold", 1)
    assert contents(out).keys() == before.keys() and contents(out) != before
