"""The figures of notebook 31."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from wordpix.plots.style import ACCENT, OTHER, as_text


def plot_merging(merging: pd.DataFrame, title: str) -> None:
    """What merging costs on validation pictures, with a line for each sample."""
    _, ax = plt.subplots(figsize=(6.5, 3.6))
    curves = merging[merging.split == "validation"]
    chosen = merging[(merging.split == "heldout") & (merging.option == "chosen")]
    stops = chosen.groupby("sample").merges.first()
    for (option, sample), curve in curves.groupby(["option", "sample"]):
        change = curve.set_index("merges").value - curve.value.iloc[0]
        label, shade = ("nearest words", ACCENT) if option == "chosen" else ("random words", OTHER)
        ax.plot(change, color=shade, linewidth=1, linestyle="-" if option == "chosen" else "--", label=label)
        if option == "chosen":
            ax.plot(stops[sample], change[stops[sample]], "o", color="black", zorder=3, label="the choice")
    lines = dict(zip(*ax.get_legend_handles_labels()[::-1], strict=True))
    ax.legend(lines.values(), lines.keys())
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(title=f"{title}: validation pictures, a line for each sample", xlabel="merges")
    ax.set_ylabel("change in KL gain on the original words (bits)", size=9)


def plot_words(auc: pd.DataFrame, title: str, count: int = 15) -> None:
    """The best and worst words by their `validation` AUC, with the `heldout` one beside it."""
    figure, axes = plt.subplots(1, 2, figsize=(9, 4.2), sharex=True)
    figure.suptitle(f"{title}: words in the order of their validation AUC, as means over samples")
    auc = auc.round(9).sort_values("validation", ascending=False, kind="stable")
    for ax, words, kind in zip(axes, (auc.head(count), auc.tail(count)), ("best", "worst"), strict=True):
        at = np.arange(len(words))
        ax.axvline(0.5, color="black", linewidth=0.8)
        ax.scatter(words.validation, at, facecolors="none", edgecolors=OTHER, label="validation")
        ax.scatter(words.heldout, at, color=ACCENT, label="held out")
        ax.set(title=f"{kind} predicted", xlabel="AUC", ylim=(len(words), -1))
        ax.set_yticks(at, map(as_text, words.index))
    axes[1].legend()
