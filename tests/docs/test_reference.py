"""docs/reference.md against the code."""

import inspect
import re
from itertools import product

import pytest
from projects import ROOT

import wordpix
from wordpix.models.registry import MODEL_NAMES

PAGE = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
# What each row defines, in its first cell.
ENTRIES = [entry for cell in re.findall(r"(?m)^\| (.*?) \|", PAGE) for entry in re.findall("`(.*?)`", cell)]
NAMES = [
    entry for entry in ENTRIES if re.fullmatch(r"\w+(\.\w+)?(\(.*\))?", entry) and entry not in MODEL_NAMES
]


@pytest.fixture(scope="module")
def owners():
    corpus = wordpix.Corpus.from_lists([[0, 1], [1, 2]] * 100, [["sky", "sea"]] * 200)
    model = wordpix.make_model("linear-D-0", nodes=2, start_subsets=0, iterations=0).fit(corpus)
    sample = wordpix.draw_samples(corpus, samples=1)[0]
    study = object.__new__(wordpix.Study)  # only its methods' signatures are read
    return {
        "": wordpix,
        "Corpus": wordpix.Corpus,
        "study": study,
        "sample": sample,
        "corpus": corpus,
        "model": model,
    }


def test_every_public_name_is_there():
    assert set(wordpix.__all__) <= {entry.partition("(")[0] for entry in NAMES}


def test_every_model_is_there():
    family = {"-".join(parts) for parts in product(("linear", "binary"), "IDC", "012")}
    assert "{linear,binary}-{I,D,C}-{0,1,2}" in ENTRIES and set(MODEL_NAMES) - family <= set(ENTRIES)


@pytest.mark.parametrize("entry", NAMES)
def test_a_name_exists_with_that_signature(owners, entry):
    path, called, _ = entry.partition("(")
    owner, _, name = path.rpartition(".")
    assert name in dir(owners[owner])
    if called:
        parameters = inspect.signature(getattr(owners[owner], name)).parameters.values()
        untyped = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
        assert entry == f"{path}{untyped}"
