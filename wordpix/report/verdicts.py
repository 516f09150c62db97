"""The papers' claims, judged on each collection at each stop, and then over all of those together."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from wordpix.measures.intervals import Estimate, paired_estimate
from wordpix.report.claims import CLAIMS, OWN_ERROR, Claim
from wordpix.report.evidence import SHUFFLED, Evidence, papers_tables
from wordpix.study.stopping import FIXED, VALIDATION

HOLDS, FAILS, EQUAL, UNDECIDED = "holds", "fails", "equal within a margin", "undecided"
NOT_COMPARABLE, NOT_APPLICABLE = "not comparable", "not applicable"
REPLICATES, ON_STOP, ON_COLLECTION = "replicates", "depends on the stop", "depends on the collection"
STANDINGS = (REPLICATES, EQUAL, ON_STOP, ON_COLLECTION, FAILS, UNDECIDED, NOT_COMPARABLE)
COLUMNS = [
    *("collection", "claim", "verdict", "quantity", "mean", "low", "high"),
    *("paper", "section", "scope", "test", "quantities", "above", "below", "reversed_by"),
    *("stopping", "shuffled", "margin", "start_share", "lacks"),
    *("tests", "corrected", "corrected_low", "corrected_high", "pictures_needed"),
]


class Decision(NamedTuple):
    verdict: str
    low: float
    high: float


def estimates_of(quantities: pd.DataFrame, test_ratio: float) -> dict[str, Estimate]:
    """From a test's (samples, quantities)."""
    if list(quantities.index) == OWN_ERROR:
        return {str(name): Estimate(own["mean"], own["error"], np.inf) for name, own in quantities.items()}
    columns = zip(quantities.columns, quantities.to_numpy().T, strict=True)
    return {name: paired_estimate(values, test_ratio) for name, values in columns}


def decide(estimates: Mapping[str, Estimate], margin: float = 0.0, tests: int = 1) -> Decision:
    """A claim says that its least quantity is positive, so one interval for that least decides both ways.

    Each end is wrong with a chance of at most 2.5% / `tests`. The least lies below the low end only if
    its own quantity does. But any quantity may pull the high end under it, so there they share the chance.
    """
    if not estimates:
        return Decision(NOT_APPLICABLE, np.nan, np.nan)
    low = float(np.min([one.ends(tests)[0] for one in estimates.values()]))
    high = float(np.min([one.ends(tests * len(estimates))[1] for one in estimates.values()]))
    low, high = round(low, 9), round(high, 9)  # rounding error decides nothing
    if low > 0:
        return Decision(HOLDS, low, high)
    if high < 0:
        return Decision(FAILS, low, high)
    return Decision(EQUAL if -margin < low and high < margin else UNDECIDED, low, high)


def standing(rows: pd.DataFrame) -> str:
    """Of one claim, from its rows of `verdicts`."""
    if not rows.corrected.isin([HOLDS, FAILS, EQUAL, UNDECIDED]).any():
        return NOT_COMPARABLE
    decided = rows[rows.corrected.isin([HOLDS, FAILS, EQUAL])]
    outcomes = set(decided.corrected)
    if len(outcomes) < 2:
        outcome = outcomes.pop() if outcomes else UNDECIDED
        return REPLICATES if outcome == HOLDS else outcome
    if ((-decided.margin < decided.corrected_low) & (decided.corrected_high < decided.margin)).all():
        return EQUAL
    return ON_STOP if (decided.groupby("collection").corrected.nunique() > 1).any() else ON_COLLECTION


def standings(verdicts: pd.DataFrame) -> pd.Series:
    """By claim."""
    return pd.Series(
        {name: standing(rows) for name, rows in verdicts.groupby("claim", sort=False)}, dtype=str
    )


def verdicts(collections: Mapping[str, Evidence]) -> pd.DataFrame:
    """A row for each claim, collection and stop.

    `verdict` is by that row's plain 95% interval. For `corrected`, all of a claim's rows share the 5%.
    """
    tables = {
        (title, stopping): evidence.tables(stopping)
        for title, evidence in collections.items()
        for stopping in (FIXED, VALIDATION)
    }
    rows = []
    for name, claim in CLAIMS.items():
        found = {place: claim(own) for place, own in tables.items()}
        tests = sum(
            not quantities.empty and not collections[title].lacking(claim.needs)
            for (title, stopping), quantities in found.items()
            if claim.has_stop or stopping == FIXED
        )
        about: dict[str, object] = {"claim": name, "section": claim.section, "scope": claim.scope}
        about |= {
            "test": claim.description,
            "paper": paper_verdict(name),
            "margin": margin_of(name),
            "tests": tests,
        }
        about |= {"quantity": "", "shuffled": "", "reversed_by": ""}
        for (title, stopping), quantities in found.items():
            evidence = collections[title]
            row = about | {"collection": title, "stopping": stopping, "lacks": evidence.lacking(claim.needs)}
            if row["lacks"] or quantities.empty:
                outcome = NOT_COMPARABLE if row["lacks"] else NOT_APPLICABLE
                rows.append(row | {"verdict": outcome, "corrected": outcome})
            else:
                rows.append(row | _judged(name, quantities, evidence, stopping, tests))
    return pd.DataFrame(rows, columns=COLUMNS)


@cache
def margin_of(name: str) -> float:
    """The paper's own difference, where its tables give one that is above the claim's least margin."""
    claim = CLAIMS[name]
    return float(np.fmax(claim.least_margin, _in_paper(name))) if claim.least_margin else 0.0


def paper_verdict(name: str) -> str:
    """The test on its paper's tables. Printed means cannot be paired, so the sign decides."""
    least = _in_paper(name)
    return NOT_APPLICABLE if np.isnan(least) else HOLDS if least > 0 else FAILS


def samples_needed(estimate: Estimate, deviation: float, margin: float, tests: int) -> float:
    """How many disjoint samples, of this `deviation`, would decide if the mean stayed where it is."""
    room = max(abs(estimate.mean), margin - abs(estimate.mean))
    counts = np.unique(np.geomspace(2, 1e6, 400).astype(int))
    reaches = (Estimate(0, deviation / np.sqrt(count), count - 1).ends(tests)[1] for count in counts)
    return next((float(count) for count, reach in zip(counts, reaches, strict=True) if reach < room), np.nan)


@cache
def _in_paper(name: str) -> float:
    return float(CLAIMS[name](papers_tables()).mean().min())


def _judged(
    name: str, quantities: pd.DataFrame, evidence: Evidence, stopping: str, tests: int
) -> dict[str, object]:
    claim, margin = CLAIMS[name], margin_of(name)
    ratio = evidence.protocol.test_ratio(claim.split)
    estimates = estimates_of(quantities, ratio)
    least = min(estimates, key=lambda quantity: round(estimates[quantity].mean, 9))
    plain, corrected = decide(estimates, margin), decide(estimates, margin, tests)
    row: dict[str, object] = {
        **plain._asdict(),
        "quantity": least,
        "mean": estimates[least].mean,
        "quantities": len(estimates),
        "above": sum(one.ends()[0] > 0 for one in estimates.values()),
        "below": sum(one.ends(len(estimates))[1] < 0 for one in estimates.values()),
        "start_share": _start_share(claim, quantities, least, evidence, stopping),
        "corrected": corrected.verdict,
        "corrected_low": corrected.low,
        "corrected_high": corrected.high,
    }
    if claim.is_learning:
        row["shuffled"] = decide(estimates_of(claim(evidence.tables(stopping, SHUFFLED)), ratio)).verdict
    if stopping == FIXED:
        row["reversed_by"] = _reversed_by(claim, plain.verdict, evidence)
    if corrected.verdict == UNDECIDED:
        row["pictures_needed"] = _pictures_needed(quantities, estimates, evidence, ratio, margin, tests)
    return row


def _pictures_needed(
    quantities: pd.DataFrame,
    estimates: Mapping[str, Estimate],
    evidence: Evidence,
    test_ratio: float,
    margin: float,
    tests: int,
) -> float:
    """In disjoint samples of the present size or, for a word, with that word."""
    name = min(estimates, key=lambda quantity: estimates[quantity].ends(tests)[0])
    if min(one.mean for one in estimates.values()) < 0:  # then that one decides, at the high end
        name = min(estimates, key=lambda quantity: estimates[quantity].mean)
        tests *= len(estimates)
    estimate = estimates[name]
    if list(quantities.index) == OWN_ERROR:
        reach = estimate.ends(tests)[1] - estimate.mean
        return float(np.ceil(quantities[name]["pictures"] * (reach / estimate.mean) ** 2))
    # Overlapping samples vary less among themselves than disjoint ones would.
    deviation = quantities[name].std() * np.sqrt(1 + test_ratio)
    return float(np.ceil(samples_needed(estimate, deviation, margin, tests) * evidence.pictures))


def _start_share(
    claim: Claim, quantities: pd.DataFrame, name: str, evidence: Evidence, stopping: str
) -> float:
    """Of the variance over samples that is left after averaging the starts; NaN if a method had only one."""
    each = [claim(evidence.tables(stopping, start=start)) for start in evidence.starts]
    if len(each) < 2 or any(one.shape != quantities.shape for one in each) or not claim.has_stop:
        return np.nan
    within = pd.concat([one[name] for one in each], axis=1).var(axis=1).mean()
    return float(np.minimum(1, within / len(each) / (quantities[name].var() + 1e-30)))


def _reversed_by(claim: Claim, verdict: str, evidence: Evidence) -> str:
    """The first of our other readings under which the plain interval lies wholly on the other side of 0."""
    ratio = evidence.protocol.test_ratio(claim.split)
    others = {
        reading: decide(estimates_of(claim(tables), ratio)).verdict
        for reading, tables in evidence.other_readings().items()
    }
    if set(others.values()) <= {NOT_APPLICABLE}:
        return ""
    return next((reading for reading, other in others.items() if {verdict, other} == {HOLDS, FAILS}), "none")
