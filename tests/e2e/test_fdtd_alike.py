"""The results of a study of fields do not depend on how its work is divided."""

import random

import pytest
from conftest import DEVICE
from rank_studies import differences


def random_study(seed):
    """Any walls, with lossy and metal objects, ports, currents and perhaps a plane wave."""
    draw = random.Random(seed)
    has_wave = seed % 2 == 0
    walls = [draw.choice(["absorbing", "conducting", "magnetic"]) for _ in "xyz"]
    cells = [draw.randint(18, 50), draw.randint(33, 52), draw.randint(18, 40)]

    def inside(reach=1):
        return [count // 2 + draw.randint(-reach, reach) for count in cells]

    study = {
        "kind": "fdtd",
        "duration": f"{draw.randint(70, 90)} steps",
        "spacing": ["2 mm", "3 mm", "2.5 mm"],
        "cells": cells,
        "walls": "absorbing" if has_wave else walls,
        "absorbing_cells": 4,
        "precision": draw.choice(["single", "double"]),
        "frequencies": ["8 GHz", "6 GHz"],
        "energy_every": draw.choice([13, 256]),
        "materials": {"gel": {"permittivity": 2, "conductivity": "1 S/m", "density": "9 g/ml"}},
        "objects": [{"material": "gel", "sphere": {"radius": ["4 mm", "25 mm", "5 mm"]}}],
        "sources": [
            {"node": inside(), "along": draw.choice("xyz"), "voltage": "1 V"},
            {"node": inside(), "along": "y", "current": "1 mA", "edges": 9, "delay": "10 ps"},
        ],
        "probes": {f"p{i}": {"node": inside(5)} for i in range(4)},
    }
    if has_wave:
        towards, electric = draw.sample("xyz", 2)
        study["plane_wave"] = {"towards": draw.choice("+-") + towards, "electric": electric}
    else:
        study["objects"].append({"material": "metal", "box": {"x": ["0 mm", "8 mm"]}})
    return study


def seeds(quick, count):
    return [*range(quick), *(pytest.param(i, marks=pytest.mark.slow) for i in range(quick, count))]


@pytest.mark.parametrize("seed", seeds(2, 12))
def test_threads_tiles_and_instruction_sets(myoscale, seed):
    """With the energy at every step, a pass is one plain sweep."""
    study = random_study(seed)
    expected = myoscale.run(study, "--threads", 1)
    assert differences(myoscale.run(study, "--threads", 3).folder, expected.folder) == []
    flags = ("--isa", "generic") if 2 <= seed < 6 else ()
    plain = myoscale.run(study | {"energy_every": 1}, "--threads", 1, *flags).summary
    for key in ("state_hash", "frequencies"):
        assert plain[key] == expected.summary[key]


@pytest.mark.unsanitized
@pytest.mark.parametrize("seed", seeds(2, 8))
def test_ranks_and_a_resume_on_others(myoscale, seed):
    study = random_study(seed)
    expected = myoscale.run(study, "--threads", 1)
    begun = myoscale.run(study | {"duration": "37 steps"}, "--threads", 1, ranks=2 + seed % 3)
    longer = f"duration={study['duration']}"
    myoscale("resume", begun.folder, "--set", longer, "--threads", 1, ranks=3 - seed % 2)
    assert set(differences(begun.folder, expected.folder)) <= {"warnings"}


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    ("planes", "ranks", "wall"),
    [(6, 3, "magnetic"), pytest.param(10, 5, "absorbing", marks=pytest.mark.slow)],
)
def test_ranks_with_two_planes_each(myoscale, planes, ranks, wall):
    study = {"kind": "fdtd", "duration": "20 steps", "spacing": "1 mm", "frequencies": "20 GHz"}
    study |= {"cells": [4, 3, planes - 1], "walls": ["magnetic", "magnetic", wall]}
    study |= {"absorbing_cells": 4, "objects": [{"material": "fat"}]}
    study["sources"] = [{"node": [1, 1, 4], "voltage": "1 V"}]
    study["probes"] = {"a": {"node": [2, 2, 5]}}
    found = myoscale.run(study, "--threads", 1, ranks=ranks)
    assert differences(found.folder, myoscale.run(study).folder) == []
    thinner = study | {"cells": [4, 3, planes - 2], "walls": "magnetic", "probes": {}}
    thinner["sources"] = [{"node": [1, 1, 1], "voltage": "1 V"}]
    assert f"only {ranks - 1} ranks" in myoscale.refusal(thinner, ranks=ranks)


@pytest.mark.unsanitized
@pytest.mark.parametrize("seed", seeds(1, 6))
@pytest.mark.parametrize("ranks", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_a_device(myoscale, seed, ranks):
    study = random_study(seed)
    found = myoscale.run(study, "--device", DEVICE, ranks=ranks)
    assert differences(found.folder, myoscale.run(study).folder) == []


def test_a_resume_keeps_no_spectrum_of_a_box_that_no_longer_rings(myoscale):
    study = {"kind": "fdtd", "spacing": "1 mm", "cells": [4, 4, 4], "walls": "conducting"}
    study |= {"initial": {"mode": [1, 1, 0]}, "probes": {"a": {"node": [2, 2, 2]}}}
    study |= {"materials": {"damp": {"conductivity": "0.2 S/m"}}, "objects": [{"material": "damp"}]}
    folder = myoscale.run(study | {"duration": "40 steps"}).folder
    assert (folder / "spectrum.csv").exists()
    shorter = myoscale("resume", folder, "--set", "duration=30 steps", status=2)
    assert "already reached 40 steps" in shorter.stderr
    myoscale("resume", folder, "--set", "duration=400 steps")
    assert not (folder / "spectrum.csv").exists()


def test_new_metal_takes_the_field_out_of_a_saved_state(myoscale):
    study = {"kind": "fdtd", "spacing": "1 mm", "cells": [6, 6, 6], "walls": "conducting"}
    study["duration"] = "8 steps"
    first = myoscale.run(study | {"initial": {"mode": [1, 1, 0]}})
    study |= {"start_from": str(first.folder)}
    study["objects"] = [{"material": "metal", "sphere": {"radius": "1 mm"}}]
    assert myoscale.run(study).summary["energy_left"] == pytest.approx(1, rel=1e-4)


def test_a_study_starts_from_the_fields_of_another(myoscale):
    study = {"kind": "fdtd", "spacing": "1 mm", "cells": [14, 12, 13], "absorbing_cells": 4}
    ringing = study | {"initial": {"mode": [1, 2, 1]}}
    first = myoscale.run(ringing | {"duration": "11 steps"})
    study |= {"duration": "9 steps", "start_from": str(first.folder)}
    whole = myoscale.run(ringing | {"duration": "20 steps"})
    assert myoscale.run(study).summary["state_hash"] == whole.summary["state_hash"]
    assert "has other cells" in myoscale.refusal(study | {"cells": [14, 12, 14]})
