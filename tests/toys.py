"""Small synthetic corpora, and small models for them."""

from wordpix import Corpus, make_model
from wordpix.models.checks import toy_lists
from wordpix.models.registry import model_class

SMALL = {"nodes": 6, "levels": 3, "tokens": 8, "clusters": 3, "factors": 3}


def toy(*arguments, **keywords):
    return Corpus.from_lists(*toy_lists(*arguments, **keywords))


def small_model(name, **settings):
    sizes = {
        key: value for key, value in SMALL.items() if key in model_class(name).settings_type.model_fields
    }
    return make_model(name, **{"seed": 0, "iterations": 3} | sizes | settings)
