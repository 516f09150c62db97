"""The executed overview as Markdown pages and their figures, which GitHub shows."""

import base64
from pathlib import Path
from typing import Any


def pages_of(notebook: Any) -> dict[str, bytes]:
    """By file name: its prose and outputs, without code. A cell tagged `appendix` starts the second page."""
    files: dict[str, bytes] = {}
    page = "README.md"
    blocks: dict[str, list[str]] = {page: []}
    for cell in notebook.cells:
        if "appendix" in cell.metadata.get("tags", ()):
            page = "appendix.md"
            blocks[page] = []
        if cell.cell_type == "markdown":
            blocks[page].append(cell.source)
        for output in cell.get("outputs", ()):
            data = output.get("data", {})
            if "text/markdown" in data:
                blocks[page].append(data["text/markdown"].strip())
            for kind in data.keys() & {"image/png", "image/jpeg"}:
                name = output.metadata.get("file", f"{len(files)}.{kind.removeprefix('image/')}")
                files[f"figures/{name}"] = base64.b64decode(data[kind])
                blocks[page].append(f"![{Path(name).stem.replace('-', ' ')}](figures/{name})")
    texts = {
        name: "\n\n".join(parts).replace("](../overview/", "](") + "\n" for name, parts in blocks.items()
    }
    return files | {name: text.encode() for name, text in texts.items()}
