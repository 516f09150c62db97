"""Digests of code and of files, under which what they made is remembered.

Code is digested from its syntax tree, so comments, docstrings, layout and Python's version make no
difference.
"""

import ast
import hashlib
import json
import os
import re
import sys
import sysconfig
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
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
# The libraries that the package computes with, and their distributions.
_NUMERICAL = {name: name for name in ("numpy", "scipy", "numba", "pandas", "torch", "transformers")}
_NUMERICAL |= {"PIL": "pillow", "skimage": "scikit-image", "sklearn": "scikit-learn", "pi_heif": "pi-heif"}
_NUMERICAL |= {"pycocotools": "pycocotools", "textblob": "textblob"}
_PARSER = Path(__file__).read_bytes() + repr(_HOMES).encode()  # all else that a `Source` rests on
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


def code_digest(*modules: str, leave_out: tuple[str, ...] = ()) -> str:
    """Of these modules or whole subpackages, of all that they import from wordpix or their own home, of
    every built-in model if they can ask for one by name, and of the versions of their libraries.

    No computed value depends on how it is drawn, so `wordpix.plots` counts only where it is named.
    """
    files: dict[str, Path] = {}
    for module in modules:
        find = _package_files if _top(module) == "wordpix" else _computing_files
        files |= find(module, leave_out)
    return digest(files_code_digest(files), _libraries_of(files))


@cache
def library_versions(top: str) -> str:
    """Of the installed library that is imported by this name, and of all that it needs."""
    from importlib.metadata import packages_distributions

    name = _NUMERICAL.get(top, top)
    waiting = [name] if _distribution(name)[0] else list(packages_distributions().get(top, ()))
    if not waiting:
        return files_code_digest(code_files([top]))
    versions = {}
    while waiting:
        if (name := waiting.pop()) not in versions:
            versions[name], needed = _distribution(name)
            waiting += needed
    return digest(sorted(versions.items()), _replaced(top))


def files_code_digest(files: Mapping[str, Path]) -> str:
    """Of what `code_files` found."""
    found = {name: read_source(file).digest for name, file in files.items()}
    for name, file in files.items():
        if _top(name) != "wordpix":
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
    """A user's file is read every time: two quick edits can leave one stamp."""
    path = str(file)
    if path.startswith(f"{PACKAGE}{os.sep}"):
        return _stamped_source(path, stamp(path))
    return _source_in(path, file.read_bytes())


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


def files_digest(paths: Iterable[Path]) -> str:
    """Of the names and contents of these files, and of the files under these folders."""

    def content(file: str) -> str:
        with open(file, "rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    return digest([[(Path(f).relative_to(path).parts, content(f)) for f in files_at(path)] for path in paths])


def files_stamp(paths: Iterable[Path]) -> str:
    """It changes whenever `files_digest` may have, and reads no file."""
    return digest([[(file, stamp(file)) for file in files_at(path)] for path in paths])


def stamp(path: str | Path) -> str:
    """A program can set a file's date back, but not the time at which its status last changed."""
    try:
        status = os.stat(path)
    except OSError:
        return "missing"
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def files_at(path: str | Path, above: tuple[str, ...] = ()) -> Iterator[str]:
    """The file, or those under the folder that are not hidden. Links are followed, but not in circles."""
    if os.path.isfile(path):
        yield str(path)
    elif os.path.isdir(path) and os.access(path, os.R_OK) and (real := os.path.realpath(path)) not in above:
        for name in sorted(os.listdir(path)):
            if not name.startswith("."):
                yield from files_at(os.path.join(path, name), (*above, real))


def _computing_files(module: str, leave_out: tuple[str, ...]) -> dict[str, Path]:
    leave_out = (*leave_out, "wordpix.plots")
    home = home_of(module)
    inside = home.joinpath(*module.split(".")).rglob("[!_]*.py") if _top(module) == "wordpix" else ()
    names = [".".join(file.relative_to(home).with_suffix("").parts) for file in inside]
    files = code_files([module, *(name for name in names if not name.startswith(leave_out))], leave_out)
    if _REGISTRY in files:
        named = read_source(files[_REGISTRY]).strings
        files |= code_files([text for text in named if text.startswith("wordpix.")], leave_out)
    return files


_package_files = cache(_computing_files)


def _libraries_of(files: Mapping[str, Path]) -> list[tuple[str, str]]:
    own, found = set(map(_top, files)), set()
    for name, file in files.items():
        tops = set(map(_top, read_source(file).imports))
        if _top(name) == "wordpix":
            found |= {(top, _numerical_version(top)) for top in tops & _NUMERICAL.keys()}
        else:
            others = tops - own - sys.stdlib_module_names - {"", "wordpix"}
            found |= {(top, library_versions(top)) for top in others}
    return sorted(found)


@cache
def _numerical_version(top: str) -> str:
    return _distribution(_NUMERICAL[top])[0] + _replaced(top)


@cache
def _distribution(name: str) -> tuple[str, list[str]]:
    """Its version, or "", and the distributions that it needs on every Python."""
    from importlib.metadata import distributions

    for found in distributions(name=name):
        head = (found.read_text("METADATA") or found.read_text("PKG-INFO") or "").partition("\n\n")[0]
        version = re.findall(r"(?m)^Version: (.*)", head)  # the parser for all of it is slow
        return "".join(version), re.findall(r"(?m)^Requires-Dist: ([\w.-]+)[^;\n]*$", head)
    return "", []


def _replaced(top: str) -> str:
    """Marks a library that may have been upgraded after this process loaded it."""
    file = getattr(sys.modules.get(top), "__file__", None)
    is_newer = file and (not os.path.exists(file) or os.stat(file).st_ctime > _IMPORTED)
    return f" as of {_IMPORTED}" if is_newer else ""


def _top(module: str) -> str:
    return module.partition(".")[0]


def _source_in(path: str, content: bytes) -> Source:
    if not path.endswith(".py"):
        return Source(digest(content.splitlines()), frozenset(), frozenset())
    return parse_source(content, os.path.basename(path))


@cache
def _stamped_source(path: str, _: str) -> Source:
    """Kept beside Python's compiled copy, as every kernel and worker would spend a second on parsing."""
    file = Path(path)
    kept = file.parent / "__pycache__" / f"{file.name}.{sys.implementation.cache_tag}.json"
    content = file.read_bytes()
    key = hashlib.sha256(content + _PARSER).hexdigest()
    with suppress(OSError, ValueError, KeyError):
        code, imports, strings = json.loads(kept.read_bytes())[key]
        return Source(code, frozenset(imports), frozenset(strings))
    source = _source_in(path, content)
    with suppress(OSError):
        kept.parent.mkdir(exist_ok=True)
        kept.write_text(json.dumps({key: source}, default=sorted))
    return source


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


def is_installed(path: str | Path) -> bool:
    text = f"{path}{os.sep}"
    return text.startswith(_STANDARD_LIBRARY + os.sep) or bool(
        re.search(r"\b(site|dist)-packages[/\\]", text)
    )


def file_of(module: str, home: Path) -> Path | None:
    path = os.path.join(home, *module.split("."))  # most are no files, and pathlib is slow
    return next((Path(f) for f in (f"{path}/__init__.py", f"{path}.py") if os.path.isfile(f)), None)
