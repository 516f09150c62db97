"""`python -m wordpix.pipeline COMMAND [ARGUMENT...]`, as dvc.yaml and the Makefile call it.

A command is a notebook's name, or a function below. Only its own code is imported, as a run starts many.
"""

import os
import sys
from importlib import import_module
from pathlib import Path

from wordpix.errors import InputError
from wordpix.pipeline import WATCH

_STAGES = {"corpus": "stages:share_corpus", "context": "stages:share_context", "fit": "stages:share_fits"}
_COMMANDS = {
    "sources": "sources:write_sources",
    "00_overview": "overview:publish_overview",
    "demo": "plan:demo",
    "study": "plan:study",
    "extras": "plan:extras",
    "compare": "compare:show_comparison",
    "sweep": "compare:show_sweep",
    "refresh": "notebooks:refresh",
    "forget": "stages:forget",
    "kernels": "kernels:compile_kernels",
}


def main(command: str = "", *arguments: str) -> None:
    root = Path.cwd()
    if command in _COMMANDS:
        return _call(_COMMANDS[command], root, *arguments)
    if command not in _STAGES and not (root / "notebooks" / f"{command}.ipynb").is_file():
        raise InputError(f"{command!r} is no notebook, nor one of {', '.join(_STAGES | _COMMANDS)}")
    # From the stage's name, as a name in its command would reach a shell.
    collection = arguments[0] if arguments else os.environ.get("DVC_STAGE", "").partition("@")[2]
    if not collection:
        raise InputError(f"name a collection, as in: python -m wordpix.pipeline {command} scenes")
    if not (root / WATCH).is_symlink():
        (root / WATCH).unlink(missing_ok=True)
    if command in _STAGES:
        return _call(_STAGES[command], root, collection)
    return _call("notebooks:publish_edition", root, command, collection)


def _call(address: str, *arguments: object) -> None:
    module, function = address.split(":")
    getattr(import_module(f"wordpix.pipeline.{module}"), function)(*arguments)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except InputError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        print(
            "interrupted: the results are as they were, and the same command goes on from here",
            file=sys.stderr,
        )
        sys.exit(130)
