"""Deep extraction beside the bare network in a plain batched loop, and the pixel namer's cost.

python -m benchmarks.deep [siftflow-patches | voc-deep]
"""

import resource
import sys
import time
from dataclasses import replace

import numpy as np
import torch
import transformers
from PIL import Image
from skimage import data
from threadpoolctl import threadpool_limits

from wordpix import Study
from wordpix.collections.reading import open_collection
from wordpix.study.samples import benchmark_folds
from wordpix.vision.album import Album, Picture
from wordpix.vision.extraction import extract
from wordpix.vision.settings import RegionSettings

PICTURES = 8  # one job, so that it stays in this process


def seconds(job, *arguments):
    start = time.process_time()
    job(*arguments)
    return time.process_time() - start


def extraction():
    settings = RegionSettings(features=["deep"])
    bundled = [data.astronaut(), data.chelsea(), data.coffee(), data.rocket()] * (PICTURES // 4)
    photographs = [np.asarray(Image.fromarray(rgb).resize((256, 256))) for rgb in bundled]
    album = Album(tuple(Picture(str(i), (), lambda rgb=rgb: rgb) for i, rgb in enumerate(photographs)))
    name, revision = settings.backbone.split("@")
    network = transformers.AutoModel.from_pretrained(name, revision=revision).eval()
    batch = torch.rand(PICTURES, 3, settings.deep_side, settings.deep_side)
    with torch.inference_mode():
        rounds = [(seconds(extract, album, settings), seconds(network, batch)) for _ in range(8)]
    ours, bare = np.median(rounds[1:], axis=0) / PICTURES
    print(f"cut and described: {ours:.3f} s; the batched network alone: {bare:.3f} s; {ours / bare:.2f}x")


def naming(collection):
    study = Study(collection)
    model, settings = study.new_model("pixel-namer"), study.params.regions_of(collection)
    fitting = seconds(model.fit, benchmark_folds(study.corpus)[0][0])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    album = Album(
        tuple(replace(p, load_mask=None) for p in open_collection(study.definition).pictures[:PICTURES])
    )
    labelling = [seconds(lambda: model.name_regions(extract(album, settings))) for _ in range(3)][
        -1
    ] / PICTURES
    print(f"fitting: {fitting:.0f} s, {peak:.1f} GB on Linux; labelling a picture: {labelling:.2f} s")


if __name__ == "__main__":
    print("Processor time, on one thread.")
    torch.set_num_threads(1)
    with threadpool_limits(1):
        naming(sys.argv[1]) if sys.argv[1:] else extraction()
