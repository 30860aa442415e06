"""One function for each command that runs something."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from laegis._program import Exit, RunError, Source, call

Result = dict[str, Any]


@dataclass(frozen=True)
class Comparison:
    """`table` has a row for each scheme: its status, time, speedup and breakdown."""

    reference: str
    results: dict[str, Result]
    table: pd.DataFrame


@dataclass(frozen=True)
class Sweep:
    """The folder of a sweep, with its `results.csv` and `summary.csv`."""

    folder: Path
    runs: pd.DataFrame
    summary: pd.DataFrame


def _document(done: Exit, check: bool) -> dict[str, Any]:
    if not done.output or (check and not done.as_expected):
        raise RunError(done.messages)
    document: dict[str, Any] = json.loads(done.output)
    return document


def run(
    scenario: Source = "", settings: Mapping[str, Any] | None = None, *, check: bool = True
) -> Result:
    """Runs a scenario: a dictionary, a file or a shipped name. `settings` override it.

    Without `check`, a run that did not end as expected gives its result too.
    """
    return _document(call("run", scenario, settings or {}, ["--json=-"]), check)


def compare(
    scenario: Source = "",
    settings: Mapping[str, Any] | None = None,
    *,
    schemes: Sequence[str] = (),
    check: bool = True,
) -> Comparison:
    """Runs a scenario under each of `schemes`, or under the program's usual four."""
    names = schemes if isinstance(schemes, str) else ",".join(schemes)
    options = [f"--schemes={names}"] if names else []
    document = _document(call("compare", scenario, settings or {}, [*options, "--json=-"]), check)
    rows = {
        scheme: {
            "status": result["status"],
            "time_ns": result["time_ns"],
            "speedup": document["speedups"][scheme],
            **{f"breakdown_ns.{part}": ns for part, ns in result["breakdown_ns"].items()},
        }
        for scheme, result in document["runs"].items()
    }
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("scheme")
    return Comparison(document["reference"], document["runs"], table)


def _table(path: Path) -> pd.DataFrame:
    # A case may be named "None" or "1".
    table = pd.read_csv(
        path,
        dtype={"case": str},
        keep_default_na=False,
        na_values=[""],
    )
    # The apostrophe is there for spreadsheets.
    return table.replace(r"^'(?=[\t\r]|\s*[-=+@])", "", regex=True)


def sweep(
    study: Source,
    out: str | os.PathLike[str],
    settings: Mapping[str, Any] | None = None,
    *,
    jobs: int | None = None,
    slurm: bool = False,
    check: bool = True,
) -> Sweep:
    """Does the runs of a study that are not yet in the folder `out`."""
    folder = Path(out)
    options = [f"--out={folder}", *([f"--jobs={jobs}"] if jobs is not None else [])]
    done = call("sweep", study, settings or {}, [*options, *(["--slurm"] if slurm else [])])
    if not done.output or (check and not done.as_expected):
        raise RunError(done.messages)
    return Sweep(folder, _table(folder / "results.csv"), _table(folder / "summary.csv"))
