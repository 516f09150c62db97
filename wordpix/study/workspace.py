"""One collection's study. Ask for a corpus, a fit or a table, and it is found in the cache or computed."""

import json
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from wordpix.cache.keys import key_of
from wordpix.cache.remembered import UNANSWERABLE, Answering, note, remembered_tables
from wordpix.cache.store import Cache
from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.fingerprint import code_digest, digest
from wordpix.models.base import FORMAT, Model
from wordpix.models.registry import restore_into
from wordpix.storage import read_arrays
from wordpix.study import STAGING
from wordpix.study.corpora import corpus_entry, corpus_of, definition_of
from wordpix.study.digits import as_csv
from wordpix.study.parameters import Parameters, find_checkout, load_parameters
from wordpix.study.samples import Protocol, Sample, draw_samples, without_set_aside
from wordpix.study.variants import build_model, model_key
from wordpix.vision.settings import RegionSettings


class Study(Answering):
    """`overrides` replace values of params.yaml by dotted key, as in `{"models.nodes": 50}`.

    `publish` is for the pipeline. Anywhere else, nothing is written under results/.
    """

    def __init__(
        self, collection: str, publish: bool = False, overrides: Mapping[str, object] | None = None
    ) -> None:
        note(UNANSWERABLE)
        checkout = find_checkout()
        self.root, self.cache = checkout or Path.cwd(), Cache(checkout)
        self._params = load_parameters(checkout, overrides)
        self.collection, self.definition = collection, definition_of(self._params, collection)
        self.title = self._params.title(collection)
        self.publish = publish and STAGING in os.environ
        if publish and not self.publish:
            warnings.warn(
                "only the pipeline publishes: `dvc repro` writes results/, and this does not", stacklevel=2
            )

    def __repr__(self) -> str:
        return f"<Study of {self.title}>"

    @property
    def params(self) -> Parameters:
        """As they were when this object was made."""
        note("params")
        return self._params

    @params.setter
    def params(self, params: Parameters) -> None:
        vars(self).pop("corpus", None), vars(self).pop("samples", None)
        self._params, self.definition = params, definition_of(params, self.collection)

    @property
    def protocol(self) -> Protocol:
        return self._params.protocol_of(self.collection)

    @cached_property
    def corpus(self) -> Corpus:
        return self.cut(self._params.regions_of(self.collection))

    def cut(self, regions: RegionSettings) -> Corpus:
        """The collection with other regions or features. One that comes as blobs keeps its own."""
        return corpus_of(self.definition, regions, self.cache, self.collection)

    @cached_property
    def samples(self) -> list[Sample]:
        return self.samples_of(self.corpus)

    def samples_of(self, corpus: Corpus) -> list[Sample]:
        """The same pictures fall in the same splits, whatever regions `corpus` has."""
        samples = draw_samples(corpus, self.protocol)
        if self.definition.record.tuned_on:
            samples = without_set_aside(samples, corpus)
        level = self._params.annotation.ns_level
        return samples if level is None else [replace(sample, level=level) for sample in samples]

    def new_model(self, method: str, sample: Sample | None = None, **settings: object) -> Model:
        """An unfitted model, variant or method, with the study's sizes and the seed for `sample`."""
        note(f"model {method}")
        if str(self.root) not in sys.path:  # a worker may have started elsewhere
            sys.path.append(str(self.root))
        return build_model(self._params, self.collection, method, sample.number if sample else 0, settings)

    def takes(self, method: str, setting: str) -> bool:
        return setting in self.new_model(method).settings_type.model_fields

    def model(self, sample: Sample, name: str, **settings: object) -> Model:
        """Fitted to the sample's training pictures."""
        return self.fit(self.new_model(name, sample, **settings), sample.train)

    def fit(self, model: Model, corpus: Corpus) -> Model:
        """A copy of `model`, fitted to `corpus` now or at some earlier time."""
        entry, fitted = self.fit_entry(model, corpus), deepcopy(model)

        def load(file: Path) -> bool:
            restore_into(fitted, *read_arrays(file, "model", FORMAT))
            return True

        if not self.cache.read(entry, load):
            with threadpool_limits(1):  # as in a worker, so that sums round alike
                deepcopy(model).fit(corpus).save(self.cache.file(entry))
            load(self.cache.file(entry))
        return fitted

    def fit_entry(self, model: Model, corpus: Corpus) -> str:
        return f"fits/{key_of(model_key(model), corpus)}.npz"

    def each(self, function: Callable[..., object], *arguments: Iterable) -> pd.DataFrame:
        """`function` of every combination of `arguments`, in parallel and remembered, as one table.

        It returns a table, a dict for one row, a number, or a list of these. It runs again when its code,
        its arguments or a value that it uses has changed, so it must not read files or draw unseeded numbers.
        """
        if any(isinstance(values, str) or not isinstance(values, Iterable) for values in arguments):
            raise InputError("`each` takes a list of values for each argument, even a list of one")
        return remembered_tables(function, list(product(*arguments)), self.cache)

    def forget(self) -> None:
        """Empty the cache, for every collection. Results stay."""
        self.cache.forget()

    def save_table(self, table: pd.DataFrame, name: str) -> None:
        """In the pipeline, as results/<collection>/<name>."""
        self._save(name, as_csv(table))

    def save_metrics(self, metrics: dict[str, float], name: str = "metrics.json") -> None:
        # Under the collection's name, or DVC would tell equal keys apart by their files' whole paths.
        self._save(name, json.dumps({self.collection: metrics}, indent=2) + "\n")

    def key(self) -> str:
        params, name = self._params, self.collection
        regions = params.regions_of(name)
        data = corpus_entry(self.definition, regions, self.cache), self.definition, regions
        return digest(name, data, params.protocol_of(name), params.annotation.ns_level, code_digest(__name__))

    def answer_key(self, question: str) -> str:
        if question == "params":
            return digest(self._params)
        try:
            return model_key(model := self.new_model(question.removeprefix("model "))) + str(model.rule)
        except InputError:
            return "no such model"

    def __getstate__(self) -> dict[str, Any]:
        """A worker that needs the pictures finds them in the cache."""
        return {name: value for name, value in vars(self).items() if name not in ("corpus", "samples")}

    def _save(self, name: str, text: str) -> None:
        if self.publish:
            Path(os.environ[STAGING], name).write_text(text, encoding="utf-8")
