"""A test case in a folder of its own, with the program on PATH."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ["LAEGIS_PROGRAM"])
os.environ["PATH"] = f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}"


def needs(*programs):
    if missing := [name for name in programs if shutil.which(name) is None]:
        print(f"Skipped: {', '.join(missing)} not found")
        sys.exit(77)


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def call(self, *words, status=0, **options):
        options.setdefault("cwd", self.folder)
        done = subprocess.run(words, capture_output=True, encoding="utf-8", **options)
        self.assertEqual(done.returncode, status, f"{words}\n{done.stdout}{done.stderr}")
        return done.stdout

    def laegis(self, line, status=0):
        return self.call(PROGRAM, *line.split(), status=status)
