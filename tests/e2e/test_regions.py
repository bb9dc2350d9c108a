"""Waves in tissue that has scar, fibrosis and regions of other diffusion."""

import nibabel
import numpy as np
import pytest

OBLIQUE = {"diffusion": {"along": "0.1 mm^2/ms", "across": "0.05 mm^2/ms"}, "fibres": [1, 1, 0]}


def sheet(nodes, regions, **tissue):
    """A wave from the first corner, with a probe in the opposite one."""
    return {
        "kind": "tissue",
        "duration": "25 ms",
        "cell": {"model": "luo-rudy-1991"},
        "tissue": {"nodes": nodes, "spacing": "0.2 mm", "diffusion": "0.1 mm^2/ms"} | tissue,
        "regions": regions,
        "stimuli": [{"nodes": {"x": [0, 5], "y": [0, 5]}, "voltage": "20 mV"}],
        "probes": {"far": {"node": [19, 19]}},
        "record": {"every": "0.1 ms", "movie_every": "off"},
    }


def far_voltage(myoscale, study):
    return myoscale.run(study, "--threads", 1).trace("far")["V_mV"]


@pytest.mark.parametrize("tissue", [{}, OBLIQUE])
def test_a_staircase_of_scar_stops_a_wave_and_a_channel_lets_it_through(myoscale, tissue):
    wall = [{"nodes": {"x": i, "y": 19 - i}, "scar": True} for i in range(20)]
    channel = {"nodes": {"x": [7, 12]}, "scar": False}
    at_rest = far_voltage(myoscale, sheet([20, 20], wall, **tissue) | {"stimuli": []})
    assert np.array_equal(far_voltage(myoscale, sheet([20, 20], wall, **tissue)), at_rest)
    assert far_voltage(myoscale, sheet([20, 20], [*wall, channel], **tissue)).max() > 0


@pytest.mark.parametrize("tissue", [{}, OBLIQUE])
def test_the_edge_of_a_scar_is_a_wall(myoscale, tissue):
    scars = [{"nodes": {axis: [20, 22]}, "scar": True} for axis in "xy"]
    alone = far_voltage(myoscale, sheet([20, 20], [], **tissue))
    assert alone.max() > 0
    assert far_voltage(myoscale, sheet([23, 23], scars, **tissue)) == pytest.approx(alone, abs=0.01)


def test_a_scale_from_an_image_acts_as_regions_of_that_diffusion_do(myoscale):
    factors = np.ones((20, 20, 1), np.float32)
    factors[8:, :12] = 0.25
    affine = np.diag([0.2, 0.2, 0.2, 1])
    affine[:3, 3] = 0.1
    image = nibabel.Nifti1Image(factors, affine)
    image.header.set_xyzt_units("mm")
    nibabel.save(image, myoscale.folder / "scale.nii.gz")
    field = [{"diffusion": {"scale": {"file": "scale.nii.gz"}}}]
    block = [{"nodes": {"x": [8, 19], "y": [0, 11]}, "diffusion": "0.025 mm^2/ms"}]
    by_image, by_block, plain = (
        far_voltage(myoscale, sheet([20, 20], r)) for r in (field, block, [])
    )
    assert by_image == pytest.approx(by_block, abs=0.01)
    assert np.argmax(by_block > 0) > np.argmax(plain > 0) > 0


def test_the_resolved_study_reruns_on_other_threads_and_the_seed_moves_the_fibrosis(myoscale):
    study = {
        "kind": "tissue",
        "duration": "2 ms",
        "cell": {"model": "luo-rudy-1991"},
        "tissue": {"anatomy": {"ventricles": "rabbit"}, "spacing": "1 mm"},
        "regions": [
            {"label": 1, "fibrosis": {"fraction": 0.2, "pattern": "patchy", "size": "2 mm"}},
            {"depth": [0, 0.3], "diffusion": {"along": "0.3 mm^2/ms", "across": "0.1 mm^2/ms"}},
        ],
        "stimuli": [{"surface": "endo", "sphere": {"centre": "apex", "radius": "9 mm"}}],
        "probes": {"tip": {"at": "apex"}},
        "record": {"movie_every": "off"},
    }
    first = myoscale.run(study, "--threads", 1)
    resolved = first.folder / "study.yaml"
    again = myoscale.run(resolved, "--threads", 3)
    other = myoscale.run(resolved, "--threads", 1, "--set", "seed=2")
    assert first.summary["state_hash"] == again.summary["state_hash"] != other.summary["state_hash"]


@pytest.mark.parametrize(
    ("entry", "hint"),
    [
        ({"scale": {"IK": 0.5}}, "regions.0.scale belongs under the region's cell"),
        ({"cell": "dyad"}, "such as {model: dyad}"),
        ({"fibrosis": 0.2}, "such as {fraction: 0.2}"),
    ],
)
def test_a_misplaced_value_is_told_where_it_belongs(myoscale, entry, hint):
    assert hint in myoscale.refusal(sheet([20, 20], [entry]))


@pytest.mark.parametrize(("column", "warned"), [(14, True), (38, False)])
def test_scar_that_cuts_off_a_large_part_brings_a_warning(myoscale, column, warned):
    study = sheet([40, 20], [{"nodes": {"x": column}, "scar": True}]) | {"duration": "1 ms"}
    results = myoscale.run(study)
    assert results.summary["muscle_pieces"] == 2
    warnings = " ".join(results.summary["warnings"])
    assert ("cut the muscle into 2 pieces" in warnings) == warned
    assert ("35 % of it" in warnings) == warned  # 14 columns of 39
    assert "The muscle is in 2 pieces" in (results.folder / "report.html").read_text("utf-8")


def test_a_scaled_voltage_is_not_coupled_to_one_in_mV(myoscale, shared):
    scaled = {"model": str(shared / "data" / "cellml" / "bueno_2007_epi.cellml")}
    study = sheet([20, 20], [{"nodes": {"x": [10, 19]}, "cell": scaled}])
    assert "regions.0.cell.model has a voltage that is scaled" in myoscale.refusal(study)
