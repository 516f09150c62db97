"""The digits that are published: those that every processor gives alike."""

import pandas as pd

DECIMALS = 4


def stable(value: float) -> float:
    """A mean of counts may lie just halfway between two such numbers, so its rounding error goes first."""
    return round(round(float(value), 9), DECIMALS) + 0.0  # and -0.0 is 0


def as_csv(table: pd.DataFrame) -> str:
    table = table.infer_objects()
    return table.to_csv(index=False, float_format=lambda value: f"{stable(value):.12g}", lineterminator="\n")
