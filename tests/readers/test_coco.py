import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from coco_folder import write_coco
from numpy.testing import assert_array_equal
from PIL import Image
from pycocotools.coco import COCO

from wordpix import InputError
from wordpix.collections.definition import Definition
from wordpix.collections.reading import open_collection, own_files, read_collection
from wordpix.collections.scenes import scene_album
from wordpix.vision.settings import RegionSettings

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
SCENES = scene_album(8)
SQUARE = [[1, 1, 5, 1, 5, 5, 1, 5]]


def opened(block, **changes):
    return open_collection(Definition.checked(block | changes, "block"))


def words_of(mask, words):
    return np.char.rstrip(np.array(["", *words]), "s")[mask]


def scene_of(picture):
    return SCENES.pictures[int(Path(picture.name).stem)]


def one_picture(folder, *segmentations, name="a.png", **changes):
    Image.new("RGB", (10, 8)).save(folder / "a.png")
    content = {
        "images": [{"id": 1, "file_name": name, "height": 8, "width": 10}],
        "categories": [{"id": 0, "name": "Polar Bear"}, {"id": 1, "name": "ice"}],
        "annotations": [
            {"image_id": 1, "category_id": i, "segmentation": s} for i, s in enumerate(segmentations)
        ],
    }
    (folder / "a.json").write_text(json.dumps(content | changes))
    return {"reader": "coco", "path": str(folder), "annotations": "a.json"}


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_polygons_and_run_lengths_are_pycocotools_own(tmp_path):
    album = opened(write_coco(tmp_path, 8, ["instances"]))
    coco, forms = COCO(tmp_path / "annotations/instances_train2017.json"), set()
    for image, picture in zip(coco.imgs.values(), album.pictures[:6], strict=True):
        expected, entries = np.zeros((96, 128), int), coco.imgToAnns[image["id"]]
        for entry in sorted(entries, key=lambda entry: -int(coco.annToMask(entry).sum())):
            word = coco.cats[entry["category_id"]]["name"]
            expected[coco.annToMask(entry) > 0] = album.mask_words.index(word) + 1
            forms.add((type(entry["segmentation"]), entry["iscrowd"]))
        assert_array_equal(picture.load_mask(), expected)
        assert set(picture.words) == {coco.cats[entry["category_id"]]["name"] for entry in entries}
    assert forms == {(list, 0), (dict, 0), (dict, 1)}


def test_panoptic_masks_are_the_scenes_and_captions_give_the_keywords(tmp_path):
    block = write_coco(tmp_path, 8, ["panoptic", "captions"])
    album = opened(block)
    assert len(album.pictures) == 8
    for picture, shown in zip(album.pictures, opened(block, keywords_from="masks").pictures, strict=True):
        scene, words = scene_of(picture), words_of(picture.load_mask(), album.mask_words)
        assert_array_equal(words, words_of(scene.load_mask(), SCENES.mask_words))
        assert {w.rstrip("s") for w in shown.words} == set(words.flat) - {""}
        nouns = set(scene.words) & set(SCENES.mask_words)
        assert {w.rstrip("s") for w in picture.words} == {w.rstrip("s") for w in nouns}


def test_one_block_gives_a_corpus_with_the_given_split_and_no_groups(tmp_path):
    definition = Definition(**write_coco(tmp_path, 8))
    corpus = read_collection(definition, RegionSettings())
    assert corpus.groups is None and corpus.parts.tolist() == ["train"] * 6 + ["heldout"] * 2
    assert corpus.names[-1] == "val2017/000000000007.jpg" and corpus.picture_truth.sum(axis=1).min() > 0.8
    assert tmp_path / "annotations/captions_val2017.json" in own_files(definition)


def test_the_files_names_give_the_split_of_one_folder_and_absent_pictures_are_counted(tmp_path):
    block = write_coco(tmp_path, 8, ["instances"])
    for file in (tmp_path / "val2017").iterdir():
        file.rename(tmp_path / "train2017" / file.name)
    (tmp_path / "train2017").rename(tmp_path / "images")
    (tmp_path / "images/000000000000.jpg").unlink()
    with pytest.warns(UserWarning, match="1 listed pictures, such as 000000000000.jpg.*other 7"):
        assert [picture.part for picture in opened(block).pictures].count("heldout") == 2
    shutil.rmtree(tmp_path / "images")
    with pytest.raises(InputError, match="no picture that .* lists, such as"):
        opened(block)


def test_ids_and_names_hold_within_one_file(tmp_path):
    for folder, shapes in (("train", [SQUARE]), ("valid", [[], SQUARE])):
        (tmp_path / folder).mkdir()
        one_picture(tmp_path / folder, *shapes, name="C:\\export\\A.PNG ")
    album = opened({"reader": "coco", "path": str(tmp_path), "annotations": ["train/a.json", "valid/a.json"]})
    assert [(p.name, p.part, album.mask_words[p.load_mask()[2, 2] - 1]) for p in album.pictures] == [
        ("train/a.png", "train", "polar bear"),
        ("valid/a.png", "heldout", "ice"),
    ]


def test_a_small_instance_lies_over_a_large_one_and_an_edit_is_not_served_from_the_store(tmp_path):
    whole = [[0, 0, 10, 0, 10, 8, 0, 8], [1, 1, 2, 2]]  # the second has no area
    block = one_picture(tmp_path, [], [])
    for shapes, shares in (([SQUARE, whole], [0.8, 0.2]), ([whole, SQUARE], [0.2, 0.8])):
        content = json.loads((tmp_path / "a.json").read_text())
        for entry, shape in zip(content["annotations"], shapes, strict=True):
            entry["segmentation"] = shape
        (tmp_path / "a.json").write_text(json.dumps(content))
        corpus = read_collection(Definition(**block), RegionSettings(), tmp_path / "store")
        assert corpus.truth_vocabulary == ("ice", "polar bear")
        assert corpus.picture_truth[0] == pytest.approx(shares)


def test_a_category_that_a_caption_names_is_a_keyword(tmp_path):
    entries = [
        {"image_id": 1, "category_id": 0},
        {"image_id": 1, "caption": "Two Polar bears on a white floe"},
    ]
    block = one_picture(tmp_path, annotations=entries)
    assert "polar bear" in opened(block).pictures[0].words
    adjectives = opened(block, captions="adjectives").pictures[0].words
    assert "white" in adjectives and "polar bear" not in adjectives


@pytest.mark.parametrize(
    ("category", "rename"),
    [
        ({"id": 183, "name": "other"}, {}),
        ({"id": 92, "name": "other", "supercategory": "other"}, {}),
        ({"id": 5, "name": "smudge"}, {"Smudge": None}),
    ],
)
def test_what_is_unlabelled_or_dropped_is_no_keyword_and_hides_no_mask(tmp_path, category, rename):
    entries = [
        {"image_id": 1, "category_id": 1, "segmentation": [[0, 0, 10, 0, 10, 8, 0, 8]]},
        {"image_id": 1, "category_id": category["id"], "segmentation": SQUARE},
    ]
    block = one_picture(tmp_path, annotations=entries, categories=[{"id": 1, "name": "ice"}, category])
    album = opened(block, rename=rename)
    assert album.pictures[0].words == album.mask_words == ("ice",) and album.pictures[0].load_mask().all()


def test_ids_may_be_text_and_a_category_may_be_repeated(tmp_path):
    entries = [{"image_id": "001", "category_id": 7.0, "segmentation": SQUARE}]
    categories = [{"id": "7", "name": "other"}, {"id": 7, "name": "Other"}]
    (picture,) = opened(one_picture(tmp_path, annotations=entries, categories=categories)).pictures
    assert picture.words == ("other",) and picture.load_mask().sum() == 16


def test_boxes_alone_give_keywords_and_no_masks(tmp_path):
    album = opened(one_picture(tmp_path, [], None))
    assert album.pictures[0].words == ("ice", "polar bear") and not album.mask_words


@pytest.mark.parametrize(
    ("segmentation", "changes", "cause"),
    [
        ({"size": [8, 10], "counts": [3, 4]}, {}, "add up to less"),
        ({"size": [8, 10], "counts": "34"}, {}, "add up to less"),
        ({"size": [8, 10], "counts": [3, 400]}, {}, "faulty segmentation"),
        ({"size": [10, 8], "counts": [40, 40]}, {}, "its size is"),
        ([[1, 1, 5, 1, 5]], {}, "faulty segmentation"),
        ([[1, 1, 5, 1, 5, None]], {}, "no number"),
        (
            SQUARE,
            {"images": [{"id": 1, "file_name": "a.png", "height": 80, "width": 100}]},
            "100 x 80 pixels",
        ),
        (SQUARE, {"images": [{"id": 1}]}, "'file_name' is missing"),
        (SQUARE, {"images": [{"id": 2, "file_name": "a.png"}]}, "the image 1, which it does not list"),
        (SQUARE, {"images": [{"id": 1, "file_name": "a.png"}] * 2}, "two images with the id 1"),
        (SQUARE, {"categories": []}, "the category 0"),
        (
            SQUARE,
            {"categories": [{"id": 0, "name": "a"}, {"id": "0", "name": "b"}]},
            "id 0 twice, as a and as b",
        ),
        (
            SQUARE,
            {"annotations": [{"image_id": 1, "file_name": "a.png", "segments_info": []}]},
            "panoptic PNG",
        ),
    ],
)
def test_a_faulty_annotation_is_named(tmp_path, segmentation, changes, cause):
    with pytest.raises(InputError, match=cause):
        opened(one_picture(tmp_path, segmentation, **changes)).pictures[0].load_mask()


@pytest.mark.parametrize(("text", "cause"), [("{", "not valid JSON"), ("[]", "a list"), ("{}", "'images'")])
def test_a_file_that_is_not_cocos_is_named(tmp_path, text, cause):
    block = one_picture(tmp_path)
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(InputError, match=f"a.json.*{cause}"):
        opened(block)
