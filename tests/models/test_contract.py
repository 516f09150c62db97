"""What every model promises."""

import inspect
import json
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from toys import small_model, toy, toy_lists

from wordpix import Corpus, InputError, load_model, make_model
from wordpix.measures.annotation import prediction_score
from wordpix.models.checks import check_model, every_prediction
from wordpix.models.registry import MODEL_NAMES, model_class
from wordpix.storage import write_arrays

every_model = pytest.mark.parametrize("name", MODEL_NAMES)
KINDS = [(name, False) for name in MODEL_NAMES]
KINDS += [(name, True) for name in MODEL_NAMES if model_class(name).takes_tokens]


@every_model
def test_the_contract(name):
    check_model(small_model(name))


@pytest.mark.parametrize(("name", "tokens"), [kind for kind in KINDS if kind[0] != "linear-I-2"])
def test_beats_the_prior(name, tokens):
    corpus, unseen = toy(300, tokens=tokens), toy(200, seed=1, tokens=tokens)
    model = small_model(name, iterations=40 if name == "MoM-LDA-shared" else 10).fit(corpus)
    actual = unseen.word_matrix()
    assert (
        prediction_score(model.predict_words(unseen), actual) > prediction_score(model.prior_, actual) + 0.1
    )


@every_model
def test_huge_features_give_finite_answers(name):
    every_prediction(small_model(name).fit(toy(12)), Corpus.from_lists([np.full((2, 3), 1e30)], [[]]))


@pytest.mark.parametrize(("name", "tokens"), KINDS)
def test_more_nodes_than_blobs(name, tokens):
    corpus = toy(4, seed=2, tokens=tokens)
    every_prediction(make_model(name, iterations=2).fit(corpus), toy(5, tokens=tokens))


@every_model
def test_bad_input_is_named(name):
    with pytest.raises(InputError, match="NaN"):
        small_model(name).fit(Corpus.from_lists([[[np.nan, 1.0]]], [["a"]]))
    with pytest.raises(InputError, match="empty corpus"):
        small_model(name).fit(Corpus.from_lists([], []))
    with pytest.raises(InputError, match="not fitted"):
        small_model(name).predict_words(toy())
    model = small_model(name).fit(toy())
    with pytest.raises(InputError, match="3 features, but these blobs have 2"):
        model.predict_words(Corpus.from_lists([np.ones((2, 2))], [[]]))
    with pytest.raises(InputError, match="not 'best'"):
        model.predict_words(toy(), "best")
    with pytest.raises(InputError, match="nodez: no such setting"):
        make_model(name, nodez=3)


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        ("linear-D-0", "nodes"),
        *(("binary-I-2", setting) for setting in ("levels", "branching", "start_subsets")),
        *(("MoM-LDA", setting) for setting in ("clusters", "factors")),
    ],
)
def test_an_absurd_size_is_refused_before_any_work(name, setting):
    with pytest.raises(InputError, match=setting):
        make_model(name, **{setting: 10**9})


@pytest.mark.parametrize("refusal", [20, -0.1, np.nan, "0.2"])
def test_refusal_is_a_probability(refusal):
    with pytest.raises(InputError, match="refusal is a probability"):
        small_model("discrete-translation").fit(toy()).predict_regions(toy(), refusal=refusal)


def test_only_a_corpus_is_fitted():
    with pytest.raises(InputError, match="cannot fit a tuple: give a Corpus"):
        small_model("CRM").fit(toy_lists())


@every_model
def test_blocks_change_no_prediction(name, monkeypatch):
    model, unseen = small_model(name).fit(toy()), toy(seed=1)
    whole = every_prediction(model, unseen)
    monkeypatch.setattr("wordpix.models.base._CELLS", 512 * 20)
    assert len(list(model.in_blocks(unseen))) > 3
    assert_allclose(every_prediction(model, unseen), whole, atol=1e-4)


@pytest.mark.parametrize("name", ["discrete-translation", "binary-D-0", "CRM", "region-namer"])
def test_prediction_needs_little_more_memory_than_its_result(name, monkeypatch):
    monkeypatch.setattr("wordpix.models.base._CELLS", 2**15)
    corpus = toy().with_vocabulary([*toy().vocabulary, *map(str, range(500))])
    model, unseen = small_model(name).fit(corpus), toy(1000)
    model.predict_words(corpus)
    tracemalloc.start()
    size, peak = model.predict_words(unseen).nbytes, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.5 * size


def test_making_a_model_imports_nothing_slow():
    script = (
        "import sys, wordpix.models.registry as r; [*map(r.make_model, r.MODEL_NAMES)]; print(*sys.modules)"
    )
    imported = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "wordpix.beyond.namer" in imported
    assert not imported & {"numba", "pandas", "sklearn", "scipy.special", "scipy.linalg", "scipy.sparse"}


@every_model
def test_rows_in_the_tables_are_the_papers(name):
    expected = (None,), (None,)
    if name.startswith("binary"):
        expected = (
            ("ave-vert", "doc-vert", "region-cluster", "region-only"),
            ("region-only", "region-cluster"),
        )
    if name.startswith("linear"):
        expected = ("region-only" if "-C-" in name else "doc-vert",), ("region-only",)
    assert (make_model(name).annotation_rules, make_model(name).naming_rules) == expected


def test_help_shows_the_settings_and_a_model_takes_them_whole():
    model = make_model("binary-I-2", levels=4)
    assert inspect.signature(type(model)).parameters["levels"].default == 9
    twin = type(model)("binary-D-0", model.settings, seed=3)
    assert (twin.settings.levels, twin.settings.seed) == (4, 3)


def test_the_table_of_nodes():
    corpus = Corpus.from_lists([[0]] * 30 + [[1]] * 10, [["sky"]] * 30 + [["sea"]] * 10)
    table = make_model("binary-I-2", levels=1).fit(corpus).node_table(words=9)
    assert table.words.tolist() == ["sky, sea", "sea, sky"]
    assert_allclose(table.weight, [0.75, 0.25], atol=0.01)
    tree = small_model("binary-C-0", null_prior=0.5).fit(corpus).node_table(1).sort_values("node")
    assert tree.level.tolist() == [0, 1, 1, 2, 2, 2, 2] and set(tree.words) <= {"sky", "sea"}
    with pytest.raises(InputError, match="not fitted"):
        make_model("MoM-LDA").node_table()


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(
    name=st.sampled_from(MODEL_NAMES),
    pictures=st.integers(3, 25),
    most=st.integers(1, 30),
    seed=st.integers(0, 1000),
    tokens=st.booleans(),
    apart=st.sampled_from([0.0, 1.0, 1e3]),
)
def test_any_corpus_gives_distributions(name, pictures, most, seed, tokens, apart):
    tokens &= model_class(name).takes_tokens
    blobs, words = toy_lists(pictures, seed, tokens, apart, most)
    corpus = Corpus.from_lists(blobs, [["always"], *words[1:]])
    every_prediction(small_model(name, seed=seed).fit(corpus), toy(4, seed + 1, tokens, apart, most + 3))


@pytest.mark.parametrize("name", ["linear-D-0", "binary-I-2", "MoM-LDA"])
def test_units_of_features_do_not_matter(name):
    blobs, words = toy_lists()
    plain, other = (
        Corpus.from_lists(blobs, words),
        Corpus.from_lists([b * [1e3, 1e-3, 1] + [0, 0, 500] for b in blobs], words),
    )
    assert_allclose(
        small_model(name).fit(other).predict_words(other),
        small_model(name).fit(plain).predict_words(plain),
        atol=0.01,
    )


def test_a_doubtful_region_says_nothing():
    corpus = Corpus.from_lists([[0], [1], [1]], [["sky"], ["sea"], ["sky"]])
    model = make_model("discrete-translation").fit(corpus)
    assert_allclose(model.predict_regions(corpus, refusal=0.6), [[0, 1], [0, 0], [0, 0]])
    assert_allclose(model.predict_regions(corpus, refusal=0.5), [[0, 1], [0.5, 0.5], [0.5, 0.5]])


def test_damaged_foreign_and_newer_files_are_refused(tmp_path):
    file = tmp_path / "model"
    model = small_model("linear-D-0").fit(toy())
    model.save(file)
    whole = file.read_bytes()
    for damaged in (b"", whole[: len(whole) // 2], whole[:300] + bytes(50) + whole[350:]):
        file.write_bytes(damaged)
        with pytest.raises(InputError, match="damaged"):
            load_model(file)
    header, arrays = model.state()
    write_arrays(file, "model", 2, header, arrays)
    with pytest.raises(InputError, match="newer wordpix"):
        load_model(file)
    with file.open("wb") as opened:
        np.savez(opened, header=np.array([json.loads], object))
    with pytest.raises(InputError, match="damaged"):
        load_model(file)
    toy().save(file)
    with pytest.raises(InputError, match="holds a corpus"):
        load_model(file)
