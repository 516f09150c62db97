"""The user's own pictures, as a `folder` or `coco` block arranges them."""

from pathlib import Path

from wordpix.readers.classes import voc_classes
from wordpix.readers.coco import read_coco
from wordpix.readers.definition import Definition
from wordpix.readers.folder import read_folder
from wordpix.readers.masks import with_masks
from wordpix.readers.sources import resolve
from wordpix.readers.splits import with_groups, with_parts
from wordpix.readers.words import renamed, with_mask_keywords
from wordpix.vision.album import Album


def read_own(definition: Definition, folder: Path) -> Album:
    keywords, masks, label_images = (
        resolve(name, folder) if name else None
        for name in (definition.keywords, definition.masks, definition.label_images)
    )
    not_pictures = list(filter(None, [masks, label_images]))
    if definition.reader == "coco":
        annotations = [resolve(name, folder) for name in definition.annotations]
        captions = None if definition.keywords_from else definition.captions or "nouns"
        album = read_coco(folder, annotations, captions, not_pictures)
    else:
        album = read_folder(
            folder, keywords, None, definition.captions, definition.encoding, leave_out=not_pictures
        )
    parts: dict[str, list[Path]] = {
        part: [resolve(n, folder) for n in names] for part, names in definition.parts.items()
    }
    album = with_parts(album, folder, parts, definition.encoding)
    if masks:
        album = with_masks(album, masks, definition.encoding, _classes(definition, folder), definition.void)
        album = with_mask_keywords(album) if definition.keywords_from else album
    return with_groups(renamed(album, definition.rename) if definition.rename else album, definition.groups)


def _classes(definition: Definition, folder: Path) -> Path | list[str] | None:
    if isinstance(definition.classes, str):
        return voc_classes() if definition.classes == "voc" else resolve(definition.classes, folder)
    return definition.classes
