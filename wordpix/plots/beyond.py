"""The figures of notebook 09."""

import matplotlib.pyplot as plt
import pandas as pd

from wordpix.plots.style import OTHER, colour


def draw_supervision(questions: pd.DataFrame, title: str) -> None:
    rows = questions[(questions.question == "labelled") & (questions.split == "heldout")]
    _, ax = plt.subplots(figsize=(6, 3.4))
    for measure, line in (("pixel_accuracy", "-"), ("class_accuracy", "--")):
        curve = rows[rows.measure == measure].groupby("variant", sort=False).value.agg(["mean", "sem"])
        style: dict = {"color": colour(rows.method.iloc[0]), "linestyle": line, "marker": "o"}
        ax.errorbar(
            curve.index, curve["mean"], curve["sem"].fillna(0), label=measure.replace("_", " "), **style
        )
    ax.set(xlabel="training pictures with labelled regions", ylabel="held-out accuracy", ylim=(0, None))
    ax.set_title(f"{title}: {rows.method.iloc[0]}, with one standard error")
    ax.legend()


def draw_f1(benchmark: pd.DataFrame, published: pd.DataFrame, title: str) -> None:
    """Our F1 with its interval and without rebalancing, above any `published` figures."""
    ours, plain = (benchmark[benchmark.measure == name] for name in ("f1", "plain_f1"))
    _, ax = plt.subplots(figsize=(7.5, 1.3 + 0.28 * (len(ours) + len(published))))
    ax.barh(ours.method, ours.value, color=list(map(colour, ours.method)), alpha=0.7)
    ax.hlines(ours.method, ours.low, ours.high, "black", label="95% interval")
    ax.plot(plain.value, plain.method, "ko", markerfacecolor="white", label="the five likeliest words")
    ax.barh(list(published.method + " (theirs)"), published.f1, color=OTHER, alpha=0.5)
    ax.set(xlabel="F1 of mean precision and mean recall", title=f"{title}: five words a test picture")
    ax.invert_yaxis()
    ax.figure.legend(loc="outside lower right", ncols=2)


def draw_reliability(reliability: pd.DataFrame, title: str) -> None:
    """Bins that hold under one guess in 200 are left out."""
    kinds = reliability[reliability.weight > 0.005].groupby("kind")
    figure, axes = plt.subplots(1, len(kinds), figsize=(2.4 + 3.6 * len(kinds), 3.6), squeeze=False)
    for ax, (kind, curves) in zip(axes[0], kinds, strict=True):
        ax.axline((0, 0), slope=1, color=OTHER, linestyle=":")
        for method, curve in curves.groupby("method", sort=False):
            ax.plot(curve.probability, curve.outcome, ".-", color=colour(method), label=method)
        outcome = "its share of the keywords" if kind == "keyword" else "its share of the region"
        ax.set(xlabel="a word's predicted probability", ylabel=outcome, title=f"{title}: {kind}s")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside right center")
