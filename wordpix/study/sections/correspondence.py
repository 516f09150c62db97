"""The `correspondence` section of params.yaml."""

from wordpix.schema import Settings


class CorrespondenceSettings(Settings):
    pass
