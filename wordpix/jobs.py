"""Independent jobs on every core or on a Dask cluster."""

import os
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from typing import TypeVar

import joblib
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from wordpix.errors import InputError

Result = TypeVar("Result")
CLUSTER = "WORDPIX_DASK"
PATIENCE = 10  # seconds for a scheduler to answer, and to have a worker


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
    calls = [partial(_numbered, i, function, job) for i, job in enumerate(jobs)]
    address = os.environ.get(CLUSTER)
    with closing(_on_cluster(calls, address) if address else _on_cores(calls)) as results:
        yield from tqdm(results, label, len(jobs), mininterval=1) if label else results


def _numbered(number: int, function: Callable[..., Result], job: tuple) -> tuple[int, Result]:
    # One thread a job: the cores are not oversubscribed, and sums round alike wherever it runs.
    with threadpool_limits(1):
        return number, function(*job)


def _on_cores(calls: Sequence[Callable[[], Result]]) -> Generator[Result, None, None]:
    watch = {"initializer": _end_with, "initargs": (os.getpid(),)}
    cores = -1 if len(calls) > 1 else 1
    parallel = joblib.Parallel(cores, return_as="generator_unordered", max_nbytes=None, **watch)
    results = parallel(joblib.delayed(call)() for call in calls)
    try:
        # Not `yield from`, which would close `results` itself.
        for result in results:  # noqa: UP028
            yield result
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib objects to a caller that stops early
            results.close()


def _on_cluster(calls: Sequence[Callable[[], Result]], address: str) -> Generator[Result, None, None]:
    """Not by joblib, which hands a job's data to one worker, and waits for ever if they are lost."""
    try:
        from distributed import Client, as_completed

        client = Client(address, timeout=PATIENCE)
    except ImportError:
        raise InputError(f"{CLUSTER} is set, but Dask is missing: pip install '.[dask]'") from None
    except (OSError, ValueError):
        raise InputError(f"no Dask scheduler answers at {CLUSTER}={address}") from None
    with client:
        waiting, running = iter(calls), as_completed()

        def submit(count: int) -> None:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                running.update([client.submit(call, pure=False) for call in islice(waiting, count)])

        submit(1)  # which wakes a cluster that scales on demand
        try:
            client.wait_for_workers(1, PATIENCE)
        except TimeoutError:
            raise InputError(
                f"the Dask scheduler at {CLUSTER}={address} has no workers: "
                f"start some with `dask worker {address}`, or unset {CLUSTER}"
            ) from None
        while not running.is_empty():
            # The scheduler holds each job's data until it ends, so only two a thread are sent.
            submit(max(0, 2 * sum(client.nthreads().values()) - running.count()))
            result = next(running).result()
            submit(1)
            yield result


def _end_with(parent: int) -> None:
    """Workers would otherwise outlive a run that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix":  # on Windows a launcher may stand between the two
        threading.Thread(target=watch, daemon=True).start()
