"""A collection as blobs and words."""

from wordpix.corpus import Corpus
from wordpix.readers.collections import open_collection
from wordpix.study.workspace import Study
from wordpix.vision.extraction import extract


def run(study: Study) -> None:
    source = open_collection(study.definition)
    if not isinstance(source, Corpus):
        source = extract(source, study.params.regions_of(study.collection), label=study.collection)
    source.save(study.output("corpus") / "corpus.npz")
