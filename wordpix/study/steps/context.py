"""The second paper's corpus: more regions, with colour context. A ready-made corpus stays as it is."""

from wordpix.corpus import Corpus
from wordpix.readers.collections import open_collection
from wordpix.study.workspace import Study
from wordpix.vision.extraction import extract


def run(study: Study) -> None:
    source = open_collection(study.definition)
    if not isinstance(source, Corpus):
        wanted = study.params.information.regions
        features: list[str] = [
            name for name in study.params.regions_of(study.collection).features if name != "context"
        ]
        features += ["context"] * wanted.colour_context
        settings = study.params.regions_of(
            study.collection, parts=wanted.parts, keep=wanted.keep, features=features
        )
        source = extract(source, settings, label=study.collection)
    source.save(study.output("context") / "corpus.npz")
