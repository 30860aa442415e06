"""Sweeps random studies, gives their runs random times and failures, and works the means out."""

import csv
import html
import itertools
import json
import random
import re
import unittest
from statistics import fmean, geometric_mean

import tomli_w
from support import Case

WORKLOAD = "workload.model"
AXES = {
    WORKLOAD: ["triad", "2dconv", "atax"],
    "seed": [1, 2, 3],
    "scheme": ["baseline", "ideal"],
    "driver.batch_size": [128, 16, 32],
    "workload.footprint": ["128KiB", "256KiB"],
}


def random_study(rng):
    keys = [key for key in AXES if rng.random() < (0.8 if key == WORKLOAD else 0.5)]
    rng.shuffle(keys)
    axes = {key: AXES[key][: rng.randint(2, 3)] for key in keys[:4]}
    others = [key for key in axes if key not in (WORKLOAD, "seed")]
    study = {"set": {"data": "timing", "workload.footprint": "128KiB"}, "axes": axes}
    if not others or rng.random() < 0.6:
        study["case"] = [{"name": name} for name in ("Old", "New")]
        others.append("case")
    fixed = rng.sample(others, rng.randint(1, min(2, len(others))))
    study["baseline"] = {key: "Old" if key == "case" else axes[key][0] for key in fixed}
    return study


class Expected:
    """Of `times`, which are by case and axis values, and None for a run that failed."""

    def __init__(self, study, times):
        self.keys = ["case", *study["axes"]]
        self.speedups = {}  # by row, and then by workload and seed
        for place, time in times.items():
            at = dict(zip(self.keys, place, strict=True))
            base = times[tuple(str(study["baseline"].get(key, at[key])) for key in self.keys)]
            row = tuple((key, at[key]) for key in at if key not in (WORKLOAD, "seed") and at[key])
            sample = (at.get(WORKLOAD), at.get("seed"))
            self.speedups.setdefault(row, {})[sample] = base and time and base / time
        rows = [row for row in self.speedups.values() if any(row.values())]
        gaps = [sample for row in rows for sample, speedup in row.items() if not speedup]
        self.samples = list(next(iter(self.speedups.values())))
        self.common = [s for s in self.samples if s[0] not in {gap[0] for gap in gaps}]
        if not self.common and "seed" in self.keys:
            self.common = [s for s in self.samples if s[1] not in {gap[1] for gap in gaps}]

    def mean(self, row, samples):
        speedups = self.speedups[row]
        if not samples or not all(speedups[sample] for sample in samples):
            return None
        seeds = {seed for _, seed in samples}
        return fmean(geometric_mean(speedups[s] for s in samples if s[1] == seed) for seed in seeds)


def label_of(row):
    return ", ".join(
        value if key in ("case", "scheme") else f"{key.rpartition('.')[2]} {value}"
        for key, value in row
    )


class Means(Case):
    def spoil(self, out, rng, failures):
        runs = json.loads((out / "study.manifest").read_text())["runs"]
        failed = rng.sample(range(len(runs)), failures)
        times = {}
        for index, run in enumerate(runs):
            result = json.loads((out / run["file"]).read_text())
            result["time_ns"] = rng.randint(1_000_000, 3_000_000)
            result["status"] = "stalled" if index in failed else "ok"
            (out / run["file"]).write_text(json.dumps(result))
            times[(run["case"], *run["values"])] = None if index in failed else result["time_ns"]
        return times

    def check(self, text, value, digits=None):
        if value is None:
            self.assertIn(text, ("", "-", "–"))
        else:
            number = float(re.match(r"[\d.]+", text)[0])
            self.assertAlmostEqual(number, value, delta=0.5001 * 10**-digits if digits else 1e-12)

    def check_terminal(self, printed, expected):
        lines = [
            re.split(r"\s{2,}", line.strip()) for line in printed.split("\n\n")[1].splitlines()
        ]
        self.assertEqual([line[0] for line in lines[1:]], list(map(label_of, expected.speedups)))
        for row, line in zip(expected.speedups, lines[1:], strict=True):
            self.check(line[1], expected.mean(row, expected.samples), 2)
            if expected.common != expected.samples:
                self.assertIn("without", lines[0][3])
                self.check(line[3], expected.mean(row, expected.common), 2)

    def check_tables(self, out, expected):
        with (out / "summary.csv").open() as file:
            for row, record in zip(expected.speedups, csv.DictReader(file), strict=True):
                self.assertLessEqual(set(row), set(record.items()))
                self.check(record["geomean"], expected.mean(row, expected.samples))
                self.check(record["like_for_like"], expected.mean(row, expected.common))
                self.assertEqual(bool(record["left_out"]), expected.common != expected.samples)
        if "seed" in expected.keys:
            with (out / "seeds.csv").open() as file:
                for record in csv.DictReader(file):
                    row = next(r for r in expected.speedups if set(r) <= set(record.items()))
                    samples = [s for s in expected.samples if s[0] == record.get(WORKLOAD)]
                    self.check(record["speedup"], expected.mean(row, samples))

    def check_page(self, page, expected):
        """Every speedup that a chart names, in whatever order of words."""
        means = {frozenset(label_of(row).split(", ")): row for row in expected.speedups}
        numbers = {"16": "batch_size 16", "32": "batch_size 32", "128": "batch_size 128"}
        numbers |= {size: f"footprint {size}" for size in AXES["workload.footprint"]}
        known = set(itertools.chain(*means))
        seen = set()
        for chart in re.findall(r"<svg.*?</svg>", page, re.DOTALL):
            title, *tips = map(html.unescape, re.findall(r"<title>(.*?)</title>", chart))
            context = re.split(
                r"[,:] ", re.sub(r"^Speedup over .*?(?= by |: |$)|without.*", "", title)
            )
            for name, text in (tip.rsplit(": ", 1) for tip in tips if tip.endswith("×")):
                words = [numbers.get(word, word) for word in name.split(", ")]
                words += context if "Speedup over" in title else []
                row = means[frozenset(known.intersection(words))]
                workloads = [word for word in words if word in AXES[WORKLOAD]]
                seeds = {seed for _, seed in expected.common or expected.samples}
                samples = [s for s in expected.samples if s[0] in workloads and s[1] in seeds]
                self.check(text, expected.mean(row, samples if workloads else expected.common), 2)
                seen.add(row)
        for row in expected.speedups:
            self.assertTrue(row in seen or expected.mean(row, expected.common) is None, row)
            if cell := re.search(f'text">{label_of(row)}</td><td>([^< ]*×|–)</td>', page):
                is_whole = "<th>Geomean</th>" in page  # a column of dashes is left out
                samples = expected.samples if is_whole else expected.common
                self.check(cell[1], expected.mean(row, samples), 2)

    def test_random_studies(self):
        for seed in range(12):
            rng = random.Random(seed)
            study = random_study(rng)
            (self.folder / "study.toml").write_text(tomli_w.dumps(study))
            out = self.folder / str(seed)
            self.laegis(f"sweep study.toml --out {out}")
            for failures in (0, rng.randint(1, 2)):
                with self.subTest(study=study, failures=failures):
                    expected = Expected(study, self.spoil(out, rng, failures))
                    printed = self.laegis(f"sweep study.toml --out {out}", min(failures, 1))
                    self.check_terminal(printed, expected)
                    self.check_tables(out, expected)
                    self.check_page((out / "report.html").read_text(), expected)


if __name__ == "__main__":
    unittest.main()
