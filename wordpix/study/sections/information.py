"""The `information` section of params.yaml."""

from wordpix.schema import Settings


class InformationSettings(Settings):
    pass
