"""Every released import path that has moved. An old module's names are looked up in its new homes."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

MOVED: dict[str, tuple[str, ...]] = {
    "wordpix.study.figures_annotation": ("wordpix.plots.annotation", "wordpix.plots.models"),
    "wordpix.study.figures_archive": ("wordpix.plots.regions",),
    "wordpix.study.figures_beyond": ("wordpix.plots.beyond", "wordpix.study.tables", "wordpix.study.papers"),
    "wordpix.study.figures_meaning": ("wordpix.plots.meaning", "wordpix.plots.gallery"),
    "wordpix.study.figures_regions": ("wordpix.plots.regions",),
    "wordpix.study.headline": ("wordpix.pipeline.headline",),
    "wordpix.study.steps": (),
    "wordpix.study.steps.information": ("wordpix.study.papers",),
    "wordpix.study.style": ("wordpix.plots.style", "wordpix.study.tables"),
}


class _Forwarder:
    """Both the finder and the loader of the old modules."""

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        is_package = any(other.startswith(f"{name}.") for other in MOVED)
        return ModuleSpec(name, self, is_package=is_package) if name in MOVED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        for home in reversed(MOVED[module.__name__]):
            names = vars(import_module(home))
            vars(module).update({name: value for name, value in names.items() if not name.startswith("_")})


def install() -> None:
    sys.meta_path.append(_Forwarder())  # type: ignore[arg-type]
