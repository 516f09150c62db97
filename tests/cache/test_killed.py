"""A run that is killed leaves no workers, drafts or scratch folders."""

import os
import signal
import subprocess
import sys
import time

import pytest

from wordpix.storage import scratch_folder, whole_file

RUN = """
import os, sys, time
from pathlib import Path
from wordpix.jobs import run_jobs
from wordpix.storage import scratch_folder, whole_file
with scratch_folder(Path()) as scratch, whole_file("result") as draft:
    (scratch / "part").touch()
    draft.touch()
    run_jobs(lambda: (print(os.getpid(), flush=True), time.sleep(60)), [(), ()])
"""


def test_workers_and_scratch_go_at_once_and_drafts_with_the_next_run(tmp_path):
    (tmp_path / ".mine").mkdir()
    environment = {name: value for name, value in os.environ.items() if name != "LOKY_MAX_CPU_COUNT"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", RUN], cwd=tmp_path, env=environment, **pipes) as run:
        assert run.stdout.readline()
        with scratch_folder(tmp_path):
            assert len(list(tmp_path.iterdir())) == 4  # those of a living run stay
        run.kill()
        run.communicate(timeout=30)  # the pipes close when the last process that it started has ended
    assert [path.is_dir() for path in sorted(tmp_path.iterdir())] == [True, False]
    with whole_file(tmp_path / "result") as draft:
        draft.touch()
    assert sorted(path.name for path in tmp_path.iterdir()) == [".mine", "result"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_example_leaves_its_folder_empty(tmp_path, number):
    command = [sys.executable, "-m", "wordpix.archive.cli", "example", tmp_path, "--pictures", "2000"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as run:
        while run.poll() is None and not any(tmp_path.iterdir()):
            time.sleep(0.02)
        os.killpg(run.pid, number)
        assert run.communicate(timeout=30)[1] == b""
    assert run.returncode in (-number, 128 + number) and not any(tmp_path.iterdir())
