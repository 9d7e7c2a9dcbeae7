"""The error that a user can fix."""


class InputError(ValueError):
    """A file, flag or setting is wrong. The programs print its message without a traceback."""


class Unusable(InputError):
    """A picture or an annotation that cannot serve. An importer leaves it out, and counts it under `reason`."""

    def __init__(self, message: str, reason: str = "malformed") -> None:
        super().__init__(message)
        self.reason = reason


def is_text(name: str) -> bool:
    """False for an argument or a file's name with bytes that are not UTF-8, which Python keeps as lone surrogates."""
    return name.encode(errors="ignore").decode() == name
