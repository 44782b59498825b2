"""Every error that the library raises."""

from collections.abc import Iterable
from difflib import get_close_matches


class SteinregError(Exception):
    """The base of every error that steinreg raises."""


class InputError(SteinregError, ValueError):
    """The question is malformed: a bad spec, parameter, option or file."""


class ComputationError(SteinregError, ArithmeticError):
    """The question is sound, but the answer cannot be had to the digits asked for."""


class PluginError(SteinregError):
    """A plugin is broken, or clashes with another."""


class NotApplicable(SteinregError):
    """A hypothesis of a bound fails. The message is the reason shown to the user."""


class Unresolved(ComputationError):
    """This arithmetic is too coarse for the job; a finer one may do."""


class OutOfReach(ComputationError):
    """A law is known only by its parts, so bounds can be had but not its density."""


class NoMoreDigits(ComputationError):
    """An input is known to so few digits that no finer arithmetic can help."""


class TooSlow(ComputationError):
    """A special function has spent its budget. Integrating the density is then the quicker way."""


def shorten(text: object, limit: int = 60) -> str:
    """Users' text, cut to a length that suits a message."""
    line = str(text)
    return line if len(line) <= limit else line[: limit - 1] + "…"


def unknown(kind: str, name: object, known: Iterable[str], otherwise: str = "") -> InputError:
    """The error for a misspelt name: the nearest known one if any is near, or else the choices."""
    choices = list(known)
    shown = shorten(name)
    near = get_close_matches(shown.lower(), choices, n=1)
    advice = f"Did you mean '{near[0]}'?" if near else otherwise or f"Choose from: {', '.join(choices)}."
    return InputError(f"Unknown {kind} {shown!r}. {advice}")
