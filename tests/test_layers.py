"""Imports run down the layers, and never in a circle."""

from graphlib import TopologicalSorter

from projects import ROOT

from wordpix.fingerprint import read_source

LAYERS = [
    {"pipeline", "archive"},
    {"report", "plots"},
    {"study"},
    {"cache", "beyond", "collections"},
    {"measures", "models", "readers"},
    {"vision"},
    {"corpus"},
    {"compiled", "errors", "fingerprint", "jobs", "own_code", "reads", "schema", "storage", "ties"},
]
FILES = {
    ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): file
    for file in ROOT.glob("wordpix/**/*.py")
    if file != ROOT / "wordpix/__init__.py"  # which imports a name only when it is used
}
IMPORTS = {name: read_source(file).imports & FILES.keys() - {name} for name, file in FILES.items()}


def depth(module):
    return next(number for number, names in enumerate(LAYERS) if module.split(".")[1] in names)


def test_no_module_imports_from_a_layer_above_it():
    assert "wordpix.corpus" in IMPORTS["wordpix.models.base"]
    assert [(name, other) for name in IMPORTS for other in IMPORTS[name] if depth(other) < depth(name)] == []


def test_no_modules_import_each_other():
    TopologicalSorter(IMPORTS).prepare()


def test_no_subpackages_import_each_other():
    graph = {}
    for name, others in IMPORTS.items():
        own = name.split(".")[1]
        graph.setdefault(own, set()).update({other.split(".")[1] for other in others} - {own})
    TopologicalSorter(graph).prepare()
