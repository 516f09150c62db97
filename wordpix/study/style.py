"""One look for every figure and table, and one colour a model."""

import matplotlib as mpl
import pandas as pd

_MODELS = {
    "linear-D-0": "#d55e00",
    "linear-I-0": "#0072b2",
    "linear-C-0": "#009e73",
    "linear-D-2": "#f0a070",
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
    "word-gaussians": "#17becf",
    "CRM": "#9467bd",
    "kernel-annotator": "#b2182b",
    "region-namer": "#004d40",
    "prior": "#000000",
}
OTHER = "#777777"


def colour(method: str) -> str:
    """The colour of the model that `method` starts with."""
    return next((value for model, value in _MODELS.items() if method.startswith(model)), OTHER)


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
    pd.set_option("display.precision", 3, "display.width", 160)


def with_error(table: pd.DataFrame, by: list[str], value: str = "value") -> pd.Series:
    """`mean (standard error)` over the rows, usually samples, that share the columns `by`."""
    summary = table.groupby(by, sort=False)[value].agg(["mean", "sem"])
    return summary["mean"].map("{:.3f}".format) + summary["sem"].map(" ({:.3f})".format).replace(" (nan)", "")
