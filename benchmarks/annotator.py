"""Time and memory of a fit to drawn pictures: `python benchmarks/annotator.py MODEL PICTURES`."""

import resource
import sys
import time

import numpy as np

from wordpix import Corpus, make_model
from wordpix.measures.annotation import prediction_score

WORDS, FEATURES, UNSEEN = 260, 40, 1000

name, pictures = sys.argv[1], int(sys.argv[2])
random = np.random.default_rng(0)
looks = random.normal(size=(WORDS, FEATURES))
shown = random.integers(WORDS, size=(pictures + UNSEEN, 4))
blobs = looks[shown.repeat(2, axis=1)] + random.normal(size=(len(shown), 8, FEATURES))
corpus = Corpus.from_lists(list(blobs), shown.astype(str).tolist())
train, unseen = corpus.take(slice(pictures)), corpus.take(slice(pictures, None))

start = time.process_time()
model = make_model(name).fit(train)
seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
score = prediction_score(model.predict_words(unseen), unseen.word_matrix())
megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
print(f"{name}, {pictures} drawn pictures: {seconds:.0f} s of CPU, {megabytes:.0f} MB, unseen PR {score:.3f}")
