"""From a collection's definition to its pictures."""

from pathlib import Path

from wordpix.corpus import Corpus
from wordpix.readers.corel5k import read_corel5k
from wordpix.readers.definition import Definition
from wordpix.readers.siftflow import read_siftflow
from wordpix.readers.sources import locate
from wordpix.vision.album import Album


def open_collection(definition: Definition) -> Corpus | Album:
    """A corpus where the collection comes as blobs, and an album where it comes as pictures."""
    if definition.reader == "scenes":
        from wordpix.readers.scenes import scene_album

        return scene_album(definition.pictures, definition.seed)
    if definition.reader == "folder":
        from wordpix.readers.folder import read_folder

        d = definition
        return read_folder(Path(d.path or ""), d.keywords, d.masks, d.captions, d.encoding)
    return {"corel5k": read_corel5k, "siftflow": read_siftflow}[definition.reader](locate(definition.reader))
