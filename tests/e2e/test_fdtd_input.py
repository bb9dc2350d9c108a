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


def test_a_label_image_gives_each_label_its_material(myoscale):
    labels = np.zeros((8, 6, 5), np.uint8)
    labels[1:7, 1:5, 1:4], labels[2:4, 2:4, 2] = 1, 7
    header = {"space directions": 4 * np.eye(3), "space dimension": 3, "space units": ["mm"] * 3}
    nrrd.write(str(myoscale.folder / "organ.nrrd"), labels, header)
    organ = {"anatomy": "organ.nrrd", "labels": {1: "heart", 7: "blood"}}
    found = myoscale.run(STUDY | {"objects": [organ]}).summary["frequencies"][0]["materials"]
    assert {name: entry["cells"] for name, entry in found.items()} == {"heart": 544, "blood": 32}
    assert found["blood"]["mass_kg"] == pytest.approx(4 * 0.004**3 * 1050)
    organ["labels"] = {1: "heart"}
    assert "no material for the anatomy's label 7" in myoscale.refusal(STUDY | {"objects": [organ]})
