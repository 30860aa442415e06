"""Each released header compiles on its own, by its old path."""

import subprocess

from case import Case, prefix
from release import HERE, configure, releases

WITHOUT_SYSTEMC = ("models/base/", "models/abi/", "models/sim/", "firmware/")


class Headers(Case):
    def test_each_compiles(self) -> None:
        compiler = configure(HERE / "list_parameters", self.folder, prefix())
        # SystemC takes nearly all the time, so it is compiled once, for the headers that use it.
        others = self.folder / "others.h"
        others.write_text("#include <systemc>\n#include <tlm>\n")
        precompiled = self.folder / "others.h.gch"
        self.addCleanup(precompiled.unlink, missing_ok=True)
        subprocess.run([*compiler, "-x", "c++-header", others, "-o", precompiled], check=True)

        lists = [(release.folder / "headers.txt").read_text() for release in releases()]
        for header in sorted(set("".join(lists).split())):
            first = [] if header.startswith(WITHOUT_SYSTEMC) else ["-include", str(others)]
            with self.subTest(header=header):
                subprocess.run(
                    [*compiler, *first, "-fsyntax-only", "-x", "c++", "-"],
                    input=f'#include "{header}"\n'.encode(),
                    check=True,
                )
