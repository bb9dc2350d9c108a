"""Prepacing, tuned diffusion and fields of ordinary cells, as a study uses them."""

import pytest

STRIP = {
    "kind": "tissue",
    "duration": "70 ms",
    "tissue": {"nodes": [120, 2], "spacing": "0.25 mm", "diffusion": "55 cm/s"},
    "cell": {"model": "ten-tusscher-2006"},
    "prepace": {"period": "600 ms", "beats": 1},
    "stimuli": [{"start": "5 ms", "duration": "2 ms", "nodes": {"x": [0, 4]}}],
}


@pytest.mark.parametrize("adaptive", [False, True])
def test_a_plane_wave_has_the_velocity_that_the_study_asks_for(myoscale, adaptive):
    summary = myoscale.run(STRIP | {"adaptive": adaptive}).summary
    assert summary["conduction_velocity_cm_per_s"] == pytest.approx(55, rel=0.01)


def test_each_region_starts_where_its_own_prepacing_ends(myoscale):
    def paced_alone(period_ms):
        study = {
            "kind": "cell",
            "duration": f"{2 * period_ms} ms",
            "cell": STRIP["cell"],
            "stimuli": [{"period": f"{period_ms} ms"}],
        }
        return myoscale.run(study).trace()

    run = myoscale.run(
        STRIP
        | {
            "duration": "1 ms",
            "stimuli": [],
            "prepace": {"period": "400 ms", "beats": 2},
            "regions": [
                {"nodes": {"x": [60, 119]}, "cell": {}, "prepace": {"period": "500 ms", "beats": 2}}
            ],
            "probes": {"fast": {"node": [10, 0]}, "slow": {"node": [100, 0]}},
        }
    )
    for probe, period_ms in [("fast", 400), ("slow", 500)]:
        alone = paced_alone(period_ms)
        for column in ["V_mV", "Cai_uM"]:
            assert run.trace(probe)[column][0] == alone[column][-1]


def test_a_single_cell_refuses_a_field(myoscale):
    cell = {"model": "luo-rudy-1991", "scale": {"IK": {"gradient": "x", "from": 1, "to": 2}}}
    message = myoscale.refusal({"kind": "cell", "duration": "1 ms", "cell": cell})
    assert "cell.scale.IK is a field, which needs tissue" in message


def test_a_wave_that_peaks_below_0_mV_is_tuned_at_the_level_of_the_study(myoscale):
    study = STRIP | {
        "duration": "100 ms",
        "tissue": {"nodes": [80], "spacing": "0.2 mm", "diffusion": "20 cm/s"},
        "cell": {"model": "luo-rudy-1991", "scale": {"INa": 0.2, "ICaL": 0.1}},
        "record": {"activation_level": "-40 mV"},
        "probes": {"far": {"node": [50]}},
    }
    results = myoscale.run(study)
    assert results.trace("far")["V_mV"].max() < 0
    assert results.summary["conduction_velocity_cm_per_s"] == pytest.approx(20, rel=0.01)
    assert results.summary["warnings"] == []


def test_dyads_that_are_left_out_are_tuned_as_those_of_the_resolved_study(myoscale):
    study = {
        "kind": "tissue",
        "duration": "0.05 ms",
        "tissue": {"nodes": [2], "diffusion": "60 cm/s"},
        "stimuli": [],
        "checkpoint": False,
    }
    first = myoscale.run(study, timeout=60)
    again = myoscale.run(first.folder / "study.yaml")
    assert first.summary["tuned_diffusion"] == again.summary["tuned_diffusion"]
