from dataclasses import fields, replace
from functools import partial

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from wordpix import InputError, describe, read_picture
from wordpix.archive.cache import FeatureCache
from wordpix.collections.scenes import scene_album
from wordpix.vision import extraction
from wordpix.vision.album import Picture
from wordpix.vision.extraction import extract, picture_regions
from wordpix.vision.settings import RegionSettings

ALBUM = scene_album(5)
SETTINGS = RegionSettings()


def with_first(**changes):
    return replace(ALBUM, pictures=(replace(ALBUM.pictures[0], **changes), *ALBUM.pictures[1:]))


def test_the_corpus_holds_each_pictures_blobs_words_and_truth():
    settings = RegionSettings(parts=20, keep=16, features=["size", "context"])
    corpus = extract(ALBUM, settings)
    for i, picture in enumerate(ALBUM.pictures):
        own, rgb, mask = corpus.take([i]), picture.load(), picture.load_mask()
        labels = region_labels(rgb, settings)
        assert (own.blobs == describe(rgb, labels, 16, settings.features)).all()
        assert (own.names[0], own.groups[0], own.parts[0]) == (picture.name, picture.group, picture.part)
        assert tuple(own.words_of(0)) == picture.words
        shown = np.array([mask == word + 1 for word in range(len(corpus.truth_vocabulary))])
        np.testing.assert_allclose(own.picture_truth[0], shown.mean(axis=(1, 2)), rtol=1e-6)
        np.testing.assert_allclose(own.truth[3], (shown & (labels == 3)).mean(axis=(1, 2)), rtol=1e-6)
        np.testing.assert_allclose(own.areas, own.blobs[:, 0])


def test_a_picture_is_cut_again_on_one_thread_as_it_was_in_its_job(monkeypatch):
    def by_threads(planes, parts):
        return np.array([pool["num_threads"] for pool in threadpool_info()])

    monkeypatch.setattr(extraction, "segment_planes", by_threads)
    with threadpool_limits(2):
        assert set(region_labels(ALBUM.pictures[0].load(), SETTINGS)) == {1}


def test_chunks_and_worker_processes_change_nothing(monkeypatch):
    whole = extract(ALBUM, SETTINGS)
    monkeypatch.setattr(extraction, "CHUNK", 2)
    assert_same(extract(ALBUM, SETTINGS), whole)


def test_an_unreadable_picture_is_an_error_or_is_reported_and_left_out(tmp_path):
    album = with_first(load=partial(read_picture, tmp_path / "gone.jpg"))
    with pytest.raises(InputError, match="gone.jpg"):
        extract(album, SETTINGS)
    reports = []
    corpus = extract(album, SETTINGS, on_error=lambda picture, message: reports.append((picture, message)))
    assert reports == [(album.pictures[0], f"{tmp_path / 'gone.jpg'} is missing")]
    assert list(corpus.names) == [picture.name for picture in ALBUM.pictures[1:]]
    with pytest.raises(InputError, match="no picture"):
        extract(replace(album, pictures=album.pictures[:1]), SETTINGS, on_error=lambda *report: None)


def test_a_picture_without_a_mask_has_no_truth():
    corpus = extract(with_first(load_mask=None), SETTINGS)
    labelled = [(picture.load_mask() > 0).mean() for picture in ALBUM.pictures[1:]]
    assert corpus.picture_truth.sum(axis=1) == pytest.approx([0, *labelled])


def test_a_plain_album_has_no_groups_parts_or_truth():
    plain = replace(ALBUM, pictures=(Picture("a", (), ALBUM.pictures[0].load),), mask_words=())
    corpus = extract(plain, SETTINGS)
    assert (corpus.groups, corpus.parts, corpus.truth) == (None, None, None)


@pytest.mark.parametrize("mask", [np.zeros((5, 5), int), np.full((96, 128), 255)])
def test_an_unfit_mask_is_named(mask):
    with pytest.raises(InputError, match="scene-00000: the mask"):
        extract(with_first(load_mask=mask.copy), SETTINGS)


def assert_same(one, other):
    for field in fields(one):
        np.testing.assert_array_equal(getattr(one, field.name), getattr(other, field.name), strict=True)


def test_a_store_changes_nothing_and_an_interrupted_run_goes_on(tmp_path, monkeypatch):
    album = replace(ALBUM, pictures=tuple(replace(p, stamp=p.name) for p in ALBUM.pictures))
    fresh, computed, compute = extract(album, SETTINGS), [], extraction._extract_picture

    def interrupted_once(picture, *rest):
        computed.append(picture.name[-1])
        if computed == ["0", "1", "2"]:
            raise KeyboardInterrupt
        return compute(picture, *rest)

    monkeypatch.setattr(extraction, "_extract_picture", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        extract(album, SETTINGS, store=tmp_path)
    for _ in range(2):
        assert_same(extract(album, SETTINGS, store=tmp_path), fresh)
        assert "".join(computed) == "012234"
    assert extract(album, RegionSettings(keep=2), store=tmp_path).blob_counts.tolist() == [2] * 5


def test_pictures_without_a_stamp_are_not_mistaken_for_each_other(tmp_path):
    cache, pictures = FeatureCache(SETTINGS, tmp_path), [replace(p, stamp="") for p in ALBUM.pictures]
    np.testing.assert_array_equal(cache.corpus(pictures).blobs, extract(ALBUM, SETTINGS).blobs)
    last = pictures[-1]
    np.testing.assert_array_equal(cache.labels(last), region_labels(last.load(), SETTINGS))


def test_settings_from_a_model_file_cannot_cause_an_import():
    with pytest.raises(InputError, match="cannot call mine:cut"):
        FeatureCache(RegionSettings(segment="mine:cut"))
    assert SETTINGS.model_dump().keys() == {"parts", "keep", "features"}


def region_labels(rgb, settings):
    return picture_regions(Picture("", (), lambda: rgb), settings)[1]
