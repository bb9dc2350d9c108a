"""Fields against exact solutions: on the grid where there is one, and else in the continuum."""

import h5py
import numpy as np
import pytest

C0, MU0 = 299792458, 1.25663706212e-6
EPS0, ETA0 = 1 / (MU0 * C0**2), MU0 * C0
CAVITY = {"kind": "fdtd", "spacing": "5 mm", "cells": [20, 16, 12], "walls": "conducting"}
PHANTOM = {"permittivity": 59.89, "conductivity": "1.2298 S/m", "density": "1081 kg/m^3"}


def phasor(results, probe, column):
    return complex(*results.summary["frequencies"][0]["probes"][probe][column])


def energies(results):
    return np.loadtxt(results.folder / "energy.csv", delimiter=",", skiprows=1)[:, 1]


def fields_of(results):
    with h5py.File(results.folder / "checkpoint.h5") as file:
        return np.array([file[f"fdtd/E{axis}_V_per_m"][()] for axis in "xyz"])


@pytest.mark.parametrize(
    ("mode", "factor"),
    [
        ([1, 1, 0], 0.703328014),
        ([1, 1, 1], 0.991758932),
        ([5, 4, 3], -0.037442300),
        pytest.param([1, 0, 1], 0.042897534, marks=pytest.mark.slow),
        pytest.param([0, 1, 1], 0.039013683, marks=pytest.mark.slow),
        pytest.param([2, 1, 0], -0.504956990, marks=pytest.mark.slow),
    ],
)
@pytest.mark.parametrize(("precision", "tolerance"), [("single", 1e-4), ("double", 1e-9)])
@pytest.mark.also_on_device(slow=True)
def test_a_mode_of_the_cavity_keeps_its_shape(myoscale, mode, factor, precision, tolerance):
    study = CAVITY | {"initial": {"mode": mode}, "precision": precision}
    # H starts at 0, so the first step changes the mode only by a known factor.
    wave = np.sin(np.pi / 2 * np.array(mode) / CAVITY["cells"])
    half_turn = np.arcsin(0.99 * np.linalg.norm(wave) / np.sqrt(3))
    start = fields_of(myoscale.run(study | {"duration": "1 step"}))
    start *= np.cos(half_turn) / np.cos(3 * half_turn)
    assert abs(start).max() > 0.5
    found = fields_of(myoscale.run(study | {"duration": "1000 steps"}))
    assert abs(found - factor * start).max() < tolerance


def test_a_pulse_finds_the_resonances_of_the_grid(myoscale):
    study = CAVITY | {"duration": "200 ns", "waveform": {"frequency": "2.5 GHz"}}
    study["sources"] = [{"node": [7, 5, 4], "along": axis, "current": "1 mA"} for axis in "xyz"]
    found = myoscale.run(study | {"probes": {"a": {"node": [13, 9, 7]}}}).summary["resonances_MHz"]
    exact = [2398.260406, 2910.237881, 3119.868358, 3462.727230, 3529.832399]
    assert found[:5] == pytest.approx(exact, rel=1e-4)


@pytest.mark.parametrize(("precision", "tolerance"), [("single", 1e-5), ("double", 1e-13)])
@pytest.mark.parametrize("walls", ["conducting", ["magnetic", "conducting", "magnetic"]])
def test_energy_is_kept_without_loss(myoscale, precision, tolerance, walls):
    study = CAVITY | {"duration": "300 steps", "energy_every": 10, "precision": precision}
    study |= {"spacing": ["5 mm", "4 mm", "7 mm"], "walls": walls, "initial": {"mode": [3, 2, 1]}}
    study["materials"] = {"glass": {"permittivity": 6}}
    study["objects"] = [
        {"material": "glass", "sphere": {"radius": "25 mm"}},
        {"material": "metal", "cylinder": {"radius": "6 mm", "along": "y"}},
    ]
    found = energies(myoscale.run(study))
    assert found[0] > 0
    assert found == pytest.approx(found[0], rel=tolerance, abs=0)


def test_the_energy_of_a_mode_is_that_of_its_field(myoscale):
    results = myoscale.run(CAVITY | {"duration": "256 steps", "initial": {"mode": [1, 1, 0]}})
    assert energies(results) == pytest.approx(EPS0 / 8 * 0.1 * 0.08 * 0.06, rel=1e-5, abs=0)


def half_space(towards="+x", electric="z", mm=2, **changes):
    """The medium begins 40 mm from the wall where the wave enters."""
    axis, depth = "xyz".index(towards[1]), 300
    size, walls = [f"{mm} mm"] * 3, ["conducting" if a == electric else "magnetic" for a in "xyz"]
    size[axis], walls[axis] = f"{depth} mm", "absorbing"
    ends = ["40 mm", "1 m"] if towards[0] == "+" else ["0 mm", f"{depth - 40} mm"]

    def at(distance_mm):
        place = ["0 mm"] * 3
        place[axis] = f"{distance_mm if towards[0] == '+' else depth - distance_mm} mm"
        return {"at": place}

    return {
        "kind": "fdtd",
        "duration": "120 ns",
        "spacing": f"{mm} mm",
        "size": size,
        "walls": walls,
        "frequencies": "900 MHz",
        "materials": {"phantom": PHANTOM},
        "objects": [{"material": "phantom", "box": {towards[1]: ends}}],
        "plane_wave": {"towards": towards, "electric": electric},
        "probes": {"near": at(50), "far": at(70), "outside": at(11 * mm)},
    } | changes


@pytest.mark.parametrize("way", ["+x z", "-x y", "+y x", "-y z", "+z y", "-z x"])
def test_a_wave_in_a_lossy_medium_has_the_wave_number_of_the_grid(myoscale, way):
    towards, electric = way.split()
    results = myoscale.run(half_space(towards, electric))
    near, far = (phasor(results, name, f"E{electric}_V_per_m") for name in ("near", "far"))
    assert 1j * np.log(far / near) / 0.02 == pytest.approx(149.3821 - 29.6708j, abs=0.01)


def test_a_half_space_reflects_and_absorbs_as_in_the_continuum(myoscale):
    results = myoscale.run(half_space(mm=0.5, duration="30 ns", precision="double"))
    assert abs(phasor(results, "outside", "Ez_V_per_m")) == pytest.approx(0.78273, rel=1e-3)
    found = results.summary["frequencies"][0]
    in_first_cell = 2.7911e-5 * np.exp(-2 * 29.3464 * 0.25e-3)
    assert found["peak_SAR"]["W_per_kg"] == pytest.approx(in_first_cell, rel=5e-3)
    assert found["peak_SAR"]["at_mm"][0] == pytest.approx(40.25)
    entering_W = (1 - 0.78273**2) / (2 * ETA0) * 0.5e-3**2
    assert found["absorbed_W"] == pytest.approx(entering_W, rel=5e-3, abs=0)


@pytest.mark.unsanitized
def test_the_averages_over_1_and_10_g_are_those_of_the_exponential(myoscale):
    """The best cube lies around a cell at the surface, so half of it is in the air."""
    results = myoscale.run(half_space(size=["300 mm", "60 mm", "60 mm"], duration="12 ns"))
    found = results.summary["frequencies"][0]
    for name, kg in (("peak_SAR_1g", 1e-3), ("peak_SAR_10g", 1e-2)):
        side = max(np.roots([0.5, 1e-3, 0, -kg / 1081]).real)
        decay = 2 * 29.6708 * (side / 2 + 1e-3)
        surface = found["peak_SAR"]["W_per_kg"] * np.exp(2 * 29.6708e-3)
        assert found[name]["W_per_kg"] == pytest.approx(
            surface * (1 - np.exp(-decay)) / decay, rel=5e-3
        )


@pytest.mark.parametrize("way", ["+x y", "-y x", "-z y"])
def test_a_plane_wave_stays_within_its_region(myoscale, way):
    towards, electric = way.split()
    study = {"kind": "fdtd", "duration": "400 steps", "spacing": ["2 mm", "3 mm", "2.5 mm"]}
    study |= {"cells": [20, 19, 21], "absorbing_cells": 4, "frequencies": "4 GHz"}
    study["plane_wave"] = {"towards": towards, "electric": electric, "amplitude": "3 V/m"}
    outside = {"a": [5, 9, 9], "b": [15, 9, 9], "c": [9, 4, 9], "d": [9, 14, 9], "e": [9, 9, 16]}
    study["probes"] = {name: {"node": at} for name, at in (outside | {"in": [9, 9, 9]}).items()}
    results = myoscale.run(study)
    magnetic = ({*"xyz"} - {electric, towards[1]}).pop()
    assert abs(phasor(results, "in", f"E{electric}_V_per_m")) == pytest.approx(3, rel=1e-3)
    assert abs(phasor(results, "in", f"H{magnetic}_A_per_m")) == pytest.approx(3 / ETA0, rel=1e-3)
    for name in outside:
        assert abs(results.trace(name)[f"E{electric}_V_per_m"]).max() < 1e-5


def test_the_sources_power_is_what_a_closed_box_absorbs(myoscale):
    study = CAVITY | {"duration": "60 ns", "frequencies": ["900 MHz", "600 MHz"], "power": "2 W"}
    study["materials"] = {"phantom": PHANTOM, "damp": {"conductivity": "0.01 S/m"}}
    study["objects"] = [{"material": "damp"}, {"material": "phantom", "sphere": {"radius": "2 cm"}}]
    study["sources"] = [
        {"node": [3, 4, 4], "current": "1 mA", "edges": 3},
        {"node": [15, 8, 6], "along": "x", "voltage": "1 V", "delay": "0.2 ns"},
    ]
    for found in myoscale.run(study).summary["frequencies"]:
        assert sum(source["power_W"] for source in found["sources"]) == pytest.approx(2)
        assert found["absorbed_W"] == pytest.approx(2, rel=1e-3)


def test_a_port_sees_the_resistance_of_a_load_beside_it(myoscale):
    """Two plates join them, and at 20 MHz they are a small fraction of a wave."""
    study = {"kind": "fdtd", "duration": "150 ns", "spacing": "10 mm", "cells": [1, 1, 1]}
    study |= {"walls": ["magnetic", "magnetic", "conducting"], "frequencies": "20 MHz"}
    study["sources"] = [
        {"node": [0, 0, 0], "voltage": "1 V"},
        {"node": [1, 0, 0], "voltage": "0 V", "resistance": "150 Ohm"},
    ]
    port, load = myoscale.run(study).summary["frequencies"][0]["sources"]
    assert complex(*port["impedance_ohm"]) == pytest.approx(150, rel=0.01)
    assert port["reflection_dB"] == pytest.approx(20 * np.log10(0.5), abs=0.01)
    assert load["power_W"] == pytest.approx(-port["power_W"], rel=1e-4)


def test_a_load_alone_drains_a_mode(myoscale):
    study = CAVITY | {"duration": "256 steps", "initial": {"mode": [1, 1, 0]}}
    study["sources"] = [{"node": [10, 8, 6], "voltage": "0 V", "resistance": "1000 Ohm"}]
    first, last = energies(myoscale.run(study))
    assert 0.9 * first < last < 0.999 * first


def test_what_lies_in_an_absorbing_layer_is_not_counted(myoscale):
    study = half_space(size=["100 mm", "2 mm", "2 mm"], duration="12 ns", probes={})
    found = myoscale.run(study).summary["frequencies"][0]
    assert found["materials"]["phantom"]["cells"] == 20
    surface = found["peak_SAR"]["W_per_kg"] * np.exp(2 * 29.6708e-3)
    decay = 2 * 29.6708 * 0.04
    mean = surface * (1 - np.exp(-decay)) / decay
    assert found["mean_SAR_W_per_kg"] == pytest.approx(mean, rel=0.01)
    assert found["absorbed_W"] == pytest.approx(mean * 1081 * 20 * 2e-3**3, rel=0.04, abs=0)


def test_a_pulse_that_passes_between_the_rows_of_energy_is_seen_to_settle(myoscale):
    study = half_space(size=["60 mm", "2 mm", "2 mm"], objects=[], probes={}, frequencies="8 GHz")
    assert myoscale.run(study | {"duration": "200 steps"}).summary["warnings"] == []


def reflection_dB(myoscale, study, reference, axes="z"):
    """Of those components, 8 cells from a current along x, and 8 along each axis."""
    traces = []
    for changes in ({"cells": [40] * 3}, reference):
        c = changes["cells"][0] // 2
        changes |= {"sources": [{"node": [c] * 3, "current": "1 A"}], "checkpoint": False}
        changes["probes"] = {"A": {"node": [c + 8, c, c]}, "B": {"node": [c + 8] * 3}}
        results = myoscale.run({"kind": "fdtd"} | study | changes)
        traces.append([[results.trace(at)[f"E{axis}_V_per_m"] for axis in axes] for at in "AB"])
    error, size = np.linalg.norm([np.subtract(*traces), traces[1]], axis=2).max(axis=2)
    found = 20 * np.log10(error / size)
    print(found)
    return found


@pytest.mark.unsanitized
@pytest.mark.parametrize("precision", ["single", pytest.param("double", marks=pytest.mark.slow)])
def test_the_absorbing_layer_reflects_under_80_db(myoscale, precision):
    study = {"duration": "150 steps", "spacing": "1 mm", "precision": precision}
    study["waveform"] = {"width": f"{10 * 0.99e-3 / C0 / np.sqrt(3)} s"}
    found = reflection_dB(myoscale, study, {"cells": [110] * 3, "walls": "conducting"})
    assert found == pytest.approx([-92.9, -90.2], abs=0.1 if precision == "double" else 1)


@pytest.mark.slow
def test_it_does_so_at_128_mhz_too(myoscale):
    """No conducting box is large enough, so the reference has far and thick layers.

    The field is nearly static, and so has no Ez on the diagonal. Hence all components count.
    """
    study = {"duration": "12 ns", "spacing": "4 mm", "waveform": {"frequency": "128 MHz"}}
    reference = {"cells": [140] * 3, "absorbing_cells": 30}
    assert max(reflection_dB(myoscale, study, reference, "xyz")) < -55


@pytest.mark.parametrize(
    ("frequency", "table"),
    [
        ("128 MHz", [84.26, 0.7661, 73.16, 1.2486, 5.92, 0.0369, 12.37, 0.0697, 63.49, 0.7192]),
        ("900 MHz", [59.89, 1.2299, 61.36, 1.5379, 5.46, 0.0510, 11.33, 0.1092, 55.03, 0.9430]),
    ],
)
def test_tissues_have_the_constants_of_gabriel(myoscale, frequency, table):
    names = ["heart", "blood", "fat", "infiltrated-fat", "muscle"]
    study = half_space(frequencies=frequency, duration="1 step")
    study["objects"] = [{"material": name, "box": {"x": ["40 mm", "1 m"]}} for name in names]
    used = myoscale.run(study).summary["materials"]
    found = [used[name][key] for name in names for key in ("permittivity", "conductivity_S_per_m")]
    assert found == pytest.approx(table, rel=1.5e-3)
