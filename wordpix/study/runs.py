"""One side of a comparison: a table's scores, and the settings that they were made with."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any

import pandas as pd

from wordpix.errors import InputError
from wordpix.study.corpora import definition_of
from wordpix.study.naming import score_correspondence
from wordpix.study.provenance import Provenance
from wordpix.study.revisions import Revision
from wordpix.study.samples import Protocol, Sample
from wordpix.study.scoring import COLUMNS, evaluate, score_prior
from wordpix.study.stamps import is_stamped, read_stamp, stamp_path
from wordpix.study.workspace import Study

TABLES = {"annotation": "12_annotation", "correspondence": "15_correspondence"}  # with their notebooks
MEASURES = ("PR", "NS", "KL")
_BEARING = ("collection.", "variants.", "regions.", "protocol.", "models.", "fit.", "annotation.ns_level")


@dataclass(frozen=True)
class Run:
    name: str
    scores: pd.DataFrame
    settings: dict[str, Any]  # by dotted key
    notes: list[str] = field(default_factory=list)

    @property
    def protocol(self) -> Protocol:
        return Protocol(**{key: self.settings[f"protocol.{key}"] for key in Protocol.model_fields})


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
    definition_of(revision.params, collection)
    stated = _settings(revision.params.settings_of(collection))
    stamp = read_stamp(revision.read(stamp_path(TABLES[table], collection)))
    renew = f"`dvc repro {table}@{collection}` renews them."
    if not is_stamped(stamp, f"{table}.csv", content):
        note = f"The results of {name} may be stale: no stamp says what made them."
        return Run(name, scores, stated, [f"{note} Shown are the values of its params.yaml; {renew}"])
    used = stated | _settings(stamp["parameters"])
    if stale := ", ".join(differing(stated, used)):
        note = f"The results of {name} are stale: its params.yaml has changed {stale} since they were made."
        return Run(name, scores, used, [f"{note} Shown are the values that they were made with; {renew}"])
    if revision.commit is None and TABLES[table] in Provenance(revision.root, revision.params).stale(
        collection
    ):
        note = f"The results of {name} are stale: code, data or a variant has changed since they were made."
        return Run(name, scores, used, [f"{note} {renew}"])
    return Run(name, scores, used)


def computed_run(name: str, study: Study, table: str, model: str | None = None) -> Run:
    """Of one model, whose settings these then are, or else of `fit.models`. Fitted now, or found."""
    if table == "correspondence" and study.corpus.truth is None:
        raise InputError(f"{study.collection} has no masks, so its regions cannot be scored")

    def score(method: str, sample: Sample) -> pd.DataFrame:
        fitted = None if method == "prior" else study.model(sample, method)
        if table == "correspondence":
            return score_correspondence(fitted, sample)
        return evaluate(fitted, sample) if fitted else score_prior(sample)

    settings = _settings(study.params.settings_of(study.collection))
    if model:
        built = study.new_model(model)
        settings |= {"model": built.name} | built.settings.model_dump()
    methods = [model] if model else study.params.fit.models
    return Run(name, study.each(score, ["prior", *methods], study.samples), settings)


def differing(a: Mapping[str, Any], b: Mapping[str, Any]) -> list[str]:
    return [key for key in {**a, **b} if a.get(key) != b.get(key)]


def _settings(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key.startswith(_BEARING)}
