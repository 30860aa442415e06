"""Calls the program, and turns its exit statuses and warnings into Python's."""

import os
import shutil
import subprocess
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import tomli_w

Source = Mapping[str, Any] | str | os.PathLike[str]


class InputError(ValueError):
    """The program refused a scenario, a study or an option."""


class RunError(RuntimeError):
    """A run did not end as its scenario expected."""


class LaegisWarning(UserWarning):
    """Something makes the figures doubtful."""


@dataclass(frozen=True)
class Exit:
    as_expected: bool
    output: str
    messages: str


def _program() -> str:
    name = os.environ.get("LAEGIS_PROGRAM", "laegis")
    if (path := shutil.which(name)) is None:
        raise FileNotFoundError(f"{name} was not found: put it on PATH, or set LAEGIS_PROGRAM")
    return path


def _plain(value: Any, place: str = "") -> Any:
    """What TOML can hold, from paths, ranges, and NumPy's numbers and arrays too."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(each, f"{place}.{key}") for key, each in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(each, place) for each in value]
    if not isinstance(value, str | int | float | os.PathLike):
        raise InputError(f"{place[1:]}: expected a number, a flag, text or a path, not {value!r}")
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _assignments(settings: Mapping[str, Any], table: str = "") -> list[str]:
    words = []
    for key, value in settings.items():
        if isinstance(value, Mapping):
            words += _assignments(value, f"{table}{key}.")
        else:
            words.append(f"--set={table}{key}={value}")
    return words


def call(command: str, source: Source, settings: Mapping[str, Any], options: Sequence[str]) -> Exit:
    """A dictionary goes to standard input, so its paths are relative to the working folder."""
    text = tomli_w.dumps(_plain(source)) if isinstance(source, Mapping) else ""
    subject = ("-" if text else "") if isinstance(source, Mapping) else os.fspath(source)
    words = [_program(), command, *options, *_assignments(_plain(settings))]
    done = subprocess.run(
        [*words, "--", subject] if subject else words,
        input=text,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode == 2:
        raise InputError(done.stderr.strip())
    for line in done.stderr.splitlines():
        if line.startswith("warning"):
            warnings.warn(line, LaegisWarning, stacklevel=3)
    return Exit(done.returncode == 0, done.stdout, done.stderr.strip())
