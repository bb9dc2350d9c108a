"""Studies for the tests of MPI and devices, and what must not depend on how a run was divided."""

import json
import re

import h5py
import numpy as np

LUO_RUDY = {
    "model": "luo-rudy-1991",
    "set": {"G_Na": "16 mS/cm^2", "G_K": "0.423 mS/cm^2", "G_si": "0 mS/cm^2"},
}
CORNER = {"nodes": {"x": [0, 1], "y": [0, 1]}, "duration": "2 ms", "strength": "60 A/F"}

STUDIES = {
    "dyad tissue": {
        "duration": "12 ms",
        "cell": {"model": "dyad", "dyads": [10, 3, 3], "start": "standard"},
        "tissue": {"nodes": [5, 4, 11], "spacing": "0.5 mm", "diffusion": "0.2 mm^2/ms"},
        "stimuli": [CORNER],
        "probes": {"first": {"node": [0, 0, 0]}, "last": {"node": [4, 3, 10]}},
    },
    "spiral": {
        "duration": "110 ms",
        "dt": "0.1 ms",
        "adaptive": True,
        "diffusion_substeps": 2,
        "cell": LUO_RUDY,
        "tissue": {"nodes": [61, 67], "spacing": "0.25 mm", "diffusion": "0.03 mm^2/ms"},
        "stimuli": [
            {"nodes": {"x": [0, 4]}, "duration": "2 ms", "strength": "40 A/F"},
            {
                "nodes": {"y": [0, 33]},
                "trigger": {"probe": "centre", "falls_below": "-70 mV"},
                "voltage": "0 mV",
            },
        ],
        "probes": {"centre": {"node": [30, 40]}, "corner": {"node": [55, 3]}},
    },
    "ventricles": {
        "duration": "20 ms",
        "dt": "0.1 ms",
        "adaptive": True,
        "cell": LUO_RUDY,
        "tissue": {
            "anatomy": {"ventricles": "rabbit"},
            "spacing": "0.8 mm",
            "diffusion": {"along": "0.9 mm^2/ms", "across": "0.4 mm^2/ms"},
        },
        "stimuli": [{"sphere": {"centre": "apex", "radius": "4 mm"}, "duration": "2 ms"}],
        "probes": {"apex": {"at": "apex"}, "wall": {"at": ["27 mm", "11.5 mm", "22 mm"]}},
        "ecg": {"leads": "standard"},
    },
    "mixed tissue": {
        "duration": "12 ms",
        "dt": "0.02 ms",
        "cell": LUO_RUDY,
        "tissue": {"nodes": [23, 190], "spacing": "0.25 mm", "diffusion": "0.2 mm^2/ms"},
        "regions": [
            {"nodes": {"x": [5, 9], "y": [20, 27]}, "cell": {"model": "dyad", "dyads": [8, 2, 2]}},
            {
                "nodes": {"y": [100, 170]},
                "cell": {"scale": {"IK1": 0.8}},
                "fibrosis": {"fraction": 0.1},
            },
        ],
        "stimuli": [{"nodes": {"x": [0, 2]}, "duration": "2 ms", "strength": "60 A/F"}],
        "probes": {"dyads": {"node": [7, 24]}, "far": {"node": [20, 185]}},
    },
    "holed sheet": {
        "duration": "90 ms",
        "dt": "0.05 ms",
        "cell": LUO_RUDY | {"scale": {"IK": {"gradient": "y", "from": 1, "to": 2}}},
        "prepace": {"period": "100 ms", "beats": 1},
        "tissue": {"nodes": [50, 53], "spacing": "0.25 mm", "diffusion": "0.03 mm^2/ms"},
        "regions": [
            {"fibrosis": {"fraction": 0.15}},
            {"nodes": {"x": [40, 41]}, "scar": True},
            {"name": "slow", "nodes": {"y": [44, 52]}, "diffusion": {"scale": 0.5}},
        ],
        "stimuli": [
            {"nodes": {"x": [0, 4]}, "duration": "2 ms", "strength": "40 A/F"},
            {"nodes": {"y": [0, 26]}, "start": "48 ms", "voltage": "0 mV"},
        ],
        "ecg": {"electrodes": {"above": ["3 mm", "9 mm", "5 mm"]}},
    },
    "heart from a file": {
        "duration": "8 ms",
        "dt": "0.05 ms",
        "cell": LUO_RUDY,
        "tissue": {
            "anatomy": {"file": "cup.nrrd"},
            "spacing": "0.4 mm",
            "diffusion": {"along": "0.4 mm^2/ms", "across": "0.2 mm^2/ms", "normal": "0.1 mm^2/ms"},
        },
        "regions": [
            {
                "depth": [0.6, 1],
                "cell": {"scale": {"IK": {"gradient": "depth", "from": 1, "to": 2}}},
            },
            {"label": 2, "fibrosis": {"fraction": 0.3, "pattern": "patchy", "length": "3 mm"}},
        ],
        "stimuli": [{"surface": "endo", "label": 1, "duration": "2 ms"}],
    },
}

# What follows from the clock or the machine.
SPEEDS = {"ranks", "threads", "wall_seconds", "section_seconds", "subsection_seconds"}
SPEEDS |= {"device", "devices", "deals"}
TIMED_FILES = {"report.html", "time.svg"}


def write_cup(folder):
    """A label image of a hollow half ellipsoid, with another label towards its rim."""
    z, y, x = np.mgrid[-19.5:0, -11.5:12, -11.5:12]
    outer, inner = (np.hypot(x, y) ** 2 / a**2 + z**2 / c**2 for a, c in ((12, 20), (7, 15)))
    labels = ((outer < 1) & (inner > 1)) * (1 + (z > -8))
    header = (
        "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 24 24 20\nspacings: 0.5 0.5 0.5\n"
        'units: "mm" "mm" "mm"\nencoding: raw\n\n'
    )
    (folder / "cup.nrrd").write_bytes(header.encode() + labels.astype(np.uint8).tobytes())


def study_of(myoscale, name, **changes):
    write_cup(myoscale.folder)
    return {"kind": "tissue", "record": {"fields_every": "4 ms"}} | STUDIES[name] | changes


def random_study(draw):
    size = [draw.choice([1, 2, 3, 7, 19, 40]) for _ in range(3)]
    size[draw.randrange(3)] = draw.randint(9, 70)

    def place():
        ends = (sorted(draw.choices(range(count), k=2)) for count in size)
        return {"nodes": dict(zip("xyz", ends, strict=True))}

    regions = [
        {"cell": {"model": "dyad", "dyads": [3, 2, 1]}, "nodes": {"x": 0, "z": size[2] // 2}},
        {"cell": {"scale": {"IK1": {"gradient": "depth", "from": 1, "to": 0.5}}}} | place(),
        {"fibrosis": {"fraction": draw.choice([0.1, 0.45])}},
        {"diffusion": draw.choice(["0.05 mm^2/ms", {"scale": 0.001}])} | place(),
    ]
    fibres = draw.choice([[1, 0, 0], [1, 2, 3], {"endo": "60 deg", "epi": "-60 deg"}])
    return {
        "kind": "tissue",
        "duration": "5 ms",
        "dt": "0.02 ms",
        "precision": draw.choice(["mixed", "double"]),
        "diffusion_substeps": draw.choice([1, 1, 3]),
        "cell": LUO_RUDY,
        "tissue": {
            "nodes": size,
            "spacing": "0.25 mm",
            "walls": draw.choice(["faces", "nodes"]),
            "diffusion": {"along": "0.2 mm^2/ms", "across": "0.1 mm^2/ms"},
            "fibres": fibres,
        },
        "regions": [region for region in regions if draw.random() < 0.4],
        "stimuli": [
            {"sphere": {"centre": ["0 mm"] * 3, "radius": "1.5 mm"}, "voltage": "20 mV"},
            {"start": "3 ms", "voltage": "-20 mV"},
        ],
        "record": {"fields_every": "2 ms", "fields_format": draw.choice(["vti", "vtkhdf"])},
        "ecg": {"electrodes": {"far": ["-3 mm", "-2 mm", "-1 mm"]}},
    }


def values_in(group, prefix=""):
    found = {f"{prefix}@{name}": np.asarray(value).tobytes() for name, value in group.attrs.items()}
    for name, member in group.items():
        if isinstance(member, h5py.Group):
            found |= values_in(member, f"{prefix}/{name}")
        else:
            found[f"{prefix}/{name}"] = np.asarray(member).tobytes()
    return {
        name: value
        for name, value in found.items()
        if not re.search("seconds|timed|checksum|warnings", name)
    }


def outputs_of(folder):
    """Every result in a folder, by name."""
    found = {}
    for path in folder.rglob("*"):
        name = str(path.relative_to(folder))
        if name == "summary.json":
            summary = json.loads(path.read_text(encoding="utf-8"))
            summary["warnings"] = [line.split(": ", 1)[1] for line in summary["warnings"]]
            found |= {
                key: value
                for key, value in summary.items()
                if key not in SPEEDS and not key.endswith("per_second")
            }
        elif path.suffix in (".h5", ".vtkhdf"):
            with h5py.File(path) as file:
                found |= values_in(file, name)
        elif path.is_file() and path.name not in TIMED_FILES:
            found[name] = path.read_bytes()
    return found


def differences(folder, expected_folder):
    found, expected = outputs_of(folder), outputs_of(expected_folder)
    assert "state_hash" in expected
    return sorted(name for name in found | expected if found.get(name) != expected.get(name))
