"""Notebooks 16 and 17, with the stops and the disjoint samples that they rest on."""

from dataclasses import replace

import numpy as np
import pytest
from projects import masked, run_notebook, set_parameters
from test_notebook_findings import invited_edits
from toys import small_model, toy

from wordpix import InputError, draw_samples
from wordpix.measures.annotation import kl_divergence
from wordpix.study.papers import distance_from_paper, paper_table
from wordpix.study.samples import split_validation
from wordpix.study.stopping import fit_with_stops

LEARNS = "Discrete translation beats the prior"
FEW_READINGS = (
    'least_variances = {"0.001": {}, "0.1": {"variance_floor": 0.1}}',
    'least_variances = {"0.001": {}}',
)
FEW_MODELS = ('"binary-I-0", "binary-I-2", "binary-D-0", "binary-D-2"]', '"binary-I-0"]')


def test_one_fit_gives_what_separate_fits_would():
    corpus, model = toy(80, apart=0.5), small_model("linear-D-0", nodes=40, iterations=6, start_subsets=0)
    inner, validation = split_validation(corpus, 0.25)
    found = [(*at, fit.predict_words(validation)) for *at, fit in fit_with_stops(model, corpus, 0.25, [2, 8])]
    assert [stop[:2] for stop in found[:3]] == [("curve", 2), ("fixed", 6), ("curve", 8)]
    losses = {}
    for iterations in range(1, 9):
        alone = small_model("linear-D-0", nodes=40, iterations=iterations, start_subsets=0).fit(inner)
        predicted = alone.predict_words(validation)
        losses[iterations] = kl_divergence(predicted, validation.word_matrix(), alone.prior_)
        assert all(np.array_equal(words, predicted) for _, at, words in found if at == iterations)
    assert found[3][:2] == ("validation", min(losses, key=losses.get)) and found[3][1] < 6
    assert model.settings.iterations == 6 and not hasattr(model, "prior_")


def test_a_model_that_converges_has_its_fixed_stop_there():
    stops = {stop: at for stop, at, _ in fit_with_stops(small_model("MoM-LDA", iterations=300), toy(60), 0.2)}
    assert 1 <= stops["validation"] <= stops["fixed"] < 300


@pytest.mark.parametrize("grouped", [False, True])
def test_disjoint_samples_share_no_picture_and_leave_none_out(grouped):
    corpus = replace(masked(800), names=np.arange(800).astype(str), parts=None)
    corpus = replace(corpus, groups=(np.arange(800) % 20).astype(str) if grouped else None)
    samples = draw_samples(corpus, samples=4, disjoint=True, min_word_count=3)
    names = [name for sample in samples for part in sample.splits.values() for name in part.names]
    assert sorted(names) == sorted(corpus.names)
    assert {len(sample.train) for sample in samples} == {120 if grouped else 150}
    if grouped:
        with pytest.raises(InputError, match="20 groups cannot make 21 disjoint samples"):
            draw_samples(corpus, samples=21, disjoint=True)


def test_the_distance_is_in_shares_of_the_papers_gain():
    table = paper_table(3)
    assert distance_from_paper(table) == 0
    assert distance_from_paper(table.assign(value=table.value - 0.357)) == pytest.approx(0.5)


def test_notebook_17_finds_learning_only_where_there_is_some(project, capsys):
    set_parameters(project, protocol={"samples": 3, "disjoint": True, "seen_groups": 1}, claims={"starts": 2})
    plain = replace(masked(720), groups=None, truth=None, truth_vocabulary=())
    shuffled = plain.with_words_of(np.random.default_rng(0).permutation(len(plain)))
    for corpus, learnt in (plain, True), (shuffled, False):
        corpus.save(project / "toy.npz")
        judged = run_notebook("17", edits=[FEW_MODELS])["tested"]
        assert judged.verdict[judged.claim == LEARNS].eq("holds").tolist() == [learnt] * 2
        assert "hold on shuffled keywords: none" in capsys.readouterr().out


def test_on_tokens_notebook_17_fits_only_translation_and_16_refuses(project, fits):
    corpus = masked()
    replace(corpus, blobs=corpus.blobs.argmax(axis=1)).save(project / "toy.npz")
    assert "ten iterations" in set(run_notebook("17")["claims"].table)
    assert set(fits) == {"discrete-translation"}
    with pytest.raises(InputError, match="only tokens"):
        run_notebook("16")


@pytest.mark.parametrize(("notebook", "fewer"), [("16", FEW_READINGS), ("17", FEW_MODELS)])
def test_the_things_to_try_run_and_change_the_scores(project, notebook, fewer):
    set_parameters(project, protocol={"samples": 1}, models={"start_subsets": 1}, claims={"starts": 2})
    name = "table" if notebook == "16" else "claims"
    unedited = run_notebook(notebook, edits=[fewer])[name]
    assert len(invited_edits(notebook)) in (2, 3)
    for edit in invited_edits(notebook):
        assert not run_notebook(notebook, edits=[fewer, edit])[name].equals(unedited), edit
