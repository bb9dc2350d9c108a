"""Maps within the dyad cell, as a user writes them and as the frames show them."""

import numpy as np
import pytest
import yaml
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkIOImage import vtkNIFTIImageWriter
from vtkmodules.vtkIOXML import vtkXMLImageDataReader, vtkXMLImageDataWriter

SIZE = (4, 3, 2)


def study(maps, size=SIZE, **keys):
    cell = {"model": "dyad", "dyads": list(size), "maps": maps}
    short = {"kind": "cell", "duration": "0.1 ms", "record": {"dyads_every": "0.1 ms"}}
    return short | {"cell": cell} | keys


def frame_of(results):
    """The arrays of the first frame, indexed by x, y, z."""
    reader = vtkXMLImageDataReader()
    reader.SetFileName(str(next(results.folder.rglob("000000.vti"))))
    reader.Update()
    image = reader.GetOutput()
    points = image.GetPointData()
    arrays = (points.GetArray(i) for i in range(points.GetNumberOfArrays()))
    return {a.GetName(): vtk_to_numpy(a).reshape(image.GetDimensions(), order="F") for a in arrays}


def save_image(path, writer, **arrays):
    image = vtkImageData()
    for name, values in arrays.items():
        image.SetDimensions(values.shape)
        array = numpy_to_vtk(values.ravel(order="F"), deep=True)
        array.SetName(name)
        image.GetPointData().AddArray(array)
        image.GetPointData().SetActiveScalars(name)
    writer.SetFileName(str(path))
    writer.SetInputData(image)
    writer.Write()


def test_ranges_show_in_the_frames_and_the_later_entry_wins(myoscale):
    maps = [{"dyads": {"x": [1, 2]}, "ltype": 0, "ryrs": 50}, {"dyads": {"z": 1}, "ryrs": 7}]
    frame = frame_of(myoscale.run(study(maps)))
    ltype, ryrs = np.full(SIZE, 15), np.full(SIZE, 100)
    ltype[1:3], ryrs[1:3], ryrs[:, :, 1] = 0, 50, 7
    assert np.array_equal(frame["ltype"], ltype)
    assert np.array_equal(frame["ryrs"], ryrs)
    assert "ltype" not in frame_of(myoscale.run(study([])))


def test_random_maps_have_their_statistics_and_follow_their_seeds(myoscale):
    maps = [
        {"dyads": {"x": [0, 49]}, "fraction": 0.3, "ltype": 0},
        {"ryrs": {"mean": 100, "sd": 20}, "seed": 5},
    ]
    first, second = (frame_of(myoscale.run(study(maps, (100, 10, 10), seed=s))) for s in (1, 2))
    orphaned = first["ltype"] == 0
    assert (orphaned[:50].sum(), orphaned[50:].sum()) == (1500, 0)
    # The tolerances are four standard errors.
    assert orphaned[:, :, :5].sum() == pytest.approx(750, abs=65)
    assert (orphaned & (second["ltype"] == 0)).sum() == pytest.approx(450, abs=60)
    assert first["ryrs"].mean() == pytest.approx(100, abs=0.8)
    assert first["ryrs"].std() == pytest.approx(20, abs=0.6)
    assert np.array_equal(first["ryrs"], second["ryrs"])


TABLE = "x,y,z,ltype,ryrs\n0,0,0,0,80\n3,1,0,,255\n2,2,1,30,\n"
SAVED = {
    "clean": TABLE.encode(),
    "excel": b"\xef\xbb\xbf" + TABLE.replace("\n", ",,\r\n").encode() + b",,,,,,\r\n",
    "european": ("sep=;\n" + TABLE.replace(",", ";").replace("80", "80,0")).encode(),
    "unicode_text": TABLE.replace(",", "\t").upper().encode("utf-16"),
    "old_mac": TABLE.replace("\n", "\r").rstrip().encode(),
    "typed": ("# from a; note\n\n" + TABLE.replace(",", " ,\u00a0")).encode(),
    "quoted": '"","ryrs","note, ""µ""","z","y","x","ltype"\n"1",8e1,"a,\nb",0,0,0,0.0\n'
    '"2","255","",0,1,3\n"3",NA,,1,2,2,30\n'.encode("cp1252"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_reads_as_spreadsheets_save_it(myoscale, form):
    myoscale.write(SAVED[form], "counts.csv")
    frame = frame_of(myoscale.run(study([{"file": "counts.csv"}])))
    ltype, ryrs = np.full(SIZE, 15), np.full(SIZE, 100)
    ltype[0, 0, 0], ltype[2, 2, 1], ryrs[0, 0, 0], ryrs[3, 1, 0] = 0, 30, 80, 255
    assert np.array_equal(frame["ltype"], ltype)
    assert np.array_equal(frame["ryrs"], ryrs)


def test_images_give_a_count_to_each_dyad_and_the_resolved_study_finds_them(myoscale):
    random = np.random.default_rng(1)
    tubules, ryrs = random.integers(0, 2, SIZE, np.uint8), random.integers(0, 256, SIZE, np.int16)
    save_image(myoscale.folder / "tubules.nii", vtkNIFTIImageWriter(), mask=tubules)
    save_image(myoscale.folder / "both.vti", vtkXMLImageDataWriter(), ryrs=ryrs, other=tubules)
    maps = [{"ltype": {"file": "tubules.nii", "times": 15}}, {"file": "both.vti"}]
    resolved = myoscale.run(study(maps)).folder / "study.yaml"
    frame = frame_of(myoscale.run(resolved))
    assert np.array_equal(frame["ltype"], 15 * tubules)
    assert np.array_equal(frame["ryrs"], ryrs)
    assert "one voxel for each dyad" in myoscale.refusal(study(maps, (3, 4, 2)))
    assert "say what it holds" in myoscale.refusal(study([{"file": "tubules.nii"}]))


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("", "counts.csv: is empty"),
        ("1,2,0,4\n", "counts.csv:1: has no column called x"),
        ("x,y,z,count\n0,0,0,1\n", "counts.csv:1: has no column called ltype or ryrs"),
        ("x,y,z,ryrs\n", "has no row under"),
        ("x,y,z,ryrs\n\n4,0,0,1\n", 'counts.csv:3: x is "4"; it must be an index from 0 to 3'),
        ("x,y,z,ryrs\r\n0,0,0,256\r\n", 'counts.csv:2: ryrs is "256"'),
        ('x,y,z,ryrs\n0,0,0,"1,000"\n', 'counts.csv:2: ryrs is "1,000"'),
        ("x;y;z;ryrs\n0;0;0;1,5\n", 'counts.csv:2: ryrs is "1,5"'),
        ("x,y,z,ryrs\n0,0,0,1,5\n", "counts.csv:2: has 5 entries"),
        ("x,y,z,ryrs\n0,0,0,1\n0,0,0,2\n", "counts.csv:3: is a second row for dyad (0, 0, 0)"),
        ('x,y,z,ryrs,note\n0,0,0,1,"a\n1,0,0,1,b\n', "counts.csv:2: opens a quote"),
    ],
)
def test_a_faulty_table_is_refused_with_its_line(myoscale, table, cause):
    myoscale.write(table, "counts.csv")
    assert cause in myoscale.refusal(study([{"file": "counts.csv"}]))


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("{fraction: 0.5}", "cell.maps.0 changes nothing"),
        ("{dyads: {x: [0, 4]}, ltype: 0}", "it must be from 0 to 3"),
        ("{dyads: {x: [2, 1]}, ltype: 0}", "covers no dyad"),
        ("{ltype: 256}", "it must be from 0 to 255"),
        ("{ryrs: 5, seed: 3}", "seed has no effect"),
        ("{file: lost.csv}", "lost.csv"),
    ],
)
def test_a_faulty_entry_is_refused(myoscale, entry, cause):
    assert cause in myoscale.refusal(study([yaml.safe_load(entry)]))


def test_a_single_cell_takes_no_field(myoscale):
    field = "cell.scale.IKs={gradient: x, from: 1, to: 2}"
    assert "is a field, which needs tissue" in myoscale.refusal(study([]), "--set", field)
