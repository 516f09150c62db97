"""The stages that write under data/: copies from the cache, for DVC to version and share."""

from pathlib import Path

from wordpix.cache.store import Cache
from wordpix.jobs import run_jobs
from wordpix.storage import is_intact
from wordpix.study.corpora import corpus_name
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
    entry = study.cache.entry(corpus_name(study.definition, regions, study.cache))
    study.cache.share({"corpus.npz": entry}, _output(study, name))


def share_fits(root: Path, collection: str) -> None:
    study = Study(collection)
    print(*study.samples, sep="\n", flush=True)
    models = study.able(study.params.fit.models)
    jobs = [(study, sample, name) for name in models for sample in study.samples]
    missing = [job for job in jobs if not study.cache.read(_entry(*job), is_intact)]
    names = ", ".join(dict.fromkeys(name for *_, name in missing))
    print(
        f"Fitting {len(missing)} of {len(jobs)}: {names}" if missing else "Every fit is in the cache",
        flush=True,
    )
    run_jobs(_fit, missing, f"fitting {study.collection}")
    files = {f"{name.replace('/', '_')}.{s.number}.npz": _entry(study, s, name) for _, s, name in jobs}
    study.cache.share(files, _output(study, "fit"))


def _entry(study: Study, sample: Sample, name: str) -> str:
    return study.fit_entry(study.new_model(name, sample), sample.train)


def _fit(study: Study, sample: Sample, name: str) -> None:
    study.model(sample, name)


def _output(study: Study, step: str) -> Path:
    return study.root / "data" / study.collection / step
