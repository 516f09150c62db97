"""Running on a real local Dask cluster."""

import os
import signal
import time
from pathlib import Path

import numpy as np
import pytest
from distributed import LocalCluster
from numpy.testing import assert_array_equal
from toys import small_model, toy

from wordpix import InputError
from wordpix.collections.scenes import scene_album
from wordpix.jobs import CLUSTER, finished_jobs, run_jobs
from wordpix.models.base import Model
from wordpix.vision.extraction import extract
from wordpix.vision.settings import RegionSettings


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as local:
        yield local.scheduler_address


def fit_all(function=Model.fit, *extra):
    names = ["linear-D-0", "binary-C-1", "MoM-LDA", "discrete-translation"] * 2
    models = run_jobs(function, [(small_model(name, seed=i), toy(), *extra) for i, name in enumerate(names)])
    return np.array([model.predict_words(toy()) for model in models])


def test_a_cluster_gives_the_same_features_and_fits(cluster, monkeypatch):
    album = scene_album(70, 0)
    blobs, predictions = extract(album, RegionSettings()).blobs, fit_all()
    monkeypatch.setenv(CLUSTER, cluster)
    assert_array_equal(extract(album, RegionSettings()).blobs, blobs)
    assert_array_equal(fit_all(), predictions)


def test_a_killed_worker_loses_nothing(cluster, tmp_path, monkeypatch):
    def fit_or_die(model, corpus, mark):
        if model.settings.seed == 4 and not Path(mark).exists():
            Path(mark).touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return model.fit(corpus)

    expected = fit_all()
    monkeypatch.setenv(CLUSTER, cluster)
    assert_array_equal(fit_all(fit_or_die, str(tmp_path / "died")), expected)
    assert (tmp_path / "died").exists()


def test_a_job_that_fails_on_a_cluster_raises_its_error(cluster, monkeypatch):
    monkeypatch.setenv(CLUSTER, cluster)
    assert run_jobs(int, [(str(i),) for i in range(30)]) == list(range(30))
    with pytest.raises(ValueError, match="sky"):
        run_jobs(int, [("1",), ("sky",)])


def test_a_bad_cluster_address_is_named(monkeypatch):
    monkeypatch.setenv(CLUSTER, "nonsense://here")
    with pytest.raises(InputError, match="no Dask scheduler answers"):
        run_jobs(abs, [(1,)])


def test_a_cluster_without_workers_is_named(monkeypatch):
    monkeypatch.setattr("wordpix.jobs.PATIENCE", 2)
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as idle:
        monkeypatch.setenv(CLUSTER, idle.scheduler_address)
        with pytest.raises(InputError, match="has no workers.*dask worker"):
            run_jobs(abs, [(1,)])


def test_a_caller_may_stop_early_without_a_warning(recwarn):
    results = finished_jobs(time.sleep, [(0,), (20,), (20,)])
    assert next(results) == (0, None)
    results.close()
    assert not recwarn
