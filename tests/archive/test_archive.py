"""The commands, as a user runs them, on synthetic scenes."""

import csv
import io
import os
import re
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from commands import AWKWARD, rows, run
from PIL import Image, ImageOps
from skimage import data

import wordpix
from wordpix.archive import batches, training
from wordpix.archive.annotator import Annotator
from wordpix.archive.drawing import named_regions
from wordpix.archive.training import fit_sized, held_out_trial, judge, training_pictures
from wordpix.errors import InputError
from wordpix.readers.folder import read_folder
from wordpix.storage import read_arrays, write_arrays
from wordpix.vision import extraction
from wordpix.vision.copies import copy_groups, thumbnail

WITHOUT_EXTRAS = """
import sys
ABSENT = "pandas matplotlib seaborn IPython dvc papermill ruamel textblob torch wordpix.study"
class Absent:
    def find_spec(name, *_):
        if name in ABSENT.split():
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Absent)
"""


def command(*arguments, before="", **options):
    """In a process of its own, where nothing that only the study needs can be imported."""
    code = f"{WITHOUT_EXTRAS}\n{before}\nfrom wordpix.archive.cli import main; main()"
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.run([sys.executable, "-c", code, *map(str, arguments)], timeout=300, **options)


@pytest.fixture(scope="module", autouse=True)
def one_process():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOKY_MAX_CPU_COUNT", "1")
        yield


@pytest.fixture
def bare(scenes, tmp_path):
    """Three scenes without their keywords."""
    (folder := tmp_path / "mes photos").mkdir()
    for source, name in zip(
        sorted(scenes.glob("*/*.jpg"))[::30], ("=a.png", "b.JPG", "é <i>.png"), strict=True
    ):
        Image.fromarray(wordpix.read_picture(source)).save(folder / name)
    return folder


def test_the_example_has_the_same_keywords_inside_and_in_its_table(scenes):
    written = (scenes / "keywords.csv").read_text()
    assert run("inspect", scenes).stdout == written
    assert run("inspect", scenes, "--keywords", scenes / "keywords.csv").stdout == written
    with pytest.raises(InputError, match="not empty"):
        run("example", scenes)


def test_annotate_gives_the_models_own_best_words_as_text(model, bare, monkeypatch):
    monkeypatch.chdir(bare)
    rgb, fitted = wordpix.read_picture("=a.png"), wordpix.load_model(model)
    labels = wordpix.segment(rgb)
    areas = np.bincount(labels.ravel())[:8] / labels.size
    corpus = wordpix.Corpus.from_lists([wordpix.describe(rgb, labels)], [[]], areas=areas)
    expected = dict(zip(fitted.vocabulary_, fitted.predict_words(corpus)[0], strict=True))
    expected["'=1+1"] = expected.pop("=1+1")
    found = rows("annotate", model, "=a.png", "--words", 1000)
    assert {row["file"] for row in found} == {"'=a.png"}
    assert {row["word"]: float(row["probability"]) for row in found} == pytest.approx(expected, rel=1e-3)
    assert [row["word"] for row in found[:5]] == sorted(expected, key=expected.get, reverse=True)[:5]
    between = (float(found[1]["probability"]) + float(found[2]["probability"])) / 2
    assert rows("annotate", model, "=a.png", "--threshold", between) == found[:2]


def test_other_formats_get_nearly_the_same_words(model, bare, tmp_path):
    plain = Image.open(bare / "=a.png")
    (exif := Image.Exif())[0x0112] = 6
    plain.save(tmp_path / "plain.png")
    plain.rotate(90, expand=True).save(tmp_path / "turned.png", exif=exif)
    plain.convert("CMYK").save(tmp_path / "cmyk.TIF")
    plain.convert("RGBA").save(tmp_path / "alpha.webp", lossless=True)
    plain.save(tmp_path / "scan.jp2")
    found = rows("annotate", model, *tmp_path.glob("*.*"), "-n", 1)
    assert len(found) == 5 and len({row["word"] for row in found}) == 1
    assert np.ptp([float(row["probability"]) for row in found]) < 0.02


def test_bad_pictures_are_named_and_the_rest_go_on(model, bare):
    (bare / "cut.jpg").write_bytes((bare / "b.JPG").read_bytes()[:1500])
    result = run("annotate", model, bare, bare / "gone.jpg", "-n", 1, status=1)
    assert "cut.jpg" in result.stderr and "gone.jpg" in result.stderr
    assert len(result.stdout.splitlines()) == 4
    for arguments in (("inspect", bare), ("search", model, bare, "sea")):
        result = run(*arguments, status=1)
        assert result.stderr.count("cut.jpg") == 1 and len(result.stdout.splitlines()) == 4


def test_sidecars_and_drawings_keep_words_as_text_and_overwrite_nothing(model, bare, tmp_path):
    (bare / "b.xmp").write_text("mine")
    before = {file: file.read_bytes() for file in bare.iterdir()}
    result = run("annotate", model, bare, "-n", 1000, "--xmp", "--regions", tmp_path / "drawn", status=1)
    assert "b.xmp exists" in result.stderr
    assert {file.name for file in set(bare.iterdir()) - set(before)} == {"=a.png.xmp", "é <i>.png.xmp"}
    assert all(file.read_bytes() == content for file, content in before.items())
    listed = ElementTree.parse(bare / "=a.png.xmp").findall(
        ".//{http://purl.org/dc/elements/1.1/}subject/*/*"
    )
    assert (
        {item.text for item in listed} == set(wordpix.load_model(model).vocabulary_) > set(AWKWARD.values())
    )
    annotator = Annotator.load(model)
    names = annotator.name_regions(annotator.read(read_folder(bare, on_problem=print).pictures))["=a.png"]
    drawn = ElementTree.parse(tmp_path / "drawn" / "=a.png.svg").findall(".//{*}text")
    assert [text.text for text in drawn] == names and len(names) == 8


def test_a_lightroom_sidecar_carries_the_photographs_own_keywords(model, scenes, tmp_path):
    shutil.copy(min(scenes.glob("*/*.jpg")), tmp_path / "a.jpg")
    own = set(read_folder(tmp_path).pictures[0].words)
    best = rows("annotate", model, tmp_path, "-n", 1, "--xmp-for", "lightroom")[0]["word"].lstrip("'")
    assert {
        item.text for item in ElementTree.parse(tmp_path / "a.xmp").findall(".//{*}subject//{*}li")
    } == own | {best}


def test_features_are_computed_once_until_the_picture_changes(model, bare, monkeypatch):
    first, computed, compute = rows("annotate", model, bare), [], extraction._extract_picture
    monkeypatch.setattr(
        extraction, "_extract_picture", lambda one, *rest: computed.append(one.name) or compute(one, *rest)
    )
    assert rows("annotate", model, bare) == first
    run("search", model, bare, "sea")
    assert computed == []
    shutil.copy(bare / "é <i>.png", bare / "=a.png")
    assert rows("annotate", model, bare) != first and computed == [str(bare / "=a.png")]
    Annotator.load(model).cache.store.file(read_folder(bare).pictures[1]).write_bytes(b"damaged")
    assert rows("annotate", model, bare)[5:] == first[5:]


def test_a_word_is_trusted_for_being_right_not_for_being_common():
    corpus = wordpix.Corpus.from_lists([[0]] * 40, [["sky", "sun"]] * 10 + [["sky", "sea"]] * 30)
    predicted = np.array([[0.1, 0.5, 0.4]] * 12 + [[0.4, 0.5, 0.1]] * 28)
    trial = judge(predicted, np.array([0.375, 0.5, 0.125]), corpus)
    assert trial.words == [("sea", 28, 28, True), ("sky", 40, 40, False), ("sun", 12, 10, True)]
    assert (trial.score, trial.prior_score) == pytest.approx((39 / 40, 35 / 40))


def test_the_default_models_keywords_are_those_that_the_trial_judges(model, scenes):
    annotator = Annotator.load(model)
    corpus = training_pictures(annotator.read(read_folder(scenes).pictures))
    tried, kept = (fit_sized(name, corpus) for name in ("kernel-annotator", annotator.model.name))
    assert np.array_equal(tried.predict_words(corpus), kept.predict_words(corpus))


def test_shuffled_keywords_earn_no_trust(model, scenes):
    corpus = training_pictures(Annotator.load(model).read(read_folder(scenes).pictures))
    trial = held_out_trial(
        "kernel-annotator", corpus.with_words_of(np.random.default_rng(0).permutation(len(corpus)))
    )
    assert trial.score < trial.prior_score + 0.03 and not any(word.trusted for word in trial.words)


@pytest.mark.parametrize("name", ["region-namer", "linear-D-0", "binary-C-2", "discrete-translation"])
def test_twenty_pictures_are_enough(scenes, tmp_path, name):
    lines = (scenes / "keywords.csv").read_text().splitlines()
    (tmp_path / "few.csv").write_text("\n".join(lines[:1] + lines[1::4]))
    said = run(
        "fit", scenes, "--keywords", tmp_path / "few.csv", "--model", name, "-o", tmp_path / "m"
    ).stdout
    assert "On 20 held-out pictures" in said and wordpix.load_model(tmp_path / "m").name == name


def test_mistakes_are_explained(model, bare, tmp_path):
    header, arrays = read_arrays(model, "model", 1)
    write_arrays(tmp_path / "newer", "model", 1, header | {"format": 99}, arrays)
    (tmp_path / "cut").write_bytes(model.read_bytes()[:-100])
    wordpix.load_model(model).save(tmp_path / "plain")
    (tmp_path / "index.html").write_text("my own page")
    for arguments, cause in [
        (("annotate", tmp_path / "newer", bare), "newer wordpix"),
        (("annotate", tmp_path / "cut", bare), "damaged"),
        (("annotate", tmp_path / "plain", bare), "wordpix fit"),
        (("fit", bare, "-o", tmp_path / "m"), "needs 10 pictures with keywords, not 0"),
        (("fit", bare, "-o", bare / "b.JPG"), "is not a model"),
        (("fit", bare, "-o", tmp_path / "m", "--model", "best"), "no model is called"),
        (("browse", model, bare, "-o", tmp_path), "not a wordpix page"),
        (("inspect", bare / "nowhere"), "there is no folder"),
    ]:
        with pytest.raises(InputError, match=cause):
            run(*arguments)


def test_the_commands_need_only_the_core_libraries(scenes, tmp_path):
    fit = ["fit", str(scenes), "-o", "m"]
    first = f"from wordpix.archive.cli import app; app({fit}, standalone_mode=False)"
    result = command("browse", "m", scenes, "-o", "site", before=first, cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "") and (tmp_path / "site" / "index.html").exists()


def test_no_traceback(scenes, tmp_path):
    missing = command("annotate", "none.model", scenes, cwd=tmp_path)
    assert (missing.returncode, missing.stderr) == (2, "error: none.model: No such file or directory\n")
    reader, writer = os.pipe()
    os.close(reader)
    assert command("inspect", scenes, stdout=writer).stderr == ""
    os.close(writer)
    ctrl_c = "import os, signal; os.walk = lambda *a, **k: signal.default_int_handler(2, None)"
    interrupted = command("inspect", scenes, before=ctrl_c)
    assert interrupted.returncode == 130 and "Traceback" not in interrupted.stderr


def test_fit_replaces_a_model_and_nothing_else(model, scenes, tmp_path):
    wordpix.Corpus.from_lists([[0]], [["sky"]]).save(tmp_path / "corpus")
    np.savez(tmp_path / "arrays.npz", header=np.arange(3))
    (tmp_path / "notes").write_text('header.npy {"kind": "model",')
    (tmp_path / "link").symlink_to(tmp_path / "unplugged")
    for file in tmp_path.iterdir():
        with pytest.raises(InputError, match="is not a model"):
            run("fit", scenes, "-o", file)
    (tmp_path / "cut").write_bytes(model.read_bytes()[:1000])
    run("fit", scenes, "-o", tmp_path / "cut", "--model", "discrete-translation")
    assert wordpix.load_model(tmp_path / "cut").name == "discrete-translation"


def test_drawings_replace_only_unedited_drawings(model, bare, tmp_path):
    run("annotate", model, bare, "--regions", drawn := tmp_path / "drawn")
    first = {file: file.read_bytes() for file in sorted(drawn.iterdir())}
    unsealed, edited, mine = first
    run("annotate", model, bare, "--regions", drawn)
    plain = named_regions(np.zeros((9, 9, 3), np.uint8), np.zeros((9, 9), int), ["unsealed"]).encode()
    unsealed.write_bytes(plain)
    edited.write_bytes(corrected := first[edited].replace(b"</text>", b" cub</text>", 1))
    mine.write_text("<svg/>")
    result = run("annotate", model, bare, "--regions", drawn, status=1)
    assert [file.read_bytes() for file in first] == [plain, corrected, b"<svg/>"]
    assert result.stderr.count("is left as it is") == 3 and len(result.stdout.splitlines()) == 16


def test_awkward_file_names(model, scenes, tmp_path):
    names = ["x" * 249 + ".jpg", "é" * 125 + ".jpg", "a\rb.jpg", 'c\r\n"d",.jpg', " e.jpg"]
    for name in names:
        shutil.copy(min(scenes.glob("*/*.jpg")), tmp_path / name)
    printed = run("inspect", tmp_path).stdout_bytes
    assert [row[0] for row in csv.reader(io.StringIO(printed.decode(), newline=""))] == [
        "file",
        *sorted(names),
    ]
    (tmp_path / "table.csv").write_bytes(printed)
    assert run("inspect", tmp_path, "--keywords", tmp_path / "table.csv").stdout_bytes == printed
    result = run("annotate", model, tmp_path, "--xmp", "--regions", tmp_path / "drawn", status=1)
    assert len(list(tmp_path.glob("drawn/*.svg"))) == 5 and len(list(tmp_path.glob("*.xmp"))) == 3
    assert result.stderr.count("File name too long") == 2


def test_annotate_prints_each_batch_before_it_reads_the_next(model, bare, tmp_path, monkeypatch):
    (bare / "0.jpg").write_text("a batch of nothing that can be read")
    (bare / "sub").mkdir()
    (bare / "b.JPG").rename(bare / "sub" / "b.JPG")
    whole, printed, suggest = rows("annotate", model, bare, status=1), [], Annotator.suggest

    def watched(*arguments):
        printed.append(sys.stdout.buffer.getvalue().count(b"\n"))
        return suggest(*arguments)

    monkeypatch.setattr(batches, "BATCH", 1)
    monkeypatch.setattr(batches, "cpu_count", lambda: 0)
    monkeypatch.setattr(Annotator, "suggest", watched)
    found = rows("annotate", model, bare, "--regions", tmp_path / "drawn", status=1)
    assert [row["word"] for row in found] == [row["word"] for row in whole] and printed == [0, 6, 11]
    assert (tmp_path / "drawn" / "sub" / "b.JPG.svg").exists()
    with pytest.raises(InputError, match="no picture could be read"):
        run("annotate", model, bare / "0.jpg")


def test_a_model_of_the_first_release_gives_the_same_words(tmp_path, monkeypatch):
    """Its large JPEG files were decoded whole, and are now reduced."""
    stored = Path(__file__).with_name("released_fit")
    (tmp_path / "new").mkdir()
    monkeypatch.chdir(tmp_path)
    for name in ("astronaut", "coffee", "rocket"):
        (image := Image.fromarray(getattr(data, name)())).save(f"new/{name}.png")
        image.resize((image.width * 6, image.height * 6)).save(f"new/{name}.jpg", quality=90)
    found = rows("annotate", stored / "fit.model", "new", "-n", 100)
    found = {(row["file"], row["word"]): float(row["probability"]) for row in found}
    with (stored / "annotate.csv").open() as table:
        expected = {(row["file"], row["word"]): float(row["probability"]) for row in csv.DictReader(table)}
    assert found.keys() == expected.keys()
    for (file, word), probability in expected.items():
        assert found[file, word] == pytest.approx(probability, abs=1e-3 if file.endswith("png") else 0.01)


def test_version():
    assert run("--version").stdout == f"wordpix {version('wordpix')}\n"


def test_near_copies_do_not_inflate_the_report(tmp_path):
    """The keywords are random, so only a copy in training could give them away."""
    random, lines = np.random.default_rng(0), ["file,keywords"]
    for number in range(32):
        image = Image.fromarray(random.integers(256, size=(6, 8, 3), dtype=np.uint8)).resize((64, 48))
        words = ";".join(random.choice(list("abcdefgh"), 2, replace=False))
        brighter = image.point(lambda value: 1.1 * value)
        for name, copy in {"original": image, "backup": image, "export": brighter}.items():
            copy.save(tmp_path / f"{name}{number}.jpg", quality=60 if copy is brighter else 90)
            lines.append(f"{name}{number},{words}")
    (table := tmp_path / "keywords.csv").write_text("\n".join(lines))
    said = run("fit", tmp_path, "--keywords", table, "-o", tmp_path / "m").stdout
    assert float(re.search(r"96 held-out.*gain of (\S+) PR", said)[1]) < 0.15
    assert "96 of them have near copies" in said and "none yet" in said


def test_copies_are_found_however_they_were_made():
    originals = [Image.fromarray(getattr(data, name)()).reduce(4) for name in ("chelsea", "coffee", "rocket")]
    edits = [
        lambda image: image,
        lambda image: image.point(lambda value: 255 * (value / 255) ** 0.6).reduce(2),
        lambda image: image.convert("L").convert("RGB"),
        lambda image: ImageOps.crop(image, 5),
        lambda image: image.crop((3, 2, *image.size)),
        lambda image: image.rotate(90, expand=True),
        ImageOps.mirror,
    ]
    thumbnails = np.array([thumbnail(np.asarray(edit(image))) for edit in edits for image in originals])
    groups = copy_groups(thumbnails, np.arange(3)).reshape(-1, 3)
    assert (groups == groups[0]).all() and len(set(groups[0])) == 3


def test_the_trial_of_a_large_archive_trains_on_no_copy_of_what_it_holds_out(monkeypatch):
    blobs = np.random.default_rng(0).normal(size=(30, 2, 3))
    corpus = wordpix.Corpus.from_lists([*blobs, *blobs], [["sky"], ["sea"]] * 30)
    trained, fit = [], training.fit_sized
    monkeypatch.setattr(training, "MOST_DRAWN", 20)
    monkeypatch.setattr(training, "fit_sized", lambda *given: trained.append(given[1]) or fit(*given))
    trial = held_out_trial("kernel-annotator", corpus)
    assert trial.pictures == trial.copied == 20 and len(trained) == 4
    for train in trained:
        assert len(train) < 60 and set(np.unique(train.blobs[:, 0], return_counts=True)[1]) == {2}
    assert "No picture could be held out" in str(held_out_trial("kernel-annotator", corpus.take([0] * 12)))


def test_features_are_kept_where_there_is_no_home_folder(model, bare, tmp_path, monkeypatch):
    expected = rows("annotate", model, bare)
    monkeypatch.setenv("XDG_CACHE_HOME", f"{os.devnull}/cache")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert rows("annotate", model, bare) == expected
    assert len(list(tmp_path.glob("wordpix-features-*/*/*.npz"))) == 3
