"""The themes, and the files of the browsing page. The page itself is tried in test_page.py."""

import shutil
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from commands import run

import wordpix
from wordpix import Corpus, make_model
from wordpix.archive.annotator import Annotator
from wordpix.archive.browse import clusters, write_page
from wordpix.archive.site import new_edition
from wordpix.archive.themes import Arrangement, best_guesses, find_themes
from wordpix.errors import InputError
from wordpix.readers.folder import read_folder


@pytest.fixture(scope="module")
def planted():
    """Twelve subjects of two kinds each. Every picture has the word "photo", and a tenth have no words."""
    random = np.random.default_rng(0)
    kinds = np.arange(24).repeat(55)
    centres = 2 * random.normal(size=(12, 30)).repeat(2, axis=0) + random.normal(size=(24, 30))
    blobs = centres[kinds, None] + random.normal(size=(len(kinds), 3, 30))
    words = [["photo", f"subject {k // 2}", f"kind {k}"] * bool(i % 10) for i, k in enumerate(kinds)]
    corpus = Corpus.from_lists(list(blobs), words)
    return make_model("word-gaussians").fit(corpus), corpus, kinds


def test_themes_are_broad_above_and_narrow_below(planted):
    model, corpus, kinds = planted
    root = find_themes(model, corpus)
    assert sorted(root.in_order()) == list(range(len(corpus))) and 8 <= len(root.themes) <= 12
    pure = [theme for theme in root.themes if len(set(kinds[theme.pictures] // 2)) == 1]
    assert len(pure) >= 6
    for theme in pure:
        assert theme.words[0] == f"subject {kinds[theme.pictures[0]] // 2}" and "photo" not in theme.words
    narrow = [narrower for theme in root.themes for narrower in theme.themes]
    named = [theme.words[0] == f"kind {kinds[theme.pictures[0]]}" for theme in narrow]
    assert len(narrow) > len(root.themes) and np.mean(named) > 0.8
    assert all(sorted(theme.in_order()) == sorted(theme.pictures) for theme in root.themes)


@pytest.mark.parametrize("pictures", [10, 40])
def test_unrelated_subjects_share_no_theme(pictures):
    """There are more subjects than branches of the paper's tree."""
    random = np.random.default_rng(0)
    subjects = np.arange(20).repeat(pictures)
    blobs = 2 * random.normal(size=(20, 1, 10))[subjects] + random.normal(size=(len(subjects), 3, 10))
    words = [[f"subject {subject}", f"detail {subject}.{random.integers(3)}"] for subject in subjects]
    corpus = Corpus.from_lists(list(blobs), words)
    themes = find_themes(make_model("word-gaussians").fit(corpus), corpus).themes
    assert sum(np.bincount(subjects[theme.pictures]).max() for theme in themes) > 0.9 * len(corpus)
    assert len(themes) <= 24 and not any(theme.guessed for theme in themes)


def test_a_name_that_comes_from_guesses_is_marked(planted):
    model, corpus, kinds = planted
    worded = np.flatnonzero((kinds == 0) & (corpus.word_counts > 0))[:20]
    bare = np.flatnonzero(kinds == 10)[:20]
    mixed = corpus.take([*worded, *bare])
    blobs = np.split(mixed.blobs, mixed.blob_offsets[1:-1])
    mixed = Corpus.from_lists(blobs, [mixed.words_of(i) if i < 20 else [] for i in range(40)])
    themes = find_themes(model, mixed).themes
    assert len(themes) > 1
    for theme in themes:
        assert theme.words and theme.guessed == (theme.words if theme.pictures[0] >= 20 else [])


def test_rounding_errors_break_no_tie(planted):
    """Copies of pictures tie in everything, as do a subject's words in a guess."""
    model, corpus, _ = planted
    corpus = corpus.take(np.arange(0, 400, 10).repeat(2))
    predicted, found = model.predict_words(corpus).astype(float).round(2), []
    for seed in range(2):
        random = np.random.default_rng(seed)
        guesses = best_guesses(predicted * random.normal(1, 1e-12, predicted.shape))
        arrangement = Arrangement(model, corpus, guesses)
        found.append((arrangement.root, arrangement.similar().tolist()))
    assert found[0] == found[1]


def test_looks_divide_pictures_that_are_worded_alike(planted):
    model, corpus, kinds = planted
    two = np.flatnonzero((kinds == 0) | (kinds == 5))
    themes = clusters(model, corpus.take(two).with_words_of([1] * len(two)))
    assert len(themes) > 1 and all(len(set(kinds[two[theme["pictures"]]])) == 1 for theme in themes)


def test_similar_pictures_are_others_of_the_same_kind(planted):
    model, corpus, kinds = planted
    corpus, kinds = corpus.take(slice(0, None, 5)), kinds[::5]
    similar = Arrangement(model, corpus, best_guesses(model.predict_words(corpus))).similar()
    assert (similar != np.arange(len(corpus))[:, None]).all()
    assert np.mean(kinds[similar[:, :4]] == kinds[:, None]) > 0.9


@pytest.fixture
def photos(scenes, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    shutil.copy(next(scenes.rglob("*.jpg")), folder)
    return folder


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("[!.]*") if file.is_file()}


def test_a_second_page_replaces_the_first_and_nothing_else(model, photos, tmp_path):
    own = (site := tmp_path / "site") / "wordpix-pictures"
    users = [site / "style.css", own / "notes.txt", own / "0.jpg", own / "1" / "0" / "0.jpg"]
    for file in users:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("mine")
    run("browse", model, photos, "-o", site)
    first = set(contents(own / "2"))
    users += [own / "2" / "0" / "copy.jpg", own / "2" / "0" / "0.jpg"]
    shutil.copy(users[-1], users[-2])
    users[-1].write_text("mine")
    before = [file.read_bytes() for file in users]
    run("browse", model, photos, "-o", site)
    assert [file.read_bytes() for file in users] == before
    assert set(contents(own / "3")) == first and len(contents(site)) == len(users) + len(first) + 1
    assert "wordpix-pictures/3/app.js" in (site / "index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["index.html", "wordpix-pictures"])
@pytest.mark.parametrize("link", [False, True])
def test_a_file_in_the_way_is_refused(model, photos, tmp_path, name, link):
    (site := tmp_path / "site").mkdir()
    (site / name).symlink_to("unplugged") if link else (site / name).write_text("mine")
    with pytest.raises(InputError, match=f"{name} is not .* and is left as it is"):
        run("browse", model, photos, "-o", site)
    assert [file.name for file in site.iterdir()] == [name]
    assert (site / name).is_symlink() if link else (site / name).read_text() == "mine"


def test_a_run_that_fails_leaves_the_earlier_page(model, photos, tmp_path):
    annotator, (picture,) = Annotator.load(model), read_folder(photos).pictures
    corpus = annotator.read([picture])
    write_page(annotator, [picture], corpus, site := tmp_path / "site", "First")
    before = contents(site)
    with pytest.raises(ZeroDivisionError):
        write_page(annotator, [replace(picture, file=None, load=lambda: 1 / 0)], corpus, site, "Second")
    assert contents(site) == before


def test_a_second_run_is_refused_while_the_first_is_writing(model, photos, tmp_path):
    site = tmp_path / "site"
    with new_edition(site, '<meta name="generator" content="wordpix">') as first:
        first.write_data("themes", [])
        before = contents(site)
        with pytest.raises(InputError, match="another `wordpix browse` is writing"):
            run("browse", model, photos, "-o", site)
        assert contents(site) == before
    run("browse", model, photos, "-o", site)
    assert [folder.name for folder in site.glob("wordpix-pictures/[0-9]")] == ["2"]


def test_the_page_names_no_folder_above_the_given_one(model, photos, tmp_path):
    private = tmp_path / "alice" / "Smith"
    private.mkdir(parents=True)
    photos.rename(private / "trip")
    (tmp_path / "selection").symlink_to(private)
    run("browse", model, tmp_path / "selection", "-o", tmp_path / "site")
    written = b"".join(file.read_bytes() for file in tmp_path.glob("site/**/*") if file.is_file())
    assert b'"trip/' in written and b'"selection"' in written
    assert not any(name.encode() in written for name in ("alice", "Smith", tmp_path.name))


def test_a_page_among_the_photographs_is_not_taken_for_them(model, photos):
    for _ in range(2):
        run("browse", model, photos, "-o", photos)
    assert len(list((photos / "wordpix-pictures").rglob("*.jpg"))) == 1


def test_the_page_is_package_data():
    archive = Path(wordpix.__file__).with_name("archive")
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))
    patterns = project["tool"]["setuptools"]["package-data"]["wordpix.archive"]
    assert {file for pattern in patterns for file in archive.glob(pattern)} == set(archive.glob("page/**/*"))
