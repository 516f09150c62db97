"""A collection, as a block of params.yaml defines it."""

from typing import Any, Literal

from pydantic import Field

from wordpix.schema import Settings


class Definition(Settings):
    reader: Literal["scenes", "corel16k", "corel5k", "siftflow", "saiapr", "flickr8k", "authors", "folder"]
    path: str | None = None  # for authors and folder
    pictures: int | None = Field(None, ge=1)  # for scenes
    seed: int = Field(0, ge=0)  # for scenes
    regions: dict[str, Any] = {}  # overrides of the `regions` section
    max_samples: int | None = Field(None, ge=1)
