"""Chosen files of a pinned git commit, checked before they appear under their final name."""

import hashlib
import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from wordpix.errors import InputError

PATIENCE = 10  # seconds for a server to answer
_OPTIONS = (
    "core.autocrlf=false",
    "core.eol=lf",
    f"core.hooksPath={os.devnull}",
    f"core.attributesFile={os.devnull}",
    "fetch.negotiationAlgorithm=noop",
    "gc.auto=0",
    "maintenance.auto=false",
    "http.lowSpeedLimit=1",
    f"http.lowSpeedTime={2 * PATIENCE}",
)


@dataclass(frozen=True)
class Repository:
    url: str
    commit: str
    patterns: tuple[str, ...]  # of the files wanted, under `folder`
    folder: str = ""


def download(repositories: Sequence[Repository], digest: str, target: Path) -> None:
    from wordpix.storage import scratch_folder  # which loads numpy

    try:
        with scratch_folder(target.parent) as scratch:
            (draft := scratch / "files").mkdir()
            for number, repository in enumerate(repositories):
                _fetch(repository, draft.with_name(f"{number}.git"), draft)
            if (found := folder_digest(draft)) != digest:
                raise InputError(f"the files' checksum is {found}, not the recorded {digest}")
            if not any(target.glob("[!.]*")):  # another run may have finished first
                shutil.rmtree(target, ignore_errors=True)
                draft.rename(target)
    except OSError as error:
        raise InputError(str(error)) from None


def folder_digest(folder: Path) -> str:
    """The SHA-256 of what `sha256sum` prints for the files, in the order of their relative paths."""
    names = sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())
    lines = [f"{hashlib.sha256((folder / name).read_bytes()).hexdigest()}  {name}\n" for name in names]
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def _fetch(repository: Repository, store: Path, draft: Path) -> None:
    """First the commit's listing, then only the files that match. Git shows the progress."""
    places = {"GIT_DIR": store, "GIT_INDEX_FILE": store / "index", "GIT_WORK_TREE": draft}
    environment = os.environ | {name: str(place) for name, place in places.items()}
    # The user's settings for proxies and mirrors hold, but none that would change the files or their names.
    environment |= {"GIT_TERMINAL_PROMPT": "0", "GIT_ATTR_NOSYSTEM": "1"}
    environment["GIT_DEFAULT_HASH"] = "sha1" if len(repository.commit) == 40 else "sha256"

    def git(*arguments: str, **options: Any) -> str:
        command = ["git", *(f for option in _OPTIONS for f in ("-c", option)), *arguments]
        try:
            return subprocess.check_output(command, cwd=draft, env=environment, encoding="utf-8", **options)
        except subprocess.TimeoutExpired:
            raise InputError(f"{repository.url} did not answer in {PATIENCE} seconds") from None
        except subprocess.CalledProcessError as error:
            detail = (error.stderr or f"git {arguments[0]} failed").strip().splitlines()[0]
            raise InputError(f"{repository.url} could not be fetched ({detail})") from None

    git("init", "--quiet", "--template=")
    git("remote", "add", "origin", repository.url)
    # Git has no time limit of its own on connecting.
    git("ls-remote", "origin", "HEAD", timeout=PATIENCE, stderr=subprocess.PIPE)
    fetch = ("fetch", "--filter=blob:none", "--no-tags", "--no-write-fetch-head", "origin")
    git(*fetch, "--quiet", "--depth=1", repository.commit)
    wanted = [
        entry
        for entry in git("ls-tree", "-r", f"{repository.commit}:{repository.folder}").splitlines()
        if any(fnmatchcase(entry.partition("\t")[2], pattern) for pattern in repository.patterns)
    ]
    git(*fetch, "--progress", "--stdin", input="".join(f"{entry.split()[2]}\n" for entry in wanted))
    git("update-index", "--index-info", input="".join(f"{entry}\n" for entry in wanted))
    git("checkout-index", "--all")
