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


def is_later(method: str) -> bool:
    """Whether it is a built-in model that the papers did not try, and so no evidence on their claims."""
    return method in BUILT_IN and BUILT_IN[method].module.startswith("wordpix.beyond.")


def published_corel5k() -> "pd.DataFrame":
    return _read("published_corel5k.csv")


def _read(name: str) -> "pd.DataFrame":
    import pandas as pd

    return pd.read_csv(Path(__file__).with_name(name))
