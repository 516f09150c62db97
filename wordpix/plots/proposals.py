"""The figure of notebook 30: what each option changes."""

import pandas as pd

from wordpix.plots.differences import plot_differences


def plot_changes(changes: pd.DataFrame, against: str, title: str) -> None:
    """`changes` has a model, option, measure, difference, low, high and verdict in each row."""
    names = changes.model + ": " + changes.option if changes.model.nunique() > 1 else changes.option
    table = changes.assign(method=names, measure=changes.measure.str.replace("_", " "))
    plot_differences(table, f"'{against}'", "the option", title)
