"""Digests of code and of files, under which what they made is remembered.

Code is digested from its syntax tree, so comments, docstrings, layout and Python's version make no
difference.
"""

import ast
import hashlib
import os
import sys
import sysconfig
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any, NamedTuple

from wordpix import _HOMES
from wordpix.errors import InputError

PACKAGE = Path(__file__).parent
_HOME = PACKAGE.parent
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")
_DATA_SUFFIXES = (".csv", ".json", ".html", ".js", ".css")
_REGISTRY = "wordpix.models.registry"
_IMPORTED = time.time()
_first_seen: dict[Path, str] = {}
_parsing = threading.Lock()  # Python 3.11's parser fails when two threads of a Dask worker are in it


class Source(NamedTuple):
    digest: str
    imports: frozenset[str]
    strings: frozenset[str]  # the short ones, which may name a model, or a file beside the module


def digest(*parts: Any) -> str:
    """Of values whose `repr` says all about them."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


def code_digest(*modules: str) -> str:
    """Of these modules or whole subpackages, of all that they import from wordpix or their own home, and of
    every built-in model if they can ask for one by name.

    No computed value depends on how it is drawn, so `wordpix.plots` counts only where it is named.
    """
    files: dict[str, Path] = {}
    for module in modules:
        is_ours = module.partition(".")[0] == "wordpix"
        files |= _package_files(module) if is_ours else _computing_files(module)
    return files_code_digest(files)


def files_code_digest(files: Mapping[str, Path]) -> str:
    """Of what `code_files` found."""
    found = {name: read_source(file).digest for name, file in files.items()}
    for name, file in files.items():
        if name.partition(".")[0] != "wordpix":
            continue
        maybe_older = name in sys.modules and file not in _first_seen and file.stat().st_mtime > _IMPORTED
        if maybe_older or _first_seen.setdefault(file, found[name]) != found[name]:
            raise InputError(f"{name} has changed since it was imported: restart Python, or the kernel")
    return digest(sorted(found.items()))


def code_files(modules: Iterable[str], leave_out: tuple[str, ...] = ()) -> dict[str, Path]:
    """By name, the files of `modules` and those that they import. Other libraries are not followed.

    Nor are imports of the modules and subpackages in `leave_out`.
    """
    found: dict[str, Path] = {}
    tried = set()
    waiting = [(name, home_of(name)) for name in modules]
    while waiting:
        name, home = waiting.pop()
        file = None if name in found or (name, home) in tried else file_of(name, home)
        tried.add((name, home))
        if not file:
            continue
        found[name] = file
        is_users = name.partition(".")[0] != "wordpix" and not is_installed(home)
        source = read_source(file)
        for text in source.strings:
            if text.endswith(_DATA_SUFFIXES) and (file.parent / text).is_file():
                found[f"{name}/{text}"] = file.parent / text
        for imported in source.imports:
            top = imported.partition(".")[0]
            if not top:
                package = name if file.stem == "__init__" else name.rpartition(".")[0]
                up = len(imported) - len(imported.lstrip(".")) - 1
                waiting.append((f"{package.rsplit('.', up)[0]}.{imported.lstrip('.')}".rstrip("."), home))
            elif top == "wordpix":
                if imported != top and not imported.startswith(leave_out):  # the top computes nothing
                    waiting.append((imported, _HOME))
            elif top == name.partition(".")[0] or is_users:
                waiting.append((imported, home))
    return found


def read_source(file: Path) -> Source:
    status = file.stat()
    return _read_source(file, status.st_mtime_ns, status.st_size)


@cache
def parse_source(code: str | bytes, name: str = "<cell>") -> Source:
    with _parsing:
        tree = ast.parse(code, name)
    nodes: list[ast.AST] = []
    outline = _outline(tree, nodes)
    strings = {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    imports = {module for node in nodes for module in _imported_by(node)}
    imports |= {f"wordpix.{home}" for name, home in _HOMES.items() if f"wordpix.{name}" in imports}
    return Source(digest(outline), frozenset(imports), frozenset(text for text in strings if len(text) < 100))


def files_digest(paths: Iterable[Path], by_content: bool = True) -> str:
    """Of these files and the files under these folders: of their contents, or only their sizes and dates."""

    def mark(file: Path) -> Any:
        if not by_content:
            return str(file), (status := file.stat()).st_size, status.st_mtime_ns
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    return digest([[(str(f.relative_to(path)), mark(f)) for f in _files_at(path, set())] for path in paths])


def _computing_files(module: str) -> dict[str, Path]:
    folder = home_of(module).joinpath(*module.split("."))
    inside = [f"{module}.{file.stem}" for file in folder.glob("[!_]*.py")] if "." in module else []
    files = code_files([module, *inside], leave_out=("wordpix.plots",))
    if _REGISTRY in files:
        files |= code_files(
            text for text in read_source(files[_REGISTRY]).strings if text.startswith("wordpix.")
        )
    return files


_package_files = cache(_computing_files)


@cache
def _read_source(file: Path, *_: int) -> Source:
    if file.suffix != ".py":
        return Source(digest(file.read_bytes().splitlines()), frozenset(), frozenset())
    return parse_source(file.read_bytes(), file.name)


def _outline(node: Any, met: list[ast.AST]) -> Any:
    """The tree as every Python gives it: later ones add fields, and empty text inside an f-string."""
    if isinstance(node, list):
        return [_outline(item, met) for item in node if not _does_nothing(item)]
    if not isinstance(node, ast.AST):
        return node
    met.append(node)
    if isinstance(node, ast.Constant):
        return (node.value,)
    fields = dict(ast.iter_fields(node))
    if isinstance(node, ast.JoinedStr):
        fields["values"] = [part for part in node.values if getattr(part, "value", None) != ""]
    parts = [(name, _outline(value, met)) for name, value in fields.items() if value not in (None, [])]
    return type(node).__name__, parts


def _does_nothing(line: object) -> bool:
    """A docstring, or what only a type checker reads."""
    if isinstance(line, ast.If):
        return getattr(line.test, "id", None) == "TYPE_CHECKING" and not line.orelse
    return isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)


def _imported_by(node: ast.AST) -> list[str]:
    """Names that may be modules. `wordpix.evaluate` imports its module when it is used."""
    if isinstance(node, ast.Import):
        renamed = any(alias.name == "wordpix" and alias.asname for alias in node.names)
        return [alias.name for alias in node.names] + [f"wordpix.{name}" for name in _HOMES if renamed]
    if isinstance(node, ast.ImportFrom):
        module = "." * node.level + (node.module or "")
        names = [alias.name for alias in node.names]
        if module == "wordpix" and names == ["*"]:
            names = list(_HOMES)
        return [module, *(f"{module}{'.' * bool(node.module)}{name}" for name in names)]
    if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == "wordpix":
        return [f"wordpix.{node.attr}"]
    return []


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
