import numpy as np
import pandas as pd
import pytest

from wordpix.report.reproduction import difference
from wordpix.study.digits import as_csv

TABLE = b"method,value\na,0.25\nb,\nc,0.5\n"


@pytest.mark.parametrize(
    ("rerun", "said"),
    [
        (TABLE.replace(b"\n", b"\r\n"), ""),
        (TABLE.replace(b"0.25", b"0.2501"), "1 of 3 rows differ, by up to 0.0001"),
        (TABLE.replace(b"c,", b"d,"), "1 of 3 rows differ"),
        (TABLE + b"d,1\n", "4 rows of 2 columns, where there were 3 of 2"),
    ],
)
def test_a_rerun_is_told_how_its_table_differs(rerun, said):
    assert difference(TABLE, rerun, "annotation.csv") == said


def test_metrics_are_compared_too():
    assert difference(b'{"a": {"x": 0.1}}', b'{"a": {"x": 0.3}}', "metrics.json").endswith("up to 0.2000")


def test_rounding_errors_change_no_published_digit():
    values = np.array([0, 1 / 800, 3 / 800, 0.123456, 2000])
    above, below = (as_csv(pd.DataFrame({"value": values + error})) for error in (1e-12, -1e-12))
    assert above == below == "value\n0\n0.0013\n0.0037\n0.1235\n2000\n"
