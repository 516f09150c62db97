"""`make study`: the stages of every collection that is here or can be downloaded."""

import subprocess
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wordpix.collections.sources import SOURCES, find, locate, obstacle, resolve
from wordpix.errors import InputError
from wordpix.pipeline.together import is_notebook, record, run_together
from wordpix.study.parameters import Parameters

_MANY = 12


def study(root: Path, params: Parameters) -> None:
    listed = [name for name in params.collections if any(name in names for _, names in params.run)]
    states = {name: availability(params, name) for name in listed}
    for name, (state, _) in states.items():
        print(f"{name:<{max(map(len, listed))}}  {state}", flush=True)
    left_out = {name: reason for name, (_, reason) in states.items() if reason}
    # Before any stage, so that a failed download does not stop the other collections.
    for name in (name for name, (state, _) in states.items() if state == "downloadable"):
        try:
            locate(params.collections[name].reader)
        except InputError as error:
            left_out[name] = str(error)
            print(f"{name} is unavailable after all: the download failed", flush=True)
    with open_pipeline(root) as repo:
        stages = stages_of(repo, set(listed) - set(left_out))
    first = [s for s in stages if not any(dep.def_path.startswith("results") for dep in s.deps)]
    try:
        if notebooks := {stage.name for stage in first if is_notebook(stage)}:
            repro(root, "sources", *(stage.name for stage in first if stage.name not in notebooks))
            _run_many_together(root, notebooks)
        repro(root, "sources", *(stage.name for stage in stages))
        repro(root, "--single-item", "overview")
    finally:
        for name, reason in left_out.items():
            print(f"\nNot run, with its results left as they were: {name}\n  {reason}")


def _run_many_together(root: Path, names: set[str]) -> None:
    """A few are left to DVC, which gives each of them every core."""
    from dvc.repo import lock_repo

    with open_pipeline(root) as repo, lock_repo(repo):
        due = [stage for stage in repo.index.stages if stage.addressing in names and stage.changed()]
        ended: list[Any] = []
        try:
            ended.extend(run_together(root, due, 2) if len(due) >= _MANY else ())
        finally:
            record(ended)


def availability(params: Parameters, collection: str) -> tuple[str, str]:
    """Present, downloadable or unavailable; and why, if it is the last."""
    definition = params.collections[collection]
    try:
        if "deep" in params.regions_of(collection).features:
            from wordpix.vision.deep import require_deep

            require_deep()
        if definition.path:
            resolve(definition.path)
    except InputError as error:
        return "unavailable", str(error)
    if definition.reader not in SOURCES or find(definition.reader):
        return "present", ""
    reason = obstacle(definition.reader)
    return ("unavailable", reason) if reason else ("downloadable", "")


@contextmanager
def open_pipeline(root: Path) -> Iterator[Any]:
    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    try:
        with Repo(str(root)) as repo:
            yield repo
    except DvcException as error:
        raise InputError(f"DVC: {error}") from None


def stages_of(repo: Any, collections: Collection[str]) -> list[Any]:
    return [stage for stage in repo.index.stages if stage.addressing.partition("@")[2] in collections]


def repro(root: Path, *arguments: str) -> None:
    if status := subprocess.call([sys.executable, "-m", "dvc", "repro", *arguments], cwd=root):
        sys.exit(status)
