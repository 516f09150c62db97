"""A photograph with its regions outlined and named, as SVG, in which names of any script stay text."""

import hashlib
import os
from base64 import b64encode
from collections.abc import Iterable, Sequence
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image
from skimage.segmentation import find_boundaries

from wordpix.archive.areas import joined_areas
from wordpix.archive.cache import FeatureCache
from wordpix.archive.seals import in_the_way, seal
from wordpix.archive.sidecars import xml_text
from wordpix.errors import InputError
from wordpix.readers.folder import reduced
from wordpix.readers.walk import Report, refuse
from wordpix.storage import whole_file
from wordpix.vision.album import Picture
from wordpix.vision.painting import label_anchors
from wordpix.vision.store import VIEW

_SVG = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}">
<image width="{width}" height="{height}" href="data:image/jpeg;base64,{pixels}"/>
<g font-family="sans-serif" font-size="15" font-weight="bold" text-anchor="middle" fill="white"
 stroke="black" stroke-width="3" stroke-linejoin="round" paint-order="stroke">{texts}</g>
</svg>
"""
_LONGEST_NAME = 255  # bytes


def named_regions(rgb: np.ndarray, labels: np.ndarray, names: Sequence[str]) -> str:
    """`labels` may be smaller than `rgb`. Region i is called `names[i]`."""
    scale = VIEW / max(labels.shape)
    height, width = (max(1, round(side * scale)) for side in labels.shape)
    shown = np.array(Image.fromarray(rgb).resize((width, height), reducing_gap=2))
    regions = Image.fromarray(labels.astype(np.int32)).resize((width, height), Image.Resampling.NEAREST)
    shown[find_boundaries(np.asarray(regions), mode="inner")] = 255
    Image.fromarray(shown).save(jpeg := BytesIO(), "JPEG", quality=80)
    texts = []
    for name, (row, column) in zip(names, label_anchors(labels, len(names)), strict=True):
        margin = min(4.5 * len(name) + 2, width / 2)
        x, y = np.clip((column * scale, row * scale), (margin, 10), (width - margin, height - 10))
        texts.append(f'<text x="{x:.0f}" y="{y + 5:.0f}">{xml_text(name)}</text>' if name else "")
    pixels = b64encode(jpeg.getvalue()).decode()
    return _SVG.format(width=width, height=height, pixels=pixels, texts="".join(texts))


def write_regions(
    cache: FeatureCache,
    pictures: Sequence[Picture],
    names: dict[str, list[str]],
    folder: Path,
    report: Report = refuse,
    top: str | None = None,
) -> None:
    """For pictures named by their paths, laid out below `folder` as they are below `top`.

    Nothing is replaced but an unedited drawing of the same photograph.
    """
    top = top or common_folder(names)
    for picture in (picture for picture in pictures if picture.name in names):
        file = _drawing_file(folder / os.path.relpath(picture.name, top))
        try:
            labels, words = cache.labels(picture), names[picture.name]
            if cache.joins_regions:
                numbers = np.array([words.index(word) if word else -1 for word in words])
                labels, areas = joined_areas(labels, numbers)
                words = [words[blobs[0]] for blobs in areas]
            rgb = reduced(picture).load()
            drawing = named_regions(rgb, labels, words)
            with whole_file(file) as draft:
                draft.write_bytes(_sealed(drawing.encode(), rgb))
                if os.path.lexists(file) and not _is_ours(file, rgb):
                    raise in_the_way(file, picture, "--regions")
        except InputError as error:
            report(str(error))


def common_folder(paths: Iterable[str]) -> str:
    return os.path.commonpath({os.path.dirname(os.path.abspath(path)) for path in paths})


def _drawing_file(picture: Path) -> Path:
    name = os.fsencode(picture.name)
    if len(name) + len(".svg") > _LONGEST_NAME:
        name = f"{name[:240].decode(errors='ignore')}~{hashlib.sha256(name).hexdigest()[:8]}".encode()
    return picture.with_name(f"{os.fsdecode(name)}.svg")


def _sealed(drawing: bytes, rgb: np.ndarray) -> bytes:
    return drawing + f"<!-- Drawn by wordpix: {seal(drawing, rgb)} -->\n".encode()


def _is_ours(file: Path, rgb: np.ndarray) -> bool:
    content = file.read_bytes() if file.is_file() and not file.is_symlink() else b""
    return content == _sealed(content.rpartition(b"<!--")[0], rgb)
