"""The benchmarks pass their own checks and report in the promised form. No speed is asserted."""

import json
import os

import pytest
from conftest import DEVICE

KEYS = {"name", "workload", "threads", "rate", "unit", "baseline", "baseline_rate", "ratio"}


def test_a_mistyped_benchmark_is_refused_before_any_is_run(myoscale):
    process = myoscale("bench", "dyad", "dyad-tisue", status=2)
    assert "did you mean dyad-tissue?" in process.stderr
    assert "measuring" not in process.stderr


@pytest.mark.parametrize(
    "name",
    [
        pytest.param("dyad", marks=pytest.mark.slow),
        pytest.param("dyad-tissue", marks=pytest.mark.slow),
    ],
)
def test_the_first_row_is_against_the_scalar_version(myoscale, name):
    rows = json.loads(myoscale("bench", name, "--threads", 2, "--json").stdout)
    assert rows[0]["baseline"].startswith("scalar double")
    assert rows[0]["threads"] == 2
    for row in rows:
        assert set(row) >= KEYS
        assert (row["name"], row["unit"]) == (name, "dyad-steps/s")
        assert row["ratio"] == pytest.approx(row["rate"] / row["baseline_rate"], rel=1e-4)
        assert sum(row["time_shares"].values()) == pytest.approx(1, rel=1e-4)


@pytest.mark.parametrize(
    ("name", "further"),
    [
        pytest.param("sheet", ["800 x 800", "spiral", "adaptive"], marks=pytest.mark.slow),
        pytest.param("slab", [], marks=pytest.mark.unsanitized),
    ],
)
def test_ordinary_tissue_is_measured_first_on_one_thread_against_plain_code(
    myoscale, name, further
):
    rows = json.loads(myoscale("bench", name, "--json").stdout)
    assert rows[0]["baseline"].startswith("scalar double")
    assert (rows[0]["threads"], rows[0]["unit"]) == (1, "node-steps/s")
    assert "mixed" in rows[0]["workload"]
    assert {"double precision", "the interpreter"} <= {row["baseline"] for row in rows}
    for words in further:
        assert any(words in row["workload"] for row in rows)
    for row in rows:
        assert set(row) >= KEYS
        assert row["name"] == name
        assert row["unit"] == (
            "simulated ms/s" if "adaptive" in row["workload"] else "node-steps/s"
        )
        assert row["ratio"] == pytest.approx(row["rate"] / row["baseline_rate"], rel=1e-4)
        assert list(row["time_shares"]) == ["reaction", "diffusion", "measurement"]
        assert sum(row["time_shares"].values()) == pytest.approx(1, rel=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "baseline"),
    [("heart", "a box of as many nodes"), ("mixed", "its two parts run apart")],
)
def test_anatomy_and_mixed_tissue_are_set_against_plain_tissue(myoscale, name, baseline):
    rows = json.loads(myoscale("bench", name, "--json").stdout)
    assert (rows[0]["baseline"], rows[0]["threads"]) == (baseline, 1)
    for row in rows:
        assert set(row) >= KEYS
        assert row["ratio"] == pytest.approx(row["rate"] / row["baseline_rate"], rel=1e-4)


def test_scaling_needs_ranks_and_the_others_refuse_them(myoscale):
    assert "mpirun -n 2 myoscale bench scaling" in myoscale("bench", "scaling", status=2).stderr
    assert myoscale("bench", "slab", status=2, ranks=2).stderr.count("leave out mpirun") == 1


@pytest.mark.slow
def test_scaling_is_weak_and_strong_for_dyad_tissue_and_the_slab(myoscale):
    rows = json.loads(myoscale("bench", "--json", ranks=2).stdout)
    assert rows.pop(0)["unit"] == "voxel-steps/s"
    assert [(row["workload"].split(":")[0], row["unit"]) for row in rows] == [
        (way, unit) for unit in ("dyad-steps/s", "node-steps/s") for way in ("weak", "strong")
    ]
    assert rows[0]["baseline"] == "2 unconnected copies side by side"


@pytest.mark.slow
def test_sparks_are_set_against_plain_sweeps_the_memory_and_each_other(myoscale):
    rows = json.loads(myoscale("bench", "sparks", "--threads", 2, "--json").stdout)
    assert [row["baseline"].split()[0] for row in rows] == ["ten", "176", "one", "uniform"]
    assert [row["threads"] for row in rows] == [1, 1, 2, 2]


@pytest.mark.slow
def test_fdtd_has_a_large_and_a_small_cube(myoscale):
    rows = json.loads(myoscale("bench", "fdtd", "--threads", 1, "--json").stdout)
    assert [row["workload"].split()[4] for row in rows] == ["300^3", "60^3"]


@pytest.mark.slow
def test_markov_has_four_chains_against_the_method_of_the_paper(myoscale):
    rows = json.loads(myoscale("bench", "markov", "--threads", 1, "--json").stdout)
    names = [row["workload"].split(",")[0] for row in rows]
    assert names == ["cc2", "wf2", "ryr4_n100", "cc2 shuffled"]
    assert all(set(row) >= KEYS for row in rows)


@pytest.mark.slow
def test_gemm_has_two_sizes_on_one_thread_and_on_several(myoscale):
    rows = json.loads(myoscale("bench", "gemm", "--threads", 2, "--json").stdout)
    assert [(row["workload"], row["threads"]) for row in rows] == [
        (f"{size} x {size}", threads) for size in (2048, 512) for threads in (1, 2)
    ]
    for row in rows:
        assert row["unit"] == "Gflop/s"
        assert row["baseline"].startswith(("OpenBLAS", "a plain loop"))


def test_an_openblas_that_is_named_and_missing_is_refused(myoscale):
    named = os.environ | {"MYOSCALE_OPENBLAS": "./absent.so"}
    assert (
        "MYOSCALE_OPENBLAS is ./absent.so" in myoscale("bench", "gemm", status=2, env=named).stderr
    )


@pytest.mark.slow
def test_a_device_is_measured_against_its_memory_and_the_processor(myoscale):
    rows = json.loads(myoscale("bench", "--device", DEVICE, "--json").stdout)
    assert [row["name"] for row in rows[::2]] == ["dyad-tissue", "sheet", "slab", "heart"]
    for limit, processor in zip(rows[::2], rows[1::2], strict=True):
        assert limit["baseline"].startswith("its memory")
        assert processor["baseline"].startswith("the processor")
        assert limit["rate"] == processor["rate"] > 0
    shared = json.loads(myoscale("bench", "heart", "--device", f"cpu+{DEVICE}", "--json").stdout)
    assert "busiest" in shared[0]["workload"]


def test_a_benchmark_that_has_no_form_for_a_device_is_refused(myoscale):
    assert (
        "not measured on a device" in myoscale("bench", "dyad", "--device", DEVICE, status=2).stderr
    )
