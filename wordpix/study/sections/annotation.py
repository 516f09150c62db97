"""The sections of params.yaml for the first paper's fits and its annotation experiments."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field

from wordpix.models.registry import model_class
from wordpix.schema import Settings


def _known_model(name: str) -> str:
    model_class(name)
    return name


ModelName = Annotated[str, AfterValidator(_known_model)]


class Sizes(Settings):
    """The `models` section: settings for every model that has one of the same name."""

    nodes: int = Field(500, ge=1)
    levels: int = Field(9, ge=1, le=16)
    branching: int = Field(2, ge=1)
    tokens: int = Field(500, ge=1)
    clusters: int = Field(50, ge=1)
    factors: int = Field(10, ge=1)
    start_subsets: int = Field(5, ge=0)
    deep_components: int = Field(64, ge=1)

    def for_model(self, name: str, deep: bool = False) -> dict[str, Any]:
        values = self.model_dump()
        values["components"] = self.deep_components if deep else None
        return {k: v for k, v in values.items() if k in model_class(name).settings_type.model_fields}


class FitSettings(Settings):
    models: list[ModelName] = Field(["discrete-translation", "linear-D-0"], min_length=1)
    iterations: int = Field(10, ge=1)
    translation_iterations: int = Field(50, ge=1)


class AnnotationSettings(Settings):
    ns_level: int | None = Field(None, ge=0, le=50)  # None: where the prior's NS peaks


class IterationsSettings(Settings):
    methods: list[str] = Field(["linear-D-0-doc-vert"], min_length=1)
    most: int = Field(30, ge=1)


class RefusalSettings(Settings):
    methods: list[str] = Field(["linear-D-0-doc-vert"], min_length=1)
    scatter_level: int = Field(10, ge=0, le=50)
