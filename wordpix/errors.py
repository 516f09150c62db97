"""The one error that users are meant to read."""


class InputError(ValueError):
    """Something that the user can put right. Commands print it without a traceback."""
