"""From a collection's definition to its pictures."""

from wordpix.corpus import Corpus
from wordpix.readers.authors import read_authors
from wordpix.readers.corel5k import read_corel5k
from wordpix.readers.corel16k import read_corel16k
from wordpix.readers.definition import Definition
from wordpix.readers.flickr8k import read_flickr8k
from wordpix.readers.saiapr import read_saiapr
from wordpix.readers.scenes import scene_album
from wordpix.readers.siftflow import read_siftflow
from wordpix.readers.sources import locate, resolve
from wordpix.vision.album import Album


def open_collection(definition: Definition) -> Corpus | Album:
    """A corpus where the collection comes as blobs, and an album where it comes as pictures."""
    if definition.reader == "scenes":
        return scene_album(definition.pictures, definition.seed)
    folder = resolve(definition.path) if definition.path else locate(definition.reader)
    match definition.reader:
        case "corel16k":
            return read_corel16k(folder)
        case "corel5k":
            return read_corel5k(folder)
        case "siftflow":
            return read_siftflow(folder)
        case "saiapr":
            return read_saiapr(folder)
        case "flickr8k":
            return read_flickr8k(folder, definition.captions or "adjectives")
        case "authors":
            return read_authors(folder)
        case "folder":
            from wordpix.readers.folder import read_folder

            keywords = resolve(definition.keywords, folder) if definition.keywords else None
            masks = resolve(definition.masks, folder) if definition.masks else None
            return read_folder(folder, keywords, masks, definition.captions, definition.encoding)
