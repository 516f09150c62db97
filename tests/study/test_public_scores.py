"""Region scores and the five-word benchmark, on cases small enough to work by hand."""

from dataclasses import replace

import numpy as np
import pytest

import wordpix
from wordpix import Corpus, InputError
from wordpix.study.naming import region_metrics, score_correspondence
from wordpix.study.samples import Sample


class Parrot(wordpix.Model):
    """A blob's features are its weights for the words."""

    def _fit(self, corpus):
        pass

    def _predict_regions(self, corpus, rule):
        return corpus.blobs + 0.01


def values(table):
    assert list(table) == ["sample", "method", "split", "measure", "value"]
    assert set(table.split) == {"heldout"}
    return dict(zip(table.measure, table.value, strict=True))


@pytest.fixture
def sample():
    """Grass is called grass and then sky; sky is called sky; a tiger is called grass."""
    said = np.eye(3)[[0, 1, 1, 0]]
    areas = np.eye(3)[[0, 0, 1, 2]] * np.array([[0.6], [0.4], [0.9], [0.1]])
    words = [["grass", "sky"], ["sky", "tiger"]]
    corpus = Corpus.from_lists(
        [said[:2], said[2:]], words, truth=areas, truth_vocabulary=["grass", "sky", "tiger"]
    )
    return Sample(0, corpus, corpus, None)


def test_region_scores_by_hand(sample):
    found = values(wordpix.evaluate_regions(Parrot().fit(sample.train), sample))
    assert found == pytest.approx(
        {
            "PR": 2 / 4 - 1 / 4,  # the prior says sky
            "pixel_accuracy": (0.6 + 0.9) / 2,
            "class_accuracy": (0.6 + 1 + 0) / 3,
            "mean_iou": (0.6 / 1.1 + 0.9 / 1.3 + 0) / 3,
        }
    )


def test_the_published_region_scores_are_the_public_ones(sample):
    model = Parrot().fit(sample.train)
    published = score_correspondence(model, sample)
    assert values(wordpix.evaluate_regions(model, sample)).items() <= values(published).items()
    assert values(score_correspondence(None, sample))["pixel_accuracy"] == pytest.approx(0.9 / 2)
    assert region_metrics(published) == {"region_best": 0.25, "iou_best": 0.4126}


def test_a_word_that_the_model_lacks_is_a_miss_for_regions(sample):
    """It knows sky and grass, in that order, and takes the tiger for grass."""
    fewer = replace(sample.train.with_vocabulary(["sky", "grass"]), blobs=sample.train.blobs[:, [1, 0]])
    narrow = replace(sample.heldout, blobs=fewer.blobs)
    found = wordpix.evaluate_regions(Parrot().fit(fewer), Sample(0, narrow, narrow, None))
    assert values(found) == values(wordpix.evaluate_regions(Parrot().fit(sample.train), sample))


def test_regions_that_cannot_be_scored_are_refused(sample):
    model = Parrot().fit(sample.train)
    other_words = replace(sample.heldout, truth_vocabulary=("a", "b", "c"))
    with pytest.raises(InputError, match="no word of the masks"):
        wordpix.evaluate_regions(model, replace(sample, heldout=other_words))
    no_masks = replace(sample.heldout, truth=None, truth_vocabulary=())
    with pytest.raises(InputError, match="give the collection masks"):
        wordpix.evaluate_regions(model, replace(sample, heldout=no_masks))


def test_the_five_word_benchmark_by_hand():
    """Both pictures are given a to e. The likeliest word, z, is on no test picture, so it is no candidate."""
    blob = np.array([[6.0, 5, 4, 3, 2, 1, 9]])
    train = Corpus.from_lists([blob], [list("abcdefz")])
    test = Corpus.from_lists([blob, blob], [list("abcde"), list("af")]).with_vocabulary(train.vocabulary)
    found = values(wordpix.evaluate_benchmark(Parrot().fit(train), Sample(0, train, test, None)))
    precision, recall = (1 + 4 * 0.5 + 0) / 6, 5 / 6
    f1 = 2 * precision * recall / (precision + recall)
    assert found == pytest.approx({"precision": precision, "recall": recall, "f1": f1, "n_plus": 5})
