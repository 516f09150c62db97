"""Does a setting matter? One model's scores at several values, each paired with the present value."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from pydantic_core import to_jsonable_python

from wordpix.errors import InputError
from wordpix.study.comparing import INTERVALS, as_interval, as_page, check_choices, compare_runs
from wordpix.study.origins import command, shown
from wordpix.study.runs import bearing, computed_run, differing, ignored_settings, may_use, with_all_samples
from wordpix.study.wording import number
from wordpix.study.workspace import Study


@dataclass(frozen=True, repr=False)
class Sweep:
    """`table` has a row for each method, measure and value. The differences are from the `present` value."""

    setting: str
    present: str
    subject: str
    table: pd.DataFrame
    notes: list[str]

    def __repr__(self) -> str:
        width = max(map(len, self.table.value))
        parts = [[f"{self.setting} against its present value, {self.present}", self.subject]]
        for (method, measure), rows in self.table.groupby(["method", "measure"], sort=False):
            lines = [
                f"{method}, {measure}",
                f"  {'':{width}}{'mean':>8}{'difference':>12}{'95% interval':>20}",
            ]
            for row in rows.itertuples():
                change = "" if row.verdict == "present" else number(row.difference, "+")
                figures = f"{number(row.mean):>8}{change:>12}{as_interval(row.low, row.high):>20}"
                lines.append(f"  {row.value:>{width}}{figures}  {row.verdict}")
            parts.append(lines)
        return as_page([*parts, [f"Note: {note}" for note in self.notes]])


def sweep(
    setting: str,
    values: Iterable[Any],
    collection: str = "scenes",
    table: str = "annotation",
    split: str = "heldout",
    model: str | None = None,
) -> Sweep:
    """Score a model at each value of a dotted key of params.yaml, on all of `protocol.samples`.

    Without a `model`, it is one of `fit.models` that the setting changes: a D-0 model if there is one.
    """
    check_choices(table, split)
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"give a list of values for {setting}, such as [25, 100]")
    values = to_jsonable_python(list(values), fallback=lambda value: value.tolist())
    base = with_all_samples(collection)
    key, others = _other_values(base, setting, values)
    model = _changed_model(base, [study for _, study in others], key, table, model)
    before = computed_run("", base, table, model)
    present = before.settings.get(key)
    if key.startswith("variants.") and key not in before.settings:
        present = getattr(base.new_model(model).settings, key.rpartition(".")[2], None)

    points, notes = [], []
    for value, study in others:
        after = computed_run("", study, table, model)
        found = compare_runs(before, replace(after, ignored={}), collection, table, split)
        points.append((value, found.table.assign(mean=found.table.B)))
        notes += found.notes
    unchanged = found.table.assign(mean=found.table.A, difference=np.nan, low=np.nan, high=np.nan)
    points.append((present, unchanged.assign(verdict="present")))
    if all(isinstance(value, int | float) for value, _ in points):
        points.sort(key=lambda point: point[0])
    rows = pd.concat([part.assign(value=shown(value)) for value, part in points]).sort_index(kind="stable")
    rows = rows[["method", "measure", "value", "mean", "difference", "low", "high", "verdict"]]

    present, notes = shown(present), list(dict.fromkeys(notes))
    choices = {"collection": collection, "table": table, "split": split, "model": model}
    variables = {"SET": f"{setting}={','.join(map(shown, values))}"}
    variables |= {name.upper(): value for name, value in choices.items()}
    reference = f"Differences are from {setting} = {present}."
    rows.attrs = {
        "headings": {"value": setting.rpartition(".")[2]},
        "verdicts": {"better": f"better than {present}", "worse": f"worse than {present}"},
        "notes": [f"{found.subject}. Higher is better. {reference}", INTERVALS, *notes],
        "command": command("sweep", variables, setting=setting, values=values, **choices),
    }
    return Sweep(setting, present, found.subject, rows.reset_index(drop=True), notes)


def _other_values(base: Study, setting: str, values: list[Any]) -> tuple[str, list[tuple[Any, Study]]]:
    """The setting's key among those that hold for the collection, and a study for each new value."""
    collection = base.collection
    if ignored := ignored_settings(base.params, collection).get(setting):
        raise InputError(f"{setting} has no effect on {collection}: {ignored[1]}")
    present = bearing(base.params.settings_of(collection))
    others: list[tuple[Any, Study]] = []
    for value in values:
        study = with_all_samples(collection, {setting: value})
        keys = differing(present, bearing(study.params.settings_of(collection)))
        if keys and all(value != other for other, _ in others):
            others.append((value, study))
            key = keys[0]
    if not others:
        raise InputError(
            f"nothing to sweep: {setting} has no other value here than its present one, or does not bear on"
            f" the scores of {collection}. Try a key under models, fit, regions or variants"
        )
    return key, others


def _changed_model(base: Study, others: list[Study], key: str, table: str, model: str | None) -> str:
    """A tree has `nodes` among its settings and does not use it, so each candidate is tried on one sample."""
    variants = [name for name in base.params.variants or () if key.startswith(f"variants.{name}.")]
    candidates = [model] if model else variants or base.params.fit.models
    settings = base.params.settings_of(base.collection)
    for name in sorted(candidates, key=lambda name: not name.endswith("D-0")):
        if not key.startswith(("models.", "fit.", "variants.")):
            return name
        if may_use(name, key, settings):
            before = computed_run("", base, table, name, samples=1).scores
            if any(
                not computed_run("", study, table, name, samples=1).scores.equals(before) for study in others
            ):
                return name
    raise InputError(f"{key} changes no score of {', '.join(candidates)}: name a model that uses it")
