"""What wrote the files here, with e76856d's package and tests on the path."""

from pathlib import Path

import numpy as np
from released.store_models import TRAIN, UNSEEN, every_prediction
from toys import small_model, toy

from wordpix import Corpus, load_collection

HERE = Path(__file__).parent
MODELS = {
    "Corr-LDA": ("Corr-LDA", {}),
    "spatial-context": ("spatial-context", {}),
    "pixel-namer": ("pixel-namer", {}),
    "word-gaussians": ("word-gaussians", {}),
    "MoM-LDA": ("MoM-LDA", {}),
    "translation": ("discrete-translation", {"components": 2}),
    "fertility": ("linear-C-0", {"pairing": "fertility"}),
    "nulls": ("linear-C-0", {"null_prior": 0.2, "null_region_prior": 0.2}),
    "kept-weights": ("binary-I-0", {"kept_pictures": 5}),
    "fan-outs": ("binary-D-2", {"fan_outs": [3, 2]}),
}

if __name__ == "__main__":
    toy(46).save(HERE / "toy.npz")
    load_collection("scenes", {"collections.scenes.pictures": 6}).save(HERE / "scenes.npz")
    corpus, predictions = Corpus.load(HERE / "toy.npz"), {}
    for key, (name, settings) in MODELS.items():
        model = small_model(name, **settings).fit(corpus.take(TRAIN))
        model.save(HERE / "models" / f"{key}.npz")
        predictions[key] = every_prediction(model, corpus.take(UNSEEN)).astype(np.float32)
    np.savez_compressed(HERE / "predictions.npz", **predictions)
