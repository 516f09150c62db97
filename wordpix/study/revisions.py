"""The study's files in a commit, a DVC experiment or the workspace, and what its results were made with."""

import hashlib
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from wordpix.errors import InputError

WORKSPACE = "workspace"


class Revision:
    def __init__(self, root: Path, name: str) -> None:
        self.root, self.name = root, name
        self.commit = None if name == WORKSPACE else self._find_commit()

    def read(self, path: str) -> bytes | None:
        if self.commit:
            return self._git("cat-file", "blob", f"{self.commit}:./{path}")
        return file.read_bytes() if (file := self.root / path).is_file() else None

    @cached_property
    def params(self) -> dict[str, Any]:
        """params.yaml, unchecked: it may name models that are gone."""
        return self._read_yaml("params.yaml")

    def made_with(self, path: str) -> dict[str, Any] | None:
        """The parameters, by dotted key, that dvc.lock records for the stages that led to this file.

        None if it describes another file, or if an earlier stage has run again since.
        """
        checksum = hashlib.md5(self.read(path) or b"", usedforsecurity=False).hexdigest()
        stages = list(self._stages_behind({"path": path, "md5": checksum}))
        if not stages or None in stages:
            return None
        recorded = [stage.get("params", {}).get("params.yaml", {}) for stage in stages if stage]
        return {key: value for params in recorded for key, value in params.items()}

    def _stages_behind(self, file: dict[str, Any]) -> Iterator[dict[str, Any] | None]:
        for name, stage in self._stages.items():
            for made in stage.get("outs", ()):
                if made["path"] == file["path"] and name != "sources":  # which runs after any change
                    yield stage if made.get("md5") == file.get("md5") else None
                    for used in stage.get("deps", ()):
                        yield from self._stages_behind(used)

    @cached_property
    def _stages(self) -> dict[str, Any]:
        return self._read_yaml("dvc.lock").get("stages", {})

    def _read_yaml(self, path: str) -> dict[str, Any]:
        try:
            return YAML(typ="safe", pure=True).load(self.read(path) or b"") or {}
        except YAMLError as error:
            raise InputError(f"{path} of {self.name} is not valid YAML: {error}") from None

    def _find_commit(self) -> str:
        if commit := self._git("rev-parse", "--verify", "--end-of-options", f"{self.name}^{{commit}}"):
            return commit.decode().strip()
        if not (head := self._git("rev-parse", "--verify", "HEAD")):
            raise InputError(f"{self.name} cannot be looked up, as {self.root} has no git history")
        # DVC keeps an experiment as refs/exps/<its baseline commit, cut after two digits>/<name>.
        listed = self._git("for-each-ref", "--format=%(objectname) %(refname)", "refs/exps/??/*/*") or b""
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

    def _git(self, *arguments: str) -> bytes | None:
        with suppress(FileNotFoundError, subprocess.CalledProcessError):
            return subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, check=True).stdout
        return None
