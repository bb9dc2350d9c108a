"""What a study of sparks may say, and the line scan that comes of it."""

import re

import numpy as np
import pytest
import tifffile
import yaml

BLOCK = {"x": [4, 7], "y": [4, 7]}


def study(**changes):
    small = {"duration": "0.002 ms", "voxels": [12, 12, 8], "planes": [{"ryrs": BLOCK}]}
    whole = {"kind": "sparks"} | small | changes
    return {key: value for key, value in whole.items() if value is not None}


def line_of(text, words):
    return next(n for n, line in enumerate(text.splitlines(), 1) if words in line)


def refusal_at(myoscale, words, **changes):
    """The message, which must name the line that has those words."""
    text = yaml.safe_dump(study(**changes), sort_keys=False, default_flow_style=None)
    message = myoscale.refusal(text)
    assert f"study.yaml:{line_of(text, words)}: " in message
    return message


def test_a_voxel_that_does_not_divide_the_lattice_is_refused_with_those_that_do(myoscale):
    message = refusal_at(myoscale, "voxel:", voxel="12 nm")
    assert "voxel is 12 nm, which does not divide the lattice of 30 nm" in message
    assert "use 30, 15, 10, 7.5, 6, 5, 3, 2, 1 nm, or change set.a and set.t" in message
    myoscale.check(study(voxel="12 nm", voxels=[24, 24, 12], set={"a": "36 nm", "t": "36 nm"}))


@pytest.mark.parametrize(
    ("changes", "cause", "limit_ms"),
    [
        ({}, "diffusion in voxels of 30 nm", 30**2 / (6 * 250e3)),
        ({"set": {"kon_ATP": "2 1/uM/ms"}}, "the reactions at 1300 uM", 1 / (2 * 1300 + 45)),
    ],
)
def test_a_step_past_the_limit_is_refused_with_one_that_works(myoscale, changes, cause, limit_ms):
    message = refusal_at(myoscale, "dt:", dt="1 us", **changes)
    assert f"dt is 1 us, beyond the stability limit of {cause}" in message
    offered = re.search(r"use at most (\S+) ms", message)[1]
    assert 0.99 * limit_ms < float(offered) <= limit_ms
    myoscale.check(study(dt=f"{offered} ms", **changes))


@pytest.mark.parametrize(
    ("ryrs", "where"),
    [([[1, 1], [12, 3]], "[12, 3]"), ([3, -1], "ryrs"), ({"x": [9, 12], "y": [3, 3]}, "ryrs")],
)
def test_a_ryr_outside_the_box_is_refused_with_the_sites_there_are(myoscale, ryrs, where):
    message = refusal_at(myoscale, where, planes=[{"ryrs": ryrs}])
    assert "outside the box, whose sites of 30 nm go from [0, 0] to [11, 11]; move it" in message


def test_a_rest_that_needs_a_negative_leak_is_refused_with_the_greatest_load(myoscale):
    message = refusal_at(myoscale, "s0:", set={"s0": "20 mM"})
    assert "set.s0 is 20 mM" in message
    assert "negative leak" in message
    assert "up to 115878 times c0, or 16222.9 uM" in message
    myoscale.check(study(set={"s0": "16222.9 uM"}))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"set": {"c0": "2 mM"}}, "the SR must hold more calcium than the cytosol"),
        ({"set": {"gamma": 2}}, "set.gamma is 2"),
        ({"set": {"a": "30 um"}}, "set.a is 30 um"),
        ({"set": {"D_c": 250}}, "it needs a unit"),
        ({"set": {"c_start": "1e300 uM"}}, "check their units"),
        ({"voxels": [2, 2, 30], "voxel": "10 nm"}, "at least 3 voxels, or 30 nm, along x and y"),
        ({"voxels": [12, 12, 2]}, "the box needs at least 3 layers, and has 2"),
        ({"voxels": None, "size": ["1e300 um", "1 um"]}, "along x; it must make from 1 to 65000"),
        ({"size": ["1 um", "1 um"]}, "cannot stand beside voxels"),
        ({"planes": [{"grow": "healthy"}]}, "makes 0 release units"),
        ({"planes": [{"grow": "healthy", "ryrs": BLOCK}]}, "just one of ryrs, file and grow"),
        ({"planes": [{"ryrs": BLOCK, "layer": 1}]}, "it must be from 2 to 7"),
        ({"planes": [], "trigger": {"ryrs": "all"}}, "trigger needs RyRs"),
        ({"trigger": {"ryrs": "all", "plane": 1}}, "the planes go from 0 to 0"),
        ({"trigger": {"ryrs": [0, 0]}}, "trigger.ryrs has no RyR"),
        ({"trigger": {"ryrs": "all"}, "force_open": {"ryrs": "all"}}, "beside force_open"),
        ({"source": {"voxel": [5, 5, 4], "current": "1 pA"}}, "move it into the bulk"),
        ({"probes": {"p": {"voxel": [12, 0, 0]}}}, "12 voxels or 360 nm along x"),
        ({"scan": {"through": ["0 nm", "0 nm", "1 um"]}}, "240 nm along z"),
    ],
)
def test_other_mistakes_are_named(myoscale, changes, words):
    assert words in myoscale.refusal(study(**changes))


@pytest.mark.parametrize("scheme", ["fast", "uniform"])
@pytest.mark.parametrize(
    "changes",
    [
        {"voxels": [1, 1, 1], "planes": []},
        {"planes": [{"ryrs": []}], "scan": {"pixel": "1 um"}},
        {
            "voxels": [1, 1, 3],
            "planes": [{"ryrs": [0, 0], "layer": 2}],
            "force_open": {"ryrs": "all"},
        },
    ],
)
def test_the_least_of_boxes_run(myoscale, changes, scheme):
    summary = myoscale.run(study(scheme=scheme, **changes), "--threads", 1).summary
    assert summary["calcium_drift"] < 1e-12


def test_parameters_may_have_the_units_of_the_literature(myoscale):
    typed = {
        "g": "1.2e-12 cm^3/s",
        "D_c": "2.5e-6 cm^2/s",
        "D_s": "73 µm²/s",
        "kon_ATP": "225 uM^-1 s^-1",
        "kon_Fluo": "1.1e8 1/(M*s)",
        "kon_TRPN": "32.7 /uM/s",
        "s0": "1.3 mM",
    }
    hashes = {
        myoscale.run(study(set=values, force_open={"ryrs": "all"})).summary["state_hash"]
        for values in ({}, typed)
    }
    assert len(hashes) == 1


def line_scan(results):
    return tifffile.imread(results.folder / "line_scan.tif").astype(float)


@pytest.mark.parametrize(("along", "axis", "pixels"), [("x", 0, 18), ("z", 2, 30)])
def test_the_line_scan_has_its_sizes_and_the_fluorescence_of_a_probe(myoscale, along, axis, pixels):
    through = ["180 nm", "180 nm", "300 nm"]
    at = [*through[:axis], "150 nm", *through[axis + 1 :]]
    results = myoscale.run(
        study(
            duration="0.5 ms",
            voxels=[12, 12, 20],
            force_open={"ryrs": "all"},
            scan={"along": along, "through": through, "pixel": "20 nm", "every": "0.125 ms"},
            record={"every": "0.125 ms"},
            probes={"seventh": {"at": at}},
        ),
        "--threads",
        1,
    )
    with tifffile.TiffFile(results.folder / "line_scan.tif") as file:
        assert (file.imagej_metadata["unit"], file.imagej_metadata["yunit"]) == ("micron", "ms")
        assert file.pages[0].resolution == pytest.approx((1 / 0.02, 1 / 0.125))
        assert (file.pages[0].dtype, file.pages[0].shape) == (np.uint16, (5, pixels))
    image, dff0 = line_scan(results), results.trace("seventh")["dff0"]
    assert (image[0] == 1000).all()
    assert dff0[-1] > 0.2
    assert image[:, 7] == pytest.approx(1000 * (1 + dff0), abs=0.501)


def noisy(photons, seed=1):
    """A cell at rest, in 101 lines of 240 pixels."""
    scan = {"photons": photons, "pixel": "1 nm", "every": "0.5 us"}
    return study(duration="0.05 ms", voxels=[1, 1, 8], planes=[], scan=scan, seed=seed)


@pytest.mark.parametrize("photons", [0.5, 20, 1200])
def test_photon_noise_has_the_mean_and_variance_of_poisson(myoscale, photons):
    counts = line_scan(myoscale.run(noisy(photons), "--threads", 1))
    n = counts.size

    # Five standard errors each.
    assert counts.mean() == pytest.approx(photons, abs=5 * np.sqrt(photons / n))
    assert counts.var() == pytest.approx(photons, abs=5 * np.sqrt((photons + 2 * photons**2) / n))
    for one, other in ((counts[1:], counts[:-1]), (counts[:, 1:], counts[:, :-1])):
        assert abs(np.corrcoef(one.ravel(), other.ravel())[0, 1]) < 5 / np.sqrt(n)


def test_photon_noise_follows_the_seed(myoscale):
    first, again, other = (line_scan(myoscale.run(noisy(20, seed))) for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).mean() > 0.9
