import re
from pathlib import Path

import pytest

from wordpix import InputError
from wordpix.study.parameters import load_parameters
from wordpix.study.workspace import Study

ROOT = Path(__file__).parents[2]


def edited(folder, old, new):
    text = (ROOT / "params.yaml").read_text()
    assert old in text
    (folder / "params.yaml").write_text(text.replace(old, new, 1))
    return folder


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("nodes: 500", "nodez: 500", "models.nodez: no such setting"),
        ("nodes: 500", "nodes: many", "models.nodes: Input should be a valid integer"),
        ("nodes: 500", "nodes: true", "models.nodes"),
        ("nodes: 500", "nodes: 500\n  nodes: 3", 'duplicate key "nodes"'),
        ("train_share: 0.75", "train_share: 75", "protocol.train_share: Input should be less than 1"),
        ("- binary-I-0", "- binary-X-0", "fit.models: no model or variant is called 'binary-X-0'"),
        ("- binary-I-0", "- linear-I-0", "fit.models: lists linear-I-0 twice"),
        ("[linear-I-0-doc-vert", "[MoM-LDA-doc-vert", "iterations.methods: MoM-LDA has no inference rule"),
        ("read: [corel16k", "read: [corel17k", "run.read lists 'corel17k'"),
        (
            "segment: [scenes, ",
            "segment: [",
            "run.regions lists 'scenes', so run.read or run.segment must too",
        ),
        ("annotation: [scenes, ", "annotation: [", "run.models lists 'scenes', so run.annotation must too"),
        ("{features: [deep]},", "{feature: [deep]},", "collections.corel5k-deep.regions: feature: no such"),
        ("{nodes: 125", "{nodes: 0", "collections.voc.models: nodes: Input should be greater"),
        ("- binary-I-0", "- binary-I-0-ave-vert", "fit.models: takes a model without its rule"),
        ("\nrun:", "\nvariants: {CRM: {model: MoM-LDA}}\nrun:", "CRM is a built-in name"),
        ("\nrun:", "\nvariants: {mine: {nodes: 3}}\nrun:", "variants.mine.model: Field required"),
        ("saiapr}", "saiapr, protocol: {sead: 1}}", "collections.saiapr.protocol: sead: no such setting"),
        ("  saiapr: {", "  ../up: {reader: scenes}\n  saiapr: {", "'../up' cannot name a folder"),
        ("reader: saiapr", "reader: sources", "no reader is called 'sources'; there are authors, coco"),
        ("format: 1", "format: 2", "format"),
    ],
)
def test_a_faulty_parameter_is_named(tmp_path, old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_parameters(edited(tmp_path, old, new))


def test_a_collection_overrides_sizes_and_deep_features_are_reduced(monkeypatch):
    monkeypatch.chdir(ROOT)
    scaled, deep = (Study(name).new_model("discrete-translation") for name in ("voc", "corel5k-deep"))
    assert [(m.settings.tokens, m.settings.components) for m in (scaled, deep)] == [(125, None), (500, 64)]
    assert Study("corel5k-deep").new_model("kernel-annotator").settings.components is None


def test_an_exponent_is_a_number_and_windows_text_is_text(tmp_path):
    file = edited(tmp_path, "train_share: 0.75", "train_share: 5e-1") / "params.yaml"
    file.write_text(file.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert load_parameters(tmp_path).protocol.train_share == 0.5


def test_an_override_that_the_collection_overrides_is_named(monkeypatch):
    monkeypatch.chdir(ROOT)
    with pytest.warns(UserWarning, match="no effect.*override collections.voc.models.nodes"):
        Study("voc", overrides={"models.nodes": 7})
