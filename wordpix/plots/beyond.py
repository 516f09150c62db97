"""The figures of notebooks 40 and 41."""

from itertools import cycle

import matplotlib.pyplot as plt
import pandas as pd

from wordpix.plots.style import DASHES, OTHER, colour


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
    ax.set_title(f"{title}: {rows.method.iloc[0]}, ± one standard error over samples")
    ax.legend()


def draw_f1(benchmark: pd.DataFrame, published: pd.DataFrame, title: str) -> None:
    """Our F1, plain and rebalanced, above any `published` figures. Hatched bars are not like for like."""
    ours = benchmark[benchmark.measure.isin(["plain_f1", "f1"])]
    ours = pd.concat(
        rows.sort_values("measure", ascending=False) for _, rows in ours.groupby("method", sort=False)
    )
    plain, five = ours.measure == "plain_f1", published.choice == "five words"
    labels = ours.method + plain.map({True: ", plain", False: ", rebalanced"})
    theirs = published.method + five.map({True: " (theirs)", False: " (theirs, thresholded)"}).astype(str)
    _, ax = plt.subplots(figsize=(7.5, 1.3 + 0.22 * (len(ours) + len(published))))
    colours = [*map(colour, ours.method), *[OTHER] * len(published)]
    bars = ax.barh([*labels, *theirs], [*ours.value, *published.f1], color=colours, alpha=0.7)
    for bar, alike in zip(bars, [*plain, *five], strict=True):
        bar.set(hatch="" if alike else "///", edgecolor="white")
    ax.hlines(labels, ours.low, ours.high, "black", label="95% interval")
    ax.fill([], [], fc=OTHER, ec="white", alpha=0.7, hatch="///", label="not the five likeliest words")
    ax.set(xlabel="F1 of mean precision and mean recall", title=f"{title}: keywords of the test pictures")
    ax.invert_yaxis()
    ax.figure.legend(loc="outside lower right", ncols=2)


def draw_reliability(reliability: pd.DataFrame, title: str) -> None:
    """Bins that hold under one guess in 200 are left out."""
    looks = dict(zip(reliability.method.unique(), zip(cycle("osv^DPX*<>p"), cycle(DASHES)), strict=False))
    kinds = reliability[reliability.weight > 0.005].groupby("kind")
    figure, axes = plt.subplots(1, len(kinds), figsize=(2.4 + 3.6 * len(kinds), 3.6), squeeze=False)
    for ax, (kind, curves) in zip(axes[0], kinds, strict=True):
        ax.axline((0, 0), slope=1, color="black", linewidth=0.6, label="calibrated")
        for method, curve in curves.groupby("method", sort=False):
            marker, dashes = looks[method]
            look: dict = {"marker": marker, "markersize": 3.5, "linestyle": dashes, "color": colour(method)}
            ax.plot(curve.probability, curve.outcome, label=method, **look)
        outcome = "its share of the keywords" if kind == "keyword" else "its share of the region"
        ax.set(xlabel="a word's predicted probability", ylabel=outcome, title=f"{title}: {kind}s")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside right center", handlelength=3)
