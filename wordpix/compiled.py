"""Loops that numba compiles on their first call, and keeps wherever it can write."""

import os
import stat
from collections.abc import Callable
from functools import cached_property, partial, update_wrapper
from pathlib import Path
from tempfile import gettempdir
from typing import Any


def compiled(function: Callable[..., Any] | None = None, /, **options: object) -> Any:
    """`@compiled` or `@compiled(fastmath=True)`: `numba.njit` with a cache. One may call another."""
    return partial(compiled, **options) if function is None else _Compiled(function, options)


class _Compiled:
    """Stands in for numba's function, so that only a call imports numba, which is slow."""

    def __init__(self, function: Callable[..., Any], options: dict[str, object]) -> None:
        update_wrapper(self, function)
        self.py_func, self.targetoptions = function, options  # numba inlines by these names

    def __call__(self, *arguments: object, **keywords: object) -> Any:
        return self._dispatcher(*arguments, **keywords)

    def __reduce__(self) -> str:
        return self.py_func.__name__

    @property
    def _numba_type_(self) -> object:
        return self._dispatcher._numba_type_

    @cached_property
    def _dispatcher(self) -> Any:
        import numba

        jit: Any = partial(numba.njit, self.py_func, no_cfunc_wrapper=True, **self.targetoptions)
        try:
            return jit(cache=True)
        except RuntimeError:  # neither the package's folder nor a home can be written
            folder = private_folder("numba")
            vars(numba.config)["CACHE_DIR"] = folder
            return jit(cache=bool(folder))


def private_folder(purpose: str) -> str:
    """Among the temporary files, or "". Whoever can write to numba's cache can make it run their code."""
    try:
        folder = Path(gettempdir(), f"wordpix-{purpose}-{os.getuid()}")
        folder.mkdir(0o700, exist_ok=True)
        found = folder.lstat()
    except (AttributeError, OSError):  # Windows has no getuid
        return ""
    return str(folder) if (found.st_uid, found.st_mode) == (os.getuid(), stat.S_IFDIR | 0o700) else ""
