"""Checks the shape of the source tree: the layer rule, circles, and the size of folders."""

import argparse
import graphlib
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path, PurePosixPath

TOP_FOLDERS = ("models", "firmware", "platform", "scenarios", "tests")
MOST_FILES = 25

SYSTEMC = "SystemC"
PLAIN = ("models/base", "models/abi", "models/sim")
DEVICE = (*PLAIN, "models/tlm", SYSTEMC)
WORKLOAD = (*PLAIN, "firmware/runtime")

# What a folder may include besides itself. A file follows the longest entry that holds it.
LAYERS: dict[str, tuple[str, ...]] = {
    "models/base": (),
    "models/abi": ("models/base",),
    "models/sim": PLAIN,
    "models/*": DEVICE,
    "firmware/runtime": PLAIN,
    "firmware/uvm/core": WORKLOAD,
    "firmware": PLAIN,
    "platform": ("models", "firmware", SYSTEMC),
    "scenarios/replay": (*WORKLOAD, "scenarios/workloads/common"),
    "scenarios/examples/workload": WORKLOAD,
    "scenarios/examples/minimal-driver": WORKLOAD,
    "scenarios/examples/preencryption": (*PLAIN, "firmware"),
    "scenarios/examples/stride-prefetcher": (*PLAIN, "firmware"),
    "scenarios/examples/fault-order": (*PLAIN, "firmware"),
    "scenarios/examples/*": ("models", "firmware", "platform", SYSTEMC),
    "scenarios/*": WORKLOAD,
    "tests/firmware": (*PLAIN, "firmware", "tests/support"),
    "tests": (*TOP_FOLDERS, SYSTEMC),
}


@dataclass(frozen=True)
class Include:
    source: PurePosixPath
    line: int
    header: PurePosixPath

    def __str__(self) -> str:
        return f"{self.source}:{self.line}: includes {self.header}"


def sources_in(root: Path) -> list[PurePosixPath]:
    found = (path for top in TOP_FOLDERS for path in (root / top).rglob("*"))
    paths = (PurePosixPath(path.relative_to(root)) for path in found)
    return sorted(p for p in paths if p.suffix in (".h", ".cpp") and "build" not in p.parts)


def includes_of(root: Path, source: PurePosixPath) -> Iterator[Include]:
    """Those of our own headers, and of SystemC."""
    for line, text in enumerate((root / source).read_text("utf-8").splitlines(), 1):
        if not (match := re.match(r'\s*#\s*include\s*([<"])([^>"]+)', text)):
            continue
        quote, header = match.groups()
        if re.match(r"systemc|sysc/|tlm", header):
            yield Include(source, line, PurePosixPath(SYSTEMC))
        elif "/" not in header and quote == '"':
            yield Include(source, line, source.parent / header)
        elif quote == '"' or header.split("/")[0] in TOP_FOLDERS:
            yield Include(source, line, PurePosixPath(header))


def layer_of(source: PurePosixPath) -> tuple[str, tuple[str, ...]]:
    for folder in source.parents:
        for entry in (str(folder), f"{folder.parent}/*"):
            if entry in LAYERS:
                return str(folder), LAYERS[entry]
    return str(source.parent), ()


def crossed_layers(includes: list[Include]) -> Iterator[str]:
    for include in includes:
        layer, allowed = layer_of(include.source)
        if not any(include.header.is_relative_to(folder) for folder in (layer, *allowed)):
            yield f"{include}, but {layer} may include only {', '.join(allowed) or 'itself'}"


def unknown_headers(includes: list[Include], sources: set[PurePosixPath]) -> Iterator[str]:
    for include in includes:
        # A release's plug-ins keep its paths, which is what they test.
        released = include.source.is_relative_to("tests/released")
        if include.header not in sources and str(include.header) != SYSTEMC and not released:
            yield f"{include}, which is not a header's path from the top of the tree"


def circles(includes: list[Include]) -> Iterator[str]:
    """Among the folders of one parent, whose own files count as one more."""
    graphs: dict[PurePosixPath, dict[str, dict[str, Include]]] = defaultdict(dict)
    for include in includes:
        ends = (include.source, include.header)
        parent = next(p for p in include.source.parents if include.header.is_relative_to(p))
        user, used = (
            f"{parent}/*" if end.parent == parent else str(parent / end.parts[len(parent.parts)])
            for end in ends
        )
        if user != used:
            graphs[parent].setdefault(user, {}).setdefault(used, include)
    for graph in graphs.values():
        try:
            graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
            steps = (f"\n  {graph[user][used]}" for user, used in pairwise(circle))
            yield f"a circle: {' -> '.join(circle)}{''.join(steps)}"


def crowded_folders(sources: list[PurePosixPath]) -> Iterator[str]:
    for folder, count in Counter(source.parent for source in sources).items():
        if count > MOST_FILES:
            yield f"{folder} has {count} source files; split it to have at most {MOST_FILES}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", nargs="?", type=Path, default=Path(__file__).parents[2])
    root = parser.parse_args().root
    sources = sources_in(root)
    includes = [include for source in sources for include in includes_of(root, source)]
    faults = [
        *crossed_layers(includes),
        *unknown_headers(includes, set(sources)),
        *circles(includes),
        *crowded_folders(sources),
    ]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
