"""The key of any value: a digest of its data, and of the code that it would run.

A user's code is taken as it is loaded, with all that it refers to, and without comments or docstrings.
The package's is taken from its files, and another library's from its version.
"""

import copyreg
import dataclasses
import dis
import hashlib
import inspect
import os
import re
import sys
import time
from collections.abc import Iterator
from enum import Enum
from functools import cache, cached_property
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
from pydantic import BaseModel

from wordpix.fingerprint import (
    code_digest,
    digest,
    files_stamp,
    home_of,
    is_installed,
    library_versions,
    parse_source,
    stamp,
)
from wordpix.reads import UNSEEN, Owner, Read, is_outdated, observe, reads_of

# What Python and its libraries keep on a class for their own use.
_BOOKKEEPING = ("__", "_abc_", "model_fields", "model_computed_fields")
# Names that lead to values which no key holds.
_UNKEYED = re.compile(r"\b(__import__|import_module|environ|getenv|globals|params\.(run|collections))\b")
_FILE_NAME = re.compile(r"[^\n\0]{1,1000}\.(?!py$)[A-Za-z]\w{0,11}")

observe()


class Keyed:
    def key_parts(self, key: "Key") -> object:
        """What counts, in place of all its attributes."""
        raise NotImplementedError


class Key:
    """Taken before the work. It also knows what must not change meanwhile, and whose reads count."""

    def __init__(self, *values: object) -> None:
        self.taken = time.time_ns()
        self.owners: set[Owner] = set()  # the user's code among the values
        self.modules: set[str] = set()  # those of the user's that hold it
        self.reads: set[Read] = set()  # the files that they name, as compiled libraries read unobserved
        self._guards: dict[tuple[Path, ...], str] = {}
        self._known: dict[int, tuple[object, str]] = {}  # holds each value, or its id could be reused
        self.digest = self._of(values)
        self._known.clear()

    def guard(self, paths: list[Path]) -> None:
        """Of files and folders whose contents are in the key."""
        self._guards[tuple(paths)] = files_stamp(paths)

    def holds(self, reads: set[Read]) -> bool:
        """Whether these files and the guarded ones are still as they were when the key was taken."""
        if any(is_outdated(read) or _changed_at(read[0]) > self.taken for read in reads):
            return False
        return all(files_stamp(paths) == then for paths, then in self._guards.items())

    def known_reads(self) -> set[Read]:
        return self.reads | reads_of(self.owners)

    def _of(self, value: Any) -> str:
        if isinstance(value, PurePath) or type(value) is str and _FILE_NAME.fullmatch(value):
            return repr(value) + self._file(os.fspath(value))
        if value is None or type(value) in (bool, int, float, complex, str, bytes):
            return repr(value)
        if id(value) not in self._known:
            self._known[id(value)] = value, "itself"
            self._known[id(value)] = value, digest(type(value).__name__, self._parts(value))
        return self._known[id(value)][1]

    def _file(self, path: str) -> str:
        if not os.path.isfile(path):
            return ""
        self.reads.add((path, stamp(path)))
        return " exists"

    def _parts(self, value: Any) -> object:
        if type(value) in (list, tuple):
            return [self._of(item) for item in value]
        if type(value) is dict:
            return self._of(list(value.items()))
        if isinstance(value, set | frozenset):
            return sorted(map(self._of, value))
        if type(value) is np.ndarray and not value.dtype.hasobject:
            return str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()
        if isinstance(value, Keyed):
            return self._of(value.key_parts(self))
        if isinstance(value, ModuleType):
            return _library_key(value.__name__) or self._module(value)
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, type):
            return value.__qualname__, _library_key(value.__module__) or self._class(value)
        if isinstance(value, property):
            return self._of((value.fget, value.fset))
        if isinstance(value, cached_property):
            return self._of(value.func)
        if not isinstance(value, MethodType) and callable(inner := getattr(value, "__wrapped__", None)):
            return self._of(inner)  # a method, cache or compiler around a function
        if isinstance(value, BaseModel):
            return self._of((type(value), dict(value)))
        if isinstance(value, Enum):
            return self._of((type(value), value.value))
        return self._pickled(value)

    def _pickled(self, value: Any) -> object:
        reduce = copyreg.dispatch_table.get(type(value))
        try:
            reduced = reduce(value) if reduce else value.__reduce_ex__(4)
        except Exception:  # a lock, a connection or an open file
            self.reads.add(UNSEEN)
            return None
        if isinstance(reduced, str):
            return reduced, _library_key(getattr(value, "__module__", None))
        return self._of([list(part) if isinstance(part, Iterator) else part for part in reduced])

    def _module(self, module: ModuleType) -> str:
        self.modules.add(module.__name__)
        return self._of({name: item for name, item in vars(module).items() if not name.startswith("__")})

    def _function(self, function: FunctionType) -> object:
        code, module = function.__code__, function.__globals__.get("__name__")
        library = _library_key(module)
        if library and "<" not in function.__qualname__ and (home := _library_key(function.__module__)):
            return home, function.__qualname__
        held = self._of((_closure(function), function.__defaults__, function.__kwdefaults__))
        if library:
            return library, _steps(code) if code.co_name == "<lambda>" else code.co_qualname, held
        self.owners.update(_codes(code))
        self.modules.add(str(module))
        steps = list(_instructions(code))
        names = sorted(set(_dotted_names(steps)))
        if _UNKEYED.search(" ".join(names)):
            self.reads.add(UNSEEN)
        scope = function.__globals__
        used = {name: _reached(name, scope) for name in names if name.partition(".")[0] in scope}
        imported = {step.argval for step in steps if step.opname == "IMPORT_NAME"}
        texts = {step.argval for step in steps if step.opname == "LOAD_CONST" and type(step.argval) is str}
        file = scope.get("__file__") or ""  # in a worker, the code itself no longer names it
        files = [
            (self._file(text), self._file(os.path.join(os.path.dirname(file), text)))
            for text in sorted(filter(_FILE_NAME.fullmatch, texts))
        ]
        libraries = [self._imported(name) for name in sorted(imported)]
        own = _steps(code) if module == "__main__" else _code_key(code, file)
        return own, files, libraries, held, self._of((used, vars(function)))

    def _imported(self, module: str) -> str | None:
        """When a function runs. A worker may then find another version of a user's module than we do."""
        if not (library := _library_key(module)):
            self.reads.add(UNSEEN)
        return library

    def _class(self, kind: type) -> object:
        self.modules.add(kind.__module__)
        members = {
            name: value for name, value in sorted(vars(kind).items()) if _is_written(kind, name, value)
        }
        fields: list[object] = []
        if issubclass(kind, BaseModel):
            fields = [(name, repr(field.default)) for name, field in kind.model_fields.items()]
        elif dataclasses.is_dataclass(kind):
            fields = [(f.name, f.default, f.default_factory) for f in dataclasses.fields(kind)]
        elif issubclass(kind, Enum):
            fields = list(kind.__members__.items())
        return self._of([kind.__bases__, members, fields])


def _changed_at(path: str) -> int:
    return os.stat(path).st_ctime_ns if os.path.exists(path) else 0


def _is_written(kind: type, name: str, member: Any) -> bool:
    """By the class's author. What Python adds differs between its versions."""
    if issubclass(kind, Enum) and (isinstance(member, kind) or name.startswith("_") and name.endswith("_")):
        return False
    if not isinstance(member, FunctionType):
        return not name.startswith(_BOOKKEEPING) and type(member).__name__ != "_tuplegetter"
    function = inspect.unwrap(member)
    if not name.startswith("__") or not isinstance(function, FunctionType):
        return True
    is_standard = function.__module__ in sys.stdlib_module_names
    return not is_standard and not function.__code__.co_qualname.startswith("__create_fn__")


def _closure(function: FunctionType) -> dict[str, object]:
    variables = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            variables[name] = cell.cell_contents
        except ValueError:  # not assigned yet
            continue
    return variables


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _codes(inner)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    steps = (step for inner in _codes(code) for step in dis.get_instructions(inner))
    return (step for step in steps if step.opname != "EXTENDED_ARG")


def _dotted_names(steps: list[dis.Instruction]) -> Iterator[str]:
    """Such as `np.linalg.solve`. One that starts from a local value starts with a dot."""
    name = ""
    for step in steps:
        if step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            name += f".{step.argval}"
            continue
        yield name
        name = step.argval if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") else ""


def _reached(name: str, scope: dict[str, Any]) -> object:
    """The variable; but `wordpix.evaluate` counts as that function, and not as the whole package."""
    first, *attributes = name.split(".")
    value = scope[first]
    for attribute in attributes:
        if isinstance(value, ModuleType) and value.__name__.partition(".")[0] == "wordpix":
            value = getattr(value, attribute, value)
    return value


def _code_key(code: CodeType, file: str) -> object:
    """Bytecode differs between Pythons, so a module's function goes by its file, if that still holds it."""
    steps = _steps(code)
    if os.path.isfile(file):
        source = Path(file).read_bytes()
        namesakes = [_steps(other) for other in _compiled(source) if other.co_name == code.co_name]
        if steps in namesakes:
            return parse_source(source).digest, code.co_name, namesakes.index(steps)
    return steps


@cache
def _compiled(source: bytes) -> list[CodeType]:
    try:
        codes = _codes(compile(source, "", "exec", dont_inherit=True))
    except (SyntaxError, ValueError):
        return []
    return sorted(codes, key=lambda code: code.co_firstlineno)


def _steps(value: object) -> object:
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    if not isinstance(value, CodeType):
        return repr(value)
    steps = [(step.opname, _steps(step.argval)) for step in dis.get_instructions(value)]
    arguments = value.co_varnames, value.co_argcount, value.co_kwonlyargcount
    return steps, arguments, value.co_flags & 0xFF, value.co_exceptiontable


def _library_key(module: str | None) -> str | None:
    """None for a notebook's code, and that of the user's own modules."""
    if not module or module == "__main__":
        return None
    top = module.partition(".")[0]
    if top == "wordpix":
        return f"{module} {code_digest(module)}"
    file = getattr(sys.modules.get(top), "__file__", None)
    if top in sys.stdlib_module_names:
        return module.partition("._")[0]  # private modules move between Pythons
    return f"{module} {library_versions(top)}" if is_installed(file or home_of(top)) else None
