"""A corpus of the user's own making, as `Corpus.save` wrote it."""

from pathlib import Path

from wordpix.corpus import Corpus
from wordpix.errors import InputError


def read_saved(file: Path) -> Corpus:
    if not file.is_file():
        raise InputError(f"{file} is a folder: name the file that Corpus.save wrote")
    corpus = Corpus.load(file)
    if corpus.samples is not None and corpus.parts is None:
        raise InputError(f"{file} has samples but no parts: say which pictures are train and heldout")
    if corpus.parts is not None and (other := set(corpus.parts.tolist()) - {"train", "heldout", "novel", ""}):
        raise InputError(f"{file} has the part {min(other)!r}: call each train, heldout or novel")
    return corpus
