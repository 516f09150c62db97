"""Intersection over union, by method and by word."""

import matplotlib.pyplot as plt
import pandas as pd

from wordpix.plots.style import ACCENT, OTHER, as_text, colour


def draw_mean_iou(scores: pd.DataFrame, title: str) -> None:
    """A bar a method, with its interval. Those that are `supervised` are hatched."""
    rows = scores[scores.measure == "mean_iou"][::-1]
    _, ax = plt.subplots(figsize=(7.5, 1 + 0.32 * len(rows)))
    shades = [colour(method) if method == "pixel-namer" else "#bbbbbb" for method in rows.method]
    hatches = ["///" if supervised else "" for supervised in rows.supervised]
    ax.barh(rows.method, rows.value, color=shades, hatch=hatches, edgecolor="white")
    ax.hlines(rows.method, rows.low, rows.high, color="black")
    for row in rows.itertuples():
        ax.text(row.high + 0.01, row.method, f"{row.value:.3f}", va="center", size=9)
    ax.set(xlim=(0, 1.05), xlabel="mean IoU, with its 95% interval; hatched bars saw masks", title=title)


def draw_word_iou(scores: pd.DataFrame, method: str, ceiling: str, title: str) -> None:
    rows = scores[scores.measure.str.startswith("iou_")]
    rows = rows.assign(word=rows.measure.str.removeprefix("iou_").map(as_text))
    own = rows[rows.method == method].round(9).sort_values("value", ascending=False, kind="stable").head(40)
    above = rows[rows.method == ceiling].set_index("word").value[own.word]
    figure, ax = plt.subplots(figsize=(8, 3.6))
    ax.vlines(own.word, own.low, own.high, color=ACCENT, linewidth=1)
    ax.plot(own.word, own.value, "o", color=ACCENT, label=f"{method}, with its 95% interval")
    ax.plot(own.word, above, "_", color=OTHER, markersize=11, markeredgewidth=2, label=ceiling)
    ax.tick_params("x", rotation=90)
    ax.set(ylim=(-0.03, 1.03), ylabel="IoU", title=title)
    figure.legend(loc="outside lower center", ncols=2)
