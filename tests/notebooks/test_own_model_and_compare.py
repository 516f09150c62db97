"""Notebooks 50 and 51 stay true under the edits that they invite."""

import re

import numpy as np
import pytest
from projects import masked, run_notebook, set_parameters
from test_notebook_findings import cells_of, invited_edits

import wordpix

ABOVE_THE_PRIOR = "The methods of probe: 1 above the prior"
COUNTER = """
name, rival = "my counter", "linear-D-0"


class Counter(wordpix.Model):
    def _fit(self, corpus):
        pass

    def _predict_regions(self, corpus, rule):
        return np.tile(self.prior_, (len(corpus.blobs), 1))


wordpix.register_model(name, Counter)
"""


@pytest.fixture(autouse=True)
def noisy(project):
    masked(noise=0.4).save(project / "toy.npz")
    set_parameters(project, protocol={"samples": 4})


def cell_with(notebook, text):
    (cell,) = (
        cell for cell in cells_of(notebook) if cell["cell_type"] == "code" and text in str(cell["source"])
    )
    return "".join(cell["source"])


def finding(capsys):
    return " ".join(re.split("On held-out pictures|Two models on", capsys.readouterr().out)[-1].split())


def test_the_example_model_by_hand():
    """Sea at -1 and sky at +1. With lambda = 1, sky's weight is 1 / (2 + 2), beside a mean of 1/2."""
    pair = wordpix.Corpus.from_lists([[[-1.0]], [[1.0]]], [["sea"], ["sky"]])
    model = run_notebook("50")["MyModel"](ridge=1.0, sharpness=1.0).fit(pair)
    np.testing.assert_allclose(model.predict_regions(pair), [[0.75, 0.25], [0.25, 0.75]], atol=1e-5)


@pytest.mark.filterwarnings("ignore:keywords and mask words barely overlap")
@pytest.mark.parametrize(
    "notebook, learnt", [("50", ABOVE_THE_PRIOR), ("51", "discrete-translation, 1 vs 16: worse")]
)
def test_the_finding_fails_on_shuffled_words(project, capsys, notebook, learnt):
    edits = [("[10, 30, 100]", "[1]")] if notebook == "51" else []
    plain = masked(600)
    shuffled = plain.with_words_of(np.random.default_rng(0).permutation(len(plain)))
    for corpus in plain, shuffled:
        corpus.save(project / "toy.npz")
        run_notebook(notebook, edits=edits)
        assert (learnt in finding(capsys)) == (corpus is plain)


@pytest.mark.parametrize("notebook", ["50", "51"])
def test_each_thing_to_try_changes_the_finding(capsys, notebook):
    findings = set()
    for edits in [], *([edit] for edit in invited_edits(notebook)):
        run_notebook(notebook, edits=edits)
        findings.add(finding(capsys))
    assert len(findings) == 4


def test_any_class_under_any_name_takes_the_examples_place(capsys):
    run_notebook("50", edits=[(cell_with("50", "class MyModel"), COUNTER)])
    said = finding(capsys)
    assert "my counter: 0 above the prior" in said and said.count("linear-D-0 wins") == 2


@pytest.mark.parametrize("later", ["pictures = ", "tasks = "])
def test_after_an_edit_no_cell_needs_another_to_be_run_first(capsys, later):
    def shown(variables):
        capsys.readouterr()
        exec(cell_with("50", later), variables)
        return finding(capsys), str(variables["pictures"]) if later == "pictures = " else ""

    edit = "self.mean_ + x @", "self.mean_ - x @"
    variables = run_notebook("50")
    before = shown(variables)
    exec(cell_with("50", "class MyModel").replace(*edit), variables)
    assert before != shown(variables) == shown(run_notebook("50", edits=[edit]))


def test_a_real_difference_between_runs_is_reported(capsys):
    run_notebook("51", edits=[('{"fit.seed": 1}', '{"models.tokens": 1}')])
    assert "the second study vs the first study: worse" in finding(capsys)
