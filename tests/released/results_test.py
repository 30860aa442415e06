"""Today's program takes each release's commands and files, and repeats its results."""

import shutil

from case import FIRST, Case, program
from release import Json, offered, read_json, releases

AGREES = "This agrees with the earlier result"
DISAGREES = "This differs from the earlier result"


def fields(value: Json, path: str = "") -> set[str]:
    if isinstance(value, list):
        return {field for each in value for field in fields(each, f"{path}[]")}
    if isinstance(value, dict):
        return {field for key, each in value.items() for field in fields(each, f"{path}/{key}")}
    return {path}


class Pinned(Case):
    def test_every_result_repeats_and_reports_with_all_its_fields(self) -> None:
        for release in releases():
            self.enter(release)
            for name, result in release.results().items():
                with self.subTest(release=release.version, result=name):
                    status = 0 if result["status"] == result["config"]["expect"] else 1
                    said = self.repeat(
                        result, "--json", "again.json", "--html", "again.html", status=status
                    )
                    self.assertRegex(said, f"{AGREES}|The same as the earlier result")
                    self.assertNotIn("the result has no", said)
                    again = read_json(self.folder / "again.json")
                    self.assertEqual(fields(result) - fields(again), set())
                    self.assertIn("</html>", (self.folder / "again.html").read_text())

    def test_every_command_gives_the_same_exit_status(self) -> None:
        for release in releases():
            self.enter(release)
            shutil.rmtree(self.folder / "sweep")
            for status, arguments in release.commands():
                with self.subTest(release=release.version, command=arguments):
                    self.laegis(*arguments, status=status)

    def test_every_flag_and_shipped_name_is_still_offered(self) -> None:
        for release in releases():
            pinned = (release.folder / "offered.txt").read_text().splitlines()
            self.assertEqual(set(pinned) - set(offered(program())), set())


class AnotherRelease(Case):
    """Today's result of a pinned run, marked as the release's, so that only our edits differ."""

    def setUp(self) -> None:
        super().setUp()
        pinned = FIRST.results()["compare laegis-ifn"]
        self.repeat(pinned, "--json", "today.json")
        self.today = read_json(self.folder / "today.json")
        self.earlier = self.today | {"version": pinned["version"]}

    def test_it_says_that_the_releases_differ(self) -> None:
        ours = self.today["version"].split()[0]
        self.assertIn(
            f"The releases differ: the result is of {FIRST.version}, and this is {ours}",
            self.repeat(self.earlier),
        )

    def test_the_time_may_move_by_one_percent(self) -> None:
        for factor, status in ((0.989, 1), (0.991, 0), (1.009, 0), (1.011, 1)):
            with self.subTest(factor=factor):
                time = round(self.today["time_ns"] / factor)
                said = self.repeat(self.earlier | {"time_ns": time}, status=status)
                self.assertIn(DISAGREES if status else AGREES, said)
                self.assertIn(f"time_ns was {time}", said)

    def test_status_and_output_must_agree(self) -> None:
        for edit in ({"status": "stalled"}, {"output_sha256": "00"}, {"verified": False}):
            with self.subTest(edit=edit):
                self.assertIn(DISAGREES, self.repeat(self.earlier | edit, status=1))

    def test_a_counter_that_has_moved_is_named_and_forgiven(self) -> None:
        said = self.repeat(self.earlier | {"counters": {"driver.batches": 999}})
        self.assertIn("counters/driver.batches was 999", said)

    def test_a_result_without_a_time_does_not_agree(self) -> None:
        self.assertIn(DISAGREES, self.repeat(self.earlier | {"time_ns": "soon"}, status=1))

    def test_newer_fields_and_counters_are_not_differences(self) -> None:
        for result in (self.earlier, self.today):
            older = result | {"counters": {}}
            del older["timeline"]
            self.assertNotIn(" was ", self.repeat(older).split("earlier result")[-1])

    def test_a_repeat_within_one_release_is_exact(self) -> None:
        another_commit = self.today["version"].split()[0] + " 0000000"
        edit = {"version": another_commit, "time_ns": self.today["time_ns"] + 1}
        said = self.repeat(self.today | edit, status=1)
        self.assertIn(DISAGREES, said)
        self.assertNotIn("releases differ", said)

    def test_a_key_without_a_former_value_is_named(self) -> None:
        del self.earlier["config"]["gpu.sm.count"]
        self.assertRegex(
            self.repeat(self.earlier),
            r"the result has no gpu\.sm\.count, so it is \d+, from presets/isca26\.toml",
        )
