import pytest
from projects import ROOT

from wordpix.study.parameters import read_yaml

IMPORTS = read_yaml(ROOT / "tests/released/names.yaml")["imports"]


@pytest.mark.parametrize("module", IMPORTS)
def test_what_the_released_notebooks_import_is_there(module):
    exec(f"from {module} import {', '.join(IMPORTS[module])}", found := {})
    assert set(IMPORTS[module]) < set(found)
