"""Images written by nibabel, pynrrd and PyVista give the tissue that those libraries see."""

import gzip

import nibabel
import nrrd
import numpy as np
import pytest
import pyvista
from vtkmodules.vtkIOXML import vtkXMLImageDataWriter

pytestmark = pytest.mark.unsanitized  # the unit tests read these formats under the sanitizers

SPACING_MM = 0.25
SHAPE = (4, 5, 3)
# Flipped, permuted and unequal. Voxels are odd numbers of nodes, so each has one at its centre.
AFFINE = np.array([[0, -1.25, 0, 7], [0, 0, 0.75, -2], [-0.25, 0, 0, 3], [0, 0, 0, 1]])

RANDOM = np.random.default_rng(4)
LABELS = RANDOM.integers(0, 6, SHAPE).astype(np.int16)
FIBRES = RANDOM.normal(size=(*SHAPE, 3)).astype(np.float32)


def run_on(myoscale, anatomy):
    study = {
        "kind": "tissue",
        "cell": {"model": "luo-rudy-1991"},
        "duration": "0.1 ms",
        "tissue": {
            "anatomy": anatomy,
            "spacing": f"{SPACING_MM} mm",
            "diffusion": {"along": "0.1 mm^2/ms", "across": "0.025 mm^2/ms"},
        },
    }
    return pyvista.read(myoscale.run(study, "--threads", 1).folder / "fields" / "tissue.vti")


def assert_same_tissue(found, affine, labels, fibres):
    """Each node has the label of its voxel and, at the centre, its fibre."""
    steps = affine[:3, :3]
    low_corner = (np.argwhere(labels) @ steps.T).min(axis=0) - abs(steps).sum(axis=1) / 2
    nodes = np.indices(found.dimensions).reshape(3, -1, order="F").T
    points = low_corner + (nodes + 0.5) * SPACING_MM
    indices = np.linalg.solve(steps, points.T)
    voxels = tuple(np.rint(indices).astype(int))
    inside = found["tissue"] > 0
    assert inside.sum() == round(
        np.count_nonzero(labels) * abs(np.linalg.det(steps)) / SPACING_MM**3
    )
    np.testing.assert_array_equal(np.where(inside, found["labels"], 0), labels[voxels])
    central = inside & (abs(indices - voxels).max(axis=0) < 0.01)
    assert central.sum() == np.count_nonzero(labels)
    expected = fibres[voxels][central]
    cosines = (found["fibres"][central] * expected).sum(axis=1) / np.linalg.norm(expected, axis=1)
    np.testing.assert_allclose(abs(cosines), 1, atol=1e-4)


@pytest.mark.parametrize(
    ("kind", "ending", "order", "form", "unit"),
    [
        (nibabel.Nifti1Image, ".nii.gz", "<", "sform", "mm"),
        (nibabel.Nifti2Image, ".nii", ">", "qform", "micron"),
        (nibabel.Nifti1Pair, ".img", ">", None, "mm"),
    ],
)
def test_nifti_is_read_as_nibabel_reads_it(myoscale, kind, ending, order, form, unit):
    per_mm = 1000 if unit == "micron" else 1
    paths = [myoscale.folder / f"{name}{ending}" for name in ("labels", "fibres")]
    # As int16, the fibres need a slope and an intercept.
    for path, data in zip(paths, (LABELS, FIBRES[:, :, :, None]), strict=True):
        image = kind(data, None, kind.header_class(endianness=order), dtype=np.int16)
        image.header["pixdim"][1:4] = np.linalg.norm(AFFINE[:3, :3], axis=0) * per_mm
        image.header.set_xyzt_units(unit)
        if form:
            getattr(image, f"set_{form}")(np.diag([per_mm] * 3 + [1]) @ AFFINE, code=1)
        nibabel.save(image, path)
    labels, fibres = map(nibabel.load, paths)
    found = run_on(myoscale, {"file": paths[0].name, "fibres": paths[1].name})
    assert_same_tissue(
        found, labels.affine / per_mm, labels.get_fdata(), fibres.get_fdata()[:, :, :, 0]
    )


@pytest.mark.parametrize(
    ("ending", "encoding", "order"),
    [(".nrrd", "gzip", ">"), (".nhdr", "raw", "<"), (".nrrd", "ascii", "<")],
)
def test_nrrd_is_read_as_pynrrd_reads_it(myoscale, ending, encoding, order):
    paths = [myoscale.folder / f"{name}{ending}" for name in ("labels", "fibres")]
    steps = AFFINE[:3, :3].T
    contents = [(LABELS, steps), (np.moveaxis(FIBRES, 3, 0), np.vstack([[np.nan] * 3, steps]))]
    for path, (data, directions) in zip(paths, contents, strict=True):
        header = {
            "encoding": encoding,
            "space": "left-posterior-superior",
            "space directions": directions,
            "space origin": AFFINE[:3, 3],
        }
        nrrd.write(str(path), data.astype(data.dtype.newbyteorder(order)), header)
        if encoding != "gzip":
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    (labels, header), (fibres, _) = (nrrd.read(str(path)) for path in paths)
    found = run_on(myoscale, {"file": paths[0].name, "fibres": paths[1].name})
    assert_same_tissue(found, header["space directions"].T, labels, np.moveaxis(fibres, 0, 3))


@pytest.mark.parametrize(
    ("on_cells", "way"), [(False, "binary"), (True, "text"), (True, "raw"), (False, "base64")]
)
def test_vti_is_read_as_pyvista_reads_it(myoscale, on_cells, way):
    spacing = np.linalg.norm(AFFINE[:3, :3], axis=0)
    image = pyvista.ImageData(
        dimensions=np.add(SHAPE, on_cells),
        spacing=spacing,
        direction_matrix=AFFINE[:3, :3] / spacing,
        offset=(2, -3, 1),
    )
    arrays = image.cell_data if on_cells else image.point_data
    arrays["fibres"] = FIBRES.reshape(-1, 3, order="F")
    arrays["labels"] = LABELS.ravel(order="F")
    path = myoscale.folder / "heart.vti"
    if way in ("binary", "text"):
        image.save(path, binary=way == "binary")
    else:
        writer = vtkXMLImageDataWriter(file_name=str(path), encode_appended_data=way == "base64")
        writer.SetInputData(image)
        writer.SetByteOrderToBigEndian()
        writer.SetHeaderTypeToUInt64()
        writer.SetBlockSize(64)
        writer.Write()
    seen = pyvista.read(path)
    if way == "text":
        path.write_bytes(gzip.compress(path.read_bytes().replace(b"\n", b"\r\n")))
    assert_same_tissue(
        run_on(myoscale, {"file": path.name}),
        seen.index_to_physical_matrix,
        seen["labels"].reshape(SHAPE, order="F"),
        seen["fibres"].reshape(*SHAPE, 3, order="F"),
    )
