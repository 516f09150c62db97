"""One side of a comparison: a table's scores, and the settings that they were made with."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any, NamedTuple

import pandas as pd

from wordpix.errors import InputError
from wordpix.models.registry import BUILT_IN, model_class
from wordpix.study.corpora import definition_of
from wordpix.study.five_words import evaluate_benchmark
from wordpix.study.naming import REGION_MEASURES, evaluate_regions, score_correspondence
from wordpix.study.parameters import Parameters, load_parameters
from wordpix.study.provenance import Provenance
from wordpix.study.revisions import Revision
from wordpix.study.samples import Protocol, Sample
from wordpix.study.scoring import COLUMNS, evaluate, score_prior
from wordpix.study.stamps import is_stamped, read_stamp, stamp_path
from wordpix.study.workspace import Study


class Table(NamedTuple):
    stage: str
    notebook: str
    measures: tuple[str, ...]
    meaning: str
    of_regions: bool = False


_GAINS = ("PR", "NS", "KL")
_FIVE_WORDS = ("precision", "recall", "f1", "n_plus")
TABLES = {
    "annotation": Table("annotation", "12_annotation", _GAINS, "gains over the prior"),
    "correspondence": Table("correspondence", "15_correspondence", _GAINS, "gains over the prior", True),
    "regions": Table(
        "correspondence", "15_correspondence", REGION_MEASURES, "PR's gain and scores by area", True
    ),
    "benchmark": Table("beyond", "40_benchmark", (*_FIVE_WORDS, "rebalanced_f1"), "five words a picture"),
}
_BEARING = ("collection.", "variants.", "regions.", "protocol.", "models.", "fit.", "annotation.ns_level")
_BEARING_ON_STORED_BENCHMARK = ("beyond.benchmark.models", "beyond.validation_share")


@dataclass(frozen=True)
class Run:
    name: str
    scores: pd.DataFrame
    settings: dict[str, Any]  # by dotted key
    models: list[str] = field(default_factory=list)
    ignored: dict[str, tuple[Any, str]] = field(default_factory=dict)  # as `ignored_settings` gives them
    notes: list[str] = field(default_factory=list)

    @property
    def protocol(self) -> Protocol:
        return Protocol(**{key: self.settings[f"protocol.{key}"] for key in Protocol.model_fields})


def stored_run(revision: Revision, collection: str, table: str) -> Run:
    """What the pipeline wrote under results/."""
    path, name, notebook = f"results/{collection}/{table}.csv", revision.name, TABLES[table].notebook
    command = f"`dvc repro {TABLES[table].stage}@{collection}`"
    content = revision.read(path)
    if not content:
        raise InputError(f"{name} has no {path}: {command} makes it")
    try:
        scores = _read_scores(content, table)
    except (KeyError, ValueError) as error:
        raise InputError(f"{path} of {name} is no table of scores: {error}") from None
    params = revision.params
    definition_of(params, collection)
    further = _BEARING_ON_STORED_BENCHMARK if table == "benchmark" else ()
    used = stated = bearing(params.settings_of(collection), *further)
    stamp, doubt = read_stamp(revision.read(stamp_path(notebook, collection))), ""
    if not is_stamped(stamp, f"{table}.csv", content):
        doubt = "may be stale: no stamp says what made them. Shown are the values of its params.yaml"
    else:
        used = stated | bearing(stamp["parameters"], *further)
        if changed := ", ".join(differing(stated, used)):
            doubt = f"are stale: its params.yaml has changed {changed}. Shown are the values that made them"
        elif revision.commit is None and notebook in Provenance(revision.root, params).stale(collection):
            doubt = "are stale: code, data or a variant has changed since they were made"
    notes = [f"The results of {name} {doubt}. {command} renews them."] if doubt else []
    models = used.get("beyond.benchmark.models", used["fit.models"])
    return Run(name, scores, used, models, ignored_settings(params, collection), notes)


def computed_run(
    name: str, study: Study, table: str, model: str | None = None, samples: int | None = None
) -> Run:
    """Of one model, or else of `fit.models`, on the first so many samples. Fitted now, or found."""
    of_regions = TABLES[table].of_regions
    if of_regions and study.corpus.truth is None:
        raise InputError(f"{study.collection} has no masks, so its regions cannot be scored")
    scorer = {
        "annotation": evaluate,
        "correspondence": score_correspondence,
        "regions": evaluate_regions,
        "benchmark": evaluate_benchmark,
    }[table]

    def score(method: str, sample: Sample) -> pd.DataFrame:
        if method == "prior":
            return score_correspondence(None, sample) if of_regions else score_prior(sample)
        return scorer(study.model(sample, method), sample)  # type: ignore[operator]

    models = [model] if model else study.able(study.params.fit.models)
    scores = study.each(score, ["prior", *models], study.samples[:samples])
    settings = bearing(study.params.settings_of(study.collection))
    return Run(name, scores, settings, models, ignored_settings(study.params, study.collection))


def with_all_samples(collection: str, overrides: Mapping[str, object] | None = None) -> Study:
    """Without the collection's `max_samples`, which keeps the pipeline quick but leaves too few to decide."""
    params = load_parameters()
    definition_of(params, collection)
    blocks = params.model_dump(mode="json", exclude_unset=True)["collections"]
    blocks[collection].pop("max_samples", None)  # not by a dotted key, as a name may hold a dot
    return Study(collection, overrides={"collections": blocks, **(overrides or {})})


def ignored_settings(params: Parameters, collection: str) -> dict[str, tuple[Any, str]]:
    """The general settings that do not reach the collection: each one's value, and the reason."""
    definition, holding, found = params.collections[collection], params.settings_of(collection), {}
    for section in "models", "protocol", "regions":
        for name, value in getattr(params, section).model_dump(mode="json").items():
            key = f"{section}.{name}"
            if section == "regions" and not definition.record.has_pictures:
                found[key] = value, "it comes with its regions and features"
            elif name in getattr(definition, section):
                found[key] = value, f"it has its own, collections.{collection}.{key}"
            elif key == "protocol.samples" and definition.max_samples:
                found[key] = value, f"it is held to collections.{collection}.max_samples"
            elif holding.get(key, value) != value:
                found[key] = value, "its reader sets that"
    return found


def may_use(model: str, key: str, settings: Mapping[str, Any]) -> bool:
    """False if the key is a size that the model or variant lacks, or gives itself."""
    size = key.removeprefix("models.")
    if size in (key, "deep_components"):
        return True
    if f"variants.{model}.{size}" in settings:
        return False
    name = settings.get(f"variants.{model}.model", model)
    return name not in BUILT_IN or size in model_class(name).settings_type.model_fields


def differing(a: Mapping[str, Any], b: Mapping[str, Any]) -> list[str]:
    return [key for key in {**a, **b} if a.get(key) != b.get(key)]


def bearing(values: Mapping[str, Any], *further: str) -> dict[str, Any]:
    """The settings that can change a table's scores."""
    return {key: value for key, value in values.items() if key.startswith(_BEARING + further)}


def _read_scores(content: bytes, table: str) -> pd.DataFrame:
    kinds = {"method": str, "value": float}
    scores = pd.read_csv(BytesIO(content), dtype=kinds, keep_default_na=False, na_values=[""])
    if table == "benchmark":  # of one split, and with the five words rebalanced unless it says `plain_`
        names = {f"plain_{name}": name for name in _FIVE_WORDS} | {"f1": "rebalanced_f1"}
        scores = scores.assign(sample=0, split="heldout", measure=scores["measure"].map(names))
    return scores[COLUMNS]
