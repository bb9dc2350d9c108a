"""Several kinds of cell in one tissue, each at its own step."""

import numpy as np
import pytest
import yaml

DYADS = {"model": "dyad", "dyads": [4, 2, 1], "start": "standard"}


def cable(**changes):
    study = {
        "kind": "tissue",
        "duration": "30 ms",
        "cell": {"model": "luo-rudy-1991"},
        "tissue": {"nodes": [40], "spacing": "0.2 mm", "diffusion": "0.1 mm^2/ms"},
        "regions": [{"nodes": {"x": [15, 24]}, "cell": DYADS}],
        "stimuli": [{"nodes": {"x": [0, 4]}, "start": "1 ms", "duration": "1 ms"}],
        "probes": {"before": {"node": [10]}, "within": {"node": [20]}, "after": {"node": [35]}},
    }
    return study | changes


@pytest.mark.also_on_device
def test_a_wave_crosses_dyad_cells_and_each_probe_has_its_own_columns(myoscale):
    results = myoscale.run(cable())
    times = [probe["activation_ms"] for probe in results.summary["probes"].values()]
    assert times == sorted(times)
    assert results.summary["nodes_activated"] == 40
    assert "Ca_jsr_mM" in results.trace("within")
    assert "Ca_jsr_mM" not in results.trace("after")


def test_each_model_keeps_its_own_step_and_the_resolved_study_says_so(myoscale):
    resolved = myoscale.check(cable())
    assert (resolved["dt"], resolved["regions"][0]["dt"]) == ("0.01 ms", "0.05 ms")
    inside_out = cable(cell=DYADS)
    inside_out["regions"][0]["cell"] = {"model": "luo-rudy-1991"}
    resolved = myoscale.check(inside_out)
    assert (resolved["dt"], resolved["regions"][0]["dt"]) == ("0.05 ms", "0.01 ms")


@pytest.mark.parametrize("steps", [{}, {"dt": "0.025 ms"}, {"adaptive": True}])
@pytest.mark.also_on_device
def test_uncoupled_cells_of_each_kind_are_single_cells(myoscale, steps):
    pulse = {"start": "1 ms", "duration": "0.5 ms"}
    study = cable(stimuli=[pulse], probes={"dyads": {"node": [0]}, "plain": {"node": [3]}}, **steps)
    study["tissue"] = {"nodes": [4], "diffusion": "0 mm^2/ms"}
    study["regions"][0]["nodes"] = {"x": 0}
    mixed = myoscale.run(study)
    alone = {"kind": "cell", "duration": "30 ms", "stimuli": [pulse]}
    for probe, own in (("dyads", {"cell": DYADS}), ("plain", {"cell": study["cell"]} | steps)):
        expected = myoscale.run(alone | own).trace()
        for column, values in mixed.trace(probe).items():
            np.testing.assert_allclose(values, expected[column], rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("dt", ["0.01 ms", "0.02 ms"])
def test_the_steps_of_the_kinds_hardly_show_in_a_wave(myoscale, dt):
    own = myoscale.run(cable(dt=dt)).summary["probes"]["after"]["activation_ms"]
    same = myoscale.run(cable(dt=dt), "--set", f"regions.0.dt={dt}").summary
    assert own == pytest.approx(same["probes"]["after"]["activation_ms"], rel=0.05)


@pytest.mark.parametrize(("dt_ms", "steps"), [(0.02, 49), (0.06, 5), (0.06, 6)])
@pytest.mark.also_on_device
def test_a_pulse_keeps_its_charge_wherever_it_falls_in_a_cells_step(myoscale, dt_ms, steps):
    def voltage(stimuli):
        study = cable(dt=f"{dt_ms} ms", duration=f"{(steps + 1) * dt_ms:.2f} ms", stimuli=stimuli)
        study["tissue"]["diffusion"] = "0 mm^2/ms"
        study["record"] = {"every": study["dt"]}
        return myoscale.run(study).trace("within")["V_mV"][-1]

    pulse = {"start": f"{steps * dt_ms:.2f} ms", "duration": f"{dt_ms} ms", "strength": "10 A/F"}
    assert voltage([pulse]) - voltage([]) == pytest.approx(10 * dt_ms, rel=0.03)


def test_steps_that_the_study_leaves_open_suit_each_kind(myoscale):
    everywhere = [{"cell": {"model": "luo-rudy-1991"}, "dt": "0.0333333 ms"}]
    process = myoscale("check", myoscale.write(cable(cell={}, dt="0.1 ms", regions=everywhere)))
    assert "dyad" not in process.stderr
    inside_out = cable(cell=DYADS, adaptive=True)
    inside_out["regions"][0]["cell"] = {"model": "luo-rudy-1991"}
    assert myoscale.check(inside_out)["dt"] == "0.05 ms"


def test_two_patches_of_dyad_cells_draw_different_numbers(myoscale):
    study = cable(stimuli=[{"start": "1 ms"}], probes={"a": {"node": [0]}, "b": {"node": [1]}})
    study["tissue"] = {"nodes": [2], "diffusion": "0 mm^2/ms"}
    study["regions"] = [{"nodes": {"x": x}, "cell": DYADS} for x in (0, 1)]
    results = myoscale.run(study)
    assert results.trace("a")["Cai_uM"][-1] != results.trace("b")["Cai_uM"][-1]


def test_a_region_takes_what_it_leaves_out_from_the_studys_cell(myoscale):
    cell = {"model": "ten-tusscher-2006", "type": "mid", "scale": {"IKr": 0.5, "IKs": 2}}
    regions = [
        {"nodes": {"x": 3}, "cell": {"scale": {"IKs": 3}}},
        {"nodes": {"x": 4}, "cell": DYADS},
    ]
    first, second = myoscale.check(cable(cell=cell, regions=regions))["regions"]
    assert (first["cell"]["type"], first["cell"]["scale"]) == ("mid", {"IKr": 0.5, "IKs": 3})
    assert second["cell"]["scale"].get("IKr", 1) == 1


def test_the_hash_is_one_for_any_threads_and_for_the_resolved_study(myoscale):
    study = cable(duration="4 ms", probes={})
    study["tissue"]["nodes"] = [40, 100]
    study["regions"] = [
        {"nodes": {"x": [3, 9], "y": [3, 5]}, "cell": DYADS | {"dyads": [20, 5, 5]}},
        {"nodes": {"x": [2, 30], "y": [40, 70]}, "cell": {"scale": {"INa": 0.8}}},
        {"nodes": {"y": [60, 90]}, "fibrosis": {"fraction": 0.2}},
    ]
    runs = [myoscale.run(study, "--threads", threads) for threads in (1, 2, 3)]
    resolved = yaml.safe_load((runs[0].folder / "study.yaml").read_text(encoding="utf-8"))
    runs.append(myoscale.run(resolved))
    assert runs[1].summary["threads"] == 2
    assert len({run.summary["state_hash"] for run in runs}) == 1


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("regions.0={nodes: {x: 3}, cell: {}, dt: 0.03 ms}", "regions.0.dt is 0.03 ms, but for"),
        ("regions.0.dt=1e-6 ms", "neither may be over 1000 times"),
        ("regions.0.cell.model=diad", "the nearest is dyad"),
        ("probes.after.dyads_every=1 ms", "the model at this node is luo-rudy-1991"),
    ],
)
def test_a_mistake_in_a_kind_is_refused_with_its_cause(myoscale, setting, words):
    assert words in myoscale.refusal(cable(), "--set", setting)


def test_a_velocity_is_tuned_with_the_steps_that_the_run_takes(myoscale):
    study = cable(dt="0.1 ms", regions=[{"cell": {}, "dt": "0.01 ms"}])
    study["tissue"] = {"nodes": [100], "spacing": "0.2 mm", "diffusion": "55 cm/s"}
    assert myoscale.run(study).summary["conduction_velocity_cm_per_s"] == pytest.approx(
        55, rel=0.01
    )
