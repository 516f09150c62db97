"""What the notebooks find, and that they stay true under the edits that they invite."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell
from projects import ROOT, masked, run_notebook, set_parameters
from test_notebooks import QUICK, quick  # noqa: F401

from wordpix import InputError, Study
from wordpix.collections.scenes import RANDOM_ADJECTIVES, VISIBLE_ADJECTIVES
from wordpix.study.wording import beats, difference, listed, number, tally

FEW_SCENES = {"few": {"reader": "scenes", "pictures": 12}}
ON_THE_PAPERS = ["10", "11", "12", "13", "14", "15", "20", "21"]


def cells_of(notebook):
    return json.loads(next(ROOT.glob(f"notebooks/{notebook}_*.ipynb")).read_bytes())["cells"]


def invited_edits(notebook):
    return re.findall(r"^- Change `(.+?)` to `(.+?)`", "".join(cells_of(notebook)[-1]["source"]), re.M)


def published(name):
    return pd.read_csv(ROOT / "results/scenes" / f"{name}.csv")


def heldout(table, measure):
    return table[(table.split == "heldout") & (table.measure == measure) & (table.method != "prior")]


def most_methods_annotate(read):
    return heldout(read("annotation"), "PR").groupby("method").value.mean().median() > 0.1


def ten_iterations_bring_most(read):
    means = heldout(read("iterations"), "KL").groupby(["iteration", "method"]).value.mean()
    curve = means.groupby("iteration").max()
    return curve.loc[:10].max() > max(0.2, curve.max() / 2)


def refusing_pays(read):
    peaks = read("refusal_plot").query("split == 'heldout'").groupby("method")["mean"].max()
    precise = read("words").query("precision > 0.7 and recall > 0.5").word.nunique()
    return peaks.drop("prior").max() > peaks["prior"] + 0.1 and precise >= 3


def regions_are_named(read):
    return heldout(read("correspondence"), "PR").groupby("method").value.mean().max() > 0.2


def only_real_words_gain(read):
    table = read("information").set_index("table")
    return table.likelihood_gain.min() > 0.3 and table.shuffled_likelihood_gain[["I", "III"]].max() < 0.05


def some_words_are_visual(read):
    return (read("visualness").z < -3).sum() >= 3


def proposals_learn(read):
    gains = heldout(read("proposals"), "PR").groupby(["method", "option"]).value.mean()
    marginal, average = gains["binary-I-0-marginal"].item(), gains["binary-I-0-ave-vert"].item()
    return gains["linear-C-0-region-only"].median() > 0.1 and marginal > max(0.03, average - 0.01)


def words_refer_to_pictures(read):
    return read("vocabulary").query("split == 'heldout' and measure == 'AUC'").value.median() > 0.6


def the_benchmark_is_met(read):
    scores = read("benchmark").groupby("measure").value
    calibrated = scores.min().keyword_calibration_error < 0.05
    return scores.max().f1 > 0.5 and scores.max().pixel_accuracy > 0.6 and calibrated


def later_models_annotate(read):
    return heldout(read("questions").query("question == 'models'"), "PR").value.max() > 0.2


def keywords_name_pixels(read):
    iou = read("pixels").query("measure == 'mean_iou'").set_index("method").value
    floors_agree = abs(iou["keywords shuffled"] - iou["the commonest keyword"]) < 0.05
    return iou["pixel-namer"] > iou["keywords shuffled"] + 0.2 and floors_agree


# Each notebook's check of its tables, and a part of its finding that says that something was learnt.
LEARNT = {
    "12": (most_methods_annotate, "PR: 2 above the prior"),
    "13": (ten_iterations_bring_most, "Above the prior at 3: yes"),
    "14": (refusing_pays, r"Above the prior at level \d+: yes"),
    "15": (regions_are_named, "methods: 2 above the prior"),
    "20": (only_real_words_gain, "than under the prior: yes"),
    "21": (some_words_are_visual, "1. of 12 words are visual"),
    "40": (the_benchmark_is_met, r"highest pixel accuracy, (0\.[6-9]|1)"),
    "41": (later_models_annotate, "linear-D-0 beats the prior on PR: yes"),
}


@pytest.fixture
def saved(monkeypatch):
    """The tables that a notebook would publish."""
    tables = {}
    monkeypatch.setattr(Study, "save_table", lambda _, table, name: tables.update({name[:-4]: table}))
    return tables


@pytest.mark.parametrize(
    "check",
    [
        *(check for check, _ in LEARNT.values()),
        proposals_learn,
        words_refer_to_pictures,
        keywords_name_pixels,
    ],
)
def test_the_published_scenes_pass_the_check(check):
    assert check(published)


def test_the_published_scenes_have_the_planted_words_and_features():
    table = published("vocabulary")
    means = table[table.split != "train"].groupby(["question", "split", "measure", "option"]).value.mean()
    assert means["planted synonyms"].mean() > 0.5
    for measure in "PR", "KL":
        assert means["merging", "heldout", measure, "chosen"] > means["merging", "heldout", measure, "random"]
    assert means["features", "validation", "kept"][["noise", "colour"]].tolist() == [0, 1]
    assert means["words", "heldout", "AUC"][list(RANDOM_ADJECTIVES)].max() < 0.6


def test_the_published_scenes_show_the_dial_and_search_at_work():
    curve = published("proxy")
    assert curve.label_entropy.is_monotonic_increasing and curve.naming.min() > 0.05
    search = published("search").pivot(index="words", columns="method", values="map")
    assert (search["kernel-annotator"] > 2 * search.chance).all()


def test_the_regions_of_scenes_allow_most_pixels_to_be_named(project):
    set_parameters(project, collections=FEW_SCENES)
    found = run_notebook("10", "few")
    assert found["allowed"] > 0.9 and 0 < found["covered"].min() <= found["covered"].max() < 1.0001
    assert found["blobs"].shape == (8, 40)


def test_every_model_but_the_control_learns_the_toy():
    found = run_notebook("11")
    assert found["learnt"] == ["linear-I-0", "linear-D-0", "linear-C-0"]
    assert found["naming"]["linear-I-2"] == pytest.approx(1 / 3, abs=0.01)


def test_the_folder_is_annotated_and_searched():
    found = run_notebook("52")
    assert found["trial"].score > found["trial"].prior_score + 0.05
    best, worst = (sum(bool({"boat", "sea"} & set(p.words)) for p in found[end]) for end in ("best", "worst"))
    assert found["unknown"] == ["on", "the"] and best >= worst + 2


def test_every_proposal_is_tried_and_one_sample_decides_none(project, saved, capsys):
    set_parameters(project, protocol={"samples": 1})
    run_notebook("30", edits=[("[10, 30, 200]", "[2, 4]")])
    assert set(saved["proposals"].measure) == {"PR", "NS", "KL", "region_PR"}
    pooled = heldout(saved["proposals"], "KL").set_index("option").value
    assert pooled["sum"] != pooled["maximum"]
    assert " ".join(capsys.readouterr().out.split()).count(": undecided") == 7


def test_on_the_published_scenes_nulls_take_over_only_from_even_odds():
    edition = (ROOT / "results/scenes/30_proposals.ipynb").read_text(encoding="utf-8")
    found = re.findall(r"From a start at (0.\d), NULL takes (\d+)% of the regions, and (\d+)%", edition)
    shares = {start: list(map(int, both)) for start, *both in found}
    assert min(shares["0.5"]) > 50 > max(shares["0.2"])


def test_the_planted_adjectives_of_the_published_scenes_are_told_apart():
    z = published("visualness").set_index("word").z
    assert z[list(VISIBLE_ADJECTIVES)].max() < -3
    assert z[list(RANDOM_ADJECTIVES)].abs().max() < 3


@pytest.mark.filterwarnings("ignore:keywords and mask words barely overlap")
@pytest.mark.parametrize("notebook", LEARNT)
def test_the_check_and_the_finding_fail_on_shuffled_words(project, saved, capsys, notebook):
    check, sentence = LEARNT[notebook]
    set_parameters(project, protocol={"samples": 3}, visualness={"pictures": 20})
    set_parameters(project, beyond={"questions": QUICK["beyond"]["questions"] | {"samples": 3}})
    plain = masked(600)
    shuffled = plain.with_words_of(np.random.default_rng(0).permutation(len(plain)))
    for corpus, learnt in (plain, True), (shuffled, False):
        corpus.save(project / "toy.npz")
        run_notebook(notebook)
        assert check(saved.get) == learnt
        assert bool(re.search(sentence, capsys.readouterr().out)) == learnt


@pytest.mark.parametrize("notebook", ON_THE_PAPERS)
def test_each_thing_to_try_runs_and_changes_what_is_shown(project, capsys, notebook):
    def shown(edits):
        found = run_notebook(notebook, "few" if notebook == "10" else "toy", edits)
        return capsys.readouterr().out, [repr(found.get(name)) for name in ("name", "blobs", "naming")]

    set_parameters(project, collections=FEW_SCENES)
    masked(noise=0.4).save(project / "toy.npz")
    set_parameters(
        project, fit={"models": ["discrete-translation", "linear-I-0"]}, models={"start_subsets": 2}
    )
    edits, unedited = invited_edits(notebook), shown([])
    assert len(edits) in (2, 3)
    for edit in edits:
        assert shown([edit]) != unedited, edit


@pytest.mark.parametrize(
    ("notebook", "old", "new", "right"),
    [
        ("11", '"binary-D-2"', '"CRM"', "one of 'binary-I-0', "),
        ("12", "study.params.fit.models", "['linear-E-0']", "there are .*linear-D-0"),
        ("13", 'measure = "KL"', 'measure = "kl"', "one of 'KL', 'PR', 'NS'"),
        ("13", "study.params.iterations.scored", "[]", "from 1 up"),
        ("14", "study.params.refusal.scatter_level", "30", "one of 0, 1, .* 20"),
        ("15", "study.params.correspondence.shown_model", "'tree'", "there are .*binary-C-2"),
        ("21", "set_size = settings.pictures", "set_size = 500", r"can be 1 to \d+"),
    ],
)
def test_a_wrong_value_gets_the_right_ones(notebook, old, new, right):
    with pytest.raises(InputError, match=right):
        run_notebook(notebook, edits=[(old, new)])


@pytest.mark.parametrize(
    ("notebook", "cause"), [("01", "as blobs"), ("10", "as blobs"), ("21", "only tokens")]
)
def test_a_collection_is_refused_in_the_first_cell(project, notebook, cause):
    corpus = masked()
    replace(corpus, blobs=corpus.blobs.argmax(axis=1), truth=None, truth_vocabulary=()).save(
        project / "toy.npz"
    )
    first = [cell for cell in cells_of(notebook) if cell["cell_type"] == "code"][1]
    with pytest.raises(InputError, match=cause):
        exec("".join(first["source"]), {"collection": "toy", "publish": False})


def test_a_notebook_shows_an_input_error_in_one_line(project, capsys):
    try:
        InteractiveShell.instance(ipython_dir=str(project)).run_cell("import wordpix\nwordpix.Study('none')")
    finally:
        InteractiveShell.clear_instance()
    (line,) = capsys.readouterr().out.splitlines()
    assert line.startswith("InputError: ") and "toy" in line


def test_two_rules_of_one_model_get_different_lines():
    found = run_notebook("13", edits=[invited_edits("13")[1]])
    one, other = found["figures"][0].axes[0].lines[:2]
    assert one.get_linestyle() != other.get_linestyle()


@pytest.mark.parametrize(
    ("values", "answer"),
    [
        ([1.0, 1.1, 0.9], "yes, +1.000 (95%: +0.752 to +1.248)"),
        ([-1.0, -1.1, -0.9], "no, -1.000 (95%: -1.248 to -0.752)"),
        ([1.0, -1.0], "undecided, +0.000 (95%: -12.706 to +12.706)"),
        ([1.0], "undecided, +1.000 (too few samples for an interval)"),
        ([-1e-17, -1e-17], "no difference, +0.000 (95%: +0.000 to +0.000)"),
    ],
)
def test_an_answer_follows_its_interval(values, answer):
    assert difference(values, 0).answer() == answer


def test_unpaired_scores_are_undecided_if_their_intervals_overlap():
    low, middle, high = (pd.Series({"value": x, "low": x - 1, "high": x + 1}) for x in (0, 1.5, 3))
    assert beats(high, low) == "yes, 3.000 (2.000 to 4.000) against 0.000 (-1.000 to 1.000)"
    assert beats(low, high).startswith("no,") and beats(middle, low).startswith("undecided")


def test_no_output_is_hidden_from_nbval_and_no_cell_asserts():
    for notebook in [*ON_THE_PAPERS, "01", "30", "31", "32", "40", "41", "42", "52"]:
        for cell in cells_of(notebook):
            assert set(cell["metadata"].get("tags", [])) <= {"parameters"}
            assert not re.search(r"^\s*assert ", "".join(cell["source"]), re.M)


def test_wording():
    gains = pd.DataFrame({"a": [1, 1.01], "b": [1, 1.02], "c": [-1, -1.01], "d": [1, -1]})
    assert tally(gains, 0) == "2 above the prior, 1 below and 1 undecided"
    assert [listed(names) for names in ("", "a", "abc")] == ["none", "a", "a, b and c"]
    assert number(0.0625 + 1e-16) == number(0.0625 - 1e-16)
