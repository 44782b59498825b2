"""Numbers that users pass as options."""

from steinreg.core.errors import InputError, shorten
from steinreg.core.exact import to_exact
from steinreg.core.expression import Exact, free_names
from steinreg.core.parameters import Range


def checked(value: object, allowed: Range, what: str) -> Exact:
    """`value` exactly, if it is allowed. `what` begins the message, as in "The radius"."""
    number = to_exact(value)
    if isinstance(value, bool) or free_names(number) or number not in allowed:
        raise InputError(f"{what} must be {allowed}, not {shorten(value)}.")
    return number
