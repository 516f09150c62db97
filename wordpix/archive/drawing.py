"""A photograph with its regions outlined and named, as SVG, in which names of any script stay text."""

import os
from base64 import b64encode
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image
from skimage.segmentation import find_boundaries

from wordpix.archive.cache import VIEW, FeatureCache
from wordpix.archive.sidecars import xml_text
from wordpix.storage import whole_file
from wordpix.vision.album import Picture
from wordpix.vision.painting import label_anchors

_SVG = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}">
<image width="{width}" height="{height}" href="data:image/jpeg;base64,{pixels}"/>
<g font-family="sans-serif" font-size="15" font-weight="bold" text-anchor="middle" fill="white"
 stroke="black" stroke-width="3" stroke-linejoin="round" paint-order="stroke">{texts}</g>
</svg>
"""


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
    cache: FeatureCache, pictures: Sequence[Picture], names: dict[str, list[str]], folder: Path
) -> None:
    """For pictures named by their paths, laid out below `folder` as they are below their common folder."""
    common = os.path.commonpath([os.path.dirname(os.path.abspath(name)) for name in names])
    for picture in (picture for picture in pictures if picture.name in names):
        drawing = named_regions(picture.load(), cache.labels(picture), names[picture.name])
        with whole_file(folder / f"{os.path.relpath(picture.name, common)}.svg") as draft:
            draft.write_text(drawing, encoding="utf-8")
