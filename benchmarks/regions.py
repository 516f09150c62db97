"""Segmenting and describing a 256 x 256 photograph, beside scikit-image's normalized cuts."""

import time
import warnings

import numpy as np
from PIL import Image
from skimage import data, graph, segmentation
from threadpoolctl import threadpool_limits

from wordpix import describe, segment
from wordpix.collections.siftflow import read_siftflow
from wordpix.collections.sources import find
from wordpix.vision.extraction import overlaps

TIMED = 12  # the peer takes about a second a picture
KEPT = 8


def ours(rgb):
    labels = segment(rgb)
    describe(rgb, labels)
    return labels


def peer(rgb):
    patches = segmentation.slic(rgb, n_segments=400, start_label=0)
    with warnings.catch_warnings(action="ignore"):
        return graph.cut_normalized(patches, graph.rag_mean_color(rgb, patches, mode="similarity"), rng=0)


def accuracy(label_maps, masks):
    """Of labelled pixels, when each of the largest regions gets its commonest word and the rest get none."""
    right = labelled = 0
    for labels, mask in zip(label_maps, masks, strict=True):
        shares = overlaps(labels, mask, int(mask.max()))
        right += shares[np.argsort(-np.bincount(labels.ravel()))[:KEPT]].max(axis=1).sum()
        labelled += shares.sum()
    return right / labelled


def timed(method, photographs):
    method(photographs[0])  # compiles, or loads what was compiled
    start = time.process_time()
    label_maps = [method(rgb) for rgb in photographs]
    return (time.process_time() - start) / len(photographs), label_maps


def measure() -> list[dict]:
    if folder := find("siftflow"):
        test = [picture for picture in read_siftflow(folder).pictures if picture.part == "heldout"]
        chosen = [test[i] for i in np.linspace(0, len(test) - 1, TIMED, dtype=int)]
        photographs = [picture.load() for picture in chosen]
    else:
        bundled = (data.astronaut(), data.chelsea(), data.coffee(), data.rocket())
        photographs = [np.asarray(Image.fromarray(rgb).resize((256, 256))) for rgb in bundled]
    with threadpool_limits(1):
        ours_s, our_maps = timed(ours, photographs)
        peer_s, peer_maps = timed(peer, photographs)
        note = "scikit-image's photographs; the accuracy needs SIFT Flow"
        if folder:
            masks = [picture.load_mask() for picture in chosen]
            overall = accuracy((segment(p.load()) for p in test), (p.load_mask() for p in test))
            note = (
                f"{KEPT} regions allow {overall:.1%} pixel accuracy on SIFT Flow's {len(test)} test pictures "
                f"(target 85%); on the {TIMED} timed, {accuracy(our_maps, masks):.1%} "
                f"against the peer's {accuracy(peer_maps, masks):.1%}"
            )
    job, name = "segment and describe a 256 x 256 photograph", "scikit-image slic + cut_normalized"
    return [dict(job=job, ours_s=ours_s, peer=name, peer_s=peer_s, target=50, note=note)]


if __name__ == "__main__":
    print(*measure(), sep="\n")
