"""The results of runs, and the quantities that formulas take from them."""

import fnmatch
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from quoting import FigureError


@dataclass(frozen=True)
class Run:
    labels: Mapping[str, str]  # its case or scheme, and its value on each axis
    result: Mapping[str, Any]
    baseline: Mapping[str, Any] | None = None


def _field(result: Mapping[str, Any], name: str) -> float:
    """A member such as `time_ns` or `breakdown_ns.kernel`, or the counters that match `name`."""
    part, _, key = name.partition(".")
    if result["status"] != "ok":
        raise FigureError(f"a run ended as {result['status']}: {result['message']}")
    if part in result:
        return float(result[part][key] if key else result[part])
    counters = fnmatch.filter(result["counters"], name)
    if not counters:
        raise FigureError(f"a result has no field or counter {name}")
    return float(sum(result["counters"][counter] for counter in counters))


@dataclass(frozen=True)
class Runs:
    runs: list[Run]

    def __call__(self, *labels: str, **axes: object) -> "Runs":
        """Those with each of `labels`, and with these values on the axes that end in these keys."""
        wanted = {(key, str(value)) for key, value in axes.items()}
        chosen = [
            run
            for run in self.runs
            if set(labels) <= set(run.labels.values())
            and wanted <= {(key.rpartition(".")[2], value) for key, value in run.labels.items()}
        ]
        if not chosen:
            raise FigureError(f"no run has {[*labels, *map('='.join, sorted(wanted))]}")
        return Runs(chosen)

    def only(self, *labels: str) -> "Runs":
        """Those with any of `labels`."""
        return Runs([run for label in labels for run in self(label).runs])

    def without(self, *labels: str) -> "Runs":
        dropped = self.only(*labels).runs
        return Runs([run for run in self.runs if run not in dropped])

    def __iter__(self) -> Iterator["Runs"]:
        return (Runs([run]) for run in self.runs)

    def __getitem__(self, name: str) -> float:
        """The sum of a field."""
        return sum(_field(run.result, name) for run in self._of_one_design())

    @property
    def workload(self) -> str:
        (name,) = {str(run.result["config"]["workload.model"]) for run in self.runs}
        return name

    @property
    def ms(self) -> float:
        return self["time_ns"] / 1e6

    @property
    def speedup(self) -> float:
        return 1 / self._over_baseline("time_ns")

    @property
    def overhead(self) -> float:
        return self.overhead_in("time_ns")

    def overhead_in(self, name: str) -> float:
        """The percentage by which a field exceeds the baseline's, in the geometric mean."""
        return 100 * (self._over_baseline(name) - 1)

    def _over_baseline(self, name: str) -> float:
        ratios = []
        for run in self._of_one_design():
            if run.baseline is None:
                raise FigureError("these runs have no baseline")
            ratios.append(_field(run.result, name) / _field(run.baseline, name))
        return geometric_mean(ratios)

    def _of_one_design(self) -> list[Run]:
        """A sum or a mean is over workloads and seeds. One over anything else is a slip."""
        for key in self.runs[0].labels:
            free = key in ("seed", "workload.model")
            if not free and len({run.labels[key] for run in self.runs}) > 1:
                raise FigureError(f"these runs differ in {key}; choose one")
        return self.runs


def _read(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def read_sweep(folder: Path) -> Runs:
    manifest = _read(folder / "study.manifest")
    results = [_read(folder / run["file"]) for run in manifest["runs"]]
    return Runs(
        [
            Run(
                {"case": run["case"], **dict(zip(manifest["axes"], run["values"], strict=True))},
                result,
                results[run["baseline"]] if "baseline" in run else None,
            )
            for run, result in zip(manifest["runs"], results, strict=True)
        ]
    )


def read_json(path: Path) -> Runs:
    """What `run` or `compare` wrote with `--json`."""
    document = _read(path)
    if "runs" not in document:
        return Runs([Run({}, document)])
    results = document["runs"]
    reference = results[document["reference"]]
    return Runs([Run({"scheme": name}, result, reference) for name, result in results.items()])
