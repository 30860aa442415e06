"""Reads a pinned release's folder, and uses a program or a package as a user would."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path
from typing import Any

from interface import Interface

HERE = Path(__file__).resolve().parent
Json = Any


def read_json(path: Path) -> Json:
    return json.loads(path.read_text())


class Release:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.version = folder.name

    def commands(self) -> list[tuple[int, list[str]]]:
        """Each exit status of commands.txt, and its arguments."""
        lines = (self.folder / "commands.txt").read_text().splitlines()
        rows = [shlex.split(line, comments=True) for line in lines]
        return [(int(row[0]), row[1:]) for row in rows if row]

    def results(self) -> dict[str, Json]:
        """Every result outside the sweep, with a comparison taken apart."""
        results: dict[str, Json] = {}
        for path in sorted(self.folder.glob("results/*.json")):
            found = read_json(path)
            runs = found.get("runs", {"": found})
            results |= {f"{path.stem} {scheme}".strip(): each for scheme, each in runs.items()}
        return results

    def interface(self) -> Interface:
        interface: Interface = read_json(self.folder / "interface.json")
        return interface


def releases() -> list[Release]:
    """Oldest first."""
    folders = sorted(HERE.glob("*.*.*/"), key=lambda each: [int(n) for n in each.name.split(".")])
    return [Release(folder) for folder in folders]


def laegis(program: Path, folder: Path, *arguments: str | Path, status: int = 0) -> str:
    """Runs the program in `folder`, demands the exit status, and returns all that it printed."""
    ran = subprocess.run(
        [program, *arguments], cwd=folder, capture_output=True, text=True, check=False
    )
    if ran.returncode != status:
        raise AssertionError(
            f"`laegis {shlex.join(map(str, arguments))}` in {folder} exited with "
            f"{ran.returncode}, not {status}:\n{ran.stdout}{ran.stderr}"
        )
    return ran.stdout + ran.stderr


def offered(program: Path) -> list[str]:
    """Every command with each of its flags, and every shipped name: all that a user may type."""
    words = []
    for command in re.findall(r"^  laegis (\w+)", laegis(program, HERE, "--help"), re.MULTILINE):
        text = laegis(program, HERE, command, "--help")
        for flags in re.findall(r"^  (-\S+)(?: \[ (\S+) \])?", text, re.MULTILINE):
            words += [f"{command} {flag}" for flag in flags if flag]
    for kind in ("presets", "schemes", "scenarios", "studies"):
        rows = laegis(program, HERE, "list", kind).splitlines()[1:]
        words += [f"{kind} {row.split()[0]}" for row in rows]
    return words


def cmake(*arguments: str | Path) -> None:
    subprocess.run([os.environ.get("CMAKE", "cmake"), *arguments], check=True)


def configure(project: Path, folder: Path, prefix: Path) -> list[str]:
    """Configures a user's project against the package, and returns its compiler with the flags."""
    export = "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"
    cmake("-S", project, "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}", export)
    words = shlex.split(read_json(folder / "compile_commands.json")[0]["command"])
    return words[: words.index("-o")]


def build(project: Path, folder: Path, prefix: Path) -> list[str]:
    """As `configure`, and builds it too."""
    compiler = configure(project, folder, prefix)
    cmake("--build", folder)
    return compiler
