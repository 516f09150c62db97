"""The papers' claims, judged on one collection's results and on the papers' own tables."""

from collections.abc import Collection
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from wordpix.measures.intervals import CONFIDENCE, paired_interval
from wordpix.study.claims import CLAIMS as CLAIMS
from wordpix.study.claims import D0 as D0
from wordpix.study.claims import INTERVAL, Claim, Tables
from wordpix.study.papers import PAPER_TABLES, paper_table

COLUMNS = [
    *("claim", "verdict", "quantity", *INTERVAL),
    *("paper", "section", "scope", "test", "quantities", "above", "below"),
]


def verdicts(
    tables: Tables, train_share: float = 0.75, seen_groups: float = 0.8, lacks: Collection[str] = ()
) -> pd.DataFrame:
    """A row a claim. The shares say how far the samples overlap.

    A claim that `needs` what the collection `lacks` keeps its figures, but is not comparable.
    """
    rows = []
    for name, claim in CLAIMS.items():
        share = min(train_share, seen_groups) if claim.on_novel else train_share
        found = verdict(_quantities(claim, tables), (1 - share) / share)
        if found["verdict"] != "not applicable" and set(claim.needs) & set(lacks):
            found["verdict"] = "not comparable"
        about = {"claim": name, "section": claim.section, "scope": claim.scope, "test": claim.description}
        rows.append(about | found | {"paper": paper_verdicts()[name]})
    return pd.DataFrame(rows, columns=COLUMNS)


def verdict(quantities: pd.DataFrame, test_ratio: float = 0.0) -> dict[str, object]:
    """From (samples, quantities): it holds if every 95% interval is above 0, and fails if one is below.

    Any one of many could fall below by chance, so for failing they share the 5% (Bonferroni).
    The quantity shown is the one that decides.
    """
    if len(quantities) < 2 or quantities.empty:
        return {"verdict": "not applicable" if quantities.empty else "undecided"}
    if list(quantities.index) == INTERVAL:
        mean, low, high = (quantities.loc[row] for row in INTERVAL)
        ceiling = high
    else:
        ends = np.transpose([paired_interval(column, test_ratio) for column in quantities.to_numpy().T])
        mean, low, high = (pd.Series(row, quantities.columns) for row in ends)
        freedom, tail = quantities.count() - 1, (1 - CONFIDENCE) / 2
        ceiling = mean + (high - mean) * stdtrit(freedom, tail / len(mean)) / stdtrit(freedom, tail)
    outcome = _outcome(low, ceiling)
    name = (ceiling if outcome == "fails" else low.fillna(0)).idxmin()
    shown = {"quantity": name, "mean": mean[name], "low": low[name], "high": high[name]}
    tally = {"quantities": len(mean), "above": (low > 0).sum(), "below": (ceiling < 0).sum()}
    return {"verdict": outcome} | shown | tally


@cache
def paper_verdicts() -> dict[str, str]:
    """Each test on its paper's tables, as one sample. Printed means cannot be paired, so signs decide."""
    weighted = {name: f"weighted_{name}" for name in ("entropy", "conditional_entropy")}
    tables = {
        "annotation": pd.concat(map(paper_table, (1, 2, 3))),
        "correspondence": paper_table(4),
        "information_samples": pd.read_csv(PAPER_TABLES).rename(columns=weighted).assign(words="real"),
    }
    tables = {stem: table.assign(sample=0) for stem, table in tables.items()}
    means = {name: _quantities(claim, tables).mean() for name, claim in CLAIMS.items()}
    return {name: _outcome(mean, mean) for name, mean in means.items()}


def _outcome(low: pd.Series, high: pd.Series) -> str:
    if low.empty:
        return "not applicable"
    return "fails" if (high < 0).any() else "holds" if (low > 0).all() else "undecided"


def _quantities(claim: Claim, tables: Tables) -> pd.DataFrame:
    try:
        return claim(tables).dropna(axis=1, how="all")
    except KeyError:
        return pd.DataFrame()
