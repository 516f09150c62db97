"""The key of any value: a digest of its data, and of the code that it would run.

A reader's own code is taken as it is loaded, with all that it refers to, and without comments or
docstrings. The package's is taken from its files, and another library's from its version.
"""

import dis
import hashlib
import sys
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
from pydantic import BaseModel

from wordpix.errors import InputError
from wordpix.fingerprint import code_digest, digest, home_of, is_installed

# What Python and its libraries keep on a class for their own use.
_BOOKKEEPING = ("__", "_abc_", "model_fields", "model_computed_fields")


class Keyed:
    """Gives its own key, in place of that of all its attributes."""

    def key(self) -> str:
        raise NotImplementedError


def key_of(*values: object, met: list[Keyed] | None = None) -> str:
    """`met` collects the `Keyed` objects that the values lead to."""
    return _Walk([] if met is None else met).key(values)


class _Walk:
    def __init__(self, met: list[Keyed]) -> None:
        self.met = met
        self.known: dict[int, tuple[object, str]] = {}  # holds each value, or its id could be reused

    def key(self, value: Any) -> str:
        if value is None or type(value) in (bool, int, float, complex, str, bytes):
            return repr(value)
        if id(value) not in self.known:
            self.known[id(value)] = value, "itself"
            self.known[id(value)] = value, digest(type(value).__name__, self._parts(value))
        return self.known[id(value)][1]

    def _parts(self, value: Any) -> object:
        if type(value) in (list, tuple):
            return [self.key(item) for item in value]
        if type(value) is dict:
            return self.key(list(value.items()))
        if isinstance(value, set | frozenset):
            return sorted(map(self.key, value))
        if type(value) is np.ndarray and not value.dtype.hasobject:
            return str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()
        if isinstance(value, Keyed):
            self.met.append(value)
            return value.key()
        if isinstance(value, ModuleType):
            own = {name: item for name, item in vars(value).items() if not name.startswith("__")}
            return _library_key(value.__name__) or self.key(own)
        if isinstance(value, FunctionType):
            named = "<locals>" not in value.__qualname__ and _library_key(value.__module__)
            return (named, value.__qualname__) if named else self._function(value)
        if isinstance(value, type):
            return value.__qualname__, _library_key(value.__module__) or self._class(value)
        if isinstance(value, CodeType):
            steps = [(step.opname, self.key(step.argval)) for step in dis.get_instructions(value)]
            return steps, value.co_varnames, value.co_argcount, value.co_flags & 0xFF, value.co_exceptiontable
        if isinstance(value, property):
            return self.key(value.fget)
        if isinstance(value, cached_property):
            return self.key(value.func)
        if not isinstance(value, MethodType) and callable(inner := getattr(value, "__wrapped__", None)):
            return self.key(inner)  # a method, cache or compiler around a function
        if isinstance(value, BaseModel):
            return self.key((type(value), dict(value)))
        try:
            reduced = value.__reduce_ex__(4)
        except Exception:
            raise InputError(
                f"a {type(value).__name__} cannot be remembered: make it inside the function"
            ) from None
        if isinstance(reduced, str):
            return reduced
        return self.key([list(part) if isinstance(part, Iterator) else part for part in reduced])

    def _function(self, function: FunctionType) -> object:
        steps = list(_instructions(function.__code__))
        names = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
        imported = {step.argval for step in steps if step.opname == "IMPORT_NAME" and step.argval}
        return self.key(
            [
                *(function.__code__, function.__defaults__, function.__kwdefaults__),
                [cell.cell_contents for cell in function.__closure__ or ()],
                {name: function.__globals__[name] for name in sorted(names & function.__globals__.keys())},
                [_imported_key(name) for name in sorted(imported)],
            ]
        )

    def _class(self, kind: type) -> object:
        own = {
            name: value
            for name, value in sorted(vars(kind).items())
            if isinstance(value, FunctionType) or not name.startswith(_BOOKKEEPING)
        }
        fields = kind.model_fields if issubclass(kind, BaseModel) else {}
        return self.key([kind.__bases__, own, {name: repr(field.default) for name, field in fields.items()}])


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _instructions(inner)


def _imported_key(module: str) -> str:
    """Of a module that a function imports when it runs."""
    is_library = module.partition(".")[0] in sys.stdlib_module_names or is_installed(home_of(module))
    return module if is_library and not module.startswith("wordpix") else code_digest(module)


def _library_key(module: str | None) -> str | None:
    """None for a notebook's code, and that of the reader's own modules."""
    top = (module or "").partition(".")[0]
    if module and top == "wordpix":
        return f"{module} {code_digest(module)}"
    file = getattr(sys.modules.get(module or ""), "__file__", None)
    if top in sys.stdlib_module_names or top != "__main__" and file and is_installed(Path(file)):
        return f"{module} {getattr(sys.modules.get(top), '__version__', '')}"
    return None
