"""The one error type that users are meant to read, and the checks that raise it."""

import json
import math
import site
import sysconfig
import traceback
from collections.abc import Collection
from pathlib import Path
from typing import Any

_LIBRARIES = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
_INSTALLED = ("<", str(Path(__file__).parent), *_LIBRARIES)


class SynvecError(Exception):
    """A mistake that the user can mend. The message names the cause and the remedy."""


class Diverged(SynvecError):
    """The loss grew without bound at these settings. A search counts that as a result."""


class OutOfTime(SynvecError):
    """A search stopped a run to keep to its budget."""


def check_integer(key: str, value: object, minimum: int = 1, maximum: float = math.inf) -> None:
    if isinstance(value, bool) or not isinstance(value, int) or value < minimum:
        raise SynvecError(f"{key} must be a whole number, {minimum} or more; got {value!r}.")
    if value > maximum:
        raise SynvecError(f"{key} must be at most {maximum:,}; got {value:,}.")


def check_number(key: str, value: object, *, positive: bool = False) -> None:
    """Accept a finite number that is not negative or, if `positive`, above zero."""
    number = value if isinstance(value, int | float) and not isinstance(value, bool) else math.nan
    if not 0 <= number < math.inf or (positive and number == 0):
        bound = "above 0" if positive else "0 or more"
        raise SynvecError(f"{key} must be a number, {bound}; got {value!r}.")


def check_choice(key: str, value: object, choices: Collection[object]) -> None:
    if not any(value == choice and type(value) is type(choice) for choice in choices):
        listed = ", ".join(map(as_typed, choices))
        raise SynvecError(f"{key} must be one of {listed}; got {value!r}.")


def check_flag(key: str, value: object) -> None:
    check_choice(key, value, (True, False))


def as_typed(value: object) -> str:
    """Write a value as it is typed on the command line."""
    return json.dumps(value) if isinstance(value, bool | None) else str(value)


def counted(number: int, noun: str) -> str:
    """Return "1 run" or "2 runs"."""
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"


def place_of(function: Any) -> str:
    """Name a user's function, with its file and line."""
    code = function.__code__
    return f"{function.__qualname__} ({code.co_filename}, line {code.co_firstlineno})"


def described(error: BaseException) -> str:
    """Return an error's message, with the file and line if it arose in the user's own code."""
    message = str(error) or type(error).__name__
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not frame.filename.startswith(_INSTALLED)]
    if isinstance(error, SynvecError) or not own or own[-1] is frames[0]:
        return message
    place = f"{own[-1].filename}, line {own[-1].lineno}, in {own[-1].name}"
    return f"{type(error).__name__}: {message}\n  {place}\n    {own[-1].line}"
