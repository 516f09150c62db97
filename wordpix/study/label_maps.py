"""results/<collection>/photographs.png: the sample photographs' label maps, one above the other.

A photograph's rows of photographs.csv are its regions 0, 1, 2 and so on.
"""

import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from PIL import Image

from wordpix.collections.sample_photographs import CREDITS
from wordpix.study import STAGING
from wordpix.study.workspace import Study

FILE = "photographs.png"


def save_label_maps(study: Study, labels: Mapping[str, np.ndarray]) -> None:
    if study.publish:
        stacked = np.vstack([labels[name] for name in CREDITS]).astype(np.uint16)
        Image.fromarray(stacked).save(Path(os.environ[STAGING], FILE), optimize=True)


def read_label_maps(folder: Path) -> dict[str, np.ndarray]:
    stacked = np.asarray(Image.open(folder / FILE)).astype(np.int16)
    return dict(zip(CREDITS, np.split(stacked, len(CREDITS)), strict=True))
