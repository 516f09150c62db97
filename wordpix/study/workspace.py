"""One collection's place in the study: its parameters, its data and its results."""

import json
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.models.base import Model
from wordpix.models.registry import load_model
from wordpix.study.parameters import find_root, load_parameters
from wordpix.study.samples import Sample, draw_samples

if TYPE_CHECKING:
    import pandas as pd


class Study:
    """Results are written only when `publish` is true, as it is in the pipeline."""

    def __init__(self, collection: str, publish: bool = False) -> None:
        self.root = find_root()
        self.params = load_parameters(self.root)
        if collection not in self.params.collections:
            raise InputError(f"params.yaml defines no collection {collection!r}")
        self.collection = collection
        self.publish = publish
        self.definition = self.params.collections[collection]
        self.title = self.params.title(collection)

    def __repr__(self) -> str:
        return f"<Study of {self.title}>"

    def output(self, step: str) -> Path:
        """The folder that `step` writes."""
        folder = self.root / "data" / self.collection / step
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def made_by(self, step: str, name: str) -> Path:
        """A file that `step` wrote, or an error that gives the command."""
        file = Path("data", self.collection, step, name)
        if not (self.root / file).exists():
            command = "make demo" if self.collection == "scenes" else "make study"
            raise InputError(f"{file} is missing: `{command}` makes it, or `dvc repro {file.parent}`")
        return self.root / file

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus.load(self.made_by("corpus", "corpus.npz"))

    @cached_property
    def samples(self) -> list[Sample]:
        return self.samples_of(self.corpus)

    def samples_of(self, corpus: Corpus) -> list[Sample]:
        """The same pictures fall in the same splits, whatever regions `corpus` has."""
        count = min(self.params.protocol.samples, self.definition.max_samples or self.params.protocol.samples)
        return draw_samples(corpus, self.params.protocol.model_copy(update={"samples": count}))

    def model(self, sample: Sample, name: str) -> Model:
        return load_model(self.made_by("fit", f"{name}.{sample.number}.npz"))

    def save_table(self, table: "pd.DataFrame", name: str) -> None:
        self._save(name, table.to_csv(index=False, float_format="%.6g", lineterminator="\n"))

    def save_metrics(self, metrics: dict[str, Any], name: str = "metrics.json") -> None:
        # Under the collection's name, or DVC would tell equal keys apart by their files' whole paths.
        self._save(name, json.dumps({self.collection: metrics}, indent=2) + "\n")

    def _save(self, name: str, text: str) -> None:
        if self.publish:
            file = self.root / "results" / self.collection / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
