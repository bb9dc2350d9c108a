"""Sheets and slabs of ordinary cells, against a published table and against other ways to run them.

Run with `-s` to see the measured figures.
"""

import os
from pathlib import Path

import numpy as np
import pytest
import yaml

EXAMPLES = Path(__file__).parents[2] / "examples"

# Activation times of P1 to P9 in ms, by spacing in mm, at a step of 0.01 ms: BeatBox's report on
# the benchmark of Niederer et al. (2011).
BEATBOX = {
    0.5: [1.23, 133.63, 47.04, 144.18, 46.49, 135.83, 64.65, 145.75, 69.33],
    0.2: [1.23, 42.73, 35.79, 55.94, 14.13, 44.96, 37.72, 57.15, 25.46],
    0.1: [1.23, 31.55, 33.33, 45.14, 9.99, 33.20, 34.72, 46.18, 21.14],
}

# No side is a multiple of a vector's width, and the wave lies across the threads' parts.
ODD_SHEET = {
    "kind": "tissue",
    "duration": "6 ms",
    "cell": {"model": "luo-rudy-1991"},
    "tissue": {"nodes": [131, 67], "spacing": "0.15 mm", "diffusion": "0.05 mm^2/ms"},
    "stimuli": [{"nodes": {"x": [0, 9], "y": [15, 50]}, "duration": "1 ms"}],
}


def example(name):
    return yaml.safe_load((EXAMPLES / f"{name}.yaml").read_text(encoding="utf-8"))


def niederer(spacing_mm, **keys):
    """The example at another spacing, with BeatBox's nodes and stimulus."""
    x, y, z = (round(length_mm / spacing_mm) for length_mm in (20, 7, 3))
    corners = [[i, j, k] for k in (0, z) for i in (0, x) for j in (0, y)]
    points = [*corners, [x // 2, y // 2, z // 2]]
    study = example("niederer")
    study["duration"] = f"{round(1.06 * max(BEATBOX[spacing_mm]))} ms"
    study["tissue"] |= {"nodes": [x + 1, y + 1, z + 1], "spacing": f"{spacing_mm} mm"}
    last = {0.5: 2, 0.2: 6, 0.1: 14}[spacing_mm]
    study["stimuli"][0]["nodes"] = {axis: [0, last] for axis in "xyz"}
    study["probes"] = {f"P{n}": {"node": node} for n, node in enumerate(points, 1)}
    return study | keys


def activation_times(results):
    return [probe["activation_ms"] for probe in results.summary["probes"].values()]


def assert_within(what, found, expected, fraction):
    errors = np.abs(np.array(found, dtype=float) / np.array(expected, dtype=float) - 1)
    print(f"{what}: at most {100 * errors.max():.2g} %")
    assert errors.max() <= fraction, f"{what}: {found} against {expected}"


# test_examples.py has 0.2 mm.
@pytest.mark.parametrize(
    "spacing_mm",
    [pytest.param(0.5, marks=pytest.mark.unsanitized), pytest.param(0.1, marks=pytest.mark.slow)],
)
def test_the_niederer_slab_is_within_five_percent_of_beatbox(myoscale, spacing_mm):
    found = activation_times(myoscale.run(niederer(spacing_mm)))
    assert_within(f"{spacing_mm} mm, against BeatBox", found, BEATBOX[spacing_mm], 0.05)


@pytest.mark.unsanitized
def test_and_so_it_is_on_a_device(on_device):
    test_the_niederer_slab_is_within_five_percent_of_beatbox(on_device, 0.5)


@pytest.mark.slow
@pytest.mark.parametrize("spacing_mm", [0.5, 0.2])
def test_mixed_precision_activates_the_slab_within_one_percent_of_double(myoscale, spacing_mm):
    mixed, double = (
        activation_times(myoscale.run(niederer(spacing_mm, precision=precision)))
        for precision in ("mixed", "double")
    )
    assert_within(f"{spacing_mm} mm, double against BeatBox", double, BEATBOX[spacing_mm], 0.05)
    assert_within(f"{spacing_mm} mm, mixed against double", mixed, double, 0.01)


@pytest.mark.parametrize(
    "step",
    [{"dt": "0.02 ms"}, {"dt": "0.1 ms", "adaptive": True, "diffusion_substeps": 4}],
    ids=["fixed", "adaptive"],
)
def test_a_sheet_has_one_hash_for_any_threads_instruction_set_or_compiler(myoscale, step):
    study = ODD_SHEET | step
    runs = [myoscale.run(study, "--threads", threads).summary for threads in (1, 2, 3)]
    assert [run["threads"] for run in runs] == [1, 2, 3]
    assert runs[0]["nodes_activated"] > 2 * 10 * 36  # twice the stimulated ones

    for isa in yaml.safe_load(myoscale("info").stdout)["instruction sets"].split(", "):
        runs.append(myoscale.run(study, "--isa", isa).summary)
        assert runs[-1]["isa"] == isa

    runs.append(myoscale.run(study, env=os.environ | {"MYOSCALE_CC": "none"}).summary)
    assert "interpreted" in runs[-1]["found"]
    assert len({run["state_hash"] for run in runs}) == 1


@pytest.mark.parametrize(
    ("model", "twin"),
    [("luo-rudy-1991", "luo_rudy_1991"), ("ten-tusscher-2006", "ten_tusscher_model_2006_epi")],
)
def test_a_cellml_file_conducts_as_its_built_in_twin(myoscale, shared, model, twin):
    study = {
        "kind": "tissue",
        "duration": "20 ms",
        "dt": "0.01 ms",
        "tissue": {"nodes": [33, 9], "spacing": "0.2 mm", "diffusion": "0.1 mm^2/ms"},
        "stimuli": [{"nodes": {"x": [0, 5], "y": [0, 5]}, "duration": "1 ms"}],
        "probes": {f"at{x}": {"node": [x, 8]} for x in (0, 16, 32)},
    }
    built_in, from_file = (
        activation_times(myoscale.run(study | {"cell": {"model": name}}))
        for name in (model, str(shared / "data" / "cellml" / f"{twin}.cellml"))
    )
    # The equations are the same, so only rounding and the last digits of constants may differ.
    assert_within(f"{model}, CellML against built in", from_file, built_in, 0.001)


@pytest.mark.slow
@pytest.mark.parametrize("model", ["ten-tusscher-2006", "ohara-rudy-2011"])
def test_mixed_precision_does_not_drift_from_double_over_a_hundred_beats(myoscale, model):
    study = {"kind": "cell", "duration": "100 s", "cell": {"model": model}}
    study["record"] = {"every": "1 s"}  # at rest, shortly before each stimulus
    runs = [myoscale.run(study | {"precision": precision}) for precision in ("mixed", "double")]
    assert [run.summary["precision"] for run in runs] == ["mixed", "double"]
    mixed, double = (run.trace() for run in runs)
    for run, columns in zip(runs, (mixed, double), strict=True):
        columns["APD90_ms"] = [beat["APD90_ms"] for beat in run.summary["probes"]["cell"]["beats"]]
    assert len(double["APD90_ms"]) == 100

    concentrations = [name for name in double if name.endswith(("_mM", "_uM"))]
    assert {"Cai_uM", "Nai_mM", "Ki_mM"} <= set(concentrations)
    # A hundredth of the 1 % that mixed precision may differ by.
    for name in ["APD90_ms", *concentrations]:
        assert_within(f"{model}, {name}", mixed[name], double[name], 1e-4)
    # These hardly move, so that bound alone would let rounding swallow much of their change.
    for name in ("Nai_mM", "Ki_mM"):
        moved = [columns[name][-1] - columns[name][0] for columns in (mixed, double)]
        assert_within(f"{model}, the change of {moved[1]:.3g} in {name}", *moved, 1e-3)


@pytest.mark.slow
def test_the_adaptive_step_keeps_the_velocity_of_every_paced_beat(myoscale):
    study = example("sato-100") | {"duration": "1500 ms"}
    study["probes"] = {"near": {"node": [30, 30]}, "far": {"node": [90, 90]}}
    fixed_step = {"dt": "0.01 ms", "adaptive": False, "diffusion_substeps": 1}
    runs = [myoscale.run(study | keys).summary for keys in ({}, fixed_step)]
    first = [run["conduction_velocity_cm_per_s"] for run in runs]
    assert_within("the first wave's velocity", *first, 0.02)

    def nodes_per_ms(summary):
        near, far = (
            np.array([beat["start_ms"] + beat["t_up_ms"] for beat in probe["beats"]])
            for probe in summary["probes"].values()
        )
        assert len(near) == len(far) == 10
        return np.hypot(60, 60) / (far - near)

    assert_within("each beat's velocity along the diagonal", *map(nodes_per_ms, runs), 0.02)
