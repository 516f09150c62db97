"""Small studies in a folder of their own, and notebooks run on them in this process."""

import json
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from ruamel.yaml import YAML

from wordpix import Corpus
from wordpix.study.parameters import read_yaml

ROOT = Path(__file__).parents[1]
SMALL = {
    "format": 1,
    "collections": {"toy": {"reader": "corpus", "path": "toy.npz"}},
    "protocol": {"samples": 2, "min_word_count": 3, "split": "drawn"},
    "models": {"nodes": 16, "levels": 3, "tokens": 16, "clusters": 3, "factors": 3, "start_subsets": 0},
    "fit": {"models": ["discrete-translation", "linear-D-0"], "iterations": 4, "translation_iterations": 5},
}
PROBE = """
import numpy as np

import wordpix


class Settings(wordpix.ModelSettings):
    ridge: float = 1.0


class Probe(wordpix.Model):
    settings_type = Settings

    def _fit(self, corpus):
        x, y = corpus.blobs, corpus.word_matrix()[corpus.blob_pictures]
        self.weights_ = np.linalg.solve(x.T @ x + self.settings.ridge * np.eye(x.shape[1]), x.T @ y)

    def _predict_regions(self, corpus, rule):
        return np.maximum(corpus.blobs @ self.weights_, 0.01)
"""


def masked(pictures=240, noise=0.15):
    """Each picture has two blobs, each of which is one of twelve things."""
    random, words = np.random.default_rng(0), np.array(list("abcdefghijkl"))
    shown = random.integers(12, size=(pictures, 2))
    return Corpus.from_lists(
        list(np.eye(12)[shown] + noise * random.normal(size=(pictures, 2, 12))),
        words[shown].tolist(),
        groups=(np.arange(pictures) % 5).astype(str),
        parts=np.where(np.arange(pictures) % 4, "train", "heldout"),
        truth=np.eye(12)[shown.ravel()] / 2,
        truth_vocabulary=words.tolist(),
    )


def start_project(folder, corpus=None, **sections):
    (corpus or masked()).save(folder / "toy.npz")
    YAML().dump(SMALL, folder / "params.yaml")
    set_parameters(folder, **sections)


def set_parameters(folder, **sections):
    values = read_yaml(folder / "params.yaml")
    for name, changes in sections.items():
        values[name] = values.get(name, {}) | changes
    YAML().dump(values, folder / "params.yaml")


def run_notebook(name, collection="toy", edits=()):
    """Its variables at the end, and under `figures` its figures."""
    cells = json.loads(next(ROOT.glob(f"notebooks/{name}*.ipynb")).read_bytes())["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    chosen = [('collection = "scenes"\n', f"collection = {collection!r}\n")] if collection else []
    for old, new in [*chosen, *edits]:
        assert old in code
        code = code.replace(old, new, 1)
    variables = {"__name__": "__main__"}
    try:
        exec(compile(code, name, "exec"), variables)
        variables["figures"] = [plt.figure(number) for number in plt.get_fignums()]
    finally:
        plt.close("all")
    return variables
