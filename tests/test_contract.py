"""What every model promises."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from toys import small_model, toy, toy_lists

from wordpix import Corpus, InputError, load_model, make_model
from wordpix.measures.annotation import prediction_score
from wordpix.models.registry import MODEL_NAMES
from wordpix.storage import write_arrays

every_model = pytest.mark.parametrize("name", MODEL_NAMES)
both_kinds = pytest.mark.parametrize("tokens", [False, True], ids=["features", "tokens"])


def predictions(model, corpus):
    """Every prediction that the model can make, each checked to be a distribution."""
    found = [model.predict_words(corpus, rule) for rule in model.region_rules + model.picture_rules]
    assert all(table.shape == (len(corpus), len(model.vocabulary_)) for table in found)
    found += [model.predict_regions(corpus, rule) for rule in model.region_rules]
    assert len(found[-1]) == len(corpus.blobs)
    found = np.vstack(found)
    assert (found >= 0).all()
    assert_allclose(found.sum(axis=1), 1, atol=1e-9)
    return found


@every_model
@both_kinds
def test_seed_file_and_order_change_nothing(name, tokens, tmp_path):
    corpus, unseen = toy(tokens=tokens), toy(seed=1, tokens=tokens)
    model = small_model(name).fit(corpus)
    expected = predictions(model, unseen)
    assert model.vocabulary_ == corpus.vocabulary
    assert_array_equal(predictions(small_model(name).fit(corpus), unseen), expected)
    model.save(tmp_path / "model")
    assert_array_equal(predictions(load_model(tmp_path / "model"), unseen), expected)
    order = np.random.default_rng(0).permutation(len(unseen))
    assert_allclose(model.predict_words(unseen.take(order)), model.predict_words(unseen)[order], atol=1e-4)
    assert_array_equal(predictions(model, unseen.with_words_of(order)), expected)


@pytest.mark.parametrize("name", [name for name in MODEL_NAMES if name != "linear-I-2"])
@both_kinds
def test_beats_the_prior(name, tokens):
    corpus, unseen = toy(300, tokens=tokens), toy(200, seed=1, tokens=tokens)
    model = small_model(name, iterations=10).fit(corpus)
    actual = unseen.word_matrix()
    assert (
        prediction_score(model.predict_words(unseen), actual) > prediction_score(model.prior_, actual) + 0.1
    )


@every_model
def test_awkward_corpora_give_finite_answers(name):
    blobs, words = toy_lists(12)
    constant = [np.hstack([b, np.full((len(b), 1), 7.0)]) for b in blobs]
    corpus = Corpus.from_lists(constant * 2, [[], *words[1:]] * 2)
    far = Corpus.from_lists([np.full((2, 4), 1e30), np.full((1, 4), -1e4), constant[0]], [[]] * 3)
    model = small_model(name).fit(corpus)
    predictions(model, corpus)
    predictions(model, far)
    seen = small_model(name).fit(toy(tokens=True))
    predictions(seen, Corpus.from_lists([[10**9], [0, 777]], [[], []]))


@every_model
@both_kinds
def test_more_nodes_than_blobs(name, tokens):
    corpus = toy(4, seed=2, tokens=tokens)
    predictions(make_model(name, iterations=2).fit(corpus), toy(5, tokens=tokens))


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
    blobs, words = toy_lists(pictures, seed, tokens, apart, most)
    corpus = Corpus.from_lists(blobs, [["always"], *words[1:]])
    predictions(small_model(name, seed=seed).fit(corpus), toy(4, seed + 1, tokens, apart, most + 3))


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
