"""The `visualness` section of params.yaml."""

from wordpix.schema import Settings


class VisualnessSettings(Settings):
    pass
