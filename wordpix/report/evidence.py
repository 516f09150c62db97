"""A collection's results, as the tables that the claims' tests read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

import pandas as pd

from wordpix.collections.definition import Definition
from wordpix.report.claims import MOM_LDA, NEEDS, Tables
from wordpix.study.papers import PAPER_TABLES, paper_table
from wordpix.study.samples import Protocol
from wordpix.study.stopping import FIXED, VALIDATION
from wordpix.vision.settings import RegionSettings

REAL, SHUFFLED, RESHUFFLED = "real", "shuffled", "reshuffled"  # the keywords of a fit
_CHANCE = {REAL: SHUFFLED, SHUFFLED: RESHUFFLED}
_DEFAULT_TABLES = ("annotation", "correspondence", "iterations", "refusal")


@dataclass(frozen=True, eq=False)
class Evidence:
    files: Mapping[str, pd.DataFrame]  # by stem: claims, and those of other notebooks
    protocol: Protocol
    lacks: frozenset[str] = frozenset()  # keys of NEEDS
    _known: dict[tuple, Tables] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, files: Mapping[str, pd.DataFrame], protocol: Protocol, lacks: set[str]) -> Self:
        """With what the tables show that the collection lacks, besides `lacks`."""
        information = cls(files, protocol).tables().get("information")
        if information is not None and _truth_entropy(information) < _truth_entropy(_paper_information()) / 2:
            lacks = lacks | {"mixed truth"}
        return cls(files, protocol, frozenset(lacks))

    def lacking(self, needs: tuple[str, ...]) -> str:
        return "; ".join(NEEDS[need] for need in needs if need in self.lacks)

    @property
    def starts(self) -> list[int]:
        return sorted(self.files["claims"].start.unique()) if "claims" in self.files else []

    @property
    def pictures(self) -> float:
        """In a sample."""
        return self.tables().get("pictures", pd.DataFrame({"value": []})).value.mean()

    def tables(self, stopping: str = FIXED, words: str = REAL, start: int | None = None) -> Tables:
        """Of the fits with that stop and those keywords: from every start, or from one."""
        key = stopping, words, start
        if key not in self._known:
            self._known[key] = self._select(*key)
        return self._known[key]

    def _select(self, stopping: str, words: str, start: int | None) -> Tables:
        found = self._visualness(words)
        if "claims" in self.files:
            rows = self.files["claims"]
            rows = rows[rows.stopping != (VALIDATION if stopping == FIXED else FIXED)]
            if start is not None:
                rows = rows[rows.start == start]
        elif "information_samples" in self.files and stopping == FIXED:
            rows = information_rows(self.files["information_samples"])
        else:
            return found
        found |= {str(name): table for name, table in rows[rows.words == words].groupby("table")}
        return found | {"chance": rows[(rows.table == "information") & (rows.words == _CHANCE[words])]}

    def other_readings(self) -> dict[str, Tables]:
        """The tables of notebooks 12 to 15, which have the study's default start."""
        ours = {stem: self.files[stem] for stem in _DEFAULT_TABLES if stem in self.files}
        if "annotation" not in ours:
            return {}
        scores = ours["annotation"]
        own_factors = scores[scores.method != MOM_LDA].replace({"method": {"MoM-LDA": MOM_LDA}})
        return {
            "our start": ours,
            "MoM-LDA with factors for each cluster": ours | {"annotation": own_factors},
        }

    def _visualness(self, words: str) -> dict[str, pd.DataFrame]:
        if "visualness" not in self.files:
            return {}
        ranking = self.files["visualness"]
        if words == REAL:
            return {"ranking": ranking, "visualness": ranking}
        control = ranking.assign(entropy=ranking.get("shuffled_entropy"), high=ranking.get("shuffled_high"))
        return {"ranking": ranking, "visualness": control.dropna(subset="entropy")}


def lacks_of(definition: Definition, regions: RegionSettings) -> set[str]:
    """Those of NEEDS that a collection lacks by its definition."""
    lacks = set(definition.record.lacks)
    if regions.deep:
        lacks.add("features")
    if definition.label_images:
        lacks.add("cuts")
    if definition.captions or definition.keywords_from:
        lacks.add("keywords")
    return lacks


def information_rows(samples: pd.DataFrame) -> pd.DataFrame:
    """A row a sample and one of Tables I-V, in the columns of claims.csv."""
    kept = ["information", "conditional_entropy", "weighted_entropy", "weighted_conditional_entropy"]
    samples = samples.rename(columns={"table": "method"})
    keys = ["sample", "words", "method"]
    rows = samples.filter([*keys, *kept]).melt(keys, var_name="measure").dropna()
    return rows.assign(table="information", split="heldout")


def papers_tables() -> Tables:
    """The papers' own figures, as one sample."""
    annotation = pd.concat(map(paper_table, (1, 2, 3))).replace({"method": {"MoM-LDA": MOM_LDA}})
    return {
        "annotation": annotation.assign(sample=0),
        "correspondence": paper_table(4).assign(sample=0),
        "information": _paper_information(),
    }


def _paper_information() -> pd.DataFrame:
    weighted = {name: f"weighted_{name}" for name in ("entropy", "conditional_entropy")}
    return information_rows(pd.read_csv(PAPER_TABLES).rename(columns=weighted).assign(sample=0, words=REAL))


def _truth_entropy(information: pd.DataFrame) -> float:
    """NaN without region truth."""
    return information.query("method == 'V' and measure == 'weighted_conditional_entropy'").value.mean()
