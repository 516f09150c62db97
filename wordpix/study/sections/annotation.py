"""The sections of params.yaml for the first paper's fits and its annotation experiments."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field, PositiveInt

from wordpix.models.registry import model_class
from wordpix.schema import Settings
from wordpix.study.methods import split_method


def _known_model(name: str) -> str:
    model_class(name)
    return name


def _known_method(method: str) -> str:
    split_method(method)
    return method


def _distinct(names: list[str]) -> list[str]:
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"lists {repeated[0]} twice")
    return names


ModelName = Annotated[str, AfterValidator(_known_model)]
MethodName = Annotated[str, AfterValidator(_known_method)]
Models = Annotated[list[ModelName], AfterValidator(_distinct)]
Methods = Annotated[list[MethodName], AfterValidator(_distinct)]


class Sizes(Settings):
    """The `models` section: settings for every model that has one of the same name."""

    nodes: int = Field(500, ge=1)
    levels: int = Field(9, ge=1, le=16)
    branching: int = Field(2, ge=1)
    tokens: int = Field(500, ge=1)
    clusters: int = Field(50, ge=1)
    factors: int = Field(10, ge=1)
    start_subsets: int = Field(5, ge=0)
    start_variance: float | None = Field(None, gt=0)
    deep_components: int = Field(64, ge=1)

    def for_model(self, name: str, deep: bool = False) -> dict[str, Any]:
        values = self.model_dump()
        # Gaussians need few dimensions; kernels do better with all.
        if deep and name not in ("kernel-annotator", "region-namer"):
            values["components"] = self.deep_components
        return {k: v for k, v in values.items() if k in model_class(name).settings_type.model_fields}


class FitSettings(Settings):
    models: Models = Field(["discrete-translation", "linear-D-0"], min_length=1)
    iterations: int = Field(10, ge=1)
    translation_iterations: int = Field(50, ge=1)

    def iterations_of(self, name: str) -> dict[str, int]:
        """The other models run to convergence, or for as long as they need."""
        if name == "discrete-translation":
            return {"iterations": self.translation_iterations}
        return {"iterations": self.iterations} if name.startswith(("linear", "binary")) else {}


class AnnotationSettings(Settings):
    ns_level: int | None = Field(None, ge=0, le=50)  # None: where the prior's NS peaks


class IterationsSettings(Settings):
    methods: Methods = Field(["linear-D-0-doc-vert"], min_length=1)
    scored: list[PositiveInt] = Field([1, 2, 5, 10, 20, 30], min_length=1)


class RefusalSettings(Settings):
    methods: Methods = Field(["linear-D-0-doc-vert"], min_length=1)
    scatter_level: int = Field(10, ge=0, le=20)
