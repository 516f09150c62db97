"""A collection's corpus: found in the cache, or read and cut now."""

from collections.abc import Mapping

from wordpix.cache.keys import Key
from wordpix.cache.store import Cache
from wordpix.collections.definition import Definition
from wordpix.collections.reading import own_code, own_files, read_collection, reading_code
from wordpix.collections.record import module_of
from wordpix.collections.sources import find, locate
from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.fingerprint import code_digest, digest
from wordpix.own_code import import_object, owners_of
from wordpix.reads import UNSEEN, Read, depend_on, reads_of
from wordpix.study.parameters import Parameters, find_checkout, load_parameters
from wordpix.vision.settings import RegionSettings
from wordpix.vision.store import cutting_key


def load_collection(name: str, overrides: Mapping[str, object] | None = None) -> Corpus:
    """A collection of the nearest params.yaml or, where there is none, a built-in one."""
    depend_on([UNSEEN])  # params.yaml can lead to any code and data
    params = load_parameters(overrides=overrides)
    return corpus_of(definition_of(params, name), params.regions_of(name), Cache(find_checkout()), name)


def definition_of(params: Parameters, collection: str) -> Definition:
    if collection not in params.collections:
        raise InputError(f"no collection is called {collection!r}; there are {', '.join(params.collections)}")
    return params.collections[collection]


def corpus_of(definition: Definition, regions: RegionSettings, cache: Cache, label: str) -> Corpus:
    functions = own_code(definition, regions)
    modules = [address.partition(":")[0] for address in functions]
    key, reads = Key(), set[Read]()
    name = corpus_name(definition, regions, cache, key)
    corpus = cache.read(cache.entry(name), Corpus.load)
    if corpus is None:
        reads = Key([import_object(address) for address in functions]).reads
        store = None if reads else cache.folder / "pictures"  # a picture's entry does not follow reads
        corpus = read_collection(definition, regions, store, f"cutting {label}")
        reads |= reads_of(owners_of(modules))
        cache.keep(name, [key], reads, corpus.save)
    for module in modules:
        cache.watch(module, {path for path, _ in reads}.union(cache.read_paths(name)))
    return corpus


def corpus_name(definition: Definition, regions: RegionSettings, cache: Cache, key: Key | None = None) -> str:
    """Its first half is of the settings and code, and its second of the files and libraries.

    `key` is made to guard the user's files.
    """
    recipe, files = f"corpora/{corpus_recipe(definition, regions)}", own_files(definition)
    if key:
        key.guard(files)
    if definition.record.source and not definition.path:
        # Without the published files, a colleague's corpus from `dvc pull` will do.
        if not find(definition.reader) and (pulled := cache.shared(f"{recipe}-{'?' * len(digest())}.npz")):
            return min(pulled).removesuffix(".npz")
        files = list(dict.fromkeys([locate(definition.reader), *files]))
    cutting = cutting_key(regions) if definition.record.has_pictures else None
    return f"{recipe}-{digest(cache.digest_of(files), code_digest(module_of(definition.reader)), cutting)}"


def corpus_recipe(definition: Definition, regions: RegionSettings) -> str:
    reading = definition.model_dump(exclude={"regions", "models", "protocol", "max_samples"})
    cutting = regions.model_dump() if definition.record.has_pictures else None
    return digest(reading, cutting, reading_code(definition, regions))
