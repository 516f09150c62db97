"""The base of every group of settings."""

from datetime import date
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from wordpix.errors import InputError


class Settings(BaseModel):
    """Refuses unknown names and wrong types: `"10"` and `true` are not counts."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    @classmethod
    def checked(cls, values: Any, source: str) -> Self:
        """Validate `values`, naming `source` and each faulty setting in the error."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            faults = [
                ": ".join(filter(None, [".".join(map(str, fault["loc"])), _reason(fault)]))
                for fault in error.errors()
            ]
            raise InputError(f"{source}: " + "; ".join(faults)) from None


def _reason(fault: Any) -> str:
    if fault["type"] == "extra_forbidden":
        return "no such setting"
    if fault["type"] == "string_type" and isinstance(fault["input"], int | float | date):
        # Making it text here could not bring back the zeros of 007 or 2019.10.
        return f"text is needed, but YAML reads {fault['input']} as something else: put it in quotes"
    return fault["msg"].removeprefix("Value error, ")
