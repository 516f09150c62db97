"""Where each collection's related words come from."""

from wordpix.measures.related import Hierarchy
from wordpix.readers import wordnet
from wordpix.study.workspace import Study


def hierarchy_of(study: Study) -> tuple[Hierarchy, str]:
    """The hierarchy, and a phrase that credits it."""
    reader = study.definition.reader
    for name in (study.collection, reader):
        if (table := study.root / "data" / "tables" / f"{name}_senses.csv").exists():
            return wordnet.read_hierarchy(table), f"WordNet 3.0, with the senses in data/tables/{table.name}"
    if study.definition.record.hierarchy:
        return study.definition.record.hierarchy()
    return {}, f"no hierarchy, as there is no data/tables/{study.collection}_senses.csv"
