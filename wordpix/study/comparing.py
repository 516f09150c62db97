"""Is B better than A? The difference in each sample, its mean, and how sure that is."""

from dataclasses import dataclass, replace
from itertools import product
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd

from wordpix.collections.record import record_of
from wordpix.errors import InputError
from wordpix.measures.intervals import paired_interval
from wordpix.study.methods import RULES, split_method
from wordpix.study.parameters import find_root, load_parameters
from wordpix.study.revisions import WORKSPACE, Revision
from wordpix.study.runs import MEASURES, TABLES, Run, computed_run, differing, stored_run
from wordpix.study.samples import SPLITS
from wordpix.study.workspace import Study

COLUMNS = ["method", "measure", "A", "B", "difference", "low", "high", "verdict"]
_WIDTH, _NAME_WIDTH, _FEW_SAMPLES = 80, 26, 5
_ROUNDING = 5.1e-5  # results/ keeps four decimals


@dataclass(frozen=True, repr=False)
class Comparison:
    """`table` has a row for each method and measure, and `parameters` one for each that differs."""

    a: str
    b: str
    subject: str
    parameters: pd.DataFrame
    table: pd.DataFrame
    notes: list[str]

    def __repr__(self) -> str:
        changes = [f"  {key}: {_change(a, b)}" for key, a, b in self.parameters.itertuples()]
        tally = ", ".join(f"{count} {name}" for name, count in self.table.verdict.value_counts().items())
        parts = [
            [f"B = {self.b} against A = {self.a}", self.subject],
            ["Parameters that differ:", *changes] if changes else ["No parameter differs."],
            _lines(self.table[self.table.verdict != "same"]),
            [f"For B: {tally}.", *(f"Note: {note}" for note in self.notes)],
        ]
        wrapped = (
            [fill(line, _WIDTH, subsequent_indent="    ", break_on_hyphens=False) for line in part]
            for part in parts
        )
        return "\n\n".join("\n".join(lines) for lines in wrapped if lines)


def compare(
    a: str | Study = "HEAD",
    b: str | Study = WORKSPACE,
    collection: str | Study = "scenes",
    table: str = "annotation",
    split: str = "heldout",
) -> Comparison:
    """B minus A, paired by sample, with 95% intervals that allow for the pictures that samples share.

    `a` and `b` are two models, variants or methods, which are fitted unless they are in the cache. Or each
    is a run: a commit, a DVC experiment, "workspace", or a `Study`, whose `fit.models` are scored.
    `table` is "annotation" (Tables 1-3) or "correspondence" (Table 4).
    """
    for name, value, known in ("table", table, TABLES), ("split", split, SPLITS):
        if value not in known:
            raise InputError(f"the {name} is one of {', '.join(known)}, not {value!r}")
    studies = [side for side in (a, b, collection) if isinstance(side, Study)]
    name = studies[0].collection if studies else str(collection)
    variants = (studies[0].params if studies else load_parameters()).variants or {}
    models = [side for side in (a, b) if isinstance(side, str) and _is_method(side, variants)]
    if len(models) == 2:
        study = studies[0] if studies else Study(name)
        runs = _side_by_side(*(computed_run(model, study, table, model) for model in models))
    else:
        try:
            sides = [side if isinstance(side, Study) else Revision(find_root(), side) for side in (a, b)]
        except InputError:
            if models:
                other = b if a in models else a
                raise InputError(f"{models[0]} is a model or variant, but {other!r} is none") from None
            raise
        runs = [
            computed_run(f"the {place} study", side, table)
            if isinstance(side, Study)
            else stored_run(side, name, table)
            for place, side in zip(("first", "second"), sides, strict=True)
        ]
    return compare_runs(runs[0], runs[1], name, table, split)


def compare_runs(a: Run, b: Run, collection: str, table: str, split: str) -> Comparison:
    both = _joined(a, b, split)
    prior, scores = both[both.method == "prior"], both[both.method != "prior"]
    changed = differing(a.settings, b.settings)
    unpaired, why = _unpaired(prior, changed, table)
    ratio = max(a.protocol.test_ratio(split), b.protocol.test_ratio(split))
    rows = [
        (method, measure, pairs.A.mean(), pairs.B.mean(), *_judge(pairs, ratio, measure not in unpaired))
        for (method, measure), pairs in scores.groupby(["method", "measure"], sort=False)
    ]
    samples = scores["sample"].nunique()
    stale = dict.fromkeys(a.notes + b.notes)
    title = collection + " (synthetic)" * record_of(a.settings["collection.reader"]).synthetic
    values = [(a.settings.get(key), b.settings.get(key)) for key in changed]
    return Comparison(
        a.name,
        b.name,
        f"{title}, {table}, {split}: gains over the prior in {samples} sample{'s' * (samples > 1)}",
        pd.DataFrame(values, pd.Index(changed, name="parameter"), ["A", "B"], dtype=object),
        pd.DataFrame(rows, columns=COLUMNS),
        [*why, *stale, *_left_out(a, b), *_on_few(samples)],
    )


def _is_method(name: str, variants: dict[str, Any]) -> bool:
    try:
        return bool(split_method(name, variants))
    except InputError:
        return False


def _side_by_side(a: Run, b: Run) -> list[Run]:
    """Two models' methods under shared names: rule against like rule, or else each against each."""
    every = list(product(*([m for m in run.scores.method.unique() if m != "prior"] for run in (a, b))))
    alike = [pair for pair in every if any(all(m.endswith(f"-{rule}") for m in pair) for rule in RULES)]
    names = {"prior": ("prior", "prior")} | {f"{pair[1]} vs {pair[0]}": pair for pair in alike or every}
    shared = a.settings.keys() & b.settings.keys()  # what one model lacks is no difference in settings
    runs = []
    for side, run in enumerate((a, b)):
        parts = [run.scores[run.scores.method == pair[side]].assign(method=n) for n, pair in names.items()]
        settings = {key: value for key, value in run.settings.items() if key in shared}
        runs.append(replace(run, scores=pd.concat(parts), settings=settings))
    return runs


def _joined(a: Run, b: Run, split: str) -> pd.DataFrame:
    """The scores that both have, in the columns A and B."""
    sides = []
    for column, run in ("A", a), ("B", b):
        scores = run.scores[(run.scores.split == split) & run.scores.measure.isin(MEASURES)]
        if scores.empty:
            raise InputError(f"{run.name} has no scores on the split {split}")
        sides.append(scores.rename(columns={"value": column}))
    both = sides[0].merge(sides[1], on=["sample", "method", "split", "measure"])
    if (both.method == "prior").all():
        raise InputError(f"{a.name} and {b.name} have no method in common")
    return both


def _unpaired(prior: pd.DataFrame, changed: list[str], table: str) -> tuple[tuple[str, ...], list[str]]:
    """The measures that cannot be paired, and why.

    The prior's scores depend on the pictures, words, regions and NS level, and on no fit. So they also show
    a change that no parameter does, as when a folder has gained pictures.
    """
    moved = set(prior.measure[~_alike(prior)])
    if moved - {"NS"}:
        regions = table == "correspondence"
        sections = ("collection.", "protocol.", *["regions."] * regions)
        causes = [key for key in changed if key.startswith(sections) and key != "protocol.samples"]
        what = "samples, vocabularies or regions" if regions else "samples or vocabularies"
        cause = ", ".join(causes) or "no parameter explains it, so the data or the code has changed"
        return MEASURES, [f"The {what} differ ({cause}). Pairing is not valid, so there are no intervals."]
    if moved or "annotation.ns_level" in changed:
        return ("NS",), ["The level of NS differs, so pairing is not valid for it: see annotation.ns_level."]
    return (), []


def _judge(pairs: pd.DataFrame, ratio: float, paired: bool) -> tuple[float, float, float, str]:
    mean, low, high = paired_interval(pairs.B - pairs.A, ratio)
    if not paired:
        return mean, np.nan, np.nan, "unpaired"
    if _alike(pairs).all():
        return mean, low, high, "same"
    return mean, low, high, "better" if low > 0 else "worse" if high < 0 else "undecided"


def _alike(pairs: pd.DataFrame) -> np.ndarray:
    return np.isclose(pairs.A, pairs.B, rtol=0, atol=_ROUNDING, equal_nan=True)


def _left_out(a: Run, b: Run) -> list[str]:
    notes = []
    for letter, run, other in ("A", a, b), ("B", b, a):
        for column in "sample", "method":
            if only := run.scores[column][~run.scores[column].isin(other.scores[column])].unique().tolist():
                listed = ", ".join(map(str, only[:3])) + f" and {len(only) - 3} more" * (len(only) > 3)
                notes.append(f"Left out, as only {letter} has them: the {column}s {listed}.")
    return notes


def _on_few(samples: int) -> list[str]:
    if samples == 1:
        return ["One sample gives no interval."]
    note = f"{samples} samples decide little: raise protocol.samples, or the collection's max_samples."
    return [note] * (samples < _FEW_SAMPLES)


def _change(a: object, b: object) -> str:
    if isinstance(a, list) and isinstance(b, list):
        lost, gained = ([str(item) for item in x if item not in y] for x, y in ((a, b), (b, a)))
        parts = [f"{word} {', '.join(items)}" for word, items in (("adds", gained), ("drops", lost)) if items]
        return "B " + ("; ".join(parts) or "has another order")
    return " -> ".join("null" if value is None else str(value) for value in (a, b))


def _lines(table: pd.DataFrame) -> list[str]:
    lines = [f"{'':{_NAME_WIDTH + 3}}{'A':>7}{'B':>7}{'B - A':>8}{'95% interval':>18}"] * (len(table) > 0)
    for method, rows in table.groupby("method", sort=False):
        if len(name := method) > _NAME_WIDTH:
            lines, name = [*lines, name], ""
        for row in rows.itertuples():
            means = f" {row.A:6.3f} {row.B:6.3f} {row.difference:+7.3f}"
            interval = "" if np.isnan(row.low) else f"{row.low:+.3f} to {row.high:+.3f}"
            lines.append(f"{name:{_NAME_WIDTH}} {row.measure}{means}{interval:>18}  {row.verdict}")
            name = ""
    return lines
