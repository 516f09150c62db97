"""How pictures become blobs."""

from typing import Any, Literal, get_args

from pydantic import Field, SerializerFunctionWrapHandler, field_validator, model_serializer

from wordpix.schema import Settings

FeatureGroup = Literal[
    "size", "position", "colour", "texture", "shape", "texture_variance", "context", "deep"
]


class RegionSettings(Settings):
    parts: int = Field(10, ge=1)  # normalized cuts stops at this many
    keep: int | None = Field(8, ge=1)  # the largest parts that become blobs; None: all
    # Groups of ours, and the user's functions as "module:function".
    features: list[str] = Field(["size", "position", "colour", "texture", "shape"], min_length=1)
    segment: str | None = None  # "module:function", in place of normalized cuts

    @property
    def own_functions(self) -> list[str]:
        return [name for name in (self.segment, *self.features) if name and ":" in name]

    @property
    def own_modules(self) -> list[str]:
        return sorted({name.partition(":")[0] for name in self.own_functions})

    @field_validator("features")
    @classmethod
    def _known_features(cls, names: list[str]) -> list[str]:
        for name in names:
            if name not in get_args(FeatureGroup) and not _is_address(name):
                groups = ", ".join(get_args(FeatureGroup))
                raise ValueError(f"{name!r} is none of {groups}, nor of the form module:function")
        return names

    @field_validator("segment")
    @classmethod
    def _names_a_function(cls, name: str | None) -> str | None:
        if name is not None and not _is_address(name):
            raise ValueError(f"{name!r} is not of the form module:function, as in my_regions:slic")
        return name

    @model_serializer(mode="wrap")
    def _as_format_1(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Model files hold these settings, and earlier versions refuse a key that they do not know."""
        return {key: value for key, value in dump(self).items() if (key, value) != ("segment", None)}


def _is_address(text: str) -> bool:
    return text.count(":") == 1 and all(part.isidentifier() for part in text.replace(":", ".").split("."))
