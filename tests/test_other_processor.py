"""From the pixels on, a processor without AVX2 or FMA gives the same regions, features and scores."""

import os
import platform
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from skimage import data

from wordpix import Corpus, make_model
from wordpix.collections.scenes import scene_album
from wordpix.measures.annotation import scores
from wordpix.measures.benchmark import mean_average_precisions
from wordpix.measures.correspondence import true_words
from wordpix.measures.visualness import selector_for
from wordpix.vision.album import Album, Picture
from wordpix.vision.extraction import extract
from wordpix.vision.pictures import read_picture
from wordpix.vision.settings import RegionSettings

# The code paths of OpenBLAS, numba, numpy, the C library and libjpeg-turbo on an older processor.
OLDER = {
    "OPENBLAS_CORETYPE": "Sandybridge",
    "NUMBA_CPU_NAME": "sandybridge",
    "NUMBA_CPU_FEATURES": "",
    "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR",
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA",
    "JSIMD_FORCESSE2": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
LINE, TREE = {"nodes": 100}, {"levels": 6}
MODELS = [
    *((f"linear-{coupling}-0", LINE) for coupling in "IDC"),
    *((f"binary-{kind}", TREE) for kind in ("I-2", "D-1", "C-0")),
    ("linear-C-0", LINE | {"pairing": "fertility", "null_prior": 0.1, "null_region_prior": 0.1}),
    ("binary-I-0", TREE | {"stochastic_iterations": 3, "kept_pictures": 20, "refit_iterations": 2}),
    ("MoM-LDA", {"clusters": 10, "factors": 5, "iterations": 30}),
    ("MoM-LDA-shared", {"clusters": 10, "factors": 5, "iterations": 30}),
    ("discrete-translation", {"tokens": 50, "components": 20}),
    ("Corr-LDA", LINE),
    ("CRM", {"shortlist": 50}),
    ("kernel-annotator", {"landmarks": 50, "blob_landmarks": 200}),
    ("region-namer", {"blob_landmarks": 200}),
    ("pixel-namer", {"blob_landmarks": 200, "iterations": 2}),
    ("word-gaussians", {}),
    ("spatial-context", {}),
]

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")


def awkward_album(folder):
    """A JPEG, and pictures so plain or symmetric that many cuts are equally good."""
    squares = np.indices((90, 90)) // 30
    plain = [np.full((64, 64), 200), squares.sum(axis=0) % 2 * 255, (squares == 1).all(axis=0) * 255]
    pictures = [np.dstack([plane] * 3).astype(np.uint8) for plane in plain]
    pictures.append(read_picture(f"{folder}/cat.jpg"))
    return Album(tuple(Picture(str(i), (), lambda rgb=rgb: rgb) for i, rgb in enumerate(pictures)))


def as_tokens(corpus):
    tokens = np.digitize(corpus.blobs[:, 3:6], [0.3, 0.5, 0.7]) @ [1, 4, 16]
    return Corpus(tokens, corpus.blob_offsets, corpus.words, corpus.word_offsets, corpus.vocabulary)


def scored(model, corpus):
    model.fit(corpus.take(slice(100)))
    new = corpus.take(slice(100, None))
    tables = [(model.predict_words(new, rule), new.word_matrix()) for rule in model.annotation_rules]
    if new.truth is not None:
        tables.append((model.predict_regions(new), true_words(new)))
    found = [value for table in tables for value in scores(*table, model.prior_, 12).values()]
    return found + [value for _, *values in mean_average_precisions(*tables[0], 20) for value in values]


def compute(folder):
    corpus = extract(scene_album(160), RegionSettings())
    found = {"scenes": corpus.blobs, "awkward": extract(awkward_album(folder), RegionSettings()).blobs}
    found["visualness"] = selector_for(corpus, 50, 5, 0, 0).entropies(None, 20, 5)
    for i, (name, settings) in enumerate(MODELS):
        model = make_model(name, **settings)
        found[f"{i} {name}"] = scored(model, corpus)
        if model.takes_tokens:
            found[f"{i} {name} on tokens"] = scored(make_model(name, **settings), as_tokens(corpus))
    return found


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    folder = tmp_path_factory.mktemp("processors")
    Image.fromarray(data.chelsea()).save(folder / "cat.jpg")
    found = []
    for name, paths in {"native": {}, "older": OLDER}.items():
        environment = os.environ | paths | {"LOKY_MAX_CPU_COUNT": "1"}
        subprocess.run([sys.executable, __file__, folder, name], env=environment, check=True)
        with np.load(folder / f"{name}.npz") as file:
            found.append(dict(file))
    return found


@pytest.mark.parametrize("pictures", ["scenes", "awkward"])
def test_features_are_the_same_to_the_last_bit(both, pictures):
    assert_array_equal(both[0][pictures], both[1][pictures])


def test_every_kind_of_model_scores_the_same(both):
    native, older = both
    for name in sorted(native.keys() - {"scenes", "awkward"}):
        assert_allclose(older[name], native[name], rtol=0, atol=1e-6, equal_nan=False, err_msg=name)


if __name__ == "__main__":
    np.savez(f"{sys.argv[1]}/{sys.argv[2]}", **compute(sys.argv[1]))
