"""Runs platform/tools/figures on a small manual of its own. Usage: figures_test.py PROGRAM"""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TOOL = Path(__file__).resolve().parents[2] / "platform/tools/figures"
PROGRAM = sys.argv.pop(1)
SMALL = "--set data=timing --set workload.footprint=1MiB"

STUDY = """
[axes]
"workload.model" = ["triad", "hotspot"]
[baseline]
case = "Baseline"
[[case]]
name = "Baseline"
set = { scheme = "baseline" }
[[case]]
name = "Ideal"
set = { scheme = "ideal" }
[[case]]
name = "IFN"
set = { scheme = "laegis-ifn" }
"""

TABLE = f"""
[commands]
pair = "laegis compare demo --schemes baseline,ideal {SMALL}"
study = "laegis sweep {{studies}}/small.toml {SMALL}"

[demo]
# a comment to keep
time = ["0.000 ms", "pair('ideal').ms"]
output = ['''
  ideal  0.0  0.0x  0.0  0.0  0.0  0.0  0.0  output not checked
''', "pair.text"]

[small.speedups.columns]
triad = "row('triad').speedup"
Mean = "row.speedup"
[small.speedups.rows]
Ideal = ["0.00 | 0.00", "study('Ideal')"]
IFN = [" | 0.00", "study('IFN')"]
"""

README = "It takes 0.000 ms<!--demo.time-->, in 3 steps.\n"

PAGE = """
<!--demo.output-->
```
```

<!--small.speedups-->
| Case | `triad` | Paper | Mean |
|---|---|---|---|
| IFN | | 2.22 | **1** |
| [`Ideal`](ideal.md) | | 2.36 | |
"""


class FiguresTest(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.table = self.write("docs/figures.toml", TABLE)
        self.readme = self.write("README.md", README)
        self.page = self.write("docs/guide/page.md", PAGE)
        self.study = self.write("scenarios/studies/small.toml", STUDY)
        self.expect(0, "", "fill")

    def write(self, name: str, text: str) -> Path:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def edit(self, file: Path, old: str, new: str) -> None:
        self.assertIn(old, file.read_text())
        file.write_text(file.read_text().replace(old, new))

    def expect(self, status: int, message: str, *arguments: str) -> str:
        folders = [f"--root={self.root}", f"--cache={self.root}/cache", f"--data={self.root}/data"]
        done = subprocess.run(
            [sys.executable, "-B", str(TOOL), *arguments, *folders, f"--program={PROGRAM}"],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stdout)
        self.assertIn(message, done.stdout)
        return done.stdout

    def time_ns(self, workload: str, scheme: str) -> float:
        settings = f"{SMALL} --set workload.model={workload} --set scheme={scheme}"
        printed = subprocess.check_output(
            [PROGRAM, "run", *settings.split(), "--json", "-"], stderr=subprocess.DEVNULL
        )
        return float(json.loads(printed)["time_ns"])

    def test_measuring_puts_the_programs_figures_in_table_and_pages(self) -> None:
        self.expect(0, "4 moved", "measure")
        ms = self.time_ns("hotspot", "ideal") / 1e6
        triad, hotspot = (
            self.time_ns(name, "baseline") / self.time_ns(name, "ideal")
            for name in ("triad", "hotspot")
        )
        self.assertEqual(self.readme.read_text(), README.replace("0.000", f"{ms:.3f}"))
        page = self.page.read_text()
        self.assertIn(f"(ideal.md) | {triad:.2f} | 2.36 | {(triad * hotspot) ** 0.5:.2f} |", page)
        self.assertRegex(page, r"\| IFN \| \| 2.22 \| \*\*[1-9]\.\d\d\*\* \|")
        self.assertRegex(page, rf"```\n  ideal +{ms:.3f} .* output not checked\n```")
        self.assertIn("# a comment to keep", self.table.read_text())
        self.expect(0, "", "check")
        self.expect(0, "4 unchanged", "verify")

    def test_a_headline_that_moves_fails(self) -> None:
        self.expect(0, "1 moved", "measure", "headlines")
        self.expect(0, "1 unchanged", "verify", "headlines")
        self.edit(self.table, "baseline,ideal", "baseline,ideal --set driver.wakeup_delay=1ms")
        before = self.table.read_text()
        self.expect(1, "demo.time moved", "verify", "headlines")
        self.assertEqual(self.table.read_text(), before)

    def test_a_run_is_kept_until_its_input_changes(self) -> None:
        self.expect(0, "laegis sweep", "measure", "small")
        self.assertNotIn("laegis sweep", self.expect(0, "", "verify", "small"))
        self.edit(self.study, '"ideal"', '"baseline"')
        self.expect(1, "row Ideal moved", "verify", "small")

    def test_some_cases_alone_give_what_the_whole_study_does(self) -> None:
        self.expect(0, "", "measure", "small")
        self.edit(self.table, "{studies}/small.toml", "small")
        self.edit(self.table, "study('Ideal')", "study.cases('Ideal')[0]")
        self.edit(self.table, "study('IFN')", "study.cases('IFN')[0]")
        self.expect(0, "2 unchanged", "verify", "small")

    def test_a_figure_whose_data_is_absent_is_skipped(self) -> None:
        self.edit(self.table, "compare demo", "compare {data}/absent.toml")
        self.expect(77, "not measured, for lack of", "verify", "headlines")

    def test_a_figure_edited_in_a_page_is_found_and_mended(self) -> None:
        for file, old, new in [
            (self.readme, "0.000 ms", "1,234.5 ms"),
            (self.page, "**0.00**", "**9.99**"),
            (self.page, "0.0x", "9.9x"),
        ]:
            with self.subTest(old):
                good = file.read_text()
                self.edit(file, old, new)
                self.expect(1, f"{file.name} differs", "check")
                self.expect(0, "", "fill")
                self.assertEqual(file.read_text(), good)

    def test_each_mistake_is_named(self) -> None:
        for file, old, new, job, status, message in [
            (self.readme, "demo.time", "demo.tme", "check", 2, "README.md:1: demo.tme: the table"),
            (self.readme, " ms<", " s<", "check", 2, "must follow text like"),
            (self.readme, "<!--demo.time-->", "", "check", 1, "no page quotes demo.time"),
            (self.page, "| Mean", "| Average", "check", 2, 'headed "Mean"'),
            (self.page, "| IFN", "| F", "check", 2, 'start with "IFN"'),
            (self.page, "| IFN", "| F | 1.5 | | |\n| IFN", "check", 2, 'no row "F"'),
            (self.page, "output-->", "output-->\n", "check", 2, "a code block must start"),
            (self.table, "pair =", 'idle = "laegis run"\npair =', "check", 1, "uses idle"),
            (self.table, "0.00 | 0.00", "0.00", "check", 2, "must have 2 cells"),
            (self.table, ').ms"', '.ms"', "check", 2, "demo.time: '(' was never closed"),
            (self.table, "pair('ideal')", "pair('idael')", "verify", 1, "no run has ['idael']"),
            (self.table, "pair('ideal')", "pair()", "verify", 1, "differ in scheme"),
            (self.table, "pair('ideal').ms", "1, 2", "verify", 1, "formula gives 2"),
            (self.table, "not checked", "unchecked", "verify", 1, "no longer prints"),
            (self.table, "baseline,ideal", "none", "verify", 1, "ended with 2"),
        ]:
            with self.subTest(message):
                good = file.read_text()
                self.edit(file, old, new)
                try:
                    self.expect(status, message, job, "demo")
                finally:
                    file.write_text(good)
        self.expect(2, "no figure or group 'dmeo'", "verify", "dmeo")


if __name__ == "__main__":
    unittest.main()
