"""A new study that begins with the state of a checkpoint."""

import copy

import h5py
import numpy as np
import pytest
import pyvista

DYAD = {"model": "dyad", "dyads": [4, 2, 2]}
LEFT = {"nodes": {"x": [0, 3]}}


def cell(model="luo-rudy-1991", **keys):
    model = {"model": model} if isinstance(model, str) else model
    return {"kind": "cell", "duration": "4 ms", "cell": model, "stimuli": [{}]} | keys


def cable(model="luo-rudy-1991", **keys):
    tissue = {
        "kind": "tissue",
        "tissue": {"nodes": [21, 1, 1], "spacing": "0.25 mm"},
        "stimuli": [LEFT],
        "probes": {"near": {"node": [2]}, "far": {"node": [20]}},
    }
    return cell(model) | tissue | keys


def after(results, study, **keys):
    """The study, unstimulated, from the state at the end of a run."""
    return copy.deepcopy(study) | {"start_from": str(results.folder), "stimuli": []} | keys


def refusal(myoscale, study, *flags):
    path, parent = myoscale.write(study), myoscale.folder / "unmade"
    reason = myoscale("run", path, "--out", parent / "out", *flags, status=2).stderr
    assert not parent.exists()
    assert myoscale("check", path, *flags, status=2).stderr == reason
    return reason


def assert_starts_as_it_ended(trace, earlier, rel=1e-12):
    """Currents are left out: they depend on parameters, and a dyad cell has none before a step."""
    for column in trace:
        if column != "t_ms" and not column.endswith("A_per_F"):
            assert trace[column][0] == pytest.approx(earlier[column][-1], rel=rel), column


@pytest.mark.parametrize("stepping", [{}, {"adaptive": True, "diffusion_substeps": 2}])
def test_an_unchanged_study_continues_its_trace(myoscale, stepping):
    regions = [{"nodes": {"x": [8, 12]}, "cell": {"model": "ten-tusscher-2006"}}]
    study = cable(precision="double", regions=regions, **stepping)
    whole = myoscale.run(study | {"duration": "16 ms"})
    rest = myoscale.run(after(myoscale.run(study), study, duration="12 ms"))
    assert rest.summary["state_hash"] == whole.summary["state_hash"]
    for probe in ("near", "far"):
        assert np.array_equal(rest.trace(probe)["V_mV"], whole.trace(probe)["V_mV"][4:])
    arrivals = [run.summary["probes"]["far"]["activation_ms"] for run in (whole, rest)]
    assert arrivals[1] == pytest.approx(arrivals[0] - 4)
    assert rest.summary["probes"]["near"]["beats"] == [], "its upstroke was before t = 0"


def test_the_step_the_precision_and_the_regions_may_change(myoscale):
    study = cable("ten-tusscher-2006", duration="6 ms")
    whole = myoscale.run(study | {"duration": "16 ms"})
    first = myoscale.run(study | {"regions": [LEFT | {"cell": {"scale": {"IKs": 1.01}}}]})
    regions = [
        {"nodes": {"x": [1, 9]}, "cell": {"scale": {"IKr": 0.99}}},
        {"nodes": {"x": 0}, "scar": True},
    ]
    keys = {"precision": "double", "dt": "0.05 ms", "adaptive": True, "regions": regions}
    rest = myoscale.run(after(first, study, duration="10 ms", **keys))
    for probe in ("near", "far"):
        assert_starts_as_it_ended(rest.trace(probe), first.trace(probe), rel=1e-6)
    arrivals = [run.summary["probes"]["far"]["activation_ms"] for run in (whole, rest)]
    assert arrivals[1] == pytest.approx(arrivals[0] - 6, abs=0.3)


def test_a_state_near_0_mV_is_not_taken_for_a_scaled_voltage(myoscale):
    first = myoscale.run(cell(duration="400 ms", record={"every": "0.1 ms"})).trace()
    at_ms = first["t_ms"][np.flatnonzero(first["V_mV"] > 0.5)[-1]]
    saved = myoscale.run(cell(duration=f"{at_ms} ms"))
    rest = myoscale.run(after(saved, cell(), duration="600 ms", stimuli=[{"start": "500 ms"}]))
    assert [beat["start_ms"] for beat in rest.summary["probes"]["cell"]["beats"]] == [500]


@pytest.mark.parametrize("model", [{"model": "ten-tusscher-2006"}, DYAD], ids=["ordinary", "dyad"])
def test_a_single_cell_starts_every_cell_of_its_model(myoscale, model):
    lone = myoscale.run(cell(model, duration="20 ms"))
    regions = [
        LEFT | {"cell": {"scale": {"IKr": 0.5}}},
        {"nodes": {"x": 10}, "cell": {"model": "luo-rudy-1991"}},
    ]
    study = cable(model, regions=regions, duration="1 ms")
    study["probes"]["other"] = {"node": [10]}
    tissue = myoscale.run(after(lone, study))
    for probe in ("near", "far"):
        assert_starts_as_it_ended(tissue.trace(probe), lone.trace(), rel=1e-6)
    assert tissue.trace("other")["V_mV"][0] < -80


def test_dyads_take_a_new_seed_and_a_new_number_of_ryrs(myoscale):
    first = myoscale.run(cell(DYAD, duration="6 ms"))
    runs = [myoscale.run(after(first, cell(DYAD), seed=seed)) for seed in (1, 1, 2)]
    hashes = [run.summary["state_hash"] for run in runs]
    assert hashes[0] == hashes[1] != hashes[2]
    fewer = myoscale.run(after(first, cell(DYAD | {"set": {"ryrs": 50}})))
    assert first.trace()["ryr_open"][-1] > 0.02
    # Each state's count is rounded to a whole channel.
    assert fewer.trace()["ryr_open"][0] == pytest.approx(first.trace()["ryr_open"][-1], abs=1 / 50)


def test_a_cell_larger_than_a_buffer_is_stored_with_x_fastest(myoscale):
    large = cell({"model": "dyad", "dyads": [70, 25, 20], "start": "standard"}, duration="0.3 ms")
    large["stimuli"] = [{"voltage": "10 mV"}]
    whole = myoscale.run(large | {"duration": "0.4 ms"})
    first = myoscale.run(large | {"record": {"dyads_every": "0.3 ms"}})
    with h5py.File(first.folder / "checkpoint.h5") as file:
        stored_mM = file["cells/cell/dyads"][:, 2]
    shown_uM = pyvista.read(first.folder / "dyads" / "cell" / "000001.vti")["Ca_ds_uM"]
    assert np.allclose(1000 * stored_mM, shown_uM, rtol=1e-6, atol=0)
    assert np.ptp(stored_mM) > 0.1 * stored_mM.mean()
    myoscale("resume", first.folder, "--set", "duration=0.4 ms")
    assert first.summary["state_hash"] == whole.summary["state_hash"]


def test_the_refractory_clocks_of_dyads_carry_over_in_ms(myoscale):
    """A quiet start holds every RyR until 45 ms, so 15 ms are left after 30 ms."""
    quiet = cell({"model": "dyad", "dyads": [20, 5, 5]}, stimuli=[], duration="30 ms")
    first = myoscale.run(quiet)
    second = myoscale.run(after(first, quiet, dt="0.025 ms", duration="1 ms"))
    clocks_ms = []
    for run in (first, second):
        with h5py.File(run.folder / "checkpoint.h5") as file:
            kind = file["cells/cell"]
            clocks_ms.append((kind["fired_step"][:] - kind.attrs["step"]) * kind.attrs["dt_ms"])
    assert clocks_ms[1] == pytest.approx(clocks_ms[0] - 1)


MODEL_FILE = """\
[[model]]
{initials}
[engine]
time = 0 [ms] in [ms] bind time
[c]
dot(V) = (-80 - V) * (a + b) in [mV] label membrane_potential
dot(a) = -0.1 * a in [{unit}]
dot(b) = -0.2 * b
"""


def model_file(myoscale, name, order="Vab", unit="mM", text=MODEL_FILE):
    initials = "\n".join(
        f"c.{state} = { {'V': -60, 'a': 0.3, 'b': 0.1}[state] }" for state in order
    )
    path = myoscale.write(text.format(initials=initials, unit=unit), name)
    return cell(str(path), dt="0.1 ms", precision="double", stimuli=[])


def test_states_are_matched_by_name_and_must_keep_their_units(myoscale):
    whole = myoscale.run(model_file(myoscale, "one.mmt") | {"duration": "8 ms"})
    first = myoscale.run(model_file(myoscale, "one.mmt"))
    rest = myoscale.run(after(first, model_file(myoscale, "reordered.mmt", order="bVa")))
    assert rest.trace()["V_mV"] == pytest.approx(whole.trace()["V_mV"][4:], rel=1e-12)
    message = refusal(myoscale, after(first, model_file(myoscale, "other.mmt", unit="uM")))
    assert "different units for the state c.a" in message
    assert "lacks the state" in refusal(myoscale, after(first, cell()))


@pytest.mark.parametrize(
    ("model", "values", "replaced"),
    [
        ({"model": "luo-rudy-1991"}, {"V": "-80 mV", "m": 0.1, "G_si": "0 mS/cm^2"}, ["V", "m"]),
        (DYAD, {"c_jsr_0": "1 mM", "CaMK_0": 0.04}, ["c_jsr_0"]),
    ],
)
def test_initial_values_that_the_state_replaces_get_a_warning(myoscale, model, values, replaced):
    results = myoscale.run(after(myoscale.run(cell(model)), cell(model | {"set": values})))
    warnings = [each for each in results.summary["warnings"] if "start_from replaces" in each]
    assert [each.split("cell.set.")[1].split()[0] for each in warnings] == replaced
    assert all(results.process.stderr.count(each) == 1 for each in warnings)


@pytest.fixture(scope="module")
def saved_cable(module_myoscale):
    regions = [{"nodes": {"x": [5, 6]}, "cell": DYAD}, {"nodes": {"x": 9}, "scar": True}]
    study = cable(regions=regions, duration="1 ms")
    return study, module_myoscale.run(study)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("tissue.nodes=[22, 1, 1]", "grid of 21 x 1 x 1 nodes, and the study's is 22 x 1 x 1"),
        ("tissue.spacing=0.3 mm", "nodes 0.25 mm apart, and the study's are 0.3 mm"),
        (
            "cell.model=ten-tusscher-2006",
            "luo-rudy-1991 at node [0, 0, 0], where the study has ten",
        ),
        ("regions.0.nodes.x=[5, 7]", "luo-rudy-1991 at node [7, 0, 0], where the study has dyad"),
        ("regions.0.nodes.x=[5, 5]", "dyad at node [6, 0, 0], where the study has luo-rudy-1991"),
        (
            "regions.0.cell.dyads=[2, 4, 2]",
            "[4, 2, 2] at node [5, 0, 0], and the study's has [2, 4",
        ),
        ("regions.1.nodes.x=10", "scar or fibrosis at node [9, 0, 0], where the study has muscle"),
        ("prepace={beats: 1}", "prepace cannot stand beside start_from"),
    ],
)
def test_a_state_that_does_not_fit_is_refused(myoscale, saved_cable, change, reason):
    study, saved = saved_cable
    assert reason in refusal(myoscale, after(saved, study), "--set", change)
