"""docs/extending.md, followed to the letter on a few scenes."""

import re

import pytest
from projects import ROOT, run_notebook, set_parameters
from ruamel.yaml import YAML

PAGE = (ROOT / "docs/extending.md").read_text(encoding="utf-8")
MODULE, *EXAMPLES = re.findall(r"```python\n(.*?)```", PAGE, re.S)


@pytest.fixture(autouse=True)
def my_models(project, monkeypatch):
    (project / "my_models.py").write_text(MODULE)
    monkeypatch.syspath_prepend(project)


def test_a_module_and_a_few_lines_put_a_model_in_the_tables(project):
    set_parameters(project, **YAML().load(re.search(r"```yaml\n(.*?)```", PAGE, re.S)[1]))
    assert run_notebook("12")["means"][["mine", "small-D-doc-vert"]].min() > 0.3
    assert run_notebook("15")["by_sample"][["mine", "small-D-region-only"]].min(axis=None) > 0.3


@pytest.mark.filterwarnings("ignore:the protocol leaves little")
def test_the_python_examples_run(project):
    set_parameters(project, collections={"scenes": {"reader": "scenes", "pictures": 120}})
    exec("\n".join(EXAMPLES), found := {"__name__": "__main__"})
    assert set(found["table"].share) == {0.5, 1.0} and len(found["nodes"]) == 100
    assert len(found["figure"].axes[0].texts) == 8
