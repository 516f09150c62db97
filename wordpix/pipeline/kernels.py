"""Compile numba's kernels at set-up, not in each worker of a first run."""

from pathlib import Path

import numpy as np

import wordpix
from wordpix.jobs import run_jobs


def compile_vision() -> None:
    from wordpix.vision.features import FEATURE_NAMES

    rgb = np.random.default_rng(0).integers(256, size=(64, 64, 3), dtype=np.uint8)
    wordpix.describe(rgb, wordpix.segment(rgb), features=list(FEATURE_NAMES))


def compile_models() -> None:
    corpus = wordpix.Corpus.from_lists(
        list(np.random.default_rng(0).normal(size=(4, 3, 2))), [["sky", "sea"]] * 4
    )
    for name in ("binary-C-0", "MoM-LDA", "discrete-translation"):
        wordpix.make_model(name, iterations=1).fit(corpus).predict_words(corpus)


def compile_kernels(root: Path) -> None:
    run_jobs(lambda step: step(), [(compile_vision,), (compile_models,)])
