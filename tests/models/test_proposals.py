"""What the first paper proposes but does not measure, against transcriptions and planted truth."""

from copy import deepcopy

import numpy as np
import pytest
from numpy.testing import assert_allclose
from toys import small_model, toy
from transcriptions import Hierarchy, Pairings, pictures_of

from wordpix import Corpus, InputError, check_model, load_model, make_model
from wordpix.models.checks import every_prediction

NULL_WORD = {"null_prior": 0.3, "null_strength": 4.0}
NULL_REGION = {"null_region_prior": 0.6, "null_strength": 4.0}
EVERYTHING = NULL_WORD | NULL_REGION | {"null_by": "word", "pairing": "fertility"}


def fitted_beside(transcription, name, tokens=False, **settings):
    """A model and its transcription after three steps from one uneven start, in which no matchings tie."""
    corpus = toy(14, seed=3, tokens=tokens, apart=1.0, most=3)
    settings = {"nodes": 3, "levels": 2, "start_subsets": 0} | settings
    start, model = (small_model(name, iterations=n, **settings) for n in (0, 3))
    table, words = start.fit(corpus).word_table_, len(corpus.vocabulary)
    uneven = np.random.default_rng(0).dirichlet(np.full(words, 5.0), start.nodes).T
    table[:words] = uneven * table[:words].sum(axis=0)
    begin = model._start

    def uneven_start(*arguments):
        data = begin(*arguments)
        model.word_table_ = table
        return data

    model._start = uneven_start
    slow = transcription(start, pictures_of(start, corpus))
    assert_allclose(model.fit(corpus).history_, [slow.step() for _ in range(3)], rtol=1e-4)
    assert_allclose(model.word_table_, slow.word_table, atol=2e-4)
    assert_allclose(model.blob_table_, slow.blob_table, atol=2e-4)
    return model, slow, corpus.take(slice(4))


@pytest.mark.parametrize(
    ("name", "tokens"),
    [("linear-I-0", False), ("binary-I-0", False), ("binary-I-1", False), ("binary-D-0", True)],
)
def test_refitting_and_marginalising_follow_section_3(name, tokens, monkeypatch):
    monkeypatch.setattr("wordpix.models.marginal._AT_ONCE", 3)
    model, slow, few = fitted_beside(Hierarchy, name, tokens, refit_iterations=4, kept_pictures=7)
    blobs = [blobs for blobs, _ in slow.pictures[: len(few)]]
    assert_allclose(
        model.predict_words(few, "refit"), [slow.predict_refitted(b, 4) for b in blobs], atol=5e-4
    )
    expected = [slow.predict_marginal(b, range(0, 14, 2)) for b in blobs]
    assert_allclose(model.predict_words(few, "marginal"), expected, atol=5e-4)


def test_the_further_rules_make_rows_only_when_asked_for():
    assert make_model("linear-I-0", refit_iterations=5).annotation_rules == ("doc-vert", "refit")
    assert make_model("binary-I-0", kept_pictures=5).annotation_rules[2] == "marginal"
    with pytest.raises(InputError, match="not 'refit'"):
        small_model("binary-I-0", kept_pictures=5).fit(toy()).predict_words(toy(), "refit")


def test_a_tree_may_branch_differently_on_each_level():
    model, slow, few = fitted_beside(Hierarchy, "binary-D-2", fan_outs=[1, 3, 1, 2])
    assert model.paths_[:, 4].tolist() == [0, 1, 3, 6, 12]
    assert_allclose(
        model.predict_words(few, "doc-vert")[0], slow.predict(slow.pictures[0][0], "doc-vert"), atol=5e-4
    )


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("linear-C-0", {"pairing": "one-to-one"}),
        ("linear-C-0", {"pairing": "fertility", "fertility_strength": 2.0}),
        ("linear-C-0", NULL_WORD),
        ("linear-C-0", NULL_WORD | {"null_by": "word"}),
        ("linear-C-2", NULL_REGION),
        ("linear-C-2", NULL_WORD | NULL_REGION),
        ("binary-C-1", NULL_WORD | {"pairing": "one-to-one"}),
        ("binary-C-2", NULL_REGION | {"pairing": "one-to-one"}),
        ("binary-C-0", EVERYTHING),
    ],
    ids=lambda value: value if isinstance(value, str) else "+".join(map(str, value)),
)
def test_a_matching_is_the_best_of_all_that_its_options_allow(name, options):
    model, slow, few = fitted_beside(Pairings, name, **options)
    expected = [slow.predict_keywords(blobs) for blobs, _ in slow.pictures[: len(few)]]
    assert_allclose(model.predict_words(few), expected, atol=5e-4)


def planted(pictures, *things):
    """A thing is a word, its token, its regions, and the chances that it is shown and then written."""
    random, blobs, words = np.random.default_rng(0), [], []
    for _ in range(pictures):
        shown = [thing for thing in things if random.random() < thing[3]]
        blobs.append([token for _, token, regions, *_ in shown for _ in range(regions)])
        words.append([word for word, *_, written in shown if random.random() < written])
    kept = [i for i in range(pictures) if blobs[i]]
    return Corpus.from_lists([blobs[i] for i in kept], [words[i] for i in kept])


def test_planted_fertilities_are_recovered():
    corpus = planted(300, ("jet", 0, 1, 0.5, 1), ("sea", 1, 2, 0.5, 1), ("sky", 2, 5, 0.5, 1))
    model = make_model("linear-C-2", nodes=20, pairing="fertility", fertility_strength=0.0).fit(corpus)
    assert_allclose(model.fertility_, [1, 2, 5], atol=0.05)
    firm = make_model("linear-C-2", nodes=20, pairing="fertility", fertility_strength=1e6).fit(corpus)
    assert_allclose(firm.fertility_, len(corpus.blobs) / len(corpus.words), rtol=0.01)


def test_the_null_region_takes_the_word_that_names_no_region():
    corpus = planted(400, ("jet", 0, 1, 0.6, 1), ("july", 9, 0, 0.4, 1), ("sea", 1, 1, 0.6, 1))
    model = make_model("linear-C-2", nodes=20, null_region_prior=0.2, null_strength=1.0).fit(corpus)
    july = corpus.word_frequencies()[1] / len(corpus)
    assert_allclose(model.null_region_, [0, july, 0], atol=0.01)
    assert model.predict_regions(corpus)[:, 1].max() < 0.02
    assert model.predict_words(corpus)[:, 1].min() > 0.1


def test_a_prior_keeps_the_nulls_from_taking_everything():
    corpus, shares = toy(300), {}
    for prior, strength in (0.7, 0.0), (0.2, 1000.0):
        nulls = {"null_prior": prior, "null_region_prior": prior, "null_strength": strength}
        model = make_model("linear-C-2", nodes=6, **nulls).fit(corpus)
        shares[prior] = model.null_share_, model.null_region_share_
    assert min(shares[0.7]) > 0.95 and 0 < min(shares[0.2]) < max(shares[0.2]) < 0.2


def test_planted_chances_of_omission_are_recovered():
    things = (
        ("grass", 0, 1, 1, 1),
        ("people", 1, 1, 0.6, 0.4),
        ("sky", 2, 1, 0.5, 0.8),
        ("tiger", 3, 1, 0.3, 1),
    )
    corpus, options = planted(1000, *things), {"null_prior": 0.2, "null_by": "word", "null_strength": 1.0}
    model = make_model("linear-C-2", nodes=30, pairing="one-to-one", iterations=30, **options).fit(corpus)
    assert_allclose(model.omission_, [0, 0.6, 0.2, 0], atol=0.05)
    # People are as likely as a tiger to be there, but less likely to be written.
    both = Corpus.from_lists([[1, 3]], [[]])
    assert_allclose(model.predict_regions(both)[:, [1, 3]], np.eye(2), atol=0.05)
    assert_allclose(model.predict_words(both)[0, [1, 3]], [0.4 / 1.4, 1 / 1.4], atol=0.05)


@pytest.mark.parametrize("name", ["binary-I-1", "binary-D-2", "linear-D-0", "binary-C-0"])
def test_stochastic_counts_are_whole_and_average_to_the_expected_ones(name):
    # With at most two blobs and two words, every exponent is whole.
    corpus, model = toy(12, seed=3, apart=1.0, most=2), small_model(name, stochastic_iterations=1, levels=2)
    corpus = corpus.take(corpus.word_counts <= 2)
    data = model.fit(corpus)._start(corpus, np.random.default_rng(0))

    def counts(draws):
        fresh = deepcopy(data)
        fresh.draws, fresh.random = draws, data.random
        found = model._expect(fresh)[1]
        return np.r_[found.words.ravel(), found.blobs[:, -1], found.clusters, found.levels.ravel()]

    drawn = np.array([counts(1) for _ in range(300)])
    assert_allclose(drawn, drawn.round(), atol=1e-6)
    errors = np.sqrt((drawn.var(axis=0) + 0.01) / len(drawn))
    assert (np.abs(drawn.mean(axis=0) - counts(0)) < 4 * errors).all()


def test_only_the_first_iterations_are_stochastic():
    plain, short, long = (
        small_model("binary-I-2", iterations=12, stochastic_iterations=n, word_floor=0.0).fit(toy()).history_
        for n in (0, 2, 12)
    )
    assert plain[0] == pytest.approx(short[0]) and plain[1] != short[1]
    assert_allclose(short[:3], long[:3])
    assert np.diff(short[2:]).min() > -1e-4 > np.diff(long[2:]).min()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("binary-I-1", {"refit_iterations": 3, "kept_pictures": 9, "fan_outs": [3, 1]}),
        ("linear-D-0", {"refit_iterations": 3, "kept_pictures": 900, "stochastic_iterations": 3}),
        ("binary-C-0", EVERYTHING | {"kept_pictures": 9, "stochastic_iterations": 2}),
        ("linear-C-0", {"pairing": "one-to-one", "null_region_prior": 0.2, "null_strength": 0.0}),
    ],
)
def test_the_options_keep_every_promise_of_a_model(name, options, monkeypatch, tmp_path):
    check_model(model := small_model(name, start_subsets=1, **options))
    model.fit(toy()).save(tmp_path / "model")
    monkeypatch.setattr("wordpix.models.base._CELLS", 512 * 20)
    in_blocks = every_prediction(load_model(tmp_path / "model"), toy(seed=1))
    monkeypatch.undo()
    assert_allclose(in_blocks, every_prediction(model, toy(seed=1)), atol=1e-4)


@pytest.mark.parametrize(
    ("name", "options", "reason"),
    [
        ("linear-D-0", {"pairing": "fertility"}, "pairing is for the C models"),
        ("binary-I-0", {"null_region_prior": 0.2}, "null_region_prior is for the C models"),
        ("linear-C-0", {"null_by": "word"}, "set null_prior too"),
        ("binary-I-2", {"kept_pictures": 5}, "binary-I-2 has none"),
        ("binary-I-2", {"fan_outs": [1000, 1000]}, "fan_outs give over"),
        ("binary-I-2", {"fan_outs": [2, 0]}, "fan_outs"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(name, options, reason):
    with pytest.raises(InputError, match=reason):
        make_model(name, **options)
