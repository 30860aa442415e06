"""Evaluates the table's formulas, which are Python expressions over its commands."""

import ast
from collections.abc import Iterable, Mapping
from statistics import fmean, geometric_mean

from commands import Command, MissingInputError, Runner
from quoting import FigureError, quote
from table import Entry, Figure


def percent(part: float, whole: float) -> float:
    return 100 * part / whole


def above(value: float, reference: float) -> float:
    """The percentage by which `value` exceeds `reference`."""
    return percent(value - reference, reference)


def below(value: float, reference: float) -> float:
    """The percentage by which `value` falls short of `reference`."""
    return percent(reference - value, reference)


def beside(value: float, reference: float) -> tuple[float, float, float]:
    return value, reference, above(value, reference)


def span(values: Iterable[float]) -> tuple[float, float]:
    ordered = sorted(values)
    return ordered[0], ordered[-1]


FUNCTIONS = {
    "percent": percent,
    "above": above,
    "below": below,
    "beside": beside,
    "span": span,
    "mean": fmean,
    "geomean": geometric_mean,
}


def variables_of(figure: Figure) -> set[str]:
    try:
        trees = [ast.parse(formula, mode="eval") for formula in figure.formulas()]
    except SyntaxError as error:
        raise FigureError(f"{figure.name}: {error.msg} in `{error.text}`") from error
    return {node.id for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Name)}


class Evaluator:
    def __init__(self, commands: Mapping[str, str], runner: Runner) -> None:
        self._names: dict[str, object] = dict(FUNCTIONS)
        for name, line in commands.items():
            self._names[name] = Command(runner, name.replace("_", "-"), line)

    def measure(self, figure: Figure, entry: Entry) -> str:
        """What the entry's value would be now."""
        try:
            measured = eval(entry.formula, dict(self._names))
            if not figure.columns:
                return quote(entry.value, measured)
            cells = (
                quote(cell, eval(formula, {**self._names, "row": measured})) if cell else ""
                for cell, formula in zip(entry.cells(), figure.columns.values(), strict=True)
            )
            return " | ".join(cells)
        except (FigureError, MissingInputError):
            raise
        except Exception as error:  # a formula can raise anything
            raise FigureError(repr(error)) from error
