"""Fields in one VTKHDF file are those of the .vti frames, as VTK and h5py read them."""

import h5py
import numpy as np
import pytest
import pyvista
from vtkmodules.vtkIOHDF import vtkHDFReader

STUDY = {
    "kind": "tissue",
    "duration": "1 ms",
    "dt": "0.05 ms",
    "cell": {"model": "luo-rudy-1991"},
    "stimuli": [{"sphere": {"centre": ["0 mm", "0 mm", "0 mm"], "radius": "1 mm"}}],
    "record": {"fields_every": "0.5 ms", "movie_every": False},
    "checkpoint": False,
}
HEART = {
    "tissue": {"anatomy": {"ventricles": "rabbit"}, "spacing": "0.6 mm"},
    "stimuli": [{"sphere": {"centre": "apex", "radius": "5 mm"}}],
}
SIZES = ([7, 5, 3], [7, 5, 1], [7, 1, 1], [7, 1, 3], [1, 5, 1], [1, 1, 3], [1, 1, 1])


@pytest.mark.parametrize(
    "shape",
    [
        *(pytest.param({"tissue": {"nodes": size}}, id=str(size)) for size in SIZES),
        pytest.param(HEART, id="ventricles", marks=pytest.mark.unsanitized),
    ],
)
def test_vtk_and_h5py_read_the_same_frames(myoscale, shape):
    frames = myoscale.run(STUDY | shape, "--threads", 1).folder / "fields"
    one = myoscale.run(STUDY | shape, "--threads", 1, "--set", "record.fields_format=vtkhdf").folder
    assert not (one / "fields.pvd").exists()
    reader = vtkHDFReader()
    reader.SetFileName(str(one / "fields.vtkhdf"))
    reader.UpdateInformation()
    assert reader.GetNumberOfSteps() == 3
    with h5py.File(one / "fields.vtkhdf") as file:
        assert list(file["VTKHDF/Steps/Values"]) == [0, 0.5, 1]
        assert file["VTKHDF/PointData/V_mV"].compression == "gzip"
        stored = file["VTKHDF/PointData/V_mV"][:]
    for step, values in enumerate(stored):
        expected = pyvista.read(frames / f"{step:06}.vti")
        reader.UpdateTimeStep(step / 2)
        image = pyvista.wrap(reader.GetOutput())
        np.testing.assert_array_equal(image["V_mV"], expected["V_mV"])
        np.testing.assert_array_equal(values.ravel(), expected["V_mV"])
    assert image.GetPoint(image.n_points - 1) == pytest.approx(tuple(expected.points[-1]))
    assert np.isnan(stored).any() == (shape is HEART)


def test_a_format_without_fields_is_refused(myoscale):
    study = STUDY | {"tissue": {"nodes": [4]}, "record": {"fields_format": "vtkhdf"}}
    assert "has no effect without fields_every" in myoscale.refusal(study)
