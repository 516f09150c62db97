"""Independent jobs on every core or on a Dask cluster."""

import os
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import joblib
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from wordpix.errors import InputError

Result = TypeVar("Result")
CLUSTER = "WORDPIX_DASK"
PATIENCE = 10  # seconds for a scheduler to answer, and to have a worker
_AS_THEY_END = "generator_unordered"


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
        try:
            # Not `yield from`, which would close `results` itself.
            for result in tqdm(results, label, len(jobs), mininterval=1) if label else results:  # noqa: UP028
                yield result
        finally:
            with warnings.catch_warnings(action="ignore"):  # joblib objects to a caller that stops early
                results.close()


def _numbered(number: int, function: Callable[..., Result], job: tuple) -> tuple[int, Result]:
    # One thread a job: the cores are not oversubscribed, and sums round alike wherever it runs.
    with threadpool_limits(1):
        return number, function(*job)


@contextmanager
def _workers(jobs: int) -> Iterator[joblib.Parallel]:
    address = os.environ.get(CLUSTER)
    if not address:
        watch = {"initializer": _end_with, "initargs": (os.getpid(),)}
        yield joblib.Parallel(-1 if jobs > 1 else 1, return_as=_AS_THEY_END, max_nbytes=None, **watch)
        return
    try:
        from distributed import Client

        client = Client(address, timeout=PATIENCE)
    except ImportError:
        raise InputError(f"{CLUSTER} is set, but Dask is missing: pip install '.[dask]'") from None
    except (OSError, ValueError):
        raise InputError(f"no Dask scheduler answers at {CLUSTER}={address}") from None
    with client, joblib.parallel_config("dask", wait_for_workers_timeout=PATIENCE):
        try:
            joblib.effective_n_jobs(-1)  # which wakes a cluster that scales on demand
        except TimeoutError:
            raise InputError(
                f"the Dask scheduler at {CLUSTER}={address} has no workers: "
                f"start some with `dask worker {address}`, or unset {CLUSTER}"
            ) from None
        yield joblib.Parallel(-1, return_as=_AS_THEY_END)


def _end_with(parent: int) -> None:
    """Workers would otherwise outlive a run that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix":  # on Windows a launcher may stand between the two
        threading.Thread(target=watch, daemon=True).start()
