"""What a result rests on, and whether that has changed since it was made.

A fingerprint is derived from what a stage can run: its code, the parameters that this mentions, and the
models that those name. Stages depend on fingerprints, and a stamp records those behind each edition.
"""

import ast
import json
import re
import sys
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from wordpix.cache.store import Cache
from wordpix.collections.reading import own_code, own_files, reading_code
from wordpix.fingerprint import code_files, digest, home_of, is_installed, parse_source, read_source
from wordpix.models.registry import BUILT_IN
from wordpix.schema import Settings
from wordpix.study.parameters import Parameters
from wordpix.study.stamps import is_stamped, stamps_of

_READ_BY_STUDY = (
    *("protocol", "models", "annotation.ns_level"),
    *("fit.iterations", "fit.translation_iterations", "fit.seed"),
)
_NAVIGATION = re.compile(r"(?m)^\[All notebooks\].*")  # a link to a new edition makes no other stale
_READING = "wordpix.collections.reading"  # which each collection's fingerprint covers


@dataclass
class Code:
    """Of a stage, apart from what it imports."""

    imports: set[str]
    keys: set[str]  # of the parameters that it mentions; "" is all of them
    strings: set[str] = field(default_factory=set)
    shown: list[str] = field(default_factory=list)  # the cells of a notebook


class Provenance:
    def __init__(self, root: Path, params: Parameters) -> None:
        self.root, self.params = root, params
        self.watches_own_files = False  # whether a fingerprint so far rests on the user's files or modules
        self._known: dict[str, str] = {}
        self._notebooks = {file.stem: file for file in sorted(root.glob("notebooks/*.ipynb"))}

    def fingerprints(self) -> dict[str, str]:
        """By their file names under data/sources."""
        found = {f"notebooks/{name}": self.of_notebook(name) for name in self._notebooks}
        found |= {f"collections/{name}": self.of_collection(name) for name in self.params.collections}
        found["fit"] = self._of_code(Code({"wordpix.pipeline.stages"}, {"fit.models"}))
        found["context"] = digest(self.params.information.regions)
        return found

    def of_notebook(self, name: str) -> str:
        if name not in self._known:
            self._known[name] = self._of_code(_read_notebook(self._notebooks[name].read_bytes()))
        return self._known[name]

    def of_collection(self, name: str) -> str:
        """Only a listed collection's files count: not every reader has those of an opt-in one."""
        definition, regions = self.params.collections[name], self.params.regions_of(name)
        is_listed = name in self.params.run.read + self.params.run.segment
        files = own_files(definition) if is_listed else []
        self.watches_own_files |= bool(files or own_code(definition, regions))
        return digest(
            definition,
            regions if definition.record.has_pictures else None,
            reading_code(definition, regions),
            Cache(self.root).digest_of(files),
            [self._read_by(address) for address in own_code(definition, regions)],
        )

    def stamp(self, notebook: str, collection: str) -> dict[str, Any]:
        """What the edition would be made with now."""
        mentioned = _read_notebook(self._notebooks[notebook].read_bytes()).keys
        keys = ("collection", "regions", "variants", *_READ_BY_STUDY, *mentioned)
        parameters = {
            key: value
            for key, value in self.params.settings_of(collection).items()
            if any(not start or f"{key}.".startswith(f"{start}.") for start in keys)
        }
        fingerprints = [self.of_notebook(notebook), self.of_collection(collection)]
        return {"format": 1, "fingerprints": fingerprints, "parameters": parameters}

    def stale(self, collection: str) -> list[str]:
        """The notebooks whose editions the present code and parameters did not make."""
        folder, stamps = self.root / "results" / collection, stamps_of(self.root, collection)
        present, found = self.of_collection(collection), []
        for notebook in sorted(file.stem for file in folder.glob("*.ipynb")):
            stamp = stamps.get(notebook, {})
            files = [folder / name for name in stamp.get("files", ())]
            if (
                notebook not in self._notebooks
                or stamp.get("fingerprints") != [self.of_notebook(notebook), present]
                or not all(
                    file.is_file() and is_stamped(stamp, file.name, file.read_bytes()) for file in files
                )
            ):
                found.append(notebook)
        return found

    def is_current(self, collection: str, name: str) -> bool:
        """Whether the present code and parameters made results/<collection>/<name>."""
        stamps = stamps_of(self.root, collection)
        return any(name in stamps[notebook]["files"] for notebook in stamps.keys() - self.stale(collection))

    def _of_code(self, code: Code) -> str:
        values = repr([(key, _value(self.params, key)) for key in sorted({*_READ_BY_STUDY, *code.keys})])
        files = code_files(filter(_is_followed, code.imports), leave_out=(_READING,))
        sources = [read_source(file) for file in files.values()]
        # A module that makes models itself may also name them.
        makers = [s for s in sources if "wordpix.models.registry.make_model" in s.imports]
        named = " ".join([values, *code.strings, *(text for source in makers for text in source.strings)])
        variants = {name: v for name, v in (self.params.variants or {}).items() if name in named}
        named += " ".join(variant.model for variant in variants.values())
        models = {registration.module for name, registration in BUILT_IN.items() if name in named}
        own = sorted(variant.model for variant in variants.values() if ":" in variant.model)
        models |= {address.partition(":")[0] for address in own}
        values += "".join(map(self._read_by, own))
        files |= code_files(models, leave_out=(_READING,))
        self.watches_own_files |= any(name.partition(".")[0] != "wordpix" for name in files)
        strings = code.strings.union(*(source.strings for source in sources))
        files |= {f"tables/{file.name}": file for file in self._tables_named(strings)}
        return digest(
            code.shown, values, variants, sorted((n, read_source(f).digest) for n, f in files.items())
        )

    def _read_by(self, address: str) -> str:
        return Cache(self.root).watched(address.partition(":")[0])

    def _tables_named(self, strings: set[str]) -> list[Path]:
        """Under data/tables. A name may be put together, so its end is enough."""
        ends = tuple(Path(text).name for text in strings if re.search(r"\w\.csv$", text))
        return [file for file in self.root.glob("data/tables/*") if file.name.endswith(ends)]


def _value(params: Parameters, key: str) -> object:
    """Of the longest start of `key` that names a parameter."""
    value: Any = params
    for part in filter(None, key.split(".")):
        if not isinstance(value, Settings) or part not in type(value).model_fields:
            return None if value is params else value  # a method, which reads what every study does
        value = getattr(value, part)
    return value


@cache
def _read_notebook(content: bytes) -> Code:
    code = Code({"wordpix.pipeline.notebooks"}, set())
    for cell in json.loads(content)["cells"]:
        text = "".join(cell["source"])
        if cell["cell_type"] == "code" and text:
            _read_cell(text, code)
        elif text:
            code.shown.append(_NAVIGATION.sub("", text))
    return code


def _read_cell(text: str, code: Code) -> None:
    # A magic is no Python, but the statement after `%time` may be.
    plain = re.sub(r"(?m)^(\s*)[%!].*", lambda line: f"{line[1]}print({line[0]!r})", text)
    try:
        source = parse_source(plain)
    except SyntaxError:
        code.shown.append(text)
        code.strings.add(text)
    else:
        text = ast.unparse(ast.parse(plain))  # without its comments
        code.shown.append(source.digest)
        code.strings |= source.strings
        code.imports |= source.imports
    text = text.replace("context_regions_of", "information.regions")
    code.keys |= {key.lstrip(".") for key in re.findall(r"\bparams\b((?:\.\w+)*)", text)}


def _is_followed(module: str) -> bool:
    top = module.partition(".")[0]
    if not top.isidentifier() or top in sys.stdlib_module_names or module == "wordpix":
        return False
    return top == "wordpix" or not is_installed(home_of(top))
