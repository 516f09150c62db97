from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from wordpix import Corpus, InputError
from wordpix.storage import whole_file
from wordpix.study.samples import Protocol, draw_samples


def three():
    blobs, words = [[[1.0], [2.0]], [[3.0]], [[4.0], [5.0]]], [["sky", "NA", "sky"], [], ["Rhône", "sky"]]
    return Corpus.from_lists(blobs, words, names=["a", "b", "c"], areas=[0.1, 0.2, 0.3, 0.4, 0.5])


def test_taking_pictures_keeps_their_blobs_words_and_extras_together():
    taken = three().take([2, 0, 1])
    assert taken.blobs.ravel().tolist() == [4, 5, 1, 2, 3]
    assert taken.areas.tolist() == [0.4, 0.5, 0.1, 0.2, 0.3]
    assert taken.names.tolist() == ["c", "a", "b"]
    assert [taken.words_of(i) for i in range(3)] == [["Rhône", "sky"], ["NA", "sky"], []]


def test_another_vocabulary_drops_and_renumbers_words():
    assert three().with_vocabulary(["sky", "new"]).word_matrix().tolist() == [[1, 0], [0, 0], [1, 0]]


def test_a_saved_corpus_is_the_same_corpus_and_the_same_bytes(tmp_path):
    three().save(tmp_path / "one")
    loaded = Corpus.load(tmp_path / "one")
    for name, value in vars(three()).items():
        assert_array_equal(getattr(loaded, name), value)
    loaded.save(tmp_path / "two")
    assert (tmp_path / "one").read_bytes() == (tmp_path / "two").read_bytes()


@pytest.mark.parametrize(
    ("blobs", "words", "message"),
    [
        ([[0], [1]], [["a"]], "2 pictures, but words of 1"),
        ([[0]], ["sky"], "list of words"),
        ([[0]], [None], "list of words"),
        ([np.zeros((2, 0))], [[]], "picture 0 has no blobs"),
        ([[0], []], [[], []], "picture 1 has no blobs"),
        ([[0.5]], [[]], "must be integers"),
        ([[-1]], [[]], "negative"),
        ([[[1.0]], [[1.0, 2.0]]], [[], []], "same number of features"),
        ([[[np.inf]]], [[]], "infinite"),
        ([[[1.0], [1.0, 2.0]]], [[]], "picture 0: the rows differ in length"),
        ([[[1.0, None]]], [[]], "picture 0: give only numbers"),
        ([[0]], [[None]], "picture 0 has None among its words"),
        ([[0]], [["sky", np.nan]], "nan among its words"),
        ([[0]], [np.nan], "list of words"),
        ([[0]], [[["sky"]]], "among its words"),
        ([[0]], [[" "]], "not blank"),
    ],
)
def test_bad_lists_are_named(blobs, words, message):
    with pytest.raises(InputError, match=message):
        Corpus.from_lists(blobs, words)


@pytest.mark.parametrize(
    ("extras", "message"),
    [
        ({"areas": [0.5, np.nan, 0.5]}, "areas must be finite, but row 1"),
        ({"areas": [0.5, -0.1, 0.5]}, "cannot be negative"),
        ({"areas": [[0.5], [0.2, 0.5]]}, "areas: the rows differ"),
        ({"areas": [0.5, 0.5]}, "2 rows where 3 are needed, one a blob"),
        ({"picture_features": [[1.0], [np.nan]]}, "picture_features must be finite, but row 1"),
        ({"picture_features": [1.0, 2.0]}, "one row of numbers a picture"),
        ({"picture_truth": [[np.inf], [0]], "truth_vocabulary": ["a"]}, "picture_truth must be finite"),
        ({"truth": np.ones((3, 2)), "truth_vocabulary": ["a"]}, "2 columns, but truth_vocabulary 1"),
        ({"truth_vocabulary": "sky"}, "list of words"),
        ({"groups": ["a", None]}, "groups: give only numbers or only text"),
        ({"groups": [1, np.nan]}, "groups must be finite"),
        ({"group": [1, 2]}, "has no group, only"),
    ],
)
def test_bad_extras_are_named(extras, message):
    with pytest.raises(InputError, match=message):
        Corpus.from_lists([[0], [1, 2]], [["a"], []], **extras)


@pytest.mark.parametrize(
    ("vocabulary", "message"),
    [("w1", "list of words.*'w1'"), (["a", "a"], "more than once"), ([None], "None")],
)
def test_a_bad_vocabulary_is_named(vocabulary, message):
    with pytest.raises(InputError, match=message):
        three().with_vocabulary(vocabulary)


def test_text_columns_as_pandas_gives_them_can_be_saved(tmp_path):
    Corpus.from_lists([[0], [1]], [["a"], []], names=np.array(["x", "y"], object)).save(tmp_path / "c")
    assert Corpus.load(tmp_path / "c").names.tolist() == ["x", "y"]


def test_words_must_fit_the_pictures_and_the_vocabulary():
    with pytest.raises(InputError, match="offsets"):
        three().with_words_of([0, 1])
    with pytest.raises(InputError, match="positions"):
        replace(three(), vocabulary=("sky",))


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(KeyboardInterrupt), whole_file(tmp_path / "file") as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_samples_split_groups_and_take_their_vocabulary_from_training():
    pictures = np.arange(1000)
    words = [["all", f"parity {i % 2}", f"group {i // 100}", f"rare {i % 100}"] for i in pictures]
    corpus = Corpus.from_lists([[0]] * 1000, words, names=pictures, groups=pictures // 100)
    samples = draw_samples(corpus, Protocol())
    assert len({tuple(sample.train.names) for sample in samples}) == 10
    for sample in samples:
        assert [len(part) for part in sample.splits.values()] == [600, 200, 200]
        assert_array_equal(np.sort(np.concatenate([part.names for part in sample.splits.values()])), pictures)
        assert not set(sample.novel.groups) & {*sample.train.groups, *sample.heldout.groups}
        expected = {"all", "parity 0", "parity 1", *(f"group {group}" for group in sample.train.groups)}
        assert set(sample.novel.vocabulary) == set(sample.train.vocabulary) == expected
    assert draw_samples(Corpus.from_lists([[0]] * 1000, words), Protocol())[0].novel is None
    with pytest.raises(InputError, match="protocol.min_word_count"):
        draw_samples(corpus.take(slice(10)), Protocol())
