"""The notebooks' own cells, on small collections with planted answers."""

from dataclasses import replace
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pytest
from coco_folder import write_coco
from projects import PROBE, ROOT, masked, run_notebook, set_parameters

from wordpix import Corpus, InputError, Study, show_regions
from wordpix.collections.scenes import HIERARCHY
from wordpix.measures.annotation import prediction_score
from wordpix.measures.correspondence import true_words
from wordpix.plots.gallery import Gallery
from wordpix.study.hierarchies import hierarchy_of

QUICK = {
    "iterations": {"scored": [1, 3]},
    "visualness": {"components": 12, "pictures": 6, "draws": 4, "null_draws": 20, "kept_shares": [0.5]},
    "beyond": {
        "benchmark": {"draws": 20, "models": ["linear-D-0", "region-namer"]},
        "questions": {
            **{"samples": 1, "models": ["word-gaussians"], "labelled": [5, 1000]},
            **{"fit_powers": [0.5], "predict_powers": [0.5], "null_strength": 1e6},
        },
    },
}


@pytest.fixture(autouse=True)
def quick(project):
    set_parameters(project, **QUICK)
    (project / "data/tables").mkdir(parents=True)
    (project / "data/tables/visual_ratings.csv").symlink_to(ROOT / "data/tables/visual_ratings.csv")


def drawn(variables):
    """Every number in the notebook's lines, bars and dots."""
    axes = [ax for figure in variables["figures"] for ax in figure.axes]
    bars = [patch.get_extents().bounds for ax in axes for patch in ax.patches]
    return repr([bars, [line.get_xydata().tolist() for ax in axes for line in ax.lines]])


@pytest.mark.parametrize(
    ("notebook", "old", "new"),
    [
        ("13", "methods = study.params.iterations.methods", "methods = ['linear-I-0-doc-vert']"),
        ("40", "study.params.beyond.benchmark.models", "['region-namer']"),
        ("41", "counts = settings.labelled", "counts = [20, 50]"),
    ],
)
def test_changing_a_visible_line_changes_the_figure(notebook, old, new):
    assert drawn(run_notebook(notebook)) != drawn(run_notebook(notebook, edits=[(old, new)]))


def test_a_variant_works_in_every_list(project):
    (project / "my_models.py").write_text(PROBE)
    beyond = {name: section | {"models": ["mine"]} for name, section in QUICK["beyond"].items()}
    set_parameters(
        project,
        variants={"mine": {"model": "my_models:Probe"}, "small": {"model": "binary-D-2", "levels": 2}},
        **dict.fromkeys(("iterations", "refusal"), {"methods": ["mine", "small-ave-vert"]}),
        **{"information": {"model": "mine"}, "visualness": {"pruning_model": "mine"}, "beyond": beyond},
        correspondence={"shown_model": "mine"},
    )
    for notebook in "13", "14":
        assert set(run_notebook(notebook)["table"].method) - {"prior"} == {"mine", "small-ave-vert"}
    assert [run_notebook(notebook)["name"] for notebook in ("15", "20", "21")] == ["mine"] * 3
    assert set(run_notebook("40")["benchmark"].method) == set(run_notebook("41")["later"].method) == {"mine"}


def test_the_level_and_the_iterations_reach_what_they_name(project):
    before = run_notebook("13")["table"], run_notebook("21")["pruning"]
    set_parameters(project, annotation={"ns_level": 3, "also_levels": [3, 11]})
    moved = run_notebook("13")["table"].value != before[0].value
    assert set(before[0].measure[moved]) == {"NS"} and run_notebook("14")["level"] == 3
    tables = run_notebook("12")
    at = {level: sorted(rows.value) for level, rows in tables["at_levels"].groupby("level")}
    assert at[3] == sorted(tables["table"].query("measure == 'NS'").value) != at[11]
    set_parameters(project, fit={"iterations": 1})
    assert not run_notebook("21")["pruning"].after.equals(before[1].after)


def test_table_4_holds_gains_over_an_absolute_prior_and_counts_its_regions(project, capsys):
    set_parameters(project, fit={"models": ["binary-C-2"]}, protocol={"samples": 1})
    found = run_notebook("15")
    pr = found["scores"].query("split == 'heldout' and measure == 'PR'").set_index("method").value
    assert list(pr.index) == ["prior", "binary-C-2-region-only", "binary-C-2-region-cluster"]
    sample = found["samples"][0]
    regions = found["study"].model(sample, "binary-C-2").predict_regions(sample.heldout, "region-cluster")
    absolute = prediction_score(regions, true_words(sample.heldout))
    assert pr["prior"] + pr["binary-C-2-region-cluster"] == pytest.approx(absolute)
    assert "Table 4 scores 96 of the 96 held-out regions" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"truth": None, "truth_vocabulary": ()}, "no masks"),
        ({"truth_vocabulary": tuple("MNOPQRSTUVWX")}, "no mask word"),
    ],
)
def test_without_masks_regions_are_still_named(project, capsys, changes, cause):
    replace(masked(), **changes).save(project / "toy.npz")
    set_parameters(project, correspondence={"shown_model": "linear-D-0"})
    found = run_notebook("15")
    assert found["scores"].empty and found["regions"].keyword.mean() > 0.7
    printed = capsys.readouterr().out
    assert cause in printed and "Table 4 and the related-word scores cannot be made" in printed


def test_a_coco_folder_runs_through_annotation_and_correspondence(project):
    block = write_coco(project / "coco", 160)
    block["protocol"]["split"] = None  # by default, its own split is the one sample
    set_parameters(project, collections={"coco": block}, models={"nodes": 30, "tokens": 30})
    assert run_notebook("12", "coco")["means"].min() > 0.1
    assert run_notebook("15", "coco")["by_sample"].mean().min() > 0.1


def test_neither_test_pictures_nor_masks_reach_the_benchmarks_fits(project):
    first = run_notebook("40")["benchmark"]
    corpus = masked()
    order, test = np.arange(len(corpus)), corpus.parts == "heldout"
    order[test] = order[test][::-1]
    truth = np.where(test[corpus.blob_pictures, None], corpus.truth, corpus.truth[:, ::-1])
    replace(corpus.with_words_of(order), truth=truth).save(project / "toy.npz")
    second = run_notebook("40")["benchmark"]
    same = first.measure.isin(["caution", "power", "pixel_accuracy"])
    assert first.value[same].tolist() == second.value[same].tolist() != []
    assert (
        first.query("measure == 'recall'").value.min() > 0.9 > second.query("measure == 'recall'").value.max()
    )


def test_the_benchmark_agrees_with_the_public_functions(project):
    masked(noise=0.5).save(project / "toy.npz")
    found = run_notebook("40")
    own = found["benchmark"].query("method == 'linear-D-0'").set_index("measure").value
    names = {"PR": "region_pr_gain"} | {
        name: f"plain_{name}" for name in ("precision", "recall", "f1", "n_plus")
    }
    for table in found["public"]:
        assert table.value.tolist() == pytest.approx(own[table.measure.replace(names)].tolist())


def test_the_questions_vary_what_they_say():
    found = run_notebook("41")
    labelled, tempering, null = (
        found[name].query("split != 'novel'").set_index(["measure", "variant"]).value
        for name in ("labelled", "tempering", "null_word")
    )
    assert set(labelled["KL"].index) == {"0", "5", "all"}
    assert labelled["KL", "all"] != labelled["KL", "0"] == pytest.approx(tempering["KL", "plain"])
    assert tempering["fit_power", "tempered prediction"] == tempering["predict_power", "tempered EM"] == 1
    assert set(null["null_share"].index) == {"NULL without a prior", "NULL with its prior"}


def test_pruning_keeps_the_predictable_words(project):
    corpus, random = masked(600), np.random.default_rng(1)
    words = [corpus.words_of(i) + list(random.choice(list("MNOPQRSTUVWX"), 2)) for i in range(len(corpus))]
    Corpus.from_lists(list(corpus.blobs.reshape(600, 2, -1)), words).save(project / "toy.npz")
    set_parameters(project, visualness={"pictures": 30, "draws": 10})
    pr = run_notebook("21")["pruning"].query("measure == 'PR'").groupby("pruning")[["before", "after"]].mean()
    assert (pr.loc["visualness"] > pr.loc["random"] + 0.2).all()


@pytest.mark.filterwarnings("ignore:the protocol leaves little")
def test_the_second_paper_on_a_few_scenes(project):
    set_parameters(project, collections={"few": {"reader": "scenes", "pictures": 90, "max_samples": 1}})
    set_parameters(project, visualness={"components": 30})
    information = run_notebook("20", "few")
    assert information["corpus"].blobs.shape == (90 * 16, 52)
    rows = information["samples"].set_index(["words", "table"])
    assert rows.likelihood_gain["real", "III"] > rows.likelihood_gain["shuffled", "III"]
    assert rows.information["real", "V"] == rows.information["shuffled", "V"]
    visualness = run_notebook("21", "few")
    crimson = visualness["colours"].set_index("word").loc["crimson"]
    assert crimson["last"] > crimson["first"] > crimson["random"]

    changed = Study("few", overrides={"regions.parts": 4})
    with pytest.raises(InputError, match="regions have changed"):
        Gallery(changed).named_regions(visualness["corpus"], np.zeros(90 * 8, int), {"one": [0]}, "")
    assert hierarchy_of(changed)[0] == HIERARCHY
    (project / "data/tables/few_senses.csv").write_text("word,sense,ancestors\ncow,cow.n.01,x.n.01\n")
    assert hierarchy_of(changed)[0] == {"cow": ("x.n.01",)}


def test_a_gallery_shows_photographs_unless_it_is_published(project):
    set_parameters(project, collections={"coco": write_coco(project / "coco", 4)})
    study, shown = Study("coco"), {}
    for study.publish in False, True:
        Gallery(study).regions(study.corpus, [0], "one")
        shown[study.publish] = np.asarray(plt.gca().images[0].get_array())
        plt.close()
    photograph = Gallery(study).pictures[study.corpus.names[0]].load()
    assert np.array_equal(shown[False], photograph) and not np.array_equal(shown[True], photograph)
    assert len(np.unique(shown[True].reshape(-1, 3), axis=0)) <= study.params.regions.parts


def test_the_words_on_narrow_regions_do_not_cover_each_other():
    labels = np.tile(np.arange(100) // 10, (100, 1))
    figure = show_regions(np.zeros((100, 100, 3), np.uint8), labels, ["mountain"] * 10)
    figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in figure.axes[0].texts]
    assert len(boxes) == 10 and not any(one.overlaps(other) for one, other in combinations(boxes, 2))
