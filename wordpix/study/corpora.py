"""A collection's corpus: found in the cache, or read and cut now."""

from collections.abc import Mapping

from wordpix.cache.remembered import UNANSWERABLE, note
from wordpix.cache.store import Cache
from wordpix.collections.definition import Definition
from wordpix.collections.reading import own_files, read_collection, reading_code
from wordpix.collections.sources import find, locate
from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.fingerprint import digest
from wordpix.study.parameters import Parameters, find_checkout, load_parameters
from wordpix.vision.settings import RegionSettings


def load_collection(name: str, overrides: Mapping[str, object] | None = None) -> Corpus:
    """A collection of the nearest params.yaml or, where there is none, a built-in one."""
    note(UNANSWERABLE)
    params = load_parameters(overrides=overrides)
    return corpus_of(definition_of(params, name), params.regions_of(name), Cache(find_checkout()), name)


def definition_of(params: Parameters, collection: str) -> Definition:
    if collection not in params.collections:
        raise InputError(f"no collection is called {collection!r}; there are {', '.join(params.collections)}")
    return params.collections[collection]


def corpus_of(definition: Definition, regions: RegionSettings, cache: Cache, label: str) -> Corpus:
    corpus = cache.read(corpus_entry(definition, regions, cache), Corpus.load)
    if corpus is None:
        corpus = read_collection(definition, regions, cache.folder / "pictures", f"cutting {label}")
        corpus.save(cache.file(corpus_entry(definition, regions, cache)))
    return corpus


def corpus_entry(definition: Definition, regions: RegionSettings, cache: Cache) -> str:
    """Its key has two halves: the settings and code, and the contents of the files."""
    recipe, files = f"corpora/{corpus_recipe(definition, regions)}", own_files(definition)
    if definition.record.source and not definition.path:
        # Without the published files, a colleague's corpus from `dvc pull` will do.
        if not find(definition.reader) and (pulled := cache.shared(f"{recipe}-*")):
            return min(pulled)
        files = list(dict.fromkeys([locate(definition.reader), *files]))
    return f"{recipe}-{cache.digest_of(files)}.npz"


def corpus_recipe(definition: Definition, regions: RegionSettings) -> str:
    reading = definition.model_dump(exclude={"regions", "models", "protocol", "max_samples"})
    cutting = regions.model_dump() if definition.record.has_pictures else None
    return digest(reading, cutting, reading_code(definition, regions))
