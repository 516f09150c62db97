"""`make extras`: the editions on the opt-in collections, which need torch or the reader's own copy.

They are not in `run`, so that `dvc repro` does not ask for them, and dvc.lock cannot hold their parameters.
results/extras.json does, in the same form.
"""

import json
import subprocess
import sys
from pathlib import Path

from wordpix.pipeline.plan import availability, repro
from wordpix.report.results import EXTRAS, value_at
from wordpix.storage import whole_file
from wordpix.study.parameters import Parameters, read_yaml

EDITIONS = {
    "siftflow-patches": ("pixels", "photographs"),
    "voc-deep": ("pixels", "photographs"),
    "corel5k-deep": ("annotation", "beyond", "archive", "photographs"),
    "siftflow-deep": ("beyond",),
    "flickr8k": ("visualness", "vocabulary"),
    "flickr8k-deep": ("visualness",),
    "voc-siglip": ("pixels",),
}


def extras(root: Path, params: Parameters) -> None:
    for name in filter(params.collections.__contains__, EDITIONS):
        if reason := availability(params, name)[1]:
            print(f"Not run, with its results left as they were: {name}\n  {reason}", flush=True)
            continue
        for stage in EDITIONS[name]:
            _publish(root, stage, name)
    repro(root, "--single-item", "sources", "overview")


def _publish(root: Path, stage: str, collection: str) -> None:
    stages, present = read_yaml(root / "dvc.yaml")["stages"], read_yaml(root / "params.yaml")
    *_, notebook, _ = stages[stage]["do"]["cmd"].split()
    print(f"Running stage '{stage}@{collection}'", flush=True)
    if status := subprocess.call([sys.executable, "-m", "wordpix.pipeline", notebook, collection], cwd=root):
        sys.exit(status)
    sources = ["segment", stage, *["fit"] * (stage == "annotation")]
    keys = [key.replace("${item}", collection) for name in sources for key in stages[name]["do"]["params"]]
    made = json.loads((root / EXTRAS).read_bytes())["stages"] if (root / EXTRAS).exists() else {}
    made[f"{stage}@{collection}"] = {"params": {"params.yaml": {key: value_at(present, key) for key in keys}}}
    with whole_file(root / EXTRAS) as draft:
        draft.write_text(json.dumps({"format": 1, "stages": made}, sort_keys=True) + "\n", encoding="utf-8")
