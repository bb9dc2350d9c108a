"""What a checkpoint keeps of a run's measurements, and what it checks before it goes on."""

import re
import shutil
import zlib
from contextlib import contextmanager

import h5py
import numpy as np
import pytest

STUDY = {
    "kind": "tissue",
    "duration": "4 ms",
    "cell": {"model": "luo-rudy-1991"},
    "tissue": {"nodes": [12, 9, 1], "spacing": "0.25 mm"},
    "regions": [{"nodes": {"x": 5, "y": 0}, "cell": {"model": "dyad", "dyads": [6, 1, 1]}}],
    "stimuli": [{"nodes": {"x": [0, 3]}}],
    "probes": {"a": {"node": [5, 0], "dyads_every": "2 ms"}},
    "record": {"fields_every": "2 ms"},
    "ecg": {"electrodes": {"far": ["30 mm", "0 mm", "0 mm"]}},
}


@pytest.fixture(scope="module")
def saved(module_myoscale):
    return module_myoscale.run(STUDY).folder


@pytest.fixture
def folder(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "copy")


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@contextmanager
def editing(folder):
    """Opens the checkpoint, and afterwards gives it the checksum of what it has become."""
    path = folder / "checkpoint.h5"
    with h5py.File(path, "r+") as file:
        yield file
        file["checksum"][...] = 0
        place = file["checksum"].id.get_offset()
    whole = bytearray(path.read_bytes())
    whole[place : place + 4] = zlib.crc32(whole).to_bytes(4, "little")
    path.write_bytes(whole)


def refusal(myoscale, folder):
    before = contents(folder)
    message = myoscale("resume", folder, "--set", "duration=6 ms", status=2).stderr
    assert contents(folder) == before
    return message


def test_without_its_movie_and_histories_only_the_report_is_poorer(myoscale, folder):
    with editing(folder) as file:
        for group in ("movie", "probes/a/history", "probes/a/scan", "ecg/history"):
            del file["measured"][group]
    shutil.rmtree(folder / "figures")
    myoscale("resume", folder, "--set", "duration=6 ms")
    whole = myoscale.run(STUDY | {"duration": "6 ms"}).folder
    for name in ("traces/a.csv", "ecg.csv", "fields/000003.vti"):
        assert (folder / name).read_bytes() == (whole / name).read_bytes()
    lost = set(contents(whole)) - set(contents(folder))
    assert lost == {"figures/movie.svg", "figures/line-scan-a.svg"}


@pytest.mark.parametrize(
    ("name", "change", "reason"),
    [
        ("traces/a.csv", lambda old: old[:-9], r"a.csv cannot be continued: it has [\d,]+ bytes"),
        ("ecg.csv", lambda old: old.replace(b"\n", b"\r\n"), "ecg.csv .* has been changed since"),
        ("ecg.csv", None, "ecg.csv cannot be continued: No such file"),
        ("fields/000001.vti", None, "000001.vti is missing"),
        ("dyads/a/000002.vti", lambda old: b"", "000002.vti is missing or empty"),
    ],
)
def test_records_that_are_not_as_they_were_are_refused(myoscale, folder, name, change, reason):
    with (folder / "traces" / "a.csv").open("a") as later:
        later.write("5,0\n" if name != "traces/a.csv" else "")
    if change:
        (folder / name).write_bytes(change((folder / name).read_bytes()))
    else:
        (folder / name).unlink()
    assert re.search(reason, refusal(myoscale, folder))


@pytest.mark.parametrize(
    ("group", "name", "value", "reason"),
    [
        ("tissue", "step", -1, "tissue/step is -1"),
        ("tissue", "body_digest", 1, "another anatomy"),
        ("tissue", "matter_digest", 1, "other scar or fibrosis"),
        ("tissue", "cell_regions_digest", 1, "other regions of cells"),
        ("cells/region_0", "step", 3, "region_0/step is 3"),
        ("cells/region_0", "maps_digest", 1, "other maps of channels"),
        ("measured/ecg", "samples", 10**6, "samples is 1000000"),
        ("measured/movie", "looks_per_frame", 0, "looks_per_frame is 0"),
        ("measured/probes/a/scan", "every_steps", 0, "every_steps is 0"),
    ],
)
def test_values_that_do_not_fit_are_refused(myoscale, folder, group, name, value, reason):
    with editing(folder) as file:
        file[group].attrs.modify(name, value)
    assert reason in refusal(myoscale, folder)


def mix(bits):
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
    return bits ^ bits >> 31


@pytest.mark.parametrize(
    ("table", "place", "number"),
    [
        ("measured/probes/a/tracker", 1, -1),
        ("measured/probes/a/open_beat/window", 1, 500),
        ("measured/probes/a/open_beat/window", 9, 513),
        ("measured/probes/a/open_beat/climbs", 3, np.nan),
        ("measured/probes/a/history/extent", 0, 5000),
        ("measured/tips/tracker", 0, 99),
        ("cells/region_0/ryrs", 0, 200),
        ("cells/region_0/fired_step", 0, -(2**31)),
    ],
)
def test_tables_that_contradict_themselves_are_refused(myoscale, folder, table, place, number):
    with editing(folder) as file:
        values = file[table][:]
        values.flat[place] = number
        file[table][:] = values
    assert "has impossible values" in refusal(myoscale, folder)


def test_the_digests_are_those_of_format_1(saved):
    with h5py.File(saved / "checkpoint.h5") as file:
        found = file["tissue"].attrs
        assert found["body_digest"] == sum(mix(voxel + 1) for voxel in range(12 * 9)) % 2**64
        assert found["cell_regions_digest"] == mix(mix(5 + 0x9E3779B97F4A7C15) ^ 1)


CELLML = """\
<model xmlns="http://www.cellml.org/cellml/1.1#" xmlns:xlink="http://www.w3.org/1999/xlink"
       name="{name}">{content}</model>"""
IMPORT = '<import xlink:href="part.cellml"><component name="membrane" component_ref="c"/></import>'
PART = """
<component name="c">
  <variable name="time" units="dimensionless"/>
  <variable name="V" units="dimensionless" initial_value="-60"/>
  <math xmlns="http://www.w3.org/1998/Math/MathML"><apply><eq/>
    <apply><diff/><bvar><ci>time</ci></bvar><ci>V</ci></apply>
    <apply><minus/><cn>{}</cn><ci>V</ci></apply>
  </apply></math>
</component>"""


def test_a_change_in_a_file_that_the_model_imports_is_noticed(myoscale):
    model = myoscale.write(CELLML.format(name="whole", content=IMPORT), "whole.cellml")
    myoscale.write(CELLML.format(name="part", content=PART.format(-80)), "part.cellml")
    study = {"kind": "cell", "duration": "1 ms", "dt": "0.1 ms", "stimuli": []}
    folder = myoscale.run(study | {"cell": {"model": str(model)}}).folder
    myoscale("resume", folder, "--set", "duration=2 ms")
    myoscale.write(CELLML.format(name="part", content=PART.format(-81)), "part.cellml")
    assert "or of a file that it imports" in refusal(myoscale, folder)


def test_a_change_in_the_data_of_a_detached_header_is_noticed(myoscale):
    header = "NRRD0004\ntype: float\ndimension: 3\nsizes: 12 9 1\nspacings: 0.25 0.25 0.25\n"
    header += 'units: "mm" "mm" "mm"\nendian: little\nencoding: raw\ndata file: block.raw\n'
    values = np.linspace(0.5, 1, 12 * 9, dtype="<f4")
    myoscale.write(values.tobytes(), "block.raw")
    field = {"file": str(myoscale.write(header, "block.nhdr"))}
    folder = myoscale.run(STUDY | {"cell": STUDY["cell"] | {"scale": {"IK": field}}}).folder
    values[50] += 0.001
    myoscale.write(values.tobytes(), "block.raw")
    assert "other values of scale.IK" in refusal(myoscale, folder)


@pytest.mark.slow
def test_a_spiral_keeps_its_tips_and_its_thinned_histories(myoscale, repository):
    """Long enough for the movie and the histories to have halved their resolution."""
    spiral = repository / "examples" / "spiral.yaml"
    coarser = (
        "tissue.nodes=[200, 200]",
        "tissue.spacing=0.2 mm",
        "stimuli.1.nodes.y=[0, 99]",
        "probes={centre: {node: [100, 100]}}",
        "record.movie_every=0.5 ms",
    )
    flags = ["--threads", 1, *(word for key in coarser for word in ("--set", key))]
    whole = myoscale.run(spiral, *flags, "--set", "duration=700 ms")
    broken = myoscale.run(spiral, *flags, "--set", "duration=433.3 ms")
    assert broken.summary["tips"]["at_end"] > 0
    myoscale("resume", broken.folder, "--threads", 1, "--set", "duration=700 ms")
    for key in ("state_hash", "tips", "probes", "dominant_frequency_Hz", "triggered_ms"):
        assert broken.summary.get(key) == whole.summary.get(key)
    expected, found = contents(whole.folder), contents(broken.folder)
    timed = {"summary.json", "report.html", "checkpoint.h5", "figures/time.svg"}
    assert {name for name in expected | found if expected.get(name) != found.get(name)} <= timed
