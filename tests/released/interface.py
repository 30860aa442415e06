"""Describes the installed headers, and holds later ones to such a description."""

import hashlib
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import TypedDict

VERSION = re.compile(r'"laegis_interface_(\d+)"')
STRING = r'"(?:\\.|[^"\\\n])*"'
COMMENT = r"//[^\n]*|/\*.*?\*/"
CLASS = re.compile(r"(?:class|struct) (\w+)(?: final)?(?: : (.*))?")
PURE_VIRTUAL = re.compile(r"\bvirtual (.*) = 0$")
OVERRIDE = re.compile(r"^(?:\w+: )?(.*) override$")


class Interface(TypedDict):
    version: int
    headers: dict[str, str]  # a hash of each one's code
    pure_virtuals: dict[str, list[str]]  # of each class, inherited ones included


def code_of(header: Path) -> str:
    return re.sub(f"({STRING})|{COMMENT}", r"\1 ", header.read_text(), flags=re.DOTALL)


def fingerprint(code: str) -> str:
    """Ignores the layout, and the interface version, which is compared on its own."""
    tokens = re.findall(rf"{STRING}|\w+|\S", VERSION.sub("", code))
    return hashlib.sha256(" ".join(tokens).encode()).hexdigest()[:16]


def statements(code: str) -> Iterator[tuple[list[str], str]]:
    """Each piece of code up to a semicolon or a brace, and the heads of the braces around it."""
    code = re.sub(rf"^#.*|{STRING}|'(?:\\.|[^'\\])'", "", code, flags=re.MULTILINE)
    heads: list[str] = []
    text = ""
    for piece in re.split(r"([{};])", code):
        if piece not in ("{", "}", ";") or text.count("(") > text.count(")"):
            text += piece
            continue
        statement, text = " ".join(text.split()), ""
        yield heads, statement
        if piece == "{":
            heads.append(statement)
        elif piece == "}":
            heads.pop()


def pure_virtuals(codes: list[str]) -> dict[str, list[str]]:
    """Covers the classes at namespace scope, apart from templates."""
    own: dict[str, list[str]] = {}
    bases: dict[str, list[str]] = {}
    overridden: set[tuple[str, str]] = set()
    for code in codes:
        for heads, statement in statements(code):
            declared = CLASS.fullmatch(heads[-1]) if heads else None
            if declared and all(head.startswith("namespace ") for head in heads[:-1]):
                name = "::".join([*(head.split()[1] for head in heads[:-1]), declared[1]])
                bases[name] = re.findall(r"\w+", declared[2] or "")
                own.setdefault(name, []).extend(PURE_VIRTUAL.findall(statement))
                overridden |= {(name, each) for each in OVERRIDE.findall(statement)}

    def with_inherited(name: str) -> list[str]:
        parents = [each for each in own if each != name and each.split("::")[-1] in bases[name]]
        inherited = [each for parent in parents for each in with_inherited(parent)]
        return own[name] + [each for each in inherited if (name, each) not in overridden]

    return {name: with_inherited(name) for name in sorted(own)}


def describe(include: Path) -> Interface:
    codes = {str(path.relative_to(include)): code_of(path) for path in sorted(include.rglob("*.h"))}
    (version,) = VERSION.findall("".join(codes.values()))
    return {
        "version": int(version),
        "headers": {name: fingerprint(code) for name, code in codes.items()},
        "pure_virtuals": pure_virtuals(list(codes.values())),
    }


def unversioned_changes(released: Interface, include: Path) -> list[str]:
    """The headers whose code has changed, unless the interface version has risen."""
    today = describe(include)
    if today["version"] > released["version"]:
        return []
    before, after = released["headers"], today["headers"]
    return sorted(name for name in before | after if before.get(name) != after.get(name))


def new_pure_virtuals(released: Interface, compiler: list[str]) -> str:
    """What the compiler says of subclasses that override just what the release demanded.

    Asking the compiler sees through renames, aliases and new base classes.
    """
    source = [f'#include "{header}"' for header in released["headers"]]
    for qualified, functions in released["pure_virtuals"].items():
        namespace, name = qualified.rsplit("::", 1)
        overrides = " ".join(f"{function} override;" for function in functions)
        source += [
            f"namespace {namespace} {{",
            f"struct Released{name} : {name} {{ {overrides} }};",
            f"struct Holds{name} {{ Released{name} instance; }};",
            "}",
        ]
    compiled = subprocess.run(
        [*compiler, "-fsyntax-only", "-w", "-x", "c++", "-"],
        input="\n".join(source),
        stderr=subprocess.PIPE,
        text=True,
        check=False,
    )
    return compiled.stderr if compiled.returncode != 0 else ""
