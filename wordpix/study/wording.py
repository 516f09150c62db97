"""A notebook's finding, worded from its own tables."""

from collections import Counter
from collections.abc import Iterable
from textwrap import fill
from typing import NamedTuple

from numpy.typing import ArrayLike
from pandas import DataFrame, Series

from wordpix.measures.intervals import paired_interval


class Difference(NamedTuple):
    """A mean difference with its 95% interval, whose ends are NaN if there is none."""

    mean: float
    low: float
    high: float

    def verdict(self, above: str = "yes", below: str = "no") -> str:
        if {number(value) for value in self} == {number(0)}:
            return "no difference"
        if round(self.low, 9) > 0:  # rounding error decides nothing
            return above
        if round(self.high, 9) < 0:
            return below
        return "undecided"

    def answer(self, above: str = "yes", below: str = "no") -> str:
        return f"{self.verdict(above, below)}, {self}"

    def __str__(self) -> str:
        mean, low, high = (number(value, "+") for value in self)
        return (
            f"{mean} (too few samples for an interval)" if "nan" in low else f"{mean} (95%: {low} to {high})"
        )


def difference(values: ArrayLike, test_ratio: float) -> Difference:
    """Of one value a sample. `test_ratio` is as for `paired_interval`."""
    return Difference(*paired_interval(values, test_ratio))


def tally(gains: DataFrame, test_ratio: float) -> str:
    """How many of the methods, a column each, beat the prior. A row holds one sample's gains."""
    verdicts = Counter(difference(gains[method], test_ratio).verdict("above", "below") for method in gains)
    others = gains.shape[1] - verdicts["above"] - verdicts["below"]
    return f"{verdicts['above']} above the prior, {verdicts['below']} below and {others} undecided"


def with_ends(score: Series) -> str:
    """A score's `value`, with the `low` and `high` end of its interval."""
    return f"{number(score.value)} ({number(score.low)} to {number(score.high)})"


def beats(one: Series, other: Series) -> str:
    """For two such scores, which are not paired: undecided if their intervals overlap."""
    lead = Difference(one.value - other.value, one.low - other.high, one.high - other.low)
    return f"{lead.verdict()}, {with_ends(one)} against {with_ends(other)}"


def number(value: float, sign: str = "") -> str:
    """With three decimals. Its rounding error goes first, as that differs between processors."""
    return f"{round(float(value), 9):{sign}z.3f}"


def listed(names: Iterable[object]) -> str:
    *first, last = [str(name) for name in names] or ["none"]
    return f"{', '.join(first)} and {last}" if first else last


def say(*sentences: str) -> None:
    """Each on a line of its own, folded to a notebook's width."""
    for sentence in sentences:
        print(fill(sentence, 100, subsequent_indent="    ", break_on_hyphens=False))
