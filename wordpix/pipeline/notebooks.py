"""Running notebooks, and keeping what they store free of this run's particulars."""

import base64
import json
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path
from typing import Any
from unittest.mock import patch

from PIL import Image, ImageChops, ImageStat

from wordpix.errors import InputError
from wordpix.storage import scratch_folder, whole_file
from wordpix.study import STAGING
from wordpix.study.stamps import write_stamp

# jsonschema would spend seconds compiling this optional grammar, which notebooks never use.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
import nbformat  # noqa: E402
import papermill  # noqa: E402
from traitlets.config import Config  # noqa: E402

_PROGRESS = re.compile(r"^.*\d+%\|.*\| *\d+/\d+ \[.*$|^\s*$")


def publish_edition(root: Path, name: str, collection: str) -> None:
    """Write the notebook's edition and tables for `collection`, and their stamp.

    They wait in a folder of their own until the last cell has run, so a failure changes no result.
    """
    with scratch_folder(root / "data") as staging, ThreadPoolExecutor() as beside:
        stamping = beside.submit(_stamp, root, name, collection)
        notebook = executed(root, name, collection, staging, up="../../")
        stamp = stamping.result()
        tables = sorted(staging.iterdir())
        _write(notebook, staging / f"{name}.ipynb")
        put_in_place(staging, root / "results" / collection)
    write_stamp(root, name, collection, stamp, [table.name for table in tables])


def refresh(root: Path, *names: str) -> None:
    """Renew the outputs saved in notebooks/."""
    for name in names or sorted(file.stem for file in (root / "notebooks").glob("*.ipynb")):
        _write(executed(root, name), root / "notebooks" / f"{name}.ipynb")


def executed(
    root: Path, name: str, collection: str | None = None, staging: Path | None = None, up: str | None = None
) -> Any:
    """It publishes into `staging`, if any, and will be read in a folder whose way to `root` is `up`."""
    parameters: dict[str, object] = {"collection": collection} if collection else {}
    if staging:
        parameters["publish"] = True
    notebook = _execute(root, name, parameters, {STAGING: str(staging)} if staging else {})
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = _tidied(cell.outputs)
        if "injected-parameters" in cell.metadata.get("tags", ()):
            cell.source = f"# This edition\ncollection = {json.dumps(collection, ensure_ascii=False)}"
        if up:
            _move_links(cell, up)
    return notebook


def put_in_place(staging: Path, folder: Path) -> None:
    for file in sorted(filter(Path.is_file, staging.rglob("*"))):
        target = folder / file.relative_to(staging)
        target.parent.mkdir(parents=True, exist_ok=True)
        file.replace(target)


def _stamp(root: Path, name: str, collection: str) -> dict[str, Any]:
    """This takes seconds, its imports included, so it runs on the core that a starting kernel leaves free."""
    from wordpix.study.parameters import load_parameters
    from wordpix.study.provenance import Provenance

    return Provenance(root, load_parameters(root)).stamp(name, collection)


def _execute(root: Path, name: str, parameters: dict[str, Any], variables: dict[str, str]) -> Any:
    with scratch_folder(root / "data") as home, patch.dict(os.environ, variables):
        _isolate(root, home)
        try:
            return papermill.execute_notebook(
                root / "notebooks" / f"{name}.ipynb",
                None,
                parameters,
                kernel_name="python3",
                cwd=root / "notebooks",
                request_save_on_cell_execute=False,
                progress_bar={"desc": name} if sys.stderr.isatty() else False,
                extra_arguments=["--log-level=CRITICAL", "--HistoryManager.enabled=False"],
                # A kernel that has workers never ends by itself, and would be waited for.
                config=Config({"KernelManager": {"shutdown_wait_time": 0.4}}),
            )
        except papermill.PapermillExecutionError as error:
            if error.ename == InputError.__name__:
                raise InputError(error.evalue) from None
            raise


def _isolate(root: Path, home: Path) -> None:
    """The kernel is this Python with this checkout's package, and has none of the user's settings."""
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(root), os.environ.get("PYTHONPATH")]))
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    (home / "matplotlibrc").touch()
    for variable in "IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "MATPLOTLIBRC":
        os.environ[variable] = str(home)
    for variable in "PYTHONSTARTUP", "MPLBACKEND", "JUPYTER_PATH":
        os.environ.pop(variable, None)


def _move_links(cell: Any, up: str) -> None:
    if cell.cell_type == "markdown":
        cell.source = _moved_links(cell.source, up)
    for data in (output.get("data", {}) for output in cell.get("outputs", ())):
        if "text/markdown" in data:
            data["text/markdown"] = _moved_links(data["text/markdown"], up)


def _moved_links(markdown: str, up: str) -> str:
    """Links written for notebooks/, as read from a folder whose way to the root is `up`."""
    return re.sub(r"\]\((?!\w+:|#)", f"]({up}notebooks/", markdown).replace(f"{up}notebooks/../", up)


def _write(notebook: Any, file: Path) -> None:
    notebook.metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        cell.metadata = {key: cell.metadata[key] for key in ("jupyter", "tags") if cell.metadata.get(key)}
    with whole_file(file) as draft:
        nbformat.write(nbformat.from_dict(notebook), draft)


def _tidied(outputs: list[Any]) -> list[Any]:
    """Without progress bars or the paths in warnings, and with printed text in one piece."""
    kept: list[Any] = []
    for output in outputs:
        if output.get("name") == "stderr":
            lines = [line for line in output.text.splitlines() if not _PROGRESS.match(line)]
            output.text = "".join(re.sub(r"^.*\.py:\d+: ", "", line) + "\n" for line in lines)
            print(output.text, end="", file=sys.stderr)
        if "image/png" in output.get("data", {}):
            output.data["image/png"] = _smaller(output.data["image/png"])
        if output.output_type != "stream":
            kept.append(output)
        elif kept and kept[-1].get("name") == output.name:
            kept[-1].text += output.text
        elif output.text:
            kept.append(output)
    return kept


def _smaller(png: str) -> str:
    """In 256 colours, unless that shows. A chart shrinks to a third, and git keeps every edition's."""
    image = Image.open(BytesIO(base64.b64decode(png))).convert("RGB")
    few = image.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    if max(ImageStat.Stat(ImageChops.difference(image, few.convert("RGB"))).mean) > 1:
        return png
    few.save(file := BytesIO(), "PNG")
    return base64.b64encode(file.getvalue()).decode()
