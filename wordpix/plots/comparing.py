"""Figures of differences, and of a setting's sweep."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.ticker import NullLocator

from wordpix.errors import InputError
from wordpix.plots.annotation import SPLIT_NAMES
from wordpix.plots.style import ACCENT, OTHER, PAGE, as_text, colour
from wordpix.study.comparing import Comparison
from wordpix.study.scoring import bands

_MARKS = {
    "better": (ACCENT, "^"),
    "worse": ("#d55e00", "v"),
    "undecided": (OTHER, "o"),
    "same": (OTHER, "|"),
    "unpaired": ("black", "x"),
}


def plot_comparison(comparison: Comparison) -> None:
    """Each method's difference and its interval, a panel a measure."""
    table = comparison.table
    methods, measures = pd.Index(table.method.unique()), table.measure.unique()
    size = PAGE, 2 + 0.24 * len(methods)
    figure, axes = plt.subplots(
        1, len(measures), figsize=size, sharey=True, squeeze=False, layout="constrained"
    )
    legend = {}
    for ax, measure in zip(axes[0], measures, strict=True):
        ax.axvline(0, color="black", linewidth=0.8)
        for verdict, rows in table[table.measure == measure].groupby("verdict"):
            (shade, marker), places = _MARKS[verdict], methods.get_indexer(rows.method)
            ax.hlines(places, rows.low, rows.high, color=shade)
            (legend[verdict],) = ax.plot(rows.difference, places, marker, color=shade, markersize=5)
        ax.set_xlabel(f"B − A in {_unit(measure)}")
        ax.locator_params("x", nbins=4)
    names = [as_text(method).replace(" vs ", "\nvs ") for method in methods]
    axes[0, 0].set(yticks=range(len(methods)), yticklabels=names, ylim=(len(methods) - 0.4, -0.6))
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=len(legend))
    intervals = ", with 95% intervals" if table.low.notna().any() else ""
    title = f"B = {comparison.b} against A = {comparison.a}{intervals}\n{comparison.subject}"
    figure.suptitle(as_text(title), size=11)


def plot_sweep(
    scores: pd.DataFrame, setting: str, measure: str = "PR", split: str = "heldout", title: str = ""
) -> None:
    """A curve a method, ± one standard error, along the column `setting` of a table like `evaluate`'s."""
    if missing := [name for name in (setting, "method", "split", "measure", "value") if name not in scores]:
        raise InputError(f"the table has no column {missing[0]!r}: add it with .assign({missing[0]}=...)")
    chosen = scores[(scores.measure == measure) & (scores.split == split)]
    if chosen.empty:
        raise InputError(f"the table has no {measure} on the split {split}")
    if pd.api.types.is_any_real_numeric_dtype(chosen[setting]) and chosen[setting].notna().all():
        chosen = chosen.sort_values(setting, kind="stable")
    else:  # such as None among numbers, or lists of features
        chosen = chosen.assign(**{setting: [as_text(str(value)) for value in chosen[setting]]})
    _, ax = plt.subplots(figsize=(6.5, 3.8), layout="constrained")
    shades: list[str] = []
    for method, curve in bands(chosen, setting).groupby("method", sort=False):
        shade = colour(method)
        style = ("-", "--", ":", "-.")[shades.count(shade) % 4]  # a model's rules share its colour
        ax.plot(curve[setting], curve["mean"], marker="o", ls=style, color=shade, label=as_text(method))
        ax.fill_between(curve[setting], curve.low, curve.high, color=shade, alpha=0.2, linewidth=0)
        shades.append(shade)
    values = np.array(chosen[setting].unique().tolist())
    if values.dtype.kind in "iuf" and 0 < 10 * values.min() <= values.max():
        ax.set(xscale="log", xticks=values, xticklabels=[f"{value:g}" for value in values])
        ax.xaxis.set_minor_locator(NullLocator())
    heading = f"{title}{': ' * bool(title)}{SPLIT_NAMES[split]}, mean ± standard error"
    ax.set(xlabel=as_text(setting), ylabel=f"gain over the prior in {_unit(measure)}", title=as_text(heading))
    ax.legend()


def _unit(measure: str) -> str:
    return measure + " (bits)" * (measure == "KL")
