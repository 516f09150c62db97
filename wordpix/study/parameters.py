"""params.yaml, through one validated schema."""

import re
from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import model_validator
from pydantic_core import to_jsonable_python
from ruamel.yaml import YAML, YAMLError

from wordpix.collections.definition import Definition
from wordpix.collections.record import records
from wordpix.errors import InputError
from wordpix.models.registry import MODEL_NAMES
from wordpix.schema import Settings
from wordpix.study import sections
from wordpix.study.methods import split_method
from wordpix.study.samples import Protocol
from wordpix.vision.settings import RegionSettings

# The keys that hold names of models or variants, and those that may add an inference rule.
MODEL_KEYS = (
    *("fit.models", "correspondence.shown_model", "information.model", "visualness.pruning_model"),
    *("beyond.benchmark.models", "beyond.questions.models"),
)
METHOD_KEYS = ("iterations.methods", "refusal.methods")
# These use the models that run.annotation fits; the rest need only a corpus.
_NEEDS: dict[str, tuple[str, ...]] = dict.fromkeys(("models", "refusal", "correspondence"), ("annotation",))
_FOLDERS_OF_DATA = ("cache", "sources", "stamps", "tables", "watched")


class Parameters(Settings):
    format: Literal[1]
    collections: dict[str, Definition]
    variants: dict[str, sections.Variant] | None = None
    run: sections.Runs = sections.Runs()
    regions: RegionSettings = RegionSettings()
    protocol: Protocol = Protocol()
    models: sections.Sizes = sections.Sizes()
    fit: sections.FitSettings = sections.FitSettings()
    annotation: sections.AnnotationSettings = sections.AnnotationSettings()
    iterations: sections.IterationsSettings = sections.IterationsSettings()
    refusal: sections.RefusalSettings = sections.RefusalSettings()
    correspondence: sections.CorrespondenceSettings = sections.CorrespondenceSettings()
    claims: sections.ClaimsSettings = sections.ClaimsSettings()
    information: sections.InformationSettings = sections.InformationSettings()
    visualness: sections.VisualnessSettings = sections.VisualnessSettings()
    beyond: sections.BeyondSettings = sections.BeyondSettings()

    @model_validator(mode="after")
    def _collections_are_consistent(self) -> Self:
        for name in self.collections:
            if not re.fullmatch(r"[^./\\][^/\\]*", name) or name in _FOLDERS_OF_DATA:
                raise ValueError(f"collections: {name!r} cannot name a folder under data/, so choose another")
            self.regions_of(name), self.protocol_of(name), self.sizes_of(name)
        for experiment, names in self.run:
            for name in names:
                if name not in self.collections:
                    raise ValueError(f"run.{experiment} lists {name!r}, which is not under collections")
                needed = _NEEDS.get(experiment, ("read", "segment"))
                if not any(name in getattr(self.run, other) for other in needed):
                    lists = " or ".join(f"run.{other}" for other in needed)
                    raise ValueError(f"run.{experiment} lists {name!r}, so {lists} must too")
        return self

    @model_validator(mode="after")
    def _models_are_known(self) -> Self:
        for name in self.variants or ():
            if name == "prior" or name.startswith(MODEL_NAMES) and _is_built_in_method(name):
                raise ValueError(f"variants: {name} is a built-in name, so give the variant another")
        for key in MODEL_KEYS + METHOD_KEYS:
            for name in self.names_in(key):
                try:
                    model, rule = split_method(name, self.variants or ())
                except InputError as error:
                    raise ValueError(f"{key}: {error}") from None
                if rule and key in MODEL_KEYS:
                    raise ValueError(f"{key}: takes a model without its rule, so {model}, not {name}")
        return self

    def value_of(self, key: str) -> Any:
        return reduce(getattr, key.split("."), self)

    def names_in(self, key: str) -> list[str]:
        return [value] if isinstance(value := self.value_of(key), str) else value

    def regions_of(self, collection: str, **changes: object) -> RegionSettings:
        """The `regions` section, under the collection's own overrides and then `changes`."""
        values = self.regions.model_dump() | self.collections[collection].regions | changes
        return RegionSettings.checked(values, f"collections.{collection}.regions")

    def context_regions_of(self, collection: str) -> RegionSettings:
        """The second paper's regions: more of them, with colour context."""
        wanted = self.information.regions
        features = [name for name in self.regions_of(collection).features if name != "context"]
        features += ["context"] * wanted.colour_context
        return self.regions_of(collection, parts=wanted.parts, keep=wanted.keep, features=features)

    def protocol_of(self, collection: str) -> Protocol:
        definition = self.collections[collection]
        own = self.protocol.model_dump() | definition.protocol | dict(definition.record.shares)
        protocol = Protocol.checked(own, f"collections.{collection}.protocol")
        drawn = "drawn" if definition.record.benchmark_split else None
        samples = min(protocol.samples, definition.max_samples or protocol.samples)
        return protocol.model_copy(update={"samples": samples, "split": protocol.split or drawn})

    def sizes_of(self, collection: str) -> sections.Sizes:
        values = self.models.model_dump() | self.collections[collection].models
        return sections.Sizes.checked(values, f"collections.{collection}.models")

    def settings_of(self, collection: str) -> dict[str, Any]:
        """Every value that holds for the collection, by dotted key, with its own overrides applied."""
        definition = self.collections[collection]
        own = {"regions", "protocol", "models", "max_samples"}
        values = {"collection": definition.model_dump(mode="json", exclude=own)}
        values |= self.model_dump(mode="json", exclude={"format", "collections", "run", "regions"})
        values["variants"] = values["variants"] or {}
        values["protocol"] = self.protocol_of(collection).model_dump(mode="json")
        values["models"] = self.sizes_of(collection).model_dump(mode="json")
        if definition.record.has_pictures:
            values["regions"] = self.regions_of(collection).model_dump(mode="json")
        return _flat(values)

    def title(self, collection: str) -> str:
        """The collection's name, with what must be said wherever its figures appear."""
        return collection + " (synthetic)" * self.collections[collection].record.synthetic


def load_parameters(root: Path | None = None, overrides: Mapping[str, object] | None = None) -> Parameters:
    """`overrides` are by dotted key. Without a params.yaml, there are the built-in collections."""
    root = root or find_checkout()
    values = read_yaml(root / "params.yaml") if root else _without_checkout()
    for key, value in (overrides or {}).items():
        # As plain data, so that a tuple or one of numpy's numbers will do.
        values = with_value(values, key.split("."), to_jsonable_python(value, fallback=lambda v: v.tolist()))
    return Parameters.checked(values, "params.yaml" + " with its overrides" * bool(overrides))


def find_checkout() -> Path | None:
    """The nearest folder upwards that holds params.yaml."""
    return next((f for f in (Path.cwd(), *Path.cwd().parents) if (f / "params.yaml").is_file()), None)


def find_root() -> Path:
    if root := find_checkout():
        return root
    raise InputError("no params.yaml here or above: work inside a checkout of wordpix")


def read_yaml(file: Path) -> Any:
    return parse_yaml(file.read_bytes(), file.name)


def parse_yaml(content: bytes, name: str) -> Any:
    """As YAML 1.2, like DVC: `1e-4` is a number, and a repeated key is an error."""
    try:
        # The C parser, where it is installed, refuses `{model: my_models:Probe}`.
        return YAML(typ="safe", pure=True).load(content)
    except YAMLError as error:
        raise InputError(f"{name} is not valid YAML: {error}") from None


def with_value(section: Any, path: list[str], value: object) -> Any:
    if not path:
        return value
    section = section if isinstance(section, dict) else {}
    return section | {path[0]: with_value(section.get(path[0]), path[1:], value)}


def _without_checkout() -> dict[str, Any]:
    blocks = {
        name: {"reader": name, **record.block}
        for name, record in records().items()
        if record.block is not None
    }
    return {"format": 1, "collections": blocks}


def _flat(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in values.items():
        flat |= _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat


def _is_built_in_method(name: str) -> bool:
    try:
        return split_method(name)[0] in MODEL_NAMES
    except InputError:
        return False
