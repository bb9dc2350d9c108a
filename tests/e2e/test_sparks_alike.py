"""Sparks give the same results on any threads, ranks and devices, and through a checkpoint."""

import random
import signal
import subprocess
import time

import h5py
import pytest
from conftest import DEVICE, Results
from rank_studies import differences
from sealing import reseal

STEPS = 150
DT_MS = {30: 4e-4, 15: 1e-4, 10: 5e-5}


def after(steps, voxel=30):
    return f"{steps * DT_MS[voxel]:.6g} ms"


def restless(voxel):
    """RyRs that switch every thirty steps or so, and records at intervals that share no factor."""
    rate = f"{0.03 / DT_MS[voxel]:g} 1/ms"
    return {
        "kind": "sparks",
        "voxel": f"{voxel} nm",
        "dt": after(1, voxel),
        "duration": after(STEPS, voxel),
        "gating_every": after(11, voxel),
        "set": {"pad": 1, "alpha_0": rate, "alpha_max": "1e6 1/ms", "beta": rate, "rho_r": rate},
        "record": {"every": after(25, voxel), "fields_every": after(63, voxel)},
        "scan": {"every": after(17, voxel), "photons": 50},
    }


def two_planes(scheme="fast", preset="spark", voxel=30, **changes):
    return (
        restless(voxel)
        | {
            "scheme": scheme,
            "preset": preset,
            "voxels": [21, 22, 27],
            "planes": [
                {"layer": 6, "ryrs": {"x": [1, 4], "y": [2, 4]}},
                {"layer": 19, "ryrs": [[0, 0], [6, 5], [6, 6]]},
            ],
            "trigger": {"ryrs": "all"},
            "source": {"voxel": [20, 3, 12], "current": "0.02 pA"},
            "probes": {"cleft": {"voxel": [3, 6, 5]}, "between": {"voxel": [19, 4, 13]}},
        }
        | changes
    )


CASES = [
    ("fast", "spark", 10),
    ("uniform", "chai", 30),
    *(
        pytest.param(*case, marks=pytest.mark.slow)
        for case in [
            ("fast", "spark", 30),
            ("fast", "chai", 30),
            ("fast", "chai", 10),
            ("uniform", "spark", 10),
            ("uniform", "spark", 30),
            ("uniform", "chai", 10),
        ]
    ),
]
each_case = pytest.mark.parametrize(("scheme", "preset", "voxel"), CASES)


def assert_same(myoscale, study, expected, *flags, **options):
    found = myoscale.run(study, *flags, **options)
    assert differences(found.folder, expected.folder) in ([], ["isa"]), (flags, options)
    return found.summary


@each_case
def test_threads_instruction_sets_and_ranks_change_no_result(myoscale, scheme, preset, voxel):
    study = two_planes(scheme, preset, voxel)
    alone = myoscale.run(study, "--threads", 1)
    assert alone.summary["openings"] > alone.summary["ryrs"]
    assert alone.summary["spark_count"] > 0
    assert alone.summary["calcium_drift"] < 1e-12
    threads = assert_same(myoscale, study, alone, "--threads", 3, "--isa", "generic")["threads"]
    assert threads > 1 or scheme == "fast"
    for ranks in (2, 3):
        assert_same(myoscale, study, alone, "--threads", 1, ranks=ranks)


@each_case
def test_a_run_resumes_at_any_step_on_other_ranks(myoscale, scheme, preset, voxel):
    study = two_planes(scheme, preset, voxel)
    parts = myoscale.run(study | {"duration": after(37, voxel)}, ranks=2)
    for steps, ranks in ((101, 1), (STEPS, 3)):
        myoscale("resume", parts.folder, "--set", f"duration={after(steps, voxel)}", ranks=ranks)
    assert differences(parts.folder, myoscale.run(study).folder) == []


@pytest.mark.unsanitized
@each_case
def test_a_device_gives_the_results_of_the_processor(myoscale, scheme, preset, voxel):
    study = two_planes(scheme, preset, voxel)
    here = myoscale.run(study)
    assert_same(myoscale, study, here, "--device", DEVICE)
    parts = myoscale.run(study | {"duration": after(37, voxel)})
    for steps, ranks in ((101, 1), (STEPS, 2)):
        longer = f"duration={after(steps, voxel)}"
        myoscale("resume", parts.folder, "--set", longer, "--device", DEVICE, ranks=ranks)
    assert differences(parts.folder, here.folder) == []


@pytest.mark.unsanitized
def test_ranks_with_different_numbers_of_threads_keep_in_step(myoscale):
    """Only the second has cells enough for two threads, which leaves it shallower passes."""
    study = restless(30) | {"scheme": "uniform", "voxels": [200, 16, 5], "planes": []}
    study |= {"duration": after(25), "source": {"voxel": [9, 8, 2], "current": "0.1 pA"}}
    assert_same(myoscale, study, myoscale.run(study), "--threads", 2, ranks=2, timeout=60)


def random_box(draw):
    """A study, and the size of its voxels."""
    voxel = draw.choice(list(DT_MS))
    site = 30 // voxel
    size = [draw.choice([1, 3, 7, 8, 17, 263]), draw.choice([1, 2, 5, 11])]
    planes, layers = [], 0
    for _ in range(draw.randint(0, 2) if min(size) >= site else 0):
        layers += 2 * bool(planes) + draw.randint(0, 1) + site + (site + 1) // 2
        sites = [[draw.randrange(count // site) for count in size] for _ in range(6)]
        planes.append({"layer": layers, "ryrs": sites})
        layers += site
    layers += draw.randint(2, 4)
    study = restless(voxel) | draw.choice([{"scheme": "uniform"}, {"growth": 1}, {"growth": 2}])
    study |= {"preset": draw.choice(["spark", "chai"]), "voxels": [*size, layers], "planes": planes}
    study["source"] = {"voxel": [size[0] - 1, 0, layers - 1], "current": "0.01 pA"}
    study["probes"] = {"any": {"voxel": [draw.randrange(count) for count in study["voxels"]]}}
    study["scan"]["along"] = draw.choice("xz")
    if planes:
        forced = {"force_open": {"ryrs": "all", "duration": after(45, voxel)}}
        study |= draw.choice([forced, {"trigger": {"ryrs": "centre"}}, {}])
    return study, voxel


@pytest.mark.parametrize(
    "seed",
    [
        *(pytest.param(seed, marks=pytest.mark.unsanitized) for seed in range(3)),
        *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(3, 30)),
    ],
)
def test_a_random_box_keeps_its_calcium_and_its_results_on_thin_ranks(myoscale, seed):
    draw = random.Random(seed)
    study, voxel = random_box(draw)
    alone = myoscale.run(study)
    assert alone.summary["calcium_drift"] < 1e-12
    ranks = min(4, alone.summary["cells"][2] - len(study["planes"]))
    parts = myoscale.run(study | {"duration": after(draw.randrange(1, STEPS), voxel)}, ranks=ranks)
    flags = ("--set", f"duration={study['duration']}", "--device", DEVICE if seed % 2 else "cpu")
    myoscale("resume", parts.folder, *flags, ranks=draw.randint(1, ranks))
    assert differences(parts.folder, alone.folder) == []


SMALL = {
    "kind": "sparks",
    "voxels": [7, 6, 8],
    "planes": [{"layer": 4, "ryrs": {"x": [2, 4], "y": [2, 3]}}],
}


def test_more_ranks_than_layers_are_refused(myoscale):
    study = {"kind": "sparks", "duration": "1 ms", "voxels": [3, 3, 1], "planes": []}
    assert "has layers for only 1 rank" in myoscale.refusal(study, ranks=2)


def test_a_divergence_after_the_last_row_is_noticed(myoscale):
    study = SMALL | {"duration": "0.4 ms", "record": {"every": "0.5 ms"}, "checkpoint": False}
    study |= {"set": {"D_c": "0 um^2/s"}, "source": {"voxel": [0, 0, 0], "current": "1 pA"}}
    assert myoscale.run(study, status=1).summary["status"] == "diverged"


def test_a_run_that_fell_quiet_stays_ended(myoscale):
    study = SMALL | {"duration": "5 ms", "until_quiet": True}
    study["force_open"] = {"ryrs": "centre", "duration": "0.1 ms"}
    whole = myoscale.run(study)
    assert (whole.summary["status"], whole.summary["time_ms"]) == ("complete", 1.1)
    parts = myoscale.run(study | {"duration": "0.5005 ms"})
    myoscale("resume", parts.folder, "--set", "duration=5 ms", ranks=2)
    assert differences(parts.folder, whole.folder) == []
    myoscale("resume", parts.folder, "--set", "duration=9 ms")
    assert (parts.summary["status"], parts.summary["time_ms"]) == ("complete", 1.1)
    (parts.folder / "summary.json").unlink()
    myoscale("resume", parts.folder, "--set", "duration=5 ms")
    assert differences(parts.folder, whole.folder) == []


def test_an_interrupted_run_resumes_to_the_same_results(myoscale):
    study = SMALL | {"duration": "10 s", "trigger": {"ryrs": "all"}}
    out = myoscale.folder / "out"
    words = [myoscale.command, "run", myoscale.write(study), "--out", out, "--quiet"]
    with subprocess.Popen(words, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not (out / "ryrs.csv").exists():
            time.sleep(0.005)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 1
    stopped = Results(out, process).summary
    assert stopped["status"] == "interrupted"
    duration = f"{int(stopped['time_ms']) + 1} ms"
    myoscale("resume", out, "--set", f"duration={duration}")
    assert differences(out, myoscale.run(study | {"duration": duration}).folder) == []


def test_a_study_starts_with_the_fields_and_open_ryrs_of_another(myoscale):
    first = myoscale.run(two_planes(voxel=10, duration=after(75, 10)))
    study = two_planes(voxel=10, start_from=str(first.folder))
    del study["trigger"]
    second = myoscale.run(study)
    for probe in ("release", "cleft", "between"):
        before, now = first.trace(probe), second.trace(probe)
        for name in before.keys() - {"t_ms", "current_pA", "charge_fC"}:
            assert now[name][0] == before[name][-1], (probe, name)
    assert second.summary["calcium_drift"] < 1e-12
    assert_same(myoscale, study, second, ranks=2)


def test_a_study_that_starts_from_another_does_not_repeat_its_random_numbers(myoscale):
    study = SMALL | {"duration": "0.01 ms"}
    first = myoscale.run(study)
    second = myoscale.run(study | {"start_from": str(first.folder)})
    budgets = []
    for results in (first, second):
        with h5py.File(results.folder / "checkpoint.h5") as file:
            budgets.append(file["sparks/ryrs"][:, :2])
    assert (abs(budgets[0] - budgets[1]) > 1e-6).all()


@pytest.mark.parametrize(
    "changes",
    [
        {"voxels": [7, 7, 8]},
        {"planes": [{"layer": 4, "ryrs": [[1, 1]]}]},
        {"set": {"pad": 1}},
        {"set": {"pad": 0, "a": "60 nm"}},
    ],
)
def test_a_start_from_another_box_is_refused(myoscale, changes):
    study = SMALL | {"duration": "0.01 ms", "scheme": "uniform", "set": {"pad": 0}}
    study["planes"] = [{"layer": 4, "ryrs": [[2, 2]]}]
    first = myoscale.run(study)
    refusal = myoscale.refusal(study | changes | {"start_from": str(first.folder)})
    assert "has other cells, planes or RyRs" in refusal


@pytest.mark.parametrize(
    ("name", "place", "value"),
    [
        ("has_ended", None, 1),
        ("under_way", None, 0),
        ("units", (0, 1), 0),
        ("units", (0, 3), -1),
        ("b_ATP_uM", (40, 2), float("nan")),
    ],
)
def test_a_checkpoint_that_contradicts_itself_is_refused(myoscale, name, place, value):
    study = SMALL | {"duration": "0.01 ms", "until_quiet": True, "force_open": {"ryrs": "all"}}
    out = myoscale.run(study).folder
    with h5py.File(out / "checkpoint.h5", "r+") as file:
        if place:
            file["sparks"][name][place] = value
        else:
            file["sparks"].attrs.modify(name, value)
    reseal(out / "checkpoint.h5")
    trace = (out / "traces/release.csv").read_bytes()
    ranks = 2 if name == "b_ATP_uM" else 1
    refusal = myoscale("resume", out, "--set", "duration=1 ms", status=2, ranks=ranks).stderr
    assert refusal.count("is damaged") == 1
    assert (out / "traces/release.csv").read_bytes() == trace
