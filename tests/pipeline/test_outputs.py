"""The pipeline's two files against what git holds."""

import subprocess
from pathlib import Path

import pytest
from dvc.repo import Repo
from projects import ROOT


@pytest.fixture(scope="module")
def repo():
    with Repo(str(ROOT)) as repo:
        yield repo


def outputs(stages):
    return {Path(out.fs_path).relative_to(ROOT) for stage in stages for out in stage.outs}


def test_every_published_file_is_the_output_of_a_stage(repo):
    listed = subprocess.check_output(["git", "ls-files", "results", "overview"], cwd=ROOT, text=True)
    tracked, made = list(map(Path, listed.splitlines())), outputs(repo.index.stages)
    assert len(tracked) > 100
    assert [file for file in tracked if not made & {file, *file.parents}] == []


def test_a_bare_repro_runs_no_opt_in_stage_and_the_overview_after_every_notebook(repo):
    default = [stage for stage in repo.index.stages if Path(stage.path) == ROOT / "dvc.yaml"]
    assert len(default) < len(repo.index.stages)
    assert {needed for stage in default for needed in repo.index.graph[stage]} <= set(default)
    (overview,) = (stage for stage in default if stage.name == "overview")
    publishing = {stage for stage in default if any(out.parts[0] == "results" for out in outputs([stage]))}
    assert publishing <= set(repo.index.graph[overview])


def test_no_name_from_params_yaml_is_in_a_command():
    for name in "dvc.yaml", "extras/dvc.yaml":
        commands = [line for line in (ROOT / name).read_text().splitlines() if "python -m" in line]
        assert commands and not any("$" in line for line in commands)
