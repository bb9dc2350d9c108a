"""The tuned dyad cell, through the command, against the figures of an independent program.

Each tolerance is the reference's own: five standard errors of the comparison, with a floor.
"""

import json

import numpy as np
import pytest

PRECISIONS = ["mixed", pytest.param("double", marks=pytest.mark.slow)]
pytestmark = [pytest.mark.unsanitized, pytest.mark.parametrize("precision", PRECISIONS)]

SMALL_CASES = [
    "line_iso_on",
    "line_iso_off",
    "line_iso_on_beat10",
    "alternans_beat9",
    "alternans_beat10",
    "ead",
]
QUIET_CASES = ["full_quiet_iso_on", "full_quiet_iso_off"]
LONG_CASES = [
    pytest.param(name, marks=pytest.mark.slow) for name in ("full_iso_on", "full_iso_off")
]


def study_of(protocol, precision, seed):
    return {
        "kind": "cell",
        "duration": f"{protocol['t_end']} ms",
        "precision": precision,
        "seed": seed,
        "cell": {
            "dyads": protocol["grid"],
            "start": protocol["start"],
            "set": {"iso": protocol["iso"], "t_ref": f"{protocol['t_ref']} ms"},
            "scale": {"IKr": protocol.get("g_Kr_factor", 1)},
        },
        "stimuli": [
            {
                "start": f"{protocol['first_stimulus']} ms",
                "period": f"{protocol['cycle_length']} ms",
                "count": protocol["stimuli"],
            }
        ],
    }


def ead_figures(trace):
    t, v = trace["t_ms"], trace["V_mV"]
    takeoff = np.argmin(np.where((t >= 300) & (t <= 650), v, np.inf))
    peak = np.argmax(np.where((t >= t[takeoff]) & (t <= 900), v, -np.inf))
    return {"t_takeoff": t[takeoff], "V_takeoff": v[takeoff], "t_peak": t[peak], "V_EAD": v[peak]}


def biomarker(results, number, name):
    """The reference's names have no units, and it counts APD from the stimulus."""
    if name in ("t_takeoff", "V_takeoff", "t_peak", "V_EAD"):
        return ead_figures(results.trace())[name]
    beat = results.summary["probes"]["cell"]["beats"][number - 1]
    (key,) = (key for key in beat if key == name or key.startswith(f"{name}_"))
    return beat[key] + (beat["t_up_ms"] if name.startswith("APD") else 0)


@pytest.mark.parametrize("name", SMALL_CASES + QUIET_CASES + LONG_CASES)
def test_every_biomarker_is_within_its_tolerance(myoscale, shared, precision, name):
    case = json.loads((shared / "reference" / "dyad-cell" / "biomarkers.json").read_text())[name]
    seeds = range(1, case["runs_to_average"] + 1)
    runs = [myoscale.run(study_of(case["protocol"], precision, seed)) for seed in seeds]
    found = {
        figure: np.mean([biomarker(run, case["protocol"]["beat"], figure) for run in runs])
        for figure in case["figures"]
    }
    expected = case["figures"]
    misses = {key: abs(found[key] - expected[key]["mean"]) / expected[key]["tol"] for key in found}
    print(f"{name}, {precision}: at most {max(misses.values()):.2f} of a tolerance")
    assert {key: found[key] for key, miss in misses.items() if not miss <= 1} == {}


@pytest.mark.parametrize("name", ["line_iso_on", pytest.param("ead", marks=pytest.mark.slow)])
def test_and_so_it_is_on_a_device(on_device, shared, precision, name):
    test_every_biomarker_is_within_its_tolerance(on_device, shared, precision, name)


@pytest.mark.also_on_device(slow=True)
def test_a_full_cell_beats_and_then_fires_by_itself(myoscale, precision):
    study = {"kind": "cell", "duration": "700 ms", "stimuli": [{"start": "50 ms"}]}
    results = myoscale.run(study | {"precision": precision})
    paced, triggered = results.summary["probes"]["cell"]["beats"]
    assert paced["APD90_ms"] + paced["t_up_ms"] == pytest.approx(291.443, abs=0.87)
    assert paced["Cai_peak_uM"] == pytest.approx(0.989741, abs=0.003)
    assert paced["Ca_ds_peak_uM"] == pytest.approx(404.219, abs=2.8)

    # The reference's two runs crossed 0 mV at 606 and 617 ms, so allow four times their range.
    trace = results.trace()
    crossing = trace["t_ms"][(trace["t_ms"] > 500) & (trace["V_mV"] > 0)][0]
    print(f"triggered beat, {precision}: {crossing} ms")
    assert not triggered["stimulated"]
    assert crossing == pytest.approx(611, abs=44)


def cable_figures(results):
    """Three activation times, the velocity between the first two, and the summary's velocity."""
    times = [probe["activation_ms"] - 50 for probe in results.summary["probes"].values()]
    return [
        *times,
        100 * 16 / (times[1] - times[0]),
        results.summary["conduction_velocity_cm_per_s"],
    ]


@pytest.mark.parametrize(
    ("settings", "last_stimulated", "activations_ms", "cm_per_s"),
    [
        ({"iso": True}, 0, [12.92, 36.56, 47.40], 67.66),
        ({"iso": False}, 0, [13.78, 38.85, 50.29], 63.83),
        ({"m_shift": "0 mV"}, 2, [17.71, 53.80, 69.96], 44.3),
    ],
)
def test_a_cable_conducts_as_the_reference_does(
    myoscale, precision, settings, last_stimulated, activations_ms, cm_per_s
):
    study = {
        "kind": "tissue",
        "duration": "130 ms",
        "precision": precision,
        "cell": {"dyads": [4, 1, 1], "start": "standard", "set": settings},
        "tissue": {"nodes": [64, 1, 1], "spacing": "0.5 mm", "diffusion": "0.2 mm^2/ms"},
        "stimuli": [{"nodes": {"x": [0, last_stimulated]}, "start": "50 ms"}],
        "probes": {f"at{x}": {"node": [x, 0, 0]} for x in (16, 48, 63)},
    }
    runs = np.array([cable_figures(myoscale.run(study | {"seed": seed})) for seed in range(1, 16)])
    within = (abs(runs - [*activations_ms, cm_per_s, cm_per_s]) <= [0.2, 0.2, 0.2, 0.3, 0.3]).all(
        axis=1
    )
    print(f"cable {settings}, {precision}: {within.sum()} of 15; medians {np.median(runs, axis=0)}")

    # The tolerances hold for a run in which no cell sparks ahead of the wave. In the slowest case
    # 4 runs in 10 have such a spark, so fewer than 4 of 15 would be a chance of 1 in 500.
    assert within.sum() >= 4
