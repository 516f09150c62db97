"""Deep features and patch regions, with a stand-in for the network."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from commands import run
from numpy.testing import assert_allclose
from PIL import Image

from wordpix import Corpus, InputError, load_model, make_model
from wordpix.archive.annotator import Annotator
from wordpix.collections.voc import read_voc
from wordpix.vision import backbone, deep
from wordpix.vision.album import Album, Picture
from wordpix.vision.extraction import extract
from wordpix.vision.layout import neighbours_of
from wordpix.vision.settings import REVISIONS, RegionSettings

COLOURS = {"cherry": (220, 30, 30), "lime": (30, 220, 30), "plum": (30, 30, 220)}
PATCHES = {"features": ["deep"], "cut": "patches", "parts": 4, "keep": None, "deep_side": 56}


@pytest.fixture
def batches(monkeypatch):
    """The shape of each batch. A patch's vector is its mean colour; a register comes before the patches."""
    seen = []

    def look(network, pixels):
        seen.append(pixels.shape[:3])
        count, height, width, _ = pixels.shape
        means = pixels.reshape(count, height // 14, 14, width // 14, 14, 3).mean(axis=(2, 4)) / 255 - 0.4
        tokens = means.reshape(count, -1, 3)
        return tokens.max(axis=1), np.pad(tokens, [(0, 0), (1, 0), (0, 0)], constant_values=9)

    config, device = SimpleNamespace(patch_size=14, model_type="dinov2"), SimpleNamespace(type="cpu")
    monkeypatch.setattr(backbone, "load_network", lambda _: SimpleNamespace(config=config, device=device))
    monkeypatch.setattr(backbone, "_run", look)
    monkeypatch.setattr(deep, "find_spec", lambda _: True)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    return seen


def fruit(word, seed, shape=(48, 64)):
    """A square of the word's colour on grey, and where it is."""
    random, inside = np.random.default_rng(seed), np.zeros(shape, bool)
    top, left = random.integers(4, 20, size=2)
    inside[top : top + 24, left : left + 24] = True
    return (np.where(inside[..., None], COLOURS[word], 150) + random.integers(4, size=(*shape, 3))).astype(
        np.uint8
    ), inside


def album(shapes):
    pictures = [fruit("lime", i, shape)[0] for i, shape in enumerate(shapes)]
    return Album(tuple(Picture(str(i), ("lime",), lambda rgb=rgb: rgb) for i, rgb in enumerate(pictures)))


def test_a_batch_gives_what_single_pictures_do(batches):
    mixed, settings = album([(48, 64), (64, 48), (48, 64)]), RegionSettings(**PATCHES)
    together = extract(mixed, settings)
    assert batches == [(2, 42, 56), (1, 56, 42)] and together.blobs.max() < 1
    alone = [extract(Album((picture,)), settings).blobs for picture in mixed.pictures]
    assert_allclose(together.blobs, np.vstack(alone))


def test_other_regions_need_no_second_run_but_another_backbone_does(batches, tmp_path):
    pictures = album([(48, 64)] * 2)
    first = extract(pictures, RegionSettings(**PATCHES), views_store=tmp_path)
    extract(pictures, RegionSettings(**PATCHES | {"cut": "normalized"}), views_store=tmp_path)
    assert_allclose(extract(pictures, RegionSettings(**PATCHES), views_store=tmp_path).blobs, first.blobs, 0)
    assert len(batches) == 1
    for change in {"backbone": "facebook/dinov2-base"}, {"deep_side": 84}:
        extract(pictures, RegionSettings(**PATCHES | change), views_store=tmp_path)
    assert len(batches) == 3


def test_corpora_and_models_record_their_backbone(batches, tmp_path):
    extract(album([(48, 64)] * 3), RegionSettings(**PATCHES)).save(tmp_path / "corpus")
    corpus = Corpus.load(tmp_path / "corpus")
    assert corpus.backbone == f"facebook/dinov2-small@{REVISIONS['facebook/dinov2-small']}"
    make_model("word-gaussians").fit(corpus).save(tmp_path / "model")
    with pytest.raises(InputError, match="features of facebook/dinov2-small@.*not of another"):
        load_model(tmp_path / "model").predict_words(replace(corpus, backbone="another"))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"backbone": "someone/network"}, "name@commit"), ({"cut": "patches"}, "needs `deep`")],
)
def test_an_unpinned_backbone_and_patches_without_one_are_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        RegionSettings.checked(settings, "regions")


def test_the_command_names_every_pixel_from_keywords(batches, tmp_path):
    for folder in "photos", "new":
        (tmp_path / folder).mkdir()
    words = [*COLOURS] * 10
    for i, word in enumerate(words):
        Image.fromarray(fruit(word, i)[0]).save(tmp_path / f"photos/{i}.png")
    rows = "".join(f"{i}.png,{word}\n" for i, word in enumerate(words))
    (tmp_path / "photos/keywords.csv").write_text(f"file,keywords\n{rows}")
    rgb, inside = fruit("plum", 99)
    Image.fromarray(rgb).save(tmp_path / "new/a.png")

    options = "--keywords", tmp_path / "photos/keywords.csv", "--features", "deep", "--model", "pixel-namer"
    run("fit", tmp_path / "photos", "-o", tmp_path / "m.model", *options)
    run("annotate", tmp_path / "m.model", tmp_path / "new", "--masks", tmp_path / "out")
    assert "with-registers" in Annotator.load(tmp_path / "m.model").cache.settings.backbone
    listed = (tmp_path / "out/words.txt").read_text().split()
    (file,) = (tmp_path / "out").glob("*.png")
    assert np.mean(np.asarray(Image.open(file)) == inside * (listed.index("plum") + 1)) > 0.95


def test_neighbours_come_longest_border_first():
    labels = np.array([[0, 0, 0, 3], [1, 2, 2, 3], [1, 2, 2, -1]])
    assert neighbours_of(labels, 3)[:, :3].tolist() == [[2, 1, -1], [2, 0, -1], [0, 1, -1]]


def test_voc_has_background_as_a_word_and_leaves_255_unscored(tmp_path):
    for folder in "splits", "SegmentationClass", "dataset/test_images":
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "splits/val.txt").write_bytes(b"/JPEGImages/a.jpg /SegmentationClassAug/a.png\r\n\r\n")
    Image.new("RGB", (3, 1)).save(tmp_path / "dataset/test_images/a.jpg")
    Image.fromarray(np.array([[0, 255, 20]], np.uint8)).save(tmp_path / "SegmentationClass/a.png")
    (picture,) = read_voc(tmp_path).pictures
    assert picture.words == ("background", "tvmonitor") and picture.load_mask().tolist() == [[1, 0, 21]]
    Image.fromarray(np.array([[0, 255, 21]], np.uint8)).save(tmp_path / "SegmentationClass/a.png")
    with pytest.raises(InputError, match="label 21"):
        read_voc(tmp_path)
