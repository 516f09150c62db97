"""dvc.yaml against the code, and DVC itself on a small copy of the study."""

import json
import os
import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from imports import ROOT, files_used
from ruamel.yaml import YAML

from wordpix.study.overview import Results
from wordpix.study.parameters import read_yaml

STAGES = {name: stage.get("do", stage) for name, stage in read_yaml(ROOT / "dvc.yaml")["stages"].items()}
RUNS = {name: stage["cmd"].split()[3] for name, stage in STAGES.items() if name != "sources"}


@pytest.mark.parametrize("stage", RUNS)
def test_a_stage_depends_on_the_code_that_it_imports(stage):
    # Ready-made blobs are read by the same step, but never reach the vision code.
    covered = (*STAGES[stage]["deps"], *["wordpix/vision"] * (stage == "read"))
    assert {file for file in files_used(RUNS[stage]) if not file.startswith(covered)} == set()


@pytest.mark.parametrize("stage", [stage for stage, name in RUNS.items() if not name[0].isdigit()])
def test_restyling_a_figure_refits_nothing(stage):
    drawing = [str(file.relative_to(ROOT)) for file in ROOT.glob("wordpix/study/figures_*.py")]
    assert drawing
    for file in (*drawing, "wordpix/study/style.py"):
        assert not file.startswith(tuple(STAGES[stage]["deps"]))


def set_parameters(folder, **sections):
    values = read_yaml(folder / "params.yaml")
    for name, changes in sections.items():
        values[name] |= changes
    YAML().dump(values, folder / "params.yaml")


def test_dvc_reruns_only_what_a_change_touches(tmp_path, monkeypatch):
    for name in "wordpix", "notebooks":
        shutil.copytree(ROOT / name, tmp_path / name)
    for name in "dvc.yaml", "params.yaml", ".dvcignore", ".dvc/config":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]))
    set_parameters(
        tmp_path,
        collections={"scenes": {"reader": "scenes", "pictures": 150, "max_samples": 2}},
        models={"nodes": 20, "tokens": 20},
        fit={"models": ["discrete-translation", "linear-D-0"]},
    )

    def repro():
        done = subprocess.run(["dvc", "repro", "annotation@scenes"], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return set(re.findall(r"Running stage '(\w+)", done.stdout))

    assert repro() == {"sources", "segment", "fit", "annotation"}
    scores = pd.read_csv("results/scenes/annotation.csv")
    assert list(scores) == ["sample", "method", "split", "measure", "value"]
    assert set(scores.method) == {"prior", "discrete-translation", "linear-D-0-doc-vert"}
    assert not list(tmp_path.glob("data/.checkpoints/*"))
    assert repro() == set()

    notebook = json.loads((tmp_path / "notebooks/03_annotation.ipynb").read_text())
    for cell in notebook["cells"]:
        cell.get("outputs", []).clear()
    (tmp_path / "notebooks/03_annotation.ipynb").write_text(json.dumps(notebook))
    assert repro() == {"sources"}

    set_parameters(tmp_path, annotation={"ns_level": 12}, visualness={"draws": 7})
    assert Results().changed == {"scenes": ["annotation"]}
    assert Results().title("scenes") == "scenes (synthetic)*"
    assert repro() == {"annotation"}
    assert Results().changed == {"scenes": []}

    set_parameters(tmp_path, fit={"models": ["linear-D-0"]})
    assert set(Results().stacked("annotation").method) == {"prior", "linear-D-0-doc-vert"}
    set_parameters(tmp_path, run=dict.fromkeys(read_yaml(tmp_path / "params.yaml")["run"], []))
    text = read_yaml(tmp_path / "params.yaml")
    del text["collections"]["scenes"]
    YAML().dump(text, tmp_path / "params.yaml")
    assert Results().gather("annotation") == {}
