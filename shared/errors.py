"""The error that a user can fix."""


class InputError(ValueError):
    """A file, flag or setting is wrong. The programs print its message without a traceback."""
