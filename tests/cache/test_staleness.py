"""Change a key of params.yaml, or any code, and the cache keeps no old answer."""

import shutil
import subprocess
import sys

import pytest
from other_values import another, leaves
from pandas.testing import assert_frame_equal
from projects import ROOT, set_parameters

import wordpix
from wordpix.fingerprint import code_files, parse_source
from wordpix.study.parameters import read_yaml

FITTED = "regions", "protocol", "models", "fit"


SECTIONS = {name: section for name, section in read_yaml(ROOT / "params.yaml").items() if name in FITTED}
READ = ["annotation.ns_level", "visualness.draws", "information.regions.colour_context"]  # by functions alone
KEYS = [*leaves(SECTIONS), "protocol.split", *READ]


def answers(study):
    def score(name):
        sample = study.samples[-1]
        return wordpix.evaluate(study.model(sample, name), sample)

    def fit_anew(name):
        sample = study.samples[-1]
        return wordpix.evaluate(study.new_model(name, sample).fit(sample.train), sample)

    remembered = (
        study.each(score, ["discrete-translation", "binary-D-2"]),
        study.each(fit_anew, ["linear-I-0"]),
    )
    return [*remembered, study.each(lambda key: repr(study.params.value_of(key)), READ)]


def test_after_any_change_a_warm_cache_answers_as_an_empty_one(project, monkeypatch):
    scenes = {"scenes": {"reader": "scenes", "pictures": 20}}
    set_parameters(project, collections=scenes, fit={"iterations": 1}, protocol={"samples": 1})
    for number, key in enumerate(KEYS):
        collection = "scenes" if key.startswith("regions") else "toy"
        answers(study := wordpix.Study(collection))
        overrides = {key: another(study.params, key)}
        warm = answers(wordpix.Study(collection, overrides=overrides))
        with monkeypatch.context() as patch:
            patch.setenv("WORDPIX_CACHE", str(project / f"empty-{number}"))
            for found, expected in zip(
                warm, answers(wordpix.Study(collection, overrides=overrides)), strict=True
            ):
                assert_frame_equal(found, expected, obj=key)


def test_comments_and_docstrings_are_not_code():
    plain = parse_source("def f(x):\n    return x + 1\n").digest
    assert parse_source('"""A."""\ndef f(x):  # b\n    """C."""\n\n    return (x + 1)\n').digest == plain
    assert parse_source("def f(x):\n    return x + 2\n").digest != plain


def test_a_fit_rests_on_its_models_code_and_no_other():
    used = set(code_files(["wordpix.models.translation"]))
    assert {"wordpix.models.em", "wordpix.corpus"} <= used
    assert not {
        name for name in used if name.startswith(("wordpix.plots", "wordpix.study", "wordpix.vision"))
    }


def test_code_edited_under_a_running_python_is_not_taken_for_what_runs(tmp_path):
    shutil.copytree(ROOT / "wordpix", tmp_path / "wordpix", ignore=shutil.ignore_patterns("__pycache__"))
    script = (
        "from wordpix.fingerprint import code_digest as d\nfirst = d('wordpix.errors')\n"
        "print('# A comment', file=open('wordpix/errors.py', 'a'))\nassert d('wordpix.errors') == first\n"
        "print('X = 1', file=open('wordpix/errors.py', 'a'))\nd('wordpix.errors')"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert "wordpix.errors has changed since it was imported: restart" in done.stderr


pytestmark = pytest.mark.filterwarnings("ignore:the protocol leaves little")
