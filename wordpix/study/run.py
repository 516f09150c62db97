"""The command of every pipeline stage: `python -m wordpix.study.run STEP_OR_NOTEBOOK [COLLECTION]`."""

import sys
from importlib import import_module

from wordpix.errors import InputError
from wordpix.study.notebooks import publish_notebook
from wordpix.study.parameters import find_root
from wordpix.study.workspace import Study


def run_stage(name: str, collection: str | None = None) -> None:
    root = find_root()
    if name[0].isdigit():
        publish_notebook(root, name, collection)
    else:
        import_module(f"wordpix.study.steps.{name}").run(Study(str(collection)))


if __name__ == "__main__":
    try:
        run_stage(*sys.argv[1:])
    except InputError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("interrupted: run the same command again to go on from here")
