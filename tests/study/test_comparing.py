"""Comparisons on a toy project: its models are really fitted, and git and DVC really keep its runs."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from projects import masked
from toys import toy

import wordpix
from wordpix import InputError, Study, compare, export, sweep
from wordpix.pipeline.__main__ import main
from wordpix.study.comparing import compare_runs
from wordpix.study.runs import Run, computed_run

ROOT = Path(__file__).parents[2]
PARAMS = """\
format: 1
collections:
  scenes: {reader: corpus, path: toy.npz, max_samples: 3}
variants:
  one_node: {model: linear-D-0, nodes: 1}
protocol: {samples: 10, seed: 0, min_word_count: 5}
models: {nodes: 8, tokens: 8, start_subsets: 0}
fit: {seed: 0, iterations: 4, translation_iterations: 5, models: [discrete-translation, linear-D-0]}
"""
# The annotation stage, without a notebook's kernel.
STAGE = """\
from pathlib import Path

from wordpix import Study
from wordpix.study.digits import as_csv
from wordpix.study.provenance import Provenance
from wordpix.study.runs import computed_run
from wordpix.study.stamps import write_stamp

study = Study("scenes")
Path("results/scenes/annotation.csv").write_text(as_csv(computed_run("", study, "annotation").scores))
stamp = Provenance(Path.cwd(), study.params).stamp("12_annotation", "scenes")
write_stamp(Path.cwd(), "12_annotation", "scenes", stamp, ["annotation.csv"])
"""
PIPELINE = """\
stages:
  annotation:
    foreach: [scenes]
    do:
      cmd: python stage.py
      params: [collections, models, fit]
      outs:
      - results/scenes/annotation.csv: {cache: false}
      - data/stamps/scenes/12_annotation.json: {cache: false}
"""
NOTEBOOK = '{"cells": [{"cell_type": "code", "source": ["study.params.fit.models"]}]}'


def shell(command):
    done = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def edit(file, old, new):
    assert old in (text := Path(file).read_text())
    Path(file).write_text(text.replace(old, new))


def study_with(**changes):
    return Study("scenes", overrides={key.replace("__", "."): value for key, value in changes.items()})


def run_stage():
    exec(STAGE, {})


def make(line):
    """A line of the manual, in this process."""
    Path("python").write_text('#!/bin/sh\nprintf "%s\\0" "$@"')
    Path("python").chmod(0o755)
    arguments = shell(f"{line} RUN='./python' --old-file=setup --no-print-directory").split("\0")
    main(*arguments[1:-1])


@pytest.fixture(scope="module")
def committed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("PATH", os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]))
        patch.setenv("WORDPIX_CACHE", str(tmp_path_factory.mktemp("fits")))
        patch.setenv("DVC_SITE_CACHE_DIR", str(tmp_path_factory.mktemp("dvc")))
        patch.setenv("LOKY_MAX_CPU_COUNT", "1")
        toy(240, apart=1.5).save("toy.npz")
        for name in "notebooks", "results/scenes", ".dvc":
            Path(name).mkdir(parents=True)
        for name in "Makefile", ".gitignore", ".dvc/config", ".dvc/.gitignore":
            shutil.copy(ROOT / name, name)
        for name, text in {"params.yaml": PARAMS, "dvc.yaml": PIPELINE, "stage.py": STAGE}.items():
            Path(name).write_text(text)
        for place in "notebooks", "results/scenes":
            Path(place, "12_annotation.ipynb").write_text(NOTEBOOK)
        run_stage()
        shell("git init -q && git config user.name test && git config user.email test@example.org")
        shell("git add . && git commit -qm baseline")
        yield folder


@pytest.fixture(autouse=True)
def project(committed, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(committed, tmp_path / "my project"))
    with plt.rc_context():
        yield
    plt.close("all")


def blocks_of_the_manual(language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", (ROOT / "docs/comparing.md").read_text())


def test_the_manuals_examples_run(capsys):
    masked().save("toy.npz")
    edit("params.yaml", "seed: 0, min", "split: drawn, seed: 0, min")
    shell("git commit -qam masks")
    printed, names = [], {}
    for line in "".join(blocks_of_the_manual("sh")).splitlines():
        if line.startswith("make"):
            make(line)
            printed.append(capsys.readouterr().out)
        elif not line.startswith("dvc plots"):  # this stage has none
            shell(line)
    exec("".join(blocks_of_the_manual("python")), names)
    swept, again, models, runs = printed
    assert "in 10 samples" in swept and re.search(r"(?m)^ +25 .* better$", swept)
    assert swept.partition("The table")[0] == again.partition("The plot")[0]
    assert "linear-D-0-region-only vs discrete-translation" in models and "mean_iou" in models
    assert "models.nodes: 8 -> 100" in runs and "in 10 samples" in runs and "Note" not in runs
    assert "| nodes = 100 | nodes = 8 |" in wordpix.to_markdown(compare("base", "small").table)
    assert max(len(line) for text in printed for line in text.splitlines()) <= 80
    assert list(names["comparison"].parameters.itertuples()) == [("fit.iterations", 4, 3)]
    assert "discrete-translation" in Path("tokens.md").read_text()
    assert shell("git status --porcelain --untracked-files=no") == ""


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex, with booktabs")
def test_the_manuals_document_compiles_and_fits_its_page():
    for name in "nodes.tex", "nodes.pdf":
        main("sweep", "models.nodes=1", "", "", "annotation", "heldout", name)
    Path("paper.tex").write_text(*blocks_of_the_manual("latex"))
    assert "Overfull" not in shell("pdflatex -halt-on-error -interaction=nonstopmode paper.tex")


@pytest.mark.parametrize("target, names", [("compare", "A B"), ("sweep", "SET MODEL")])
def test_a_value_reaches_neither_make_nor_a_shell_as_code(target, names):
    Path("show").write_text('#!/bin/sh\nprintf "%s\\n" "$@"')
    Path("show").chmod(0o755)
    text = "$(shell touch ran) `touch ran` $$(touch ran) \"; touch ran; ' a  b # * \\"
    values = {name: name + text for name in f"{names} COLLECTION TABLE SPLIT SAVE".split()}
    line = ["make", "-s", "--old-file=setup", target, "RUN=./show", *map("=".join, values.items())]
    printed = subprocess.run(line, capture_output=True, text=True, check=True).stdout
    assert printed.splitlines() == ["wordpix.pipeline", target, *values.values()]
    assert not Path("ran").exists()


def test_with_nothing_changed_every_row_is_the_same(capsys):
    run_stage()
    make("make compare")
    printed = capsys.readouterr().out
    assert "No parameter differs.\n\nFor B: 6 same." in printed and "stale" not in printed
    assert set(compare("HEAD", Study("scenes")).table.verdict) == {"same"}


@pytest.mark.parametrize("change, verdict", [(0.0001, "same"), (0.0002, "better")])
def test_only_the_last_published_digit_may_differ(change, verdict):
    scores = pd.read_csv("results/scenes/annotation.csv")
    scores.loc[scores.method != "prior", "value"] += change
    scores.to_csv("results/scenes/annotation.csv", index=False, float_format="%.4f")
    assert set(compare().table.verdict) == {verdict}


def test_the_difference_and_its_interval_by_hand():
    settings = computed_run("", Study("scenes"), "annotation").settings

    def run(values):
        scores = {"sample": range(4), "method": "m", "split": "heldout", "measure": "PR", "value": values}
        return Run("", pd.DataFrame(scores), settings)

    a = np.array([0.1, 0.5, 0.3, 0.7])
    b = Run("", run(a + [0.02, 0.02, 0.02, 0.06]).scores[::-1], settings)
    row = compare_runs(run(a), b, "toy", "annotation", "heldout").table.iloc[0]
    half = 3.182446 * 0.02 * (1 / 4 + 1 / 3) ** 0.5
    assert list(row.iloc[2:]) == pytest.approx([0.4, 0.43, 0.03, 0.03 - half, 0.03 + half, "undecided"])


def test_a_real_change_is_decided_and_another_seed_is_not():
    ten = study_with(collections__scenes__max_samples=10)
    worse = compare("linear-D-0", "one_node", ten)
    assert set(worse.table.verdict) == {"worse"} and not worse.notes
    assert list(worse.parameters.itertuples()) == [("nodes", 8, 1)]
    assert set(compare("one_node", "linear-D-0", ten).table.verdict) == {"better"}
    assert set(compare(ten, study_with(collections__scenes__max_samples=10, fit__seed=1)).table.verdict) == {
        "undecided"
    }


@pytest.mark.parametrize("key, value", [("seed", 1), ("train_share", 0.5), ("min_word_count", None)])
def test_other_samples_or_vocabularies_are_not_paired(key, value):
    value = value or Study("scenes").samples[0].train.word_matrix().sum(axis=0).min() + 1  # drops a word
    found = compare("HEAD", Study("scenes", overrides={f"protocol.{key}": value}))
    assert set(found.table.verdict) == {"unpaired"} and found.table.low.isna().all()
    assert f"differ (protocol.{key}). Pairing is not valid" in found.notes[0]


def test_a_threshold_that_leaves_the_vocabulary_alone_is_paired():
    assert set(compare("HEAD", study_with(protocol__min_word_count=6)).table.verdict) == {"same"}


def test_changed_pictures_are_seen_though_no_parameter_differs():
    toy(241, apart=1.5).save("toy.npz")
    found = compare("HEAD", Study("scenes"))
    assert found.parameters.empty and set(found.table.verdict) == {"unpaired"}
    assert "the data or the code has changed" in found.notes[0]


def test_another_level_unpairs_ns_alone():
    table = compare("HEAD", study_with(annotation__ns_level=3)).table
    assert set(zip(table.measure, table.verdict, strict=True)) == {
        ("PR", "same"),
        ("NS", "unpaired"),
        ("KL", "same"),
    }


def test_only_shared_samples_and_methods_are_compared():
    found = compare("HEAD", study_with(protocol__samples=2, fit__models=["linear-D-0", "one_node"]))
    assert set(found.table.method) == {"linear-D-0-doc-vert"}
    assert set(found.table.query("measure != 'NS'").verdict) == {"same"}
    for text in (
        "the samples 2.",
        "only B has them: the methods one_node",
        "fit.models: adds one_node; drops discrete",
    ):
        assert text in str(found)


def test_stale_results_show_the_parameters_that_made_them():
    edit("params.yaml", "nodes: 8", "nodes: 100")
    found = compare()
    assert found.parameters.empty and set(found.table.verdict) == {"same"}
    assert "workspace are stale" in found.notes[0] and "models.nodes" in found.notes[0]


def test_an_edited_variant_that_was_not_run_again_is_named():
    edit("params.yaml", "nodes: 1}", "nodes: 2}")
    assert "are stale: its params.yaml has changed variants.one_node.nodes" in compare().notes[0]


def test_results_of_other_code_or_without_a_stamp_are_named():
    edit("notebooks/12_annotation.ipynb", "study.params", "1, study.params")
    assert "workspace are stale: code" in compare().notes[0]
    edit("results/scenes/annotation.csv", "0,prior,train,PR,", "0,prior,train,PR,1")
    assert "workspace may be stale: no stamp" in compare().notes[0]


def test_a_setting_that_the_collection_overrides_is_named():
    edit("params.yaml", "toy.npz,", "toy.npz, models: {nodes: 8},")
    found = compare(Study("scenes"), study_with(models__nodes=4, protocol__samples=20, regions__keep=2))
    assert found.parameters.empty
    assert found.notes[:3] == [
        "models.nodes (8 -> 4) has no effect on scenes: it has its own, collections.scenes.models.nodes.",
        "protocol.samples (10 -> 20) has no effect on scenes: it is held to collections.scenes.max_samples.",
        "regions.keep (8 -> 2) has no effect on scenes: it comes with its regions and features.",
    ]
    with pytest.raises(
        InputError, match="no effect on scenes: it has its own, collections.scenes.models.nodes"
    ):
        sweep("models.nodes", [4])
    assert sweep("collections.scenes.models.nodes", [4]).present == "8"


@pytest.mark.parametrize(
    "model, changes",
    [
        ("discrete-translation", {}),
        ("discrete-translation", {"models.tokens": 3}),
        ("one_node", {"fit.seed": 1}),
        ("binary-I-2", {}),
    ],
)
def test_a_setting_that_no_scored_model_uses_is_named(model, changes):
    base = {"fit.models": [model], "models.levels": 2}
    found = compare(*(Study("scenes", overrides=base | more) for more in ({}, changes | {"models.nodes": 4})))
    assert found.notes[0].startswith("models.nodes has no effect")
    assert not any("tokens" in note for note in found.notes)


def test_a_sweep_is_its_values_compared_with_the_present_one():
    found = sweep("models.nodes", np.array([16, 1, 8, 16]))
    assert found.table.value.tolist() == ["1", "8", "16"] * 3 and "in 10 samples" in found.subject
    one, present = (found.table[found.table.value == value] for value in ("1", "8"))
    pair = compare("linear-D-0", "one_node").table
    columns = ["difference", "low", "high"]
    np.testing.assert_allclose(one[["mean", *columns]], pair[["B", *columns]])
    np.testing.assert_allclose(present["mean"], pair.A)
    assert set(one.verdict) == {"worse"} and set(present.verdict) == {"present"}

    wordpix.plot_sweep(found)
    bars = [ax.collections[0].get_segments()[0][:, 1] for ax in plt.gcf().axes]
    np.testing.assert_allclose(bars, pair[["low", "high"]].add(pair.A, axis=0))
    assert "95% intervals of the difference from models.nodes = 8" in plt.gcf().get_suptitle()


@pytest.mark.parametrize(
    "setting, values, method, present",
    [
        ("models.tokens", [3], "discrete-translation", "8"),
        ("models.levels", [1], "binary-I-2", "2"),
        ("models.start_variance", [3.0], "linear-D-0", "null"),
        ("variants.one_node.fit_power", [0.5], "one_node", "1.0"),
    ],
)
def test_a_sweep_finds_a_model_that_the_setting_changes(setting, values, method, present):
    edit("params.yaml", "linear-D-0]", "linear-D-0, binary-I-2]")
    edit("params.yaml", "tokens: 8", "tokens: 8, levels: 2")
    edit("params.yaml", "nodes: 1}", "nodes: 3}")
    found = sweep(setting, values)
    assert found.table.method.str.startswith(method).all() and found.present == present
    wordpix.plot_sweep(found)
    plt.gcf().canvas.draw()


@pytest.mark.parametrize(
    "change, model, message",
    [
        ("", "", "as in: make sweep SET=models.nodes=25,100"),
        ("models.nodes=[4", "", "not valid YAML"),
        ("models.node=4", "", "models.node: no such setting"),
        ("models.nodes=4,many", "", "models.nodes: Input should be a valid integer"),
        ("models.nodes=8", "", "no other value here than its present one"),
        ("refusal.scatter_level=3", "", "does not bear on the scores"),
        ("models.factors=3", "", "changes no score of discrete-translation, linear-D-0"),
        ("models.levels=3", "linear-D-0", "changes no score of linear-D-0:"),
        ("models.nodes=4", "linear-E-0", "no model or variant is called"),
    ],
)
def test_a_mistake_in_a_sweep_is_named(change, model, message):
    with pytest.raises(InputError, match=message):
        main("sweep", change, model, "", "annotation", "heldout", "")


def test_the_benchmark_is_compared_fresh_or_stored():
    found = compare("one_node", "linear-D-0", table="benchmark").table
    assert list(found.measure) == ["precision", "recall", "f1", "n_plus"] and found.low.notna().all()
    rows = "method,measure,value,low,high\nm,plain_f1,0.2,,\nm,f1,0.3,,\nm,power,1,,\n"
    Path("results/scenes/benchmark.csv").write_text(rows)
    shell("git add . && git commit -qm benchmark")
    edit("results/scenes/benchmark.csv", "0.2", "0.25")
    stored = compare(table="benchmark").table
    assert stored[["measure", "B", "verdict"]].values.tolist() == [
        ["f1", 0.25, "undecided"],
        ["rebalanced_f1", 0.3, "same"],
    ]
    with pytest.raises(InputError, match="two of a kind"):
        compare("HEAD", Study("scenes"), table="benchmark")


@pytest.mark.parametrize("a, b", [("one_node", "linear-D-0"), ("linear-D-0", "one_node")])
def test_an_exported_table_names_its_sides_and_the_winner(a, b):
    found = compare(a, b).table
    head, _, first, *_, notes = wordpix.to_markdown(found).replace("\\", "").splitlines()
    cells = dict(zip(head.strip("| ").split(" | "), first.strip("| ").split(" | "), strict=True))
    assert list(cells) == ["measure", b, a, "difference", "95% interval", "better"]
    assert cells["better"] == "linear-D-0" and float(cells["linear-D-0"]) > float(cells["one_node"])
    for fact in f"{b}-doc-vert vs {a}-doc-vert", "scenes, annotation, heldout", "10 samples", "Nadeau":
        assert fact in notes


@pytest.mark.parametrize("suffix", [".tex", ".md", ".pdf", ".png", ".svg"])
@pytest.mark.parametrize("line", ["make compare A=one_node B=linear-D-0", "make sweep SET=models.nodes=1"])
def test_an_export_says_how_to_make_it_again(line, suffix):
    def text_of(file):
        return (
            " ".join(map(str, Image.open(file).info.values()))
            if suffix == ".png"
            else file.read_text("latin-1")
        )

    file = Path.cwd() / "out" / f"table{suffix}"
    make(f"{line} SAVE={shlex.quote(str(file))}")
    text = text_of(file)
    assert f"wordpix {wordpix.__version__}, at commit {shell('git rev-parse HEAD')[:12]}" in text
    assert "scenes, annotation, heldout" in text and "Nadeau" in text and "my project" not in text
    if suffix == ".tex":
        make(re.search(r"(?m)^% (make .*)", text)[1])
        assert Path(file.name).read_text() == text
    assert re.search(rf"{line} .*SAVE={file.name}", text)


def test_an_export_from_python_gives_the_call_without_the_users_folders():
    elsewhere = str(Path(shutil.copy("toy.npz", "copy.npz")).absolute())
    export(compare("HEAD", study_with(collections__scenes__path=elsewhere)).table, "moved.tex")
    assert "copy.npz" in Path("moved.tex").read_text() and "project" not in Path("moved.tex").read_text()
    edit("params.yaml", "nodes: 1}", "nodes: 2}")
    found = compare(Study("scenes"), study_with(models__nodes=4))
    export(found.table, "nodes.tex")
    made, call = Path("nodes.tex").read_text().splitlines()[:2]
    assert made.endswith("-dirty")
    pd.testing.assert_frame_equal(eval(call.removeprefix("% ")).table, found.table)


def test_table_4_is_paired_only_on_the_same_regions():
    random = np.random.default_rng(0)
    kinds, words = random.integers(3, size=(200, 2)), np.array(["grass", "sea", "sky"])

    def save(truth):
        keywords = [sorted(set(words[row])) for row in kinds]
        areas = np.eye(3)[truth.ravel()] / 2
        wordpix.Corpus.from_lists(kinds, keywords, truth=areas, truth_vocabulary=tuple(words)).save("toy.npz")
        return study_with(fit__models=["discrete-translation"])

    with pytest.raises(InputError, match="no masks"):
        compare("one_node", "linear-D-0", table="correspondence")
    before = computed_run("", save(kinds), "correspondence")
    after = computed_run("", save(kinds // 2), "correspondence")
    same, other = (compare_runs(before, b, "toy", "correspondence", "heldout") for b in (before, after))
    assert list(same.table.measure) == ["PR", "NS", "KL"] and set(same.table.verdict) == {"same"}
    assert set(other.table.verdict) == {"unpaired"} and "or regions differ" in other.notes[0]


def test_an_experiments_name_means_the_one_on_this_commit():
    def keep(baseline, commit):
        shell(f"git update-ref refs/exps/{baseline[:2]}/{baseline[2:]}/idea {commit}")

    edit("params.yaml", "fit: {seed: 0", "fit: {seed: 1")
    run_stage()
    other, head = shell("git stash create").strip(), shell("git rev-parse HEAD").strip()
    keep("a" * 40, other)
    assert "undecided" in set(compare("HEAD", "idea").table.verdict)
    keep("b" * 40, head)
    with pytest.raises(InputError, match=f"several DVC experiments.*{other[:7]}"):
        compare("HEAD", "idea")
    keep(head, head)
    assert set(compare("HEAD", "idea").table.verdict) == {"same"}


@pytest.mark.parametrize(
    "arguments, message",
    [
        ({"b": "smal"}, "'smal' is no commit, DVC experiment, model or variant"),
        ({"a": "--help"}, "is no commit"),
        ({"b": "one_node"}, "one_node is a model or variant, but 'HEAD' is none; there are one_node, "),
        ({"collection": "corel"}, "HEAD has no results/corel/annotation.csv"),
        ({"table": "words"}, "one of annotation, correspondence, regions, benchmark"),
        ({"table": "regions"}, "`dvc repro correspondence@scenes` makes it"),
        ({"split": "test"}, "one of train, heldout, novel"),
        ({"split": "novel"}, "no scores on the split novel"),
    ],
)
def test_a_mistake_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        compare(**arguments)


def test_a_temporary_experiment_asks_for_an_untracked_module_to_be_added(monkeypatch):
    edit("params.yaml", "model: linear-D-0, nodes: 1", 'model: "untracked:Probe"')
    copy = Path(".dvc/tmp/exps/standalone/tmp1")
    copy.mkdir(parents=True)
    shutil.copy("params.yaml", copy)
    monkeypatch.chdir(copy)
    with pytest.raises(InputError, match="`git add` the module untracked"):
        Study("scenes").new_model("one_node")


def test_without_git_history_models_still_compare():
    shutil.rmtree(".git")
    with pytest.raises(InputError, match="no git history"):
        compare()
    assert len(compare("one_node", "linear-D-0").table) == 3


def test_the_plot_draws_each_interval():
    found = compare("one_node", "linear-D-0")
    wordpix.plot_comparison(found)
    drawn = [ax.collections[0].get_segments()[0][:, 0] for ax in plt.gcf().axes]
    np.testing.assert_allclose(drawn, found.table[["low", "high"]])


@pytest.mark.parametrize("values, drawn", [([30, 10], [10, 30]), (["tree", "line"], ["tree", "line"])])
def test_a_sweep_draws_the_mean_and_one_standard_error(values, drawn):
    scores = pd.DataFrame({"size": np.repeat(values, 2), "value": [1.0, 3.0, 1.0, 3.0]})
    scores = scores.assign(method="m", split="heldout", measure="PR")
    wordpix.plot_sweep(scores, "size")
    assert list(plt.gca().lines[0].get_xdata()) == drawn and list(plt.gca().lines[0].get_ydata()) == [2, 2]
    assert set(plt.gca().collections[0].get_paths()[0].vertices[:, 1]) == {1, 3}
    with pytest.raises(InputError, match="no column 'nodes'"):
        wordpix.plot_sweep(scores, "nodes")
