"""`make demo`: every stage of dvc.yaml on the synthetic scenes."""

from pathlib import Path

from joblib import cpu_count

from wordpix.errors import InputError
from wordpix.fingerprint import files_digest
from wordpix.pipeline.plan import open_pipeline, stages_of
from wordpix.pipeline.sources import write_sources
from wordpix.pipeline.stages import COPIES, run_stage
from wordpix.pipeline.together import command_of, is_notebook, record, run_together
from wordpix.report.headline import headline
from wordpix.study.parameters import Parameters
from wordpix.study.workspace import Study

DEMO = "scenes"


def demo(root: Path, params: Parameters) -> None:
    from dvc.repo import lock_repo

    results = root / "results" / DEMO
    before = _digests(root, results)
    with open_pipeline(root) as repo, lock_repo(repo):
        if not (stages := stages_of(repo, [DEMO])):
            raise InputError(f"params.yaml must list {DEMO} under run: for `make demo`")
        names = list(map(command_of, stages))
        study = Study(DEMO)
        write_sources(root, params)
        for name in (name for name in ("corpus", "context", "fit") if name in names):
            run_stage(name, study)
        list(run_together(root, list(filter(is_notebook, stages)), cpu_count()))
        for copy in filter(COPIES.__contains__, names):
            run_stage(copy, study)
        record(stages + [stage for stage in repo.index.stages if stage.addressing == "sources"])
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
        "  notebooks/11_models.ipynb       how keywords alone can name a region\n"
        "  notebooks/50_your_model.ipynb   a model of your own, beside the paper's"
    )


def _digests(root: Path, results: Path) -> dict[str, str]:
    return {file.name: files_digest([file]) for file in [*sorted(results.glob("*")), root / "dvc.lock"]}
