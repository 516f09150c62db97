"""The reader `authors`: the user's copy of the authors' own release."""

from wordpix.collections.record import PAPERS_SHARES, Record
from wordpix.collections.sources import resolve
from wordpix.readers.authors import read_authors

RECORD = Record(
    lambda definition: read_authors(resolve(str(definition.path))),
    options=("path",),
    needs=("path",),
    shares=PAPERS_SHARES,
)
