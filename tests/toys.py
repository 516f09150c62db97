"""Small synthetic corpora, and small models for them."""

import numpy as np

from wordpix import Corpus, make_model
from wordpix.models.registry import model_class

WORDS = ["sky", "sea", "grass", "tiger", "jet"]
SMALL = {"nodes": 6, "levels": 3, "tokens": 8, "clusters": 3, "factors": 3}


def toy_lists(pictures=40, seed=0, tokens=False, apart=4.0, most=4):
    """Each word has its own kind of blob. Some pictures have more words than blobs, or none."""
    random = np.random.default_rng(seed)
    centres = np.random.default_rng(99).normal(size=(len(WORDS), 3)) * apart
    blobs, words = [], []
    for _ in range(pictures):
        kinds = random.integers(len(WORDS), size=random.integers(1, most + 1))
        noise = random.normal(size=(len(kinds), 3))
        blobs.append(2 * kinds + (noise[:, 0] > 0) if tokens else centres[kinds] + noise)
        named = [kind for kind in kinds if random.random() < 0.85]
        words.append([WORDS[k] for k in named + [random.integers(len(WORDS))] * (random.random() < 0.2)])
    return blobs, words


def toy(*arguments, **keywords):
    return Corpus.from_lists(*toy_lists(*arguments, **keywords))


def small_model(name, **settings):
    sizes = {
        key: value for key, value in SMALL.items() if key in model_class(name).settings_type.model_fields
    }
    return make_model(name, **{"seed": 0, "iterations": 3} | sizes | settings)
