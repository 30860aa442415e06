"""A quoted value is its own format: a new measurement replaces its numbers and keeps the rest."""

import math
import re
from collections.abc import Sequence

NUMBER = r"(?<![\w.])[+-]?\d+(?:,\d{3})*(?:\.\d+)?"
PRINTED_NUMBER = r"0x[0-9a-f]+|\d+(?:\.\d+)?"


class FigureError(Exception):
    """A mistake in the table or a page, or a measurement that failed."""


def pattern_of(value: str, number: str = NUMBER) -> str:
    """Matches `value` whatever its numbers are, and however it is spaced."""
    texts = (map(re.escape, re.split(r"\s+", text)) for text in re.split(number, value))
    return f"(?:{number})".join(r"\s+".join(words) for words in texts)


def is_sample(value: str) -> bool:
    return "\n" in value


def quote(old: str, measured: object) -> str:
    """`measured`, written as `old` is. It is text, a number, or one number for each in `old`."""
    if isinstance(measured, str):
        return _excerpt(old, measured) if is_sample(old) else measured
    numbers = list(measured) if isinstance(measured, Sequence) else [measured]
    places = len(re.findall(NUMBER, old))
    if len(numbers) != places:
        raise FigureError(f'"{old}" has {places} numbers, and its formula gives {len(numbers)}')
    return re.sub(NUMBER, lambda match: _written_as(match[0], numbers.pop(0)), old)


def _written_as(old: str, number: object) -> str:
    if not isinstance(number, int | float) or not math.isfinite(number):
        raise FigureError(f"its formula gives {number!r}, which is not a number")
    sign = "+" if old[0] in "+-" else ""
    return f"{number:{sign}z,.{len(old.partition('.')[2])}f}"


def _excerpt(old: str, output: str) -> str:
    """The lines of `output` that differ from those of `old` only in numbers, taken in order."""
    printed = iter(output.splitlines())
    lines = []
    for line in old.splitlines():
        if not line or line.startswith("$ "):
            lines.append(line)
            continue
        pattern = re.compile(pattern_of(line.strip(), PRINTED_NUMBER))
        found = next((each for each in printed if pattern.fullmatch(each.strip())), None)
        if found is None:
            raise FigureError(f'the program no longer prints a line like "{line.strip()}"')
        lines.append(found)
    return "\n".join(lines) + "\n"
