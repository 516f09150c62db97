"""Published figures. They are their authors', not ours."""

from pathlib import Path
from typing import TYPE_CHECKING

from wordpix.models.registry import BUILT_IN

if TYPE_CHECKING:
    import pandas as pd

PAPER_TABLES = Path(__file__).with_name("information_tables.csv")  # Barnard and Yanai's Tables I-V


def paper_table(number: int) -> "pd.DataFrame":
    """Table 1, 2, 3 or 4 of Barnard et al. (2003)."""
    tables = _read("jmlr_tables.csv")
    return tables[tables.table == number].drop(columns="table").reset_index(drop=True)


def distance_from_paper(scores: "pd.DataFrame") -> float:
    """The root mean square of our gains less those of Tables 1-3, over the cells that both have.

    Each difference is a share of the paper's held-out gain for linear-D-0, on the same measure.
    """
    theirs = _read("jmlr_tables.csv").query("table < 4").set_index(["method", "split", "measure"]).value
    theirs = theirs.sort_index()
    ours = scores.groupby(["method", "split", "measure"]).value.mean()
    shares = (ours - theirs).dropna().div(theirs["linear-D-0-doc-vert", "heldout"], level="measure")
    return float((shares**2).mean() ** 0.5)


def is_later(method: str) -> bool:
    """Whether it is a built-in model that the papers did not try, and so no evidence on their claims."""
    return method in BUILT_IN and BUILT_IN[method].module.startswith("wordpix.beyond.")


def published_corel5k() -> "pd.DataFrame":
    return _read("published_corel5k.csv")


def _read(name: str) -> "pd.DataFrame":
    import pandas as pd

    return pd.read_csv(Path(__file__).with_name(name))
