"""Opens each kind of page. LAEGIS_SCREENSHOTS=DIR keeps a picture of each, to look at."""

import os
import re
import unittest
from pathlib import Path
from xml.etree import ElementTree

from browser import chromium, save_chart
from support import Case

SMALL = "--set data=timing --set workload.footprint=2MiB"
STUDY = """
description = "a study with a numeric axis, a fitted row and a predicted one"
[axes]
"workload.model" = ["triad", "hotspot", "bfs"]
"driver.batch_size" = [256, 4, 16, 1024]
[baseline]
case = "Baseline"
[[case]]
name = "Baseline"
set = { scheme = "baseline" }
[[case]]
name = "Plain"
set = { scheme = "plain" }
reference = { geomean = 2, fitted = true }
[[case]]
name = "LÆGIS"
reference = { geomean = 1.5 }
"""
COMMANDS = {
    "run": f"run {SMALL} --html run.html",
    "compare": f"compare {SMALL} --html compare.html",
    "attack": "run flip-h2d --html attack.html",
    "study/report": f"sweep study.toml {SMALL} --out study",
    "sensitivity": "sensitivity --set workload.footprint=1MiB --html sensitivity.html",
}

# For each text that is shown: its height on the screen, its colour, and whether it is in its chart.
TEXTS = """() => [...document.querySelectorAll('svg text, p, td, dd')].flatMap(each => {
  const box = each.getBoundingClientRect(), svg = each.closest("svg");
  const style = getComputedStyle(each);
  if (!box.width || !each.textContent || !each.checkVisibility()) return [];
  const frame = (svg || each).getBoundingClientRect();
  return [{text: each.textContent, colour: svg ? style.fill : style.color,
    on_colour: ['#111', '#fefefe'].includes(each.getAttribute('fill')),
    size: parseFloat(style.fontSize) * (svg ? frame.width / svg.viewBox.baseVal.width : 1),
    inside: box.left > frame.left - 2 && box.right < frame.right + 2}];
})"""


def luminance(colour):
    red, green, blue = (
        ((int(n) / 255 + 0.055) / 1.055) ** 2.4 for n in re.findall(r"\d+", colour)[:3]
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def contrast(one, other):
    """As WCAG defines it."""
    darker, lighter = sorted(map(luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


class Pages(Case):
    def setUp(self):
        super().setUp()
        (self.folder / "study.toml").write_text(STUDY)
        self.browser = self.enterContext(chromium())

    def open(self, name, width=1280, theme="light"):
        if not (self.folder / f"{name}.html").exists():
            self.laegis(COMMANDS[name])
        page = self.browser.new_page(viewport={"width": width, "height": 800}, color_scheme=theme)
        self.problems = []
        page.on("pageerror", lambda error: self.problems.append(error))
        page.on("console", lambda message: self.problems.append(message.text))
        page.on("request", lambda r: r.is_navigation_request() or self.problems.append(r.url))
        page.goto((self.folder / f"{name}.html").as_uri())
        return page

    def test_each_is_readable_at_each_width_in_each_theme(self):
        for name in COMMANDS:
            for width, theme in ((1280, "light"), (1280, "dark"), (375, "light"), (375, "dark")):
                with self.subTest(name=name, width=width, theme=theme):
                    page = self.open(name, width, theme)
                    if kept := os.environ.get("LAEGIS_SCREENSHOTS"):
                        path = Path(kept, f"{name.split('/')[0]}-{width}-{theme}.png")
                        page.screenshot(path=path, full_page=True)
                    self.assertEqual(page.evaluate("document.documentElement.scrollWidth"), width)
                    self.assertLess(page.locator(".answer").bounding_box()["y"], 250)
                    paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
                    self.assertEqual(luminance(paper) < 0.1, theme == "dark")
                    texts = page.evaluate(TEXTS)
                    self.assertGreater(len(texts), 20)
                    self.assertEqual([t for t in texts if t["size"] < 11 or not t["inside"]], [])
                    faint = [t for t in texts if contrast(t["colour"], paper) < 4.5]
                    self.assertEqual([t for t in faint if not t["on_colour"]], [])
                    self.assertEqual(self.problems, [])
                    page.close()

    def test_one_menu_chooses_the_workload_in_every_section(self):
        page = self.open("study/report")
        page.get_by_label("Workload").select_option("bfs")
        page.get_by_label("Run").select_option("Plain, batch_size 16")
        for section in ("Trends", "Speedups", "Time-breakdown", "Driver-activity", "Timeline"):
            titles = page.locator(f"#{section} svg:visible > title").all_text_contents()
            self.assertTrue(titles, section)
            self.assertEqual([title for title in titles if "bfs" not in title], [])
        page.get_by_label("Workload").select_option("hotspot")
        (title,) = page.locator("#Timeline svg:visible > title").all_text_contents()
        self.assertIn("Plain, hotspot, batch_size 16", title)

    def test_a_chart_saved_from_a_dark_page_is_fit_for_paper(self):
        for width, saved_width in ((1280, "1040"), (375, "360")):
            page = self.open("compare", width, "dark")
            path = save_chart(page, page.locator("#Speedups figure"), self.folder)
            self.assertEqual(path.name, "speedup-over-baseline.svg")
            self.assertEqual(ElementTree.parse(path).getroot().get("width"), saved_width)
            page.goto(path.as_uri())
            fill = "getComputedStyle(document.querySelector('{}')).fill".format
            self.assertEqual(page.evaluate(fill("rect")), "rgb(255, 255, 255)")
            self.assertGreater(contrast(page.evaluate(fill("text")), "255 255 255"), 10)


if __name__ == "__main__":
    unittest.main()
