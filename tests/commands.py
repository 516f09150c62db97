"""Running the command, and the example archive that its tests share."""

import csv
import io
import re

import pytest
from typer.testing import CliRunner

from wordpix.archive.cli import app

AWKWARD = {"sky": "=1+1", "building": "</script><b>&amp"}


def run(*arguments, status=0):
    one_process = {"LOKY_MAX_CPU_COUNT": "1"}
    result = CliRunner().invoke(app, list(map(str, arguments)), env=one_process, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def rows(*arguments, status=0):
    return list(csv.DictReader(io.StringIO(run(*arguments, status=status).stdout)))


@pytest.fixture(scope="session")
def scenes(tmp_path_factory):
    run("example", folder := tmp_path_factory.mktemp("archive") / "scenes", "--pictures", 80)
    return folder


@pytest.fixture(scope="session")
def model(scenes):
    """Fitted with two words that look like a formula and like markup."""
    text = (scenes / "keywords.csv").read_text()
    for word, awkward in AWKWARD.items():
        assert word in text
        text = text.replace(word, awkward)
    (table := scenes.parent / "awkward.csv").write_text(text)
    said = run("fit", scenes, "--keywords", table, "-o", file := scenes.parent / "scenes.model").stdout
    assert float(re.search(r"80 held-out.*gain of (\S+) PR", said)[1]) > 0.05
    return file
