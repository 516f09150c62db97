import re

import pytest
from PIL import Image

from wordpix import InputError
from wordpix.collections.mirflickr import TAGS, read_mirflickr
from wordpix.vision.extraction import extract
from wordpix.vision.settings import RegionSettings


@pytest.fixture
def folder(tmp_path):
    for name, mode in (
        ("train/im1.jpg", "RGB"),
        ("test/im2.jpg", "L"),
        ("testimages/images/im20001.jpg", "RGB"),
    ):
        (tmp_path / name).parent.mkdir(parents=True)
        Image.effect_noise((32, 32), 60).convert(mode).save(tmp_path / name)
    (tmp_path / "all_imgs.txt").write_text("mirflickr/im1.jpg\nmirflickr/im2.jpg\nmirflickr/im20001.jpg\n")
    (tmp_path / "labels_annotation.txt").write_text("sky,people\nfood\nsky\n")
    (tmp_path / TAGS).write_text("explore\n日本,2007\nnikon\n", encoding="utf-8")
    return tmp_path


def test_labels_and_tags_have_the_same_pictures_which_are_cut_once(folder):
    labels, tags = read_mirflickr(folder), read_mirflickr(folder, TAGS)
    assert [picture.words for picture in labels.pictures] == [("sky", "people"), ("food",), ("sky",)]
    assert tags.pictures[1].words == ("日本", "2007") and tags.pictures[1].load().shape == (32, 32, 3)
    for album in labels, tags:
        extract(album, RegionSettings(), store=folder / "store")
    assert len(list((folder / "store").rglob("*.npz"))) == 3


@pytest.mark.parametrize("name", ["all_imgs.txt", "labels_annotation.txt", "test/im2.jpg"])
@pytest.mark.parametrize("damage", ["missing", "empty", "cut short", "not what it should be"])
def test_a_missing_or_damaged_file_is_named(folder, name, damage):
    file = folder / name
    content = file.read_bytes()
    file.unlink()
    if damage != "missing":
        file.write_bytes(
            {"empty": b"", "cut short": content[: len(content) // 2]}.get(damage, b"\0\xff\n" * 3)
        )
    with pytest.raises(InputError, match=re.escape(file.name)):
        extract(read_mirflickr(folder), RegionSettings())
