"""Tables 1-3 as the paper lays them out, with its figures beside ours."""

import pandas as pd

from wordpix.study.methods import paper_table
from wordpix.study.style import with_error

TABLE_OF = {"PR": 1, "NS": 2, "KL": 3}


def beside_paper(scores: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Mean (standard error) over samples, a row a method. The prior's row is absolute."""
    scores = scores[scores.measure == measure]
    ours = with_error(scores, ["method", "split"]).unstack(sort=False)
    theirs = paper_cells(TABLE_OF[measure]).reindex(ours.index).fillna("")
    return pd.concat({"ours": ours, "Barnard et al. (2003)": theirs}, axis=1).rename_axis(
        index=None, columns=[None] * 2
    )


def paper_cells(number: int) -> pd.DataFrame:
    table = paper_table(number).set_index(["method", "split"])
    return (table.value.map("{:.3f}".format) + table.error.map(" ({:g})".format)).unstack(sort=False)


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
        "tree": means.filter(like="binary").max(),
        "best": means.max(),
    }
    return {name: round(value, 4) for name, value in named.items() if pd.notna(value)}
