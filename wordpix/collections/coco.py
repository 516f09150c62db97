"""The reader `coco`: the user's pictures, with COCO's JSON files."""

from wordpix.collections.own import OPTIONS, files_of, read_own
from wordpix.collections.record import Record

RECORD = Record(
    read_own,
    has_pictures=True,
    options=(*OPTIONS, "annotations"),
    needs=("path", "annotations"),
    files=files_of,
)
