"""Independent jobs on every core or on a Dask cluster."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import joblib
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from wordpix.errors import InputError

Result = TypeVar("Result")
CLUSTER = "WORDPIX_DASK"


def run_jobs(
    function: Callable[..., Result], jobs: Sequence[tuple], label: str | None = None
) -> list[Result]:
    """`[function(*job) for job in jobs]` in parallel, with a progress bar if it has a `label`."""
    results = dict(finished_jobs(function, jobs, label))
    return [results[i] for i in range(len(jobs))]


def finished_jobs(
    function: Callable[..., Result], jobs: Sequence[tuple], label: str | None = None
) -> Iterator[tuple[int, Result]]:
    """Each job's position and result as soon as it ends, so that the caller can keep it."""
    if not jobs:
        return
    with _workers(len(jobs)) as parallel:
        results = parallel(joblib.delayed(_numbered)(i, function, job) for i, job in enumerate(jobs))
        yield from tqdm(results, label, len(jobs), mininterval=1) if label else results


def _numbered(number: int, function: Callable[..., Result], job: tuple) -> tuple[int, Result]:
    # One thread a job: the cores are not oversubscribed, and sums round alike wherever it runs.
    with threadpool_limits(1):
        return number, function(*job)


@contextmanager
def _workers(jobs: int) -> Iterator[joblib.Parallel]:
    address = os.environ.get(CLUSTER)
    if not address:
        yield joblib.Parallel(-1 if jobs > 1 else 1, return_as="generator_unordered", max_nbytes=None)
        return
    try:
        from distributed import Client

        client = Client(address, timeout=10)
    except ImportError:
        raise InputError(f"{CLUSTER} is set, but Dask is missing: pip install '.[dask]'") from None
    except (OSError, ValueError):
        raise InputError(f"no Dask scheduler answers at {CLUSTER}={address}") from None
    with client, joblib.parallel_config("dask"):
        yield joblib.Parallel(-1, return_as="generator_unordered")
