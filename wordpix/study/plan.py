"""Which of DVC's stages `make demo`, `make test` and `make study` run."""

import subprocess
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

from wordpix.errors import InputError
from wordpix.readers.sources import SOURCES, find, locate, obstacle, resolve
from wordpix.study.parameters import Parameters, find_root, load_parameters

DEMO = "scenes"


def demo(root: Path, params: Parameters) -> None:
    """Forced, because a fresh clone's dvc.lock would let DVC skip the experiments."""
    _repro(root, "--force", *_names(_demo_stages(root)))


def demo_data(root: Path, params: Parameters) -> None:
    """The data that the notebooks load; results are left as they are."""
    stages = _demo_stages(root)
    _repro(root, *_names([s for s in stages if any(out.def_path.startswith("data/") for out in s.outs)]))


def study(root: Path, params: Parameters) -> None:
    listed = [name for name in params.collections if any(name in names for _, names in params.run)]
    states = {name: availability(params, name) for name in listed}
    for name, (state, _) in states.items():
        print(f"{name:<{max(map(len, listed))}}  {state}", flush=True)
    left_out = {name: reason for name, (_, reason) in states.items() if reason}
    # Before any stage, as DVC deletes a stage's outputs even if it then fails.
    for name in (name for name, (state, _) in states.items() if state == "downloadable"):
        try:
            locate(params.collections[name].reader)
        except InputError as error:
            left_out[name] = str(error)
            print(f"{name} is unavailable after all: the download failed", flush=True)
    try:
        _repro(root, "sources", *_names(_stages(root, set(listed) - set(left_out))))
        _repro(root, "--single-item", "overview")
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


def _demo_stages(root: Path) -> list[Any]:
    # With no targets, DVC would run every collection.
    if not (stages := _stages(root, [DEMO])):
        raise InputError(f"params.yaml must list {DEMO} under run: for `make demo` and `make test`")
    return stages


def _stages(root: Path, collections: Collection[str]) -> list[Any]:
    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    try:
        with Repo(str(root)) as repo:
            return [stage for stage in repo.index.stages if stage.addressing.partition("@")[2] in collections]
    except DvcException as error:
        raise InputError(f"DVC cannot read the pipeline: {error}") from None


def _names(stages: list[Any]) -> list[str]:
    return [stage.name for stage in stages]


def _repro(root: Path, *arguments: str) -> None:
    if status := subprocess.call([sys.executable, "-m", "dvc", "repro", *arguments], cwd=root):
        sys.exit(status)


if __name__ == "__main__":
    try:
        {"demo": demo, "data": demo_data, "study": study}[sys.argv[1]](find_root(), load_parameters())
    except InputError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
