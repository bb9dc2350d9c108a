"""Frames and maps, as VTK's own reader sees them."""

from xml.etree import ElementTree

import numpy as np
import pytest
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLImageDataReader

NODES, PROBE = (7, 3, 2), (5, 2, 1)
STUDY = {
    "kind": "tissue",
    "duration": "8 ms",
    "cell": {"model": "dyad", "dyads": [5, 3, 2]},
    "tissue": {"nodes": list(NODES), "spacing": "0.5 mm", "diffusion": "0.2 mm^2/ms"},
    "stimuli": [{"nodes": {"x": [0, 1], "y": [0, 1]}, "duration": "1 ms", "strength": "80 A/F"}],
    "probes": {"far": {"node": list(PROBE), "dyads_every": "4 ms"}},
    "record": {"every": "0.5 ms", "fields_every": "0.5 ms"},
}
SINGLE_PRECISION = 2.0**-23


def read_image(path):
    reader = vtkXMLImageDataReader()
    reader.SetFileName(str(path))
    reader.Update()
    assert reader.GetErrorCode() == 0
    return reader.GetOutput()


def read_series(index):
    """The frames that a .pvd file lists, by time."""
    entries = ElementTree.parse(index).getroot().iterfind("Collection/DataSet")
    return {float(e.get("timestep")): read_image(index.parent / e.get("file")) for e in entries}


def at_probe(image, name):
    return image.GetPointData().GetArray(name).GetValue(image.ComputePointId(PROBE))


@pytest.fixture(scope="module")
def results(module_myoscale):
    return module_myoscale.run(STUDY)


def test_frames_have_the_times_and_voltages_of_the_trace(results):
    frames, trace = read_series(results.folder / "fields.pvd"), results.trace("far")
    assert list(frames) == list(trace["t_ms"])
    voltages = [at_probe(frame, "V_mV") for frame in frames.values()]
    np.testing.assert_allclose(voltages, trace["V_mV"], rtol=SINGLE_PRECISION)
    assert max(voltages) > 0
    for time, frame in frames.items():
        assert frame.GetFieldData().GetArray("TimeValue").GetValue(0) == time


def test_the_activation_map_has_the_grid_and_the_time_of_the_probe(results):
    image = read_image(results.folder / "fields" / "activation.vti")
    assert image.GetDimensions() == NODES
    assert image.GetSpacing() == (0.5, 0.5, 0.5)
    assert image.GetOrigin() == (0.25, 0.25, 0.25)
    expected = results.summary["probes"]["far"]["activation_ms"]
    assert at_probe(image, "activation_ms") == pytest.approx(expected, rel=SINGLE_PRECISION)


def test_the_dyads_of_a_probe_average_to_its_trace(results):
    frames, trace = read_series(results.folder / "dyads" / "far.pvd"), results.trace("far")
    assert list(frames) == [0, 4, 8]
    for time, frame in frames.items():
        assert frame.GetDimensions() == (5, 3, 2)
        for name in ("Cai_uM", "Ca_jsr_mM"):
            dyads = vtk_to_numpy(frame.GetPointData().GetArray(name))
            # The cell sums its 30 dyads in single precision.
            expected = pytest.approx(trace[name][trace["t_ms"] == time][0], 30 * SINGLE_PRECISION)
            assert dyads.mean(dtype=float) == expected
