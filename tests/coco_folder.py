"""A small folder in COCO's layout, of synthetic scenes that can be learnt from."""

import json

import numpy as np
from PIL import Image
from pycocotools import mask as runs
from skimage.measure import find_contours

from wordpix.collections.scenes import scene_album

KINDS = ("captions", "instances", "panoptic")


def write_coco(folder, pictures=200, kinds=("captions", "instances")):
    """Writes the folder, and returns its block for `collections` in params.yaml.

    Every fourth picture is in val2017. Instances take turns at being polygons, packed runs and plain runs.
    """
    album = scene_album(pictures)
    names = [word.removesuffix("s") if word in ("clouds", "flowers") else word for word in album.mask_words]
    categories = [{"id": 3 * i + 1, "name": name} for i, name in enumerate(names)]  # COCO's ids have gaps
    files = []
    for split in ("train2017", "val2017"):
        for made in (split, "annotations", *[f"annotations/panoptic_{split}"] * ("panoptic" in kinds)):
            (folder / made).mkdir(parents=True, exist_ok=True)
        images, annotations = [], {kind: [] for kind in KINDS}
        for number, scene in enumerate(album.pictures):
            if (number % 4 == 3) != (split == "val2017"):
                continue
            stem, mask = f"{number:012}", scene.load_mask()
            Image.fromarray(scene.load()).save(folder / split / f"{stem}.jpg", quality=95, subsampling=0)
            images.append({"id": number, "file_name": f"{stem}.jpg", "height": 96, "width": 128})
            shown = {int(value): categories[value - 1]["id"] for value in np.unique(mask) if value}
            annotations["captions"] += [
                {"image_id": number, "caption": f"Here is the {word}."}
                for word in scene.words
                if word in album.mask_words
            ]
            annotations["instances"] += [
                {"image_id": number, "category_id": category, **_outline(mask == value, number + value)}
                for value, category in shown.items()
            ]
            segments = [{"id": 70001 * value, "category_id": category} for value, category in shown.items()]
            annotations["panoptic"].append(
                {"image_id": number, "file_name": f"{stem}.png", "segments_info": segments}
            )
            if "panoptic" in kinds:
                colours = (70001 * mask[..., None] >> np.array([0, 8, 16])).astype(np.uint8)
                Image.fromarray(colours).save(folder / f"annotations/panoptic_{split}/{stem}.png")
        for kind in kinds:
            numbered = [{"id": i, **entry} for i, entry in enumerate(annotations[kind])]
            content = {"info": {}, "images": images, "annotations": numbered}
            content |= {"categories": categories} if kind != "captions" else {}
            files.append(f"annotations/{kind}_{split}.json")
            (folder / files[-1]).write_text(json.dumps(content))
    return {"reader": "coco", "path": str(folder), "annotations": files, "protocol": {"min_word_count": 5}}


def _outline(inside, turn):
    if turn % 3 == 0:
        rings = find_contours(np.pad(inside, 1), 0.5)
        return {"iscrowd": 0, "segmentation": [(ring[:, ::-1] - 0.5).ravel().tolist() for ring in rings]}
    if turn % 3 == 1:
        packed = runs.encode(np.asfortranarray(inside, np.uint8))
        return {"iscrowd": 0, "segmentation": packed | {"counts": packed["counts"].decode()}}
    changes = np.flatnonzero(np.diff(inside.ravel("F"), prepend=False))
    counts = np.diff([0, *changes, inside.size]).tolist()
    return {"iscrowd": 1, "segmentation": {"size": inside.shape, "counts": counts}}
