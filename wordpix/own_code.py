"""The user's classes and functions, which params.yaml names as `module:name`."""

import py_compile
import sys
from contextlib import suppress
from functools import reduce
from importlib import import_module, invalidate_caches
from pathlib import Path
from typing import Any

from wordpix.errors import InputError
from wordpix.fingerprint import code_files, digest, file_of, home_of, is_installed, read_source
from wordpix.reads import UNSEEN, forget_reads, is_outdated, observe, reads_of

_BY_CONTENT = py_compile.PycInvalidationMode.CHECKED_HASH
_loaded: dict[str, str] = {}


def import_object(address: str) -> Any:
    """What `module:name` names, from a module beside params.yaml or an installed one, as it is now."""
    import cloudpickle

    module, _, name = address.partition(":")
    if not all(part.isidentifier() for part in (*module.split("."), *name.split("."))):
        raise InputError(f"{address!r} is not of the form module:name, as in my_models:Probe")
    invalidate_caches()
    if str(home := home_of(module)) not in sys.path:
        sys.path.append(str(home))
    observe()
    try:
        own = own_modules(module)
        _drop_if_changed(module, own)
        imported = import_module(module)
    except (ImportError, SyntaxError) as error:
        advice = "" if file_of(module, home) else f": {_how_to_provide(module)}"
        raise InputError(f"{address} cannot be imported ({error}){advice}") from None
    # Workers may have an older copy of these, or none.
    for key in own.keys() & sys.modules.keys():
        cloudpickle.register_pickle_by_value(sys.modules[key])
    try:
        return reduce(getattr, name.split("."), imported)
    except AttributeError:
        raise InputError(f"{address}: the module {module} has no {name}") from None


def own_modules(module: str) -> dict[str, Path]:
    """The files of a module that is not installed, and of the others beside it that it imports."""
    if module.partition(".")[0] == "wordpix" or is_installed(home_of(module)):
        return {}
    return code_files([module], leave_out=("wordpix",))


def owners_of(modules: list[str]) -> set[str]:
    """The top names under which the reads of these modules' code are noted."""
    names = {name for module in modules for name in (module, *own_modules(module))}
    return {name.partition(".")[0] for name in names}


def _how_to_provide(module: str) -> str:
    if ".dvc" in Path.cwd().parts:
        return f"`git add` the module {module}, as `dvc exp run --temp` and `--queue` copy only tracked files"
    return f"put {module}.py beside params.yaml, or install it"


def _drop_if_changed(module: str, own: dict[str, Path]) -> None:
    """A module is imported anew after an edit to its code, or to a file whose contents it may have kept."""
    tops = {name.partition(".")[0] for name in own}
    present = digest([(file, read_source(file).digest) for file in own.values()])
    if _loaded.get(module) == present and not any(map(is_outdated, reads_of(tops) - {UNSEEN})):
        return
    _loaded[module] = present
    for top in tops:
        forget_reads(top)
    for name, file in own.items():
        sys.modules.pop(name, None)
        # Python's own check of its compiled copy misses an edit that keeps the size and the second.
        if file.suffix == ".py":
            with suppress(OSError):
                py_compile.compile(str(file), quiet=2, invalidation_mode=_BY_CONTENT)
