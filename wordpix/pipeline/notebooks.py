"""Running notebooks, and keeping what they store free of this run's particulars."""

import base64
import os
import re
import sys
import tempfile
from io import BytesIO
from pathlib import Path
from typing import Any

from PIL import Image, ImageChops, ImageStat

from wordpix.errors import InputError
from wordpix.report.pages import pages_of
from wordpix.storage import whole_file
from wordpix.study import STAGING

_PROGRESS = re.compile(r"^.*\d+%\|.*\| *\d+/\d+ \[.*$|^\s*$")


def publish_notebook(root: Path, name: str, collection: str | None = None) -> None:
    """Write the notebook's edition and tables for `collection`; without one, the overview's pages.

    They wait in a folder of their own until the last cell has run, so a failure changes no result.
    """
    chosen = {"collection": collection} if collection else {}
    folder = root / "results" / collection if collection else root / "overview"
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=root / "data", prefix=".staging-") as staging:
        notebook = _execute(root, name, chosen | {"publish": True}, {STAGING: staging})
        up = "../" * len(folder.relative_to(root).parts)
        for cell in notebook.cells:
            for data in (output.get("data", {}) for output in cell.get("outputs", ())):
                if "text/markdown" in data:
                    data["text/markdown"] = _moved_links(data["text/markdown"], up)
            if cell.cell_type == "markdown":
                cell.source = _moved_links(cell.source, up)
            elif "injected-parameters" in cell.metadata.get("tags", ()):
                cell.source = "\n".join(["# This edition", *(f'{k} = "{v}"' for k, v in chosen.items())])
        if collection:
            _write(notebook, Path(staging, f"{name}.ipynb"))
        else:
            _export(notebook, Path(staging))
        for file in sorted(filter(Path.is_file, Path(staging).rglob("*"))):
            (target := folder / file.relative_to(staging)).parent.mkdir(exist_ok=True)
            file.replace(target)


def refresh(root: Path, *names: str) -> None:
    """Renew the outputs saved in notebooks/."""
    for name in names or sorted(file.stem for file in (root / "notebooks").glob("*.ipynb")):
        _write(_execute(root, name, {}, {}), root / "notebooks" / f"{name}.ipynb")


def _execute(root: Path, name: str, parameters: dict[str, Any], variables: dict[str, str]) -> Any:
    # jsonschema would spend seconds compiling this optional grammar, which notebooks never use.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    import papermill

    # The kernel must be this Python with this checkout's package, also in a temporary experiment.
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(root), os.environ.get("PYTHONPATH")]))
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    os.environ.update(variables)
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
        )
    except papermill.PapermillExecutionError as error:
        if error.ename == InputError.__name__:
            raise InputError(error.evalue) from None
        raise
    finally:
        for variable in variables:
            del os.environ[variable]


def _moved_links(markdown: str, up: str) -> str:
    """Links written for notebooks/, as read from a folder whose way to the root is `up`."""
    return re.sub(r"\]\((?!\w+:|#)", f"]({up}notebooks/", markdown).replace(f"{up}notebooks/../", up)


def _export(notebook: Any, folder: Path) -> None:
    _tidied([output for cell in notebook.cells for output in cell.get("outputs", ())])  # prints its warnings
    for name, content in pages_of(notebook).items():
        with whole_file(folder / name) as draft:
            draft.write_bytes(content)


def _write(notebook: Any, file: Path) -> None:
    import nbformat

    notebook.metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        cell.metadata = {key: cell.metadata[key] for key in ("jupyter", "tags") if cell.metadata.get(key)}
        if cell.cell_type == "code":
            cell.outputs = _tidied(cell.outputs)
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
