"""Runs the table's commands when a formula first asks, and keeps what they wrote."""

import hashlib
import json
import re
import shlex
import subprocess
import sys
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from quoting import NUMBER, FigureError
from results import Runs, read_json, read_sweep


class MissingInputError(Exception):
    """A command needs a file that this machine lacks, such as measurements or a built example."""


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()


def _is_sweep(line: str) -> bool:
    return line.startswith("laegis sweep ")


class Runner:
    def __init__(
        self, program: Path, folders: Mapping[str, Path], cache: Path, jobs: int | None
    ) -> None:
        if not program.is_file():
            raise FigureError(f"there is no program at {program}")
        self._program = program.resolve()
        self._folders = {name: path.resolve() for name, path in {**folders, "cache": cache}.items()}
        self._cache = cache
        self._jobs = ["-j", str(jobs)] if jobs else []
        self._runs: dict[Path, Runs] = {}
        # The models are in the library, so the program's own bytes would not show a change.
        folder = self._program.parent
        libraries = sorted([*folder.glob("liblaegis.*"), *folder.glob("../lib/liblaegis.*")])
        self._build = _digest(*(file.read_bytes() for file in [self._program, *libraries]))

    def text(self, name: str, line: str) -> str:
        """What the command printed. It runs again only if it, its files or the build changed."""
        folder = self._cache / name
        printed, stamp = folder / "printed.txt", folder / "printed.sha256"
        words = shlex.split(line)
        key = _digest(self._build.encode(), line.encode(), *map(Path.read_bytes, self._files(line)))
        if not stamp.exists() or stamp.read_text() != key:
            folder.mkdir(parents=True, exist_ok=True)
            stamp.unlink(missing_ok=True)
            arguments = [word.format_map(self._folders) for word in words]
            if words[0] == "laegis":
                arguments[0] = str(self._program)
                if _is_sweep(line):
                    arguments += ["--out", str(folder), *self._jobs]
                else:
                    arguments += ["--json", str(folder / "result.json")]
            print(f"figures: {line}", file=sys.stderr, flush=True)
            done = subprocess.run(arguments, capture_output=True, encoding="utf-8", check=False)
            if done.returncode != 0:
                raise FigureError(f"`{line}` ended with {done.returncode}: {done.stderr.strip()}")
            printed.write_text(done.stdout + done.stderr, encoding="utf-8")
            stamp.write_text(key)
        return printed.read_text(encoding="utf-8")

    def runs(self, name: str, line: str) -> Runs:
        folder = self._cache / name
        if folder not in self._runs:
            self.text(name, line)
            self._runs[folder] = (
                read_sweep(folder) if _is_sweep(line) else read_json(folder / "result.json")
            )
        return self._runs[folder]

    def document(self, name: str, line: str) -> Any:
        self.text(name, line)
        return json.loads((self._cache / name / "result.json").read_text(encoding="utf-8"))

    def narrowed(self, study: str, cases: Sequence[str]) -> str:
        """A copy of a shipped study with only these cases and its baseline, as a command's word."""
        text = (self._folders["studies"] / f"{study}.toml").read_text(encoding="utf-8")
        head, *blocks = re.split(r"^(?=\[\[case\]\])", text, flags=re.MULTILINE)
        wanted = {*cases, tomllib.loads(head)["baseline"]["case"]}
        text = head + "".join(b for b in blocks if tomllib.loads(b)["case"][0]["name"] in wanted)
        file = f"{study}-{_digest(text.encode())[:8]}.toml"
        self._cache.mkdir(parents=True, exist_ok=True)
        (self._cache / file).write_text(text, encoding="utf-8")
        return "{cache}/" + file

    def _files(self, line: str) -> list[Path]:
        files = []
        for named in re.findall(r"\{\w+\}\S*", line):
            path = Path(named.format_map(self._folders))
            if not path.exists():
                raise MissingInputError(str(path))
            files += sorted(path.glob("*.*")) if path.is_dir() else [path]
        return files


@dataclass(frozen=True)
class Command:
    """A line of `[commands]`, as a formula sees it."""

    runner: Runner
    name: str
    line: str

    def __call__(self, *labels: str, **axes: object) -> Runs:
        return self.runner.runs(self.name, self.line)(*labels, **axes)

    def set(self, *settings: str) -> "Command":
        return self._variant(" ".join([self.line, *(f"--set {each}" for each in settings)]))

    def of(self, argument: str) -> "Command":
        """With `argument` in place of each `{}`."""
        return self._variant(self.line.replace("{}", argument))

    def cases(self, *names: str) -> list[Runs]:
        """The runs of each of these cases of a sweep, without the cost of its other cases."""
        program, sweep, study, *rest = self.line.split()
        part = self._variant(" ".join([program, sweep, self.runner.narrowed(study, names), *rest]))
        return [part(name) for name in names]

    @property
    def text(self) -> str:
        return self.runner.text(self.name, self.line)

    @property
    def json(self) -> Any:
        """What the command wrote with `--json`."""
        return self.runner.document(self.name, self.line)

    def speedups(self, key: str) -> list[float]:
        """Of `laegis sensitivity`: with the key's value lowered, and raised."""
        (found,) = (each for each in self.json["parameters"] if each["key"] == key)
        return [variation["speedup"] for variation in found["variations"]]

    def rows(self, start: str = "", under: str = "") -> dict[str, list[float]]:
        """The numbers in a printed table, the first or that headed `under`, by the rows' labels."""
        table = self.text[self.text.index(under) :].partition("\n\n")[0]
        rows = (line.strip().partition("  ") for line in table.splitlines()[1:])
        return {
            label: [float(number) for number in re.findall(NUMBER, cells)]
            for label, _, cells in rows
            if cells and label.startswith(start)
        }

    def row(self, label: str, under: str = "") -> list[float]:
        return self.rows(under=under)[label]

    def numbers(self, pattern: str, under: str = "") -> list[float]:
        """The numbers that stand for the `#`s in the first text like `pattern`."""
        wanted = f"({NUMBER})".join(map(re.escape, pattern.split("#")))
        found = re.search(wanted, self.text[self.text.index(under) :])
        if not found:
            raise FigureError(f'`{self.line}` printed nothing like "{pattern}"')
        return [float(number) for number in found.groups()]

    def _variant(self, line: str) -> "Command":
        return replace(self, name=f"{self.name}-{_digest(line.encode())[:8]}", line=line)
