"""`make lab` does not save over what the pipeline published."""

import asyncio
import shutil

import nbformat
import pytest
from projects import ROOT
from tornado.web import HTTPError
from traitlets.config.loader import PyFileConfigLoader


@pytest.mark.parametrize(
    "path, published",
    [
        ("results/scenes/a.ipynb", True),
        ("link/a.ipynb", True),
        ("overview/a.ipynb", True),
        ("results.ipynb", False),
    ],
)
def test_a_published_file_is_read_only(tmp_path, path, published):
    shutil.copytree(ROOT / ".jupyter", tmp_path / ".jupyter")
    for folder in "results/scenes", "overview":
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "link").symlink_to("results/scenes")
    nbformat.write(nbformat.v4.new_notebook(), tmp_path / path)
    config = PyFileConfigLoader("jupyter_server_config.py", str(tmp_path / ".jupyter")).load_config()
    manager = config.ServerApp.contents_manager_class(root_dir=str(tmp_path))
    manager.notary.db_file, manager.notary.secret = ":memory:", b"test"

    async def edit():
        model = await manager.get(path)
        assert model["writable"] != published
        model["content"].cells.append(nbformat.v4.new_raw_cell("edited"))
        await manager.save(model, path)

    if published:
        with pytest.raises(HTTPError, match="Only the pipeline writes"):
            asyncio.run(edit())
    else:
        asyncio.run(edit())
    assert ("edited" in (tmp_path / path).read_text()) != published
