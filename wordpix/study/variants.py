"""From a name in params.yaml to an unfitted model. Nothing else builds one from the parameters."""

from collections.abc import Mapping
from contextlib import suppress

from wordpix.errors import InputError
from wordpix.fingerprint import code_digest, home_of, is_installed
from wordpix.models.base import Model
from wordpix.models.registry import BUILT_IN, Registration, checked_class, model_class
from wordpix.own_code import import_object
from wordpix.study.methods import split_method
from wordpix.study.parameters import Parameters


def build_model(
    params: Parameters, collection: str, method: str, number: int, settings: Mapping[str, object]
) -> Model:
    """For sample `number`. `settings` win over a variant's, and those over params.yaml's sections."""
    label, rule = split_method(method, params.variants or ())
    name, kind, own = resolve(params, label)
    sizes = params.sizes_of(collection)
    shared = sizes.model_dump() | {"seed": 1000 * params.fit.seed + number}
    registration = BUILT_IN.get(name, Registration(kind.__module__, kind.__name__))
    if params.regions_of(collection).deep and registration.few_dimensions:
        shared["components"] = sizes.deep_components
    if registration.iterations:
        shared["iterations"] = getattr(params.fit, registration.iterations)
    taken = {key: value for key, value in shared.items() if key in kind.settings_type.model_fields}
    try:
        model = kind(name, None, **taken | own | dict(settings))
    except InputError as error:
        raise (InputError(f"variants.{label}: {error}") if own else error) from None
    if rule and rule not in model.region_rules + model.picture_rules:
        raise InputError(f"{label} has no inference rule {rule}")
    model.label, model.rule = label, rule
    return model


def resolve(params: Parameters, label: str) -> tuple[str, type[Model], dict[str, object]]:
    """The name under which a model or variant is saved, its class, and the variant's settings."""
    if not (variant := (params.variants or {}).get(label)):
        return label, model_class(label), {}
    try:
        kind = (
            checked_class(import_object(variant.model))
            if ":" in variant.model
            else model_class(variant.model)
        )
    except InputError as error:
        raise InputError(f"variants.{label}: {error}") from None
    return label if ":" in variant.model else variant.model, kind, dict(variant.model_extra or {})


def model_parts(model: Model) -> object:
    """What its fit rests on: its code and settings, and all else that it was given."""
    given = {name: value for name, value in vars(model).items() if name not in ("label", "rule")}
    return _class_parts(type(model)), given


def variants_parts(params: Parameters) -> object:
    """The code of the user's classes among the variants. One that is faulty can be in no result."""
    parts = {}
    for label, variant in (params.variants or {}).items():
        if ":" in variant.model:
            with suppress(InputError):
                parts[label] = _class_parts(resolve(params, label)[1])
    return parts


def _class_parts(kind: type[Model]) -> object:
    # Another's package may be installed again under the same version.
    return kind, code_digest(kind.__module__) if is_installed(home_of(kind.__module__)) else ""
