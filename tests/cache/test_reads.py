"""Whatever a user's code can reach is in the key, or its result is not remembered."""

import os
import random
import shutil
import sys
import time
from importlib import invalidate_caches

import numpy as np
import pytest
from PIL import Image
from projects import PROBE, masked, set_parameters

import wordpix
from wordpix import InputError, Study, fingerprint, own_code, reads
from wordpix.cache import store
from wordpix.study.parameters import load_parameters
from wordpix.study.provenance import Provenance

pytestmark = pytest.mark.filterwarnings("ignore:the protocol leaves little")
MINE = {"mine": {"model": "my_models:Probe"}}
# Ways to get at ridge.txt. Its name is put together, so that only observing can find it.
READERS = {
    "in the fit": "def ridge():\n    return float(open('ridge' + SUFFIX).read())",
    "by a library": "def ridge():\n    return float(np.loadtxt('ridge' + SUFFIX))",
    "on import": "RIDGE = float(open('ridge' + SUFFIX).read())\nridge = lambda: RIDGE",
    "once": "@functools.cache\ndef ridge():\n    return float(open('ridge' + SUFFIX).read())",
    "in a thread": "def ridge():\n    read = lambda: float(open('ridge' + SUFFIX).read())\n"
    "    with concurrent.futures.ThreadPoolExecutor() as pool:\n        return pool.submit(read).result()",
    "by a program": "def ridge():\n    return float(subprocess.check_output(['cat', 'ridge' + SUFFIX]))",
}


def probe(folder, ridge, floor=0.01):
    top = f"import concurrent.futures, functools, subprocess\nimport numpy as np\nSUFFIX = '.txt'\n{ridge}\n"
    code = PROBE.replace("self.settings.ridge", "ridge()").replace("0.01", str(floor))
    (folder / "my_models.py").write_text(top + code)


def restart():
    """What a new process would not know."""
    reads._reads.clear()
    own_code._loaded.clear()


def in_cell(code, **variables):
    exec(code, variables := {"__name__": "__main__", **variables})
    return variables


def overwrite(file, content):
    """With the date that it had."""
    was = file.stat()
    time.sleep(0.01)  # a tick of the file system's clock
    file.write_bytes(content)
    os.utime(file, ns=(was.st_atime_ns, was.st_mtime_ns))


def remembered(study, name="mine"):
    def score(number):
        sample = study.samples[number]
        return wordpix.evaluate(study.model(sample, name), sample)

    return study.each(score, range(study.protocol.samples))


def fresh(study, name="mine"):
    """Through no cache at all."""
    samples = study.samples_of(wordpix.Corpus.load(study.root / "toy.npz"))
    tables = [wordpix.evaluate(study.new_model(name, s).fit(s.train), s) for s in samples]
    return np.concatenate([table.value for table in tables])


@pytest.mark.parametrize("seed", range(2))
def test_after_any_edits_the_cached_answer_is_a_fresh_one(project, monkeypatch, fits, seed):
    monkeypatch.setattr(store, "_SETTLED", 0)
    draw, overrides = random.Random(seed), {}
    set_parameters(project, variants=MINE)
    probe(project, READERS["in the fit"])
    (project / "ridge.txt").write_text("1e1")

    def new_data():
        masked(noise=draw.choice([0.15, 0.4])).save(project / "new.npz")
        overwrite(project / "toy.npz", (project / "new.npz").read_bytes())

    def damage():
        for file in sorted(project.glob("data/cache/*/*/*")):
            if draw.random() < 0.3:
                file.write_bytes(file.read_bytes()[: draw.choice([0, 200])])

    edits = [
        lambda: set_parameters(project, models={"nodes": draw.choice([4, 16])}),
        lambda: set_parameters(project, protocol={"seed": draw.choice([0, 1])}),
        lambda: overrides.update({draw.choice(["fit.iterations", "models.nodes"]): draw.choice([2, 3])}),
        overrides.clear,
        lambda: probe(project, draw.choice(list(READERS.values())[:-1]), draw.choice([0.01, 0.05])),
        lambda: overwrite(project / "ridge.txt", draw.choice([b"1e1", b"1e3", b"1e4"])),
        new_data,
        damage,
        restart,
    ]
    hits = 0
    for edit in draw.sample(edits * 3, 3 * len(edits)):
        edit()
        for name in "mine", "linear-D-0":
            fits.clear()
            found = remembered(Study("toy", overrides=overrides), name)
            hits += not fits
            np.testing.assert_allclose(
                found.value, fresh(Study("toy", overrides=overrides), name), atol=1e-12
            )
    assert hits >= 10


@pytest.mark.parametrize("way", READERS)
def test_a_fit_follows_a_file_that_its_model_reads(project, fits, way):
    set_parameters(project, variants=MINE)
    probe(project, READERS[way])
    found = []
    for ridge in "1e0", "1e4", "1e0":
        (project / "ridge.txt").write_text(ridge)
        restart()
        fits.clear()
        found.append(remembered(Study("toy")).value)
        refitted = bool(fits)
        np.testing.assert_allclose(found[-1], fresh(Study("toy")))
    assert not found[0].equals(found[1])
    assert refitted == (way == "by a program")


def test_each_keeps_studies_apart_by_their_own_parameters_alone(project, capsys):
    code = "def nodes(study):\n    print(end='.')\n    return study.new_model('linear-D-0').settings.nodes"
    nodes = in_cell(code)["nodes"]
    for other in {}, {"collections.other": {"reader": "scenes"}, "run.read": ["toy"]}:
        studies = [Study("toy", overrides={"models.nodes": n} | other) for n in (2, 40)]
        assert studies[0].each(nodes, studies).value.tolist() == [2, 40]
    assert capsys.readouterr().out == ".."


@pytest.mark.parametrize(
    "value",
    [
        "float(os.environ['SOME_VALUE'])",
        "len(glob.glob('found/*'))",
        "int(open(f'found/{x}').read())",
        "len(study.params.collections) - 1",
        "len(wordpix.Study('toy').params.model_dump()['collections']) - 1",
        "int(os.path.exists('found/2.txt')) + 1",
    ],
)
def test_a_table_follows_what_its_function_looks_at(project, monkeypatch, value):
    (project / "found").mkdir()
    for n in 1, 2:
        monkeypatch.setenv("SOME_VALUE", str(n))
        (project / "found" / ("0" if n == 1 else "2.txt")).touch()
        (project / "found/0").write_text(str(n))
        set_parameters(project, collections={f"other{n}": {"reader": "scenes"}})
        restart()
        cell = in_cell(f"import glob, os, wordpix\nask = lambda x: {value}", study=Study("toy"))
        assert cell["study"].each(cell["ask"], [0]).value.item() == n


def test_a_file_that_one_job_read_for_all_counts_for_each(project):
    code = "memo = {}\ndef job(x):\n    memo or memo.update(n=int(open('n').read()))\n    return memo['n']"
    for n in 1, 2:
        (project / "n").write_text(str(n))
        restart()
        assert Study("toy").each(in_cell(code)["job"], [0, 1]).value.tolist() == [n, n]


def test_a_table_is_not_kept_if_its_file_changed_while_it_was_made(project):
    def job(_):
        before = (project / "n").read_text()
        if before == "1":
            (project / "n").write_text("2")
        return before + (project / "n").read_text()

    (project / "n").write_text("1")
    assert [Study("toy").each(job, [0]).value.item() for _ in range(2)] == ["12", "22"]


def test_a_study_that_holds_an_old_corpus_leaves_no_table_for_the_new_one(project):
    def count(study):
        return len(study.corpus)

    held = Study("toy")
    assert len(held.corpus) == 240
    masked(100).save(project / "toy.npz")
    assert [study.each(count, [study]).value.item() for study in (held, Study("toy"))] == [100, 100]


@pytest.mark.parametrize("imported", ["def ridge():\n    import somelib\n", "import somelib\ndef ridge():\n"])
def test_a_fit_follows_the_libraries_under_its_model(project, imported):
    set_parameters(project, variants=MINE)
    probe(project, imported + "    return somelib.RIDGE")
    sys.path.append(str(site := project / "site-packages"))
    found = []
    for version, ridge in ("1.0", "1.0"), ("2.0", "10000.0"):
        shutil.rmtree(site, ignore_errors=True)
        install(site, "somelib", "1.0", "from deeper import RIDGE", "Requires-Dist: deeper>=1\n")
        install(site, "deeper", version, f"RIDGE = {ridge}")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(fingerprint, "_IMPORTED", time.time())
            fingerprint.library_versions.cache_clear()
            fingerprint._distribution.cache_clear()
            restart()
            found.append(remembered(Study("toy")).value)
        np.testing.assert_allclose(found[-1], fresh(Study("toy")))
        del sys.modules["somelib"], sys.modules["deeper"]
    assert not found[0].equals(found[1])


def install(site, name, version, code, more=""):
    (info := site / f"{name}-{version}.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{more}")
    (site / f"{name}.py").write_text(code)
    invalidate_caches()


def test_a_built_in_fit_follows_numpys_version(project, monkeypatch, fits):
    remembered(Study("toy"), "linear-D-0")
    version = fingerprint._numerical_version
    monkeypatch.setattr(
        fingerprint, "_numerical_version", lambda top: "9" if top == "numpy" else version(top)
    )
    remembered(Study("toy"), "linear-D-0")
    assert len(fits) == 4


def test_a_model_that_its_file_does_not_hold_is_refused(project):
    code = PROBE.replace("weights_", "weights").replace(
        "= Settings\n", "= Settings\n    weights = np.eye(12)\n"
    )
    (project / "my_models.py").write_text(code)
    set_parameters(project, variants=MINE)
    with pytest.raises(InputError, match="mine does not come back .* does not hold `weights`"):
        remembered(Study("toy"))
    with pytest.raises(InputError, match="does not hold `weights`"):
        Study("toy").new_model("mine").fit(masked()).save(project / "mine.model")
    assert not list(project.glob("data/cache/*/fits/*")) and not (project / "mine.model").exists()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("        x, y =", "        self.scratch = corpus\n        x, y ="),
        ("self.weights_ =", "self.weights_ = 0\n        HELD[:] ="),
    ],
)
def test_state_outside_the_file_gives_no_wrong_fit(project, old, new):
    code = PROBE.replace(old, new) + "HELD = np.zeros((12, 12))\n"
    (project / "my_models.py").write_text(code.replace("@ self.weights_", "@ (self.weights_ + HELD)"))
    set_parameters(project, variants=MINE)
    for _ in range(2):
        restart()
        study = Study("toy")
        found = wordpix.evaluate(study.model(study.samples[0], "mine"), study.samples[0])
        assert found.value.min() > 0.1


def test_state_given_before_the_fit_is_in_its_key(project):
    kind = in_cell(PROBE.replace("self.settings.ridge", "self.start_"))["Probe"]
    study, found = Study("toy"), []
    for start in 1.0, 1e4:
        (model := kind()).start_ = start
        found.append(study.fit(model, study.corpus).weights_)
    assert not np.allclose(*found)


@pytest.mark.parametrize("way", ["in the fit", "on import", "by a program"])
def test_the_stages_of_a_model_follow_the_files_that_it_reads(project, way):
    def fingerprint_now():
        return Provenance(project, load_parameters(project)).fingerprints()["fit"]

    set_parameters(project, variants=MINE, fit={"models": ["mine"]})
    probe(project, READERS[way])
    (project / "ridge.txt").write_text("1")
    remembered(Study("toy"))
    before = fingerprint_now()
    Study("toy").forget()
    assert (fingerprint_now() == before) == (way != "by a program")
    (project / "ridge.txt").write_text("2")
    assert fingerprint_now() != before


FEATURE = """
import os
def feature(rgb, labels):
    {}
    return [value] * (labels.max() + 1)
def halves(rgb):
    return (rgb[..., 0] > 100).astype(int)
"""


@pytest.fixture
def photos(project):
    """The collection `own`, with the regions and the feature of my_models.py."""
    (folder := project / "photos").mkdir()
    for i, pixels in enumerate(np.random.default_rng(0).integers(256, size=(3, 24, 24, 3), dtype=np.uint8)):
        Image.fromarray(pixels).save(folder / f"{i}.bmp")
    (folder / "keywords.csv").write_text("file,keywords\n0.bmp,sky\n1.bmp,sea\n2.bmp,sky\n")
    regions = {"features": ["my_models:feature"], "segment": "my_models:halves"}
    own = {"reader": "folder", "path": "photos", "keywords": "keywords.csv", "regions": regions}
    set_parameters(project, collections={"own": own})
    return folder


@pytest.mark.parametrize("cores", [1, 2])
def test_a_corpus_follows_a_file_that_its_feature_reads(project, photos, monkeypatch, capsys, cores):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", str(cores))
    monkeypatch.setattr("wordpix.vision.extraction.CHUNK", 2)
    (project / "my_models.py").write_text(FEATURE.format(f"value = float(open(r'{project}/value').read())"))
    for value, is_cut in (1, True), (2, True), (1, False):
        (project / "value").write_text(str(value))
        restart()
        assert set(Study("own").corpus.blobs.ravel()) == {value}
        assert ("cutting" in capsys.readouterr().err) == is_cut


def test_an_edit_during_the_cutting_is_not_lost(project, photos):
    table = photos / "keywords.csv"
    original = table.read_text()
    edit = f"value = print({original.replace('sea', 'sun')!r}, file=open('photos/' + NAME, 'w')) or 0"
    (project / "my_models.py").write_text(FEATURE.format(edit) + "NAME = 'keywords.csv'")
    assert "sea" in Study("own").corpus.vocabulary
    assert not list(project.glob("data/cache/*/corpora/*"))
    assert "sun" in Study("own").corpus.vocabulary


def test_a_picture_edited_with_its_size_and_date_kept_is_cut_again(project, photos, monkeypatch, capsys):
    monkeypatch.setattr(store, "_SETTLED", 0)
    (project / "my_models.py").write_text(FEATURE.format("value = print(end='.') or rgb.mean()"))
    before = Study("own").corpus.blobs
    overwrite(photos / "0.bmp", (photos / "1.bmp").read_bytes())
    after = Study("own").corpus.blobs
    assert before[0] != before[2] and after[0] == after[2]
    assert capsys.readouterr().out == "...."


def test_a_module_edited_with_its_size_and_date_kept_is_imported_again(project):
    (module := project / "my_models.py").write_text("value = 1")
    assert own_code.import_object("my_models:value") == 1
    overwrite(module, b"value = 2")
    assert own_code.import_object("my_models:value") == 2


def test_a_class_loaded_before_an_edit_is_not_taken_for_the_edited_one(project):
    (project / "my_models.py").write_text(PROBE.replace("self.settings.ridge", "1.0"))
    old, study = own_code.import_object("my_models:Probe"), Study("toy")
    (project / "my_models.py").write_text(PROBE.replace("self.settings.ridge", "1e4"))
    first = study.fit(old(), study.corpus)
    second = study.fit(own_code.import_object("my_models:Probe")(), study.corpus)
    assert not np.allclose(first.weights_, second.weights_)
