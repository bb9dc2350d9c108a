"""Study files as people save them, and the bad ones that must be refused before any work."""

import json
import os
import resource

import pytest
import yaml

CABLE = """\
kind: tissue
duration: 3 ms
dt: 0.05 ms
cell:
  model: dyad
  dyads: [4, 2, 2]
tissue:
  nodes: [4, 1, 1]
  spacing: 0.5 mm
  diffusion: 0.2 mm^2/ms
stimuli:
  - nodes: {x: [0, 1]}
    start: 0 ms
    duration: 1 ms
    strength: 80 A/F
probes:
  far: {node: [3, 0, 0]}
"""
IN_MICRONS = CABLE.replace("0.5 mm", "500 µm")
SAME_STUDY = {
    "other prefixes": CABLE.replace("0.5 mm", "0.05cm")
    .replace("0.05 ms", "50 us")
    .replace("0.2 mm^2/ms", "2 cm²/s")
    .replace("A/F", "pA/pF"),
    "Notepad": IN_MICRONS.replace("\n", "\r\n").encode("utf-8-sig"),
    "PowerShell": IN_MICRONS.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a mark": IN_MICRONS.encode("utf-16-be"),
    "Windows-1252": IN_MICRONS.encode("cp1252"),
    "pasted from a page": CABLE.replace(" ", "\u00a0"),
    "copied with its fence": f"```yaml\n{CABLE}```\n",
    "tabs": CABLE.replace("  ", "\t"),
    "JSON": json.dumps(yaml.safe_load(IN_MICRONS), indent="\t"),
    "empty sections": CABLE.replace("cell:\n", "cell:\n  set:\n  scale:\n") + "record:\n",
    "no checkpoint": CABLE + "checkpoint: false",
}


@pytest.fixture(scope="module")
def clean_hash(module_myoscale):
    return module_myoscale.run(CABLE).summary["state_hash"]


@pytest.mark.parametrize("form", SAME_STUDY)
def test_a_study_gives_the_same_bits_however_it_is_saved(myoscale, clean_hash, form):
    assert myoscale.run(SAME_STUDY[form]).summary["state_hash"] == clean_hash


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("spacing", "spaceing", 9, "tissue.spaceing is an unknown key; did you mean spacing?"),
        ("probes", "probe", 16, "did you mean probes?"),
        ("  dyads: [4, 2, 2]", "  scale: {Ikr: 0.5}", 6, "did you mean IKr?"),
        ("0.5 mm", "0.5", 9, "it needs a unit, as in 0.5 mm"),
        ("0.5 mm", "0,5 mm", 9, "write decimals as 0.5"),
        ("80 A/F", "80 uA/cm^2", 15, "use one that converts to A/F"),
        ("3 ms", "-3 ms", 2, "positive"),
        ("3 ms", ".inf ms", 2, "finite"),
        ("[3, 0, 0]", "[4, 0, 0]", 17, "probes.far.node"),
        ("[3, 0, 0]", "[-1, 0, 0]", 17, "probes.far.node"),
        ("[0, 1]", "[4, 9]", 12, "stimuli.0.nodes"),
        ("0.2 mm^2/ms", "20 mm^2/ms", 3, "stab"),
        ("model: dyad", "model: dyda", 5, "dyad"),
        ("kind: tissue", "kind: tisue", 1, "tissue"),
        ("kind: tissue", "kind: cell", 16, "no meaning for kind: cell"),
        ("dt: 0.05 ms", "duration: 5 ms", 3, "duration is given twice"),
        ("  spacing", "\tspacing", 9, "indented with a tab"),
    ],
)
def test_a_fault_is_refused_with_file_line_and_cause(myoscale, old, new, line, cause):
    study = CABLE.replace(old, new)
    message = myoscale.refusal(study)
    assert f"study.yaml:{line}: " in message
    assert cause in message
    assert myoscale("check", myoscale.write(study), status=2).stderr == message


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "is not text"),
        (b"t_ms,V_mV\n0,-87\n", "must be lines of `key: value`"),
    ],
)
def test_a_file_that_is_no_study_is_refused(myoscale, content, cause):
    assert cause in myoscale.refusal(content)


def test_a_folder_or_an_endless_file_is_refused(myoscale):
    assert "is a folder" in myoscale.refusal(myoscale.folder)
    assert "larger than 4 MB" in myoscale("check", "/dev/zero", status=2).stderr


def test_a_files_control_characters_do_not_reach_the_terminal(myoscale):
    message = myoscale.refusal(CABLE + '"\\e[2Jred": 1\n')
    assert "[2Jred is an unknown key" in message
    assert "\x1b" not in message


def test_a_grid_too_large_for_memory_is_sized_by_check_and_refused_by_run(myoscale):
    huge = CABLE.replace("[4, 1, 1]", "[1000, 1000, 1000]").replace("[4, 2, 2]", "[100, 10, 10]")
    sized = myoscale("check", myoscale.write(huge))
    assert "TB of memory" in sized.stderr
    assert " TB\n# output" in sized.stdout
    message = myoscale.refusal(huge)
    assert "study.yaml:8: " in message
    assert "TB" in message
    myoscale("run", "study.yaml", status=2)
    assert not (myoscale.folder / "results").exists()


@pytest.mark.unsanitized
def test_a_limit_on_the_process_counts_as_memory(myoscale):
    large = CABLE.replace("[4, 1, 1]", "[20, 20, 20]").replace("[4, 2, 2]", "[100, 10, 10]")
    refused = myoscale.run(
        large,
        status=2,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30)),
    )
    assert "memory" in refused.process.stderr
    assert not refused.folder.exists()


def test_a_folder_in_use_is_refused_and_left_as_it_was(myoscale):
    folder = myoscale.run(CABLE).folder
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    process = myoscale("run", "study.yaml", "--set", "seed=2", "--out", folder, status=2)
    assert str(folder) in process.stderr
    assert {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()} == before


@pytest.mark.parametrize("folder", ["study.yaml", "study.yaml/below", "x" * 300])
def test_a_folder_that_cannot_be_made_is_refused(myoscale, folder):
    study = myoscale.write(CABLE)
    assert folder in myoscale("run", study, "--out", folder, status=2).stderr
    assert study.read_text() == CABLE


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_a_read_only_folder_is_refused(myoscale):
    (myoscale.folder / "locked").mkdir(mode=0o555)
    process = myoscale("run", myoscale.write(CABLE), "--out", "locked", status=2)
    assert "Permission denied" in process.stderr
