"""A stage's fingerprint follows all that it can run or read, and nothing else."""

import json
import shutil
import subprocess
import sys

import pytest
from other_values import another, leaves
from projects import PROBE, ROOT, SMALL, set_parameters

from wordpix.study.parameters import load_parameters, read_yaml
from wordpix.study.provenance import Provenance
from wordpix.study.stamps import write_stamp

PAPERS = {"10", "11", "12", "13", "14", "15", "16", "17", "20", "21"}
FITTING = {"fit", "13", "20", "21", "40", "41"}
READERS = {  # of each key, at the least: a collection, a stage of data, or a notebook by its number
    **dict.fromkeys(("protocol", "models", "fit"), FITTING),
    "regions": {"scenes"},
    "fit.models": {"fit", "12", "15"},
    "annotation": {"12", "13", "14", "15", "41"},
    "annotation.also_levels": {"12"},
    "iterations": {"13"},
    "refusal": {"14"},
    "correspondence": {"15"},
    "claims": {"17"},
    "information": {"20"},
    "information.regions": {"context", "20"},
    "visualness": {"21"},
    "beyond": {"40", "41"},
    "beyond.benchmark": {"40"},
    "beyond.questions": {"41"},
}
PRINT = (
    "import json, pathlib; from wordpix.study.provenance import *; from wordpix.study.parameters import *;"
    "print(json.dumps(Provenance(pathlib.Path.cwd(), load_parameters()).fingerprints()))"
)


def changed(before, after):
    """Collections and stages of data by name, and notebooks by number."""
    return {name.rpartition("/")[2].partition("_")[0] for name in after if after[name] != before[name]}


def fingerprints(root):
    return Provenance(root, load_parameters(root)).fingerprints()


def test_every_key_reaches_the_stages_that_read_it(tmp_path):
    def under(overrides):
        return Provenance(tmp_path, load_parameters(ROOT, overrides)).fingerprints()

    (tmp_path / "notebooks").mkdir()
    for file in ROOT.glob("notebooks/*.ipynb"):
        if any(file.name[:2] in readers for readers in READERS.values()):
            shutil.copy(file, tmp_path / "notebooks")
    values = read_yaml(ROOT / "params.yaml")
    sections = {name: values[name] for name in values.keys() - {"format", "collections", "run", "variants"}}
    few = {"collections": {name: values["collections"][name] for name in ("scenes", "saiapr")}, "run": {}}
    params, before = load_parameters(ROOT), under(few)
    for key in [*leaves(sections), "protocol.split"]:
        found = changed(before, under(few | {key: another(params, key)}))
        readers = READERS[max((start for start in READERS if f"{key}.".startswith(f"{start}.")), key=len)]
        assert readers <= found and "saiapr" not in found, key
        if key == "fit.models" or key.startswith(("visualness", "beyond", "refusal")):
            assert not found & ({"13", "20", "scenes"} - readers), key


@pytest.fixture(scope="module")
def after_editing(tmp_path_factory):
    copy = tmp_path_factory.mktemp("checkout")
    for name in "wordpix", "notebooks", "data/tables":
        shutil.copytree(ROOT / name, copy / name)
    shutil.copy(ROOT / "params.yaml", copy)

    def found():
        return json.loads(subprocess.check_output([sys.executable, "-c", PRINT], cwd=copy))

    before = found()

    def edit(*names, addition="\nEDITED = 1\n"):
        texts = {name: (copy / name).read_bytes() for name in names}
        for name, text in texts.items():
            (copy / name).write_bytes(text + addition.encode())
        after = found()
        for name, text in texts.items():
            (copy / name).write_bytes(text)
        return changed(before, after)

    return edit


def test_the_archive_and_users_formats_are_no_part_of_the_papers_stages(after_editing):
    page = next(ROOT.glob("wordpix/archive/page/*.js")).relative_to(ROOT)
    assert after_editing("wordpix/readers/xmp.py", "wordpix/archive/browse.py", page) == {"52"}


def test_a_model_counts_where_it_is_named(after_editing):
    assert after_editing("wordpix/models/translation.py") >= {"fit", "11", "12", "15", "16"}
    found = after_editing("wordpix/beyond/pixel_namer.py")
    assert "42" in found and not found & {*PAPERS, "fit", "scenes"}


def test_a_reader_counts_for_its_collections(after_editing):
    assert after_editing("wordpix/collections/corel16k.py") == {"corel16k"}
    found = after_editing("wordpix/vision/extraction.py")
    assert {"scenes", "corel5k"} <= found and not found & {"corel16k", "saiapr", "13", "fit"}


def test_a_table_counts_for_the_notebooks_that_read_it(after_editing):
    assert after_editing("data/tables/visual_ratings.csv") == {"21"}
    assert after_editing("data/tables/siftflow_senses.csv") >= {"15", "20"}


def test_a_comment_counts_nowhere(after_editing):
    assert after_editing("wordpix/corpus.py", addition='# A comment\n"""And a string."""\n') == set()


def test_a_variant_changes_only_the_stages_that_list_it(project):
    (project / "notebooks").symlink_to(ROOT / "notebooks")
    listed = {"models": [*SMALL["fit"]["models"], "my-probe"]}
    set_parameters(project, variants={"my-probe": {"model": "my_models:Probe"}}, fit=listed)
    found = []
    for code in PROBE, PROBE + "# A comment\n", PROBE.replace("0.01", "0.2"):
        (project / "my_models.py").write_text(code)
        found.append(fingerprints(project))
    assert found[0] == found[1]
    assert {"fit", "12", "15"} <= changed(found[0], found[2])
    assert not changed(found[0], found[2]) & {"13", "20", "21", "40"}


def test_an_edition_is_stale_without_its_stamp_or_after_any_change(project):
    (project / "notebooks").symlink_to(ROOT / "notebooks")
    (folder := project / "results/toy").mkdir(parents=True)
    (folder / "42_pixels.ipynb").touch()
    (table := folder / "pixels.csv").write_text("value\n1\n")

    def provenance(overrides=None):
        return Provenance(project, load_parameters(project, overrides))

    assert provenance().stale("toy") == ["42_pixels"]
    write_stamp(project, "42_pixels", "toy", provenance().stamp("42_pixels", "toy"), [table.name])
    assert provenance().is_current("toy", "pixels.csv") and not provenance().is_current("toy", "other.csv")
    assert provenance({"refusal.scatter_level": 3}).stale("toy") == []
    for overrides in {"fit.seed": 1}, {"collections.toy.max_samples": 1}:
        assert provenance(overrides).stale("toy") == ["42_pixels"]
    table.write_text("value\n2\n")
    assert not provenance().is_current("toy", "pixels.csv")
