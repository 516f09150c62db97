import os
from pathlib import Path

import pytest
from commands import model, scenes  # noqa: F401

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real collections beside the checkout."""
    if not SHARED_DATA.is_dir():
        missing = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        missing("needs the real collections in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session", autouse=True)
def away_from_the_user(tmp_path_factory):
    """Tests, and the commands that they start, neither use the user's cache nor download anything."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", os.environ.get("HF_HOME", str(cache / "huggingface")))
        patch.setenv("HF_HUB_OFFLINE", "1")
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("WORDPIX_DATA", str(SHARED_DATA))
        patch.setenv("GIT_ALLOW_PROTOCOL", "file")
        for name in ("WORDPIX_ACCEPT_TERMS", "WORDPIX_CHECKPOINTS", "WORDPIX_DASK"):
            patch.delenv(name, raising=False)
        yield


def pytest_terminal_summary(terminalreporter):
    for report in terminalreporter.stats.get("skipped", []):
        terminalreporter.write_line(f"skipped {report.nodeid}")
