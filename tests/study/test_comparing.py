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
from toys import toy

import wordpix
from wordpix import InputError, Study, compare
from wordpix.pipeline.__main__ import main
from wordpix.study.comparing import compare_runs
from wordpix.study.runs import Run, computed_run

ROOT = Path(__file__).parents[2]
PARAMS = """\
format: 1
collections:
  scenes: {reader: corpus, path: toy.npz}
variants:
  one_node: {model: linear-D-0, nodes: 1}
protocol: {samples: 3, seed: 0, min_word_count: 5}
models: {nodes: 8, tokens: 8, start_subsets: 0}
fit: {seed: 0, iterations: 4, translation_iterations: 5, models: [discrete-translation, linear-D-0]}
"""
# The study's chain of stages, over scores that the tests have computed.
PIPELINE = """\
stages:
  fit:
    foreach: [scenes]
    do:
      cmd: cp ready/${models.nodes}-${fit.seed}.csv fit.csv
      params: [collections.scenes, protocol, models, fit]
      outs: [fit.csv: {cache: false}]
  annotation:
    foreach: [scenes]
    do:
      cmd: mkdir -p results/scenes && cp fit.csv results/scenes/annotation.csv
      deps: [fit.csv]
      outs: [results/scenes/annotation.csv: {cache: false}]
"""


def shell(command):
    done = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def edit(file, old, new):
    assert old in (text := Path(file).read_text())
    Path(file).write_text(text.replace(old, new))


def study_with(**changes):
    return Study("scenes", overrides={key.replace("__", "."): value for key, value in changes.items()})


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
        for name in "ready", ".dvc":
            Path(name).mkdir()
        for name in "Makefile", ".dvc/config", ".dvc/.gitignore":
            shutil.copy(ROOT / name, name)
        Path("params.yaml").write_text(PARAMS)
        Path("dvc.yaml").write_text(PIPELINE)
        for nodes, seed in (8, 0), (100, 0), (8, 1):
            run = computed_run("", study_with(models__nodes=nodes, fit__seed=seed), "annotation")
            run.scores.to_csv(f"ready/{nodes}-{seed}.csv", index=False, float_format="%.6g")
        shell("git init -q && git config user.name test && git config user.email test@example.org")
        shell("dvc repro && git add . && git commit -qm baseline")
        yield folder


@pytest.fixture(autouse=True)
def project(committed, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(committed, tmp_path / "my project"))
    with plt.rc_context():
        yield
    plt.close("all")


def test_the_manuals_examples_run(capsys):
    manual = (ROOT / "docs/comparing.md").read_text()
    printed, names = [], {}
    for language, block in re.findall(r"(?s)```(\w+)\n(.*?)```", manual):
        if language == "python":
            exec(block, names)
        for line in block.splitlines() if language == "sh" else ():
            if line.startswith("make"):
                main(*shlex.split(shell(f"{line} --dry-run --old-file=setup --no-print-directory"))[3:])
                printed.append(capsys.readouterr().out.partition("The plot is in")[0])
            else:
                shell(line.replace("git restore", "git restore fit.csv"))
    nodes, seed, both, models = printed
    assert "models.nodes: 8 -> 100" in nodes and "3 same" in nodes and "stale" not in nodes
    assert "linear-D-0-doc-vert " in nodes and "discrete-translation" not in nodes
    assert "fit.seed: 0 -> 1" in seed and "6 undecided" in seed
    assert "fit.seed: 1 -> 0" in both and "models.nodes: 8 -> 100" in both and ", train:" in both
    assert "linear-D-0-doc-vert vs discrete-translation" in models
    assert max(len(line) for text in printed for line in text.splitlines()) <= 80
    assert list(names["comparison"].parameters.itertuples()) == [("fit.iterations", 4, 3)]
    assert all(Path(name).read_bytes().startswith(b"%PDF") for name in ("small.pdf", "nodes.pdf"))
    assert r"\toprule" in Path("iterations.tex").read_text()
    assert len(Path("nodes.md").read_text().splitlines()) == 2 + 3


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
    ten = study_with(protocol__samples=10)
    worse = compare("linear-D-0", "one_node", ten)
    assert set(worse.table.verdict) == {"worse"} and not worse.notes
    assert list(worse.parameters.itertuples()) == [("nodes", 8, 1)]
    assert set(compare("one_node", "linear-D-0", ten).table.verdict) == {"better"}
    assert set(compare(ten, study_with(protocol__samples=10, fit__seed=1)).table.verdict) == {"undecided"}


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
    for text in "the samples 2.", "only B has them: the methods one_node", "B adds one_node; drops discrete":
        assert text in str(found)


def test_stale_results_show_the_parameters_that_made_them():
    edit("params.yaml", "nodes: 8", "nodes: 100")
    found = compare()
    assert found.parameters.empty and set(found.table.verdict) == {"same"}
    assert "workspace are stale" in found.notes[0] and "models.nodes" in found.notes[0]


def test_an_edited_variant_that_was_not_run_again_is_named():
    scores = computed_run("", study_with(fit__models=["one_node"]), "annotation").scores
    scores.to_csv("results/scenes/annotation.csv", index=False)
    shell("git commit -qam variant")
    edit("params.yaml", "nodes: 1}", "nodes: 2}")
    assert "variants.one_node.nodes: 1 -> 2" in str(found := compare())
    assert "The variant one_node differs, but its scores do not: they may be stale." in found.notes


def test_results_that_the_lock_does_not_describe_are_named():
    shutil.copy("ready/8-1.csv", "results/scenes/annotation.csv")
    assert "workspace may be stale" in compare().notes[0]
    shell("git restore results")
    edit(
        "dvc.lock",
        "outs:\n    - path: fit.csv\n      hash: md5\n      md5: ",
        "outs:\n    - path: fit.csv\n      md5: x",
    )
    assert "workspace may be stale" in compare().notes[0]  # refitted, but not scored again


def test_a_collections_own_size_masks_the_general_one():
    edit("params.yaml", "toy.npz}", "toy.npz, models: {nodes: 8}}")
    edit("params.yaml", "nodes: 8, tokens", "nodes: 100, tokens")
    assert compare("HEAD", Study("scenes")).parameters.empty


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

    shutil.copy("ready/8-1.csv", "results/scenes/annotation.csv")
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
        ({"b": "one_node"}, "one_node is a model or variant, but 'HEAD' is none"),
        ({"collection": "corel"}, "HEAD has no results/corel/annotation.csv"),
        ({"table": "words"}, "one of annotation, correspondence"),
        ({"split": "test"}, "one of train, heldout, novel"),
        ({"split": "novel"}, "no scores on the split novel"),
    ],
)
def test_a_mistake_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        compare(**arguments)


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
