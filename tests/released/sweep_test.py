"""Today's program reports and resumes the folder of each release's sweep."""

import shutil
from pathlib import Path

from case import FIRST, Case
from release import read_json, releases

RESUME = ("sweep", "inputs/study.toml", "--out", "sweep")
IDLE_AXIS = "warning: the axis seed changed no run's time\n"


def contents(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*") if path.is_file()}


def columns(table: Path) -> set[str]:
    return set(table.read_text().splitlines()[0].split(","))


class Sweep(Case):
    def test_a_report_has_every_run_and_changes_nothing(self) -> None:
        for release in releases():
            self.enter(release)
            self.assertEqual(self.laegis("report", "sweep", "--html", "again.html"), IDLE_AXIS)
            page = (self.folder / "again.html").read_text()
            self.assertIn(f"Results of laegis {release.version}", page)
            geomean = (release.folder / "sweep/summary.csv").read_text().splitlines()[2].split(",")
            self.assertIn(f"{float(geomean[1]):.2f}", page)
            self.assertEqual(contents(self.folder / "sweep"), contents(release.folder / "sweep"))

    def test_each_result_repeats(self) -> None:
        for release in releases():
            for result in release.folder.glob("sweep/*.json"):
                self.laegis("run", result)

    def test_resuming_keeps_all_that_the_release_wrote(self) -> None:
        self.enter(FIRST)
        sweep, kept = self.folder / "sweep", self.folder / f"sweep/release-{FIRST.version}"
        self.assertIn(f"sweep/release-{FIRST.version}", self.laegis(*RESUME))
        self.assertEqual(contents(kept), contents(FIRST.folder / "sweep"))
        self.assertEqual(self.laegis("report", kept, "--html", "kept.html"), IDLE_AXIS)

        versions = [read_json(path)["version"] for path in sweep.glob("*.json")]
        self.assertEqual(versions, [self.laegis("--version").removeprefix("laegis ").strip()] * 4)
        for table in kept.glob("*.csv"):
            self.assertEqual(columns(table) - columns(sweep / table.name), set())

        self.assertIn("0 to do, 4 already done", self.laegis(*RESUME))
        self.assertEqual(contents(kept), contents(FIRST.folder / "sweep"))

    def test_an_archive_is_never_written_over(self) -> None:
        self.enter(FIRST)
        sweep = self.folder / "sweep"
        (sweep / f"release-{FIRST.version}").write_text("my notes\n")
        earlier = shutil.copytree(FIRST.folder / "sweep", sweep / f"release-{FIRST.version}-2")
        (earlier / "results.csv").write_text("another sweep's\n")
        before = contents(earlier)
        self.assertIn(f"release-{FIRST.version}-3", self.laegis(*RESUME))
        self.assertEqual(contents(earlier), before)
        self.assertEqual(
            contents(sweep / f"release-{FIRST.version}-3"), contents(FIRST.folder / "sweep")
        )

    def test_an_unfinished_sweep_is_kept_with_its_errors(self) -> None:
        self.enter(FIRST)
        sweep = self.folder / "sweep"
        failed = min(sweep.glob("*.json"))
        failed.rename(failed.with_suffix(".error")).write_text("out of memory\n")
        before = contents(sweep)
        self.laegis(*RESUME)
        self.assertEqual(contents(sweep / f"release-{FIRST.version}"), before)

    def test_results_that_no_manifest_lists_are_kept_too(self) -> None:
        self.enter(FIRST)
        sweep = self.folder / "sweep"
        for path in sweep.iterdir():
            if path.suffix != ".json":
                path.unlink()
        before = contents(sweep)
        self.laegis(*RESUME)
        self.assertEqual(contents(sweep / f"release-{FIRST.version}"), before)
