"""DVC itself, on a small copy of the study."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from projects import PROBE, ROOT, masked, run_notebook, set_parameters
from ruamel.yaml import YAML

from wordpix.report.reproduction import reproduction
from wordpix.report.results import Results
from wordpix.study.digits import as_csv
from wordpix.study.parameters import read_yaml

RUNS = dict.fromkeys(read_yaml(ROOT / "params.yaml")["run"], [])


@pytest.fixture
def checkout(project, monkeypatch):
    for name in "wordpix", "notebooks", "data/tables":
        shutil.copytree(ROOT / name, project / name)
    for name in (
        "dvc.yaml",
        "extras/dvc.yaml",
        ".dvcignore",
        ".gitignore",
        ".dvc/config",
        "data/watched/README.md",
    ):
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
def test_dvc_reruns_only_what_a_change_touches(checkout):
    listed = dict.fromkeys(("segment", "annotation", "iterations"), ["scenes"])
    set_parameters(checkout, collections={"scenes": {"reader": "scenes", "pictures": 60}}, run=listed)
    assert "annotation" in stages(run("dvc", "repro", "annotation@scenes", "iterations@scenes"))
    assert "All 2 editions under results/ belong" in run("dvc", "repro", "--force", "sources")
    run("git", "add", "results", "data")
    run("git", "-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "--message", "Publish")
    edition = (checkout / "results/scenes/12_annotation.ipynb").read_text()
    assert "publish = True" not in edition and "%|" not in edition and str(checkout) not in edition

    edit(checkout / "wordpix/corpus.py", '"""Pictures as', '# A comment\n"""Photographs as')
    edit(checkout / "notebooks/12_annotation.ipynb", "# or a list of your own", "# or yours")
    notebook = json.loads((checkout / "notebooks/13_iterations.ipynb").read_text())
    for cell in notebook["cells"]:
        cell.get("outputs", []).clear()
    (checkout / "notebooks/13_iterations.ipynb").write_text(json.dumps(notebook))
    assert stages(run("dvc", "repro", "annotation@scenes", "iterations@scenes")) == {"sources"}
    assert (
        run("dvc", "status", "--json", "--with-deps", "annotation@scenes", "iterations@scenes").strip()
        == "{}"
    )

    fitted = sorted(checkout.glob("data/cache/*/[cft]*/*"))
    edit(checkout / "wordpix/plots/style.py", '"#d55e00"', '"#d55e01"')
    assert stages(run("dvc", "repro", "annotation@scenes")) == {"sources", "annotation"}
    assert sorted(checkout.glob("data/cache/*/[cft]*/*")) == fitted

    # As after `dvc pull`: the stages' outputs are here, and the cache is not.
    shutil.rmtree(checkout / "data/cache")
    set_parameters(checkout, fit={"models": ["discrete-translation", "linear-D-0", "linear-I-0"]})
    assert "\nannotation@scenes iterations@scenes\n" in run("dvc", "repro", "sources")
    assert Results().title("scenes") == "scenes (synthetic)*"
    assert "Fitting 2 of 6: linear-I-0\n" in run("dvc", "repro", "annotation@scenes")
    assert run("dvc", "repro", "--force", "sources").count(
        "are stale. Their stages are:\niterations@scenes\n"
    )
    said = reproduction(checkout, ["scenes"])
    assert (
        re.search(r"annotation.csv: \d+ rows .*published with other code", said) and "iterations" not in said
    )

    set_parameters(checkout, fit={"models": ["linear-D-0"]}, run=RUNS)
    assert set(Results().rows("scenes", "annotation").method) == {"prior", "linear-D-0-doc-vert"}
    values = read_yaml(checkout / "params.yaml")
    del values["collections"]["scenes"]
    YAML().dump(values, checkout / "params.yaml")
    assert Results().folders == {}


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
    published = (checkout / "results/toy/annotation.csv").read_text()
    assert as_csv(run_notebook("12")["table"]) == published
    assert "The paper's methods, 1 in all" in (checkout / "results/toy/12_annotation.ipynb").read_text()
    shutil.move(checkout / "aside", checkout / "data/toy")

    before = {file: file.read_bytes() for file in checkout.glob("results/toy/*")}
    edit(checkout / "notebooks/12_annotation.ipynb", "save_table(table,", "save_table(table.head(),")
    edit(checkout / "notebooks/12_annotation.ipynb", "plot_gains({", "1 / 0, plot_gains({")
    assert "ZeroDivisionError" in run("dvc", "repro", "annotation@toy", fails=True)
    assert {file: file.read_bytes() for file in checkout.glob("results/toy/*")} == before


def test_neither_a_name_nor_a_profile_is_run_as_code(checkout, monkeypatch):
    name = "a;touch made"
    set_parameters(
        checkout,
        collections={name: {"reader": "corpus", "path": "toy.npz"}},
        run={"read": [name], "iterations": [name]},
        iterations={"methods": ["discrete-translation"]},
    )
    (profile := checkout / "ipython/profile_default").mkdir(parents=True)
    (profile / "ipython_kernel_config.py").write_text("c.InlineBackend.figure_formats = ['svg']")
    (checkout / "startup.py").write_text(f"open({str(checkout / 'made')!r}, 'w')")
    monkeypatch.setenv("IPYTHONDIR", str(profile.parent))
    monkeypatch.setenv("PYTHONSTARTUP", str(checkout / "startup.py"))
    run("dvc", "repro", f"iterations@{name}")
    edition = (checkout / "results" / name / "13_iterations.ipynb").read_text()
    assert "image/png" in edition and "image/svg" not in edition and not (checkout / "made").exists()


@pytest.mark.parametrize("stored", ["params.yaml", "e76856d/params.yaml"])
def test_released_parameters_and_stage_names_still_make_a_pipeline(checkout, stored):
    shutil.copy(ROOT / "tests/released" / stored, checkout)
    released = read_yaml(ROOT / "tests/released/stages.yaml")
    listed = run("dvc", "stage", "list", "--name-only", "--fail").split()
    assert set(released) <= {name.partition("@")[0] for name in listed}
    run("dvc", "repro", "sources")
