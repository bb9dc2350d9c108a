"""Devices give the processor's results to the last bit, however the work is shared."""

import os
import random
import shutil
import subprocess

import pytest
from conftest import DEVICE
from rank_studies import CORNER, LUO_RUDY, STUDIES, differences, random_study, study_of

SHARED = f"cpu=2+{DEVICE}+{DEVICE}=0.5"


def assert_same_on(myoscale, study, *devices, **options):
    here = myoscale.run(study)
    for device in devices:
        there = myoscale.run(study, "--device", device, **options)
        assert differences(there.folder, here.folder) == [], device
    return there.summary


def sanitized_if_mixed(name):
    """Mixed tissue reaches the host's code for both kinds of cell."""
    return pytest.param(name, marks=[] if name == "mixed tissue" else pytest.mark.unsanitized)


@pytest.mark.parametrize("name", [sanitized_if_mixed(name) for name in STUDIES])
def test_every_result_is_that_of_the_processor(myoscale, name):
    assert_same_on(myoscale, study_of(myoscale, name), DEVICE, f"cpu+{DEVICE}", SHARED)


@pytest.mark.parametrize(("factor", "share"), [(0.1, 20 / 220), (1, 0.5), (3, 0.75), (1000, 1)])
def test_dyad_cells_are_dealt_by_the_factor_and_keep_their_hash(myoscale, factor, share):
    study = study_of(myoscale, "dyad tissue", duration="4 ms")
    summary = assert_same_on(myoscale, study, f"cpu+{DEVICE}={factor}")
    host, device = summary["devices"]
    assert summary["device"] == f"cpu+{device['device']}"
    assert (host["dyad_cell_share"], device["dyad_cell_share"]) == pytest.approx((1 - share, share))
    assert (device["node_share"], summary["deals"]) == (None, 1)
    assert 0 < device["reaction_seconds"] < device["busy_seconds"]
    assert device["transfer_seconds"] > 0


GRADIENT = {"gradient": "x", "from": 0.5, "to": 1.5}
MAPS = [{"dyads": {"x": [1, 2]}, "ltype": 0, "ryrs": 255}, {"dyads": {"z": 1}, "ltype": 40}]


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    ("dyads", "precision", "keys"),
    [
        ([1, 1, 1], "mixed", {}),
        ([37, 5, 3], "mixed", {"maps": MAPS, "scale": {"ICaL": GRADIENT}}),
        ([13, 12, 14], "mixed", {}),
        ([2, 150, 3], "double", {"set": {"iso": False}}),
    ],
)
def test_cells_of_any_shape_beat_as_on_the_processor(myoscale, dyads, precision, keys):
    study = {
        "kind": "tissue",
        "duration": "25 ms",
        "precision": precision,
        "cell": {"dyads": dyads, "start": "standard"} | keys,
        "tissue": {"nodes": [3]},
        "stimuli": [{"start": "1 ms"}],
        "probes": {"last": {"node": [2], "dyads_every": "10 ms"}},
    }
    assert assert_same_on(myoscale, study, DEVICE)["nodes_activated"] == 3


def built_in_models(myoscale):
    lines = myoscale("models").stdout.splitlines()
    return [line.split()[0] for line in lines if line.split() and line.split()[0] != "dyad"]


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    "index", [0, *(pytest.param(i, marks=pytest.mark.slow) for i in range(1, 5))]
)
def test_each_built_in_model_in_each_precision(myoscale, index):
    """The last pulse goes beyond the fitted voltages."""
    stimuli = [{"start": "1 ms"}, {"start": "20 ms", "voltage": "200 mV"}]
    study = {"kind": "cell", "duration": "22 ms", "stimuli": stimuli}
    study["cell"] = {"model": built_in_models(myoscale)[index]}
    for keys in ({}, {"precision": "double"}, {"adaptive": True}):
        assert_same_on(myoscale, study | keys, DEVICE)


@pytest.mark.slow
def test_every_public_model_file(myoscale, shared):
    paths = sorted(shared.glob("data/**/*.cellml")) + sorted(shared.glob("data/**/*.mmt"))
    assert len(paths) > 20
    for path in paths:
        study = {"kind": "cell", "duration": "10 ms", "cell": {"model": str(path)}}
        assert_same_on(myoscale, study | {"stimuli": [{"start": "1 ms"}]}, DEVICE)


@pytest.mark.parametrize(
    "seed", [100, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(101, 130))]
)
def test_a_random_study_on_random_workers_and_ranks(myoscale, seed):
    draw = random.Random(seed)
    study = random_study(draw)
    workers = ["cpu"] * draw.randint(0, 1) + [DEVICE] * draw.randint(1, 3)
    devices = "+".join(f"{worker}={draw.uniform(0.1, 1):.2f}" for worker in workers)
    assert_same_on(myoscale, study, devices, ranks=draw.randint(1, 3))


@pytest.mark.unsanitized
@pytest.mark.parametrize(("name", "device"), [("ventricles", DEVICE), ("dyad tissue", SHARED)])
def test_each_rank_has_its_devices(myoscale, name, device):
    assert_same_on(myoscale, study_of(myoscale, name, duration="6 ms"), device, ranks=2)


@pytest.mark.parametrize("name", ["mixed tissue", "ventricles"])
def test_a_checkpoint_moves_between_the_processor_and_devices(myoscale, name):
    study = study_of(myoscale, name, duration="8 ms")
    study["record"] |= {"movie_every": "1 ms"}
    whole = myoscale.run(study)
    parts = myoscale.run(study | {"duration": "2.1 ms"}, "--device", DEVICE)
    for duration, device in (("4.3 ms", "cpu"), ("6.1 ms", SHARED), ("8 ms", DEVICE)):
        myoscale("resume", parts.folder, "--set", f"duration={duration}", "--device", device)
    assert differences(parts.folder, whole.folder) == []
    assert_same_on(myoscale, study | {"start_from": str(parts.folder)}, SHARED)


@pytest.mark.parametrize("name", ["dyad tissue", "spiral", "mixed tissue"])
def test_a_divergence_is_named_as_on_the_processor(myoscale, name):
    study = study_of(myoscale, name)
    burst = {"nodes": {"x": [3, 4], "y": [2, 3]}, "start": "1.5 ms", "strength": "1e300 A/F"}
    study["stimuli"] = [CORNER, burst]
    here = myoscale.run(study, status=1)
    assert here.summary["status"] == "diverged"
    for device in (DEVICE, SHARED):
        there = myoscale.run(study, "--device", device, status=1)
        for key in ("error", "steps", "state_hash", "probes", "nodes_activated"):
            assert there.summary[key] == here.summary[key]


@pytest.mark.parametrize(
    ("device", "cause"),
    [
        ("opencl:99", "there is no device opencl:99"),
        ("cpu+cuda:99", "cuda"),
        ("cpu+tpu", "is unknown"),
        ("cpu+", "is unknown"),
        pytest.param("cpu" + "+opencl" * 17, "at most 17", id="too many"),
        ("cpu+opencl=0", "speed"),
        ("cpu+opencl=fast", "speed"),
    ],
)
def test_a_device_that_is_absent_or_misnamed_is_refused(myoscale, device, cause):
    assert cause in myoscale.refusal({"kind": "cell", "duration": "1 ms"}, "--device", device)


def test_a_device_without_double_precision_is_refused(myoscale):
    mock = os.environ | {"LD_LIBRARY_PATH": str(myoscale.command.parent / "mock")}
    assert "unusable, as it lacks double precision" in myoscale("info", env=mock).stdout
    refusal = myoscale.refusal({"kind": "cell", "duration": "1 ms"}, "--device", "opencl", env=mock)
    assert "lacks double precision" in refusal


ONE_GIGABYTE = {"POCL_MEMORY_LIMIT": "1"}


def test_tissue_that_the_device_cannot_hold_is_refused(myoscale):
    study = {"kind": "tissue", "duration": "1 ms", "tissue": {"nodes": [200, 200, 200]}}
    refusal = myoscale.refusal(study, "--device", DEVICE)
    assert "the tissue needs" in refusal
    assert f"--device cpu+{DEVICE}" in refusal


@pytest.mark.slow
@pytest.mark.skipif(DEVICE != "opencl", reason="it limits PoCL's memory")
def test_the_processor_takes_what_a_device_has_no_room_for(myoscale):
    """The device's 1 GB also comes in buffers of a quarter of that."""
    study = {"kind": "tissue", "duration": "0.1 ms", "tissue": {"nodes": [60, 60]}}
    study |= {"checkpoint": False, "stimuli": [CORNER]}
    summary = assert_same_on(myoscale, study, "cpu+opencl=1000", env=os.environ | ONE_GIGABYTE)
    assert 0.6 < summary["devices"][1]["dyad_cell_share"] < 0.8


SMALL = {"kind": "tissue", "duration": "0.15 ms", "dt": "0.05 ms", "checkpoint": False}
SMALL["stimuli"] = [{"nodes": {"x": 0}, "voltage": "10 mV"}, {"nodes": {"x": 1}}]
ELECTRODE = {"electrodes": {"far": ["-3 mm", "-2 mm", "-1 mm"]}, "every": "0.1 ms"}
OBLIQUE = {"diffusion": {"along": "0.2 mm^2/ms", "across": "0.1 mm^2/ms"}, "fibres": [1, 2, 3]}
SMALL_CASES = {
    "dyads": {"cell": {"dyads": [30, 5, 4], "start": "standard"}, "tissue": {"nodes": [2]}},
    "box": {"cell": LUO_RUDY, "tissue": {"nodes": [7, 6, 5]}, "adaptive": True, "ecg": ELECTRODE},
    "web": {
        "cell": LUO_RUDY,
        "tissue": {"nodes": [7, 6, 5]} | OBLIQUE,
        "regions": [{"nodes": {"x": 1, "y": 1}, "cell": {"model": "dyad", "dyads": [3, 2, 1]}}],
        "ecg": ELECTRODE,
    },
}
SPARKS = {
    "kind": "sparks",
    "duration": "0.5 us",
    "voxel": "15 nm",
    "dt": "0.1 us",
    "gating_every": "0.2 us",
    "voxels": [9, 7, 8],
    "set": {"pad": 0},
    "planes": [{"layer": 4, "ryrs": [[0, 0], [3, 2]]}],
    "trigger": {"ryrs": "all"},
    "source": {"voxel": [8, 6, 7], "current": "0.1 pA"},
}
FIELDS = {"kind": "fdtd", "duration": "2 steps", "spacing": "1 mm", "cells": [2, 1, 13]}
FIELDS |= {"walls": ["conducting", "magnetic", "absorbing"], "absorbing_cells": 4}
FIELDS |= {"frequencies": "30 GHz", "plane_wave": {"towards": "+z", "electric": "x"}}
FIELDS["sources"] = [{"node": [1, 0, 6], "along": "x", "voltage": "1 V"}]
SMALL_STUDIES = {name: SMALL | keys for name, keys in SMALL_CASES.items()} | {
    "chain": {"kind": "markov", "chain": {"family": "ryr-cluster", "channels": 3}, "times": "1 us"},
    "fields": FIELDS,
    "sparks": SPARKS,
    "uniform sparks": SPARKS | {"scheme": "uniform"},
}


@pytest.mark.unsanitized
@pytest.mark.parametrize("name", SMALL_STUDIES)
def test_small_cases_are_clean_under_oclgrind(myoscale, name):
    if not shutil.which("oclgrind"):
        pytest.skip("there is no Oclgrind")
    study = myoscale.write(SMALL_STUDIES[name])
    log, out = myoscale.folder / "oclgrind.log", myoscale.folder / "out"
    checks = ["--data-races", "--uniform-writes", "--check-api", "--log", log, "--num-threads", "1"]
    checks += [
        "--build-options",
        "-cl-opt-disable -Dalways_inline=noinline",
    ]  # it lacks an intrinsic that inlining leaves
    device = "opencl+opencl" if name == "web" else "opencl"
    words = [myoscale.command, "run", study, "--out", out, "--device", device, "--quiet"]
    no_cache = os.environ | {"MYOSCALE_CACHE": str(myoscale.folder / "cache")}
    subprocess.run(["oclgrind", *checks, *words], check=True, env=no_cache)
    assert "Oclgrind" in (out / "report.html").read_text(encoding="utf-8")
    assert log.read_text(encoding="utf-8") == ""
