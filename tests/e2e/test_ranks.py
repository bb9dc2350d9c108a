"""A run gives the same results on any number of MPI ranks, and they fail together."""

import random
import re
import subprocess
import sys

import pytest
from conftest import launcher
from rank_studies import LUO_RUDY, STUDIES, differences, random_study, study_of


def assert_same_on(myoscale, study, layouts):
    alone = myoscale.run(study)
    assert alone.summary["nodes_activated"] > 0
    for ranks, threads in layouts:
        divided = myoscale.run(study, "--threads", threads, ranks=ranks)
        assert divided.summary["ranks"] == ranks
        assert differences(divided.folder, alone.folder) == [], (ranks, threads)
        assert divided.process.stderr.count("Done in") == 1
    return alone.summary


@pytest.mark.parametrize(
    ("name", "ranks", "threads"),
    [
        ("dyad tissue", 2, 2),
        ("spiral", 3, 1),
        pytest.param("ventricles", 2, 1, marks=pytest.mark.unsanitized),
        ("mixed tissue", 3, 1),
        ("holed sheet", 4, 1),
        ("heart from a file", 3, 1),
    ],
)
def test_ranks_give_every_result_of_one_process(myoscale, name, ranks, threads):
    summary = assert_same_on(myoscale, study_of(myoscale, name), [(ranks, threads)])
    if name in ("spiral", "holed sheet"):
        assert summary["tips"]["paths"] > 0


@pytest.mark.slow
@pytest.mark.parametrize("name", STUDIES)
def test_every_number_of_ranks_gives_one_result(myoscale, name):
    layouts = [(2, 1), (3, 1), (4, 1), (8, 1), (2, 2), (3, 3)]
    assert_same_on(myoscale, study_of(myoscale, name), layouts)


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 60))]
)
def test_a_random_study_gives_one_result_on_a_random_number_of_ranks(myoscale, seed):
    draw = random.Random(seed)
    assert_same_on(myoscale, random_study(draw), [(draw.randint(2, 7), draw.randint(1, 2))])


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    "changes",
    [
        {"probes": {"lost": {"node": [40, 50]}}},
        {"stimuli": [{"nodes": {"x": [40, 41], "y": [45, 50]}}]},
        {"cell": LUO_RUDY | {"scale": {"IK": {"gradient": "apex-base", "from": 1, "to": 2}}}},
    ],
)
def test_ranks_refuse_a_study_in_the_words_of_one_process(myoscale, changes):
    study = study_of(myoscale, "holed sheet", **changes)
    assert myoscale.refusal(study, ranks=3) == myoscale.refusal(study)


def test_more_ranks_than_nodes_are_refused(myoscale):
    study = "kind: tissue\nduration: 1 ms\ntissue: {nodes: [2]}\n"
    words = "study.yaml:3: tissue.nodes makes 2 nodes, too few for 3 ranks"
    assert myoscale.refusal(study, ranks=3).count(words) == 1
    assert words in myoscale("check", "study.yaml", "--ranks", 3, status=2).stderr


def estimate_of(myoscale, study, ranks):
    lines = myoscale("check", myoscale.write(study), "--ranks", ranks).stdout
    return dict(re.findall(r"^#   ([a-z ]+): (.*)$", lines, re.MULTILINE))


def test_an_estimate_gives_each_rank_its_share_of_the_cells_and_two_faces(myoscale):
    cells = {"model": "dyad", "dyads": [25, 2, 2]}
    study = {"kind": "tissue", "duration": "1 s", "cell": cells, "tissue": {"nodes": [1000] * 3}}
    few, many = (estimate_of(myoscale, study, ranks) for ranks in (10, 100))
    assert few["sent in each step"] == many["sent in each step"] == "16 MB in 2 messages"
    few_GB, many_GB = (float(each["memory"].removesuffix(" GB")) for each in (few, many))
    assert few_GB == pytest.approx(10 * many_GB, rel=0.02)
    assert few_GB > 1e8 * 100 * 36 / 1e9  # a dyad has 36 bytes


@pytest.mark.parametrize("name", ["dyad tissue", "spiral"])
def test_a_divergence_on_one_rank_ends_all_with_the_message_of_one_process(myoscale, name):
    last = [size - 1 for size in STUDIES[name]["tissue"]["nodes"]]
    corner = {axis: [index, index] for axis, index in zip("xyz", last, strict=False)}
    study = study_of(myoscale, name)
    study["stimuli"] = [{"nodes": corner, "start": "3 ms", "strength": "1e300 A/F"}]
    errors = [
        [line for line in run.process.stderr.splitlines() if line.startswith("error")]
        for run in (myoscale.run(study, status=1, ranks=ranks, timeout=60) for ranks in (1, 3))
    ]
    assert len(errors[0]) == 1
    assert "diverged" in errors[0][0]
    assert errors[1] == errors[0]


def run_side_by_side(myoscale, first, second):
    """Two ranks, each with a command line of its own."""
    *options, _, _ = launcher(2)
    words = [*options, "-n", 1, myoscale.command, *first, ":", *options[2:], "-n", 1]
    return subprocess.run(
        [*map(str, words), myoscale.command, *map(str, second)],
        cwd=myoscale.folder,
        capture_output=True,
        encoding="utf-8",
        timeout=60,
        check=False,
    )


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (["missing.yaml"], "missing.yaml"),
        (["study.yaml", "--set", "seed=2"], "rank 1 has another study than rank 0"),
    ],
)
def test_a_rank_without_the_study_ends_all_with_one_message(myoscale, second, message):
    myoscale.write(study_of(myoscale, "dyad tissue"))
    process = run_side_by_side(myoscale, ["run", "study.yaml"], ["run", *second])
    assert process.returncode == 2
    assert process.stderr.count("error:") == 1
    assert message in process.stderr
    assert not (myoscale.folder / "results").exists()


def test_one_cell_is_not_divided_among_ranks(myoscale):
    message = myoscale.refusal({"kind": "cell", "duration": "1 ms"}, ranks=2)
    assert "study.yaml:1: kind is cell, which cannot be divided among ranks" in message


def test_processes_that_are_told_to_stay_alone_each_run_the_study(myoscale, monkeypatch):
    monkeypatch.setenv("MYOSCALE_MPI", "no")
    myoscale("run", myoscale.write({"kind": "cell", "duration": "1 ms"}), ranks=2)
    assert len(list(myoscale.folder.glob("results/*/summary.json"))) == 2


THROUGH_THE_LIBRARY = """
import sys
import time
from ctypes import CDLL, CFUNCTYPE, byref, c_double, c_void_p
from pathlib import Path

myo = CDLL(sys.argv[1])
ranks, study, run, V_mV = c_void_p(), c_void_p(), c_void_p(), c_double()
assert myo.myo_ranks_join(byref(ranks), None) == 0
assert myo.myo_study_load(b"study.yaml", byref(study), None) == 0
assert myo.myo_study_use_ranks(study, ranks, None) == 0
assert myo.myo_run_open_study(study, byref(run), None) == 0
index, count = myo.myo_ranks_index(ranks), myo.myo_ranks_count(ranks)


@CFUNCTYPE(None)
def read_the_run():
    myo.myo_run_probe(run, b"last", b"V_mV", byref(c_double()), None)
    time.sleep(0.05 * index)


myo.myo_run_on_progress(run, read_the_run, None)
seen = []
for _ in range(12):
    seen.append(myo.myo_run_advance(run, c_double(0.25), None))
    time.sleep(0.03)
for column in (b"V_mV", b"missing"):
    seen += [myo.myo_run_probe(run, b"last", column, byref(V_mV), None), V_mV.value]
if index == count - 1:
    myo.myo_run_interrupt(run)
seen += [myo.myo_run_advance(run, c_double(3), None) for _ in range(2)]
Path(f"seen-{index}-of-{count}").write_text(str(seen))
myo.myo_run_close(run)
myo.myo_study_close(study)
myo.myo_ranks_leave(ranks)
"""


@pytest.mark.unsanitized
def test_the_library_gives_every_rank_the_statuses_and_values_of_one_process(myoscale):
    myoscale.write(study_of(myoscale, "dyad tissue"))
    program = [
        sys.executable,
        "-c",
        THROUGH_THE_LIBRARY,
        myoscale.command.parent / "libmyoscale.so",
    ]
    for ranks in (1, 2):
        subprocess.run([*launcher(ranks), *program], cwd=myoscale.folder, timeout=60, check=True)
    alone, *divided = (path.read_text() for path in sorted(myoscale.folder.glob("seen-*")))
    assert divided == [alone, alone]
