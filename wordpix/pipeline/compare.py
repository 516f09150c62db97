"""`make compare`."""

from pathlib import Path

from wordpix.cache.store import Cache
from wordpix.errors import InputError
from wordpix.plots.comparing import plot_comparison
from wordpix.plots.style import use_style
from wordpix.report.export import FIGURE_SUFFIXES, TABLE_SUFFIXES, export
from wordpix.study.comparing import compare
from wordpix.study.revisions import Revision


def show_comparison(root: Path, a: str, b: str, collection: str, table: str, split: str, save: str) -> None:
    """The arguments are the Makefile's variables, of which `collection` and `save` may be empty."""
    suffix, suffixes = Path(save).suffix.lower(), TABLE_SUFFIXES + FIGURE_SUFFIXES
    if save and suffix not in suffixes:
        raise InputError(f"SAVE={save} must end in one of {', '.join(suffixes)}")
    chosen, *others = [collection] if collection else _changed_collections(root, a, b, table) or ["scenes"]
    comparison = compare(a, b, chosen, table, split)
    print(comparison)
    if others:
        print(f"Results differ for {', '.join(others)} too: choose with COLLECTION=")
    if suffix in TABLE_SUFFIXES:
        export(comparison.table, save)
        print(f"The table is in {save}")
    plot = Path(save) if suffix in FIGURE_SUFFIXES else Cache(root).file("comparison.png")
    use_style()
    plot_comparison(comparison)
    export(None, plot)
    print(f"The plot is in {plot.relative_to(root) if plot.is_relative_to(root) else plot}")


def _changed_collections(root: Path, a: str, b: str, table: str) -> list[str]:
    try:
        sides = Revision(root, a), Revision(root, b)
    except InputError:  # two models, or a mistake that `compare` will name
        return []
    found = {
        name: {side.read(f"results/{name}/{table}.csv") for side in sides}
        for name in sides[1].params.collections
    }
    return [name for name, contents in found.items() if len(contents - {None}) == 2]
