"""The first release's examples, taken unchanged from git, build against the package and run."""

import subprocess
import sys

from case import FIRST, SKIPPED, Case, prefix, program
from release import HERE, build, laegis, read_json

COMMIT = FIRST.results()["lite"]["version"].split()[1]
GIT = ("git", "-C", HERE.parent.parent)

if subprocess.run([*GIT, "cat-file", "-e", f"{COMMIT}^{{commit}}"], check=False).returncode != 0:
    print(f"This copy of the sources does not have commit {COMMIT}.")
    sys.exit(SKIPPED)


class Examples(Case):
    def test_all_six_build_and_run(self) -> None:
        archive = subprocess.check_output([*GIT, "archive", f"{COMMIT}:scenarios/examples"])
        subprocess.run(["tar", "-x"], input=archive, cwd=self.folder, check=True)
        examples = sorted(self.folder.iterdir())
        self.assertEqual(len(examples), 6)
        for example in examples:
            with self.subTest(example=example.name):
                build(example, example / "build", prefix())
                if example.name == "own-main":
                    subprocess.run([example / "build/own-main"], check=True)
                    continue
                laegis(program(), example, "run", "example.toml", "--json", "result.json")
                self.assertIs(read_json(example / "result.json")["verified"], True)
