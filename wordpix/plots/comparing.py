"""Figures of a comparison, and of a setting's sweep."""

from itertools import cycle
from textwrap import fill

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from wordpix.errors import InputError
from wordpix.plots.annotation import SPLIT_NAMES
from wordpix.plots.differences import plot_differences, with_unit
from wordpix.plots.style import DASHES, OTHER, PAGE, as_text, colour
from wordpix.study.comparing import Comparison
from wordpix.study.scoring import bands
from wordpix.study.sweeping import Sweep


def plot_comparison(comparison: Comparison) -> None:
    """Each method's difference and its interval, a panel a measure."""
    sides = comparison.table.attrs["headings"]
    plot_differences(comparison.table, sides["A"], sides["B"], comparison.subject)
    _explain(plt.gcf(), comparison.table)


def plot_sweep(
    scores: pd.DataFrame | Sweep,
    setting: str = "",
    measure: str = "PR",
    split: str = "heldout",
    title: str = "",
) -> None:
    """A `sweep` with the intervals of its table, a panel a measure.

    Or a table like `evaluate`'s: a curve a method, ± one standard error, along its column `setting`.
    """
    if isinstance(scores, Sweep):
        return _plot_paired(scores)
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
    for (method, curve), dashes in zip(bands(chosen, setting).groupby("method", sort=False), cycle(DASHES)):
        shade = colour(method)
        ax.plot(curve[setting], curve["mean"], marker="o", ls=dashes, color=shade, label=as_text(method))
        ax.fill_between(curve[setting], curve.low, curve.high, color=shade, alpha=0.2, linewidth=0)
    _spread(ax, np.array(chosen[setting].unique().tolist()))
    heading = ": ".join(filter(None, [title, f"{SPLIT_NAMES[split]}, mean ± one standard error"]))
    ax.set(xlabel=as_text(setting), ylabel=_score(measure), title=as_text(heading))
    ax.legend()


def _plot_paired(sweep: Sweep) -> None:
    """A bar is the interval of the difference, so it crosses the present value's level if undecided."""
    numbers = pd.to_numeric(sweep.table.value, errors="coerce")
    table = sweep.table.assign(x=numbers if numbers.notna().all() else sweep.table.value.map(as_text))
    panels = table.groupby("measure", sort=False)
    figure, axes = plt.subplots(1, len(panels), figsize=(PAGE, 3.8), squeeze=False, layout="constrained")
    for ax, (measure, rows) in zip(axes[0], panels, strict=True):
        legend = {}
        for (method, curve), dashes in zip(rows.groupby("method", sort=False), cycle(DASHES)):
            shade, level = colour(method), curve["mean"][curve.verdict == "present"].item()
            (legend[as_text(method)],) = ax.plot(curve.x, curve["mean"], "o", ls=dashes, color=shade, ms=4)
            ax.vlines(curve.x, level + curve.low, level + curve.high, color=shade)
            line = ax.axhline(level, color=OTHER, linewidth=0.8, zorder=0)
        _spread(ax, np.array(rows.x.unique().tolist()))
        ax.set(xlabel=as_text(sweep.setting), ylabel=_score(measure))
    legend[as_text(f"its score at {sweep.present}")] = line
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=3)
    bars = f"Bars: paired 95% intervals of the difference from {sweep.setting} = {sweep.present}"
    title = f"{sweep.subject}\n{bars}" if table.low.notna().any() else sweep.subject
    figure.suptitle(as_text(title), size=11)
    _explain(figure, sweep.table)


def _spread(ax: Axes, values: np.ndarray) -> None:
    if values.dtype.kind not in "iuf":
        ax.set_xticks(values, [fill(value, 12) for value in values])
    elif 0 < 10 * values.min() <= values.max():
        ax.set(xscale="log")
        ax.set_xticks(values, [f"{value:g}" for value in values], rotation=90)
        ax.xaxis.set_minor_locator(NullLocator())


def _explain(figure: Figure, table: pd.DataFrame) -> None:
    """`export` writes the label into the file's metadata."""
    figure.set_label(f"{' '.join(table.attrs['notes'])}\n{table.attrs['command']}")


def _score(measure: str) -> str:
    return f"gain over the prior in {with_unit(measure)}" if measure in ("PR", "NS", "KL") else measure
