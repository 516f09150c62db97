"""Notebook stages run side by side, and then recorded in dvc.lock.

`dvc repro` takes them one at a time: it starts workers and rewrites dvc.lock for each, while cores idle.
"""

import os
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

from joblib import cpu_count

from wordpix.errors import InputError

_LONGEST_FIRST = ("09", "11", "13", "04", "14", "08", "10", "12", "17", "03", "06", "07")


def command_of(stage: Any) -> str:
    """What a collection's stage asks of `wordpix.pipeline`: a notebook's name, or a step's."""
    return shlex.split(stage.cmd)[-2]


def is_notebook(stage: Any) -> bool:
    return stage.cmd.startswith("python -m wordpix.pipeline ") and command_of(stage)[0].isdigit()


def run_together(root: Path, stages: list[Any], at_once: int) -> Iterator[Any]:
    """Each stage as it ends. The cores are shared out, so on few of them no notebook starts workers."""
    running = min(at_once, cpu_count(), len(stages)) or 1
    variables = os.environ | dict.fromkeys(
        ("LOKY_MAX_CPU_COUNT", "OMP_NUM_THREADS"), str(cpu_count() // running)
    )

    def run(stage: Any) -> Any:
        start, arguments = time.monotonic(), shlex.split(stage.cmd)[1:]
        name = " ".join(arguments[-2:])
        done = subprocess.run(
            [sys.executable, *arguments], cwd=root, env=variables, stderr=subprocess.PIPE, text=True
        )
        if done.returncode:
            raise InputError(f"{name} failed, and its results are as they were:\n{done.stderr}")
        print(f"{done.stderr}{name:36}{time.monotonic() - start:5.0f} s", flush=True)
        return stage

    def place(stage: Any) -> int:
        number = command_of(stage)[:2]
        return [*_LONGEST_FIRST, number].index(number)

    print(f"Running {len(stages)} notebooks, {running} at a time", flush=True)
    pool = ThreadPoolExecutor(running)
    try:
        for future in as_completed([pool.submit(run, stage) for stage in sorted(stages, key=place)]):
            yield future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def record(stages: list[Any]) -> None:
    """As `dvc repro` would have, had it run them."""
    for stage in stages:
        stage.save(run_cache=False)
        stage.commit()
    if stages:
        stages[0].dvcfile.dump_stages(stages, update_pipeline=False)
