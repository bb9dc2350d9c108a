"""Tissue of dyad cells, through the command."""

import numpy as np
import pytest

SLAB = """
kind: tissue
duration: 8 ms
cell: {dyads: [20, 6, 6], start: standard}
tissue: {nodes: [3, 3, 1]}
stimuli: [{nodes: {x: 0}, start: 1 ms}]
probes: {first: {node: [0, 0]}, last: {node: [2, 2]}}
record: {every: 0.25 ms}
"""
FULL_CELL = "kind: cell\nduration: 5 ms\ncell: {start: standard}\nstimuli: [{}]\n"


def outcome(results):
    """All that must not depend on the machine."""
    traces = {path.name: path.read_bytes() for path in (results.folder / "traces").iterdir()}
    return results.summary["state_hash"], results.summary["probes"], traces


def cable(axis=0, **keys):
    nodes = [1, 1, 1]
    nodes[axis] = 32
    return {
        "kind": "tissue",
        "duration": "30 ms",
        "cell": {"dyads": [1, 1, 1]},
        "tissue": {"nodes": nodes},
        "stimuli": [{"nodes": {"xyz"[axis]: 0}}],
        "probes": {f"at{i}": {"node": [i * (n > 1) for n in nodes]} for i in (8, 24)},
    } | keys


@pytest.mark.parametrize("study", [SLAB, FULL_CELL], ids=["slab", "cell"])
def test_one_two_and_three_threads_give_the_same_hash_and_traces(myoscale, study):
    runs = [myoscale.run(study, "--threads", threads) for threads in (1, 2, 3)]
    assert [run.summary["threads"] for run in runs] == [1, 2, 3]
    assert outcome(runs[0]) == outcome(runs[1]) == outcome(runs[2])


def test_the_resolved_study_gives_the_same_result(myoscale):
    first = myoscale.run(SLAB, "--set", "seed=7", "--set", "stimuli.0.period=3.01 ms")
    assert outcome(myoscale.run(first.folder / "study.yaml")) == outcome(first)


def test_the_seed_changes_the_result_and_recording_does_not(myoscale):
    def state_hash(*flags):
        return myoscale.run(SLAB, *flags).summary["state_hash"]

    usual = state_hash()
    assert state_hash("--set", "seed=2") != usual
    assert state_hash("--set", "probes={}", "--set", "record={fields_every: 0.35 ms}") == usual


@pytest.mark.parametrize("axis", range(3))
def test_the_velocity_is_that_between_two_probes(myoscale, axis):
    summary = myoscale.run(cable(axis)).summary
    near, far = (probe["activation_ms"] for probe in summary["probes"].values())
    assert summary["nodes"] == summary["nodes_activated"] == 32
    # The two means cover almost the same nodes of a steady wave.
    expected = pytest.approx(100 * 16 * 0.5 / (far - near), rel=0.005)
    assert summary["conduction_velocity_cm_per_s"] == expected


def test_tissue_stimulated_everywhere_has_no_velocity(myoscale):
    summary = myoscale.run(cable(stimuli=[{}], duration="5 ms")).summary
    assert summary["nodes_activated"] == 32
    assert summary["conduction_velocity_cm_per_s"] is None


@pytest.mark.unsanitized
def test_a_far_probe_has_whole_beats_though_they_span_the_next_stimulus(myoscale):
    study = cable(duration="1000 ms", record={"every": "0.05 ms"}, probes={"end": {"node": [39]}})
    study["tissue"] = {"nodes": [40], "diffusion": "0.06 mm^2/ms"}
    study["stimuli"] = [{"nodes": {"x": [0, 2]}, "period": "330 ms", "count": 2}]
    results = myoscale.run(study)
    trace = results.trace("end")
    beats = results.summary["probes"]["end"]["beats"]
    assert [beat["stimulated"] for beat in beats] == [False, False]
    for beat in beats:
        since = trace["t_ms"] >= beat["start_ms"]
        t, v = trace["t_ms"][since][:6600], trace["V_mV"][since][:6600]
        assert (beat["V_rest_mV"], beat["V_peak_mV"]) == (v[0], v.max())
        assert v[0] < -85
        up = t[np.argmax(v >= (v[0] + v.max()) / 2)]
        down = t[np.argmax((t > t[v.argmax()]) & (v < v[0] + 0.1 * (v.max() - v[0])))]
        # The summary interpolates within the step.
        assert beat["start_ms"] + beat["t_up_ms"] == pytest.approx(up, abs=0.05)
        assert beat["APD90_ms"] == pytest.approx(down - up, abs=0.05)
    assert beats[0]["start_ms"] + beats[0]["APD90_ms"] > 330
