"""The papers' claims, judged on one collection's results and on the papers' own tables."""

from collections.abc import Collection
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from wordpix.measures.intervals import CONFIDENCE, paired_interval
from wordpix.report.claims import CLAIMS, INTERVAL, Claim, Tables
from wordpix.study.papers import PAPER_TABLES, paper_table
from wordpix.study.samples import Protocol

RELEASED, REGION_PR = "released", "region PR"  # an option and a measure of choices.csv
COLUMNS = [
    *("claim", "verdict", "quantity", *INTERVAL),
    *("paper", "section", "scope", "test", "quantities", "above", "below", "reversed_by"),
]


def verdicts(tables: Tables, protocol: Protocol, lacks: Collection[str] = ()) -> pd.DataFrame:
    """A row a claim. The protocol says how far the samples overlap.

    A claim that `needs` what the collection `lacks` keeps its figures, but is not comparable.
    """
    rows = []
    reversals = reversed_by(under_choices(tables.get("choices"), protocol))
    for name, claim in CLAIMS.items():
        found = verdict(_quantities(claim, tables), protocol.test_ratio(claim.split))
        if found["verdict"] != "not applicable" and set(claim.needs) & set(lacks):
            found["verdict"] = "not comparable"
        about = {"claim": name, "section": claim.section, "scope": claim.scope, "test": claim.description}
        rows.append(about | found | {"paper": paper_verdicts()[name], "reversed_by": reversals.get(name, "")})
    return pd.DataFrame(rows, columns=COLUMNS)


def under_choices(choices: pd.DataFrame | None, protocol: Protocol) -> pd.DataFrame:
    """A row for each claim that notebook 16's table can test, and each option in it.

    `lean` is the verdict by the signs of the means alone. `released` is that lean under the released
    settings, on the same samples and methods.
    """
    rows = []
    if choices is not None:
        for (choice, option), scores in choices.groupby(["choice", "option"], sort=False):
            released = choices[(choices.option == RELEASED) & choices.method.isin(scores.method)]
            varied, released = _as_tables(scores), _as_tables(released)
            for name, claim in CLAIMS.items():
                if not (quantities := _quantities(claim, varied)).empty:
                    found = verdict(quantities, protocol.test_ratio(claim.split))["verdict"]
                    leans = _lean(quantities), _lean(_quantities(claim, released))
                    rows.append((name, choice, option, found, *leans))
    return pd.DataFrame(rows, columns=["claim", "choice", "option", "verdict", "lean", "released"])


def reversed_by(judged: pd.DataFrame) -> pd.Series:
    """By claim, the options of `under_choices` that turn its lean; with * where the intervals agree."""
    rows = judged[judged.lean != judged.released]
    names = [f"{r.choice}: {r.option}{'*' * (r.verdict == r.lean)}" for r in rows.itertuples()]
    named = pd.Series(names, rows.claim, dtype=str).groupby(level=0).agg("; ".join)
    return named.reindex(judged.claim.unique(), fill_value="none")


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
    return {name: _lean(_quantities(claim, tables)) for name, claim in CLAIMS.items()}


def _as_tables(scores: pd.DataFrame) -> Tables:
    on_regions = scores.measure == REGION_PR
    named = {"correspondence": scores[on_regions].assign(measure="PR")} if on_regions.any() else {}
    return {"annotation": scores[~on_regions]} | named


def _lean(quantities: pd.DataFrame) -> str:
    return _outcome(quantities.mean(), quantities.mean())


def _outcome(low: pd.Series, high: pd.Series) -> str:
    if low.empty:
        return "not applicable"
    return "fails" if (high < 0).any() else "holds" if (low > 0).all() else "undecided"


def _quantities(claim: Claim, tables: Tables) -> pd.DataFrame:
    try:
        return claim(tables).dropna(axis=1, how="all")
    except KeyError:
        return pd.DataFrame()
