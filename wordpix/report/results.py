"""Every collection's results, as the overview reads them: from results/ and their stamps alone."""

import os
from pathlib import Path
from urllib.parse import quote

import pandas as pd

from wordpix.report.evidence import Evidence, lacks_of
from wordpix.report.verdicts import verdicts
from wordpix.study import STAGING
from wordpix.study.parameters import find_root, load_parameters
from wordpix.study.provenance import Provenance

_EVIDENCE = {"claims", "information_samples", "visualness"}


class NoResult(LookupError):
    pass


class Results:
    """Only collections that params.yaml still defines, and methods whose models it still lists."""

    def __init__(self) -> None:
        self.root = find_root()
        self.params = load_parameters(self.root)
        self.folders = {
            name: folder
            for name in self.params.collections
            if any((folder := self.root / "results" / name).glob("*"))
        }
        self.provenance = Provenance(self.root, self.params)
        self.stale = {name: self.provenance.stale(name) for name in self.folders}
        self._tables = {name: self._read_tables(folder) for name, folder in self.folders.items()}

    def staged(self, name: str) -> Path | None:
        """Where to write overview/<name>. None outside the pipeline, which alone publishes."""
        return Path(os.environ[STAGING], name) if STAGING in os.environ else None

    def title(self, collection: str, notebook: str | None = None) -> str:
        """Marked with * where other code or parameters made that edition or, without one, any edition."""
        stale = self.stale.get(collection, [])
        is_stale = notebook in stale if notebook else bool(stale)
        return self.params.title(collection) + ("*" if is_stale else "")

    def mark(self, collection: str, stem: str) -> str:
        """The same mark, for one table."""
        return "" if self.provenance.is_current(collection, f"{stem}.csv") else "*"

    def _read_tables(self, folder: Path) -> dict[str, pd.DataFrame]:
        """By file stem."""
        tables = {}
        for file in folder.glob("*.csv"):
            table = pd.read_csv(file, keep_default_na=False, na_values=[""], dtype={"word": str})
            if file.stem in ("annotation", "correspondence", "refusal", "refusal_plot"):
                table = table[table.method.str.startswith(("prior", *self.params.fit.models))]
            tables[file.stem] = table
        return tables

    def rows(self, collection: str, stem: str, **wanted: object) -> pd.DataFrame:
        """Those of results/<collection>/<stem>.csv with the `wanted` values. There is at least one."""
        table = self._tables.get(collection, {}).get(stem, pd.DataFrame())
        for column, value in wanted.items():
            table = table[table[column] == value] if column in table else table[:0]
        if table.empty:
            what = ", ".join(map(str, wanted.values())) or "rows"
            raise NoResult(f"`results/{collection}/{stem}.csv` is missing or has no {what}")
        return table

    def having(self, stem: str, deep: bool | None = False) -> list[str]:
        """The real collections with that table, and with or without deep features; None takes both.

        If there is none, the synthetic ones stand in.
        """
        names = [name for name in self.folders if len(self._tables[name].get(stem, ()))]
        names = [name for name in names if deep in (None, self.params.regions_of(name).deep)]
        if not names:
            raise NoResult(f"no collection has `{stem}.csv`")
        return [name for name in names if not self.params.collections[name].record.synthetic] or names

    def links(self, notebook: str, *collections: str) -> str:
        """Markdown for notebooks/ or overview/, to the notebook's editions."""
        links = (
            f"[{self.title(name, notebook)}](../results/{quote(name)}/{notebook}.ipynb)"
            for name in collections
        )
        return ", ".join(links).replace("*", r"\*")

    def verdicts(self) -> pd.DataFrame:
        """On each real collection that has a table which a claim reads."""
        evidence = {}
        for name, tables in self._tables.items():
            definition = self.params.collections[name]
            if not definition.record.synthetic and tables.keys() & _EVIDENCE:
                lacks = lacks_of(definition, self.params.regions_of(name))
                title = self.title(name, "17_claims" if "claims" in tables else "21_visualness")
                evidence[title] = Evidence.of(tables, self.params.protocol_of(name), lacks)
        return verdicts(evidence)
