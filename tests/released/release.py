"""A pinned release's folder, and an installed package."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

from interface import Interface

HERE = Path(__file__).resolve().parent


class Release:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.version = folder.name

    def commands(self) -> list[tuple[int, list[str]]]:
        """Each exit status of commands.txt, and its arguments."""
        lines = (self.folder / "commands.txt").read_text().splitlines()
        rows = [shlex.split(line, comments=True) for line in lines]
        return [(int(row[0]), row[1:]) for row in rows if row]

    def interface(self) -> Interface:
        interface: Interface = json.loads((self.folder / "interface.json").read_text())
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


def build(project: Path, folder: Path, prefix: Path, *options: str) -> None:
    """Builds a user's CMake project against the package. CMAKE and CXX name the tools."""
    cmake = os.environ.get("CMAKE", "cmake")
    for arguments in (
        ["-S", str(project), "-B", str(folder), f"-DCMAKE_PREFIX_PATH={prefix}", *options],
        ["--build", str(folder)],
    ):
        subprocess.run([cmake, *arguments], check=True)


def compiler_of(folder: Path) -> list[str]:
    """The compiler and the flags with which the project in `folder` compiles its first file."""
    command = json.loads((folder / "compile_commands.json").read_text())[0]["command"]
    words = shlex.split(command)
    return words[: words.index("-o")]
