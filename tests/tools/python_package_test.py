"""Installs the package with pip, and uses what was installed."""

import importlib
import json
import os
import shutil
import sys
import tempfile
import unittest
from contextlib import chdir
from pathlib import Path
from statistics import geometric_mean
from subprocess import check_call

import numpy
from support import ROOT, Case, needs

SMALL = {"data": "timing", "workload": {"model": "triad", "footprint": "1MiB"}}


def install(source, target):
    options = ["--quiet", "--disable-pip-version-check", "--no-deps", "--no-build-isolation"]
    check_call([sys.executable, "-m", "pip", "install", *options, "--target", target, source])


class Package(Case):
    @classmethod
    def setUpClass(cls):
        cls.site = cls.enterClassContext(tempfile.TemporaryDirectory())
        install(ROOT, cls.site)
        sys.path.insert(0, cls.site)
        cls.package = importlib.import_module("laegis")

    def setUp(self):
        super().setUp()
        self.enterContext(chdir(self.folder))

    def test_it_installs_from_a_git_url_with_its_types(self):
        shutil.copytree(ROOT / "platform/python", "repo/platform/python")
        for name in ("pyproject.toml", "CMakeLists.txt"):
            shutil.copy(ROOT / name, "repo")
        git = ["git", "-C", "repo", "-c", "user.name=test", "-c", "user.email=test@laegis.invalid"]
        for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
            self.call(*git, *words)
        install(f"git+{(self.folder / 'repo').as_uri()}", "site")
        self.assertTrue(Path("site/laegis/py.typed").exists())
        self.assertTrue(
            Path(f"site/laegis-{self.laegis('--version').split()[1]}.dist-info").exists()
        )

    def test_a_run_gives_the_programs_result(self):
        sets = "--set data=timing --set workload.model=triad --set workload.footprint=1MiB"
        printed = json.loads(self.laegis(f"run {sets} --json -"))
        self.assertEqual(self.package.run(SMALL), printed)
        self.assertEqual(self.package.run(settings=SMALL), printed)
        result = self.package.run("demo", {**SMALL, "driver_checks": False})
        self.assertIs(result["config"]["driver_checks"], False)

    def test_paths_are_relative_to_the_working_folder(self):
        Path("it's mine.toml").write_text("base = 'isca26'\ncpu.cores = 7\n")
        result = self.package.run({**SMALL, "preset": Path("it's mine.toml")})
        self.assertEqual(result["config"]["cpu.cores"], 7)

    def test_refusals_failures_and_warnings_are_pythons(self):
        with self.assertRaisesRegex(self.package.InputError, "did you mean 'seed'"):
            self.package.run({"sead": 1})
        with self.assertRaisesRegex(self.package.InputError, "workload.n: expected"):
            self.package.run({"workload": {"n": None}})
        attack = {
            "workload.footprint": "1MiB",
            "inject": [{"kind": "flip", "target": "h2d", "nth": 1}],
        }
        with self.assertRaisesRegex(self.package.RunError, "integrity-failure"):
            self.package.run(attack)
        self.assertEqual(self.package.run(attack, check=False)["status"], "integrity-failure")
        with self.assertWarnsRegex(self.package.LaegisWarning, "driver.eviction.model"):
            self.package.run({**SMALL, "driver.eviction.model": "fifo"})

    def test_a_comparison_is_a_table(self):
        found = self.package.compare(SMALL, schemes=["ideal", "baseline"])
        ideal, baseline = (found.results[name]["time_ns"] for name in ("ideal", "baseline"))
        self.assertEqual(found.table["time_ns"].tolist(), [ideal, baseline])
        self.assertEqual(found.table.loc["ideal", "speedup"], baseline / ideal)

    def test_a_sweep_gives_its_tables_with_names_as_they_were(self):
        names = ["None", "+ ideal"]
        study = {
            "set": {"data": "timing", "workload.footprint": "1MiB"},
            "axes": {"workload.model": ("triad", "bfs"), "driver.batch_size": numpy.array([8, 64])},
            "case": [{"name": names[0]}, {"name": names[1], "set": {"scheme": "ideal"}}],
            "baseline": {"case": "None"},
        }
        found = self.package.sweep(study, "out", jobs=1)
        self.assertEqual(found.summary["case"].unique().tolist(), names)
        means = found.runs.groupby(["case", "driver.batch_size"], sort=False)["speedup"]
        numpy.testing.assert_allclose(found.summary["geomean"], means.agg(geometric_mean))

    def test_the_example_finds_a_design_and_plots_the_space(self):
        printed = self.call(
            sys.executable,
            ROOT / "scenarios/examples/design-space/search.py",
            env={**os.environ, "PYTHONPATH": self.site, "MPLCONFIGDIR": str(self.folder)},
        )
        self.assertRegex(printed, r"\d helpers and \d+MiB")
        self.assertIn("staging pool", Path("design-space.svg").read_text())


if __name__ == "__main__":
    needs("git")
    unittest.main()
