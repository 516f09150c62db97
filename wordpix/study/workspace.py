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

from wordpix.cache.keys import Key, Keyed
from wordpix.cache.remembered import remembered_tables
from wordpix.cache.store import Cache
from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.fingerprint import code_digest, digest
from wordpix.models.base import FORMAT, Model
from wordpix.models.reloading import check_reloaded, restore_into, trial_of
from wordpix.reads import UNSEEN, Read, depend_on, observed
from wordpix.storage import read_arrays, write_arrays
from wordpix.study import STAGING
from wordpix.study.corpora import corpus_name, corpus_of, definition_of
from wordpix.study.digits import as_csv
from wordpix.study.parameters import Parameters, find_checkout, load_parameters
from wordpix.study.samples import Protocol, Sample, draw_samples, without_set_aside
from wordpix.study.variants import build_model, model_parts, variants_parts
from wordpix.vision.settings import RegionSettings


class Study(Keyed):
    """`overrides` replace values of params.yaml by dotted key, as in `{"models.nodes": 50}`.

    `publish` is for the pipeline. Anywhere else, nothing is written under results/.
    """

    def __init__(
        self, collection: str, publish: bool = False, overrides: Mapping[str, object] | None = None
    ) -> None:
        depend_on([UNSEEN])  # params.yaml can lead to any code and data
        checkout = find_checkout()
        self.root, self.cache = checkout or Path.cwd(), Cache(checkout)
        self._params = load_parameters(checkout, overrides)
        self.collection, self.definition = collection, definition_of(self._params, collection)
        for key in overrides or ():
            section, _, name = key.partition(".")
            if section in ("models", "protocol", "regions") and name in getattr(self.definition, section):
                own = f"collections.{collection}.{key}"
                warnings.warn(
                    f"{key} has no effect, as {collection} has its own: override {own}", stacklevel=2
                )
        self._entry = ""  # of the corpus that it holds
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
        return self._params

    @params.setter
    def params(self, params: Parameters) -> None:
        self._drop_corpus()
        self._params, self.definition = params, definition_of(params, self.collection)

    @property
    def protocol(self) -> Protocol:
        return self._params.protocol_of(self.collection)

    @cached_property
    def corpus(self) -> Corpus:
        regions = self._params.regions_of(self.collection)
        name = corpus_name(self.definition, regions, self.cache)
        corpus = self.cut(regions)
        self._entry = self.cache.entry(name)
        return corpus

    def cut(self, regions: RegionSettings) -> Corpus:
        """The collection with other regions or features. One that comes as blobs keeps its own."""
        if set(regions.own_functions) - set(self._params.regions_of(self.collection).own_functions):
            depend_on([UNSEEN])  # their code is not in this study's key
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
        if str(self.root) not in sys.path:  # a worker may have started elsewhere
            sys.path.append(str(self.root))
        return build_model(self._params, self.collection, method, sample.number if sample else 0, settings)

    def takes(self, method: str, setting: str) -> bool:
        return setting in self.new_model(method).settings_type.model_fields

    def able(self, methods: Iterable[str]) -> list[str]:
        """Those that can be fitted to this collection: some models refuse tokens."""
        return [name for name in methods if self.new_model(name).takes_tokens or not self.corpus.has_tokens]

    def model(self, sample: Sample, name: str, **settings: object) -> Model:
        """Fitted to the sample's training pictures."""
        return self.fit(self.new_model(name, sample, **settings), sample.train)

    def fit(self, model: Model, corpus: Corpus) -> Model:
        """A copy of `model`, fitted to `corpus` now or at some earlier time."""
        key, restored = Key(model_parts(model)), deepcopy(model)
        name, reads = _fit_name(key, corpus), set[Read]()

        def load(file: Path) -> Model:
            return restore_into(restored, *read_arrays(file, "model", FORMAT))

        def save(file: Path) -> None:
            write_arrays(file, "model", FORMAT, *fitted.state())

        if self.cache.read(self.cache.entry(name), load) is None:
            is_users = bool(key.owners) or not type(model).__module__.startswith("wordpix.")
            fitted, seen = observed(_fitted, model, corpus, is_users)
            if is_users:
                reads = seen | key.known_reads()
            # A fit that changes its class, or a global value, leaves something that its file does not hold.
            if not is_users or Key(model_parts(model)).digest == key.digest:
                self.cache.keep(name, [key], reads, save)
            if self.cache.read(self.cache.entry(name), load) is None:
                restored = fitted
        variant = (self._params.variants or {}).get(model.label or "")
        if variant and ":" in variant.model:
            paths = {path for path, _ in reads}.union(self.cache.read_paths(name))
            self.cache.watch(variant.model.partition(":")[0], paths)
        return restored

    def fit_entry(self, model: Model, corpus: Corpus) -> str:
        return self.cache.entry(_fit_name(Key(model_parts(model)), corpus))

    def each(self, function: Callable[..., object], *arguments: Iterable) -> pd.DataFrame:
        """`function` of every combination of `arguments`, in parallel and remembered, as one table.

        It returns a table, a dict for one row, a number, or a list of these. It runs again when its code,
        its arguments, a value that it uses or a file that it reads has changed. Seed what it draws.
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

    def key_parts(self, key: Key) -> object:
        params, name = self._params, self.collection
        entry = self.cache.entry(corpus_name(self.definition, params.regions_of(name), self.cache, key))
        if entry != self._entry or not self.cache.file(entry).exists():
            self._drop_corpus()  # it is not the one that the key names, and that a worker would find
        sections = params.model_dump(exclude={"run", "collections"})
        values = digest(name, entry, params.settings_of(name), sections, self.definition)
        return values, code_digest(__name__), variants_parts(params)

    def __getstate__(self) -> dict[str, Any]:
        """A worker that needs the pictures finds them in the cache."""
        return {name: value for name, value in vars(self).items() if name not in ("corpus", "samples")}

    def _drop_corpus(self) -> None:
        vars(self).pop("corpus", None)
        vars(self).pop("samples", None)

    def _save(self, name: str, text: str) -> None:
        if self.publish:
            Path(os.environ[STAGING], name).write_text(text, encoding="utf-8")


def _fit_name(model_key: Key, corpus: Corpus) -> str:
    return f"fits/{digest(model_key.digest, Key(corpus).digest)}"


def _fitted(model: Model, corpus: Corpus, checked: bool) -> Model:
    with threadpool_limits(1):  # as in a worker, so that sums round alike
        fitted = deepcopy(model).fit(corpus)
    if checked:
        check_reloaded(fitted, restore_into(deepcopy(model), *fitted.state()), trial_of(corpus))
    return fitted
