"""A collection, as a block of params.yaml defines it."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from wordpix.schema import Settings

WordKind = Literal["nouns", "adjectives"]

PICTURE_READERS = ("scenes", "corel5k", "siftflow", "flickr8k", "folder")  # the others give blobs
_READERS_OF_OPTION = {
    "path": ("authors", "corpus", "folder"),
    "pictures": ("scenes",),
    "seed": ("scenes",),
    "keywords": ("folder",),
    "masks": ("folder",),
    "encoding": ("folder",),
    "captions": ("flickr8k", "folder"),
    "regions": PICTURE_READERS,
}


class Definition(Settings):
    reader: Literal[
        "scenes", "corel16k", "corel5k", "siftflow", "saiapr", "flickr8k", "authors", "corpus", "folder"
    ]
    path: str | None = Field(None, min_length=1)
    pictures: int = Field(1500, ge=1)
    seed: int = Field(0, ge=0)
    keywords: str | None = None  # the keyword table
    masks: str | None = None  # the folder of masks
    encoding: str = "utf-8"  # of the keyword table
    captions: WordKind | None = None  # the words to take from free text
    regions: dict[str, Any] = {}  # overrides of the `regions` section
    models: dict[str, Any] = {}  # overrides of the `models` section
    protocol: dict[str, Any] = {}  # overrides of the `protocol` section
    max_samples: int | None = Field(None, ge=1)

    @model_validator(mode="after")
    def _options_suit_reader(self) -> Self:
        for option, readers in _READERS_OF_OPTION.items():
            changed = getattr(self, option) != Definition.model_fields[option].default
            if changed and self.reader not in readers:
                raise ValueError(f"the {self.reader} reader does not use `{option}`")
        if self.path is None and self.reader in _READERS_OF_OPTION["path"]:
            raise ValueError(f"the {self.reader} reader needs a `path`")
        return self
