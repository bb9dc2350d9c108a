"""What is measured of ordinary cells: spiral tips, velocities in fibres, and any model's beats."""

import csv

import numpy as np
import pytest

SHORT_BEATS = {
    "model": "luo-rudy-1991",
    "set": {"G_Na": "16 mS/cm^2", "G_K": "0.423 mS/cm^2", "G_si": "0 mS/cm^2"},
}
PLANE_WAVE = {"nodes": {"x": [0, 2]}, "duration": "2 ms", "strength": "40 A/F"}
CROSS_FIELD = {"trigger": {"probe": "centre", "falls_below": "-70 mV"}, "voltage": "0 mV"}
SMALL_SPIRAL = {
    "kind": "tissue",
    "duration": "250 ms",
    "adaptive": True,
    "cell": SHORT_BEATS,
    "tissue": {"nodes": [80, 80], "spacing": "0.25 mm", "diffusion": "0.05 mm^2/ms"},
    "stimuli": [PLANE_WAVE, CROSS_FIELD | {"nodes": {"y": [0, 39]}}],
}

# V follows a sine of 400 ms between -60 and 15 mV, and never rises faster than 0.6 mV/ms.
PACEMAKER = """[[model]]
cell.V = -60
cell.w = 0

[engine]
time = 0 [ms]
    in [ms]
    bind time

[cell]
omega = 0.015707963267949
dot(V) = omega * w
    in [mV]
    label membrane_potential
dot(w) = -omega * (V + 22.5)
"""


# Mitchell and Schaeffer (2003): the voltage has no unit, and runs from 0 to 1.
SCALED = """[[model]]
cell.V = 0
cell.h = 1

[cell]
dot(V) = h * V^2 * (1 - V) / 0.3 - V / 6
dot(h) = if(V < 0.13, (1 - h) / 120, -h / 150)
"""


def tips_of(results):
    with (results.folder / "tips.csv").open(encoding="utf-8", newline="") as file:
        return [{key: float(cell) for key, cell in row.items()} for row in csv.DictReader(file)]


@pytest.mark.parametrize(("half", "chirality"), [([0, 39], -1), ([40, 79], 1)])
def test_a_cross_field_stimulus_makes_one_spiral_that_turns_into_the_recovered_side(
    myoscale, half, chirality
):
    # The front starts up (or down) the recovered left side, and curls to the right.
    study = SMALL_SPIRAL | {"stimuli": [PLANE_WAVE, CROSS_FIELD | {"nodes": {"y": half}}]}
    results = myoscale.run(study)
    summary, tips = results.summary["tips"], tips_of(results)
    assert (summary["at_end"], summary["greatest"], summary["paths"]) == (1, 1, 1)
    assert {(tip["path"], tip["chirality"]) for tip in tips} == {(1, chirality)}
    assert [tip["t_ms"] for tip in tips] == list(np.arange(tips[0]["t_ms"], 251, 2))
    assert summary["longest_life_ms"] == 250 - tips[0]["t_ms"] > 150
    assert summary["mean"] == pytest.approx(len(tips) / 126)


def test_waves_that_collide_and_a_stimulus_at_rest_leave_no_tips(myoscale):
    target = {"sphere": {"centre": ["15 mm", "6 mm", "0 mm"], "radius": "2 mm"}, "voltage": "0 mV"}
    stimuli = [PLANE_WAVE | {"period": "120 ms"}, target | {"period": "120 ms"}]
    results = myoscale.run(SMALL_SPIRAL | {"stimuli": stimuli})
    assert results.summary["tips"]["greatest"] == 0
    assert tips_of(results) == []
    assert not {"myocytes_per_node", "dyads_per_cell"} & results.summary.keys()


def test_one_point_stimulus_gives_the_velocities_of_cables_along_and_across_the_fibres(myoscale):
    def run(nodes, diffusion, place):
        tissue = {"nodes": nodes, "spacing": "0.1 mm", "diffusion": diffusion}
        changes = {"duration": "45 ms", "diffusion_substeps": 8, "tissue": tissue}
        stimuli = [PLANE_WAVE | {"nodes": place}]
        return myoscale.run(SMALL_SPIRAL | changes | {"stimuli": stimuli}).summary

    fibres = {"along": "0.12 mm^2/ms", "across": "0.04 mm^2/ms"}
    sheet = run([200, 120], fibres, {"x": [0, 14], "y": [0, 8]})
    for way, diffusion in fibres.items():
        cable = run([200], diffusion, {"x": [0, 14]})["conduction_velocity_cm_per_s"]
        # Curvature slows a front by about D / radius, which is 2 % halfway across.
        assert 0.95 * cable < sheet[f"velocity_{way}_fibres_cm_per_s"] < 1.005 * cable


def test_a_pacemaker_has_its_cycle_length_in_the_summary_and_the_report(myoscale):
    myoscale.write(PACEMAKER, "sine.mmt")
    study = {"kind": "cell", "duration": "1600 ms", "dt": "0.01 ms", "cell": {"model": "sine.mmt"}}
    results = myoscale.run(study)
    first, *later = results.summary["probes"]["cell"]["beats"]
    assert first["cycle_length_ms"] is None
    # Euler's method lets the amplitude grow by 0.05 % a cycle.
    assert [beat["cycle_length_ms"] for beat in later] == pytest.approx([400] * 3, abs=0.1)
    assert "Cycle length, beat 4" in (results.folder / "report.html").read_text(encoding="utf-8")


def test_a_front_that_stalls_on_a_coarse_grid_has_no_tip(myoscale):
    fibres = {"along": "0.095298 mm^2/ms", "across": "0.012576 mm^2/ms"}
    corner = {"nodes": {axis: [0, 2] for axis in "xyz"}, "duration": "2 ms"}
    study = {
        "kind": "tissue",
        "duration": "50 ms",
        "cell": {"model": "ten-tusscher-2006"},
        "tissue": {"nodes": [41, 15, 7], "spacing": "0.5 mm", "diffusion": fibres},
        "stimuli": [corner | {"strength": "35.714 A/F"}],
    }
    assert myoscale.run(study).summary["tips"]["paths"] == 0


def test_a_scaled_voltage_is_activated_at_its_upstroke_and_not_at_rest(myoscale):
    myoscale.write(SCALED, "scaled.mmt")
    study = {
        "kind": "tissue",
        "duration": "60 ms",
        "dt": "0.01 ms",
        "cell": {"model": "scaled.mmt"},
        "tissue": {"nodes": [100], "spacing": "0.2 mm", "diffusion": "0.1 mm^2/ms"},
        "stimuli": [PLANE_WAVE | {"nodes": {"x": [0, 9]}, "strength": "0.3 A/F"}],
        "probes": {"near": {"node": [40]}, "far": {"node": [60]}},
    }
    summary = myoscale.run(study).summary
    near, far = (summary["probes"][name]["activation_ms"] for name in ("near", "far"))
    beat = summary["probes"]["far"]["beats"][0]
    # Half the peak is within 0.04 of 0.5, and the upstroke rises at 0.3 per ms.
    assert far == pytest.approx(beat["start_ms"] + beat["t_up_ms"], abs=0.2)
    assert summary["conduction_velocity_cm_per_s"] == pytest.approx(400 / (far - near), rel=0.01)


def test_the_movie_of_a_voltage_counted_from_rest_spans_its_beat(myoscale):
    from_rest = SCALED.replace("h * V^2 * (1 - V)", "h * V^2 / 100 * (1 - V / 100)")
    myoscale.write(from_rest.replace("0.13", "13"), "from_rest.mmt")
    study = {
        "kind": "tissue",
        "duration": "20 ms",
        "cell": {"model": "from_rest.mmt"},
        "tissue": {"nodes": [30, 30], "spacing": "0.2 mm", "diffusion": "0.1 mm^2/ms"},
        "stimuli": [PLANE_WAVE | {"nodes": {"x": [0, 9]}}],
    }
    results = myoscale.run(study)
    assert results.summary["nodes_activated"] == 900
    assert ">100<" in (results.folder / "figures" / "movie.svg").read_text(encoding="utf-8")


def test_a_pacemaker_repolarises_within_its_own_range_unless_the_study_says_where(myoscale):
    myoscale.write(PACEMAKER, "sine.mmt")
    study = {"kind": "cell", "duration": "1 s", "dt": "0.01 ms", "cell": {"model": "sine.mmt"}}
    record = myoscale.check(study)["record"]
    # A tenth of the way up from -60 to 15 mV is -52.5 mV.
    assert record["repolarisation_level"] in {"-52 mV", "-53 mV"}
    assert record["activation_level"] == "0 mV"
    record = myoscale.check(study, "--set", "record.repolarisation_level=-40 mV")["record"]
    assert record["repolarisation_level"] == "-40 mV"
