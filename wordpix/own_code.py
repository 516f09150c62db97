"""The user's classes and functions, which params.yaml names as `module:name`."""

import sys
from functools import reduce
from importlib import import_module, invalidate_caches
from typing import Any

from wordpix.errors import InputError
from wordpix.fingerprint import PACKAGE, code_files, digest, file_of, home_of, is_installed, read_source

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
    try:
        own = {} if is_installed(home) else code_files([module])
        own = {key: file for key, file in own.items() if not file.is_relative_to(PACKAGE)}
        if _loaded.get(module, now := digest([(f, read_source(f)[0]) for f in own.values()])) != now:
            for key in own:
                sys.modules.pop(key, None)
        _loaded[module] = now
        imported = import_module(module)
    except (ImportError, SyntaxError) as error:
        advice = f": put {module}.py beside params.yaml, or install it" * (file_of(module, home) is None)
        raise InputError(f"{address} cannot be imported ({error}){advice}") from None
    # Workers may have an older copy of these, or none.
    for key in own.keys() & sys.modules.keys():
        cloudpickle.register_pickle_by_value(sys.modules[key])
    try:
        return reduce(getattr, name.split("."), imported)
    except AttributeError:
        raise InputError(f"{address}: the module {module} has no {name}") from None
