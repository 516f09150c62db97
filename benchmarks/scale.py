"""`python -m benchmarks.scale [MODEL...]`: prediction's peak memory, and a fit's cost as a corpus grows."""

import resource
import sys
import time
import tracemalloc
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.models import drawn_corpus
from wordpix import make_model
from wordpix.measures.annotation import prediction_score
from wordpix.models.base import Model
from wordpix.models.registry import MODEL_NAMES

SHORTLISTED = "CRM-shortlist"


def brief_model(name: str) -> Model:
    if name == SHORTLISTED:
        return make_model("CRM", shortlist=500)
    short_start = {"start_subsets": 0} if name.startswith(("linear", "binary")) else {}
    return make_model(name, iterations=2, **short_start)


def cost(name: str, pictures: int) -> tuple[float, float]:
    """Processor seconds for two iterations and their start, and the peak of what they allocate, in MB."""
    corpus = drawn_corpus(pictures)
    model = brief_model(name)
    tracemalloc.start()
    start = time.process_time()
    model.fit(corpus)
    elapsed, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return elapsed, peak / 1e6


def shortlisting(pictures: int) -> str:
    """CRM on 500 new pictures, with its shortlist and then exact, at the same variance."""
    corpus = drawn_corpus(pictures + 500)
    train, new = corpus.take(slice(pictures)), corpus.take(slice(pictures, None))
    short = brief_model(SHORTLISTED).fit(train)
    found = []
    for model in short, make_model("CRM", variance=vars(short)["variance_"]).fit(train):
        start = time.process_time()
        predicted = model.predict_words(new)
        each = 1000 * (time.process_time() - start) / len(new)
        found.append(f"PR {prediction_score(predicted, new.word_matrix()):.3f}, {each:.1f} ms a picture")
    return f"CRM fitted to {pictures:,}: shortlisted, {found[0]}; exact, {found[1]}"


def second_paper() -> str:
    corpus = drawn_corpus(26078, blobs=16, words=509)
    with threadpool_limits(1):
        start = time.process_time()
        make_model("linear-D-2", nodes=2000).fit(corpus).predict_words(corpus)
    return f"linear-D-2, 2,000 nodes, {corpus}: {time.process_time() - start:.0f} s, {peak():.2f} GB in all"


def prediction(name: str) -> str:
    """The whole process's peak, over a fit to 2,000 pictures and then a prediction by every rule."""
    corpus = drawn_corpus(20000, words=2000)
    with threadpool_limits(1):
        model = brief_model(name).fit(corpus.take(slice(2000)))
        start = time.process_time()
        for rule in model.region_rules + model.picture_rules:
            model.predict_words(corpus, rule)
    outcome = "meets" if peak() < 1.2 else "MISSES"
    return f"{name:22} {peak():.2f} GB, {outcome} 1.2 GB; {time.process_time() - start:.0f} s"


def peak() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)


def in_fresh_process(job: Callable[..., str], *arguments: str) -> str:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(job, *arguments).result()


if __name__ == "__main__":
    names = sys.argv[1:] or [*MODEL_NAMES, SHORTLISTED]
    if not sys.argv[1:]:
        print(in_fresh_process(second_paper))
    print("Predicting 2,000 words for 20,000 pictures:")
    for name in names:
        print(in_fresh_process(prediction, name))
    print("Fitting, from 5,000 to 50,000 pictures:")
    with threadpool_limits(1):
        for name in names:
            # The small fit on both sides of the large one, in case the machine's load drifts.
            _, before, large, after = (cost(name, pictures) for pictures in (100, 5000, 50000, 5000))
            small = np.mean([before, after], axis=0)
            print(
                f"{name:22} time {large[0] / small[0]:4.1f}x to {large[0]:5.1f} s,"
                f" memory {large[1] / small[1]:4.1f}x to {large[1]:5.0f} MB"
            )
        if SHORTLISTED in names:
            print(*map(shortlisting, (5000, 50000)), sep="\n")
