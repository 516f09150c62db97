"""A collection, as a block of params.yaml defines it."""

import re
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from wordpix.collections.record import Record, record_of
from wordpix.readers.captions import WordKind
from wordpix.schema import Settings

_OF_EVERY_READER = ("reader", "models", "protocol", "max_samples")
_OF_PICTURES = ("regions", "label_images", "masks_follow")


class Definition(Settings):
    reader: str
    path: str | None = Field(None, min_length=1)
    pictures: int = Field(1500, ge=1)
    seed: int = Field(0, ge=0)
    togetherness: float = Field(0.0, ge=0, le=1)  # the share of scenes whose nouns always go together
    keywords: str | None = None  # the keyword table
    masks: str | None = None  # the folder of masks
    classes: str | list[str] | None = None  # their class list: a file, its lines, or "voc"
    void: list[int] = []  # further mask values that mean unlabelled
    masks_follow: Literal["shown", "stored"] | None = None  # where a picture's orientation tag leaves it open
    encoding: str = "utf-8"  # of the keyword table and the lists
    annotations: list[str] = []  # COCO's JSON files
    captions: WordKind | None = None  # the words to take from free text
    keywords_from: Literal["masks"] | None = None
    rename: dict[str, str | None] = {}  # keywords and mask words; None drops one
    groups: str | None = None  # "subfolders", "none", or a pattern with the group in brackets
    parts: dict[Literal["train", "heldout", "novel"], list[str]] = {}  # folders, or lists of pictures
    label_images: str | None = None  # the folder of ready-made regions
    regions: dict[str, Any] = {}  # overrides of the `regions` section
    models: dict[str, Any] = {}  # overrides of the `models` section
    protocol: dict[str, Any] = {}  # overrides of the `protocol` section
    max_samples: int | None = Field(None, ge=1)

    @property
    def record(self) -> Record:
        return record_of(self.reader)

    @field_validator("reader")
    @classmethod
    def _known_reader(cls, reader: str) -> str:
        record_of(reader)
        return reader

    @field_validator("void", "annotations", mode="before")
    @classmethod
    def _one_or_several(cls, value: Any) -> Any:
        return value if isinstance(value, list) else [value]

    @field_validator("parts", mode="before")
    @classmethod
    def _one_or_several_each(cls, parts: Any) -> Any:
        return {k: cls._one_or_several(v) for k, v in parts.items()} if isinstance(parts, dict) else parts

    @field_validator("classes", mode="before")
    @classmethod
    def _mapping_as_lines(cls, classes: Any) -> Any:
        return [f"{key}\t{value}" for key, value in classes.items()] if isinstance(classes, dict) else classes

    @field_validator("groups")
    @classmethod
    def _known_grouping(cls, groups: str | None) -> str | None:
        try:
            if groups in (None, "subfolders", "none") or re.compile(str(groups)).groups:
                return groups
        except re.error as error:
            raise ValueError(f"{groups!r} is not a regular expression: {error}") from None
        raise ValueError("give subfolders, none, or a pattern with the group in brackets, such as ^([^_]+)_")

    @model_validator(mode="after")
    def _options_suit_reader(self) -> Self:
        record = self.record
        taken = (*_OF_EVERY_READER, *record.options, *(_OF_PICTURES if record.has_pictures else ()))
        for option, about in Definition.model_fields.items():
            if option not in taken and getattr(self, option) != about.default:
                raise ValueError(f"the {self.reader} reader does not use `{option}`")
        for option in record.needs:
            if not getattr(self, option):
                raise ValueError(f"the {self.reader} reader needs `{option}`")
        if self.reader == "folder" and not self.masks and (self.classes or self.void or self.keywords_from):
            raise ValueError("`classes`, `void` and `keywords_from` need `masks`")
        if self.keywords_from and (self.keywords or self.captions):
            raise ValueError("`keywords_from: masks` takes the place of `keywords` and `captions`")
        if self.parts and not {"train", "heldout"} <= self.parts.keys():
            raise ValueError("`parts` needs both train and heldout")
        return self
