"""The schema of each section of params.yaml."""

from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field, PositiveInt

from wordpix.schema import Settings


def _distinct(names: list[str]) -> list[str]:
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"lists {repeated[0]} twice")
    return names


Names = Annotated[list[str], AfterValidator(_distinct), Field(min_length=1)]  # of models or methods
Share = Annotated[float, Field(gt=0, lt=1)]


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


class Variant(Settings):
    """A model under a name of its own. The other keys are its settings, which the model checks."""

    model_config = ConfigDict(extra="allow")
    model: str  # a model's name, or module:Class


class FitSettings(Settings):
    models: Names = ["discrete-translation", "linear-D-0"]
    iterations: int = Field(10, ge=1)
    translation_iterations: int = Field(50, ge=1)
    seed: int = Field(0, ge=0, lt=4_000_000)


class AnnotationSettings(Settings):
    ns_level: int | None = Field(None, ge=0, le=50)  # None: where the prior's NS peaks
    also_levels: list[Annotated[int, Field(ge=0, le=50)]] = [24]


class IterationsSettings(Settings):
    methods: Names = ["linear-D-0-doc-vert"]
    scored: list[PositiveInt] = Field([1, 2, 5, 10, 20, 30], min_length=1)


class RefusalSettings(Settings):
    methods: Names = ["linear-D-0-doc-vert"]
    scatter_level: int = Field(10, ge=0, le=20)


class CorrespondenceSettings(Settings):
    shown_model: str = "binary-C-2"  # Figure 6
    shown_pictures: int = Field(4, ge=1)  # of each kind


class ClaimsSettings(Settings):
    """For notebooks 16 and 17."""

    # Settings of the hierarchical models, as notebook 16 calibrated them to the paper.
    reading: dict[str, str | int | float] = {"start": "paper", "start_subsets": 0, "start_variance": 1000.0}
    starts: int = Field(3, ge=1)  # of each method that a claim compares closely
    validation_share: Share = 0.1  # of the training pictures
    smaller: dict[str, dict[str, Any]] = {}  # by collection, overrides by dotted key


class ContextSettings(Settings):
    """How the second paper's regions differ from the first's."""

    parts: int = Field(20, ge=1)
    keep: int = Field(16, ge=1)
    colour_context: bool = True


class InformationSettings(Settings):
    regions: ContextSettings = ContextSettings()
    model: str = "linear-D-2"
    pictures_per_node: float = Field(13.0, gt=0)
    iterations: int = Field(10, ge=1)


class VisualnessSettings(Settings):
    components: int = Field(200, ge=2)
    iterations: int = Field(5, ge=1)
    pictures: int = Field(50, ge=1)  # in each set; a word needs more to be ranked
    draws: int = Field(50, ge=2)  # sets a word
    null_draws: int = Field(400, ge=2)
    shown_words: list[str] = ["yellow", "dark", "crimson"]  # beside the most and the least visual
    pruning_model: str = "linear-D-0"
    kept_shares: list[Share] = Field([0.5, 0.85], min_length=1)


_LATER_MODELS = ["word-gaussians", "CRM", "kernel-annotator", "region-namer"]


class BenchmarkSettings(Settings):
    models: list[str] = Field(["discrete-translation", "linear-D-0", *_LATER_MODELS], min_length=1)
    draws: int = Field(1000, ge=2)  # of the bootstrap


class QuestionsSettings(Settings):
    samples: int = Field(3, ge=1)
    deep_samples: int = Field(1, ge=1)  # for collections with deep features
    models: list[str] = Field(_LATER_MODELS, min_length=1)
    fit_powers: list[Share] = [0.5, 0.25]  # tried besides 1
    predict_powers: list[Share] = [0.5, 0.3, 0.2, 0.1, 0.05]
    null_prior: Share = 0.2
    null_strength: float = Field(1000.0, gt=0)
    labelled: list[PositiveInt] = [10, 30, 100, 300]  # pictures, besides none and all


class BeyondSettings(Settings):
    validation_share: Share = 0.2  # of the training pictures
    benchmark: BenchmarkSettings = BenchmarkSettings()
    questions: QuestionsSettings = QuestionsSettings()
