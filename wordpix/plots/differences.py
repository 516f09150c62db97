"""Differences between two sides, with their intervals."""

import matplotlib.pyplot as plt
import pandas as pd

from wordpix.plots.style import ACCENT, OTHER, PAGE, as_text

_MARKS = {
    "better": (ACCENT, "^"),
    "worse": ("#d55e00", "v"),
    "undecided": (OTHER, "o"),
    "same": (OTHER, "|"),
    "unpaired": ("black", "x"),
}


def plot_differences(table: pd.DataFrame, a: str, b: str, subject: str) -> None:
    """A panel a measure. `table` has a method, measure, difference, low, high and verdict in each row."""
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
        ax.set_xlabel(f"difference in {with_unit(measure)}")
        ax.locator_params("x", nbins=4)
    names = [as_text(method).replace(" vs ", "\nvs ") for method in methods]
    axes[0, 0].set(yticks=range(len(methods)), yticklabels=names, ylim=(len(methods) - 0.4, -0.6))
    words = {"better": f"{b} is better", "worse": f"{a} is better"}
    labels = [as_text(words.get(verdict, verdict)) for verdict in legend]
    figure.legend(legend.values(), labels, loc="outside lower center", ncols=len(legend))
    intervals = ", with paired 95% intervals" if table.low.notna().any() else ""
    figure.suptitle(as_text(f"{b} minus {a}{intervals}\n{subject}"), size=11)


def with_unit(measure: str) -> str:
    return "KL (bits)" if measure == "KL" else measure
