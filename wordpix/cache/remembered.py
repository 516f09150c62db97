"""A reader's function, run over many arguments in parallel, with each table remembered."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wordpix.cache.keys import Keyed, key_of
from wordpix.cache.store import Cache
from wordpix.errors import InputError
from wordpix.jobs import finished_jobs
from wordpix.models.base import Model
from wordpix.models.registry import REGISTERED
from wordpix.storage import whole_file

UNANSWERABLE = "what params.yaml and the collections hold now"  # a job that asks this is not remembered
_asked: ContextVar[set[str] | None] = ContextVar("asked", default=None)


class Answering(Keyed):
    """Its key leaves out what a function may or may not ask of it. Each job's questions are noted instead,
    and its table stands for as long as their answers do."""

    def answer_key(self, question: str) -> str:
        raise NotImplementedError


def note(question: str) -> None:
    if (asked := _asked.get()) is not None:
        asked.add(question)


def remembered_tables(function: Callable[..., object], jobs: Sequence[tuple], cache: Cache) -> pd.DataFrame:
    met: list[Keyed] = []
    code = key_of(function, REGISTERED, met=met)
    arguments = {id(value): value for job in jobs for value in job}
    keys = {place: key_of(value, met=met) for place, value in arguments.items()}
    entries = [f"tables/{key_of(code, [keys[id(value)] for value in job])}.json" for job in jobs]
    answered: dict[str, str] = {}

    def answers(questions: Sequence[str]) -> dict[str, str]:
        for question in set(questions) - answered.keys():
            answered[question] = key_of(
                sorted({s.answer_key(question) for s in met if isinstance(s, Answering)})
            )
        return {question: answered[question] for question in questions}

    def load(file: Path) -> dict[str, Any] | None:
        stored = json.loads(file.read_bytes())
        return stored if stored["answers"] == answers(list(stored["answers"])) else None

    found = [cache.read(entry, load) for entry in entries]
    missing = [i for i, stored in enumerate(found) if stored is None]
    work = [(function, jobs[i], dict(REGISTERED)) for i in missing]
    for place, (columns, questions) in finished_jobs(_run, work, getattr(function, "__name__", "jobs")):
        found[missing[place]] = stored = {"format": 1, "answers": answers(questions), "columns": columns}
        if UNANSWERABLE not in questions:
            with whole_file(cache.file(entries[missing[place]])) as draft:
                draft.write_text(json.dumps(stored), encoding="utf-8")
    for question in answered:  # to a function that called `each` in its turn
        note(question)
    return _joined([_from_columns(stored["columns"]) for stored in found if stored])


def _run(
    function: Callable[..., object], job: tuple, registered: dict[str, type[Model]]
) -> tuple[list[list], list[str]]:
    REGISTERED.update(registered)
    token = _asked.set(asked := set[str]())
    try:
        table = _as_table(function(*job))
    finally:
        _asked.reset(token)
    columns = [[name, str(values.dtype), values.tolist()] for name, values in table.items()]
    try:
        # Through JSON now, so that a table is the same whether it is new or remembered.
        return json.loads(json.dumps(columns, default=_plain)), sorted(asked)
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
