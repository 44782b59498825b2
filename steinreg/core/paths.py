"""The names of files that users give."""

import os

from steinreg.core.errors import InputError, shorten


def checked_path(path: object) -> str:
    if not isinstance(path, str | os.PathLike) or "\0" in os.fsdecode(path):
        raise InputError(f"Expected the name of a file, not {shorten(repr(path))}.")
    return os.fsdecode(path)


def cannot(verb: str, path: object, cause: object) -> InputError:
    """The error for a file that cannot be read or written. `cause` is an exception, or words."""
    return InputError(
        f"Cannot {verb} {shorten(path, 200)!r}: {getattr(cause, 'strerror', None) or shorten(cause, 120)}."
    )
