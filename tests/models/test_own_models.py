"""A user's class: registering it, its file, and what `check_model` says about the usual slips."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from released.own_models import NearestMean
from toys import small_model, toy

from wordpix import InputError, load_model, make_model
from wordpix.models.base import Model
from wordpix.models.checks import check_model
from wordpix.models.hierarchical import Hierarchical
from wordpix.models.registry import REGISTERED, register_model, restore_into


class Probe(Model):
    takes_tokens = False

    def _fit(self, corpus):
        self.weights_ = np.linalg.lstsq(corpus.mean_over_blobs(corpus.blobs), corpus.word_matrix())[0]

    def _predict_regions(self, corpus, rule):
        return (corpus.blobs @ self.weights_).clip(0.001)


@pytest.fixture(autouse=True)
def nothing_stays_registered():
    yield
    REGISTERED.clear()


def test_a_registered_model_is_made_saved_and_loaded(tmp_path):
    register_model("linear-probe", NearestMean)
    register_model("linear-probe", Probe)
    model = make_model("linear-probe")
    assert type(model) is Probe and list(model.fit_steps(toy())) == [1]
    assert model.annotation_rules == model.naming_rules == (None,)
    model.label = "a variant"
    model.save(tmp_path / "model")
    loaded, filled = load_model(tmp_path / "model"), restore_into(Probe("other"), *model.state())
    assert (loaded.label, filled.name) == (None, "other")
    for twin in loaded, filled:
        assert_array_equal(twin.predict_words(toy(seed=1)), model.predict_words(toy(seed=1)))
    with pytest.raises(InputError, match="needs features"):
        model.fit(toy(tokens=True))


def test_a_file_never_causes_an_import(tmp_path, monkeypatch):
    (tmp_path / "my_models.py").write_text("raise SystemExit('imported')")
    monkeypatch.syspath_prepend(tmp_path)
    for name in "my_models:Probe", "my_models.Probe", "my_models":
        Probe(name).fit(toy()).save(tmp_path / "model")
        with pytest.raises(InputError, match=rf"register_model\('{name}', Probe\)"):
            load_model(tmp_path / "model")


@pytest.mark.parametrize(
    ("name", "cls", "message"),
    [
        ("MoM-LDA", Probe, "built-in"),
        (Probe, "mine", "a name and then a class"),
        ("mine", dict, "subclass of"),
        ("mine", Probe("mine"), "subclass of"),
        ("mine", Model, "must define _fit and _predict_regions"),
    ],
)
def test_what_cannot_be_registered(name, cls, message):
    with pytest.raises(InputError, match=message):
        register_model(name, cls)


def test_a_subclass_of_the_family_says_which_member_it_is():
    register_model("mine", type("Mine", (Hierarchical,), {"member": "linear-D-0"}))
    mine, theirs = (small_model(name).fit(toy()) for name in ("mine", "linear-D-0"))
    assert_array_equal(mine.word_table_, theirs.word_table_)
    with pytest.raises(InputError, match="`member`"):
        Hierarchical("mine")


def also(step):
    return {"_fit": lambda self, corpus: (Probe._fit(self, corpus), step(self, corpus))}


def predicts(change):
    return {"_predict_regions": lambda self, c, rule: change(self, c, Probe._predict_regions(self, c, rule))}


@pytest.mark.parametrize(
    ("slip", "advice"),
    [
        ({"takes_tokens": True}, "takes_tokens = False"),
        (also(lambda self, c: c.blobs.sort(axis=0)), "changes the corpus's blobs"),
        (also(lambda self, c: setattr(self, "weights_", np.random.rand(3, 5))), "settings.seed"),
        (also(lambda self, c: setattr(self, "table_", {"sky": 1})), "cannot save `table_`, a dict"),
        (also(lambda self, c: setattr(self, "rows_", [[1], [1, 2]])), "cannot save `rows_`"),
        (also(lambda self, c: np.linalg.inv(np.cov(c.blobs.T))), "constant feature"),
        (also(lambda self, c: setattr(self, "k", 2)) | predicts(lambda self, c, p: p**self.k), "end in `_`"),
        (predicts(lambda self, c, p: c.mean_over_blobs(p)), r"\(blobs, words\) = \(\d+, 5\), not \(40, 5\)"),
        (predicts(lambda self, c, p: p - 0.002), "negative"),
        (predicts(lambda self, c, p: np.exp(-p - np.square(c.blobs[:, :1]) / 99)), "far from.*0 for every"),
        (predicts(lambda self, c, p: p + c.word_matrix()[c.blob_pictures]), "read only the blobs"),
        (predicts(lambda self, c, p: p / p.mean(axis=0)), "depends on the others"),
    ],
)
def test_the_check_says_what_to_mend(slip, advice):
    check_model(Probe)
    with pytest.raises(AssertionError, match=advice):
        check_model(type("Slipped", (Probe,), slip))
