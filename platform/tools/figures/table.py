"""Reads docs/figures.toml, and writes new values into it without disturbing the rest."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from quoting import FigureError, is_sample


@dataclass(frozen=True)
class Entry:
    """A line `KEY = [VALUE, FORMULA]` under `[SECTION]`."""

    section: str
    key: str
    value: str
    formula: str

    def cells(self) -> list[str]:
        return [cell.strip() for cell in self.value.split("|")]


@dataclass(frozen=True)
class Figure:
    """What one marker stands for: a single entry, or with `columns` an entry for each row."""

    name: str
    entries: list[Entry]
    columns: dict[str, str]

    def formulas(self) -> list[str]:
        return [entry.formula for entry in self.entries] + list(self.columns.values())


class Table:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            groups = tomllib.loads(path.read_text(encoding="utf-8"))
        except (OSError, tomllib.TOMLDecodeError) as error:
            raise FigureError(f"{path}: {error}") from error
        self.commands = _strings("commands", groups.pop("commands", {}))
        self.figures: dict[str, Figure] = {}
        for group, members in groups.items():
            if not isinstance(members, dict):
                raise FigureError(f"{group} is outside any group")
            for key, member in members.items():
                self.figures[f"{group}.{key}"] = _figure(group, key, member)

    def rewrite(self, values: Mapping[Entry, str]) -> None:
        text = self.path.read_text(encoding="utf-8")
        for entry, value in values.items():
            section = rf"^\[{re.escape(entry.section)}\].*\n(?:(?!\[).*\n)*?"
            start = rf'"?{re.escape(entry.key)}"? *= *\[\s*'
            found = re.search(
                f"{section}{start}({re.escape(_literal(entry.value))})", text, re.MULTILINE
            )
            if not found:
                raise FigureError(
                    f"[{entry.section}] {entry.key}: write its value as {_literal(entry.value)}"
                )
            text = text[: found.start(1)] + _literal(value) + text[found.end(1) :]
        self.path.write_text(text, encoding="utf-8")


def _literal(value: str) -> str:
    return f"'''\n{value}'''" if is_sample(value) else f'"{value}"'


def _strings(section: str, members: Any) -> dict[str, str]:
    if not isinstance(members, dict) or not all(isinstance(v, str) for v in members.values()):
        raise FigureError(f"[{section}] must hold only strings")
    return members


def _entry(section: str, key: str, member: Any) -> Entry:
    match member:
        case [str(value), str(formula)]:
            return Entry(section, key, value, formula)
    raise FigureError(f"[{section}] {key} must be [VALUE, FORMULA]")


def _figure(group: str, key: str, member: Any) -> Figure:
    name = f"{group}.{key}"
    if not isinstance(member, dict):
        return Figure(name, [_entry(group, key, member)], {})
    if member.keys() != {"columns", "rows"} or not all(member.values()):
        raise FigureError(f"[{name}] must have columns and rows, and nothing else")
    columns = _strings(f"{name}.columns", member["columns"])
    rows = [_entry(f"{name}.rows", label, row) for label, row in member["rows"].items()]
    for row in rows:
        if len(row.cells()) != len(columns):
            raise FigureError(f"[{row.section}] {row.key} must have {len(columns)} cells")
    return Figure(name, rows, columns)
