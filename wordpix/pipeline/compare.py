"""`make compare` and `make sweep`. The arguments are the Makefile's variables, of which some may be empty."""

from pathlib import Path

import pandas as pd

from wordpix.errors import InputError
from wordpix.plots.comparing import plot_comparison, plot_sweep
from wordpix.plots.style import use_style
from wordpix.report.export import FIGURE_SUFFIXES, TABLE_SUFFIXES, check_replaceable, export
from wordpix.study.comparing import compare
from wordpix.study.parameters import parse_yaml
from wordpix.study.revisions import Revision
from wordpix.study.sweeping import sweep


def show_comparison(root: Path, a: str, b: str, collection: str, table: str, split: str, save: str) -> None:
    _check_save(save)
    chosen, *others = [collection] if collection else _changed_collections(root, a, b, table) or ["scenes"]
    comparison = compare(a, b, chosen, table, split)
    print(comparison)
    if others:
        print(f"Results differ for {', '.join(others)} too: choose with COLLECTION=")
    use_style()
    plot_comparison(comparison)
    _save(comparison.table, save, "data/comparison.png")


def show_sweep(_: Path, change: str, model: str, collection: str, table: str, split: str, save: str) -> None:
    _check_save(save)
    setting, _equals, text = change.partition("=")
    if not setting or not text:
        raise InputError(
            "give a key of params.yaml and its values, as in: make sweep SET=models.nodes=25,100"
        )
    values = parse_yaml(f"[{text}]".encode(), f"the list of values in SET, {text},")
    found = sweep(setting.strip(), values, collection or "scenes", table, split, model or None)
    print(found)
    use_style()
    plot_sweep(found)
    _save(found.table, save, "data/sweep.png")


def _check_save(save: str) -> None:
    """Before the work, which may take minutes."""
    suffixes = TABLE_SUFFIXES + FIGURE_SUFFIXES
    if save and Path(save).suffix.lower() not in suffixes:
        raise InputError(f"SAVE={save} must end in one of {', '.join(suffixes)}")
    check_replaceable(Path(save))


def _save(table: pd.DataFrame, save: str, plot: str) -> None:
    """The table if it is asked for, and the figure just drawn."""
    print()
    if Path(save).suffix.lower() in TABLE_SUFFIXES:
        export(table, save)
        print(f"The table is in {save}")
    elif save:
        plot = save
    export(None, plot)
    print(f"The plot is in {plot}")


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
