"""The results folder, also of runs that end badly, and the manual's account of it."""

import re
import resource
import signal
import subprocess
import time
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import Results
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLImageDataReader

SHEET = """
kind: tissue
duration: 10 ms
cell: {dyads: [4, 3, 2]}
tissue: {nodes: [6, 2]}
stimuli: [{nodes: {x: 0}}]
probes: {far: {node: [5, 1], dyads_every: 5 ms}}
record: {fields_every: 2 ms}
"""
ENDLESS = "kind: cell\nduration: 1e4 s\nstimuli: [{}]\ncell: {dyads: [100, 2, 2]}\n"


@pytest.fixture(scope="module")
def sheet(module_myoscale):
    return module_myoscale.run(SHEET)


def read_image(path):
    reader = vtkXMLImageDataReader()
    reader.SetFileName(str(path))
    reader.Update()
    return reader.GetOutput()


def values(image, name):
    return vtk_to_numpy(image.GetPointData().GetArray(name))


def read_frames(index):
    return {
        float(entry.get("timestep")): read_image(index.parent / entry.get("file"))
        for entry in ElementTree.parse(index).iter("DataSet")
    }


def assert_whole_rows(results):
    """Returns the time of the last."""
    assert (results.folder / "traces" / "cell.csv").read_bytes().endswith(b"\n")
    trace = results.trace()
    assert len(trace["t_ms"]) > 1
    assert np.array_equal(trace["t_ms"], np.arange(len(trace["t_ms"])))
    assert np.isfinite(list(trace.values())).all()
    return trace["t_ms"][-1]


def test_frames_hold_what_the_probe_saw(sheet):
    trace = sheet.trace("far")
    fields = read_frames(sheet.folder / "fields.pvd")
    assert list(fields) == [0, 2, 4, 6, 8, 10]
    for t, image in fields.items():
        assert values(image, "V_mV")[-1] == np.float32(trace["V_mV"][int(t)])
    dyads = read_frames(sheet.folder / "dyads" / "far.pvd")
    assert list(dyads) == [0, 5, 10]
    assert dyads[10].GetDimensions() == (4, 3, 2)
    assert values(dyads[10], "Cai_uM").mean() == pytest.approx(trace["Cai_uM"][10], rel=1e-5)


def test_the_activation_map_lies_where_the_nodes_are(sheet):
    image = read_image(sheet.folder / "fields" / "activation.vti")
    assert image.GetBounds() == (0.25, 2.75, 0.25, 0.75, 0.25, 0.25)
    activation = values(image, "activation_ms").reshape(2, 6)
    assert activation[1, 5] == np.float32(sheet.summary["probes"]["far"]["activation_ms"])
    assert (np.diff(activation) > 0).all()
    assert np.isnan(values(image, "APD_ms")).all()


def test_the_summary_adds_up(sheet):
    summary = sheet.summary
    assert (summary["format"], summary["status"], summary["steps"]) == (1, "complete", 200)
    assert re.fullmatch("[0-9a-f]{16}", summary["state_hash"])
    sections = summary["section_seconds"]
    assert sum(sections.values()) == pytest.approx(summary["wall_seconds"])
    assert sum(summary["subsection_seconds"]["cells"].values()) == pytest.approx(sections["cells"])
    # A myocyte is a cylinder of radius 11 um and length 100 um.
    myocytes = 0.5**3 / (np.pi * 0.011**2 * 0.1)
    assert summary["myocytes_per_node"] == pytest.approx(myocytes, rel=1e-3)


def test_the_manual_names_every_key_of_the_summary(sheet, repository):
    manual = (repository / "docs" / "results.md").read_text(encoding="utf-8")
    probe = sheet.summary["probes"]["far"]
    keys = {*sheet.summary, *sheet.summary["section_seconds"], *probe, *probe["beats"][0]}
    assert {key for key in keys if not re.search(rf"[`.]{key}[`.]", manual)} == set()


def stop_once_rows_are_written(myoscale, stop):
    folder = myoscale.folder / "out"
    trace = folder / "traces" / "cell.csv"
    words = [myoscale.command, "run", myoscale.write(ENDLESS), "--out", folder, "--quiet"]
    with subprocess.Popen(words, stderr=subprocess.DEVNULL) as process:
        try:
            while not (trace.exists() and trace.read_bytes().count(b"\n") > 2):
                assert process.poll() is None
                time.sleep(0.02)
            assert "in use" in myoscale("run", "dyad", "--out", folder, status=2).stderr
            process.send_signal(stop)
            assert process.wait(timeout=60) != 0
        finally:
            process.kill()
    return Results(folder, process)


def test_ctrl_c_keeps_every_row_the_summary_and_the_report(myoscale):
    results = stop_once_rows_are_written(myoscale, signal.SIGINT)
    assert results.summary["status"] == "interrupted"
    assert assert_whole_rows(results) == int(results.summary["time_ms"])
    assert "interrupted" in (results.folder / "report.html").read_text(encoding="utf-8")


def test_a_kill_keeps_the_rows_written(myoscale):
    assert assert_whole_rows(stop_once_rows_are_written(myoscale, signal.SIGKILL)) >= 1


def test_divergence_is_named_and_keeps_the_rows_before_it(myoscale):
    shock = "stimuli=[{start: 5 ms, strength: 1e9 A/F}]"
    results = myoscale.run(ENDLESS, "--set", shock, status=1)
    assert re.search(r"finite in node \(0, 0, 0\) at 5\.\d+ ms", results.process.stderr)
    assert results.summary["status"] == "diverged"
    assert results.summary["error"] in results.process.stderr
    assert assert_whole_rows(results) == 5
    assert "diverged" in (results.folder / "report.html").read_text(encoding="utf-8")


def limited(kind, size):
    return lambda: resource.setrlimit(kind, (size, size))


def test_a_full_disk_ends_the_run_and_leaves_no_half_written_file(myoscale):
    results = myoscale.run(ENDLESS, status=1, preexec_fn=limited(resource.RLIMIT_FSIZE, 20_000))
    assert "cell.csv: cannot write" in results.process.stderr
    assert results.summary["status"] == "failed"
    assert_whole_rows(results)
    assert list(results.folder.rglob("*.part")) == []


@pytest.mark.unsanitized
@pytest.mark.parametrize("kind", [resource.RLIMIT_AS, resource.RLIMIT_DATA])
def test_a_limit_on_the_process_counts_as_a_limit_on_memory(myoscale, kind):
    study = "kind: tissue\nduration: 1 ms\ntissue:\n  nodes: [20, 10, 10]\n"
    results = myoscale.run(study, status=2, preexec_fn=limited(kind, 400_000_000))
    assert re.search(r"study.yaml:4: tissue.nodes .* needs \d+ MB", results.process.stderr)
    assert not results.folder.exists()


@pytest.mark.unsanitized
def test_the_example_of_the_c_api_compiles_and_runs(myoscale, repository):
    manual = (repository / "docs" / "c-api.md").read_text(encoding="utf-8")
    source = myoscale.write(re.search("```c\n(.*?)```", manual, re.DOTALL)[1], "example.c")
    build, program = myoscale.command.parent, myoscale.folder / "example"
    flags = [f"-I{repository}/include", f"-L{build}", "-lmyoscale", f"-Wl,-rpath,{build}"]
    subprocess.run(["cc", "-Wall", "-Wextra", "-Werror", source, *flags, "-o", program], check=True)
    process = subprocess.run(program, cwd=myoscale.folder, capture_output=True, check=True)
    voltages = Results(myoscale.folder / "blocked", process).trace()["V_mV"]
    expected = [f"{t} ms: {voltages[t]:.2f} mV" for t in range(100, 501, 100)]
    assert process.stdout.decode().splitlines() == expected


def test_pulses_on_a_holding_current_each_start_a_beat(myoscale):
    holding = {"duration": "500 ms", "strength": "0.01 A/F"}
    paced = {"start": "50 ms", "period": "400 ms"}
    study = {"kind": "cell", "duration": "500 ms", "cell": {"dyads": [4, 1, 1]}}
    beats = myoscale.run(study | {"stimuli": [holding, paced]}).summary["probes"]["cell"]["beats"]
    assert [beat["start_ms"] for beat in beats if beat["fired"]] == [50, 450]


def test_a_resolved_study_that_is_made_longer_goes_on_pacing(myoscale):
    study = {"kind": "cell", "duration": "10 ms", "cell": {"dyads": [4, 1, 1]}}
    first = myoscale.run(study | {"stimuli": [{"period": "400 ms"}]})
    longer = myoscale.run(first.folder / "study.yaml", "--set", "duration=810ms")
    assert [beat["start_ms"] for beat in longer.summary["probes"]["cell"]["beats"]] == [0, 400, 800]
