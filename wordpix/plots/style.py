"""One look for every figure and table, and one colour a model."""

import re
import warnings
from colorsys import hls_to_rgb
from typing import Any
from zlib import crc32

import matplotlib as mpl
import pandas as pd
from matplotlib.colors import to_hex

from wordpix.study.methods import RULES
from wordpix.study.wording import number

_MODELS = {
    "linear-D-0": "#d55e00",
    "linear-I-0": "#0072b2",
    "linear-C-0": "#009e73",
    "linear-D-2": "#f0a070",
    "linear-I-2": "#999999",
    "binary-I-0": "#56b4e9",
    "binary-I-1": "#7fa6c4",
    "binary-I-2": "#332288",
    "binary-D-0": "#e69f00",
    "binary-D-1": "#c9b458",
    "binary-D-2": "#882255",
    "binary-C-0": "#6b8e23",
    "binary-C-1": "#a3c585",
    "binary-C-2": "#117733",
    "discrete-translation": "#cc79a7",
    "MoM-LDA": "#8c564b",
    "MoM-LDA-shared": "#c49c94",
    "word-gaussians": "#17becf",
    "CRM": "#9467bd",
    "kernel-annotator": "#b2182b",
    "region-namer": "#004d40",
    "pixel-namer": "#e7298a",
    "prior": "#000000",
}
OTHER, ACCENT = "#777777", "#0072b2"
# Colour alone does not tell lines apart: two rules of a model share one, and print may have none.
DASHES: list[Any] = ["-", "--", "-.", ":", (0, (6, 1.5, 1, 1.5, 1, 1.5)), (0, (9, 3))]
PAGE = 9.2  # inches: a wider figure is shrunk and blurred in a JupyterLab window of 1280 pixels


def colour(method: str) -> str:
    """That of the method's model. A variant's comes from its name, so it is the same in every figure."""
    model = re.sub(f"-({'|'.join(RULES)})$", "", method)
    hue, shade = divmod(crc32(model.encode()), 3)
    return _MODELS.get(model) or to_hex(hls_to_rgb(hue % 360 / 360, 0.33 + 0.11 * shade, 0.85))


def use_style() -> None:
    mpl.rcParams.update(
        {
            "figure.dpi": 90,
            "figure.constrained_layout.use": True,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.titlesize": 11,
            "font.size": 10,
            "legend.frameon": False,
        }
    )
    pd.set_option("display.max_rows", 200, "display.max_columns", 40, "display.max_colwidth", 120)
    pd.set_option("display.float_format", number, "display.width", 160)
    # Both come with a backbone: joblib renews a worker that has grown, and transformers looks for widgets.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs|IProgress not found")


def as_text(word: str) -> str:
    """A user's word, which matplotlib must not read as a formula."""
    return word.replace("$", r"\$")
