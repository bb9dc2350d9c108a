"""The studies of the reference notes on sparks."""

import numpy as np

CLUSTER = {"x": [48, 54], "y": [48, 54]}


def checkerboard(x, y):
    return [
        [p, r] for p in range(x[0], x[1] + 1) for r in range(y[0], y[1] + 1) if (p + r) % 2 == 0
    ]


def forced(**changes):
    """Part 3: ten of twenty RyRs are held open for 5 ms."""
    voxels = {"p1": [18, 15, 21], "p2": [30, 15, 21], "p3": [18, 15, 32], "p4": [2, 33, 5]}
    block = {"x": [16, 20], "y": [14, 17]}
    return {
        "kind": "sparks",
        "duration": "10 ms",
        "voxels": [40, 36, 44],
        "planes": [{"layer": 22, "ryrs": block}],
        "force_open": {"ryrs": checkerboard(**block), "duration": "5 ms"},
        "record": {"every": "0.5 ms"},
        "probes": {name: {"voxel": at} for name, at in voxels.items()}
        | {"focus": {"at": ["555 nm", "480 nm", "660 nm"]}},
    } | changes


def one_spark(**changes):
    """Part 5: a cluster of 7 x 7 in the box of 3 um."""
    box = {"voxels": [103, 103, 125], "planes": [{"layer": 63, "ryrs": CLUSTER}]}
    return {"kind": "sparks"} | box | changes


def reference_columns(results):
    """A run's traces, under the names of the reference files."""
    release = results.trace("release")
    columns = {name.removesuffix("_uM"): values for name, values in release.items()}
    for path in (results.folder / "traces").glob("p?.csv"):
        trace = results.trace(path.stem)
        for short, name in (("c", "c"), ("s", "s"), ("fluo", "b_Fluo"), ("trpn", "b_fixed")):
            columns[f"{short}_{path.stem}"] = trace[f"{name}_uM"]
    if (results.folder / "traces" / "focus.csv").exists():
        columns["dff0"] = results.trace("focus")["dff0"]
    return columns


def read_reference(shared, name):
    return np.genfromtxt(shared / "reference" / "nanoscale" / name, delimiter=",", names=True)
