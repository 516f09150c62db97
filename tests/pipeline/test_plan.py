import shutil
import subprocess
from pathlib import Path

import pytest

from wordpix.errors import InputError
from wordpix.pipeline import plan

PARAMS = """
format: 1
collections:
  scenes: {reader: scenes}
  more-scenes: {reader: scenes}
  saiapr: {reader: saiapr}
  corel5k: {reader: corel5k}
  mine: {reader: folder, path: nowhere}
  flickr8k: {reader: flickr8k}
run:
  read: [scenes, more-scenes, saiapr, corel5k, mine]
  annotation: [scenes, corel5k]
"""
PIPELINE = """
stages:
  sources: {cmd: "true"}
  corpus:
    foreach: ${run.read}
    do: {cmd: "true", outs: ["data/${item}/corpus"]}
  annotation:
    foreach: ${run.annotation}
    do: {cmd: "true", outs: ["results/${item}/annotation.csv"]}
  overview: {cmd: "true"}
"""


@pytest.fixture
def commands(tmp_path, monkeypatch):
    """What a plan asks of `dvc repro`, in a small project that has saiapr but not corel5k."""
    (tmp_path / "params.yaml").write_text(PARAMS)
    (tmp_path / "dvc.yaml").write_text(PIPELINE)
    for folder in (".dvc", "store/saiapr"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "store/saiapr/features.txt").touch()
    shutil.copy(Path(__file__).parents[2] / ".dvc/config", tmp_path / ".dvc")
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    monkeypatch.setenv("WORDPIX_DATA", str(tmp_path / "store"))
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(tmp_path / "site"))
    monkeypatch.chdir(tmp_path)

    def commands_of(target):
        asked = []
        monkeypatch.setattr(plan, "repro", lambda _, *arguments: asked.append(" ".join(arguments)))
        target(tmp_path)
        return asked

    return commands_of


def test_the_demo_is_always_forced_and_the_study_only_at_first(commands, tmp_path):
    (tmp_path / "params.yaml").write_text(PARAMS.replace("annotation: [scenes, ", "annotation: ["))
    assert commands(plan.study)[0] == "--force corpus@scenes"
    assert commands(plan.study)[0] == "corpus@scenes"
    assert commands(plan.demo) == ["--force corpus@scenes"]


def test_the_extras_are_those_that_can_run_here(commands, tmp_path, capsys):
    (tmp_path / "extras").mkdir()
    (tmp_path / "extras/dvc.yaml").write_text(
        'stages: {pixels: {foreach: [saiapr, flickr8k], do: {cmd: "true"}}}'
    )
    assert commands(plan.extras) == [
        "--force extras/dvc.yaml:pixels@saiapr",
        "--single-item sources overview",
    ]
    assert "left as they were: flickr8k" in capsys.readouterr().out


def test_the_demo_never_falls_back_to_every_stage(commands, tmp_path):
    (tmp_path / "params.yaml").write_text(PARAMS.replace("[scenes, ", "["))
    with pytest.raises(InputError, match="must list scenes"):
        commands(plan.demo)


@pytest.mark.parametrize(
    ("accepted", "state", "reason"),
    [("no", "unavailable", "WORDPIX_ACCEPT_TERMS=yes"), ("yes", "downloadable", "was not downloaded")],
)
def test_the_study_runs_what_it_can_and_names_the_rest(
    accepted, state, reason, commands, monkeypatch, capsys
):
    # conftest.py forbids git the network, so the download fails as it would offline.
    monkeypatch.setenv("WORDPIX_ACCEPT_TERMS", accepted)
    assert commands(plan.study) == [
        "--force corpus@scenes annotation@scenes",
        "--force corpus@more-scenes",
        "--force corpus@saiapr",
        "--single-item sources overview",
    ]
    printed = capsys.readouterr().out
    states = dict(line.split() for line in printed.splitlines()[:5])
    assert (states["saiapr"], states["corel5k"], states["mine"]) == ("present", state, "unavailable")
    assert reason in printed and "nowhere was not found" in printed and "flickr8k" not in printed
