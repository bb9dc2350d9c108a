"""The benchmarks pass their own checks and report in the promised form. No speed is asserted."""

import json

import pytest

KEYS = {"name", "workload", "threads", "rate", "unit", "baseline", "baseline_rate", "ratio"}


def test_a_mistyped_benchmark_is_refused_before_any_is_run(myoscale):
    process = myoscale("bench", "dyad", "dyad-tisue", status=2)
    assert "did you mean dyad-tissue?" in process.stderr
    assert "measuring" not in process.stderr


@pytest.mark.parametrize(
    "name",
    [
        pytest.param("dyad", marks=pytest.mark.unsanitized),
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
