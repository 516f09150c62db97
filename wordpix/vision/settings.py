"""How pictures become blobs."""

from typing import Literal

from pydantic import Field

from wordpix.schema import Settings

FeatureGroup = Literal[
    "size", "position", "colour", "texture", "shape", "texture_variance", "context", "deep"
]


class RegionSettings(Settings):
    parts: int = Field(10, ge=1)  # normalized cuts stops at this many
    keep: int = Field(8, ge=1)  # the largest parts that become blobs
    features: list[FeatureGroup] = Field(["size", "position", "colour", "texture", "shape"], min_length=1)
