"""Methods as the paper names them: a model, and for the hierarchical ones an inference rule."""

from collections.abc import Collection

from wordpix.errors import InputError
from wordpix.models.base import Model
from wordpix.models.registry import MODEL_NAMES, REGISTERED, model_class

RULES = ("ave-vert", "doc-vert", "region-cluster", "region-only")


def split_method(method: str, variants: Collection[str] = ()) -> tuple[str, str | None]:
    """`linear-D-0-doc-vert` is the model `linear-D-0` with the rule `doc-vert`."""
    own = [*variants, *REGISTERED]
    if method in own or method in MODEL_NAMES:
        return method, None
    for name in sorted([*own, *MODEL_NAMES], key=len, reverse=True):
        if (rule := method.removeprefix(f"{name}-")) == method:
            continue
        if name in variants:  # whose class is imported only to be used
            if rule in RULES:
                return name, rule
        elif rule in model_class(name).region_rules + model_class(name).picture_rules:
            return name, rule
        elif rule in RULES:
            raise InputError(f"{name} has no inference rule {rule}")
    raise InputError(f"no model or variant is called {method!r}; there are {', '.join([*own, *MODEL_NAMES])}")


def methods_of(model: Model, regions: bool = False) -> dict[str, str | None]:
    """The model's rows in Tables 1-3, or with `regions` in Table 4, each with its rule."""
    rules = [model.rule] if model.rule else model.naming_rules if regions else model.annotation_rules
    name = model.label or model.name
    return {f"{name}-{rule}" if rule else name: rule for rule in rules}
