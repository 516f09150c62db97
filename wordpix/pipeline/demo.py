"""`make demo`: every stage of dvc.yaml on the synthetic scenes, recorded in dvc.lock at the end.

`dvc repro` would take them one at a time, and start workers and rewrite dvc.lock for each.
"""

import os
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from joblib import cpu_count

from wordpix.errors import InputError
from wordpix.fingerprint import files_digest
from wordpix.pipeline.headline import headline
from wordpix.pipeline.plan import open_pipeline, stages_of
from wordpix.pipeline.sources import write_sources
from wordpix.pipeline.stages import COPIES, run_stage
from wordpix.study.parameters import Parameters
from wordpix.study.workspace import Study

DEMO = "scenes"
_LONGEST_FIRST = ("09", "13", "04", "14", "11", "08", "10", "12", "17", "03", "06", "07")


def demo(root: Path, params: Parameters) -> None:
    from dvc.repo import lock_repo

    results = root / "results" / DEMO
    before = _digests(root, results)
    with open_pipeline(root) as repo, lock_repo(repo):
        if not (stages := stages_of(repo, [DEMO])):
            raise InputError(f"params.yaml must list {DEMO} under run: for `make demo`")
        names = [shlex.split(stage.cmd)[-2] for stage in stages]
        study = Study(DEMO)
        write_sources(root, params)
        for name in (name for name in ("corpus", "context", "fit") if name in names):
            run_stage(name, study)
        _publish(root, [name for name in names if name[0].isdigit()])
        for copy in filter(COPIES.__contains__, names):
            run_stage(copy, study)
        stages += [stage for stage in repo.index.stages if stage.addressing == "sources"]
        for stage in stages:
            stage.save(run_cache=False)
            stage.commit()
        stages[0].dvcfile.dump_stages(stages, update_pipeline=False)
    after = _digests(root, results)
    changed = [name for name in after if before.get(name) != after[name]]
    if DEMO in params.run.annotation:
        print(headline(study))
    print(f"\nChanged: {', '.join(changed) or 'nothing'}.")
    if changed:
        print(f"All but dvc.lock are in results/{DEMO}. `git restore results dvc.lock` puts them back.")
    print(
        "\nNext, `make lab`. Its start page lists every notebook, such as:\n"
        "  notebooks/00_overview.ipynb     what was found on real photographs\n"
        "  notebooks/02_models.ipynb       how keywords alone can name a region\n"
        "  notebooks/15_your_model.ipynb   a model of your own, beside the paper's"
    )


def _publish(root: Path, notebooks: list[str]) -> None:
    """A notebook a core, which spares each the start of its own workers."""
    running = min(cpu_count(), len(notebooks)) or 1
    share = str(cpu_count() // running)
    variables = os.environ | dict.fromkeys(("LOKY_MAX_CPU_COUNT", "OMP_NUM_THREADS"), share)

    def publish(name: str) -> None:
        start = time.monotonic()
        command = [sys.executable, "-m", "wordpix.pipeline", name, DEMO]
        run = subprocess.run(command, cwd=root, env=variables, stderr=subprocess.PIPE, text=True)
        if run.returncode:
            raise InputError(f"{name} failed, and its results are as they were:\n{run.stderr}")
        print(f"{run.stderr}{name:20}{time.monotonic() - start:4.0f} s", flush=True)

    print(f"Running {len(notebooks)} notebooks", flush=True)
    order = sorted(notebooks, key=lambda name: [*_LONGEST_FIRST, name[:2]].index(name[:2]))
    with ThreadPoolExecutor(running) as pool:
        list(pool.map(publish, order))


def _digests(root: Path, results: Path) -> dict[str, str]:
    return {file.name: files_digest([file]) for file in [*sorted(results.glob("*")), root / "dvc.lock"]}
