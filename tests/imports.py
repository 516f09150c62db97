"""The package's files that a step or a notebook imports, directly or not."""

import ast
import json
from pathlib import Path

ROOT = Path(__file__).parents[1]
# These find, check and move data, but compute none of it.
PLUMBING = {
    *(f"wordpix/{name}.py" for name in ("errors", "jobs", "schema", "storage")),
    *(f"wordpix/study/{name}.py" for name in ("parameters", "workspace")),
    *(f"wordpix/study/sections/{file.name}" for file in (ROOT / "wordpix/study/sections").glob("*.py")),
}


def files_used(name):
    if name[0].isdigit():
        cells = json.loads((ROOT / "notebooks" / f"{name}.ipynb").read_text(encoding="utf-8"))["cells"]
        waiting = _imported(
            "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
        )
    else:
        waiting = {f"wordpix/study/steps/{name}.py"}
    found = set()
    while waiting := waiting - found - PLUMBING:
        found |= waiting
        waiting = set().union(*(_imported((ROOT / file).read_text(encoding="utf-8")) for file in waiting))
    return found


def _imported(source):
    from wordpix import _HOMES

    modules = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("wordpix"):
            names = [_HOMES.get(a.name, a.name) if node.module == "wordpix" else a.name for a in node.names]
            modules |= {node.module, *(f"{node.module}.{name}" for name in names)}
    return {file for module in modules if (ROOT / (file := module.replace(".", "/") + ".py")).exists()}
