from pathlib import Path

import pytest

from wordpix.errors import InputError
from wordpix.readers.wordnet import DEBIAN_FOLDER, WordNet, fill_table, read_hierarchy

SIFTFLOW = Path(__file__).parents[2] / "data" / "tables" / "siftflow_senses.csv"

# Made up, in WordNet's format.
INDEX = """\
  1 A licence comes first.
big_cat n 1 2 @ ~ 1 0 00000002
cat n 2 2 @ ~ 2 1 00000005 00000002
entity n 1 1 ~ 1 0 00000001
tiger n 1 1 @ 1 0 00000003
tony n 1 1 @ 1 0 00000004
"""
DATA = """\
  1 A licence comes first.
00000001 03 n 01 entity 0 001 ~ 00000002 n 0000 | anything
00000002 05 n 02 big_cat 0 cat 1 002 @ 00000001 n 0000 ~ 00000003 n 0000 | roars @ night
00000003 05 n 01 tiger 0 002 @ 00000002 n 0000 @ 00000001 n 0000 | striped
00000004 05 n 01 Tony 0 001 @i 00000003 n 0000 | one tiger
00000005 06 n 01 cat 0 001 @ 00000001 n 0000 | a whip
"""


@pytest.fixture
def wordnet(tmp_path):
    (tmp_path / "index.noun").write_text(INDEX)
    (tmp_path / "data.noun").write_text(DATA)
    return WordNet(tmp_path)


def test_a_lineage_follows_instances_and_every_parent_once(wordnet):
    assert wordnet.lineage("Tony") == ["tony.n.01", "tiger.n.01", "big_cat.n.01", "entity.n.01"]
    assert wordnet.lineage("cat") == ["cat.n.01", "entity.n.01"]
    assert wordnet.lineage("cat.n.02") == wordnet.lineage("big cat")


@pytest.mark.parametrize("sense", ["tigers", "cat.n.03", "cat.n.00", "cat.n.x", "cat.v.01"])
def test_an_unknown_sense_is_named(wordnet, sense):
    with pytest.raises(InputError, match=sense):
        wordnet.lineage(sense)


@pytest.mark.parametrize(
    "text",
    [
        "word,sense\ntiger\ncat,cat.n.02\nbig cat,\n",
        "\ufeffWord, Sense\r\n\r\ntiger,\r\n cat , cat.n.02\r\nbig cat\r\n,",
    ],
)
def test_a_filled_table_relates_its_own_words(wordnet, tmp_path, text):
    table = tmp_path / "table.csv"
    table.write_bytes(text.encode())
    with pytest.raises(InputError, match="python -m wordpix.readers.wordnet"):
        read_hierarchy(table)
    fill_table(table, wordnet)
    assert read_hierarchy(table) == {
        "tiger": ("cat", "big cat", "entity.n.01"),
        "cat": ("big cat", "entity.n.01"),
        "big cat": ("cat", "entity.n.01"),
    }


@pytest.mark.parametrize(
    ("content", "message"), [(b"word;sense\n", "must begin"), (b"", "must begin"), (b"word\n\xe9", "UTF-8")]
)
def test_a_table_in_another_form_is_refused(tmp_path, content, message):
    (tmp_path / "table.csv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_hierarchy(tmp_path / "table.csv")


def test_missing_wordnet_says_what_to_install(tmp_path):
    with pytest.raises(InputError, match="wordnet-base"):
        WordNet(tmp_path)


def test_siftflows_trees_and_grass_are_plants():
    hierarchy = read_hierarchy(SIFTFLOW)
    assert len(hierarchy) == 33
    assert {word for word, above in hierarchy.items() if "plant" in above} == {"tree", "grass"}


@pytest.mark.skipif(not Path(DEBIAN_FOLDER).is_dir(), reason="wordnet-base is not installed")
def test_the_committed_table_is_what_wordnet_gives(tmp_path):
    lines = SIFTFLOW.read_text().splitlines()
    (tmp_path / "table.csv").write_text("\n".join(line.rpartition(",")[0] for line in lines))
    fill_table(tmp_path / "table.csv", WordNet())
    assert (tmp_path / "table.csv").read_text().splitlines() == lines
