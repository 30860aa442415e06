"""Finds the markers in the README and the manual, and puts the table's values at them."""

import re
from collections.abc import Mapping
from pathlib import Path

from quoting import FigureError, is_sample, pattern_of
from table import Figure

MARKER = re.compile(r"<!-- *([\w-]+\.[\w-]+) *-->")
CODE_BLOCK = re.compile(r"\n( *)```\w*\n(.*?)^\1```", re.DOTALL | re.MULTILINE)
MARKDOWN_TABLE = re.compile(r"\n((?:\|.*\|(?:\n|\Z)){3,})")


def pages_of(root: Path) -> list[Path]:
    return [root / "README.md", *sorted((root / "docs").rglob("*.md"))]


def names_in(page: Path) -> list[str]:
    return MARKER.findall(page.read_text(encoding="utf-8"))


def filled(page: Path, figures: Mapping[str, Figure]) -> str:
    text = page.read_text(encoding="utf-8")
    # From the end, so that a longer value does not move the markers that are still to do.
    for marker in reversed(list(MARKER.finditer(text))):
        before, after = text[: marker.start()], text[marker.end() :]
        try:
            figure = figures.get(marker[1])
            if figure is None:
                raise FigureError("the table has no such figure")
            if figure.columns:
                after = _fill_table(after, figure)
            elif is_sample(figure.entries[0].value):
                after = _fill_code_block(after, figure.entries[0].value)
            else:
                before = _fill_phrase(before, figure.entries[0].value)
        except FigureError as error:
            line = before.count("\n") + 1
            raise FigureError(f"{page}:{line}: {marker[1]}: {error}") from error
        text = before + marker[0] + after
    return text


def _fill_phrase(before: str, value: str) -> str:
    found = re.search(pattern_of(value) + r"\Z", before)
    if not found:
        raise FigureError(f'the marker must follow text like "{value}"')
    return before if found[0].split() == value.split() else before[: found.start()] + value


def _fill_code_block(after: str, value: str) -> str:
    block = CODE_BLOCK.match(after)
    if not block:
        raise FigureError("a code block must start on the next line")
    lines = (f"{block[1]}{line}\n" if line else "\n" for line in value.splitlines())
    return after[: block.start(2)] + "".join(lines) + after[block.end(2) :]


def _plain(cell: str) -> str:
    """A heading or a label, without links, emphasis and code marks."""
    return re.sub(r"\]\([^)]*\)|[\[`*]", "", cell).strip()


def _fill_table(after: str, figure: Figure) -> str:
    table = MARKDOWN_TABLE.match(after)
    if not table:
        raise FigureError("a table must start on the next line")
    head, rule, *body = (line[1:-1].split("|") for line in table[1].splitlines())
    if any(len(cells) != len(head) for cells in body):
        raise FigureError(f"each row must have {len(head)} cells")
    headings = [_plain(cell) for cell in head]
    for heading in figure.columns:
        if headings.count(heading) != 1:
            raise FigureError(f'exactly one column must be headed "{heading}"')
    places = [headings.index(heading) for heading in figure.columns]

    unfilled = list(body)
    for entry in figure.entries:
        label = entry.key.split(" | ")
        rows = [cells for cells in unfilled if [_plain(c) for c in cells[: len(label)]] == label]
        if len(rows) != 1:
            raise FigureError(f'exactly one row must start with "{entry.key}"')
        unfilled.remove(rows[0])
        for place, value in zip(places, entry.cells(), strict=True):
            bold = "**" if rows[0][place].strip().startswith("**") else ""
            rows[0][place] = f" {bold}{value}{bold} " if value else " "
    for cells in unfilled:
        if any(cells[place].strip() for place in places):
            raise FigureError(f'the table has no row "{_plain(cells[0])}"')
    lines = "".join(f"|{'|'.join(cells)}|\n" for cells in [head, rule, *body])
    return "\n" + lines + after[table.end() :]
