"""The fingerprints under data/sources, on which the stages depend in place of lists of files.

Each is derived from what the stage runs: its code as a syntax tree, all that this imports, the parameters
that it mentions, and the variants among those.
"""

import json
import re
import shutil
import sys
from pathlib import Path
from typing import Any

from wordpix._moved import MOVED
from wordpix.cache.store import Cache
from wordpix.collections.reading import own_code, own_files
from wordpix.fingerprint import code_files, digest, home_of, is_installed, parse_source, read_source
from wordpix.schema import Settings
from wordpix.storage import whole_file
from wordpix.study.corpora import corpus_recipe
from wordpix.study.parameters import Parameters

_READ_BY_STUDY = (
    *("regions", "protocol", "models", "annotation"),
    *("fit.iterations", "fit.translation_iterations", "fit.seed"),
)


def write_sources(root: Path, params: Parameters) -> None:
    found, own = fingerprints(root, params)
    shutil.rmtree(root / "data" / "sources", ignore_errors=True)
    for name, fingerprint in found.items():
        with whole_file(root / "data" / "sources" / name) as draft:
            draft.write_text(fingerprint + "\n", encoding="utf-8")
    _watch(root, own)


def fingerprints(root: Path, params: Parameters) -> tuple[dict[str, str], bool]:
    """By file name; and whether any rests on the user's own files or modules."""
    cache, outside = Cache(root), set[object]()
    fitting = "params.fit.models", {"wordpix.pipeline.stages"}
    found = {"fit": _fingerprint(params, *fitting, outside)}
    for file in (root / "notebooks").glob("*.ipynb"):
        texts, code, modules = _read_notebook(file)
        found[file.stem] = digest(texts, _fingerprint(params, code, modules, outside))
    for name in {*params.run.read, *params.run.segment}:
        definition = params.collections[name]
        files = own_files(definition)
        for stage, regions in (
            ("corpus", params.regions_of(name)),
            ("context", params.context_regions_of(name)),
        ):
            found[f"{stage}/{name}"] = digest(corpus_recipe(definition, regions), cache.digest_of(files))
        outside.update(files, own_code(definition, params.regions_of(name)))
    return found, bool(outside)


def _fingerprint(params: Parameters, code: str, modules: set[str], outside: set[object]) -> str:
    keys = [*_READ_BY_STUDY, *re.findall(r"\bparams\b((?:\.\w+)*)", code)]
    values = repr([_value(params, key) for key in keys])
    variants = {name: variant for name, variant in (params.variants or {}).items() if name in code + values}
    modules = modules | {
        variant.model.partition(":")[0] for variant in variants.values() if ":" in variant.model
    }
    files = code_files(modules, leave_out="wordpix._moved")
    outside.update(name for name in files if name.partition(".")[0] != "wordpix")
    return digest(values, variants, sorted((name, read_source(file).digest) for name, file in files.items()))


def _value(params: Parameters, key: str) -> object:
    """Of the longest start of `key` that names a parameter. A bare `params` may be asked for anything."""
    value: Any = params
    for part in key.lstrip(".").split("."):
        if not isinstance(value, Settings) or part not in type(value).model_fields:
            return None if value is params and key else value
        value = getattr(value, part)
    return value


def _read_notebook(file: Path) -> tuple[list[str], str, set[str]]:
    """What its edition would show, its code as text, and the modules that it imports, libraries aside."""
    texts, code, mentions = [], "", {"wordpix.pipeline.notebooks"}
    for cell in json.loads(file.read_bytes())["cells"]:
        text = "".join(cell["source"])
        if cell["cell_type"] == "code":
            # A magic is no Python, but the statement after `%time` may be.
            plain = re.sub(r"(?m)^(\s*)[%!].*", lambda line: f"{line[1]}print({line[0]!r})", text)
            try:
                source = parse_source(plain)
                text, mentions, code = source.digest, mentions | source.mentions, code + source.text
            except SyntaxError:
                code += text
        texts += [text] * bool("".join(cell["source"]))
    mentions |= {home for name in mentions for home in MOVED.get(name, ())}
    return texts, code, {name for name in mentions if _is_followed(name)}


def _is_followed(module: str) -> bool:
    top = module.partition(".")[0]
    if not top.isidentifier() or top in sys.stdlib_module_names:
        return False
    return top == "wordpix" or not is_installed(home_of(top))


def _watch(root: Path, own: bool) -> None:
    """dvc.yaml cannot name files that params.yaml names. A link to dvc.lock, which every run rewrites,
    makes DVC repeat this cheap stage, and so look at them, each time."""
    link = root / "data" / "watched" / "lock"
    link.unlink(missing_ok=True)
    if own:
        (root / "dvc.lock").touch()
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(Path("..", "..", "dvc.lock"))
