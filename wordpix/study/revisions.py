"""The study's files in a commit, a DVC experiment or the workspace."""

import subprocess
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from wordpix.errors import InputError
from wordpix.study.parameters import Parameters, find_checkout, parse_yaml

WORKSPACE = "workspace"


class Revision:
    def __init__(self, root: Path, name: str) -> None:
        self.root, self.name = root, name
        self.commit = None if name == WORKSPACE else self._find_commit()

    def read(self, path: str) -> bytes | None:
        if self.commit:
            return _git(self.root, "cat-file", "blob", f"{self.commit}:./{path}")
        return file.read_bytes() if (file := self.root / path).is_file() else None

    @cached_property
    def params(self) -> Parameters:
        source = f"params.yaml of {self.name}"
        return Parameters.checked(parse_yaml(self.read("params.yaml") or b"", source), source)

    def _find_commit(self) -> str:
        if commit := _git(self.root, "rev-parse", "--verify", "--end-of-options", f"{self.name}^{{commit}}"):
            return commit.decode().strip()
        if not (head := _git(self.root, "rev-parse", "--verify", "HEAD")):
            raise InputError(f"{self.name} cannot be looked up, as {self.root} has no git history")
        # DVC keeps an experiment as refs/exps/<its baseline commit, cut after two digits>/<name>.
        listed = (
            _git(self.root, "for-each-ref", "--format=%(objectname) %(refname)", "refs/exps/??/*/*") or b""
        )
        found = {}
        for line in listed.decode().splitlines():
            experiment, _, reference = line.partition(" ")
            _, _, start, rest, name = reference.split("/")
            if name == self.name:
                found[start + rest] = experiment
        if here := found.get(head.decode().strip()):
            return here
        if len(found) == 1:
            return found.popitem()[1]
        if found:
            commits = " or ".join(experiment[:7] for experiment in found.values())
            raise InputError(f"several DVC experiments are called {self.name}: give {commits}")
        raise InputError(
            f"{self.name!r} is no commit, DVC experiment, model or variant; "
            "`dvc exp list --all-commits` names the experiments"
        )


def present_commit() -> str | None:
    """Of the nearest checkout, ending in `-dirty` if a tracked file has changed since."""
    root = find_checkout()
    found = root and _git(root, "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*")
    return found.decode().strip() if found else None


def _git(root: Path, *arguments: str) -> bytes | None:
    with suppress(FileNotFoundError, subprocess.CalledProcessError):
        return subprocess.run(["git", *arguments], cwd=root, capture_output=True, check=True).stdout
    return None
