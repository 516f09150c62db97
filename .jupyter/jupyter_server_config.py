"""In `make lab`, what the pipeline published can be opened and run, but is not saved over."""

from pathlib import Path

from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager
from tornado.web import HTTPError

ROOT = Path(__file__).parents[1]
PUBLISHED = [(ROOT / name).resolve() for name in ("results", "overview")]


class KeepsPublished(AsyncLargeFileManager):
    def is_published(self, path: str) -> bool:
        return any(Path(self._get_os_path(path)).resolve().is_relative_to(folder) for folder in PUBLISHED)

    def is_writable(self, path: str) -> bool:
        """JupyterLab marks such a file as read-only, and does not save it by itself."""
        return not self.is_published(path) and super().is_writable(path)

    async def save(self, model: dict, path: str = "") -> dict:
        if self.is_published(path):
            raise HTTPError(
                403, f"Only the pipeline writes {path}. Use Save As, with a name under notebooks/"
            )
        return await super().save(model, path)


get_config().ServerApp.contents_manager_class = KeepsPublished  # noqa: F821
