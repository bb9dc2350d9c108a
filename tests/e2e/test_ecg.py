"""The pseudo-ECG, against an exact travelling front, and its keys and files.

Run with `-s` to see the measured errors.
"""

from itertools import pairwise

import numpy as np
import pytest

LIMB_LEADS = ["I", "II", "III", "aVR", "aVL", "aVF"]
CHEST = [f"V{n}" for n in range(1, 7)]

# With this current, V = -80 + 100 / (1 + exp((x - c t) / width)) solves the cable equation exactly,
# for width = sqrt(2 D / k) and c = sqrt(2 D k) (1/2 - a), where k = 5 /ms and a = 0.1.
BISTABLE = """[[model]]
membrane.V = -80

[membrane]
dot(V) = -5 * (V + 80) * (V + 70) * (V - 20) / 10000
    in [mV]
    label membrane_potential
"""
HEIGHT_MV, RATE_PER_MS, THRESHOLD = 100, 5, 0.1
K = 1 / (4 * np.pi * 0.1)

CABLE = {
    "kind": "tissue",
    "duration": "4 ms",
    "cell": {"model": "luo-rudy-1991"},
    "tissue": {"nodes": [40], "spacing": "0.2 mm", "diffusion": "0.1 mm^2/ms"},
    "stimuli": [{"nodes": {"x": [0, 4]}}],
}
VENTRICLES = CABLE | {
    "duration": "12 ms",
    "dt": "0.02 ms",
    "tissue": {
        "anatomy": {"ventricles": "rabbit"},
        "spacing": "1 mm",
        "diffusion": {"along": "2 mm^2/ms", "across": "0.8 mm^2/ms"},
    },
    "stimuli": [{"sphere": {"centre": "apex", "radius": "4 mm"}, "duration": "2 ms"}],
}


def in_mm(point):
    return [f"{value} mm" for value in point]


def read_ecg(results):
    path = results.folder / "ecg.csv"
    names = path.read_text(encoding="utf-8").partition("\n")[0].split(",")
    return dict(zip(names, np.loadtxt(path, delimiter=",", skiprows=1).T, strict=True))


def run_front(myoscale, tissue, electrodes):
    """Returns the ECG while the front is clear of both ends, and when it passed the middle."""
    myoscale.write(BISTABLE, "bistable.mmt")
    study = {
        "kind": "tissue",
        "duration": "18 ms",
        "dt": "0.01 ms",
        "cell": {"model": "bistable.mmt"},
        "tissue": {"spacing": "0.1 mm"} | tissue,
        "stimuli": [{"nodes": {"x": [0, 9]}, "voltage": "20 mV"}],
        "record": {"activation_level": "-30 mV", "movie_every": "off", "every": "0.01 ms"},
        "ecg": {"electrodes": {name: in_mm(point) for name, point in electrodes.items()}},
    }
    results = myoscale.run(study)
    trace = results.trace("centre")
    rising = abs(trace["V_mV"] + 30) < 40
    passed_ms = np.interp(-30, trace["V_mV"][rising], trace["t_ms"][rising])
    ecg = read_ecg(results)
    return {
        name: column[abs(ecg["t_ms"] - passed_ms) < 4] for name, column in ecg.items()
    }, passed_ms


def exact_front(D, t_ms):
    """Where the front's slices are, from its middle at t = 0; each falls by the same voltage."""
    shares = (np.arange(200) + 0.5) / 200
    speed = np.sqrt(2 * D * RATE_PER_MS) * (0.5 - THRESHOLD)
    return speed * t_ms[:, None] + np.sqrt(2 * D / RATE_PER_MS) * np.log(shares / (1 - shares))


def assert_within_two_percent(label, found, exact):
    error = abs(found - exact).max() / abs(exact).max()
    print(f"{label}: {100 * error:.2f} % of the peak")
    assert len(found) >= 7
    assert error < 0.02


def solid_angle(ahead, ys, zs):
    """Of the rectangle between two y and two z, from a point that is `ahead` of it."""
    return sum(
        (-1) ** (i + j) * np.arctan(y * z / (ahead * np.sqrt(ahead**2 + y**2 + z**2)))
        for i, y in enumerate(ys)
        for j, z in enumerate(zs)
    )


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    ("nodes", "walls", "size", "middle_mm"),
    [
        pytest.param([100, 6, 3], "faces", (0.6, 0.3), 5.05, marks=pytest.mark.slow),
        ([101, 5, 3], "nodes", (0.4, 0.2), 5),
        pytest.param([100], "faces", (0.1, 0.1), 5.05, marks=pytest.mark.slow),
    ],
)
def test_a_plane_front_gives_its_solid_angle(myoscale, nodes, walls, size, middle_mm):
    points = {
        "ahead": (14, 0.3, 0.1),
        "behind": (-3, 1, 0),
        "beside": (5, 3, 1),
        "far": (900, 0, 0),
    }
    tissue = {"nodes": nodes, "walls": walls, "diffusion": "0.1 mm^2/ms"}
    ecg, passed_ms = run_front(myoscale, tissue, points)
    slices = middle_mm + exact_front(0.1, ecg["t_ms"] - passed_ms)
    for name, (x, y, z) in points.items():
        angle = solid_angle(x - slices, (-y, size[0] - y), (-z, size[1] - z)).mean(axis=1)
        exact = K * 0.1 * HEIGHT_MV * angle
        assert_within_two_percent(f"{nodes}, {name}", ecg[f"{name}_mV"], exact)
    assert ecg["ahead_mV"].min() > 0 > ecg["behind_mV"].max()


@pytest.mark.unsanitized
@pytest.mark.also_on_device
def test_a_front_across_oblique_fibres_gives_a_tilted_layer_of_dipoles(myoscale):
    # No current leaves the strip's sides if the front is the plane x - y Dxy / Dyy = constant. Its
    # current then runs along x, with the diffusivity Dxx - Dxy^2 / Dyy.
    Dxx, Dxy, Dyy = 0.125, 0.075, 0.125
    D = Dxx - Dxy**2 / Dyy
    points = {"ahead": (14, 0.3, 0.1), "beside": (5, 3, 0), "above": (4, 0.4, 2)}
    diffusion = {"along": "0.2 mm^2/ms", "across": "0.05 mm^2/ms"}
    tissue = {"nodes": [100, 8], "diffusion": diffusion, "fibres": [1, 1, 0]}
    ecg, passed_ms = run_front(myoscale, tissue, points)
    edges = np.linspace(0, 0.8, 17)
    slices = 5.05 + exact_front(D, ecg["t_ms"] - passed_ms)
    for name, (x, y, z) in points.items():
        angle = sum(
            solid_angle(
                x - slices - ((low + high) / 2 - 0.45) * Dxy / Dyy,
                (low - y, high - y),
                (-z, 0.1 - z),
            )
            for low, high in pairwise(edges)
        )
        exact = K * D * HEIGHT_MV * angle.mean(axis=1)
        assert_within_two_percent(f"oblique, {name}", ecg[f"{name}_mV"], exact)


@pytest.fixture(scope="module")
def heart(module_myoscale):
    return module_myoscale.run(VENTRICLES, "--threads", 1)


def test_the_built_in_ventricles_have_twelve_leads_that_obey_the_identities(heart):
    ecg = read_ecg(heart)
    assert list(ecg)[:13] == ["t_ms", *(f"{name}_mV" for name in LIMB_LEADS + CHEST)]
    np.testing.assert_array_equal(ecg["t_ms"], np.arange(13))
    one, two, three, aVR, aVL, aVF = (ecg[f"{name}_mV"] for name in LIMB_LEADS)
    wilson = (ecg["RA_mV"] + ecg["LA_mV"] + ecg["LL_mV"]) / 3
    pairs = [(one, ecg["LA_mV"] - ecg["RA_mV"]), (two, one + three), (aVR, -(one + two) / 2)]
    pairs += [(aVL, (one - three) / 2), (aVF, (two + three) / 2)]
    pairs += [(ecg[f"{name}_mV"], ecg[f"{name}_electrode_mV"] - wilson) for name in CHEST]
    for found, expected in pairs:
        np.testing.assert_allclose(found, expected, atol=1e-12)
    for name, lead in heart.summary["ecg"]["leads"].items():
        column = ecg[f"{name}_mV"]
        assert (lead["min_mV"], lead["max_mV"]) == (column.min(), column.max())


def test_a_beat_from_the_apex_runs_away_from_the_foot_and_v4(heart):
    ecg = read_ecg(heart)
    assert all(ecg[f"{name}_mV"][3:].max() < 0 for name in ("II", "aVF", "V4", "V5"))
    assert ecg["aVR_mV"][3:].min() > 0


def test_threads_and_instruction_sets_give_the_same_bits(myoscale, heart):
    expected = (heart.folder / "ecg.csv").read_text().splitlines()[:3]
    for flags in (("--threads", 3), ("--isa", "generic")):
        results = myoscale.run(VENTRICLES | {"duration": "1 ms"}, *flags)
        assert (results.folder / "ecg.csv").read_text().splitlines() == expected


def test_the_summarys_places_can_be_typed_in_and_the_ratio_scales(myoscale, heart):
    places = heart.summary["ecg"]["electrodes"]
    electrodes = {name: in_mm(places[name]["position_mm"]) for name in reversed(places)}
    ecg = {"electrodes": electrodes, "conductivity_ratio": 2}
    doubled = read_ecg(myoscale.run(VENTRICLES | {"duration": "3 ms", "ecg": ecg}))
    for name, column in list(read_ecg(heart).items())[1:]:
        np.testing.assert_array_equal(doubled[name], 2 * column[:4])


def test_a_uniform_voltage_gives_nothing(myoscale):
    results = myoscale.run(VENTRICLES | {"duration": "3 ms", "stimuli": [{}]})
    assert results.summary["nodes_activated"] == results.summary["nodes"]
    assert not any(column.any() for column in list(read_ecg(results).values())[1:])
    assert results.summary["ecg"]["leads"]["II"]["dominant_frequency_Hz"] is None


def test_it_is_off_elsewhere_and_changes_no_state(myoscale):
    plain, measured = myoscale.run(CABLE), myoscale.run(CABLE | {"ecg": True})
    assert "ecg" not in plain.summary
    assert not (plain.folder / "ecg.csv").exists()
    assert plain.summary["state_hash"] == measured.summary["state_hash"]
    assert list(measured.summary["ecg"]["leads"]) == LIMB_LEADS + CHEST
    assert "ecg" not in myoscale.run(VENTRICLES | {"duration": "0.1 ms", "ecg": False}).summary


def test_own_leads_join_the_limb_leads_and_the_resolved_study_reruns(myoscale):
    points = {"RA": (-9, 9, 0), "LA": (19, 9, 0), "LL": (4, -20, 0), "tip": (4, 0.1, 0.1)}
    ecg = {
        "electrodes": {name: in_mm(point) for name, point in points.items()},
        "leads": {"unipolar": {"plus": "tip", "minus": ["RA", "LA"]}},
    }
    results = myoscale.run(CABLE | {"ecg": ecg})
    columns = read_ecg(results)
    assert list(results.summary["ecg"]["leads"]) == [*LIMB_LEADS, "unipolar"]
    expected = columns["tip_mV"] - (columns["RA_mV"] + columns["LA_mV"]) / 2
    np.testing.assert_allclose(columns["unipolar_mV"], expected, atol=1e-12)
    assert results.process.stderr.count("is in the muscle") == 1
    assert "ecg.electrodes.tip is in the muscle" in results.process.stderr
    for figure in ("ecg", "ecg-unipolar", "ecg-tip"):
        assert (results.folder / "figures" / f"{figure}.svg").exists()
    again = myoscale.run(results.folder / "study.yaml")
    assert (again.folder / "ecg.csv").read_bytes() == (results.folder / "ecg.csv").read_bytes()


def test_a_long_record_is_whole_and_its_spectrum_is_of_its_end(myoscale):
    study = CABLE | {
        "duration": "2 s",
        "adaptive": True,
        "cell": {"model": "luo-rudy-1991", "set": {"G_si": "0 mS/cm^2"}},
        "stimuli": [{"nodes": {"x": [0, 4]}, "period": "125 ms"}],
        "ecg": {"electrodes": {"a": in_mm((20, 0, 0))}, "every": "0.1 ms"},
    }
    results = myoscale.run(study)
    ecg, summary = read_ecg(results), results.summary["ecg"]
    np.testing.assert_array_equal(ecg["t_ms"], np.arange(20001) / 10)
    end = ecg["a_mV"][ecg["t_ms"] >= summary["spectrum_from_ms"]]
    assert len(end) == 16384
    power = abs(np.fft.rfft((end - end.mean()) * np.hanning(len(end)), 1 << 18))
    Hz = np.fft.rfftfreq(1 << 18, 1e-4)
    peak_Hz = Hz[np.argmax(power * (Hz < 60))]
    assert summary["electrodes"]["a"]["dominant_frequency_Hz"] == pytest.approx(peak_Hz, abs=0.04)


TWO = {"a": in_mm((20, 0, 0)), "b": in_mm((-9, 0, 0))}


@pytest.mark.parametrize(
    ("ecg", "message"),
    [
        ("twelve", "ecg must be true, false, or a map"),
        ({"electrodes": {}}, "ecg has no electrodes"),
        ({"electrodes": {"a": [1, 2, 3]}}, "ecg.electrodes.a.0 is 1;"),
        ({"electrodes": {"a": "apex"}}, "which only an anatomy has"),
        ({"electrodes": {"a": ["1 mm", "40 m", "0 mm"]}}, "y = 40000 mm, more than 2 m"),
        ({"electrodes": {"=a,b": TWO["a"]}}, "cannot name a column"),
        ({"electrodes": {f"e{n}": TWO["a"] for n in range(257)}}, "the limit is 256"),
        ({"leads": "all"}, "ecg.leads must be standard, or leads by name"),
        ({"electrodes": TWO, "leads": {"x": "a - b"}}, "as in {plus: LA, minus: RA}"),
        ({"electrodes": TWO, "leads": {"x": {"plus": "a", "minus": "B"}}}, "did you mean b?"),
        ({"electrodes": TWO, "leads": {"x": {"plus": "a", "minus": "a"}}}, "against itself"),
        ({"electrodes": TWO, "leads": {"x": {"plus": "a", "minus": []}}}, "has 0 electrodes"),
        ({"leads": {"standard": True, "II": {"plus": "V1", "minus": "V2"}}}, "a standard lead"),
        ({"leads": "standard", "electrodes": {"V1_electrode": TWO["a"]}}, "two columns called"),
        ({"every": "0 ms"}, "it must be positive"),
    ],
)
def test_bad_keys_are_refused(myoscale, ecg, message):
    assert message in myoscale.refusal(CABLE | {"ecg": ecg})
