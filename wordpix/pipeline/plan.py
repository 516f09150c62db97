"""`make study`: the stages of every collection that is here or can be downloaded."""

import subprocess
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wordpix.errors import InputError
from wordpix.readers.sources import SOURCES, find, locate, obstacle, resolve
from wordpix.study.parameters import Parameters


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
        stages = [stage.name for stage in stages_of(repo, set(listed) - set(left_out))]
    try:
        repro(root, "sources", *stages)
        repro(root, "--single-item", "overview")
    finally:
        for name, reason in left_out.items():
            print(f"\nNot run, with its results left as they were: {name}\n  {reason}")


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
