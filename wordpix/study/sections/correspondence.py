"""The `correspondence` section of params.yaml."""

from pydantic import Field

from wordpix.schema import Settings
from wordpix.study.sections.annotation import ModelName


class CorrespondenceSettings(Settings):
    shown_model: ModelName = "binary-C-2"  # Figure 6; the last of `fit.models` if it is not among them
    shown_pictures: int = Field(4, ge=1)  # of each kind
