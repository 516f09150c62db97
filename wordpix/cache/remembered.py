"""A reader's function, run over many arguments in parallel, with each table remembered."""

import json
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import cloudpickle
import numpy as np
import pandas as pd

from wordpix.cache.keys import Key
from wordpix.cache.store import Cache, read_value, write_value
from wordpix.errors import InputError
from wordpix.fingerprint import digest
from wordpix.jobs import finished_jobs
from wordpix.models.base import Model
from wordpix.models.registry import REGISTERED
from wordpix.reads import UNSEEN, Owner, Read, observed, reads_of


def remembered_tables(function: Callable[..., object], jobs: Sequence[tuple], cache: Cache) -> pd.DataFrame:
    # With the checkout's place, as a job may read that checkout's files.
    common = Key(function, REGISTERED, cache.root)
    arguments = {id(value): value for job in jobs for value in job}
    by_id = {place: Key(value) for place, value in arguments.items()}
    keys = [[common, *(by_id[id(value)] for value in job)] for job in jobs]
    names = [f"tables/{digest([key.digest for key in job])}" for job in keys]
    found = [cache.read(cache.entry(name), read_value) for name in names]
    missing = [i for i, columns in enumerate(found) if columns is None]
    for key in common, *by_id.values():
        if UNSEEN not in key.reads:
            _send_as_loaded(key.modules)
    owners = [set().union(*(key.owners for key in job)) for job in keys]
    work = [(function, jobs[i], dict(REGISTERED), owners[i]) for i in missing]
    for place, (columns, reads) in finished_jobs(_run, work, getattr(function, "__name__", "jobs")):
        i = missing[place]
        found[i] = columns
        reads = reads.union(*(key.known_reads() for key in keys[i]))
        cache.keep(names[i], keys[i], reads, partial(write_value, value=columns))
    return _joined([_from_columns(columns) for columns in found if columns is not None])


def _send_as_loaded(modules: set[str]) -> None:
    """A worker would import another version of a module that has been edited."""
    for name in modules & sys.modules.keys() - {"__main__"}:
        cloudpickle.register_pickle_by_value(sys.modules[name])


def _run(
    function: Callable[..., object], job: tuple, registered: dict[str, type[Model]], owners: set[Owner]
) -> tuple[list[list], set[Read]]:
    REGISTERED.update(registered)
    result, reads = observed(function, *job)
    columns = [[name, str(values.dtype), values.tolist()] for name, values in _as_table(result).items()]
    try:
        # Through JSON now, so that a table is the same whether it is new or remembered.
        return json.loads(json.dumps(columns, default=_plain)), reads | reads_of(owners)
    except TypeError as error:
        raise InputError(
            f"a function given to `each` returns numbers and text, or a table of them: {error}"
        ) from None


def _as_table(result: object) -> pd.DataFrame:
    if isinstance(result, pd.DataFrame):
        return result.reset_index(drop=not any(result.index.names))
    if isinstance(result, Mapping | pd.Series):
        return pd.DataFrame([dict(result)])
    if isinstance(result, list | tuple):
        return _joined([_as_table(item) for item in result])
    return pd.DataFrame({"value": [result]})


def _joined(tables: list[pd.DataFrame]) -> pd.DataFrame:
    tables = [table for table in tables if len(table)] or tables
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def _from_columns(columns: list[list]) -> pd.DataFrame:
    named = {
        tuple(n) if isinstance(n, list) else n: pd.Series(values, dtype=kind) for n, kind, values in columns
    }
    return pd.DataFrame(named)


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if value is pd.NA:
        return None
    raise TypeError(f"it returned a {type(value).__name__}")
