"""params.yaml, through one validated schema."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import model_validator
from ruamel.yaml import YAML, YAMLError

from wordpix.errors import InputError
from wordpix.readers.definition import Definition
from wordpix.schema import Settings
from wordpix.study.samples import Protocol
from wordpix.study.sections.annotation import (
    AnnotationSettings,
    FitSettings,
    IterationsSettings,
    RefusalSettings,
    Sizes,
)
from wordpix.study.sections.beyond import BeyondSettings
from wordpix.study.sections.correspondence import CorrespondenceSettings
from wordpix.study.sections.information import InformationSettings
from wordpix.study.sections.visualness import VisualnessSettings
from wordpix.vision.settings import RegionSettings


class Runs(Settings):
    """The collections that each experiment runs on."""

    read: list[str] = []
    segment: list[str] = []
    regions: list[str] = []
    models: list[str] = []
    annotation: list[str] = []
    iterations: list[str] = []
    refusal: list[str] = []
    correspondence: list[str] = []
    information: list[str] = []
    visualness: list[str] = []
    beyond: list[str] = []
    archive: list[str] = []


# These load the models that run.annotation fits; the rest need only a corpus.
_NEEDS: dict[str, tuple[str, ...]] = dict.fromkeys(("models", "refusal", "correspondence"), ("annotation",))


class Parameters(Settings):
    format: Literal[1]
    collections: dict[str, Definition]
    run: Runs = Runs()
    regions: RegionSettings = RegionSettings()
    protocol: Protocol = Protocol()
    models: Sizes = Sizes()
    fit: FitSettings = FitSettings()
    annotation: AnnotationSettings = AnnotationSettings()
    iterations: IterationsSettings = IterationsSettings()
    refusal: RefusalSettings = RefusalSettings()
    correspondence: CorrespondenceSettings = CorrespondenceSettings()
    information: InformationSettings = InformationSettings()
    visualness: VisualnessSettings = VisualnessSettings()
    beyond: BeyondSettings = BeyondSettings()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for name in self.collections:
            self.regions_of(name)
            self._sizes_of(name)
        for experiment, names in self.run:
            for name in names:
                if name not in self.collections:
                    raise ValueError(f"run.{experiment} lists {name!r}, which is not under collections")
                needed = _NEEDS.get(experiment, ("read", "segment"))
                if not any(name in getattr(self.run, other) for other in needed):
                    lists = " or ".join(f"run.{other}" for other in needed)
                    raise ValueError(f"run.{experiment} lists {name!r}, so {lists} must too")
        return self

    def regions_of(self, collection: str, **changes: Any) -> RegionSettings:
        """The `regions` section, under the collection's own overrides and then `changes`."""
        values = self.regions.model_dump() | self.collections[collection].regions | changes
        return RegionSettings.checked(values, f"collections.{collection}.regions")

    def model_settings(self, collection: str, model: str) -> dict[str, Any]:
        """Keywords for `make_model` from the `models` section, under the collection's own overrides."""
        return self._sizes_of(collection).for_model(model, "deep" in self.regions_of(collection).features)

    def _sizes_of(self, collection: str) -> Sizes:
        values = self.models.model_dump() | self.collections[collection].models
        return Sizes.checked(values, f"collections.{collection}.models")

    def title(self, collection: str) -> str:
        """The collection's name, with what must be said wherever its figures appear."""
        notes = {"scenes": " (synthetic)"}
        return collection + notes.get(self.collections[collection].reader, "")


def find_root() -> Path:
    """The nearest folder upwards that holds params.yaml."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / "params.yaml").is_file():
            return folder
    raise InputError("no params.yaml here or above: work inside a checkout of wordpix")


def read_yaml(file: Path) -> Any:
    """As YAML 1.2, like DVC: `1e-4` is a number, and a repeated key is an error."""
    try:
        return YAML(typ="safe").load(file)
    except YAMLError as error:
        raise InputError(f"{file.name} is not valid YAML: {error}") from None


def load_parameters(root: Path | None = None) -> Parameters:
    return Parameters.checked(read_yaml((root or find_root()) / "params.yaml"), "params.yaml")
