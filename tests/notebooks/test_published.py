"""What the repository shows its readers: saved notebooks and the README's figures."""

import json
import re
import subprocess
import sys

import pytest
from projects import ROOT

from wordpix.pipeline.overview import with_tables
from wordpix.report.headline import readme_tables
from wordpix.report.results import Results

NOTEBOOKS = [file for pattern in ("notebooks", "results/*") for file in ROOT.glob(f"{pattern}/*.ipynb")]


@pytest.mark.parametrize("file", NOTEBOOKS, ids=lambda file: str(file.relative_to(ROOT)))
def test_a_saved_notebook_has_clean_outputs(file):
    cells = json.loads(file.read_text(encoding="utf-8"))["cells"]
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    outputs = [output for cell in code for output in cell["outputs"]]
    assert outputs and all(cell["execution_count"] for cell in code)
    for output in outputs:
        assert output["output_type"] != "error" and output.get("name") != "stderr"
        text = "".join(output.get("text") or output["data"].get("text/plain", ""))
        assert not re.search(r"(?<![\w.])/(home|root|tmp|Users|var|work)/", text)


def test_the_readme_has_the_figures_in_results(monkeypatch):
    monkeypatch.chdir(ROOT)
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert readme.count("The stage `overview` writes") == len(readme_tables(Results()))
    assert readme == with_tables(readme, Results()), "run `dvc repro --single-item sources overview`"


@pytest.mark.parametrize(("saved", "passes"), [("0.667", True), ("0.677", False)])
def test_nbval_catches_a_wrong_number(tmp_path, saved, passes):
    notebook = json.loads((ROOT / "notebooks/11_models.ipynb").read_text(encoding="utf-8"))
    last = next(i for i, cell in enumerate(notebook["cells"]) if cell["source"] == ["lexicon(1)"])
    del notebook["cells"][last + 1 :]
    (tmp_path / "params.yaml").write_bytes((ROOT / "params.yaml").read_bytes())
    (tmp_path / "planted.ipynb").write_text(json.dumps(notebook).replace("0.667", saved))
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "planted.ipynb"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == (0 if passes else 1), done.stdout
    assert ("Cell outputs differ" in done.stdout) != passes
