"""What an export says of where it came from. None of it names a folder of the user's machine."""

import json
import shlex
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any

import pandas as pd

from wordpix.models.registry import REGISTERED
from wordpix.study.parameters import load_parameters
from wordpix.study.workspace import Study


def shown(value: Any) -> str:
    """A setting's value, as params.yaml takes it."""
    value = _without_folders(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def command(function: str, variables: dict[str, str], **arguments: Any) -> str:
    """The `make` line with these variables or, for what only Python has, the call with these arguments."""
    in_python = (
        isinstance(value, Study) or (isinstance(value, str) and value.startswith(tuple(REGISTERED)))
        for value in arguments.values()
    )
    if any(in_python):
        listed = ", ".join(f"{name}={_as_python(value)}" for name, value in arguments.items())
        return f"wordpix.{function}({listed})"
    return shlex.join(["make", function, *(f"{name}={value}" for name, value in variables.items())])


def _as_python(value: Any) -> str:
    if not isinstance(value, Study):
        return repr(_without_folders(value))
    own, stated = (
        pd.json_normalize(params.model_dump(mode="json")).to_dict("records")[0]
        for params in (value.params, load_parameters())
    )
    overrides = {key: _without_folders(own[key]) for key in own if own[key] != stated.get(key)}
    return f"wordpix.Study({value.collection!r}, overrides={overrides})"


def _without_folders(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_folders(item) for item in value]
    if isinstance(value, str):
        for path in PurePosixPath(value), PureWindowsPath(value):
            if path.is_absolute() or value.startswith(("~/", "../")):
                return f".../{path.name}"
    return value
