"""`python -m benchmarks.scale [MODEL...]`: a fit's time and memory as a synthetic corpus grows."""

import resource
import sys
import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from threadpoolctl import threadpool_limits

from benchmarks.models import drawn_corpus
from wordpix import make_model
from wordpix.models.registry import MODEL_NAMES


def cost(name: str, pictures: int) -> tuple[float, float]:
    """Processor seconds for two iterations and their start, and the peak of what they allocate, in MB."""
    corpus = drawn_corpus(pictures)
    short_start = {"start_subsets": 0} if name.startswith(("linear", "binary")) else {}
    model = make_model(name, iterations=2, **short_start)
    tracemalloc.start()
    start = time.process_time()
    model.fit(corpus)
    elapsed, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return elapsed, peak / 1e6


def second_paper() -> str:
    corpus = drawn_corpus(26078, blobs=16, words=509)
    with threadpool_limits(1):
        start = time.process_time()
        make_model("linear-D-2", nodes=2000).fit(corpus).predict_words(corpus)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    return f"linear-D-2, 2,000 nodes, {corpus}: {time.process_time() - start:.0f} s, {peak:.2f} GB in all"


if __name__ == "__main__":
    if not sys.argv[1:]:
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh_process:
            print(fresh_process.submit(second_paper).result())
    print("From 5,000 to 50,000 pictures:")
    with threadpool_limits(1):
        for name in sys.argv[1:] or MODEL_NAMES:
            _, small, large = (cost(name, pictures) for pictures in (100, 5000, 50000))
            print(
                f"{name:22} time {large[0] / small[0]:4.1f}x to {large[0]:5.1f} s,"
                f" memory {large[1] / small[1]:4.1f}x to {large[1]:5.0f} MB"
            )
