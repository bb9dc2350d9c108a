"""The command line: help, flags, exit statuses, and where results go."""

import subprocess
from pathlib import Path

import pytest
import yaml

COMMANDS = ["run", "check", "resume", "example", "models", "bench", "info"]
STUDY = "kind: cell\nduration: 2 ms\ncell: {model: dyad, dyads: [4, 2, 2]}\n"


def test_help_names_every_command(myoscale):
    lines = myoscale("--help").stdout.splitlines()
    assert set(COMMANDS) <= {line.split()[0] for line in lines if line.startswith("  ")}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(myoscale, command):
    shown = myoscale(command, "--help").stdout
    assert f"myoscale {command}" in shown
    assert myoscale("help", command).stdout == shown


def test_version_agrees_with_info_and_the_summary(myoscale):
    name, version = myoscale("--version").stdout.split()
    info = yaml.safe_load(myoscale("info").stdout)
    assert (name, info["version"]) == ("myoscale", version)
    assert "generic" in info["instruction sets"]
    assert myoscale.run(STUDY).summary["version"] == version


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "a command is needed"),
        (["rnu", "s.yaml"], "did you mean run?"),
        (["--verison"], "did you mean --version?"),
        (["s.yaml"], "myoscale run s.yaml"),
        (["run"], "run needs a FILE"),
        (["run", "absent.yaml"], "absent.yaml: cannot read"),
        (["run", "s.yaml", "--thread", "2"], "did you mean --threads?"),
        (["run", "s.yaml", "--out"], "--out needs a value"),
        (["run", "s.yaml", "--out", "--quiet"], "--out needs a value"),
        (["run", "s.yaml", "--out="], "--out needs a value"),
        (["run", "s.yaml", "--quiet=no"], "--quiet takes no value"),
        (["run", "s.yaml", "--set", "seed"], "--set KEY=VALUE"),
        (["run", "s.yaml", "--set", "duration=5", "ms"], "--set 'duration=5 ms'"),
        (["run", "--set", "duration=5", "ms", "s.yaml"], "--set 'duration=5 ms'"),
        (["run", "s.yaml", "--set", "seed=1", "dt=1ms"], "needs its own --set"),
        (["run", "s.yaml", "--set", "sed=1"], "--set sed=1: sed is an unknown key"),
        (["run", "s.yaml", "--threads", "0"], "--threads is 0"),
        (["run", "s.yaml", "--threads", "two"], "--threads is two"),
        (["run", "s.yaml", "--threads", "4294967297"], "--threads is 4294967297"),
        (["run", "s.yaml", "--isa", "sse"], "sse"),
        (["run", "s.yaml", "--device", "abacus"], "abacus"),
        (["check", "s.yaml", "--out", "x"], "check has no flag --out"),
        (["info", "more"], "one word too many"),
        (["example", "slob"], "did you mean slab?"),
        (["models", "dyda"], "dyad"),
        (["resume", "earlier"], "cannot be resumed: No such file"),
    ],
)
def test_bad_usage_is_explained_with_status_2_and_writes_nothing(myoscale, words, message):
    study = myoscale.write(STUDY, "s.yaml")
    process = myoscale(*words, status=2)
    assert message in process.stderr
    assert process.stdout == ""
    assert list(myoscale.folder.iterdir()) == [study]


def test_settings_apply_in_order_in_either_spelling(myoscale):
    flags = ["--set", "seed=5", "--set=seed=6", "--set", "cell.dyads.0 = 3"]
    resolved = myoscale.check(STUDY, *flags, "--set", "cell.scale={IKr: 0.5}")
    assert resolved["seed"] == 6
    assert resolved["cell"]["dyads"] == [3, 2, 2]
    assert resolved["cell"]["scale"]["IKr"] == 0.5


def test_check_prints_a_study_that_resolves_to_itself_and_gives_the_same_run(myoscale):
    printed = myoscale("check", myoscale.write(STUDY)).stdout
    assert "\n# memory: " in printed
    assert "\n# output: " in printed
    assert myoscale("check", myoscale.write(printed)).stdout == printed
    assert myoscale.run(printed).summary["state_hash"] == myoscale.run(STUDY).summary["state_hash"]


def test_a_study_may_come_through_a_pipe(myoscale):
    printed = myoscale("check", "/dev/stdin", stdin=None, input=STUDY).stdout
    assert yaml.safe_load(printed) == myoscale.check(STUDY)


def test_a_models_name_stands_for_a_study(myoscale):
    assert myoscale("models").stdout.split()[0] == "dyad"
    myoscale("run", "dyad", "--set", "duration=1 ms")
    assert (myoscale.folder / "results/dyad/report.html").is_file()


def test_each_run_gets_a_fresh_folder_and_says_where_its_report_is(myoscale):
    study = myoscale.write(STUDY, "my cell.v2.yaml")
    for folder in ["results/my cell.v2", "results/my cell.v2-2"]:
        process = myoscale("run", study)
        assert process.stderr.endswith(f"Report: {folder}/report.html\n")
        assert process.stdout == ""
        assert (myoscale.folder / folder / "report.html").is_file()


def test_runs_that_start_together_get_a_folder_each(myoscale):
    words = [myoscale.command, "run", myoscale.write(STUDY), "--quiet", "--threads", "1"]
    runs = [subprocess.Popen(words, cwd=myoscale.folder) for _ in range(4)]
    assert [run.wait() for run in runs] == [0] * 4
    assert len(list(myoscale.folder.glob("results/*/summary.json"))) == 4


def test_out_may_be_empty_or_deep_and_missing(myoscale):
    (myoscale.folder / "empty").mkdir()
    for folder in ["empty/", "a/b/c"]:
        myoscale("run", myoscale.write(STUDY), f"--out={folder}")
        assert (myoscale.folder / folder / "summary.json").is_file()


def test_quiet_prints_nothing_but_warnings(myoscale):
    process = myoscale.run(STUDY, "--quiet").process
    assert process.stdout == ""
    assert [line for line in process.stderr.splitlines() if not line.startswith("warning:")] == []


@pytest.mark.parametrize("words", [["--help"], ["example", "slab"], ["check", "dyad"]])
def test_output_that_cannot_be_written_is_a_failure(myoscale, words):
    with Path("/dev/full").open("w") as full:
        process = myoscale(*words, stdout=full, status=1)
    assert "cannot write to standard output: No space left" in process.stderr


def test_the_shared_library_exports_the_public_header_and_nothing_else(myoscale, repository):
    library = myoscale.command.with_name("libmyoscale.so")
    table = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    exported = {line.split()[-1] for line in table.splitlines() if line.split()[-2] == "T"}
    header = (repository / "include/myoscale.h").read_text(encoding="utf-8")
    declarations = [line for line in header.splitlines() if line.startswith("MYO_API")]
    assert exported == {line.split("(")[0].split()[-1].lstrip("*") for line in declarations}
