"""Checkpoints move between numbers of ranks, and survive what happens to a job."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest
from conftest import Results, launcher
from rank_studies import LUO_RUDY, STUDIES, differences, study_of
from test_checkpoints import DYAD_TISSUE, MIXED, checkpoint_ms, files, frame_times, rewrite

QUICK = {"mixed tissue", "holed sheet"}


def in_parts(myoscale, study, rank_counts):
    """Runs an equal part of the duration on each number of ranks."""
    whole_ms = int(study["duration"].removesuffix(" ms"))
    ends = [
        f"duration={whole_ms * (i + 1) // len(rank_counts)} ms" for i in range(len(rank_counts))
    ]
    out = myoscale.run(study, "--set", ends[0], ranks=rank_counts[0]).folder
    for ranks, end in zip(rank_counts[1:], ends[1:], strict=True):
        myoscale("resume", out, "--set", end, ranks=ranks)
    return out


@pytest.mark.parametrize(
    ("name", "rank_counts"),
    [
        *((name, (3, 1, 2)) for name in sorted(QUICK)),
        *(pytest.param(name, (1, 8, 3, 4), marks=pytest.mark.slow) for name in STUDIES),
    ],
)
def test_a_run_resumed_on_other_ranks_leaves_the_results_of_an_unbroken_one(
    myoscale, name, rank_counts
):
    study = study_of(myoscale, name)
    study["record"] |= {
        "movie_every": "1 ms",
        "fields_format": "vtkhdf" if name in QUICK else "vti",
    }
    assert differences(in_parts(myoscale, study, rank_counts), myoscale.run(study).folder) == []


@pytest.mark.parametrize("name", ["format-1", "format-1-ventricles"])
@pytest.mark.unsanitized
def test_checkpoints_of_format_1_resume_on_ranks(myoscale, repository, name):
    outs = [shutil.copytree(repository / "tests/data" / name, myoscale.folder / n) for n in "13"]
    for out in outs:
        myoscale("resume", out, "--set", "duration=16 ms", ranks=int(out.name))
    hashes = {Results(out, None).summary["state_hash"] for out in outs}
    assert len(hashes) == 1


@pytest.mark.parametrize("origin", ["tissue", "cell"])
def test_ranks_start_a_new_study_from_a_checkpoint(myoscale, origin):
    study = study_of(myoscale, "mixed tissue", duration="3 ms")
    single = {"kind": "cell", "duration": "3 ms", "cell": LUO_RUDY, "stimuli": [{"start": "0 ms"}]}
    saved = myoscale.run(study if origin == "tissue" else single).folder
    study["regions"] = [*study["regions"], {"nodes": {"y": [60, 70]}, "cell": {"scale": {"IK": 2}}}]
    study["start_from"] = saved.name
    assert differences(myoscale.run(study, ranks=3).folder, myoscale.run(study).folder) == []


def test_a_field_from_an_image_gives_one_checkpoint_on_any_ranks(myoscale):
    header = (
        b"NRRD0004\ntype: float\ndimension: 3\nsizes: 9 9 20\nendian: little\nencoding: raw\n\n"
    )
    values = np.random.default_rng(1).uniform(0.5, 1.5, 9 * 9 * 20).astype("<f4")
    myoscale.write(header + values.tobytes(), "IK.nrrd")
    study = {
        "kind": "tissue",
        "duration": "0.1 ms",
        "cell": LUO_RUDY | {"scale": {"IK": {"file": "IK.nrrd"}}},
        "tissue": {"nodes": [9, 9, 20]},
        "stimuli": [],
    }
    assert differences(myoscale.run(study, ranks=3).folder, myoscale.run(study).folder) == []


def test_a_fault_that_only_the_last_rank_sees_is_refused_and_nothing_changes(myoscale):
    study = DYAD_TISSUE | {"probes": {"first": {"node": [0, 0]}, "last": {"node": [5, 2]}}}
    out = myoscale.run(study, "--set", "duration=4 ms").folder
    rewrite(out / "traces/first.csv", lambda old: old + b"written later\n")
    rewrite(out / "traces/last.csv", lambda old: old[:-50])
    before = files(out)
    process = myoscale("resume", out, "--set", "duration=8 ms", status=2, ranks=3, timeout=60)
    assert process.stderr.count("error:") == 1
    assert "last.csv" in process.stderr
    assert files(out) == before


def test_ranks_refuse_a_damaged_checkpoint_with_one_message(myoscale):
    out = myoscale.run(DYAD_TISSUE, "--set", "duration=2 ms").folder
    rewrite(out / "checkpoint.h5", lambda old: old[:-9] + bytes([old[-9] ^ 1]) + old[-8:])
    process = myoscale("resume", out, "--set", "duration=4 ms", status=2, ranks=2, timeout=60)
    assert process.stderr.count("error:") == 1
    assert "damaged" in process.stderr


# Limits the size of files once MPI has made its own.
WITH_FULL_DISK = """
import os, resource, subprocess, sys, time
limit, trigger, *command = sys.argv[1:]
with subprocess.Popen(command) as run:
    while os.path.exists(trigger) and run.poll() is None:
        time.sleep(0.001)
    resource.prlimit(run.pid, resource.RLIMIT_FSIZE, (int(limit), int(limit)))
sys.exit(run.returncode)
"""


def test_a_full_disk_ends_all_ranks_and_leaves_the_last_checkpoint_whole(myoscale):
    study = DYAD_TISSUE | {
        "duration": "1 h",
        "checkpoint": {"every": "200 ms"},
        "record": {},
        "probes": {},
    }
    out = myoscale.run(study, "--set", "duration=2 ms").folder
    before = (out / "checkpoint.h5").read_bytes()
    limited = [sys.executable, "-c", WITH_FULL_DISK, len(before) // 2, out / "summary.json"]
    words = [*launcher(3), *limited, myoscale.command, "resume", out, "--set", "duration=1 h"]
    process = subprocess.run(
        [*map(str, words)], capture_output=True, text=True, timeout=100, check=False
    )
    assert process.returncode == 1
    assert process.stderr.count("checkpoint.h5: cannot write: File too large") == 1
    assert (out / "checkpoint.h5").read_bytes() == before
    assert not list(out.rglob("*.part"))


@contextmanager
def job_of(myoscale, ranks, *words):
    """Yields mpirun, and then kills what is left of the job, as a queue does."""
    command = [*launcher(ranks), myoscale.command, *map(str, words), "--threads", "1"]
    with subprocess.Popen(command, cwd=myoscale.folder, stderr=subprocess.PIPE, text=True) as job:
        try:
            yield job
        finally:
            for pid in ranks_of(job):
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)


def ranks_of(job):
    with suppress(OSError):
        return [
            int(pid) for pid in Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split()
        ]
    return []


def wait_for(job, path):
    deadline = time.monotonic() + 100
    while not path.exists():
        assert job.poll() in (None, 0), job.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.001)


def test_a_signal_to_any_one_rank_is_heard_by_all(myoscale):
    out = myoscale.folder / "out"
    study = myoscale.write(
        DYAD_TISSUE | {"duration": "1 h", "record": {}, "probes": {"far": {"node": [5, 2]}}}
    )
    with job_of(myoscale, 3, "run", study, "--out", out) as job:
        wait_for(job, out / "traces/far.csv")
        os.kill(ranks_of(job)[1], signal.SIGUSR1)
        wait_for(job, out / "checkpoint.h5")
        os.kill(ranks_of(job)[2], signal.SIGTERM)
        assert job.wait(100) == 1
        assert job.stderr.read().count("myoscale resume") == 1
    summary = Results(out, None).summary
    assert (summary["status"], summary["time_ms"]) == ("interrupted", checkpoint_ms(out))


@pytest.mark.parametrize(
    ("fields_format", "count"),
    [("vti", 2), *(pytest.param(form, 50, marks=pytest.mark.slow) for form in ("vti", "vtkhdf"))],
)
def test_killed_jobs_resume_to_the_same_results_on_other_ranks(myoscale, fields_format, count):
    record = MIXED["record"] | {"fields_format": fields_format}
    study = MIXED | {"duration": "12 ms", "record": record, "checkpoint": {"every": "1.5 ms"}}
    whole = myoscale.run(study, ranks=2)
    chance = random.Random(count)
    killed = during_checkpoint = 0
    while killed < count:
        out = myoscale.folder / "out"
        with job_of(myoscale, chance.choice((2, 3)), "run", "study.yaml", "--out", out) as job:
            wait_for(job, out / "checkpoint.h5")
            time.sleep(chance.uniform(0, whole.summary["wall_seconds"]))
        killed += not (out / "report.html").exists()
        during_checkpoint += (out / "checkpoint.h5.part").exists()
        times = frame_times(out)
        assert times == list(range(len(times)))
        assert len(times) > checkpoint_ms(out)
        myoscale("resume", out, ranks=chance.choice((1, 2, 4)))
        assert differences(out, whole.folder) == []
        shutil.rmtree(out)
    print(f"{killed} jobs were killed, {during_checkpoint} of them while writing a checkpoint")
    assert count < 50 or during_checkpoint > 0


PEAK_MEMORY = """
import os, resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
with open("peak-" + os.environ.get("OMPI_COMM_WORLD_RANK", "0"), "w") as file:
    print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024, file=file)
"""
LARGE = {
    "dyad tissue": {"duration": "0.1 ms", "tissue": {"nodes": [16, 16, 16]}},
    "sheet": {"duration": "2 ms", "cell": LUO_RUDY, "tissue": {"nodes": [3600, 3600]}},
    "ventricles": {
        "duration": "0.1 ms",
        "cell": {"model": "ten-tusscher-2006"},
        "tissue": {
            "anatomy": {"ventricles": "human"},
            "spacing": "0.3 mm",
            "diffusion": {"along": "0.1 mm^2/ms", "across": "0.03 mm^2/ms"},
        },
        "regions": [{"depth": [0.3, 0.6], "fibrosis": {"fraction": 0.2}}],
        "ecg": True,
    },
}


def peak_bytes(myoscale, study, ranks):
    """Of each rank, over the set-up, the frames, the checkpoint and the report."""
    measured = [sys.executable, "-c", PEAK_MEMORY, myoscale.command, "run", myoscale.write(study)]
    words = [*launcher(ranks), *measured, "--out", "out", "--threads", 1, "--quiet"]
    subprocess.run([*map(str, words)], cwd=myoscale.folder, check=True)
    shutil.rmtree(myoscale.folder / "out")
    return [int((myoscale.folder / f"peak-{rank}").read_text()) for rank in range(ranks)]


@pytest.mark.slow
@pytest.mark.parametrize("name", LARGE)
def test_the_memory_of_a_rank_falls_in_proportion(myoscale, name):
    record = {"fields_every": LARGE[name]["duration"]}
    study = {"kind": "tissue", "stimuli": [{}], "record": record} | LARGE[name]
    (alone,) = peak_bytes(myoscale, study, 1)
    assert alone > 1.2e9
    for ranks in (2, 4, 8):
        first, *others = peak_bytes(myoscale, study, ranks)
        print(name, ranks, [round(peak / 1e6) for peak in (alone, first, max(others))], "MB")
        # The program, MPI and the halos come on top, and on the first rank the pictures.
        assert max(others) < 1.1 * alone / ranks + 50e6
        assert first < 1.1 * alone / ranks + 180e6
