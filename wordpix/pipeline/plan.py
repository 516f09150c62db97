"""`make demo`, `make study` and `make extras`: which stages to ask DVC for."""

import subprocess
import sys
from pathlib import Path

import pandas as pd

from wordpix.collections.sources import find, locate, obstacle, resolve
from wordpix.errors import InputError
from wordpix.report.reproduction import reproduction
from wordpix.study.parameters import Parameters, load_parameters
from wordpix.study.tables import with_error

DEMO, EXTRAS = "scenes", "extras/dvc.yaml"
_DVC = (sys.executable, "-m", "dvc")
_NEXT = """
Next, `make lab`. Its start page lists every notebook, such as:
  notebooks/00_overview.ipynb     what was found on real photographs
  notebooks/11_models.ipynb       how keywords alone can name a region
  notebooks/50_your_model.ipynb   a model of your own, beside the paper's"""


def demo(root: Path) -> None:
    params, stages = load_parameters(root), stages_in(root, "dvc.yaml")
    if DEMO not in stages:
        raise InputError(f"params.yaml must list {DEMO} under run: for `make demo`")
    repro(root, "--force", *stages[DEMO])
    if DEMO in params.run.annotation:
        print(f"\n{params.title(DEMO)}: {_gains(pd.read_csv(root / 'results' / DEMO / 'annotation.csv'))}")
    print(f"\n{reproduction(root, [DEMO])}\n{_NEXT}")


def study(root: Path) -> None:
    _run(root, "dvc.yaml")


def extras(root: Path) -> None:
    _run(root, EXTRAS)


def _run(root: Path, file: str) -> None:
    """The stages of every collection that is here or can be downloaded, and then the overview."""
    params, stages = load_parameters(root), stages_in(root, file)
    listed = [name for name in params.collections if name in stages]
    left_out = _unavailable(params, listed)
    chosen = [name for name in listed if name not in left_out]
    try:
        for name in chosen:
            # A fresh clone's dvc.lock calls the experiments done, so the first run here is forced.
            # So is every opt-in run, as DVC does not watch those collections' files.
            done = root / "data" / name / "run-here"
            force = ["--force"] if file == EXTRAS or not done.exists() else []
            repro(root, *force, *stages[name])
            if file != EXTRAS:
                done.parent.mkdir(parents=True, exist_ok=True)
                done.touch()
        repro(root, "--single-item", "sources", "overview")
        print(f"\n{reproduction(root, chosen)}")
    finally:
        for name, reason in left_out.items():
            print(f"\nNot run, with its results left as they were: {name}\n  {reason}")


def _unavailable(params: Parameters, names: list[str]) -> dict[str, str]:
    """With the reasons. Downloads come before any stage, so that one that fails stops no other collection."""
    states = {name: availability(params, name) for name in names}
    for name, (state, _) in states.items():
        print(f"{name:<{max(map(len, names))}}  {state}", flush=True)
    left_out = {name: reason for name, (_, reason) in states.items() if reason}
    for name in (name for name, (state, _) in states.items() if state == "downloadable"):
        try:
            locate(params.collections[name].reader)
        except InputError as error:
            left_out[name] = str(error)
            print(f"{name} is unavailable after all: the download failed", flush=True)
    return left_out


def availability(params: Parameters, collection: str) -> tuple[str, str]:
    """Present, downloadable or unavailable; and why, if it is the last."""
    definition = params.collections[collection]
    try:
        if params.regions_of(collection).deep:
            from wordpix.vision.deep import require_deep

            require_deep()
        if definition.path:
            resolve(definition.path)
    except InputError as error:
        return "unavailable", str(error)
    if not definition.record.source or find(definition.reader):
        return "present", ""
    reason = obstacle(definition.reader)
    return ("unavailable", reason) if reason else ("downloadable", "")


def stages_in(root: Path, file: str) -> dict[str, list[str]]:
    """By collection."""
    listed = subprocess.run(
        [*_DVC, "stage", "list", "--name-only", "--fail", file], cwd=root, stdout=subprocess.PIPE, text=True
    )
    if listed.returncode:
        sys.exit(listed.returncode)
    stages: dict[str, list[str]] = {}
    for stage in listed.stdout.splitlines():
        stages.setdefault(stage.strip().partition("@")[2], []).append(stage.strip())
    return stages


def repro(root: Path, *arguments: str) -> None:
    if status := subprocess.call([*_DVC, "repro", *arguments], cwd=root):
        sys.exit(status)


def _gains(scores: pd.DataFrame) -> str:
    one_rule = ~scores.method.str.startswith("binary") | scores.method.str.endswith("region-cluster")
    scores = scores[(scores.split == "heldout") & (scores.method != "prior") & one_rule]
    table = with_error(scores, ["method", "measure"]).unstack(sort=False)
    return (
        "gain over the word prior on held-out pictures, "
        f"mean (standard error) of {scores['sample'].nunique()} samples\n\n"
        + table.rename_axis(index=None, columns=None).to_string()
    )
