"""Finding pictures for a text."""

from itertools import permutations

import numpy as np
import pytest
from commands import rows, run
from sklearn.metrics import average_precision_score

from wordpix.archive.search import parse_query
from wordpix.errors import InputError
from wordpix.measures.retrieval import chance_precision
from wordpix.readers.folder import read_folder


def test_search_finds_unseen_pictures_without_keywords(model, tmp_path):
    run("example", folder := tmp_path / "new", "--pictures", 30, "--seed", 1)
    hidden = {picture.name: picture.words for picture in read_folder(folder).pictures}
    (table := tmp_path / "one.csv").write_text(f"file,keywords\n{max(hidden)},zebra\n")
    result = run("search", model, folder, "Zebras, in Narnia!", "--keywords", table)
    assert result.stderr == "unknown words: in, narnia\n"
    assert result.stdout.splitlines()[1] == f"{max(hidden)},1"
    gains = []
    for word in ("sea", "forest", "clouds", "mountain", "purple"):
        right = [
            word in hidden[row["file"]] for row in rows("search", model, folder, word, "--keywords", table)
        ]
        gains.append(average_precision_score(right, -np.arange(30)) - chance_precision(sum(right), 30))
    assert np.mean(gains) > 0.2
    with pytest.raises(InputError, match="unknown words: narnia"):
        run("search", model, folder, "Narnia")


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


def test_chance_is_the_mean_over_every_order():
    precisions = [average_precision_score(order, range(6)) for order in set(permutations([1, 1, 0, 0, 0, 0]))]
    assert chance_precision(2, 6) == pytest.approx(np.mean(precisions))
