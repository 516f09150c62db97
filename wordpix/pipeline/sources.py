"""The stage `sources`: the fingerprints on which the other stages depend, and what they make stale."""

import shutil
from pathlib import Path
from textwrap import fill

from wordpix.pipeline import WATCH
from wordpix.storage import whole_file
from wordpix.study.parameters import load_parameters
from wordpix.study.provenance import Provenance


def write_sources(root: Path) -> None:
    provenance = Provenance(root, load_parameters(root))
    fingerprints = provenance.fingerprints()
    shutil.rmtree(root / "data" / "sources", ignore_errors=True)
    for name, fingerprint in fingerprints.items():
        with whole_file(root / "data" / "sources" / name) as draft:
            draft.write_bytes(f"{fingerprint}\n".encode())
    _watch(root, provenance.watches_own_files)
    print(status(provenance))


def status(provenance: Provenance) -> str:
    """Whether the editions under results/ belong to the present code and parameters."""
    editions, stale = 0, dict[str, list[str]]()
    for collection in provenance.params.collections:
        editions += len(list((provenance.root / "results" / collection).glob("*.ipynb")))
        for notebook in provenance.stale(collection):
            stale.setdefault(notebook, []).append(collection)
    if not stale:
        return f"All {editions} editions under results/ belong to this code and these parameters."
    count = sum(map(len, stale.values()))
    names = (f"{_stage_of(notebook)}@{name}" for notebook in sorted(stale) for name in stale[notebook])
    listed = fill(" ".join(dict.fromkeys(names)), 110, break_on_hyphens=False)
    return f"{count} of the {editions} editions under results/ are stale. Their stages are:\n{listed}"


def _stage_of(notebook: str) -> str:
    name = notebook.partition("_")[2]
    return "beyond" if name in ("benchmark", "questions") else name


def _watch(root: Path, own: bool) -> None:
    """dvc.yaml cannot name files that params.yaml names. A link to dvc.lock, which every run rewrites,
    makes DVC repeat this cheap stage, and so look at them, each time."""
    link = root / WATCH
    link.unlink(missing_ok=True)
    if not own:
        return
    link.parent.mkdir(exist_ok=True)
    if (root / "dvc.lock").exists():
        link.symlink_to(Path("..", "..", "dvc.lock"))
    else:
        link.touch()  # the next stage deletes it, with the same effect
