"""Copies of a photograph are found, and never lie on both sides of a split."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from PIL import Image, ImageOps
from skimage import data

import wordpix
from wordpix import Corpus, InputError, draw_samples
from wordpix.collections.scenes import scene_album
from wordpix.storage import read_arrays
from wordpix.study.samples import benchmark_folds, set_aside, split_validation
from wordpix.vision.copies import copy_groups, thumbnail

pytestmark = pytest.mark.filterwarnings("ignore:the protocol leaves little")


def thrice(photographs=60, **extras):
    """Each photograph is there three times, and a picture's name is its photograph's number."""
    random = np.random.default_rng(0)
    blobs = list(random.normal(size=(photographs, 2, 3))) * 3
    words = [random.choice(list("abcd"), 2, replace=False) for _ in range(photographs)] * 3
    return Corpus.from_lists(blobs, words, names=[*range(photographs)] * 3, **extras)


def apart(*corpora):
    return all(set(a.names).isdisjoint(b.names) for a, b in combinations(corpora, 2))


def test_every_drawn_split_keeps_copies_on_one_side():
    corpus = thrice()
    for sample in draw_samples(corpus, samples=5, min_word_count=1):
        assert apart(sample.train, sample.heldout) and (len(sample.train), len(sample.heldout)) == (135, 45)
        assert apart(*split_validation(sample.train, 0.2))
    assert apart(*set_aside(corpus))
    assert all(apart(*fold) for fold in benchmark_folds(corpus))


def test_a_backup_is_never_novel():
    corpus = thrice(groups=["a", "b", "c"] * 40 + ["backup"] * 60)
    samples = draw_samples(corpus, samples=12, min_word_count=1)
    assert all(apart(*sample.splits.values()) for sample in samples)
    assert {sample.left_out for sample in samples} == {40, 60}


def test_a_users_split_leaves_copies_out_and_a_benchmark_counts_them():
    corpus = thrice(parts=["train"] * 40 + ["heldout"] * 27 + [""] * 113)
    with pytest.raises(InputError, match="113 pictures are in neither"):
        draw_samples(corpus)
    corpus = corpus.take(slice(67))
    with pytest.warns(UserWarning, match="7 held-out pictures are left out"):
        (sample,) = draw_samples(corpus, min_word_count=1)
        (fold,) = benchmark_folds(corpus)
    assert apart(sample.train, sample.heldout) and apart(*fold)
    assert len(sample.heldout) == 20 and "7 copies are left out" in repr(sample)
    (published,) = draw_samples(replace(corpus, benchmark=True), min_word_count=1, split="given")
    assert len(published.heldout) == 27 and "7 test pictures have a copy in training" in repr(published)


def test_nothing_but_copies_is_refused():
    with pytest.raises(InputError, match="every held-out picture .* is a copy"):
        draw_samples(thrice(parts=["train"] * 120 + ["heldout"] * 60), min_word_count=1)
    with pytest.raises(InputError, match="copies of one another"):
        draw_samples(thrice(copies=["one"] * 180), min_word_count=1)


def test_a_few_equal_tokens_make_no_copy():
    bags = [[0, 1], [0, 1], [1, 2, 3, 4, 5], [1, 2, 3, 4, 5]]
    assert Corpus.from_lists(bags, [["a"]] * 4).first_copies().tolist() == [0, 1, 2, 2]


def test_copies_are_saved_where_the_first_readers_of_format_1_pass_them_over(tmp_path):
    thrice(2, copies=list("abbcda"), benchmark=True).save(tmp_path / "c.npz")
    arrays = read_arrays(tmp_path / "c.npz", "corpus", 1)[1]
    assert set(arrays) == {"blobs", "blob_offsets", "words", "word_offsets", "names"}
    loaded = Corpus.load(tmp_path / "c.npz")
    assert loaded.benchmark and loaded.first_copies().tolist() == [0, 1, 1, 3, 4, 0]
    assert loaded.take([2, 3, 1]).first_copies().tolist() == [0, 1, 0]


def test_edited_copies_are_found_and_similar_scenes_are_not():
    originals = [Image.fromarray(getattr(data, name)()).reduce(4) for name in ("chelsea", "coffee", "rocket")]
    edits = [
        lambda image: image,
        lambda image: ImageOps.flip(image.point(lambda value: 1.3 * value)),
        lambda image: ImageOps.mirror(ImageOps.crop(image, 6)),
        lambda image: image.crop((12, 0, *image.size)),
        lambda image: image.transpose(Image.Transpose.TRANSPOSE),
    ]
    pictures = [np.asarray(edit(image)) for edit in edits for image in originals]
    pictures += [scene.load() for scene in scene_album(300, togetherness=1.0).pictures]
    groups = copy_groups(np.array([thumbnail(picture) for picture in pictures]))
    assert groups.tolist() == [0, 1, 2] * 5 + [*range(15, 315)]


def test_a_folder_with_an_export_and_a_backup_leaks_nothing(project):
    random, lines = np.random.default_rng(0), ["file,keywords"]
    for number in range(12):
        image = Image.fromarray(random.integers(256, size=(6, 8, 3), dtype=np.uint8)).resize((48, 36))
        for folder, copy in {"2019": image, "backup": image, "export": ImageOps.mirror(image)}.items():
            (project / "photos" / folder).mkdir(parents=True, exist_ok=True)
            copy.save(project / "photos" / folder / f"{number}.jpg", quality=70 + len(folder))
            lines.append(f"{folder}/{number}.jpg,w{number % 2};w{number % 3}")
    (project / "photos" / "keywords.csv").write_text("\n".join(lines))
    block = {"reader": "folder", "path": "photos", "keywords": "keywords.csv"}
    study = wordpix.Study("own", overrides={"collections.own": block, "protocol.min_word_count": 1})
    for sample in study.samples:
        train, heldout = ({name.split("/")[1] for name in part.names} for part in sample.splits.values())
        assert (len(train), len(heldout), len(train | heldout)) == (9, 3, 12)
