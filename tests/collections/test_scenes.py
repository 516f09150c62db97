from collections import Counter
from dataclasses import replace

import numpy as np
from scipy.stats import chi2_contingency

from wordpix import segment
from wordpix.collections.scenes import (
    HIERARCHY,
    RANDOM_ADJECTIVES,
    SMALL_ADJECTIVE,
    THEMES,
    VISIBLE_ADJECTIVES,
    scene_album,
)
from wordpix.vision.extraction import extract
from wordpix.vision.settings import RegionSettings

ALBUM = scene_album(1500)


def test_a_scene_depends_only_on_its_number_and_the_seed():
    scene, again, other = ALBUM.pictures[7], scene_album(8).pictures[7], scene_album(8, seed=1).pictures[7]
    assert scene.words == again.words
    assert (scene.load() == again.load()).all() and (scene.load_mask() == again.load_mask()).all()
    assert (scene.load() != other.load()).mean() > 0.9


def test_words_groups_and_parts():
    counts = Counter(word for picture in ALBUM.pictures for word in picture.words)
    adjectives = {*VISIBLE_ADJECTIVES, *RANDOM_ADJECTIVES}
    assert set(counts) - adjectives == set(ALBUM.mask_words) == set(HIERARCHY)
    assert min(counts[word] for word in adjectives) >= 100
    assert {picture.group for picture in ALBUM.pictures} == set(THEMES)
    assert Counter(picture.part for picture in ALBUM.pictures) == {"train": 1350, "heldout": 150}


def test_keywords_are_in_the_mask_but_some_are_left_out():
    mentioned = []
    for picture in ALBUM.pictures[:150]:
        shown = {ALBUM.mask_words[number - 1] for number in np.unique(picture.load_mask()) if number}
        assert set(picture.words) & set(ALBUM.mask_words) <= shown
        mentioned += [noun in picture.words for noun in shown]
    assert 0.7 < np.mean(mentioned) < 0.9


def test_random_adjectives_are_independent_of_the_theme():
    for word in RANDOM_ADJECTIVES:
        counts = Counter((picture.group, word in picture.words) for picture in ALBUM.pictures)
        assert chi2_contingency([[counts[theme, has] for has in (0, 1)] for theme in THEMES]).pvalue > 0.001


def test_the_small_adjective_is_small_and_usually_becomes_a_blob():
    found = []
    for picture in [picture for picture in ALBUM.pictures if SMALL_ADJECTIVE in picture.words][:40]:
        rgb = picture.load()
        red = rgb[..., 0] > rgb[..., 1:].max(axis=2) + 75.0
        red &= rgb[..., 1] < 55
        assert 0.015 < red.mean() < 0.07
        labels = segment(rgb)
        found.append(any(red[labels == label].mean() > 0.7 for label in range(8)))
    assert np.mean(found) > 0.8


def test_regions_follow_the_masks():
    corpus = extract(replace(ALBUM, pictures=ALBUM.pictures[:30]), RegionSettings())
    assert corpus.truth.max(axis=1).sum() / corpus.picture_truth.sum() > 0.85
