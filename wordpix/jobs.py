"""Independent jobs on every core or on a Dask cluster, resumable after an interruption."""

import hashlib
import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import joblib
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from wordpix.errors import InputError
from wordpix.storage import whole_file

Result = TypeVar("Result")
CHECKPOINTS = "WORDPIX_CHECKPOINTS"
CLUSTER = "WORDPIX_DASK"


def run_jobs(
    function: Callable[..., Result], jobs: Sequence[tuple], label: str | None = None
) -> list[Result]:
    """`[function(*job) for job in jobs]` in parallel, with a progress bar if it has a `label`.

    In a pipeline stage, each result is kept under a digest of the job and of the package's code.
    So a job's arguments must hold all that it reads, or a stamp of it.
    """
    folder = os.environ.get(CHECKPOINTS)
    files = _checkpoint_files(Path(folder), function, jobs) if folder else []
    results = {i: pickle.loads(file.read_bytes()) for i, file in enumerate(files) if file.exists()}
    waiting = [joblib.delayed(_numbered)(i, function, job) for i, job in enumerate(jobs) if i not in results]
    progress = tqdm(desc=label, total=len(jobs), initial=len(results), disable=label is None, mininterval=1)
    with progress, _workers(len(waiting)) as parallel:
        for i, result in parallel(waiting):
            results[i] = result
            if files:
                with whole_file(files[i]) as draft:
                    draft.write_bytes(pickle.dumps(result))
            progress.update()
    return [results[i] for i in range(len(jobs))]


def code_digest(subpackage: str = "") -> str:
    """Changes whenever the code of the package, or of one part of it, does."""
    sources = sorted((Path(__file__).parent / subpackage).rglob("*.py"))
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()


def _checkpoint_files(folder: Path, function: Callable[..., Any], jobs: Sequence[tuple]) -> list[Path]:
    code = code_digest()
    # Many jobs share one corpus, which is digested once.
    shared = {id(argument): argument for job in jobs for argument in job}
    digests = {key: joblib.hash(argument) for key, argument in shared.items()}
    name = f"{function.__module__}.{function.__qualname__}"
    return [folder / joblib.hash((code, name, [digests[id(a)] for a in job])) for job in jobs]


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
