"""How few helper threads, and how small a staging pool, come near the best that LÆGIS can do?"""

import matplotlib.pyplot as plt

import laegis

HELPERS = "driver.preencrypt.helpers"
POOL = "driver.transfer.staging_pool"
POOLS_MIB = [2, 4, 8, 16]

found = laegis.sweep(
    {
        "set": {"scheme": "laegis-plus", "data": "timing", "workload.footprint": "24MiB"},
        "axes": {
            "workload.model": ["triad", "hotspot", "atax"],
            HELPERS: [1, 2, 4],
            POOL: [f"{size}MiB" for size in POOLS_MIB],
        },
        "baseline": {HELPERS: 1, POOL: "2MiB"},
    },
    out="design-space",
)

# The summary's rows are in the study's order, so the first that is good enough is the cheapest.
designs = found.summary
cheapest = designs[designs["geomean"] >= 0.97 * designs["geomean"].max()].iloc[0]
print(f"Within 3% of the best: {cheapest[HELPERS]} helpers and {cheapest[POOL]}")

figure, axes = plt.subplots(figsize=(4.5, 3), layout="constrained")
for helpers, rows in designs.groupby(HELPERS):
    axes.plot(POOLS_MIB, rows["geomean"], marker="o", label=str(helpers))
axes.set_xscale("log", base=2)
axes.set_xticks(POOLS_MIB, [str(size) for size in POOLS_MIB])
axes.set(xlabel="staging pool (MiB)", ylabel="speedup over the smallest design")
axes.legend(title="helpers")
figure.savefig("design-space.svg")
