"""The user's own pictures, as a `folder` or `coco` block arranges them."""

from pathlib import Path

from wordpix.collections.definition import Definition
from wordpix.collections.sources import existing, resolve
from wordpix.readers.classes import class_lists, voc_classes
from wordpix.readers.coco import read_coco
from wordpix.readers.folder import read_folder
from wordpix.readers.masks import with_masks
from wordpix.readers.splits import with_groups, with_parts
from wordpix.readers.words import new_names, renamed, with_mask_keywords
from wordpix.vision.album import Album

OPTIONS = ("path", "captions", "keywords_from", "rename", "groups", "parts")


def read_own(definition: Definition) -> Album:
    folder = resolve(str(definition.path))
    keywords, masks, label_images = (
        resolve(name, folder) if name else None
        for name in (definition.keywords, definition.masks, definition.label_images)
    )
    not_pictures = list(filter(None, [masks, label_images]))
    names = new_names(definition.rename)
    if definition.reader == "coco":
        annotations = [resolve(name, folder) for name in definition.annotations]
        captions = None if definition.keywords_from else definition.captions or "nouns"
        dropped = {old for old, new in names.items() if not new}
        album = read_coco(folder, annotations, captions, not_pictures, dropped, definition.masks_follow)
    else:
        album = read_folder(
            folder, keywords, None, definition.captions, definition.encoding, leave_out=not_pictures
        )
    parts: dict[str, list[Path]] = {
        part: [resolve(n, folder) for n in names] for part, names in definition.parts.items()
    }
    album = with_parts(album, folder, parts, definition.encoding)
    if masks:
        classes = _classes(definition, folder)
        album = with_masks(
            album, masks, definition.encoding, classes, definition.void, definition.masks_follow
        )
        album = with_mask_keywords(album) if definition.keywords_from else album
    return with_groups(renamed(album, names) if names else album, definition.groups)


def files_of(definition: Definition) -> list[Path]:
    """What `read_own` reads, besides the pictures' folder."""
    root = existing(definition.path)
    is_file = isinstance(definition.classes, str) and definition.classes != "voc"
    classes = str(definition.classes) if is_file else None
    lists = [name for names in definition.parts.values() for name in names]
    files = existing(definition.keywords, classes, *lists, first=root)
    for masks in existing(definition.masks, first=root):
        files += [masks, *class_lists(masks)]
    for file in existing(*definition.annotations, first=root):
        files += filter(Path.exists, [file, file.with_suffix("")])  # panoptic PNG files are in the second
    return files


def _classes(definition: Definition, folder: Path) -> Path | list[str] | None:
    if isinstance(definition.classes, str):
        return voc_classes() if definition.classes == "voc" else resolve(definition.classes, folder)
    return definition.classes
