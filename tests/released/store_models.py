"""What wrote the corpora, models and predictions here, with f2f054a's package and tests on the path."""

from dataclasses import replace
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
TRAIN, UNSEEN = slice(40), slice(40, None)


def every_prediction(model, corpus):
    """Pictures under every rule, then regions under every rule."""
    words = [model.predict_words(corpus, rule) for rule in model.region_rules + model.picture_rules]
    return np.vstack(words + [model.predict_regions(corpus, rule) for rule in model.region_rules])


def optional_fields(pictures, blobs):
    def ramp(*shape):
        return np.linspace(0.01, 0.2, np.prod(shape), dtype=np.float32).reshape(shape)

    return {
        "names": np.array([f"été/{i}.jpg" for i in range(pictures)]),
        "groups": np.resize(["coast", "forest"], pictures),
        "parts": np.resize(["train", "heldout", "novel", ""], pictures),
        "samples": np.arange(pictures) % 2,
        "picture_features": np.cos(1000 * ramp(pictures, 4).astype(np.float64) ** 2).round(2),
        "areas": ramp(blobs),
        "truth": ramp(blobs, 2),
        "picture_truth": ramp(pictures, 2),
        "truth_vocabulary": ("sky", "forêt"),
    }


if __name__ == "__main__":
    from own_models import NearestMean, SignTranslation
    from toys import small_model, toy

    from wordpix.models.registry import MODEL_NAMES

    corpora = {"features": toy(46), "tokens": toy(46, tokens=True)}
    corpora["whole"] = replace(corpora["features"], **optional_fields(46, len(corpora["features"].blobs)))
    on_tokens = ["discrete-translation", "MoM-LDA", "linear-D-0", "binary-I-2", "CRM", "region-namer"]
    few = {"kernel-annotator": {"blob_landmarks": 12}, "region-namer": {"blob_landmarks": 12}}
    models = {f"features.{name}": small_model(name, **few.get(name, {})) for name in MODEL_NAMES}
    models |= {f"tokens.{name}": small_model(name, **few.get(name, {})) for name in on_tokens}
    models |= {f"features.{n}.null": small_model(n, null_prior=0.2) for n in ("linear-C-0", "binary-C-2")}
    models |= {
        "whole.region-namer": small_model("region-namer", blob_landmarks=12, landmarks=20),
        "features.nearest-mean": NearestMean("nearest-mean", width=2.0),
        "features.sign-translation": SignTranslation("sign-translation", seed=1, iterations=4),
    }
    predictions = {}
    for key, model in models.items():
        corpus = corpora[key.split(".")[0]]
        model.fit(corpus.take(TRAIN)).save(HERE / "models" / f"{key}.npz")
        predictions[key] = every_prediction(model, corpus.take(UNSEEN)).astype(np.float32)
    np.savez_compressed(HERE / "predictions.npz", **predictions)
    for kind, corpus in corpora.items():
        corpus.save(HERE / f"corpus.{kind}.npz")
