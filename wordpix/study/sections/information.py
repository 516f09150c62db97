"""The `information` section of params.yaml."""

from pydantic import Field

from wordpix.schema import Settings
from wordpix.study.sections.annotation import ModelName


class ContextSettings(Settings):
    """How the second paper's regions differ from the first's."""

    parts: int = Field(20, ge=1)
    keep: int = Field(16, ge=1)
    colour_context: bool = True


class InformationSettings(Settings):
    regions: ContextSettings = ContextSettings()
    model: ModelName = "linear-D-2"
    pictures_per_node: float = Field(13.0, gt=0)
    iterations: int = Field(10, ge=1)
