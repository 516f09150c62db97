"""The `beyond` section of params.yaml."""

from wordpix.schema import Settings


class BeyondSettings(Settings):
    pass
