"""The ECG map, against the same electrodes one by one, and its keys and files."""

import json

import numpy as np
import pytest
from test_ecg import CABLE, VENTRICLES, in_mm, read_ecg

PLANE = [in_mm(point) for point in ([-1, -2, 3], [9, -2, 3], [-1, 5, 4])]

# Three blocks of nodes and two lots of electrodes, the last of each ragged. Its 301 samples are
# more than a table holds.
SHEET = CABLE | {
    "duration": "6 ms",
    "dt": "0.02 ms",
    "tissue": CABLE["tissue"] | {"nodes": [61, 37]},
    "stimuli": [{"nodes": {"x": [0, 5], "y": [0, 5]}}],
    "ecg": {"every": "0.02 ms", "map": {"grid": [11, 7], "plane": PLANE}},
}
VEST = VENTRICLES | {"ecg": {"map": {"grid": [12, 7]}}}


def map_bytes(folder):
    return (folder / "ecg_map.csv").read_bytes()


def read_map(results):
    rows = np.loadtxt(results.folder / "ecg_map.csv", delimiter=",", skiprows=1, ndmin=2)
    return rows[:, 0], rows[:, 1:]


@pytest.fixture(scope="module")
def sheet(module_myoscale):
    return module_myoscale.run(SHEET, "--threads", 1)


@pytest.mark.parametrize("study", [SHEET, VEST], ids=["plane", "vest"])
def test_a_map_has_the_potentials_of_its_electrodes_one_by_one(myoscale, study):
    mapped = myoscale.run(study)
    places = mapped.summary["ecg"]["map"]["positions_mm"]
    electrodes = {f"e{i}": in_mm(place) for i, place in enumerate(places)}
    named = myoscale.run(
        study
        | {"ecg": study["ecg"] | {"map": False, "electrodes": electrodes, "leads": "standard"}}
    )
    ecg = read_ecg(named)
    expected = np.array([ecg[f"{name}_mV"] for name in electrodes]).T
    t_ms, found = read_map(mapped)
    assert np.array_equal(t_ms, ecg["t_ms"])
    # Both round in single precision, in sums whose terms mostly cancel; the map has longer chains.
    error = (abs(found - expected).max(axis=0) / abs(expected).max(axis=0)).max()
    print(f"greatest error: {error:.2g} of an electrode's peak")
    assert error < 5e-4
    assert np.array_equal(read_ecg(mapped)["II_mV"], ecg["II_mV"])
    assert mapped.summary["state_hash"] == named.summary["state_hash"]
    assert not (named.folder / "ecg_map.csv").exists()


def test_the_summary_and_the_report_describe_the_map(sheet):
    t_ms, found = read_map(sheet)
    summary = sheet.summary["ecg"]["map"]
    spreads = np.ptp(found, axis=1)
    assert (summary["columns"], summary["rows"], summary["until_ms"]) == (11, 7, 6)
    assert summary["strongest_ms"] == pytest.approx(t_ms[spreads.argmax()])
    assert summary["spread_mV"] == pytest.approx(spreads.max())
    corners = [summary["positions_mm"][i] for i in (0, 10, 66, 76)]
    assert corners == [[-1, -2, 3], [9, -2, 3], [-1, 5, 4], [9, 5, 4]]
    assert map_bytes(sheet.folder).startswith(b"t_ms,r0c0_mV,r0c1_mV,")
    for name in ("ecg-map", "ecg-map-integral"):
        assert (sheet.folder / "figures" / f"{name}.svg").exists()


def test_a_vest_goes_from_the_back_round_the_right_side_to_the_front(myoscale):
    vest = {"grid": [4, 2], "radius": "20 mm", "height": "10 mm"}
    summary = myoscale.run(CABLE | {"ecg": {"map": vest}}).summary["ecg"]["map"]
    places = np.array(summary["positions_mm"])
    side = 20 / np.sqrt(2)
    ring = [(-side, -side), (-side, side), (side, side), (side, -side)]
    expected = [(left, up, front) for up in (-5, 5) for left, front in ring]
    assert places - places.mean(axis=0) == pytest.approx(np.array(expected), abs=1e-5)


def test_a_run_shorter_than_the_interval_has_its_first_sample(myoscale):
    t_ms, found = read_map(myoscale.run(CABLE | {"duration": "0.5 ms", "ecg": {"map": True}}))
    assert list(t_ms) == [0]
    assert found.shape == (1, 512)


@pytest.mark.parametrize(
    ("flags", "ranks"),
    [(("--threads", 2), 1), (("--isa", "generic", "--threads", 1), 1), (("--threads", 1), 2)],
    ids=["threads", "generic", "ranks"],
)
def test_the_bits_do_not_depend_on_the_machine(myoscale, sheet, flags, ranks):
    assert map_bytes(myoscale.run(SHEET, *flags, ranks=ranks).folder) == map_bytes(sheet.folder)


@pytest.mark.slow
def test_a_device_gives_the_same_bits(on_device, sheet):
    assert map_bytes(on_device.run(SHEET).folder) == map_bytes(sheet.folder)


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_map_continues_from_a_checkpoint_between_samples(myoscale, ranks):
    study = SHEET | {"ecg": SHEET["ecg"] | {"every": "0.1 ms"}}
    whole = myoscale.run(study, "--threads", 1)
    part = myoscale.run(
        study | {"duration": "3.74 ms", "checkpoint": {"every": "0.9 ms"}}, "--threads", 1
    )
    myoscale("resume", part.folder, "--set", "duration=6 ms", "--threads", 1, ranks=ranks)
    assert map_bytes(part.folder) == map_bytes(whole.folder)
    assert json.dumps(part.summary["ecg"]) == json.dumps(whole.summary["ecg"])
    picture = "figures/ecg-map-integral.svg"
    assert (part.folder / picture).read_bytes() == (whole.folder / picture).read_bytes()


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_run_that_diverges_keeps_the_samples_before(myoscale, ranks):
    blow = {"nodes": {"x": 3, "y": 35}, "start": "1 ms", "strength": "1e30 A/F"}
    results = myoscale.run(SHEET | {"stimuli": [blow]}, "--threads", 1, status=1, ranks=ranks)
    t_ms, found = read_map(results)
    assert t_ms[-1] == pytest.approx(1, abs=0.05)
    assert np.isfinite(found).all()


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("vest", "must be true, false, or a map"),
        ({"grid": [1, 8]}, "ecg.map.grid"),
        ({"grid": [100, 100]}, "makes 10000 electrodes; the limit is 4096"),
        ({"radius": "3 m"}, "ecg.map.radius"),
        ({"plane": PLANE[:2]}, "must have three points"),
        ({"plane": [PLANE[0], PLANE[1], PLANE[1]]}, "in one line"),
        ({"plane": [*PLANE[:2], in_mm([0, 3000, 0])]}, "more than 2 m"),
        ({"plane": PLANE, "height": "1 mm"}, "belongs to a vest"),
    ],
)
def test_a_map_that_cannot_be_laid_is_refused(myoscale, keys, words):
    assert words in myoscale.refusal(SHEET | {"ecg": {"map": keys}})


def test_a_map_through_the_muscle_gets_a_warning(myoscale):
    plane = [in_mm(point) for point in ([0, 0, 0], [5, 0, 0], [0, 5, 0])]
    study = myoscale.write(SHEET | {"ecg": {"map": {"plane": plane}}})
    assert "has electrodes in the muscle" in myoscale("check", study).stderr
