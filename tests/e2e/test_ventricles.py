"""Diffusion and waves on real anatomy, and at any angle to the grid."""

import math

import numpy as np
import pytest
import pyvista

NO_CURRENTS = dict.fromkeys(("INa", "ICaL", "IK", "IK1", "IKp", "Ib"), 0)
FIBRES = {"along": "0.1 mm^2/ms", "across": "0.025 mm^2/ms"}


def frames(results):
    """The voltage in the muscle, frame by frame."""
    for path in sorted((results.folder / "fields").glob("0*.vti")):
        values = np.asarray(pyvista.read(path)["V_mV"], dtype=float)
        yield values[np.isfinite(values)]


@pytest.fixture
def passive_rabbit(shared):
    anatomy = {"file": str(shared / "data" / "geometry" / "rabbit3.bbg"), "spacing": "0.75 mm"}
    return {
        "kind": "tissue",
        "duration": "100 ms",
        "dt": "1 ms",
        "cell": {"model": "luo-rudy-1991", "scale": NO_CURRENTS},
        "tissue": {"anatomy": anatomy, "diffusion": FIBRES},
        "stimuli": [],
        "record": {"fields_every": "10 ms", "movie_every": False},
    }


@pytest.mark.also_on_device
def test_with_no_currents_the_rabbit_stays_uniform(myoscale, passive_rabbit):
    results = myoscale.run(passive_rabbit)
    assert "32.25 x 29.25 x 27 mm in 1 piece: 17,456 nodes" in results.process.stderr
    assert len({value for frame in frames(results) for value in np.unique(frame)}) == 1


@pytest.mark.parametrize("precision", ["mixed", "double"])
@pytest.mark.also_on_device
def test_and_keeps_its_sum_and_loses_variance(myoscale, passive_rabbit, precision):
    stripes = [{"nodes": {"x": [x, x + 1]}, "voltage": "20 mV"} for x in range(0, 40, 5)]
    study = passive_rabbit | {"stimuli": stripes, "precision": precision}
    _, *later = frames(myoscale.run(study))
    # Frames are in single precision, which over 17,456 nodes leaves about 1e-8 mV in a mean.
    np.testing.assert_allclose(
        [frame.mean() for frame in later], later[0].mean(), atol=3e-7, rtol=0
    )
    assert np.all(np.diff([frame.var() for frame in later]) < 0)


def test_an_oblique_box_beyond_this_machine_can_be_checked(myoscale):
    tissue = {"nodes": [10000] * 3, "diffusion": FIBRES, "fibres": [1, 2, 3]}
    study = {"kind": "tissue", "duration": "1 ms", "cell": {"model": "luo-rudy-1991"}}
    assert "TB" in myoscale("check", myoscale.write(study | {"tissue": tissue})).stdout


def plane_wave_cm_per_s(myoscale, spacing_mm, degrees, is_across, radius_mm):
    """A straight front crosses a square sheet, and is timed in the middle."""
    nodes = round(2 * radius_mm / spacing_mm)
    normal = np.array([math.cos(math.radians(degrees)), math.sin(math.radians(degrees))])
    fibres = [-normal[1], normal[0]] if is_across else normal
    x, y = np.meshgrid(*[(np.arange(nodes) + 0.5) * spacing_mm - radius_mm] * 2)
    ahead_mm = (x * normal[0] + y * normal[1]).ravel()
    image = pyvista.ImageData(dimensions=(nodes, nodes, 1), spacing=[spacing_mm] * 3)
    image["labels"] = np.where(ahead_mm < -0.5 * radius_mm, 2, 1).astype(np.uint8)
    image.save(myoscale.folder / "sheet.vti")
    study = {
        "kind": "tissue",
        "duration": f"{round(radius_mm * (4.5 if is_across else 2.2))} ms",
        "diffusion_substeps": math.ceil(0.005 / spacing_mm**2),
        "cell": {"model": "luo-rudy-1991"},
        "tissue": {
            "anatomy": "sheet.vti",
            "diffusion": FIBRES,
            "fibres": [float(fibres[0]), float(fibres[1]), 0],
        },
        "stimuli": [{"label": 2, "voltage": "0 mV"}],
        "record": {"movie_every": False, "tips_every": False},
    }
    maps = pyvista.read(myoscale.run(study).folder / "fields" / "activation.vti")
    middle = np.hypot(x, y).ravel() < 0.2 * radius_mm
    return 100 / np.polyfit(ahead_mm[middle], maps["activation_ms"][middle], 1)[0]


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    ("is_across", "spacing_mm", "radius_mm"), [(False, 0.1, 6), (True, 0.05, 4)]
)
@pytest.mark.also_on_device(slow=True)
def test_a_plane_wave_is_as_fast_at_any_angle_to_the_grid(
    myoscale, is_across, spacing_mm, radius_mm
):
    speeds = [
        plane_wave_cm_per_s(myoscale, spacing_mm, a, is_across, radius_mm) for a in (0, 30, 45)
    ]
    assert max(speeds) < 1.05 * min(speeds)


@pytest.mark.parametrize(
    "steps", [{"dt": "0.05 ms"}, {"adaptive": True, "diffusion_substeps": 3}], ids=str
)
def test_the_ventricles_have_one_hash_for_any_threads(myoscale, steps):
    study = {
        "kind": "tissue",
        "duration": "4 ms",
        "cell": {"model": "luo-rudy-1991"},
        "tissue": {"anatomy": {"ventricles": "rabbit"}, "spacing": "0.6 mm", "diffusion": FIBRES},
        "stimuli": [{"sphere": {"centre": "apex", "radius": "3 mm"}, "duration": "1 ms"}],
        "record": {"movie_every": False},
    }
    runs = [myoscale.run(study | steps, "--threads", threads) for threads in (1, 2, 3)]
    assert runs[0].summary["nodes_activated"] > 100
    assert runs[0].summary["velocity_along_fibres_cm_per_s"] is None
    assert len({run.summary["state_hash"] for run in runs}) == 1
    assert len({(run.folder / "ecg.csv").read_bytes() for run in runs}) == 1
