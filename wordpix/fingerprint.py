"""Digests of code and of files, under which what they made is remembered.

Code is digested from its syntax tree, so comments, docstrings and layout make no difference.
"""

import ast
import hashlib
import os
import sys
import sysconfig
import threading
import time
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any, NamedTuple

from wordpix.errors import InputError

PACKAGE = Path(__file__).parent
_HOME = PACKAGE.parent
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")
_DATA_SUFFIXES = (".csv", ".json", ".html", ".js", ".css")
_IMPORTED = time.time()
_first_seen: dict[Path, str] = {}
_parsing = threading.Lock()  # Python 3.11's parser fails when two threads of a Dask worker are in it


class Source(NamedTuple):
    digest: str
    text: str  # without comments and docstrings
    mentions: frozenset[str]  # modules that it may import, and files beside it that it may read


def digest(*parts: Any) -> str:
    """Of values whose `repr` says all about them."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


def code_digest(*modules: str) -> str:
    """Of these modules or whole subpackages, and of all that they import from wordpix or their own home.

    No computed value depends on how it is drawn, so `wordpix.plots` counts only where it is named.
    """
    files: dict[str, Path] = {}
    for module in modules:
        is_ours = module.partition(".")[0] == "wordpix"
        files |= _package_files(module) if is_ours else code_files([module], leave_out="wordpix.plots")
    found = {name: read_source(file).digest for name, file in files.items()}
    for name, file in files.items():
        if name.partition(".")[0] != "wordpix":
            continue
        maybe_older = name in sys.modules and file not in _first_seen and file.stat().st_mtime > _IMPORTED
        if maybe_older or _first_seen.setdefault(file, found[name]) != found[name]:
            raise InputError(f"{name} has changed since it was imported: restart Python, or the kernel")
    return digest(sorted(found.items()))


def code_files(modules: Iterable[str], leave_out: str | None = None) -> dict[str, Path]:
    """By name, the files of `modules` and those that they lead to. Other libraries are not followed."""
    found: dict[str, Path] = {}
    tried = set()
    waiting = [(name, home_of(name)) for name in modules]
    for name, home in list(waiting):
        if "." in name and (folder := home.joinpath(*name.split("."))).is_dir():
            waiting += [(f"{name}.{file.stem}", home) for file in folder.glob("[!_]*.py")]
    while waiting:
        name, home = waiting.pop()
        file = None if name in found or (name, home) in tried else file_of(name, home)
        tried.add((name, home))
        if not file:
            continue
        found[name], is_users = file, name.partition(".")[0] != "wordpix" and not is_installed(home)
        for mention in read_source(file).mentions:
            if mention.endswith(_DATA_SUFFIXES) and (file.parent / mention).is_file():
                found[f"{name}/{mention}"] = file.parent / mention
            elif mention.startswith("."):
                package = name if file.stem == "__init__" else name.rpartition(".")[0]
                up = len(mention) - len(mention.lstrip(".")) - 1
                waiting.append((f"{package.rsplit('.', up)[0]}.{mention.lstrip('.')}".rstrip("."), home))
            elif (top := mention.partition(".")[0]) == "wordpix":
                waiting += [(mention, _HOME)] * (not leave_out or not mention.startswith(leave_out))
            elif top == name.partition(".")[0] or is_users:
                waiting.append((mention, home))
    return found


def read_source(file: Path) -> Source:
    status = file.stat()
    return _read_source(file, status.st_mtime_ns, status.st_size)


@cache
def parse_source(code: str | bytes, name: str = "<cell>") -> Source:
    with _parsing:
        tree, mentions = ast.parse(code, name), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            mentions |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            mentions |= {module, *(f"{module}{'.' * bool(node.module)}{alias.name}" for alias in node.names)}
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            if node.value.startswith("wordpix."):  # a registry's module, or a class in it
                mentions |= {node.value, node.value.rpartition(".")[0]} - {"wordpix", "wordpix."}
            elif node.value.endswith(_DATA_SUFFIXES) and len(node.value) < 100:
                mentions.add(node.value)
        elif isinstance(body := getattr(node, "body", None), list):
            body[:] = [line for line in body if not _is_docstring(line)]
    return Source(digest(text := ast.unparse(tree)), text, frozenset(mentions))


def files_digest(paths: Iterable[Path], by_content: bool = True) -> str:
    """Of these files and the files under these folders: of their contents, or only their sizes and dates."""

    def mark(file: Path) -> Any:
        if not by_content:
            return str(file), (status := file.stat()).st_size, status.st_mtime_ns
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    return digest([[(str(f.relative_to(path)), mark(f)) for f in _files_at(path, set())] for path in paths])


@cache
def _package_files(module: str) -> dict[str, Path]:
    return code_files([module], leave_out="wordpix.plots")


@cache
def _read_source(file: Path, *_: int) -> Source:
    if file.suffix != ".py":
        return Source(digest(file.read_bytes()), "", frozenset())
    return parse_source(file.read_bytes(), file.name)


def _is_docstring(line: ast.AST) -> bool:
    return isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)


def home_of(module: str) -> Path:
    """The folder that holds the module's top level."""
    top = module.partition(".")[0]
    if top in ("wordpix", "__main__"):
        return _HOME if top == "wordpix" else Path.cwd()
    checkouts = [folder for folder in (Path.cwd(), *Path.cwd().parents) if (folder / "params.yaml").is_file()]
    spec = PathFinder.find_spec(top, [*map(str, checkouts[:1]), *sys.path])
    if spec is None and top.isidentifier():
        from importlib.util import find_spec

        spec = find_spec(top)  # an editable install
    places = [*(spec.submodule_search_locations or [spec.origin or top])] if spec else []
    return Path(places[0]).absolute().parent if places else Path.cwd()


def is_installed(path: Path) -> bool:
    return path.is_relative_to(_STANDARD_LIBRARY) or bool({"site-packages", "dist-packages"} & {*path.parts})


def file_of(module: str, home: Path) -> Path | None:
    path = os.path.join(home, *module.split("."))  # most are no files, and pathlib is slow
    return next((Path(f) for f in (f"{path}/__init__.py", f"{path}.py") if os.path.isfile(f)), None)


def _files_at(path: Path, seen: set[Path]) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir() and path.resolve() not in seen:
        seen.add(path.resolve())
        for child in sorted(path.glob("[!.]*")):
            yield from _files_at(child, seen)
