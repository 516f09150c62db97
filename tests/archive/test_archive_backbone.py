"""The commands with deep features and many small regions. A patch's colour stands in for the network."""

import json
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from commands import run
from PIL import Image

from wordpix.archive import cache
from wordpix.archive.annotator import Annotator
from wordpix.archive.areas import MOST_NAMED, joined_areas
from wordpix.archive.training import PIXEL_REGIONS, regions_for
from wordpix.beyond.word_gaussians import WordGaussians
from wordpix.errors import InputError
from wordpix.models.registry import REGISTERED
from wordpix.readers.folder import read_folder
from wordpix.storage import read_arrays, write_arrays
from wordpix.vision import backbone, deep, extraction
from wordpix.vision.settings import RegionSettings


class Namer(WordGaussians):
    """It finds none of its words in the largest region."""

    def name_regions(self, corpus, inference=None, refusal=0.0):
        words = super().name_regions(corpus, inference, refusal)
        words[corpus.blob_offsets[:-1]] = -1
        return words


@pytest.fixture
def asked(monkeypatch, tmp_path):
    """The backbones that were run."""

    def views(pictures, name, side):
        names.add(name)
        grids = (np.array(Image.fromarray(rgb).resize((12, 9)), np.float32) / 128 - 1 for rgb in pictures)
        return [backbone.View(grid.mean(axis=(0, 1)), grid) for grid in grids]

    names = set()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(deep, "find_spec", lambda name: True)
    monkeypatch.setattr(extraction, "views", views)
    monkeypatch.setitem(REGISTERED, "pixel-namer", Namer)
    return names


@pytest.fixture
def photos(scenes, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    for file in sorted(scenes.glob("*/*.jpg"))[::7]:
        shutil.copy(file, folder)
    return folder


def pinned(name):
    return RegionSettings(backbone=name).backbone


def test_a_model_keeps_its_backbone(asked, photos, tmp_path):
    options = "--features", "deep", "--model", "word-gaussians", "--backbone", "facebook/dinov2-base"
    run("fit", photos, "-o", file := tmp_path / "m", *options)
    run("annotate", file, shutil.copy(min(photos.iterdir()), tmp_path))
    header, arrays = read_arrays(file, "model", 1)
    assert asked == {header["regions"].pop("backbone")} == {pinned("facebook/dinov2-base")}
    write_arrays(file, "model", 1, header, arrays)
    assert Annotator.load(file).cache.settings.backbone == pinned("facebook/dinov2-small")


def test_only_the_pixel_namer_of_deep_features_has_regions_of_its_own():
    assert regions_for("pixel-namer", True) == RegionSettings(**PIXEL_REGIONS)
    other = {"backbone": "facebook/dinov2-base"}
    assert regions_for("pixel-namer", True, **other) == RegionSettings(**PIXEL_REGIONS | other)
    assert regions_for("pixel-namer", False) == RegionSettings()
    assert regions_for("region-namer", True) == RegionSettings(features=["deep"])
    with pytest.raises(InputError, match="add --features deep"):
        regions_for("region-namer", False, **other)
    with pytest.raises(InputError, match="give one of facebook/dinov2-small"):
        regions_for("region-namer", True, "dino")


def test_regions_that_touch_and_share_a_word_are_joined():
    areas, named = joined_areas(np.array([[4, 3, 3, 0, 1, 1, 2]]), np.array([5, 5, -1, 0, 5]))
    assert areas.tolist() == [[2, 1, 1, 0, 0, 0, -1]]
    assert [blobs.tolist() for blobs in named] == [[0, 1, 1], [3, 3], [4]]
    areas, named = joined_areas(np.array([[0, 1]]), np.array([-1, -1]))
    assert (areas.tolist(), named) == ([[-1, -1]], [])


def test_drawings_and_the_page_name_areas_and_masks_keep_no_word(asked, photos, tmp_path):
    run("fit", photos, "-o", file := tmp_path / "m", "--features", "deep", "--model", "pixel-namer")
    run("annotate", file, photos, "--regions", out := tmp_path / "out", "--masks", out)
    run("browse", file, photos, "-o", site := tmp_path / "site")
    album = read_folder(photos, masks=out)
    mask, words = album.pictures[0].load_mask(), np.array(["", *album.mask_words])
    labels = Annotator.load(file).cache.labels(read_folder(photos).pictures[0])
    assert labels.max() > 2 * MOST_NAMED and ((mask == 0) == (labels == 0)).all()
    drawn = [text.text for text in ElementTree.parse(min(out.glob("*.svg"))).findall(".//{*}text")]
    assert 1 < len(drawn) <= MOST_NAMED and set(drawn) <= set(words[mask].flat)
    details, outlines = (
        json.loads(next(site.rglob(f"0/{name}.js")).read_text().partition("receive(")[2][:-3])[1][0]
        for name in ("details", "outlines")
    )
    shape = outlines["width"], outlines["height"]
    areas = np.repeat(outlines["runs"][::2], outlines["runs"][1::2])
    under = words[Image.fromarray(mask).resize(shape, Image.Resampling.NEAREST)].ravel()
    assert 1 < len(details["regions"]) <= MOST_NAMED and set(under[areas == -1]) == {""}
    for area, (word, chance) in enumerate(details["regions"]):
        assert set(under[areas == area]) == {word} and 0 < chance <= 1


def test_the_page_leaves_a_normalized_cut_without_a_word_unnamed(asked, photos, tmp_path):
    run("fit", photos, "-o", file := tmp_path / "m", "--model", "pixel-namer")
    run("browse", file, photos, "-o", site := tmp_path / "site")
    outlines = json.loads(next(site.rglob("0/outlines.js")).read_text().partition("receive(")[2][:-3])[1][0]
    labels = Annotator.load(file).cache.labels(read_folder(photos).pictures[0])
    areas = np.repeat(outlines["runs"][::2], outlines["runs"][1::2])
    assert np.mean(areas == -1) == pytest.approx(np.mean(labels == 0), abs=0.02)


@pytest.mark.parametrize("fault", [InputError("cannot load it"), RuntimeError("damaged weights"), None])
def test_a_backbone_that_cannot_run_stops_the_command(asked, photos, tmp_path, monkeypatch, fault):
    def fail(name):
        raise fault

    model = Annotator(Namer("pixel-namer"), cache.FeatureCache(regions_for("pixel-namer", True)))
    model.model.fit(model.read(read_folder(photos).pictures[:2]))
    model.save(tmp_path / "m")
    monkeypatch.setattr(extraction, "views", backbone.views)
    monkeypatch.setattr(deep, "find_spec", lambda name: fault)
    for module in (backbone, cache):
        monkeypatch.setattr(module, "load_network", fail)
    for arguments in [
        ("fit", photos, "-o", tmp_path / "new", "--features", "deep"),
        ("annotate", tmp_path / "m", photos, "--masks", tmp_path / "new"),
    ]:
        with pytest.raises(InputError, match=str(fault or "need torch")):
            run(*arguments)
    assert not (tmp_path / "new").exists()
