import gzip
import hashlib
import shutil

import numpy as np
import pytest
from PIL import Image
from scipy.io.arff import loadarff

from wordpix.collections.corel16k import read_arff, read_corel16k
from wordpix.collections.definition import Definition
from wordpix.collections.reading import open_collection
from wordpix.collections.saiapr import read_hierarchy, read_saiapr
from wordpix.collections.sources import source_of
from wordpix.errors import InputError
from wordpix.readers.authors import read_authors
from wordpix.readers.captions import tagged_words

HEADER = "@relation toy\n" + "".join(f"@attribute {n} {{0,1}}\n" for n in ("C1", "C2", "C3", "sea", "sky"))
DENSE = HEADER + "@data\n1,0,1,0,1\n0,1,0,1,1\n"
WORD_LIST = '<labels xmlns="http://example.org"><label name="sea"/><label name="sky"/></labels>'
RELEASE = {"words": "sea\nsky\nsun\n"} | {
    prefix + name: text
    for prefix in ("", "test_1_", "test_3_")
    for name, text in {
        "blobs": "1 2\n3 4e-1 \n5 6\n",
        "blob_counts": "2\n1\n",
        "document_words": "3 1 -99\n2 0 0\n",
    }.items()
}


def write(folder, files):
    for name, content in files.items():
        file = folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, np.ndarray):
            Image.fromarray(content).save(file, quality=100)
        else:
            file.write_bytes(gzip.compress(content.encode()) if file.suffix == ".gz" else content.encode())
    return folder


def mulan(text, suffix=""):
    return {"s.xml": WORD_LIST} | {f"s-{part}.arff{suffix}": text for part in ("train", "test", "test3")}


@pytest.fixture
def opened(tmp_path, monkeypatch):
    """Lay `files` out as a published collection under WORDPIX_DATA, and open it."""
    monkeypatch.setenv("WORDPIX_DATA", str(tmp_path))

    def open_files(reader, files, **options):
        write(tmp_path / reader, files)
        return open_collection(Definition(reader=reader, **options))

    return open_files


@pytest.mark.parametrize("suffix", ["", ".gz"])
@pytest.mark.parametrize(
    "text",
    [
        DENSE,
        HEADER + "@data\n{0 1,2 1,4 1}\n{ 0 0, 1 1, 3 1, 4 1 }",
        "\ufeff% a note\r\n" + DENSE.replace("\n", "\r\n\r\n").replace(",", ", ") + "% the end",
        DENSE.replace("@attribute sky", "@ATTRIBUTE\t'sky'").replace("@data", "@DATA"),
    ],
    ids=["dense", "sparse", "windows", "quoted"],
)
def test_every_form_of_arff_gives_the_same_corpus(text, suffix, opened):
    corpus = opened("corel16k", mulan(text, suffix))
    assert corpus.blobs.tolist() == [0, 2, 1] * 3 and corpus.blob_counts.tolist() == [2, 1] * 3
    assert [corpus.words_of(0), corpus.words_of(1)] == [["sky"], ["sea", "sky"]]
    assert corpus.parts.tolist() == ["train", "train", "heldout", "heldout", "novel", "novel"]


@pytest.mark.parametrize(
    "row",
    [
        "1\t0\t1\t0\t1",
        "1 0, 1,\t0  1",
        "1,0,1,0,1,{2.5}",
        "1\t0\t1\t0\t1\t{ 3 }  % a comment",
        "{0 1, 2 1, 4 1}, {0.5}",
        "{0\t1\t2\t1\t4\t1}{2}",
    ],
)
def test_an_arff_row_may_have_tabs_and_a_weight(row, tmp_path):
    (tmp_path / "a.arff").write_text(DENSE.replace(" ", "\t") + row)
    assert read_arff(tmp_path / "a.arff")[1][-1].tolist() == [True, False, True, False, True]


@pytest.mark.parametrize(
    "row",
    [
        "1,0,1,0,1,{x}",
        "1,0,1,0,{1}",
        "1,0,1,0",
        "1,0,2,0,1",
        "1,0,?,0,1",
        "101,0,1,0",
        "{5 1}",
        "{-1 1}",
        "{0 1",
    ],
)
def test_a_faulty_arff_row_is_named(row, opened):
    with pytest.raises(InputError, match="s-train.arff, line 10: expected 5 values"):
        opened("corel16k", mulan(DENSE + row))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"s.xml": WORD_LIST}, "s-train.arff is missing"),
        ({"s-train.arff": DENSE}, "holds no sample"),
        (mulan(DENSE.replace("sea", "lake")), "no column 'sea'"),
        (mulan(HEADER), "no @data"),
        (mulan(DENSE + "0,0,0,1,1"), "s-train.arff: row 3 has no token"),
        (mulan(DENSE) | {"s.xml": "<labels"}, "not valid XML"),
    ],
)
def test_a_faulty_corel16k_is_explained(files, message, opened):
    with pytest.raises(InputError, match=message):
        opened("corel16k", files)


def test_a_cut_off_gzip_is_named(tmp_path):
    (tmp_path / "a.arff.gz").write_bytes(gzip.compress(DENSE.encode())[:-12])
    with pytest.raises(InputError, match="a.arff.gz cannot be read"):
        read_arff(tmp_path / "a.arff.gz")


def test_arff_agrees_with_scipy_on_real_rows(shared_data, tmp_path):
    lines = gzip.decompress((shared_data / "corel16k/Corel16k001-test.arff.gz").read_bytes()).splitlines()
    (tmp_path / "a.arff").write_bytes(b"\n".join(lines[:750]))
    rows, header = loadarff(tmp_path / "a.arff")
    columns, present = read_arff(tmp_path / "a.arff")
    assert columns == header.names()
    assert np.array_equal(present, np.array(rows.tolist()) == b"1")


def test_the_real_corel16k(shared_data, tmp_path):
    for file in (shared_data / "corel16k").glob("Corel16k00[12]*"):
        shutil.copy(file, tmp_path)
    corpus = read_corel16k(tmp_path)
    # Counted in the files with shell tools.
    assert np.bincount(corpus.samples).tolist() == [13766, 13761]
    assert corpus.word_counts[corpus.samples == 0].sum() == 16006 + 5330 + 18017
    assert (corpus.blobs.min(), corpus.blobs.max()) == (0, 499)


def test_recorded_checksums_are_those_of_the_real_files(shared_data):
    saiapr = sorted((shared_data / "saiapr").iterdir())
    listings = {
        "corel16k": (shared_data / "corel16k/SHA256SUMS").read_text().splitlines(),
        "saiapr": [f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}" for file in saiapr],
    }
    for name, lines in listings.items():
        listing = "".join(f"{line}\n" for line in sorted(lines, key=lambda line: line.split()[1]))
        assert hashlib.sha256(listing.encode()).hexdigest() == source_of(name).digest


def test_one_release_of_the_authors(tmp_path):
    corpus = open_collection(Definition(reader="authors", path=str(write(tmp_path, RELEASE))))
    assert np.allclose(corpus.blobs, [[1, 2], [3, 0.4], [5, 6]] * 3)
    assert corpus.blob_counts.tolist() == [2, 1] * 3 and corpus.samples.tolist() == [0] * 6
    assert [corpus.words_of(0), corpus.words_of(1)] == [["sea", "sun"], ["sky"]]
    assert corpus.parts[::2].tolist() == ["train", "heldout", "novel"]


def test_each_sample_of_the_authors_has_its_own_word_numbers(tmp_path):
    write(tmp_path / "2", RELEASE)
    write(tmp_path / "10", RELEASE | {"words": "\ufeffcat\r\ndog\r\nelk"})
    corpus = read_authors(tmp_path)
    assert corpus.samples.tolist() == [0] * 6 + [1] * 6
    assert [corpus.words_of(1), corpus.words_of(7)] == [["sky"], ["dog"]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"blob_counts": "2\n2\n"}, "adds up to 4, but blobs has 3"),
        ({"blob_counts": "3\n0\n"}, "picture 2 no blobs"),
        ({"document_words": "1\n"}, "2 pictures, but document_words has 1"),
        ({"document_words": "1\n4\n"}, "line 2: expected word numbers from 1 to 3"),
        ({"document_words": "-1\n1\n"}, "line 1: expected word numbers"),
        ({"blobs": "1 2\n3\n5 6\n"}, "rows of 1 and of 2"),
        ({"blobs": "1 2\n3,5 4\n5 6\n"}, "line 2: expected"),
        ({"blobs": "1 2\nnan 4\n5 6\n"}, "line 2: expected"),
        ({"blobs": ""}, "blobs is empty"),
    ],
)
def test_a_faulty_release_is_explained(change, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read_authors(write(tmp_path, RELEASE | change))


def test_the_real_eccv_release(shared_data):
    corpus = open_collection(Definition(reader="authors", path="eccv2002"))
    assert len(corpus) == 500 and corpus.blobs.shape == (4686, 36)
    assert corpus.words_of(0) == ["mountain", "sky", "sun", "water"]
    assert np.array_equal(corpus.blobs[:, 9:12], corpus.blobs[:, 6:9])
    assert corpus.samples is None, "it has no training part, so the protocol must draw the samples"


def test_saiapr_regions_and_truth(opened):
    regions = [(7, 0.2, 1), (7, 0.5, 2), (3577, 0.9, 1), (5, 0.3, 2), (7, 0.1, 1)]
    features = "".join(f"{picture}\t1\t{area}{' 0' * 26}\t{word}\n" for picture, area, word in regions)
    corpus = opened("saiapr", {"wlist.txt": "1\tsky\n2\tcar\n3\tcat\n", "features.txt": features})
    assert corpus.names.tolist() == ["5", "7"] and corpus.truth_vocabulary == ("car", "sky")
    assert corpus.words_of(1) == ["car", "sky"]
    assert np.allclose(corpus.areas, [0.3, 0.5, 0.2, 0.1])
    assert np.allclose(corpus.truth, [[0.3, 0], [0.5, 0], [0, 0.2], [0, 0.1]])
    assert np.allclose(corpus.picture_truth, [[0.3, 0], [0.5, 0.3]])


def test_a_word_filed_twice_takes_its_commonest_parent(tmp_path):
    paths = ["entity>trees>_trunk  ", "entity>plants>trees", "entity>plants>trees", "entity>"]
    write(tmp_path, {"ontology_path.txt": "".join(f"1\t1\t{path}\n" for path in paths)})
    assert read_hierarchy(tmp_path)["trunk"] == ("trees", "plants", "entity")


def test_the_real_saiapr(shared_data):
    corpus, hierarchy = read_saiapr(shared_data / "saiapr"), read_hierarchy(shared_data / "saiapr")
    assert len(corpus) == 1942 - 1 and corpus.blobs.shape[1] == 27
    assert hierarchy["sky-blue"] == ("sky", "landscape-nature", "entity")
    assert set(corpus.truth_vocabulary) <= set(hierarchy)


def test_corel5k_is_cropped_and_grouped_by_cd(opened):
    framed = np.pad(np.full((116, 180), 200, np.uint8), 6)
    labels = {"words": "sea\r\nsky\r\n", "training_label": "1000 2 1  \r\n", "test_label": "12099 2\r\n"}
    files = {f"labels/{name}": text for name, text in labels.items()}
    album = opened("corel5k", files | {"db/train/1000.jpeg": framed, "db/test/12099.jpeg": framed.T})
    assert [(p.name, p.words, p.group, p.part) for p in album.pictures] == [
        ("1000", ("sky", "sea"), "1", "train"),
        ("12099", ("sky",), "12", "heldout"),
    ]
    assert [picture.load().shape for picture in album.pictures] == [(116, 180, 3), (180, 116, 3)]
    assert album.pictures[0].load().min() > 190


SIFTFLOW = {
    "data/sift-flow/classes.txt": "Semantic: 0 is void.\n\n01 sea\n02 sky\n\nGeometric: -1\n\n01 vertical\n",
    "data/sift-flow/trainval.txt": "coast_a",
    "data/sift-flow/test.txt": "street_b",
    "sift_dataset/test/images/coast_a.jpg": np.zeros((3, 2), np.uint8),
    "sift_dataset/test/labels/coast_a.regions.txt": "2 2\n2 2\n0 1\n",
    "sift_dataset/train/images/street_b.jpg": np.zeros((2, 2), np.uint8),
    "sift_dataset/train/labels/street_b.regions.txt": "0 2\n0 2\n",
    "sift_dataset/train/images/street_unlisted.jpg": np.zeros((2, 2), np.uint8),
}


def test_siftflow_follows_the_standard_split_and_not_its_folders(opened):
    album = opened("siftflow", SIFTFLOW)
    assert album.mask_words == ("sea", "sky")
    assert [(p.name, p.words, p.group, p.part) for p in album.pictures] == [
        ("coast_a", ("sea", "sky"), "coast", "train"),
        ("street_b", ("sky",), "street", "heldout"),
    ]
    assert album.pictures[0].load_mask().tolist() == [[2, 2], [2, 2], [0, 1]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"data/sift-flow/test.txt": "forest_c"}, "forest_c.jpg is missing"),
        ({"sift_dataset/test/labels/coast_a.regions.txt": "3 3\n"}, "numbers from 0 to 2"),
        ({"sift_dataset/test/labels/coast_a.regions.txt": "1 1\n1"}, "not a matrix"),
    ],
)
def test_a_faulty_siftflow_is_explained(change, message, opened):
    with pytest.raises(InputError, match=message):
        opened("siftflow", SIFTFLOW | change)


FLICKR = {
    "Flickr8k_text/Flickr8k.token.txt": "1.jpg#0\tA brown dog .\n1.jpg#1\tTwo dogs on a sandy beach\n"
    "2258277193_586949ec62.jpg.1#0\tA red car .\n"
}


@pytest.mark.parametrize(("captions", "words"), [(None, ("brown", "sandy")), ("nouns", ("dog", "beach"))])
def test_flickr8k_in_its_publishers_layout(captions, words, opened):
    files = FLICKR | {"Flicker8k_Dataset/1.jpg": np.zeros((4, 5), np.uint8)}
    (picture,) = opened("flickr8k", files, captions=captions).pictures
    assert picture.words == words and picture.load().shape == (4, 5, 3)


def test_flickr8k_without_its_pictures(opened):
    with pytest.raises(InputError, match="such as 1.jpg.*Flickr8k_Dataset.zip"):
        opened("flickr8k", FLICKR)


def test_a_flickr8k_caption_file_in_another_form_is_refused(opened):
    with pytest.raises(InputError, match="line 1: expected a name such as 1.jpg#0, a tab"):
        opened("flickr8k", {"Flickr8k.token.txt": "1.jpg#0,Brown dogs"})


@pytest.mark.parametrize(
    ("text", "nouns", "adjectives"),
    [
        ("A girl’s yellow T-shirt,2 boats.", "girl t-shirt boat", "yellow"),
        ("SNOW-COVERED MOUNTAINS aren't grassy", "mountain", "snow-covered grassy"),
        ("Children and men in wet clothes on the grass", "child man clothes grass", "wet"),
        ("seagulls, toes, canoes, puppies and spaghetti", "seagull toe canoe puppy spaghetti", ""),
        ("", "", ""),
    ],
)
def test_tagging(text, nouns, adjectives):
    assert tagged_words(text, "nouns") == tuple(nouns.split())
    assert tagged_words(text, "adjectives") == tuple(adjectives.split())


def test_a_folders_table_is_found_beside_its_pictures(tmp_path):
    write(tmp_path, {"a.jpg": np.zeros((4, 4), np.uint8), "table.csv": "file,caption\na.jpg,A red boat\n"})
    definition = Definition(reader="folder", path=str(tmp_path), keywords="table.csv", captions="nouns")
    assert open_collection(definition).pictures[0].words == ("boat",)


@pytest.mark.parametrize(
    ("block", "message"),
    [
        ({"reader": "corel5k", "path": "x"}, "corel5k reader does not use `path`"),
        ({"reader": "corel16k", "regions": {"keep": 4}}, "does not use `regions`"),
        ({"reader": "scenes", "captions": "nouns"}, "does not use `captions`"),
        ({"reader": "folder"}, "needs `path`"),
        ({"reader": "flickr8k", "captions": "verbs"}, "captions: "),
    ],
)
def test_a_definition_refuses_what_its_reader_cannot_use(block, message):
    with pytest.raises(InputError, match=message):
        Definition.checked(block, "params.yaml")
