"""Running notebooks, and keeping what they store free of this run's particulars.

`python -m wordpix.study.notebooks sources` writes the bare sources on which stages depend, so that
saving a notebook reruns nothing. `... refresh [NAME...]` renews the outputs saved in notebooks/.
"""

import json
import os
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

from wordpix.errors import InputError
from wordpix.storage import whole_file


def publish_notebook(root: Path, name: str, collection: str | None) -> None:
    """Write the notebook's edition for `collection`; without one it is the overview."""
    parameters = {"publish": True} | ({"collection": collection} if collection else {})
    folder = root / "results" / collection if collection else root / "overview"
    notebook = _execute(root, name, parameters)
    up = "../" * len(folder.relative_to(root).parts)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = _moved_links(cell.source, up)
    _write(notebook, folder / f"{name}.ipynb")


def refresh(root: Path, names: list[str]) -> None:
    for name in names or sorted(file.stem for file in (root / "notebooks").glob("*.ipynb")):
        _write(_execute(root, name, {}), root / "notebooks" / f"{name}.ipynb")


def write_sources(root: Path) -> None:
    for file in (root / "notebooks").glob("*.ipynb"):
        cells = json.loads(file.read_text(encoding="utf-8"))["cells"]
        sources = [[cell["cell_type"], "".join(cell["source"])] for cell in cells if cell["source"]]
        with whole_file(root / "data" / "sources" / f"{file.stem}.json") as draft:
            draft.write_text(json.dumps(sources), encoding="utf-8")


def _execute(root: Path, name: str, parameters: dict[str, Any]) -> Any:
    # jsonschema would spend seconds compiling this optional grammar, which notebooks never use.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    import papermill

    # The kernel must be this Python with this checkout's package, also in a temporary experiment.
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(root), os.environ.get("PYTHONPATH")]))
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with tempfile.TemporaryDirectory() as scratch:
        try:
            return papermill.execute_notebook(
                root / "notebooks" / f"{name}.ipynb",
                Path(scratch, f"{name}.ipynb"),
                parameters,
                kernel_name="python3",
                cwd=root / "notebooks",
                request_save_on_cell_execute=False,
                progress_bar={"desc": name} if sys.stderr.isatty() else False,
                extra_arguments=["--log-level=CRITICAL"],
            )
        except papermill.PapermillExecutionError as error:
            if error.ename == InputError.__name__:
                raise InputError(error.evalue) from None
            raise


def _moved_links(markdown: str, up: str) -> str:
    """Links written for notebooks/, as read from a folder whose way to the root is `up`."""
    return re.sub(r"\]\((?!\w+:|#)", f"]({up}notebooks/", markdown).replace(f"{up}notebooks/../", up)


def _write(notebook: Any, file: Path) -> None:
    import nbformat

    notebook.metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        cell.metadata = {"tags": cell.metadata.tags} if cell.metadata.get("tags") else {}
    with whole_file(file) as draft:
        nbformat.write(nbformat.from_dict(notebook), draft)


if __name__ == "__main__":
    if sys.argv[1] == "sources":
        write_sources(Path.cwd())
    else:
        refresh(Path.cwd(), sys.argv[2:])
