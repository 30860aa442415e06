"""Keeps the simulated figures of the README and the manual equal to what the program gives."""

import argparse
import difflib
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from commands import MissingInputError, Runner
from formulas import Evaluator, variables_of
from pages import filled, names_in, pages_of
from quoting import FigureError
from table import Figure, Table

TABLE = "docs/figures.toml"
SKIPPED = 77  # to CTest


def fill(root: Path, write: bool) -> int:
    table = Table(root / TABLE)
    texts = {page: filled(page, table.figures) for page in pages_of(root)}
    quoted = {name for page in texts for name in names_in(page)}
    variables = {name for figure in table.figures.values() for name in variables_of(figure)}
    problems = [f"no page quotes {name}" for name in table.figures if name not in quoted]
    problems += [f"no formula uses {name}" for name in table.commands if name not in variables]
    for page, text in texts.items():
        old = page.read_text(encoding="utf-8")
        if text == old:
            continue
        if write:
            page.write_text(text, encoding="utf-8")
        else:
            lines = difflib.unified_diff(old.splitlines(), text.splitlines(), n=0, lineterm="")
            heading = f"{page.relative_to(root)} differs from {TABLE}; run ./dev docs"
            problems.append("\n".join([heading, *list(lines)[2:]]))
    for problem in problems:
        print(problem)
    return 1 if problems else 0


def chosen(table: Table, root: Path, names: Sequence[str]) -> list[Figure]:
    groups = {"headlines": names_in(root / "README.md")}
    for name in table.figures:
        groups[name] = [name]
        groups.setdefault(name.partition(".")[0], []).append(name)
    try:
        wanted = [each for name in names for each in groups[name]] if names else list(table.figures)
        return [table.figures[name] for name in dict.fromkeys(wanted)]
    except KeyError as error:
        raise FigureError(f"{TABLE} has no figure or group {error}") from error


def measure(options: argparse.Namespace, cache: Path, write: bool) -> int:
    root: Path = options.root
    table = Table(root / TABLE)
    figures = chosen(table, root, options.names)
    program: Path = options.program or root / "build/laegis"
    folders = {
        "build": program.parent,
        "data": options.data or root / "../shared/data",
        "examples": options.examples or root / "scenarios/examples",
        "studies": root / "scenarios/studies",
    }
    evaluator = Evaluator(table.commands, Runner(program, folders, cache, options.jobs))
    same = moved = failed = 0
    for figure in figures:
        for entry in figure.entries:
            title = f"{figure.name}, row {entry.key}" if figure.columns else figure.name
            try:
                value = evaluator.measure(figure, entry)
            except MissingInputError as missing:
                print(f"{title} is not measured, for lack of {missing}")
                break
            except FigureError as error:
                print(f"{title} cannot be measured: {error}")
                failed += 1
                continue
            if value.split() == entry.value.split():
                same += 1
                continue
            moved += 1
            print(f"{title} moved\n  from {entry.value}\n  to   {value}", flush=True)
            if write:  # at once, so that an interruption loses nothing
                table.rewrite({entry: value})
    print(f"{same} unchanged, {moved} moved, {failed} failed")
    if write:
        return max(fill(root, write=True), 1 if failed else 0)
    return 1 if moved or failed else 0 if same else SKIPPED


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="figures", description=__doc__)
    parser.add_argument(
        "job",
        choices=["fill", "check", "measure", "verify"],
        help=f"fill the pages from {TABLE}, or check that they agree with it; measure again and "
        "rewrite both, or verify that a measurement would change nothing",
    )
    parser.add_argument(
        "names", nargs="*", help="figures, groups, or `headlines` for the README's; by default, all"
    )
    parser.add_argument(
        "--root", type=Path, default=Path(__file__).resolve().parents[3], help="the checkout"
    )
    parser.add_argument("--program", type=Path, help="by default, build/laegis")
    parser.add_argument("--data", type=Path, help="measurements; by default, ../shared/data")
    parser.add_argument("--examples", type=Path, help="by default, scenarios/examples")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the runs for next time")
    parser.add_argument("-j", "--jobs", type=int, help="a sweep's runs at once")
    return parser.parse_intermixed_args()


def main() -> int:
    options = parse_arguments()
    try:
        if options.job in ("fill", "check"):
            return fill(options.root, write=options.job == "fill")
        with tempfile.TemporaryDirectory() as scratch:
            return measure(options, options.cache or Path(scratch), write=options.job == "measure")
    except FigureError as error:
        print(f"figures: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
