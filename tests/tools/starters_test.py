"""Builds what `laegis init` writes against the installed package."""

import json
import re
import unittest

from support import Case


class Starters(Case):
    def build_and_conform(self, folder):
        self.call("cmake", "-S", folder, "-B", f"{folder}/build", "-DCMAKE_BUILD_TYPE=None")
        self.call("cmake", "--build", f"{folder}/build")
        printed = self.laegis(f"conform {folder}/scenario.toml --patience 1000s")
        self.assertIn("No rule is broken.", printed)
        result = json.loads(self.laegis(f"run {folder}/scenario.toml --json -"))
        self.assertIs(result["verified"], True)
        return result

    def test_a_workload(self):
        self.laegis("init workload mine")
        self.assertEqual(self.build_and_conform("mine")["config"]["workload.model"], "mine")

    def test_every_seam(self):
        """In one library and one run, since thirty of each would take ten minutes."""
        keys = {model["key"] for model in json.loads(self.laegis("list --json -"))["models"]}
        self.assertGreater(len(keys), 20)
        source, scenario = "", {}
        for number, key in enumerate(sorted(keys)):
            self.laegis(f"init {key} {key}")
            text = (self.folder / key / "mine.cpp").read_text()
            source += re.sub(r"^namespace \{", f"namespace seam{number} {{", text, flags=re.M)
            scenario |= dict.fromkeys(
                (self.folder / key / "scenario.toml").read_text().splitlines()
            )
        (self.folder / "pcie.model/mine.cpp").write_text(source)
        (self.folder / "pcie.model/scenario.toml").write_text("\n".join(scenario))
        result = self.build_and_conform("pcie.model")
        self.assertEqual({key for key, value in result["config"].items() if value == "mine"}, keys)
        self.assertGreater(result["counters"]["pcie.my_calls"], 0)


if __name__ == "__main__":
    unittest.main()
