"""The one error that users are meant to read."""

from collections.abc import Collection


class InputError(ValueError):
    """Something that the user can put right. Commands and notebooks show it without a traceback."""

    def _render_traceback_(self) -> list[str]:  # IPython shows these lines in place of the traceback
        return [f"{type(self).__name__}: {self}"]


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    if value not in list(choices):
        raise InputError(f"{name} is {value!r}, but must be one of {', '.join(map(repr, choices))}")
