"""Tidy scores, laid out for reading."""

import pandas as pd

from wordpix.study.digits import stable
from wordpix.study.papers import paper_table
from wordpix.study.wording import number, with_ends

TABLE_OF = {"PR": 1, "NS": 2, "KL": 3}


def with_error(table: pd.DataFrame, by: list[str], value: str = "value") -> pd.Series:
    """`mean (standard error)` over the rows, usually samples, that share the columns `by`."""
    summary = table.groupby(by, sort=False)[value].agg(["mean", "sem"])
    errors = " (" + summary["sem"].map(number).astype(str) + ")"
    return summary["mean"].map(number).astype(str) + errors.replace(" (nan)", "")


def with_intervals(benchmark: pd.DataFrame, measures: list[str]) -> pd.DataFrame:
    rows = benchmark[benchmark.measure.isin(measures)].set_index(["method", "measure"])
    cells = [f"{stable(row.value):g}" if pd.isna(row.low) else with_ends(row) for _, row in rows.iterrows()]
    return pd.Series(cells, rows.index).unstack(sort=False)


def plain_and_rebalanced(benchmark: pd.DataFrame) -> pd.DataFrame:
    """Two rows a method. Mean average precision is of the probabilities, so it stands in the plain row."""
    five = ["precision", "recall", "f1", "n_plus"]
    plain = with_intervals(benchmark, [*(f"plain_{name}" for name in five), "map_by_picture", "map_by_word"])
    rows = {
        "plain": plain.rename(columns=lambda name: name.removeprefix("plain_")),
        "rebalanced": with_intervals(benchmark, five),
    }
    return pd.concat(rows, names=["choice"]).swaplevel().loc[plain.index].fillna("")


def beside_paper(scores: pd.DataFrame, measure: str, table: int | None = None) -> pd.DataFrame:
    """Mean (standard error) over samples, a row a method, beside the paper's `table` of that number.

    Under each split come the paper's column and ours, or one for each `collection` if that is a column.
    """
    theirs = paper_table(table or TABLE_OF[measure]).set_index(["method", "split"])
    theirs = (theirs.value.map("{:.3f}".format) + theirs.error.map(" ({:g})".format)).unstack(sort=False)
    scores = scores[scores.measure == measure].assign(collection=lambda rows: rows.get("collection", "ours"))
    if scores.empty:
        return theirs
    ours = with_error(scores, ["method", "split", "collection"]).unstack(["split", "collection"], sort=False)
    columns = {
        split: ours[split].assign(paper=theirs.get(split, "")) for split in ours.columns.unique("split")
    }
    return pd.concat(columns, axis=1).fillna("").rename_axis(index=None, columns=[None, None])


def heldout_means(scores: pd.DataFrame, measure: str = "PR") -> pd.Series:
    """Each method's mean gain on held-out pictures."""
    chosen = scores[(scores.split == "heldout") & (scores.measure == measure) & (scores.method != "prior")]
    return chosen.groupby("method", sort=False).value.mean()


def headline_metrics(scores: pd.DataFrame) -> dict[str, float]:
    """Held-out PR of few enough methods that `dvc exp show` stays narrow."""
    means = heldout_means(scores)
    named = {
        "translation": means.get("discrete-translation"),
        "D0": means.get("linear-D-0-doc-vert"),
        "tree": means.filter(regex="^binary-[IDC]-[012]-(ave|doc|region)-").max(),
        "best": means.max(),
    }
    return {name: stable(value) for name, value in named.items() if pd.notna(value)}
