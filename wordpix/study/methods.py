"""Methods as the paper names them: a model, and for the hierarchical ones an inference rule."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from wordpix.errors import InputError
from wordpix.measures.annotation import LEVELS, normalized_score_curve
from wordpix.models.base import normalized
from wordpix.models.registry import model_class
from wordpix.study.samples import Sample

if TYPE_CHECKING:
    import pandas as pd

RULES = ("ave-vert", "doc-vert", "region-cluster", "region-only")


def split_method(method: str) -> tuple[str, str | None]:
    """`linear-D-0-doc-vert` is the model `linear-D-0` with the rule `doc-vert`."""
    rule = next((rule for rule in RULES if method.endswith(f"-{rule}")), None)
    name = method.removesuffix(f"-{rule}")
    kind = model_class(name)
    if rule and rule not in kind.region_rules + kind.picture_rules:
        raise InputError(f"{name} has no inference rule {rule}")
    return name, rule


def annotation_methods(model: str) -> list[str]:
    """The model's rows in Tables 1-3. On a linear topology, the rules that make sense coincide."""
    if model.startswith("binary"):
        return [f"{model}-{rule}" for rule in RULES]
    if model.startswith("linear"):
        return [f"{model}-region-only" if "-C-" in model else f"{model}-doc-vert"]
    return [model]


def paper_table(number: int) -> "pd.DataFrame":
    """Table 1, 2, 3 or 4 of Barnard et al. (2003): their figures, not ours."""
    import pandas as pd

    tables = pd.read_csv(Path(__file__).with_name("jmlr_tables.csv"))
    return tables[tables.table == number].drop(columns="table").reset_index(drop=True)


def prior_of(sample: Sample) -> np.ndarray:
    """The training words' frequencies."""
    return normalized(sample.train.word_frequencies())


def ns_level(samples: list[Sample]) -> int:
    """The level at which the prior's NS on training pictures peaks, averaged over the samples."""
    curves = [normalized_score_curve(prior_of(sample), sample.train.word_matrix()) for sample in samples]
    return int(LEVELS[np.mean(curves, axis=0).argmax()])
