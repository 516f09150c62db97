"""Where each collection's related words come from."""

from wordpix.measures.related import Hierarchy
from wordpix.readers import saiapr, scenes, wordnet
from wordpix.readers.sources import locate
from wordpix.study.workspace import Study


def hierarchy_of(study: Study) -> tuple[Hierarchy, str]:
    """The hierarchy, and a phrase that credits it."""
    reader = study.definition.reader
    for name in (study.collection, reader):
        if (table := study.root / "data" / "tables" / f"{name}_senses.csv").exists():
            return wordnet.read_hierarchy(table), f"WordNet 3.0, with the senses in data/tables/{table.name}"
    if reader == "scenes":
        return scenes.HIERARCHY, "the hierarchy built into the scenes"
    if reader == "saiapr":
        return saiapr.read_hierarchy(locate("saiapr")), "SAIAPR TC-12's own hierarchy"
    return {}, f"no hierarchy, as there is no data/tables/{study.collection}_senses.csv"
