"""The installed interface keeps its two rules, and a breach of either is caught."""

import re
import shutil
from pathlib import Path

import interface
from case import Case, prefix
from release import HERE, configure, releases

INCLUDE = prefix() / "include/laegis"


def edit(include: Path, pattern: str, replacement: str) -> str:
    """Changes the one header that has the pattern, and returns its name."""
    (header,) = (path for path in include.rglob("*.h") if re.search(pattern, path.read_text()))
    header.write_text(re.sub(pattern, replacement, header.read_text()))
    return str(header.relative_to(include))


class Rules(Case):
    def test_no_class_has_gained_a_pure_virtual_function(self) -> None:
        compiler = configure(HERE / "list_parameters", self.folder, prefix())
        for release in releases():
            if errors := interface.new_pure_virtuals(release.interface(), compiler):
                self.fail(
                    f"A subclass written for {release.version} no longer compiles. Give a new "
                    f"virtual function a body, and keep the old names:\n{errors}"
                )

    def test_the_version_has_risen_if_the_code_has_changed(self) -> None:
        last = releases()[-1]
        if changed := interface.unversioned_changes(last.interface(), INCLUDE):
            self.fail(
                f"These have changed since {last.version}, so raise LAEGIS_INTERFACE_SECTION in "
                f"registry.h: {', '.join(changed)}"
            )


class Breaches(Case):
    """Today's headers stand for a release, and a copy of them for later work."""

    def setUp(self) -> None:
        super().setUp()
        self.released = interface.describe(INCLUDE)
        self.later = shutil.copytree(INCLUDE, self.folder / "include")

    def add_to_hal(self, text: str) -> str:
        return edit(
            self.later,
            r"virtual void synchronize\(\) = 0;(?=\n\n  virtual void spawn)",
            rf"\g<0>\n{text}\n",
        )

    def new_pure_virtuals(self) -> str:
        name, *flags = configure(HERE / "list_parameters", self.folder / "build", prefix())
        return interface.new_pure_virtuals(self.released, [name, f"-I{self.later}", *flags])

    def raise_version(self) -> None:
        edit(self.later, interface.VERSION.pattern, '"laegis_interface_1000"')

    def test_a_new_function_needs_a_new_version(self) -> None:
        hal = self.add_to_hal("virtual void flush_caches() = 0;")
        self.assertEqual(interface.unversioned_changes(self.released, self.later), [hal])
        self.raise_version()
        self.assertEqual(interface.unversioned_changes(self.released, self.later), [])

    def test_a_comment_does_not(self) -> None:
        self.add_to_hal("// virtual void flush_caches() = 0;")
        self.assertEqual(interface.unversioned_changes(self.released, self.later), [])

    def test_a_new_version_does_not_excuse_a_pure_virtual_function(self) -> None:
        self.add_to_hal("virtual void flush_caches() = 0;")
        self.raise_version()
        self.assertRegex(self.new_pure_virtuals(), r"(?s)ReleasedHal.*flush_caches")

    def test_a_function_with_a_body_and_a_new_class_are_allowed(self) -> None:
        self.add_to_hal("virtual void flush_caches() {}")
        edit(self.later, r"class Hal :", r"struct Fabric { virtual void route() = 0; };\n\g<0>")
        self.assertEqual(self.new_pure_virtuals(), "")
