"""The `visualness` section of params.yaml."""

from typing import Annotated

from pydantic import Field

from wordpix.schema import Settings
from wordpix.study.sections.annotation import ModelName


class VisualnessSettings(Settings):
    components: int = Field(200, ge=2)
    iterations: int = Field(5, ge=1)
    pictures: int = Field(50, ge=1)  # in each set; a word needs more to be ranked
    draws: int = Field(50, ge=2)  # sets a word
    null_draws: int = Field(400, ge=2)
    shown_words: list[str] = ["yellow", "dark", "crimson"]  # beside the most and the least visual
    pruning_model: ModelName = "linear-D-0"
    kept_shares: list[Annotated[float, Field(gt=0, lt=1)]] = Field([0.5, 0.85], min_length=1)
