"""Studies of fields that are refused or warned about, and anatomies in them."""

import nrrd
import numpy as np
import pytest

SOURCE = {"node": [15, 15, 15], "current": "1 mA"}
STUDY = {"kind": "fdtd", "duration": "4 steps", "spacing": "2 mm", "cells": [30, 30, 30]}
STUDY |= {"frequencies": "128 MHz", "sources": [SOURCE]}
WAVE = {"towards": "+x", "electric": "z"}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"courant": 1.01}, "courant is 1.01"),
        ({"materials": {"a": {"permittivity": 0.5}}}, "materials.a.permittivity is 0.5"),
        ({"materials": {"a": {"conductivity": "-1 S/m"}}}, "materials.a.conductivity is -1"),
        ({"materials": {"Heart": {}}}, "has the name of another material"),
        ({"objects": [{"material": "hart"}]}, "the nearest is heart"),
        ({"objects": [{"material": "fat", "box": {"x": ["1 m", "2 m"]}}]}, "no cell along x"),
        ({"objects": [{"material": "metal", "sphere": {"radius": "5 mm"}}]}, "in metal"),
        ({"sources": [SOURCE | {"node": [9, 15, 15]}]}, "within the nodes 10 to 20"),
        ({"sources": [SOURCE | {"edges": 6}]}, "lies in the absorbing layer"),
        ({"sources": [SOURCE | {"node": [0, 5, 5]}], "walls": "conducting"}, "conducting wall"),
        ({"sources": [SOURCE | {"node": [31, 5, 5]}]}, "is outside the box"),
        ({"sources": [SOURCE | {"voltage": "1 V"}]}, "just one of current and voltage"),
        ({"sources": []}, "has no field"),
        ({"sources": [SOURCE | {"current": "0 A"}], "power": "1 W"}, "has no field"),
        ({"objects": [{"material": "metal", "cylinder": {"radius": "1.2 mm"}}]}, "of no cell"),
        ({"objects": [{"material": "fat", "sphere": {"radius": "1.7 mm"}}]}, "of no cell"),
        ({"cells": [30, 20, 30]}, "the absorbing layers take 20"),
        ({"duration": "2.5 steps"}, "must be a whole number"),
        ({"duration": "1 s"}, "from 1 to 10^9"),
        ({"waveform": {"shape": "sine"}}, "with a pulse"),
        ({"waveform": {"frequency": "1 MHz"}}, "under 1 % of its strength"),
        ({"waveform": {"frequency": "90 GHz"}}, "too fast for steps"),
        ({"plane_wave": WAVE | {"electric": "x"}}, "across the wave's direction"),
        ({"plane_wave": WAVE, "walls": "conducting"}, "along x to be absorbing"),
        ({"plane_wave": WAVE, "objects": [{"material": "fat"}]}, "enters through vacuum"),
        ({"plane_wave": WAVE, "power": "1 W"}, "without a plane wave"),
    ],
)
def test_a_bad_study_is_refused_with_its_line_and_the_cause(myoscale, changes, words):
    message = myoscale.refusal(STUDY | changes)
    assert "study.yaml:" in message
    assert words in message


def test_coarse_cells_and_a_field_that_has_not_died_away_are_warned_about(myoscale):
    study = STUDY | {
        "spacing": "5 mm",
        "frequencies": "900 MHz",
        "objects": [{"material": "heart"}],
    }
    coarse, unsettled = myoscale.run(study).summary["warnings"]
    assert "8.4 cells to a wavelength in heart at 900 MHz" in coarse
    assert "not settled" in unsettled


def test_a_huge_box_is_refused_before_its_faces_are_searched(myoscale):
    study = STUDY | {"cells": [65000] * 3, "plane_wave": WAVE}
    study["objects"] = [{"material": "fat", "sphere": {"radius": "1 m"}}]
    assert "memory" in myoscale.run(study, status=None, timeout=60).process.stderr


@pytest.mark.parametrize("delay", ["1 s", "1e300 s"])
def test_sources_that_deliver_nothing_cannot_be_scaled_to_a_power(myoscale, delay):
    study = STUDY | {"cells": [4, 4, 4], "walls": "conducting", "power": "1 W"}
    study |= {"sources": [{"node": [2, 2, 2], "current": "1 A", "delay": delay}]}
    summary = myoscale.run(study | {"objects": [{"material": "fat"}]}).summary
    early, unmet = summary["warnings"]
    assert "ends before the sources do" in early
    assert "power cannot be met at 128 MHz" in unmet
    found = summary["frequencies"][0]
    assert found["scale"] is None
    assert found["materials"]["fat"]["peak_SAR_W_per_kg"] is None


@pytest.mark.parametrize("drive", [{"current": "1 A"}, {"voltage": "1 V"}])
def test_nor_can_those_in_a_box_without_loss(myoscale, drive):
    study = STUDY | {"cells": [4, 4, 4], "walls": "conducting", "power": "1 W"}
    study |= {"sources": [{"node": [2, 2, 2]} | drive], "duration": "20 ns"}
    summary = myoscale.run(study).summary
    assert summary["frequencies"][0]["scale"] is None
    assert "deliver too little" in summary["warnings"][-1]


def test_a_label_image_gives_each_label_its_material(myoscale):
    labels = np.zeros((8, 6, 5), np.uint8)
    labels[1:7, 1:5, 1:4], labels[2:4, 2:4, 2] = 1, 7
    header = {"space directions": 4 * np.eye(3), "space dimension": 3, "space units": ["mm"] * 3}
    nrrd.write(str(myoscale.folder / "organ.nrrd"), labels, header)
    organ = {"anatomy": "organ.nrrd", "labels": {1: "heart", 7: "blood"}}
    study = STUDY | {"objects": [organ], "absorbing_cells": 8}
    found = myoscale.run(study).summary["frequencies"][0]["materials"]
    assert {name: entry["cells"] for name, entry in found.items()} == {"heart": 544, "blood": 32}
    assert found["blood"]["mass_kg"] == pytest.approx(4 * 0.004**3 * 1050)
    organ["labels"][3] = "fat"
    warnings = myoscale("check", myoscale.write(STUDY | {"objects": [organ]})).stderr
    assert "labels.3 is the label of no cell" in warnings
    assert "reaches into the absorbing layer along x" in warnings
    organ["labels"] = {1: "heart"}
    assert "no material for the anatomy's label 7" in myoscale.refusal(STUDY | {"objects": [organ]})
