"""The reader `folder`: the user's pictures, with keywords inside them or in a table."""

from wordpix.collections.own import OPTIONS, files_of, read_own
from wordpix.collections.record import Record

RECORD = Record(
    read_own,
    has_pictures=True,
    options=(*OPTIONS, "keywords", "masks", "classes", "void", "encoding"),
    needs=("path",),
    files=files_of,
)
