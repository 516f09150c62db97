"""Did a rerun give the published tables? Those of the present commit count as published."""

import json
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path

import pandas as pd

from wordpix.errors import InputError
from wordpix.study.revisions import Revision
from wordpix.study.stamps import read_stamp, stamp_path, stamps_of


def reproduction(root: Path, collections: Iterable[str]) -> str:
    try:
        published = Revision(root, "HEAD")
    except InputError:
        return "Nothing is committed yet, so there are no published tables to compare with."
    compared, lines = 0, []
    for collection in collections:
        for notebook, now in stamps_of(root, collection).items():
            then = read_stamp(published.read(stamp_path(notebook, collection)))
            is_like = now["fingerprints"] == then.get("fingerprints")
            cause = "" if is_like else " (published with other code or parameters)"
            for name in now["files"]:
                path = f"results/{collection}/{name}"
                old = published.read(path) if name.endswith((".csv", ".json")) else None
                if old is None:
                    continue
                compared += 1
                if change := difference(old, (root / path).read_bytes(), name):
                    lines.append(f"  {path}: {change}{cause}")
    summary = f"Reproduced exactly: {compared - len(lines)} of the {compared} published tables."
    if not lines:
        return summary
    undo = "`git restore results overview data '*dvc.lock'` brings back what was published."
    return "\n".join([f"{summary} The others:", *lines, undo])


def difference(old: bytes, new: bytes, name: str) -> str:
    """Empty if there is none."""
    if old.splitlines() == new.splitlines():
        return ""
    a, b = (_table(content, name) for content in (old, new))
    if a.shape != b.shape or list(a.columns) != list(b.columns):
        return f"{len(b)} rows of {b.shape[1]} columns, where there were {len(a)} of {a.shape[1]}"
    differs = (a != b) & (a.notna() | b.notna())
    gaps = (a.select_dtypes("number") - b.select_dtypes("number")).abs().max(axis=None)
    size = f", by up to {gaps:.4f}" if gaps > 0 else ""
    return f"{differs.any(axis=1).sum()} of {len(a)} rows differ{size}"


def _table(content: bytes, name: str) -> pd.DataFrame:
    if name.endswith(".json"):
        return pd.json_normalize(json.loads(content))
    return pd.read_csv(BytesIO(content))
