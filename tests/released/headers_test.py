"""Each released header compiles on its own, by its old path."""

import re
import subprocess

from case import Case, prefix
from release import HERE, configure, releases


class Headers(Case):
    def test_each_compiles(self) -> None:
        compiler = configure(HERE / "list_parameters", self.folder, prefix())
        # Other people's headers take nearly all the time, so they are compiled once.
        code = "".join(path.read_text() for path in (prefix() / "include").rglob("*.h"))
        others = self.folder / "others.h"
        others.write_text("".join(sorted(set(re.findall(r"#include <.*>\n", code)))))
        precompiled = self.folder / "others.h.gch"
        self.addCleanup(precompiled.unlink, missing_ok=True)
        subprocess.run([*compiler, "-x", "c++-header", others, "-o", precompiled], check=True)

        lists = [(release.folder / "headers.txt").read_text() for release in releases()]
        for header in sorted(set("".join(lists).split())):
            with self.subTest(header=header):
                subprocess.run(
                    [*compiler, "-include", others, "-fsyntax-only", "-x", "c++", "-"],
                    input=f'#include "{header}"\n'.encode(),
                    check=True,
                )
