"""A plug-in that was written for the first release builds unchanged, and its models run."""

import re
import shutil
from pathlib import Path

from case import FIRST, Case, empty_folder, prefix
from release import build, read_json

SOURCE = FIRST.folder / "plugin"


class Plugin(Case):
    library: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.library = empty_folder("plugin") / "libold.so"
        build(SOURCE, cls.library.parent, prefix())

    def test_its_model_of_every_seam_is_used(self) -> None:
        said = "".join(
            self.laegis("run", scenario, "--plugin", self.library)
            for scenario in SOURCE.glob("*.toml")
        )
        seams = re.findall(r"\t(\S+)\.model\t", (FIRST.folder / "parameters.tsv").read_text())
        self.assertEqual(set(re.findall(r"^used (\S+)", said, re.MULTILINE)), set(seams))

    def test_its_old_results_repeat_with_the_rebuilt_library(self) -> None:
        for scenario in SOURCE.glob("*.toml"):
            said = self.laegis("run", scenario.with_suffix(".json"), "--plugin", self.library)
            self.assertRegex(said, "(This agrees with|The same as) the earlier result")

    def test_a_refusal_says_how_to_repeat_one(self) -> None:
        result = read_json(SOURCE / "driver.json")
        result["inputs"][0]["path"] = str(self.library)  # as if it had been rebuilt in place
        other = shutil.copy(self.library, self.folder / "libother.so")
        for arguments in ([], ["--plugin", other]):
            self.assertRegex(
                self.repeat(result, *arguments, status=2),
                r"has changed since.* release 0\.1\.0.* build libold\.so again.* --plugin",
            )
