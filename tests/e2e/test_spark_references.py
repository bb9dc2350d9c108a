"""Sparks against the six parts of the reference notes."""

import json
import math

import numpy as np
import pytest
from spark_studies import (
    CLUSTER,
    checkerboard,
    forced,
    one_spark,
    read_reference,
    reference_columns,
)

pytestmark = pytest.mark.unsanitized

SCHEMES = ("uniform", "fast")
SLOW = pytest.mark.slow


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("preset", ["spark", "chai"])
@pytest.mark.parametrize("duration", ["0.25 ms", pytest.param("10 ms", marks=SLOW)])
def test_nothing_moves_at_rest(myoscale, scheme, preset, duration):
    study = forced(scheme=scheme, preset=preset, duration=duration, record={})
    study["force_open"] = {"ryrs": []}
    columns = reference_columns(myoscale.run(study))
    total = {"spark": 1.9482440884e11, "chai": 7.6104476403e10}[preset]
    assert columns["total_uM_nm3"][0] == pytest.approx(total, rel=1e-10)
    assert len(columns.pop("t_ms")) > 1
    for name, values in columns.items():
        assert values == pytest.approx(values[0], rel=1e-12, abs=1e-13), name


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("nm", [30, 10, pytest.param(3, marks=SLOW), pytest.param(1, marks=SLOW)])
def test_slow_reactions_do_not_stall_at_small_steps(myoscale, scheme, nm):
    study = {"kind": "sparks", "scheme": scheme, "duration": "50 ms", "voxel": f"{nm} nm"}
    study |= {"voxels": [1, 1, 1], "planes": [], "set": {"c_start": "5.14 uM"}}
    trace = myoscale.run(study | {"probes": {"one": {"voxel": [0, 0, 0]}}}).trace("one")
    rest = {"c_uM": 0.14, "b_Fluo_uM": 3.0701754386, "b_fixed_uM": 13.2541980313, "s_uM": 1300}
    rises = [trace[name][-1] - value for name, value in rest.items()]
    assert rises == pytest.approx([0.04461, 0.85959, 3.2104, 31.78], rel=1e-3)


def point_source_uM(r, t):
    """With one linear buffer that diffuses as calcium does."""
    sigma, diffusion, kappa, k = 518213.48, 250e3, 2.2718183, 147.33489
    x, y, reach = r / (2 * math.sqrt(diffusion * t)), math.sqrt(k * t), math.sqrt(diffusion / k)
    near = math.exp(-r / reach) * math.erfc(x - y) + math.exp(r / reach) * math.erfc(x + y)
    return sigma / (4 * math.pi * diffusion * r * (1 + kappa)) * (math.erfc(x) + kappa / 2 * near)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.also_on_device(slow=True)
def test_a_point_source_follows_its_formula(myoscale, scheme):
    distances = (50, 80, 100, 150, 200)
    off = dict.fromkeys(("B_CMDN", "B_Fluo", "B_TRPN"), "0 uM")
    study = {"kind": "sparks", "duration": "0.02 ms", "dt": "5e-5 ms", "voxel": "10 nm"}
    study |= {"voxels": [81] * 3, "planes": [], "set": off | {"S": 0, "D_ATP": "250 um^2/s"}}
    study |= {"source": {"voxel": [40] * 3, "current": "1e-4 pA"}, "record": {"every": "0.02 ms"}}
    study["probes"] = {f"r{r}": {"voxel": [40 + r // 10, 40, 40]} for r in distances}
    results = myoscale.run(study | {"scheme": scheme, "checkpoint": False})
    found = [results.trace(f"r{r}")["c_uM"][-1] - 0.14 for r in distances]
    exact = [point_source_uM(r, 0.02) for r in distances]
    assert found[0] == pytest.approx(exact[0], rel=0.04)
    assert found[1:] == pytest.approx(exact[1:], rel=0.02)
    if scheme == "uniform":
        on_their_grid = [1.331757e-3, 4.740584e-4, 2.598534e-4, 6.312100e-5, 1.491476e-5]
        assert found == pytest.approx(on_their_grid, rel=1e-6)


def beside(results, reference):
    """Each column of a reference, with ours at the same times."""
    columns = reference_columns(results)
    rows = np.searchsorted(columns["t_ms"], reference["t_ms"])
    assert results.summary["calcium_drift"] < 1e-12
    assert len(rows) > 1
    return [(name, columns[name][rows], reference[name]) for name in reference.dtype.names]


@pytest.mark.parametrize("preset", ["spark", "chai"])
@pytest.mark.parametrize("ms", [0.5, pytest.param(10, marks=SLOW)])
@pytest.mark.also_on_device(slow=True)
def test_uniform_has_the_digits_of_the_forced_release(myoscale, shared, preset, ms):
    reference = read_reference(shared, f"forced_{preset}.csv")
    results = myoscale.run(forced(scheme="uniform", preset=preset, duration=f"{ms} ms"))
    for name, found, expected in beside(results, reference[reference["t_ms"] <= ms]):
        assert found == pytest.approx(expected, rel=1e-8, abs=1e-10), name


@pytest.mark.also_on_device(slow=True)
def test_fast_is_near_the_limit_of_small_steps(myoscale, shared):
    reference = read_reference(shared, "forced_spark_limit.csv")
    for name, found, expected in beside(myoscale.run(forced()), reference):
        assert found == pytest.approx(expected, abs=0.02 * abs(expected - expected[0]).max()), name


@pytest.mark.parametrize(("scheme", "tolerance"), [("uniform", 1e-8), ("fast", 0.02)])
@pytest.mark.parametrize("nm", [30, 15, 10, *(pytest.param(nm, marks=SLOW) for nm in (6, 5, 3))])
@pytest.mark.also_on_device(slow=True)
def test_one_ryr_on_finer_grids(myoscale, request, shared, scheme, tolerance, nm):
    if nm < 6 and "device" in request.node.name:
        pytest.skip("it would take minutes on a processor's OpenCL")
    reference = read_reference(shared, "refinement.csv")
    (expected,) = reference[reference["h_nm"] == nm]
    study = {"kind": "sparks", "scheme": scheme, "duration": "0.1 ms", "voxel": f"{nm} nm"}
    study |= {"size": ["150 nm", "150 nm", "210 nm"], "set": {"pad": 1}}
    study |= {"planes": [{"z": "120 nm", "ryrs": [[2, 2]]}], "force_open": {"ryrs": "all"}}
    results = myoscale.run(study | {"record": {"every": "0.1 ms"}})
    assert results.summary["steps"] == expected["steps"]
    assert results.summary["calcium_drift"] < 1e-12
    columns = reference_columns(results)
    for name in reference.dtype.names[2:]:
        rest = columns[name][0] if scheme == "fast" else 0
        assert columns[name][-1] - rest == pytest.approx(expected[name] - rest, rel=tolerance), name


def measures_of(summary):
    (spark,) = summary["sparks"]
    return spark | {"jsr_nadir": summary["jsr_nadir"]}


@SLOW
def test_both_schemes_agree_on_a_forced_spark_in_the_large_box(myoscale):
    study = one_spark(duration="6.5 ms", checkpoint=False)
    study["force_open"] = {"ryrs": checkerboard(**CLUSTER), "duration": "5 ms"}
    names = ("amplitude_dff0", "fwhm_um", "charge_fC", "jsr_nadir")
    found = [measures_of(myoscale.run(study | {"scheme": each}).summary) for each in SCHEMES]
    uniform, fast = ([each[name] for name in names] for each in found)
    print(uniform, fast)
    assert uniform == pytest.approx([1.40, 1.15, 9.26, 0.523], rel=0.005)
    assert fast == pytest.approx(uniform, rel=0.02)


@SLOW
def test_the_statistics_of_triggered_sparks(myoscale, shared):
    path = shared / "reference" / "nanoscale" / "spark_statistics.json"
    expected = json.loads(path.read_text(encoding="utf-8"))["measures"]
    study = one_spark(duration="110 ms", until_quiet=True, trigger={"ryrs": [51, 51]})
    sparks, triggers = [], 0
    while len(sparks) < 30:
        triggers += 1
        summary = myoscale.run(study | {"seed": triggers, "checkpoint": False}).summary
        sparks += [measures_of(summary)] if summary["sparks"] else []
        assert len(sparks) > 0.78 * triggers - 3
    assert len(sparks) >= 0.78 * triggers
    assert max(spark["release_duration_ms"] for spark in sparks) < 100
    means = {
        name: np.mean([spark[name] for spark in sparks if spark[name] is not None])
        for name in expected
    }
    print(triggers, means)
    for name, figures in expected.items():
        assert means[name] == pytest.approx(figures["mean"], abs=figures["tolerance_on_mean"]), name


def firing_times_ms(myoscale, along, ms, seed=1, **changes):
    """Of the units in four blocks of 720 x 720 x 1800 nm; the first is triggered."""
    blocks = [{"x": [8 + 24 * i, 14 + 24 * i], "y": [8, 14]} for i in range(4)]
    study = {"kind": "sparks", "duration": f"{ms} ms", "seed": seed, "set": changes}
    study |= {"trigger": {"ryrs": blocks[0]}, "checkpoint": False}
    if along == "x":
        study |= {"voxels": [96, 24, 60], "planes": [{"ryrs": blocks}]}
    else:
        study |= {"voxels": [24, 24, 240], "planes": [{"count": 4, "ryrs": blocks[0]}]}
    sparks = myoscale.run(study).summary["sparks"]
    return {spark["unit"]: spark["fired_ms"] for spark in reversed(sparks)}


OVERLOADED = {"s0": "2000 uM", "K_a": "3 uM"}


@pytest.mark.parametrize("ms", [3, pytest.param(30, marks=SLOW)])
def test_a_healthy_spark_fires_no_neighbour(myoscale, ms):
    assert firing_times_ms(myoscale, "x", ms) == {0: 0}


def test_an_overloaded_cell_carries_a_wave_through_its_plane(myoscale):
    times = firing_times_ms(myoscale, "x", 6, **OVERLOADED)
    assert times[0] < times[1] < times[2] < times[3]


@SLOW
def test_it_jumps_to_the_next_plane_in_most_runs(myoscale):
    times = [firing_times_ms(myoscale, "z", 60, seed, **OVERLOADED) for seed in (1, 2, 3)]
    print(times)
    assert sum(1 in each for each in times) >= 2
