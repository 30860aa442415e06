"""What the tests share. CTest names the program or the package in the environment."""

import json
import os
import shutil
import unittest
from pathlib import Path

from release import Json, Release, laegis, releases

FIRST = releases()[0]
SKIPPED = 77


def prefix() -> Path:
    return Path(os.environ["LAEGIS_PREFIX"])


def program() -> Path:
    return Path(os.environ["LAEGIS_PROGRAM"])


def empty_folder(name: str) -> Path:
    """Below the working folder, and the same each time so that ccache can help."""
    folder = Path("work", name).resolve()
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


class Case(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = empty_folder(f"{type(self).__name__}.{self._testMethodName}")

    def enter(self, release: Release) -> None:
        """Later commands run in a copy of the release's folder."""
        shutil.rmtree(self.folder)
        shutil.copytree(release.folder, self.folder)

    def laegis(self, *arguments: str | Path, status: int = 0) -> str:
        return laegis(program(), self.folder, *arguments, status=status)

    def repeat(self, result: Json, *arguments: str | Path, status: int = 0) -> str:
        (self.folder / "earlier.json").write_text(json.dumps(result))
        return self.laegis("run", "earlier.json", *arguments, status=status)
