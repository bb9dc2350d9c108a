"""CUDA without a GPU: NVRTC compiles the kernels, and the host's side runs against a MOCK driver.
The mock's tissue kernels do nothing, so no result of theirs is looked at."""

import os
import re
import resource

import pytest
from rank_studies import study_of

pytestmark = pytest.mark.unsanitized

SPARKS = {"kind": "sparks", "duration": "0.02 ms", "voxels": [5, 5, 9]}
SPARKS["planes"] = [{"layer": 4, "ryrs": [[2, 2]]}]
FIELDS = {"kind": "fdtd", "duration": "2 steps", "spacing": "1 mm", "cells": [4, 4, 4]}
FIELDS |= {"walls": "conducting", "initial": {"mode": [1, 1, 0]}}


@pytest.fixture
def mock(myoscale):
    """The environment in which the mock is the driver."""
    folders = [
        str(myoscale.command.parent / "mock"),
        *os.environ.get("LD_LIBRARY_PATH", "").split(),
    ]
    found = os.environ | {"LD_LIBRARY_PATH": ":".join(folders)}
    if "cuda:0: a mock" not in myoscale("info", env=found).stdout:
        pytest.skip("there is no NVRTC")
    return found


def silent(myoscale, name, **changes):
    """A study that samples nothing which the mock would have had to compute."""
    study = study_of(myoscale, name, duration="0.2 ms", probes={}, **changes)
    return study | {"stimuli": study["stimuli"][:1]}


@pytest.mark.parametrize("major", [pytest.param(8, marks=pytest.mark.slow), 9])
@pytest.mark.parametrize("precision", ["mixed", pytest.param("double", marks=pytest.mark.slow)])
def test_every_kernel_compiles_and_the_dyads_do_not_spill(myoscale, mock, major, precision):
    log = myoscale.folder / "nvrtc.log"
    mock |= {"MYOSCALE_CUDA_LOG": str(log), "MOCK_CUDA_MAJOR": str(major)}
    mock |= {"MOCK_CUDA_MIB": "64", "MYOSCALE_CACHE": str(myoscale.folder / "cache")}
    for name in ("mixed tissue", "ventricles", "spiral"):
        study = silent(myoscale, name, precision=precision)
        results = myoscale.run(study, "--device", "cuda+cuda", env=mock)
        assert results.summary["device"] == "cuda:0+cuda:0"
    myoscale.run(SPARKS, "--device", "cuda", env=mock)
    myoscale.run(FIELDS | {"precision": precision}, "--device", "cuda", env=mock)
    pattern = rf"'(\w+)' for 'sm_{major}0'.*?(\d+) bytes spill stores.*?Used (\d+) registers"
    kernels = re.findall(pattern, log.read_text(encoding="utf-8"), re.DOTALL)
    print(
        *(f"{name}: {used} registers, {spilled} bytes spilled" for name, spilled, used in kernels),
        sep="\n",
    )
    names = {
        "step_gates",
        "step_dyads",
        "step_ions",
        "sum_dyads",
        "step_cells",
        "diffuse",
        "settle",
    }
    assert {name for name, _, _ in kernels} >= names | {"sum_leads", "gather"}
    for kernel in ("step_layers", "step_faces", "sum_clefts", "step_field", "step_sums"):
        assert {spilled for name, spilled, _ in kernels if name == kernel} == {"0"}
    assert {spilled for name, spilled, _ in kernels if name == "step_dyads"} == {"0"}


@pytest.mark.parametrize(
    ("call", "successes"),
    [
        ("cuMemAlloc_v2", 9),
        ("cuMemAllocHost_v2", 1),
        ("cuModuleGetFunction", 2),
        ("cuLaunchKernel", 1),
        ("cuLaunchKernel", 40),
        ("cuMemcpyDtoHAsync_v2", 3),
        ("cuStreamWaitEvent", 5),
    ],
)
def test_a_failed_call_ends_the_run_with_its_name(myoscale, mock, call, successes):
    mock |= {"MOCK_CUDA_FAIL": call, "MOCK_CUDA_FAIL_AFTER": str(successes)}
    study = silent(myoscale, "mixed tissue")
    results = myoscale.run(study, "--device", "cpu=0.2+cuda", env=mock, status=None)
    assert results.process.returncode in (1, 2)
    assert f"{call} failed" in results.process.stderr
    assert not (results.folder / "checkpoint.h5").exists()


@pytest.mark.parametrize("kind", ["tissue", "sparks"])
def test_a_failure_on_one_rank_ends_all(myoscale, mock, kind):
    mock |= {"MOCK_CUDA_FAIL": "cuLaunchKernel", "MOCK_CUDA_FAIL_AFTER": "25"}
    study = SPARKS if kind == "sparks" else silent(myoscale, "mixed tissue")
    results = myoscale.run(study, "--device", "cuda", env=mock, ranks=2, status=1, timeout=60)
    assert results.process.stderr.count("cuLaunchKernel failed") == 1


def test_a_failure_in_the_last_fetch_is_told_once_and_leaves_a_summary(myoscale, mock):
    """Each of the four steps brings the voltages back, and the fifth copy is of the state."""
    mock |= {"MOCK_CUDA_FAIL": "cuMemcpyDtoHAsync_v2", "MOCK_CUDA_FAIL_AFTER": "4"}
    results = myoscale.run(silent(myoscale, "dyad tissue"), "--device", "cuda", env=mock, status=1)
    assert results.process.stderr.count("cuMemcpyDtoHAsync_v2 failed") == 1
    assert (results.summary["status"], results.summary["steps"]) == ("failed", 4)
    assert not (results.folder / "checkpoint.h5").exists()


def full_cells(count):
    """Each takes 0.4 MB."""
    study = {"kind": "tissue", "duration": "0.1 ms", "cell": {"start": "standard"}}
    return study | {"tissue": {"nodes": [count]}, "probes": {}, "checkpoint": False}


def test_memory_is_not_counted_twice(myoscale, mock):
    mock |= {"MOCK_CUDA_MIB": "64"}
    busy = mock | {"MOCK_CUDA_TAKEN_MIB": "40"}
    myoscale.run(full_cells(100), "--device", "cuda", env=mock)
    assert "the tissue needs" in myoscale.refusal(full_cells(100), "--device", "cuda", env=busy)
    twice = myoscale.refusal(full_cells(200), "--device", "cuda+cuda", env=mock)
    assert "the tissue needs" in twice


def test_a_device_in_the_memory_of_the_host_leaves_room_for_its_state(myoscale, mock):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))

    mock |= {"MOCK_CUDA_MIB": "4096", "MOCK_CUDA_INTEGRATED": "1"}
    refusal = myoscale.refusal(full_cells(1600), "--device", "cuda", env=mock, preexec_fn=limit)
    assert "the tissue needs" in refusal


def test_an_older_driver_or_gpu_gets_the_older_compiler(myoscale, mock):
    """Another library stands for NVRTC 12, so the choice shows as a complaint about it."""
    if "NVRTC 13" not in myoscale("info", env=mock).stdout:
        pytest.skip("there is no NVRTC 13")
    (myoscale.folder / "libnvrtc.so.12").symlink_to(myoscale.command.parent / "mock/libcuda.so.1")
    mock["LD_LIBRARY_PATH"] = f"{myoscale.folder}:{mock['LD_LIBRARY_PATH']}"
    assert "NVRTC 13" in myoscale("info", env=mock).stdout
    for older in ({"MOCK_CUDA_VERSION": "12040"}, {"MOCK_CUDA_MAJOR": "7"}):
        assert "libnvrtc.so.12 is too old" in myoscale("info", env=mock | older).stdout
