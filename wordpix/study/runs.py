"""One side of a comparison: a table's scores, and the settings that they were made with."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any

import pandas as pd

from wordpix.collections.definition import PICTURE_READERS, Definition
from wordpix.errors import InputError
from wordpix.study.naming import evaluate_regions
from wordpix.study.parameters import Parameters, with_value
from wordpix.study.revisions import Revision
from wordpix.study.samples import Sample
from wordpix.study.scoring import COLUMNS, evaluate, score_prior
from wordpix.study.workspace import Study

TABLES = ("annotation", "correspondence")
MEASURES = ("PR", "NS", "KL")
_SECTIONS = ("variants", "regions", "protocol", "models", "fit", "annotation")  # that bear on TABLES


@dataclass(frozen=True)
class Run:
    name: str
    scores: pd.DataFrame
    settings: dict[str, Any]  # by dotted key
    notes: list[str] = field(default_factory=list)


def stored_run(revision: Revision, collection: str, table: str) -> Run:
    """What the pipeline wrote under results/."""
    path, name = f"results/{collection}/{table}.csv", revision.name
    if not (content := revision.read(path)):
        raise InputError(f"{name} has no {path}: `dvc repro {table}@{collection}` makes it")
    try:
        kinds = {"method": str, "value": float}
        scores = pd.read_csv(
            BytesIO(content), usecols=COLUMNS, dtype=kinds, keep_default_na=False, na_values=[""]
        )
    except ValueError as error:
        raise InputError(f"{path} of {name} is no table of scores: {error}") from None
    stated, recorded = _settings(revision.params, collection), revision.made_with(path)
    if recorded is None:
        note = (
            f"The results of {name} may be stale: its dvc.lock does not say what made them. "
            f"Shown are the values of its params.yaml; `dvc repro {table}@{collection}` renews them."
        )
        return Run(name, scores, stated, [note])
    values = revision.params
    for key, value in recorded.items():
        values = with_value(values, key.split("."), value)
    used = _settings(values, collection)
    if stale := ", ".join(differing(stated, used)):
        note = (
            f"The results of {name} are stale: its params.yaml has changed {stale} since they were made. "
            f"Shown are the values that they were made with; `dvc repro {table}@{collection}` renews them."
        )
        return Run(name, scores, used, [note])
    return Run(name, scores, used)


def computed_run(name: str, study: Study, table: str, model: str | None = None) -> Run:
    """Of one model, whose settings these then are, or else of `fit.models`. Fitted now, or found."""
    if table == "correspondence" and study.corpus.truth is None:
        raise InputError(f"{study.collection} has no masks, so its regions cannot be scored")

    def score(method: str, sample: Sample) -> pd.DataFrame:
        fitted = None if method == "prior" else study.model(sample, method)
        if table == "correspondence":
            return evaluate_regions(fitted, sample)
        return evaluate(fitted, sample) if fitted else score_prior(sample)

    settings = _settings(study.params.model_dump(), study.collection)
    if model:
        built = study.new_model(model)
        settings |= {"model": built.name} | built.settings.model_dump()
    methods = [model] if model else study.params.fit.models
    return Run(name, study.each(score, ["prior", *methods], study.samples), settings)


def differing(a: Mapping[str, Any], b: Mapping[str, Any]) -> list[str]:
    return [key for key in {**a, **b} if a.get(key) != b.get(key)]


def _settings(values: Mapping[str, Any], collection: str) -> dict[str, Any]:
    """As they hold for this collection: with the defaults filled in, and its own overrides applied."""
    defaults = Parameters(format=1, collections={}).model_dump(mode="json")
    own = {name: about.default for name, about in Definition.model_fields.items()}
    own |= {"reader": None} | ((values.get("collections") or {}).get(collection) or {})
    sections = {
        name: (defaults[name] or {}) | (values.get(name) or {}) | own.pop(name, {}) for name in _SECTIONS
    }
    if most := own.pop("max_samples"):
        sections["protocol"]["samples"] = min(sections["protocol"]["samples"], most)
    if own["reader"] not in PICTURE_READERS:
        del sections["regions"]
    sections["annotation"].pop("also_levels", None)  # another table's
    return _flat({"collection": own} | sections)


def _flat(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in values.items():
        if isinstance(value, dict):
            flat |= _flat(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = list(value) if isinstance(value, tuple) else value
    return flat
