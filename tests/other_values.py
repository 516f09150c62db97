"""Every key of params.yaml, and a valid value for it that is not the present one."""

OTHER_VALUES = {
    "regions.features": ["colour"],
    "protocol.split": "given",
    "models.start_variance": 2.0,
    "annotation.ns_level": 3,
    "claims.reading": {},
    "claims.smaller": {},
    "information.regions.colour_context": False,
}


def leaves(section, start=""):
    for key, value in section.items():
        is_section = isinstance(value, dict) and start + key not in OTHER_VALUES
        yield from leaves(value, f"{start}{key}.") if is_section else [start + key]


def another(params, key):
    value = params.value_of(key)
    if key in OTHER_VALUES:
        return OTHER_VALUES[key]
    if isinstance(value, list):
        return value[1:] or ([7] if not value or isinstance(value[0], int) else ["MoM-LDA"])
    return "MoM-LDA" if isinstance(value, str) else value + 1 if isinstance(value, int) else value * 0.8
