"""How pictures become blobs."""

import re
from typing import Any, Literal, Self, get_args

from pydantic import Field, SerializerFunctionWrapHandler, field_validator, model_serializer, model_validator

from wordpix.schema import Settings

FeatureGroup = Literal[
    "size", "position", "colour", "texture", "shape", "texture_variance", "context", "deep"
]
REVISIONS = {
    "facebook/dinov2-small": "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "facebook/dinov2-with-registers-small": "0d9846e56b43a21fa46d7f3f5070f0506a5795a9",
    "facebook/dinov2-base": "f9e44c814b77203eaa57a6bdbbd535f21ede1415",
    "google/siglip-base-patch16-224": "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
}
# What a file that does not state them was made with. They can therefore never change.
_UNSTATED = {
    "segment": None,
    "cut": "normalized",
    "backbone": f"facebook/dinov2-small@{REVISIONS['facebook/dinov2-small']}",
    "deep_side": 224,
}


class RegionSettings(Settings):
    parts: int = Field(10, ge=1)  # normalized cuts stops at this many
    keep: int | None = Field(8, ge=1)  # the largest parts that become blobs; None: all
    # Groups of ours, and the user's functions as "module:function".
    features: list[str] = Field(["size", "position", "colour", "texture", "shape"], min_length=1)
    segment: str | None = None  # "module:function", in place of normalized cuts
    cut: Literal["normalized", "patches"] = "normalized"  # the second groups the backbone's patches
    backbone: str = str(_UNSTATED["backbone"])  # of the deep features: one of REVISIONS, or name@revision
    deep_side: int = Field(224, ge=28)  # the backbone sees a picture at this many pixels on its long side

    @property
    def deep(self) -> bool:
        return "deep" in self.features

    @property
    def unused_modules(self) -> tuple[str, ...]:
        """Those that cutting imports, and with these settings never runs."""
        return () if self.deep else ("wordpix.vision.backbone", "wordpix.vision.deep")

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

    @field_validator("backbone")
    @classmethod
    def _pinned(cls, backbone: str) -> str:
        if backbone in REVISIONS:
            return f"{backbone}@{REVISIONS[backbone]}"
        if not re.fullmatch(r"\w[\w.-]*/[\w.-]+@[0-9a-f]{40}", backbone):
            raise ValueError(f"give one of {', '.join(REVISIONS)}, or another's name@commit (40 digits)")
        return backbone

    @model_validator(mode="after")
    def _patches_have_a_backbone(self) -> Self:
        if self.cut == "patches" and (self.segment or not self.deep):
            raise ValueError("`cut: patches` needs `deep` among the features, and no `segment`")
        return self

    @model_serializer(mode="wrap")
    def _as_format_1(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Model files hold these settings, and earlier versions refuse a key that they do not know."""
        unstated = {k: v for k, v in _UNSTATED.items() if not (self.deep and k == "backbone")}
        return {key: value for key, value in dump(self).items() if (key, value) not in unstated.items()}


def _is_address(text: str) -> bool:
    return text.count(":") == 1 and all(part.isidentifier() for part in text.replace(":", ".").split("."))
