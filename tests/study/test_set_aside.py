"""Nothing is scored on the pictures that tuned it."""

from dataclasses import replace

import numpy as np
import pytest
from projects import masked, set_parameters

from wordpix import Study
from wordpix.study.samples import set_aside, standard_split


@pytest.mark.parametrize("reader", ["siftflow", "voc"])
def test_no_sample_scores_the_fifth_that_tuned_our_models(project, reader):
    set_parameters(project, collections={"named": {"reader": reader}})
    corpus = replace(masked(600), names=np.arange(600).astype(str), benchmark=True)
    if reader == "voc":
        corpus = replace(corpus, parts=None)
    aside = set(set_aside(corpus)[1].names)
    for ours, plain in zip(Study("named").samples_of(corpus), Study("toy").samples_of(corpus), strict=True):
        assert list(ours.train.names) == list(plain.train.names)
        for split in "heldout", "novel":
            everything = set(plain.splits[split].names)
            assert set(ours.splits[split].names) == everything - aside != everything
        assert aside.isdisjoint(standard_split(corpus, otherwise=ours)[1].names)
