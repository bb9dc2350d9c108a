"""A run that is stopped in any way, and resumed anywhere, leaves what an unbroken run leaves."""

import json
import random
import resource
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager

import h5py
import numpy as np
import pytest
import yaml
from conftest import Results
from sealing import reseal
from test_results import read_frames, values

DYADS = {"model": "dyad", "dyads": [4, 3, 2]}
CELL = {
    "kind": "cell",
    "duration": "40 ms",
    "cell": DYADS,
    "stimuli": [{"start": "1 ms"}],
    "record": {"dyads_every": "10 ms"},
}
DYAD_TISSUE = {
    "kind": "tissue",
    "duration": "20 ms",
    "cell": DYADS,
    "tissue": {"nodes": [6, 3]},
    "stimuli": [{"nodes": {"x": 0}}],
    "probes": {"far": {"node": [5, 1], "dyads_every": "5 ms"}},
    "record": {"fields_every": "2 ms", "movie_every": "1 ms"},
}
SPIRAL = {
    "kind": "tissue",
    "duration": "120 ms",
    "dt": "0.1 ms",
    "adaptive": True,
    "cell": {"model": "luo-rudy-1991", "set": {"G_si": "0 mS/cm^2"}},
    "tissue": {"nodes": [40, 40], "spacing": "0.2 mm", "diffusion": "0.02 mm^2/ms"},
    "stimuli": [
        {"nodes": {"x": [0, 2]}, "duration": "2 ms", "strength": "40 A/F"},
        {
            "nodes": {"y": [0, 19]},
            "trigger": {"probe": "centre", "falls_below": "-70 mV"},
            "voltage": "0 mV",
        },
    ],
    "record": {"fields_every": "10 ms", "fields_format": "vtkhdf", "movie_every": "4 ms"},
}
VENTRICLES = {
    "kind": "tissue",
    "duration": "12 ms",
    "dt": "0.02 ms",
    "cell": {"model": "luo-rudy-1991"},
    "tissue": {"anatomy": {"ventricles": "rabbit"}, "spacing": "1.5 mm", "diffusion": "1 mm^2/ms"},
    "stimuli": [{"sphere": {"centre": "apex", "radius": "5 mm"}}],
    "ecg": {"leads": "standard"},
    "record": {"fields_every": "4 ms", "movie_every": "2 ms"},
}
MIXED = {
    "kind": "tissue",
    "duration": "30 ms",
    "cell": {"model": "luo-rudy-1991"},
    "tissue": {"nodes": [24, 2], "spacing": "0.2 mm", "diffusion": "0.1 mm^2/ms"},
    "regions": [{"nodes": {"x": [10, 13]}, "cell": DYADS | {"start": "standard"}}],
    "stimuli": [{"nodes": {"x": [0, 4]}, "start": "1 ms", "duration": "1 ms"}],
    "probes": {"within": {"node": [12, 0]}, "after": {"node": [20, 1]}},
    "record": {"fields_every": "1 ms", "movie_every": "1 ms"},
}
ENDLESS = CELL | {"duration": "1 h", "record": {}}


def without_timings(summary):
    varying = ("seconds", "per_second", "threads", "isa", "warnings")
    return {
        key: without_timings(value) if isinstance(value, dict) else value
        for key, value in summary.items()
        if not any(part in key for part in varying)
    }


def datasets(path):
    found = {}
    with h5py.File(path) as file:
        file.visititems(
            lambda name, item: found.update(
                {name: item[()].tobytes() if isinstance(item, h5py.Dataset) else str([*item.attrs])}
            )
        )
        found["count"] = file["VTKHDF/Steps"].attrs["NSteps"]
    return found


def files(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def assert_same_results(folder, expected):
    ours, theirs = files(folder), files(expected)
    assert sorted(ours) == sorted(theirs)
    summaries = [without_timings(json.loads(each["summary.json"])) for each in (ours, theirs)]
    assert summaries[0] == summaries[1]
    for name in ours.keys() - {"summary.json", "checkpoint.h5", "report.html", "figures/time.svg"}:
        if name.endswith(".vtkhdf"):
            assert datasets(folder / name) == datasets(expected / name)
        else:
            assert ours[name] == theirs[name], name


def checkpoint_ms(folder):
    with h5py.File(folder / "checkpoint.h5") as file:
        return file.attrs["time_ms"]


@contextmanager
def running(myoscale, *words):
    command = [myoscale.command, *map(str, words), "--threads", "1"]
    with subprocess.Popen(command, cwd=myoscale.folder, stderr=subprocess.PIPE, text=True) as run:
        try:
            yield run
        finally:
            run.kill()


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.002)


@pytest.mark.parametrize(
    ("study", "stops"),
    [
        pytest.param(CELL, ["1.2 ms", "25 ms"], id="cell"),
        pytest.param(DYAD_TISSUE, ["7.35 ms"], id="dyad tissue"),
        pytest.param(SPIRAL, ["20 ms", "95.1 ms"], id="spiral", marks=pytest.mark.unsanitized),
        pytest.param(VENTRICLES, ["5.5 ms"], id="ventricles", marks=pytest.mark.unsanitized),
        pytest.param(MIXED, ["6.01 ms"], id="mixed"),
    ],
)
def test_a_run_in_parts_leaves_the_folder_of_an_unbroken_one(myoscale, study, stops):
    whole = myoscale.run(study, "--threads", 1)
    parts = myoscale.run(study, "--threads", 1, "--set", f"duration={stops[0]}")
    machines = (("--threads", 3 if study is MIXED else 2), ("--threads", 1, "--isa", "generic"))
    for duration, machine in zip([*stops[1:], study["duration"]], machines, strict=False):
        with h5py.File(parts.folder / "checkpoint.h5") as file:
            seconds = file["run"].attrs["stepping_seconds"]
        myoscale("resume", parts.folder, "--set", f"duration={duration}", *machine)
    assert_same_results(parts.folder, whole.folder)
    assert parts.summary["warnings"] == whole.summary["warnings"]
    assert parts.summary["wall_seconds"] > seconds


@pytest.mark.parametrize("study", [MIXED, SPIRAL | {"duration": "30 ms"}], ids=["vti", "vtkhdf"])
def test_what_was_written_after_the_checkpoint_is_not_repeated(myoscale, study):
    expected = myoscale.run(study, "--set", "duration=15 ms", "--threads", 1)
    early = myoscale.run(study, "--set", "duration=10 ms", "--threads", 1)
    late = myoscale.run(study, "--threads", 1)
    shutil.copy(early.folder / "checkpoint.h5", late.folder)
    (late.folder / "checkpoint.h5.part").write_text("half")
    mine = [late.folder / name for name in ("figures/mine.svg", "movie.mp4.part")]
    for path in mine:
        path.write_text("the user's")
    myoscale("resume", late.folder, "--set", "duration=10 ms", "--threads", 1)
    myoscale("resume", late.folder, "--set", "duration=15 ms", "--threads", 1)
    for path in mine:
        path.unlink()
    assert_same_results(late.folder, expected.folder)


def test_signals_write_checkpoints_and_a_live_folder_is_refused(myoscale):
    out = myoscale.folder / "out"
    with running(myoscale, "run", myoscale.write(ENDLESS), "--out", out) as process:
        assert "Running" in process.stderr.readline()
        assert "in use" in myoscale("resume", out, status=2).stderr
        process.send_signal(signal.SIGUSR1)
        wait_for((out / "checkpoint.h5").exists, process)
        first_ms = checkpoint_ms(out)
        process.send_signal(signal.SIGUSR1)
        wait_for(lambda: checkpoint_ms(out) > first_ms, process)
        process.send_signal(signal.SIGTERM)
        assert f"myoscale resume {out}" in process.stderr.read()
        assert process.wait() == 1
    results = Results(out, process)
    assert checkpoint_ms(out) == results.summary["time_ms"]
    with running(myoscale, "resume", out) as process:
        assert "Resuming" in process.stderr.readline()
        assert not (out / "summary.json").exists()
        process.send_signal(signal.SIGINT)
        assert process.wait() == 1
    duration = f"duration={int(checkpoint_ms(out)) + 5} ms"
    myoscale("resume", out, "--set", duration)
    assert_same_results(out, myoscale.run(ENDLESS, "--set", duration).folder)


def test_checkpoints_come_by_the_clock(myoscale):
    out = myoscale.folder / "out"
    study = myoscale.write(ENDLESS | {"checkpoint": {"wall_every": "20 ms"}})
    with running(myoscale, "run", study, "--out", out) as process:
        wait_for((out / "checkpoint.h5").exists, process)
        first_ms = checkpoint_ms(out)
        wait_for(lambda: checkpoint_ms(out) > first_ms, process)


def test_false_writes_none_and_check_counts_them(myoscale):
    results = myoscale.run(CELL | {"checkpoint": False})
    assert "has no checkpoint" in myoscale("resume", results.folder, status=2).stderr

    def output_mb(checkpoint):
        study = myoscale.write(CELL | {"cell": {}, "record": {}, "checkpoint": checkpoint})
        size, unit = myoscale("check", study).stdout.split()[-2:]
        return float(size) * {"kB": 1e-3, "MB": 1}[unit]

    none, one, two = map(output_mb, (False, True, {"every": "5 ms"}))
    written = myoscale.run(CELL | {"cell": {}, "duration": "0.1 ms"}).folder / "checkpoint.h5"
    assert written.stat().st_size / 1e6 < one - none < 3
    assert two - one == pytest.approx(one - none, rel=0.2)


def test_a_diverged_run_keeps_its_last_good_checkpoint(myoscale):
    shock = {"start": "5 ms", "duration": "1 ms", "strength": "1e300 A/F"}
    results = myoscale.run(CELL | {"stimuli": [shock], "checkpoint": {"every": "2 ms"}}, status=1)
    assert checkpoint_ms(results.folder) == 4
    later = myoscale.write(CELL | {"start_from": str(results.folder)})
    assert "at 4 ms of a run that has not reached its end" in myoscale("check", later).stderr
    myoscale("resume", results.folder, "--set", "duration=5 ms")
    assert "has not reached" not in myoscale("check", later).stderr


@pytest.fixture(scope="module")
def complete(module_myoscale):
    return module_myoscale.run(MIXED | {"duration": "5 ms"}, "--threads", 1).folder


@pytest.fixture
def out(myoscale, complete):
    return shutil.copytree(complete, myoscale.folder / "out")


def test_a_complete_run_is_left_as_it_is_unless_its_report_is_missing(myoscale, out, complete):
    for flags in ((), ("--set", "duration=0.005 s")):
        assert "already complete" in myoscale("resume", out, *flags).stderr
        assert files(out) == files(complete)
    (out / "report.html").unlink()
    myoscale("resume", out)
    assert_same_results(out, complete)


def rewrite(path, change):
    path.write_bytes(change(path.read_bytes()))


def flip_a_voltage(out):
    with h5py.File(out / "checkpoint.h5") as file:
        at = file["tissue/V_mV"].id.get_offset()
    rewrite(out / "checkpoint.h5", lambda old: old[:at] + bytes([old[at] ^ 1]) + old[at + 1 :])


def make_newer(out):
    with h5py.File(out / "checkpoint.h5", "r+") as file:
        file.attrs["format"] = 2
    rewrite(out / "study.yaml", lambda old: old + b"key_of_the_future: 1\n")


FAULTS = {
    "it fails its checksum": flip_a_voltage,
    "is cut short": lambda out: rewrite(out / "checkpoint.h5", lambda old: old[:-100]),
    "not an HDF5 file": lambda out: (out / "checkpoint.h5").write_text("kind: cell\n" * 9),
    "not a checkpoint of myoscale": lambda out: h5py.File(out / "checkpoint.h5", "w").close(),
    "has format 2, which is newer": make_newer,
    "different study than out/study.yaml: tissue.diffusion": lambda out: rewrite(
        out / "study.yaml", lambda old: old.replace(b"0.1 mm^2/ms", b"0.09 mm^2/ms")
    ),
    "the checkpoint lacks title": lambda out: rewrite(
        out / "study.yaml", lambda old: old + b"title: new\n"
    ),
    "has no study.yaml": lambda out: (out / "study.yaml").unlink(),
    "after.csv": lambda out: rewrite(out / "traces/after.csv", lambda old: old[:-30]),
    "000002.vti is missing": lambda out: (out / "fields/000002.vti").unlink(),
}


@pytest.mark.parametrize("reason", FAULTS)
def test_a_fault_is_refused_with_its_reason_and_nothing_changes(myoscale, out, reason):
    FAULTS[reason](out)
    before = files(out)
    assert reason in myoscale("resume", "out", "--set", "duration=9 ms", status=2).stderr
    assert files(out) == before


@pytest.mark.parametrize(
    ("setting", "reason"),
    [("seed=2", "start_from: out"), ("duration=4 ms", "has already reached 5 ms")],
)
def test_only_a_longer_duration_can_be_set(myoscale, out, complete, setting, reason):
    assert reason in myoscale("resume", "out/", "--set", setting, status=2).stderr
    assert files(out) == files(complete)


def test_a_named_file_may_move_but_not_change(myoscale, repository):
    model = myoscale.folder / "first.mmt"
    shutil.copy(repository / "models/luo-rudy-1991.mmt", model)
    study = {"kind": "cell", "duration": "2 ms", "cell": {"model": "first.mmt"}}
    out = myoscale.run(study).folder
    model = model.rename(myoscale.folder / "second.mmt")
    rewrite(out / "study.yaml", lambda old: old.replace(b"first.mmt", b"second.mmt"))
    myoscale("resume", out, "--set", "duration=3 ms")
    rewrite(model, lambda old: old + b"\n")
    assert "second.mmt (cell.model) have changed" in myoscale("resume", out, status=2).stderr


def test_a_new_study_starts_from_a_checkpoint_and_resumes_without_it(myoscale, out):
    study = MIXED | {"duration": "3 ms", "stimuli": [], "start_from": "out"}
    last_mV = Results(out, None).trace("within")["V_mV"][-1]
    runs = [
        myoscale.run(study, "--threads", 1, "--set", setting)
        for setting in ("start_from=out/checkpoint.h5", "seed=7", "cell.scale.IK=0.5")
    ]
    assert {run.trace("within")["V_mV"][0] for run in runs} == {last_mV}
    assert len({run.summary["state_hash"] for run in runs}) == 3
    resolved = yaml.safe_load((runs[1].folder / "study.yaml").read_text())
    assert resolved["start_from"] == str(out / "checkpoint.h5")

    flip_a_voltage(out)
    assert "is damaged" in myoscale("check", myoscale.write(study), status=2).stderr
    shutil.rmtree(out)
    assert "start_from needs a checkpoint" in myoscale.refusal(study)
    myoscale("resume", runs[1].folder, "--set", "duration=4 ms")
    rewrite(runs[1].folder / "study.yaml", lambda old: old.replace(b"/out/", b"/moved/"))
    myoscale("resume", runs[1].folder, "--set", "duration=5 ms")


@pytest.mark.parametrize("full_at", ["checkpoint.h5", "fields.vtkhdf"])
def test_a_full_disk_gives_an_error_and_leaves_the_last_checkpoint_whole(myoscale, full_at):
    study = DYAD_TISSUE
    if full_at == "fields.vtkhdf":
        record = {"fields_every": "0.1 ms", "fields_format": "vtkhdf", "movie_every": "off"}
        study = SPIRAL | {"duration": "20 ms", "record": record}
    whole = myoscale.run(study, "--threads", 1).folder
    out = myoscale.run(study, "--set", "duration=2 ms", "--threads", 1).folder
    before = (out / "checkpoint.h5").read_bytes()
    limit = (whole / full_at).stat().st_size // 2
    process = myoscale(
        *("resume", out, "--set", "duration=20 ms", "--threads", 1),
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert f"{full_at}: cannot write: File too large" in process.stderr
    assert "HDF5" not in process.stderr
    assert (out / "checkpoint.h5").read_bytes() == before
    assert not list(out.rglob("*.part"))
    assert frame_times(out)[-1] >= 2
    myoscale("resume", out, "--threads", 1)
    assert_same_results(out, whole)


def frame_times(folder):
    """Reads every frame that is listed."""
    if (folder / "fields.vtkhdf").exists():
        with h5py.File(folder / "fields.vtkhdf") as file:
            count = file["VTKHDF/Steps"].attrs["NSteps"]
            assert np.all(file["VTKHDF/PointData/V_mV"][:count] != 0)
            return list(file["VTKHDF/Steps/Values"][:count])
    frames = read_frames(folder / "fields.pvd")
    assert all(np.isfinite(values(image, "V_mV")).all() for image in frames.values())
    return list(frames)


@pytest.mark.parametrize("fields_format", ["vti", "vtkhdf"])
@pytest.mark.parametrize("count", [2, pytest.param(50, marks=pytest.mark.slow)])
def test_killed_runs_resume_to_the_same_results(myoscale, fields_format, count):
    record = MIXED["record"] | {"fields_format": fields_format}
    study = MIXED | {"duration": "8 ms", "record": record, "checkpoint": {"every": "1.5 ms"}}
    whole = myoscale.run(study, "--threads", 1)
    chance = random.Random(count)
    killed = during_checkpoint = 0
    while killed < count:
        out = myoscale.folder / "out"
        with running(myoscale, "run", myoscale.write(study), "--out", out) as process:
            while not (out / "checkpoint.h5").exists():
                assert process.poll() in (None, 0), process.stderr.read()
                time.sleep(0.001)
            time.sleep(chance.uniform(0, whole.summary["wall_seconds"]))
        killed += process.returncode == -signal.SIGKILL
        during_checkpoint += (out / "checkpoint.h5.part").exists()
        times = frame_times(out)
        assert times == list(range(len(times)))
        assert len(times) > checkpoint_ms(out)
        myoscale("resume", out, "--threads", chance.choice((1, 2)))
        assert_same_results(out, whole.folder)
        shutil.rmtree(out)
    print(f"{killed} runs were killed, {during_checkpoint} of them while writing a checkpoint")
    assert count < 50 or during_checkpoint > 0


def test_a_checkpoint_of_format_1_still_resumes(myoscale, repository):
    """Users have such files, so the folder is never to be made anew."""
    out = shutil.copytree(repository / "tests/data/format-1", myoscale.folder / "out")
    saved = Results(out, myoscale("resume", out, "--threads", 1))
    assert saved.summary["state_hash"] == "0b3f8df4d8d206cf"
    whole = myoscale.run(out / "study.yaml", "--set", "duration=12 ms", "--threads", 1)
    myoscale("resume", out, "--set", "duration=12 ms", "--threads", 1)
    assert saved.summary["state_hash"] == whole.summary["state_hash"]
    for name in ("ecg.csv", "traces/dyads.csv", "traces/plain.csv"):
        assert (out / name).read_bytes() == (whole.folder / name).read_bytes()


def test_ventricles_of_format_1_still_resume_with_their_own_diffusivity(myoscale, repository):
    """Nor is this folder. It fails if the built-in anatomy, its depths or its fibrosis change."""
    out = shutil.copytree(repository / "tests/data/format-1-ventricles", myoscale.folder / "out")
    saved = Results(out, myoscale("resume", out, "--threads", 1))
    assert saved.summary["state_hash"] == "be55dce42ef851bc"
    with h5py.File(out / "checkpoint.h5", "r+") as file:  # as if other trials had found it
        file["tuned"].attrs.modify("tissue_along_mm2_per_ms", 1.875)
    reseal(out / "checkpoint.h5")
    myoscale("resume", out, "--set", "duration=16 ms", "--threads", 1)
    assert saved.summary["tuned_diffusion"][0]["D_mm2_per_ms"] == 1.875
    with h5py.File(out / "fields.vtkhdf") as file:
        assert list(file["VTKHDF/Steps/Values"]) == [0, 8, 16]
