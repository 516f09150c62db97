"""Nothing is cut or fitted again for an edit that cannot change it, or for another Python."""

import shutil
import subprocess
import sys

from projects import PROBE, ROOT, set_parameters

from wordpix import Study
from wordpix.cache import keys
from wordpix.fingerprint import parse_source

NAMES = """
import wordpix
from wordpix.study.corpora import corpus_name
study = wordpix.Study("toy")
print(corpus_name(study.params.collections["scenes"], study.params.regions, study.cache))
for name in "linear-D-0", "mine":
    print(study.fit_entry(study.new_model(name), study.corpus))
"""
UNRELATED = (
    *("plots/style", "report/claims", "pipeline/plan", "study/scoring", "archive/cli"),
    *("collections/voc", "readers/coco", "vision/backbone", "beyond/namer", "models/mom_lda"),
)


def test_an_edit_to_the_package_changes_only_what_can_run_it(project):
    def names_after(*edited):
        for module in edited:
            with (project / f"wordpix/{module}.py").open("a") as file:
                file.write("EDITED = True\n")
        return subprocess.check_output([sys.executable, "-c", NAMES], text=True).split()

    shutil.copytree(ROOT / "wordpix", project / "wordpix")
    (project / "my_models.py").write_text(PROBE + "    error = lambda self: wordpix.InputError\n")
    scenes, mine = {"scenes": {"reader": "scenes"}}, {"mine": {"model": "my_models:Probe"}}
    set_parameters(project, collections=scenes, variants=mine)
    before = names_after()
    assert names_after(*UNRELATED) == before
    after = names_after("vision/planes", "models/hierarchical")
    assert [a == b for a, b in zip(before, after, strict=True)] == [False, False, True]


def test_a_modules_fit_is_not_named_by_its_bytecode(project, monkeypatch):
    (project / "my_models.py").write_text(PROBE)
    study = Study("toy", overrides={"variants.mine.model": "my_models:Probe"})
    before = study.fit_entry(study.new_model("mine"), study.corpus)
    steps = keys._steps
    monkeypatch.setattr(keys, "_steps", lambda code: ("another Python's", steps(code)))
    assert study.fit_entry(study.new_model("mine"), study.corpus) == before


def test_every_python_gives_code_this_digest():
    code = """
class A:
    def f(self, *, x=None):
        return f"{x!r:>{self.n}} {'a'}", [(a, b) for a, b in x], lambda: 1e-3, b"\\\\0", ...
"""
    assert parse_source(code).digest == "91066715c9c02ec4fccd74d1"
