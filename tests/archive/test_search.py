"""Finding pictures for a text."""

import shutil
from itertools import permutations

import numpy as np
import pytest
from commands import rows, run
from sklearn.metrics import average_precision_score

from wordpix import Corpus
from wordpix.archive.query import near_words, phrase_table, read_query
from wordpix.archive.search import find, query_scores, search, word_evidence
from wordpix.errors import InputError
from wordpix.measures.retrieval import chance_precision
from wordpix.models.base import Model
from wordpix.readers.folder import read_folder


class Told(Model):
    """A blob's features are its words' probabilities."""

    def _fit(self, corpus):
        pass

    def _predict_regions(self, corpus, rule):
        return corpus.blobs


def archive(**pictures):
    """From each picture's keywords, and its probabilities of boats, sea and water."""
    blobs = [[[*chances, 1 - sum(chances)]] for _, chances in pictures.values()]
    names = [name.replace("__", "/") + ".jpg" for name in pictures]
    model = Told().fit(Corpus.from_lists(blobs[:1], [["boats", "sea", "water", "zebra"]]))
    return model, Corpus.from_lists(blobs, [words.split() for words, _ in pictures.values()], names=names)


def order(model, corpus, text):
    return [name.removesuffix(".jpg") for name, _ in search(model, corpus, text)[0]]


def test_search_finds_unseen_pictures_without_keywords(model, tmp_path):
    run("example", folder := tmp_path / "new", "--pictures", 30, "--seed", 1)
    hidden = {picture.name: picture.words for picture in read_folder(folder).pictures}
    (table := tmp_path / "one.csv").write_text(f"file,keywords\n{max(hidden)},zebra\n")
    result = run("search", model, folder, "Zebras, in Narnia!", "--keywords", table)
    assert result.stderr == "unknown words: narnia\n"
    assert result.stdout.splitlines()[1] == f"{max(hidden)},1"
    gains = []
    for word in ("sea", "forest", "clouds", "mountain", "purple"):
        right = [
            word in hidden[row["file"]] for row in rows("search", model, folder, word, "--keywords", table)
        ]
        gains.append(average_precision_score(right, -np.arange(30)) - chance_precision(sum(right), 30))
    assert np.mean(gains) > 0.2


def test_the_command_ignores_case_accents_and_number(model, scenes, tmp_path):
    for name, scene in zip("abcd", sorted(scenes.rglob("*.jpg")), strict=False):
        shutil.copy(scene, tmp_path / f"{name}.jpg")
    table = tmp_path / "keywords.csv"
    table.write_text("file,keywords\na.jpg,sea\nb.jpg,Rhône\nc.jpg,goose\nd.jpg,Straße\n", encoding="utf-8")
    for text, name in {"rhone": "b.jpg", "geese": "c.jpg", "STRASSE": "d.jpg"}.items():
        first, second = rows("search", model, tmp_path, text, "--keywords", table, "--top", 2)
        assert first == {"file": name, "score": "1"} and float(second["score"]) < 0.01


def test_a_picture_does_not_win_on_one_word_alone():
    model, corpus = archive(
        only_sea=("sea", (0.02, 0.5, 0.1)),
        only_boats=("boats", (0.5, 0.001, 0.1)),
        boats_on_water=("boats water", (0.5, 0.001, 0.1)),
        looks_like_both=("", (0.12, 0.12, 0.1)),
        both=("boats sea", (0.01, 0.01, 0.1)),
    )
    expected = ["both", "looks_like_both", "boats_on_water", "only_sea", "only_boats"]
    assert order(model, corpus, "boats on the sea") == expected
    ranked, unused = search(model, corpus, "Boats on the sea")
    assert unused == ["on", "the"]
    assert [score for _, score in ranked[:2]] == pytest.approx([1, 0.12], rel=1e-3)
    words, evidence = word_evidence(model, corpus)
    assert words == model.vocabulary_
    assert sorted(query_scores(evidence, [0, 1]))[::-1] == pytest.approx([s for _, s in ranked], rel=2e-4)


def test_a_keyword_beats_the_surest_guess_in_either_number():
    model, corpus = archive(a=("", (1, 0, 0)), b=("boat", (0, 0, 0)), c=("boats", (0, 0, 0)))
    found = find(model, corpus, "boat")
    assert [(name, score < 1) for name, score in found.ranked] == [("b.jpg", 0), ("c.jpg", 0), ("a.jpg", 1)]
    assert "boat as keywords: 2;" in found.counts


def test_a_word_that_is_no_keyword_means_its_synonyms_and_kinds():
    model, corpus = archive(a=("", (0.01, 0, 0)), b=("", (0.6, 0, 0)), c=("yacht", (0, 0, 0)))
    assert order(model, corpus, "ships") == ["c", "b", "a"]
    with pytest.raises(InputError, match="unknown words: canoe"):
        search(model, corpus, "canoe")


def test_a_paragraph_is_illustrated_by_the_picture_with_most_of_it():
    model, corpus = archive(
        a=("zebra", (0.01, 0.01, 0.01)), b=("boats", (0.3, 0.01, 0.01)), c=("boats sea gull", (0.3, 0.3, 0.2))
    )
    text = "The boat's crew woke early.\nGulls were over the sea, and the water was calm; no zebra stirred."
    assert order(model, corpus, text)[0] == "c"
    assert find(model, corpus, text).unknown == "unknown words: crew, woke, early, calm, no, stirred"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("img_12", ["trip/IMG_12", "trip/IMG_120"]),
        ("IMG_120.JPG", ["trip/IMG_120"]),
        (r"C:\photos\trip\IMG_12.jpg", ["trip/IMG_12"]),
        ("ete", ["Été"]),
        ("sea", ["Été", "sea", "trip/IMG_120", "trip/IMG_12"]),
        ("sea.jpg", ["sea", "Été", "trip/IMG_120", "trip/IMG_12"]),
    ],
)
def test_a_file_is_found_by_its_name(text, expected):
    model, corpus = archive(
        trip__IMG_120=("", (0, 0.5, 0)),
        trip__IMG_12=("", (0, 0.1, 0)),
        sea=("", (0, 0, 0)),
        Été=("sea", (0, 0, 0)),
    )
    assert order(model, corpus, text) == expected and not find(model, corpus, text).unknown


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Narnia", "nothing found: unknown words: narnia. Known words include boats"),
        ("the baots", r"nothing found: unknown words: baots \(did you mean boats\?\)"),
        ("of the", "nothing found: 'of the' has no word"),
        ("", "nothing found"),
    ],
)
def test_it_says_when_nothing_was_found(text, message):
    with pytest.raises(InputError, match=message):
        search(*archive(a=("sea", (0.1, 0.1, 0.1))), text)


def test_a_query_matches_phrases_and_plurals():
    words = ["bear", "polar bear", "rhône-alpes", "sky", "clouds", "bush", "c++", "001", "glass", "glasses"]
    known, unknown = parse_query("Polar bears; a cloud, RHÔNE ALPES skies, bushes, C++ 001 1 glasses", words)
    assert [words[i] for i in known] == [
        "polar bear",
        "clouds",
        "rhône-alpes",
        "sky",
        "bush",
        "c++",
        "001",
        "glasses",
    ]
    assert unknown == ["a", "1"]


SAME_WORD = """goose:geese mouse:mice child:children person:people fisherman:fishermen woman:women leaf:leaves
wolf:wolves knife:knives cactus:cacti ox:oxen volcano:volcanoes bus:buses foot:feet oasis:oases larva:larvae
Straße:STRASSE GROẞ:gross Tromsø:tromso Łódź:lodz İstanbul:istanbul Diyarbakır:DIYARBAKIR cœur:coeur
café:cafe\u0301 ΟΔΌΣ:οδος ﬁsh:fish हिंदी:हिंदी"""


@pytest.mark.parametrize("pair", SAME_WORD.split())
def test_either_form_finds_the_other(pair):
    for keyword, typed in permutations(pair.split(":")):
        assert parse_query(typed, ["sea", keyword]) == ([1], [])


@pytest.mark.parametrize("pair", ["plan:planes", "cafe:caves", "ガス:カス", "हिंदी:ह", "it:its", "wa:was"])
def test_other_words_stay_apart(pair):
    keyword, typed = pair.split(":")
    assert parse_query(typed, [keyword])[0] == []


def test_a_stop_word_is_a_keyword_only_alone_or_in_a_phrase():
    words = ["IT", "Isle of Man", "sea"]
    assert parse_query("it", words) == ([0], [])
    assert parse_query("it is the Isle of Man", words) == ([1], ["it", "is", "the"])


def test_near_spellings():
    words = ["lighthouse", "light", "polar bear", "pear", "sea"]
    assert near_words("lihgthuose", words) == ["lighthouse"]
    assert near_words("bear", words) == ["polar bear"]
    assert near_words("ligh", words) == ["light", "lighthouse"]
    assert near_words("tea", words) == []


@pytest.mark.parametrize(
    "pair", ["elefant:elephant", "elefants:elephant", "dolfin:dolphin", "airplne:airplane", "geeze:goose"]
)
def test_whatever_can_be_searched_for_is_suggested(pair):
    typed, meant = pair.split(":")
    with pytest.raises(InputError, match=rf"{typed} \(did you mean {meant}\?\)"):
        search(*archive(a=("elephant dolphin plane goose", (0.1, 0.1, 0.1))), typed)


@pytest.mark.parametrize(
    ("text", "expected", "counts"),
    [
        ("1000.jpg", ["1000", "trip/1000"], "files of that name: 2"),
        ("trip/1000.jpg", ["trip/1000"], "files of that name: 1"),
        ("/home/trip/1000.jpg", ["trip/1000"], "files of that name: 1"),
        ("1000", ["1000", "trip/1000", "21000"], "files of that name: 2; files with that in the path: 1"),
        ("trip", ["trip/1000"], "files with that in the path: 1"),
    ],
)
def test_only_files_of_a_name_are_counted_as_such(text, expected, counts):
    model, corpus = archive(**dict.fromkeys(["21000", "1000", "trip__1000"], ("", (0.1, 0.1, 0.1))))
    assert order(model, corpus, text) == expected and find(model, corpus, text).counts == counts


def test_chance_is_the_mean_over_every_order():
    precisions = [average_precision_score(order, range(6)) for order in set(permutations([1, 1, 0, 0, 0, 0]))]
    assert chance_precision(2, 6) == pytest.approx(np.mean(precisions))


def parse_query(text, words):
    """The positions in `words` of those in `text`, and the rest of the text."""
    query = read_query(text, phrase_table(words))
    return [term[0] for term in query.terms], query.unused
