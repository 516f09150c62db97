"""The stages that write under data/: copies from the cache, for DVC to version and share."""

import shutil
from pathlib import Path

import pandas as pd

from wordpix.errors import InputError
from wordpix.jobs import run_jobs
from wordpix.study.corpora import corpus_entry
from wordpix.study.samples import Sample
from wordpix.study.workspace import Study

# For `Study.made_by`: by stage, its folder, and the result that each of its files repeats.
COPIES = {
    "sweep": ("sweep", {"scores.csv": "iterations.csv"}),
    "concepts": ("information", {"samples.csv": "information_samples.csv"}),
    "ranking": (
        "visualness",
        {"ranking.csv": "visualness.csv", "pruning.csv": "pruning.csv"}
        | {f"{name}.csv": f"visualness_{name}.csv" for name in ("null", "chosen", "colours")},
    ),
    "benchmark": ("benchmark", {"benchmark.csv": "benchmark.csv", "reliability.csv": "reliability.csv"}),
    "questions": ("questions", {"questions.csv": "questions.csv"}),
    "search": ("search", {"search.json": "search.csv"}),
}


def run_stage(name: str, study: Study) -> None:
    if name in COPIES:
        _copy_results(study, *COPIES[name])
    elif name == "fit":
        _share_fits(study)
    elif name in ("corpus", "context"):
        _share_corpus(study, name)
    else:
        raise InputError(f"no stage or notebook is called {name!r}")


def _share_corpus(study: Study, name: str) -> None:
    regions_of = study.params.regions_of if name == "corpus" else study.params.context_regions_of
    regions = regions_of(study.collection)
    print(study.cut(regions), flush=True)
    study.cache.share(
        {"corpus.npz": corpus_entry(study.definition, regions, study.cache)}, _output(study, name)
    )


def _share_fits(study: Study) -> None:
    print(*study.samples, sep="\n", flush=True)
    entries = {
        (sample.number, name): study.fit_entry(study.new_model(name, sample), sample.train)
        for name in study.params.fit.models
        for sample in study.samples
    }
    missing = [
        (study, study.samples[n], name)
        for (n, name), e in entries.items()
        if not study.cache.read(e, Path.stat)
    ]
    names = ", ".join(dict.fromkeys(name for *_, name in missing))
    print(
        f"Fitting {len(missing)} of {len(entries)}: {names}" if missing else "Every fit is in the cache",
        flush=True,
    )
    run_jobs(_fit, missing, f"fitting {study.collection}")
    files = {f"{name.replace('/', '_')}.{number}.npz": e for (number, name), e in entries.items()}
    study.cache.share(files, _output(study, "fit"))


def _fit(study: Study, sample: Sample, name: str) -> None:
    study.model(sample, name)


def _copy_results(study: Study, step: str, files: dict[str, str]) -> None:
    (folder := _output(study, step)).mkdir(parents=True, exist_ok=True)
    for name, result in files.items():
        source = study.root / "results" / study.collection / result
        if name.endswith(".json"):
            pd.read_csv(source).to_json(folder / name, orient="records")
        else:
            shutil.copyfile(source, folder / name)


def _output(study: Study, step: str) -> Path:
    return study.root / "data" / study.collection / step
