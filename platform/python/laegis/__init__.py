"""Runs the `laegis` program with dictionaries for its TOML files, and reads what it wrote."""

from laegis._commands import Comparison, Result, Sweep, compare, run, sweep
from laegis._program import InputError, LaegisWarning, RunError

__all__ = [
    "Comparison",
    "InputError",
    "LaegisWarning",
    "Result",
    "RunError",
    "Sweep",
    "compare",
    "run",
    "sweep",
]
