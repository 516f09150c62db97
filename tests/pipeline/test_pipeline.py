"""DVC itself, on a small copy of the study."""

import json
import os
import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from projects import PROBE, ROOT, masked, run_notebook, set_parameters
from ruamel.yaml import YAML

from wordpix.pipeline import plan
from wordpix.report.results import Results
from wordpix.study.parameters import load_parameters, read_yaml

RUNS = dict.fromkeys(read_yaml(ROOT / "params.yaml")["run"], [])


@pytest.fixture
def checkout(project, monkeypatch):
    for name in "wordpix", "notebooks", "data/tables":
        shutil.copytree(ROOT / name, project / name)
    for name in "dvc.yaml", ".dvcignore", ".gitignore", ".dvc/config", "data/watched/README.md":
        (project / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, project / name)
    subprocess.run(["git", "init", "-q"], check=True)
    monkeypatch.setenv("PATH", os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]))
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(project / "site"))
    set_parameters(project, run=RUNS, regions={}, annotation={}, iterations={"scored": [1, 2]})
    return project


def run(*command, fails=False):
    done = subprocess.run(command, capture_output=True, text=True)
    assert bool(done.returncode) == fails, done.stdout + done.stderr
    return done.stdout + done.stderr


def stages(printed):
    return set(re.findall(r"Running stage '(\w+)", printed))


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


@pytest.mark.filterwarnings("ignore:the protocol leaves little")
def test_after_the_demo_dvc_reruns_only_what_a_change_touches(checkout):
    listed = dict.fromkeys(("segment", "annotation", "iterations"), ["scenes"])
    set_parameters(checkout, collections={"scenes": {"reader": "scenes", "pictures": 60}}, run=listed)
    printed = run("python", "-m", "wordpix.pipeline", "demo")
    assert re.search("Changed: .*annotation.csv.*Next", printed, re.S)
    assert (checkout / "data/scenes/sweep/scores.csv").exists()
    edition = (checkout / "results/scenes/12_annotation.ipynb").read_text()
    assert "publish = True" not in edition and "%|" not in edition and str(checkout) not in edition

    edit(checkout / "wordpix/corpus.py", '"""Pictures as', '# A comment\n"""Photographs as')
    edit(checkout / "notebooks/12_annotation.ipynb", "# or a list of your own", "# or yours")
    notebook = json.loads((checkout / "notebooks/13_iterations.ipynb").read_text())
    for cell in notebook["cells"]:
        cell.get("outputs", []).clear()
    (checkout / "notebooks/13_iterations.ipynb").write_text(json.dumps(notebook))
    assert stages(run("dvc", "repro", "annotation@scenes", "sweep@scenes")) == {"sources"}
    assert run("dvc", "status", "--json", "--with-deps", "annotation@scenes", "sweep@scenes").strip() == "{}"

    fitted = sorted(checkout.glob("data/cache/[cft]*/*"))
    edit(checkout / "wordpix/plots/style.py", '"#d55e00"', '"#d55e01"')
    assert stages(run("dvc", "repro", "annotation@scenes")) == {"sources", "annotation"}
    assert sorted(checkout.glob("data/cache/[cft]*/*")) == fitted

    # As after `dvc pull`: the stages' outputs are here, and the cache is not.
    shutil.rmtree(checkout / "data/cache")
    set_parameters(checkout, fit={"models": ["discrete-translation", "linear-D-0", "linear-I-0"]})
    assert Results().changed == {"scenes": ["fit", "fit.models"]}
    assert Results().title("scenes") == "scenes (synthetic)*"
    assert "Fitting 2 of 6: linear-I-0\n" in run("dvc", "repro", "annotation@scenes")
    assert Results().changed == {"scenes": []}

    set_parameters(checkout, fit={"models": ["linear-D-0"]}, run=RUNS)
    assert set(Results().stacked("annotation").method) == {"prior", "linear-D-0-doc-vert"}
    values = read_yaml(checkout / "params.yaml")
    del values["collections"]["scenes"]
    YAML().dump(values, checkout / "params.yaml")
    assert Results().gather("annotation") == {}


def test_dvc_watches_ones_own_files_and_a_failure_keeps_the_results(checkout):
    (checkout / "my_models.py").write_text(PROBE)
    set_parameters(
        checkout,
        run={"read": ["toy"], "annotation": ["toy"]},
        variants={"mine": {"model": "my_models:Probe"}},
        fit={"models": ["discrete-translation", "mine"]},
    )
    assert "<Sample 1: 144 train, 48 heldout, 48 novel pictures; 12 words>" in run("dvc", "repro", "fit@toy")
    edit(checkout / "my_models.py", "0.01", "0.02")
    assert "Fitting 2 of 4: mine\n" in run("dvc", "repro", "fit@toy")

    masked(noise=0.4).save(checkout / "toy.npz")
    assert stages(run("dvc", "repro", "annotation@toy")) == {"sources", "read", "fit", "annotation"}
    shutil.rmtree(checkout / "data/cache")
    shutil.move(checkout / "data/toy", checkout / "aside")
    published = pd.read_csv("results/toy/annotation.csv")
    pd.testing.assert_frame_equal(published, run_notebook("12")["table"], rtol=1e-5)
    shutil.move(checkout / "aside", checkout / "data/toy")

    before = {file: file.read_bytes() for file in checkout.glob("results/toy/*")}
    edit(checkout / "notebooks/12_annotation.ipynb", "save_table(table,", "save_table(table.head(),")
    edit(checkout / "notebooks/12_annotation.ipynb", "plot_gains({", "1 / 0, plot_gains({")
    assert "ZeroDivisionError" in run("dvc", "repro", "annotation@toy", fails=True)
    assert {file: file.read_bytes() for file in checkout.glob("results/toy/*")} == before


def test_the_study_runs_notebooks_side_by_side_and_dvc_then_finds_them_done(checkout, monkeypatch, capfd):
    set_parameters(
        checkout,
        run={"read": ["toy"], "iterations": ["toy"], "information": ["toy"]},
        iterations={"methods": ["discrete-translation"]},
        information={"regions": {}},
    )
    repro = plan.repro
    monkeypatch.setattr(plan, "repro", lambda root, *names: "overview" in names or repro(root, *names))
    monkeypatch.setattr(plan, "_MANY", 2)
    plan.study(checkout, load_parameters(checkout))
    printed = capfd.readouterr().out
    assert "Running 2 notebooks" in printed
    assert stages(printed) == {"sources", "read", "context", "sweep", "concepts"}
    assert (checkout / "data/toy/sweep/scores.csv").read_text().startswith("sample,method")


def test_released_parameters_and_stage_names_still_make_a_pipeline(checkout):
    shutil.copy(ROOT / "tests/released/params.yaml", checkout)
    released = read_yaml(ROOT / "tests/released/names.yaml")["stages"]
    listed = run("dvc", "stage", "list", "--name-only").split()
    assert set(released) <= {name.partition("@")[0] for name in listed}
    values = read_yaml(checkout / "params.yaml")
    for stage in read_yaml(checkout / "dvc.yaml")["stages"].values():
        for key in stage.get("do", {}).get("params", [None])[1:]:
            section, _, name = key.partition(".")
            assert not name or name in values[section]
