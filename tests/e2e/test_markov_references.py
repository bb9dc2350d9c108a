"""Public chains and the built-in families against SciPy's results, on the processor and devices."""

import json
import os

import numpy as np
import pytest
from conftest import DEVICE

from chains import cluster, probabilities, study, table

DEVICES = ["cpu", pytest.param(DEVICE, id="device", marks=pytest.mark.unsanitized)]
FILES = {
    "poll2": ["poll2.tra", "poll2_triplets.txt"],
    "badge": ["badge.tra", "badge_qt.mtx"],
    "cluster": [f"cluster{form}.tra" for form in ("", "_rows", "_exact", "_mrmc")]
    + ["cluster_q.mtx"],
    "cluster2": ["cluster2.drn"],
    "selfloops": ["selfloops.tra"],
    "storm_small": ["storm_small.tra"],
}
FAMILIES = {
    "cc_tiny": {"family": "call-centre", "size": "tiny"},
    "dcf_tiny": {"family": "dcf", "size": "tiny"},
    "ryr2_n20": cluster(scheme="two-state", c_inf="0.1 uM", c_star="0.06 uM"),
    "ryr3_n20": cluster(scheme="three-state"),
    "ryr4_n10": cluster(channels=10, c_star="0.05 uM"),
}
LARGE = {name: {"family": "call-centre", "size": name} for name in ("cc1", "cc2")}
LARGE |= {name: {"family": "dcf", "size": name} for name in ("wf1", "wf2")}
LARGE["ryr4_n100"] = cluster(channels=100, c_star="0.005 uM")
VARIABLES = {"c": "calls", "r": "redials", "w": "jobs", "q": "frames", "s": "stage"}
VARIABLES |= {"k": "counter", "b": "busy", "n1": "C1", "n2": "O1", "n3": "O2", "n4": "C2"}


def compare(myoscale, shared, name, chain, device, **keys):
    path = shared / "reference" / "markov" / f"{name}.csv"
    heading = path.read_text(encoding="utf-8").splitlines()[0]
    times = [float(time) for time in heading.split(",t=")[1:]]
    results = myoscale.run(study(chain, times=times, **keys), "--device", device)
    assert results.summary["device"].startswith(device)
    distance = abs(probabilities(results) - table(path)).sum(axis=1).max()
    print(f"{name}: {distance:.1e}")
    assert distance < 1e-10


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(("name", "file"), [(n, f) for n, files in FILES.items() for f in files])
def test_public_files(myoscale, shared, name, file, device):
    start = {"initial": 263} if file.startswith("cluster_") else {}
    chain = {"file": str(shared / "data" / "markov" / file)}
    compare(myoscale, shared, name, chain, device, **start)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", FAMILIES)
def test_small_families(myoscale, shared, name, device):
    compare(myoscale, shared, name, FAMILIES[name], device, first_passage=[], record={"points": 0})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "device"), [*((name, "cpu") for name in LARGE), ("cc1", DEVICE), ("wf1", DEVICE)]
)
def test_large_families(myoscale, shared, name, device):
    path = shared / "reference" / "markov" / "large.json"
    reference = json.loads(path.read_text(encoding="utf-8"))[name]
    for start, initial in (("start_state0", 0), ("start_uniform", "uniform")):
        if start not in reference:
            continue
        keys = {"times": [each["t"] for each in reference[start]], "initial": initial}
        keys |= {"first_passage": [], "record": {"points": 0}, "tolerance": 1e-12}
        results = myoscale.run(study(LARGE[name], **keys), "--device", device)
        summary = results.summary
        for key in ("states", "nonzeros", "max_exit_rate"):
            assert summary[key] == pytest.approx(reference[key], rel=1e-12)
        for i, (p, known) in enumerate(zip(probabilities(results), reference[start], strict=True)):
            found = [p[0], np.linalg.norm(p), *(p[int(state)] for state in known["largest"])]
            expected = [known["p_state0"], known["norm2"], *known["largest"].values()]
            for letter, mean in known["mean"].items():
                variable = VARIABLES.get(letter, letter)
                ours = summary["means"][variable][i]
                found += [ours, summary["variances"][variable][i] + ours**2]
                expected += [mean, known["second_moment"][letter]]
            assert found == pytest.approx(expected, rel=1e-9, abs=1e-9)


def same_as_the_processor(myoscale, device, **options):
    chain = cluster(channels=9, c_inf=[{"from": f"{i} ms", "c": f"0.{i + 4} uM"} for i in range(4)])
    for method in ({}, {"method": "rk4", "step": "20 us"}):
        keys = study(chain, times=["1.5 ms", "4 ms"], **method)
        here, there = myoscale.run(keys), myoscale.run(keys, "--device", device, **options)
        for name in ("probabilities.csv", "curves.csv"):
            assert abs(table(here.folder / name) - table(there.folder / name)).max() < 1e-12


@pytest.mark.unsanitized
def test_a_device_has_the_steps_curves_and_passages_of_the_processor(myoscale):
    same_as_the_processor(myoscale, DEVICE)


@pytest.mark.unsanitized
def test_the_host_side_of_cuda_against_a_mock_driver(myoscale):
    mock = os.environ | {"LD_LIBRARY_PATH": str(myoscale.command.parent / "mock")}
    if "cuda:0: a mock" not in myoscale("info", env=mock).stdout:
        pytest.skip("there is no NVRTC")
    same_as_the_processor(myoscale, "cuda", env=mock)
    refusal = myoscale.refusal(study(LARGE["ryr4_n100"], times="1 ms"), "--device", "gpu", env=mock)
    assert "the chain needs" in refusal
    for call in ("cuMemAlloc_v2", "cuModuleLoadData", "cuLaunchKernel", "cuStreamSynchronize"):
        failing = mock | {"MOCK_CUDA_FAIL": call}
        results = myoscale.run(study(cluster()), "--device", "cuda", env=failing, status=None)
        assert results.process.returncode in (1, 2)
        assert f"{call} failed" in results.process.stderr


@pytest.mark.unsanitized
def test_a_device_that_is_absent_or_of_no_use_is_refused(myoscale):
    assert "cuda" in myoscale.refusal(study(cluster()), "--device", "cuda:99").lower()
    assert "cannot be shared" in myoscale.refusal(study(cluster()), "--device", f"cpu+{DEVICE}")
