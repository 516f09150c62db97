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
from wordpix.models.registry import MODEL_NAMES, REGISTERED
from wordpix.study.digits import DECIMALS
from wordpix.study.methods import RULES, split_method
from wordpix.study.origins import command, shown
from wordpix.study.parameters import find_root, load_parameters
from wordpix.study.revisions import WORKSPACE, Revision
from wordpix.study.runs import TABLES, Run, computed_run, differing, may_use, stored_run, with_all_samples
from wordpix.study.samples import SPLITS
from wordpix.study.wording import number
from wordpix.study.workspace import Study

COLUMNS = ["method", "measure", "A", "B", "difference", "low", "high", "verdict"]
INTERVALS = "95% intervals are paired by sample, with Nadeau and Bengio's correction for shared pictures."
_WIDTH, _NAME_WIDTH, _FEW_SAMPLES = 80, 28, 5
_ROUNDING = 1.1 * 10**-DECIMALS  # two processors may round a score in results/ to either side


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
        return as_page(parts)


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
    `table` is "annotation" (Tables 1-3), "correspondence" (Table 4), "regions" (`evaluate_regions`) or
    "benchmark" (`evaluate_benchmark`).
    """
    check_choices(table, split)
    studies = [side for side in (a, b, collection) if isinstance(side, Study)]
    name = studies[0].collection if studies else str(collection)
    variants = (studies[0].params if studies else load_parameters()).variants or {}
    models = [side for side in (a, b) if isinstance(side, str) and _is_method(side, variants)]
    if len(models) == 2:
        runs = _side_by_side(studies[0] if studies else with_all_samples(name), models, table)
    else:
        if table == "benchmark" and isinstance(a, Study) != isinstance(b, Study):
            raise InputError("a stored benchmark is of another split than a Study's: compare two of a kind")
        try:
            (first, a), (second, b) = _run(a, "first", name, table), _run(b, "second", name, table)
        except InputError:
            if models:
                other = b if a in models else a
                known = ", ".join([*variants, *REGISTERED, *MODEL_NAMES])
                message = f"{models[0]} is a model or variant, but {other!r} is none; there are {known}"
                raise InputError(message) from None
            raise
        runs = [first, second]
    found = compare_runs(runs[0], runs[1], name, table, split)
    variables = {"A": str(a), "B": str(b), "COLLECTION": name, "TABLE": table, "SPLIT": split}
    again = command("compare", variables, a=a, b=b, collection=collection, table=table, split=split)
    found.table.attrs = _for_export(found, of_models=len(models) == 2) | {"command": again}
    return found


def compare_runs(a: Run, b: Run, collection: str, table: str, split: str) -> Comparison:
    both = _joined(a, b, split)
    scores = both[(both.method != "prior") & both.measure.isin(TABLES[table].measures)]
    if scores.empty:
        raise InputError(f"{a.name} and {b.name} have no method in common")
    changed = differing(a.settings, b.settings)
    unpaired, why = _unpaired(both[both.method == "prior"], changed, table)
    ratio = max(a.protocol.test_ratio(split), b.protocol.test_ratio(split))
    rows = [
        (method, measure, pairs.A.mean(), pairs.B.mean(), *_judge(pairs, ratio, measure not in unpaired))
        for (method, measure), pairs in scores.groupby(["method", "measure"], sort=False)
    ]
    samples = scores["sample"].nunique()
    stale = dict.fromkeys(a.notes + b.notes)
    idle = _without_effect(a, b, changed, collection, all_same=bool(_alike(scores).all()))
    synthetic = " (synthetic)" if record_of(a.settings["collection.reader"]).synthetic else ""
    counted = "1 sample" if samples == 1 else f"{samples} samples"
    values = [(a.settings.get(key), b.settings.get(key)) for key in changed]
    return Comparison(
        a.name,
        b.name,
        f"{collection}{synthetic}, {table}, {split}: {TABLES[table].meaning} in {counted}",
        pd.DataFrame(values, pd.Index(changed, name="parameter"), ["A", "B"], dtype=object),
        pd.DataFrame(rows, columns=COLUMNS),
        [*why, *idle, *stale, *_left_out(a, b), *_on_few(samples)],
    )


def check_choices(table: str, split: str) -> None:
    for name, value, known in ("table", table, TABLES), ("split", split, SPLITS):
        if value not in known:
            raise InputError(f"the {name} is one of {', '.join(known)}, not {value!r}")


def as_interval(low: float, high: float) -> str:
    return "" if np.isnan(low) else f"{number(low, '+')} to {number(high, '+')}"


def as_page(parts: list[list[str]]) -> str:
    """Paragraphs of lines, folded to a terminal's width."""
    folded = (
        [fill(line, _WIDTH, subsequent_indent="    ", break_on_hyphens=False) for line in part]
        for part in parts
    )
    return "\n\n".join("\n".join(lines) for lines in folded if lines)


def _run(side: str | Study, place: str, collection: str, table: str) -> tuple[Run, str | Study]:
    """With a name for it that lasts, as HEAD moves on."""
    if isinstance(side, Study):
        return computed_run(f"the {place} study", side, table), side
    revision = Revision(find_root(), side)
    return stored_run(revision, collection, table), (revision.commit or WORKSPACE)[:12]


def _is_method(name: str, variants: dict[str, Any]) -> bool:
    try:
        return bool(split_method(name, variants))
    except InputError:
        return False


def _side_by_side(study: Study, models: list[str], table: str) -> list[Run]:
    """Two models' methods under shared names: rule against like rule, or else each against each."""
    a, b = (computed_run(model, study, table, model) for model in models)
    every = list(product(*([m for m in run.scores.method.unique() if m != "prior"] for run in (a, b))))
    alike = [pair for pair in every if any(all(m.endswith(f"-{rule}") for m in pair) for rule in RULES)]
    names = {"prior": ("prior", "prior")} | {f"{pair[1]} vs {pair[0]}": pair for pair in alike or every}
    built = [study.new_model(model) for model in models]
    own = [{"model": model.name} | model.settings.model_dump() for model in built]
    shared = [key for key in own[0] if key in own[1]]  # what one model lacks is no difference in settings
    runs = []
    for side, run in enumerate((a, b)):
        parts = [run.scores[run.scores.method == pair[side]].assign(method=n) for n, pair in names.items()]
        settings = run.settings | {key: own[side][key] for key in shared}
        runs.append(replace(run, scores=pd.concat(parts), settings=settings))
    return runs


def _joined(a: Run, b: Run, split: str) -> pd.DataFrame:
    """The scores that both have, in the columns A and B."""
    sides = []
    for column, run in ("A", a), ("B", b):
        scores = run.scores[run.scores.split == split]
        if scores.empty:
            raise InputError(f"{run.name} has no scores on the split {split}")
        sides.append(scores.rename(columns={"value": column}))
    return sides[0].merge(sides[1], on=["sample", "method", "split", "measure"])


def _unpaired(prior: pd.DataFrame, changed: list[str], table: str) -> tuple[tuple[str, ...], list[str]]:
    """The measures that cannot be paired, and why.

    The prior's scores depend on the pictures, words, regions and NS level, and on no fit. So they also show
    a change that no parameter does, as when a folder has gained pictures.
    """
    moved = set(prior.measure[~_alike(prior)])
    if moved - {"NS"}:
        regions = TABLES[table].of_regions
        sections = ("collection.", "protocol.", "regions.") if regions else ("collection.", "protocol.")
        causes = [key for key in changed if key.startswith(sections) and key != "protocol.samples"]
        what = "samples, vocabularies or regions" if regions else "samples or vocabularies"
        cause = ", ".join(causes) or "no parameter explains it, so the data or the code has changed"
        note = f"The {what} differ ({cause}). Pairing is not valid, so there are no intervals."
        return TABLES[table].measures, [note]
    if "NS" in TABLES[table].measures and (moved or "annotation.ns_level" in changed):
        return ("NS",), ["The level of NS differs, so pairing is not valid for it: see annotation.ns_level."]
    return (), []


def _judge(pairs: pd.DataFrame, ratio: float, paired: bool) -> tuple[float, float, float, str]:
    mean, low, high = paired_interval(pairs.B - pairs.A, ratio)
    if not paired:
        return mean, np.nan, np.nan, "unpaired"
    if _alike(pairs).all():
        return mean, low, high, "same"
    return mean, low, high, "better" if round(low, 9) > 0 else "worse" if round(high, 9) < 0 else "undecided"


def _alike(pairs: pd.DataFrame) -> np.ndarray:
    return np.isclose(pairs.A, pairs.B, rtol=0, atol=_ROUNDING, equal_nan=True)


def _without_effect(a: Run, b: Run, changed: list[str], collection: str, all_same: bool) -> list[str]:
    """Notes on the settings that differ and make no difference."""
    notes = []
    for key, (value, reason) in b.ignored.items():
        if key in a.ignored and a.ignored[key][0] != value and key not in changed:
            notes.append(
                f"{key} ({_change(a.ignored[key][0], value)}) has no effect on {collection}: {reason}."
            )
    for key in changed:
        if not any(may_use(model, key, run.settings) for run in (a, b) for model in run.models):
            notes.append(f"{key} has no effect: no scored model uses it.")
        elif all_same and key.startswith(("models.", "fit.", "variants.")) and key != "fit.models":
            notes.append(f"{key} has no effect: it changes the scores of no model here.")
    return notes


def _for_export(found: Comparison, of_models: bool) -> dict[str, Any]:
    """How `export` words the table. Two runs that differ in one short value go by that."""
    a, b = found.a, found.b
    changes = [(key, *values) for key, *values in found.parameters.itertuples() if key != "model"]
    listed = "; ".join(f"{key} {_change(old, new, 'to')}" for key, old, new in changes)
    notes = [f"From {a} to {b}: {listed}."] if changes else []
    if len(changes) == 1 and not of_models:
        key, *values = changes[0]
        if not any(isinstance(value, list) for value in values):
            a, b = (f"{key.rpartition('.')[2]} = {shown(value)}" for value in values)
            notes = [f"The setting is {key}."]
    sides = f"The difference is {b} minus {a}."
    return {
        "headings": {"B": b, "A": a, "verdict": "better"},
        "verdicts": {"better": b, "worse": a},
        "notes": [f"{found.subject}. Higher is better. {sides}", INTERVALS, *notes, *found.notes],
    }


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
    if samples < _FEW_SAMPLES:
        return [f"{samples} samples decide little: raise protocol.samples, or the collection's max_samples."]
    return []


def _change(a: object, b: object, arrow: str = "->") -> str:
    if isinstance(a, list) and isinstance(b, list):
        lost, gained = ([shown(item) for item in x if item not in y] for x, y in ((a, b), (b, a)))
        parts = [f"{word} {', '.join(items)}" for word, items in (("adds", gained), ("drops", lost)) if items]
        return "; ".join(parts) or "has another order"
    return f"{shown(a)} {arrow} {shown(b)}"


def _lines(table: pd.DataFrame) -> list[str]:
    if table.empty:
        return []
    lines = [f"{'':{_NAME_WIDTH}}{'A':>8}{'B':>7}{'B - A':>8}{'95% interval':>18}"]
    for method, rows in table.groupby("method", sort=False):
        name, room = method, _NAME_WIDTH - max(map(len, rows.measure))
        if len(name) > room:
            lines.append(name)
            name = ""
        for row in rows.itertuples():
            label = f"{name:{room}} {row.measure}".ljust(_NAME_WIDTH + 1)
            means = f" {number(row.A):>6} {number(row.B):>6} {number(row.difference, '+'):>7}"
            lines.append(f"{label}{means} {as_interval(row.low, row.high):>17}  {row.verdict}")
            name = ""
    return lines
