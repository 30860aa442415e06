#!/usr/bin/env python3
"""Pins the release that is installed in PREFIX, as tests/released/VERSION."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import interface
from release import HERE, Release, build, laegis, offered, releases


def write_lines(path: Path, lines: list[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines))


def pin_runs(program: Path, release: Release) -> None:
    (release.folder / "results").mkdir()
    for status, arguments in release.commands():
        laegis(program, release.folder, *arguments, status=status)
    write_lines(release.folder / "offered.txt", offered(program))


def pin_library(prefix: Path, release: Release, scratch: Path) -> None:
    compiler = build(HERE / "list_parameters", scratch, prefix)
    parameters = subprocess.check_output([scratch / "list_parameters"])
    (release.folder / "parameters.tsv").write_bytes(parameters)

    described = interface.describe(prefix / "include/laegis")
    if errors := interface.new_pure_virtuals(described, compiler):
        sys.exit(f"pin.py: interface.py has misread the headers:\n{errors}")
    write_lines(release.folder / "headers.txt", list(described["headers"]))
    (release.folder / "interface.json").write_text(json.dumps(described, indent=2) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", metavar="PREFIX", type=Path)
    prefix = parser.parse_args().prefix.resolve()
    program = prefix / "bin/laegis"
    built = laegis(program, HERE, "--version")
    if "dirty" in built:
        sys.exit(f"pin.py: {program} was built with changes that are not committed")
    target = HERE / built.split()[1]
    if (target / "results").exists():
        sys.exit(f"pin.py: {target} is pinned already, and is never written again")

    plan = target if target.exists() else releases()[-1].folder
    with tempfile.TemporaryDirectory() as scratch:
        draft = Release(Path(scratch) / target.name)
        shutil.copytree(plan / "inputs", draft.folder / "inputs")
        shutil.copy(plan / "commands.txt", draft.folder)
        pin_runs(program, draft)
        pin_library(prefix, draft, Path(scratch) / "build")
        shutil.copytree(draft.folder, target, dirs_exist_ok=True)


if __name__ == "__main__":
    main()
