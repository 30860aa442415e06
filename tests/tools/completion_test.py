"""Types into each shell on a terminal, presses Tab, and sees what command would run."""

import os
import pty
import select
import subprocess
import unittest

from support import Case, needs

SHELLS = {
    "bash": (["bash", "--norc", "-i"], 'eval "$(laegis completion bash)"'),
    "zsh": (
        ["zsh", "-f", "-i"],
        'autoload compinit; compinit -uD; eval "$(laegis completion zsh)"',
    ),
}
COMPLETIONS = {
    "sens": "sensitivity",
    "sweep cipher-s": "sweep cipher-speed",
    "sweep isca26 --dr": "sweep isca26 --dry-run",
    "run --set driver.prefetcher.th": "run --set driver.prefetcher.threshold=",
    "run --set driver.eviction.model=f": "run --set driver.eviction.model=fifo",
    "compare --schemes plain,laegis-pl": "compare --schemes plain,laegis-plus",
    "describe hbm.st": "describe hbm.stacks",
    "init driver.ord": "init driver.ordering",
    "run --json x my-sc": "run --json x my-scenario.toml",
}


class Completion(Case):
    def setUp(self):
        super().setUp()
        (self.folder / "my-scenario.toml").touch()
        self.environment = {**os.environ, "HOME": str(self.folder), "TERM": "dumb"}

    def type_into(self, words, keys):
        ours, theirs = pty.openpty()
        streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
        with subprocess.Popen(
            words, cwd=self.folder, env=self.environment, start_new_session=True, **streams
        ) as shell:
            os.write(ours, keys.encode())
            while shell.poll() is None:
                if select.select([ours], [], [], 0.05)[0]:
                    os.read(ours, 4096)
        os.close(ours)
        os.close(theirs)

    def test_bash_and_zsh(self):
        for name, (words, setup) in SHELLS.items():
            # Ctrl-A goes back to the start of the line.
            lines = [f"laegis {typed}\t\x01echo >>{name} " for typed in COMPLETIONS]
            self.type_into(words, "\n".join(["bindkey -e", setup, *lines, "exit\n"]))
            completed = (self.folder / name).read_text().splitlines()
            self.assertEqual(completed, [f"laegis {line}" for line in COMPLETIONS.values()], name)

    def test_fish(self):
        for typed, line in COMPLETIONS.items():
            script = f"laegis completion fish | source; complete -C 'laegis {typed}'"
            offered = self.call("fish", "-c", script, env=self.environment).split()
            self.assertEqual(offered, line.split()[-1:])


if __name__ == "__main__":
    needs("bash", "zsh", "fish")
    unittest.main()
