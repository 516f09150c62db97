"""The stages that write under data/: copies from the cache, for DVC to version and share."""

from pathlib import Path

from wordpix.cache.store import Cache
from wordpix.jobs import run_jobs
from wordpix.study.corpora import corpus_entry
from wordpix.study.samples import Sample
from wordpix.study.workspace import Study
from wordpix.vision.settings import RegionSettings


def share_corpus(root: Path, collection: str) -> None:
    study = Study(collection)
    _share_corpus(study, "corpus", study.params.regions_of(collection))


def share_context(root: Path, collection: str) -> None:
    study = Study(collection)
    _share_corpus(study, "context", study.params.context_regions_of(collection))


def forget(root: Path) -> None:
    cache = Cache(root)
    cache.forget()
    print(f"Emptied {cache.folder}")


def _share_corpus(study: Study, name: str, regions: RegionSettings) -> None:
    print(study.cut(regions), flush=True)
    study.cache.share(
        {"corpus.npz": corpus_entry(study.definition, regions, study.cache)}, _output(study, name)
    )


def share_fits(root: Path, collection: str) -> None:
    study = Study(collection)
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


def _output(study: Study, step: str) -> Path:
    return study.root / "data" / study.collection / step
