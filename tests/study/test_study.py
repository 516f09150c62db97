"""Ask, and it is computed; nothing that comes back is stale."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cloudpickle
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from projects import PROBE, masked, set_parameters

import wordpix
from wordpix import InputError, Study
from wordpix.measures.annotation import gains_over_prior
from wordpix.own_code import import_object
from wordpix.plots.style import colour
from wordpix.study.samples import prior_of
from wordpix.study.scoring import COLUMNS


def scores(study, name="linear-D-0"):
    return study.each(lambda sample: wordpix.evaluate(study.model(sample, name), sample), study.samples)


def in_cell(code, **variables):
    exec(code, variables := {"__name__": "__main__", **variables})
    return variables


def test_a_fit_is_made_once_and_stored_without_pickle(project, fits):
    first, second = (Study("toy").model(Study("toy").samples[0], "linear-D-0") for _ in range(2))
    assert fits == ["linear-D-0"]
    assert np.array_equal(first.word_table_, second.word_table_)
    (file,) = project.glob("data/cache/*/fits/*")
    assert np.array_equal(wordpix.load_model(file).word_table_, first.word_table_)


def test_overrides_and_settings_reach_the_model_and_no_other_study(project):
    study = Study("toy", overrides={"models.nodes": np.int64(5), "fit.seed": 2})
    model = study.model(study.samples[1], "linear-D-0", iterations=3)
    assert (model.nodes, len(model.history_), model.settings.seed) == (5, 3, 2001)
    assert Study("toy").params.models.nodes == 16
    with pytest.raises(InputError, match="models.nodez: no such setting"):
        Study("toy", overrides={"models.nodez": 5})


def test_each_seed_moves_only_its_own_draw(project):
    plain, fit, protocol = (Study("toy", overrides=o) for o in ({}, {"fit.seed": 1}, {"protocol.seed": 1}))
    assert np.array_equal(plain.samples[0].train.blobs, fit.samples[0].train.blobs)
    assert not scores(plain).equals(scores(fit))
    assert not np.array_equal(plain.samples[0].train.blobs, protocol.samples[0].train.blobs)
    assert protocol.new_model("linear-D-0", protocol.samples[1]).settings.seed == 1


def test_new_data_under_an_old_name_is_read(project):
    before = scores(Study("toy"))
    masked(noise=0.6).save(project / "toy.npz")
    assert scores(Study("toy")).value.mean() < before.value.mean() - 0.1


def test_a_damaged_entry_is_computed_again(project):
    before = scores(Study("toy"))
    for file in project.glob("data/cache/*/[cft]*/*"):
        file.write_bytes(file.read_bytes()[:40])
    assert_frame_equal(scores(Study("toy")), before)


def test_two_may_ask_at_once(project):
    with ThreadPoolExecutor(4) as pool:
        tables = list(pool.map(lambda _: scores(Study("toy")), range(4)))
    for table in tables:
        assert_frame_equal(table, scores(Study("toy")))
    assert len(list(project.glob("data/cache/*/fits/*"))) == 2


def test_forgetting_empties_the_cache_and_spares_other_files(project, fits):
    scores(study := Study("toy"))
    (project / "data/cache/notes.txt").write_text("mine")
    study.forget()
    assert (project / "data/cache/notes.txt").exists() and not list(project.glob("data/cache/**/*.npz"))
    scores(Study("toy"))
    assert len(fits) == 4


def test_an_unknown_or_absent_collection_says_what_to_do(project, monkeypatch):
    set_parameters(project, collections={"corel5k": {"reader": "corel5k"}})
    with pytest.raises(InputError, match="'tpy'; there are toy, corel5k"):
        Study("tpy")
    monkeypatch.setenv("WORDPIX_DATA", str(project))
    with pytest.raises(InputError, match="WORDPIX_ACCEPT_TERMS=yes"):
        _ = Study("corel5k").samples


def test_only_the_pipeline_publishes(project):
    with pytest.warns(UserWarning, match="only the pipeline publishes"):
        study = Study("toy", publish=True)
    study.save_table(pd.DataFrame({"a": [1]}), "annotation.csv")
    assert not (project / "results").exists()


COUNTED = """
scale = 2
def inner(x):
    return x * scale
def outer(x, plus=1):
    print(end=".")
    return {"x": x, "y": [inner(x) + plus for _ in "a"][0]}
"""


@pytest.mark.parametrize(
    ("old", "new", "y", "calls"),
    [
        ("plus=1):\n", 'plus=1):\n    """A docstring."""  # and a comment\n\n', 7, 1),
        ("scale = 2", "scale = 2\nunused = 3", 7, 1),
        ("scale = 2", "scale = 3", 10, 2),
        ("scale = 2", "scale = 2.0", 7, 2),
        ("x * scale", "x + scale", 6, 2),
        ("plus=1", "plus=2", 8, 2),
        ("+ plus for", "- plus for", 5, 2),
    ],
)
def test_a_cells_function_runs_again_exactly_when_what_it_uses_changes(project, capsys, old, new, y, calls):
    for code in COUNTED, COUNTED.replace(old, new):
        table = Study("toy").each(in_cell(code)["outer"], [3])
    assert (table.y.item(), len(capsys.readouterr().out)) == (y, calls)


@pytest.mark.parametrize(
    "held", ["np.array([{}])", "[{}]", "pd.Series([{}])", "{{0: {}}}", "pd.DataFrame([[{}]]).iloc[0]"]
)
def test_data_that_a_function_uses_is_part_of_its_key(project, held):
    for value in 1, 2:
        cell = in_cell(f"held = {held.format(value)}\nfirst = lambda _: held[0]", np=np, pd=pd)
        assert Study("toy").each(cell["first"], [0]).value.item() == value


def test_a_function_that_reads_parameters_follows_them(project):
    for draws in 5, 6:
        set_parameters(project, visualness={"draws": draws})
        cell = in_cell("ask = lambda _: study.params.visualness.draws", study=Study("toy"))
        anew = in_cell("ask = lambda _: Study('toy').params.visualness.draws", Study=Study)
        assert [cell["study"].each(c["ask"], [0]).value.item() for c in (cell, anew)] == [draws] * 2


def test_a_table_comes_back_as_it_was_returned(project):
    table = pd.DataFrame({"word": ["NA", "007", ""], "n": [1, 2, 3], "x": [0.1 + 0.2, np.nan, 1e-300]})
    for _ in range(2):
        assert_frame_equal(Study("toy").each(lambda _: table, [0]), table)
    with pytest.raises(InputError, match="returned a Hierarchical"):
        Study("toy").each(wordpix.make_model, ["linear-D-0"])
    with pytest.raises(InputError, match="a list of values"):
        Study("toy").each(len, "linear-D-0")


def test_what_finished_before_a_failure_is_kept(project, capsys):
    job = in_cell(
        "import os\ndef job(x):\n    print(x, end='')\n    assert x < 2 or os.path.exists('mended')"
    )["job"]
    with pytest.raises(AssertionError):
        Study("toy").each(job, range(3))
    (project / "mended").touch()
    Study("toy").each(job, range(3))
    assert capsys.readouterr().out == "0122"


@pytest.mark.parametrize("name", ["mine", "linear-probe", "binary-thing", "my model/2", "x-doc-vert"])
def test_a_class_of_ones_own_runs_under_any_name(project, name):
    (project / "my_models.py").write_text(PROBE)
    set_parameters(project, variants={name: {"model": "my_models:Probe"}}, fit={"models": [name]})
    study = Study("toy")
    assert set(scores(study, name).method) == {name}
    assert colour(name) not in (colour("another"), colour("linear-D-0"), colour("prior"))


def test_editing_a_module_refits_its_variant_alone(project, fits):
    variants = {
        "mine": {"model": "my_models:Probe", "ridge": 0.1},
        "small": {"model": "linear-D-0", "nodes": 4},
    }
    set_parameters(project, variants=variants, protocol={"samples": 1})

    def run(code):
        (project / "my_models.py").write_text(code)
        fits.clear()
        return pd.concat(scores(Study("toy"), name) for name in ("mine", "small", "linear-D-0"))

    first = run(PROBE)
    assert list(first.method.unique()) == ["mine", "small-doc-vert", "linear-D-0-doc-vert"]
    assert run(PROBE + "# A comment\n").equals(first) and fits == []
    assert not run(PROBE.replace("0.01)", "0.5)")).equals(first) and fits == ["mine"]


def test_iterations_reach_a_class_that_has_them_unless_its_variant_sets_them(project):
    (project / "my_models.py").write_text(
        PROBE.replace("ridge: float", "iterations: int = 1\n    ridge: float")
    )
    own = {"model": "my_models:Probe"}
    set_parameters(project, variants={"a": own, "b": own | {"iterations": 9}})
    assert [Study("toy").new_model(name).settings.iterations for name in "ab"] == [4, 9]


@pytest.mark.parametrize(
    ("variant", "message"),
    [
        ({"model": "linear-D-0", "nodez": 3}, "variants.mine: linear-D-0: nodez: no such setting"),
        ({"model": "linear-X-0"}, "variants.mine: no model is called"),
        ({"model": "absent:Probe"}, "put absent.py beside params.yaml"),
        ({"model": "json:loads"}, "variants.mine: .*subclass"),
    ],
)
def test_a_faulty_variant_is_named(project, variant, message):
    with pytest.raises(InputError, match=message):
        Study("toy", overrides={"variants.mine": variant}).new_model("mine")


def test_naming_a_standard_module_does_not_send_its_code_to_workers():
    assert import_object("fractions:Fraction")(1, 2) == 0.5
    assert "fractions" not in cloudpickle.list_registry_pickle_by_value()


def test_scores_are_aligned_by_word(project):
    sample = Study("toy").samples[0]
    model = Study("toy").model(sample, "linear-D-0")
    reordered = {split: part.with_vocabulary(part.vocabulary[::-1]) for split, part in sample.splits.items()}
    expected = wordpix.evaluate(model, sample)
    assert list(expected) == COLUMNS and expected.value.min() > 0.1
    assert_frame_equal(wordpix.evaluate(model, replace(sample, **reordered)), expected)
    fewer = wordpix.make_model("linear-D-0", nodes=16).fit(sample.train.with_vocabulary(list("lkjihg")))
    padded = np.pad(fewer.predict_words(sample.heldout)[:, ::-1], ((0, 0), (6, 0)))
    actual, prior = sample.heldout.word_matrix(), prior_of(sample)
    scored = wordpix.evaluate(fewer, sample).query("split == 'heldout'")
    assert scored.value.tolist() == pytest.approx(
        [*gains_over_prior(padded, actual, prior, sample.level).values()]
    )
    assert scored.value.iloc[0] < actual[:, 6:].sum() / actual.sum()  # the words that it lacks are misses


def test_log_probabilities_are_refused():
    class Logarithms(wordpix.Model):
        def _fit(self, corpus):
            pass

        def _predict_regions(self, corpus, rule):
            return np.tile(np.log(self.prior_), (len(corpus.blobs), 1))

    (sample,) = wordpix.draw_samples(masked(), min_word_count=3)
    with pytest.raises(InputError, match="negative weight .*np.exp"):
        wordpix.evaluate(Logarithms().fit(sample.train), sample)


def test_a_users_split_is_used_and_a_benchmarks_only_on_request():
    corpus = masked()
    assert len(wordpix.draw_samples(corpus, samples=3, min_word_count=3, split="drawn")) == 3
    assert len(wordpix.draw_samples(replace(corpus, benchmark=True), samples=3, min_word_count=3)) == 3
    (given,) = wordpix.draw_samples(corpus, min_word_count=3)
    assert repr(given) == "<Sample 0: 180 train, 60 heldout pictures; 12 words>"
    assert set(given.heldout.parts) == {"heldout"}
    with pytest.raises(InputError, match="comes with no split"):
        wordpix.draw_samples(replace(corpus, parts=None), split="given")


def test_a_protocol_that_leaves_little_warns_with_the_cause():
    two_folders = replace(masked(200), parts=None, groups=np.array(["a", "b"] * 100))
    with pytest.warns(UserWarning, match="75 training pictures.*100 pictures are set aside.*min_word_count"):
        wordpix.draw_samples(two_folders, samples=2, min_word_count=14)


def test_a_collection_overrides_the_protocol(project):
    study = Study("toy", overrides={"collections.toy.protocol": {"seen_groups": 1, "samples": 1}})
    assert [list(sample.splits) for sample in study.samples] == [["train", "heldout"]]


SCRIPT = """
import os, sys, numpy, wordpix
from distributed import LocalCluster

def score(name, sample):
    return wordpix.evaluate(study.model(sample, name), sample).assign(process=os.getpid())

if __name__ == "__main__":
    wordpix.register_model("in-cell", Probe)
    study = wordpix.Study("toy")
    local = study.each(score, ["in-cell", "mine"], study.samples)
    assert os.getpid() not in set(local.process)
    fitted = sorted(study.cache.folder.glob("fits/*"))
    study.model(study.samples[0], "in-cell"), study.model(study.samples[0], "mine")
    assert sorted(study.cache.folder.glob("fits/*")) == fitted
    study.forget()
    with LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as cluster:
        os.environ["WORDPIX_DASK"] = cluster.scheduler_address
        remote = study.each(score, ["in-cell", "mine"], study.samples)
    assert remote.value.equals(local.value) and not {os.getpid(), *local.process} & set(remote.process)
"""


def test_a_cells_function_and_model_run_in_workers_and_on_dask(project, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    (project / "my_models.py").write_text(PROBE)
    set_parameters(project, variants={"mine": {"model": "my_models:Probe", "ridge": 3}})
    done = subprocess.run([sys.executable, "-c", PROBE + SCRIPT], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_interface_needs_no_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    corpus = wordpix.load_collection("scenes", {"collections.scenes.pictures": 12})
    assert len(corpus) == 12 and not list(tmp_path.iterdir())
    with pytest.raises(InputError, match="there are corel16k, corel5k"):
        wordpix.load_collection("corel")


def test_regions_are_shown_with_their_words_as_text():
    rgb, labels = np.zeros((20, 30, 3), np.uint8), np.arange(600).reshape(20, 30) // 200
    figure = wordpix.show_regions(rgb, labels, ["$5 or $6", None, "sea"])
    assert [(t.get_text(), t.get_position()[1] // 7) for t in figure.axes[0].texts] == [
        (r"\$5 or \$6", 0),
        ("sea", 2),
    ]
    with pytest.raises(InputError, match="at most 3 words"):
        wordpix.show_regions(rgb, labels, list("abcd"))
