"""What the cache deletes, and what it hands to a stage."""

import os

import numpy as np
import pytest
from projects import set_parameters

from wordpix import InputError, Study, load_model
from wordpix.cache import store
from wordpix.collections.scenes import scene_album
from wordpix.pipeline.stages import share_fits
from wordpix.storage import sweep
from wordpix.vision import store as pictures
from wordpix.vision.extraction import extract
from wordpix.vision.settings import RegionSettings


def test_forgetting_spares_what_the_cache_did_not_make(project, monkeypatch):
    monkeypatch.setenv("WORDPIX_CACHE", str(disk := project / "disk"))
    mine = [disk / "pictures/wedding/1.jpg", disk / "tables/budget.csv", project / "data/a/b/keys.json"]
    for file in mine:
        file.parent.mkdir(parents=True)
        file.write_text('["mine"]')
    assert Study("toy").corpus and list(disk.rglob("*.npz"))
    Study("toy").forget()
    assert not list(disk.rglob("*.npz"))
    assert [file.read_text() for file in mine] == ['["mine"]'] * 3


def test_a_folder_in_the_caches_place_is_not_taken_over(project):
    (file := project / "data/cache/wordpix-store/fits/mine.npz").parent.mkdir(parents=True)
    file.touch()
    with pytest.raises(InputError, match="is no cache of wordpix"):
        Study("toy").forget()
    assert file.exists()


def test_a_stage_fits_again_what_is_damaged(project, fits):
    share_fits(project, "toy")
    for file in project.glob("data/**/fit*/*.npz"):
        content = bytearray(file.read_bytes())
        content[200] ^= 1
        file.write_bytes(content)
    share_fits(project, "toy")
    assert len(fits) == 8
    assert len([load_model(file) for file in project.glob("data/toy/fit/*.npz")]) == 4


def test_a_stages_output_stands_in_for_the_cache_until_it_is_forgotten(project, fits):
    share_fits(project, "toy")
    (project / "data/cache").rename(project / "elsewhere")
    share_fits(project, "toy")
    assert len(fits) == 4
    Study("toy").forget()
    share_fits(project, "toy")
    assert len(fits) == 8


def test_what_an_interrupted_stage_left_goes_at_the_next_run(project, monkeypatch):
    copy = store._copy

    def copy_and_stop(source, target):
        copy(source, target)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(store, "_copy", copy_and_stop)
        share_fits(project, "toy")
    assert list(project.glob("data/toy/fit/discrete*"))
    set_parameters(project, fit={"models": ["linear-D-0"]})
    share_fits(project, "toy")
    assert sorted(os.listdir(project / "data/toy/fit")) == [
        "keys.json",
        "linear-D-0.0.npz",
        "linear-D-0.1.npz",
    ]


def test_another_machines_draft_goes_after_a_day(tmp_path):
    old, new = (tmp_path / f".wordpix-draft-00000000-1-{digit * 32}.npz" for digit in "ab")
    old.touch()
    new.touch()
    os.utime(old, (0, 0))
    sweep(tmp_path)
    assert list(tmp_path.iterdir()) == [new]


def test_features_beyond_the_limit_go_in_the_order_of_their_last_use(tmp_path, monkeypatch):
    files = [tmp_path / f"settings{i % 2}" / f"{i}.npz" for i in range(4)]
    for i, file in enumerate(files):
        pictures.write_stored(file, "test", {"values": np.zeros(1000)})
        os.utime(file, (i, i))
    (mine := tmp_path / "mine" / "old.npz").parent.mkdir()
    mine.write_bytes(bytes(99_999))
    os.utime(mine, (0, 0))
    assert pictures.read_stored(files[0], "test")
    monkeypatch.setenv(pictures.LIMIT, str(2.5 * files[0].stat().st_size / 1e9))
    pictures.trim(tmp_path)
    assert [file.exists() for file in (*files, mine)] == [True, False, False, True, True]


def test_cutting_keeps_the_store_within_its_limit(tmp_path, monkeypatch):
    monkeypatch.setenv(pictures.LIMIT, "0")
    assert len(extract(scene_album(2), RegionSettings(), store=tmp_path)) == 2
    assert [file.name for file in tmp_path.glob("*/*")] == ["CACHEDIR.TAG"]
