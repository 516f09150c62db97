"""The reader `corpus`: one that the user made and saved."""

from wordpix.collections.record import Record
from wordpix.collections.sources import resolve
from wordpix.readers.saved import read_saved

RECORD = Record(
    lambda definition: read_saved(resolve(str(definition.path))), options=("path",), needs=("path",)
)
