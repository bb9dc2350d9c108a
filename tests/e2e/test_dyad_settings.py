"""The dyad cell's parameters, limits and memory, through the command."""

import os
import re
import subprocess

import numpy as np
import pytest

UPSTROKE = "kind: cell\nduration: 6 ms\ncell: {dyads: [3, 2, 2], start: standard}\nstimuli: [{}]\n"


def state_hash(myoscale, *settings):
    flags = [word for setting in settings for word in ("--set", setting)]
    return myoscale.run(UPSTROKE, "--set", "precision=double", *flags).summary["state_hash"]


def changed(value):
    """Another value that is still legal."""
    if isinstance(value, bool):
        return not value
    number, _, unit = str(value["iso_on"] if isinstance(value, dict) else value).partition(" ")
    return (
        f"{int(number) - 1}"
        if number.isdigit() and not unit and int(number) > 2
        else (f"{float(number) * 0.8} {unit}")
    )


@pytest.mark.unsanitized
def test_every_parameter_and_factor_changes_the_result(myoscale):
    # A short refractory time and a low threshold for inhibition bring every RyR rate into play.
    base = ("cell.set.t_ref=1 ms", "cell.set.K_inh=3 mM", "cell.set.firing_threshold=40")
    cell = myoscale.check(UPSTROKE, *(word for key in base for word in ("--set", key)))["cell"]
    settings = [
        f"cell.{section}.{name}={changed(value)}"
        for section in ("set", "scale")
        for name, value in cell[section].items()
    ]
    settings[settings.index("cell.set.firing_threshold=39")] = "cell.set.firing_threshold=5"
    usual = state_hash(myoscale, *base)
    assert len(settings) > 130
    assert [each for each in settings if state_hash(myoscale, *base, each) == usual] == []


def test_a_factor_scales_the_current_that_it_names(myoscale):
    def last_row(*flags):
        study = ("--set", "duration=0.05 ms", "--set", "record.every=0.05 ms", *flags)
        return {name: column[-1] for name, column in myoscale.run(UPSTROKE, *study).trace().items()}

    usual = last_row()
    currents = [name for name in usual if name.endswith("_A_per_F") and usual[name] != 0]
    assert len(currents) == 12  # no L-type channel has opened yet
    for column in currents:
        halved = last_row("--set", f"cell.scale.{column.split('_')[0]}=0.5")
        assert [name for name in currents if halved[name] != usual[name]] == [column]
        assert halved[column] == pytest.approx(usual[column] / 2, rel=1e-6)


def test_a_value_that_follows_iso_can_be_fixed_or_given_for_each_position(myoscale):
    on, off = "cell.set.iso=true", "cell.set.iso=false"
    assert state_hash(myoscale, on, "cell.set.g_Na=202.5 mS/uF") == state_hash(myoscale, on)
    assert state_hash(myoscale, off, "cell.set.g_Na=202.5 mS/uF") != state_hash(myoscale, off)
    assert state_hash(myoscale, off, "cell.set.g_Na.iso_on=9 mS/uF") == state_hash(myoscale, off)
    halved = state_hash(myoscale, on, "cell.scale.INa=0.5")
    assert state_hash(myoscale, on, "cell.set.g_Na.iso_on=101.25 mS/uF") == halved


@pytest.mark.parametrize(
    ("stimuli", "recovery_ms"), [("[{start: 20 ms}]", 15), ("[{start: 2 ms}]", 0), ("[]", 45)]
)
def test_a_quiet_start_holds_the_ryrs_until_just_before_the_stimulus(
    myoscale, stimuli, recovery_ms
):
    # With so low a threshold, C3 is full after one step, and conducts as soon as it recovers.
    study = f"""
        kind: cell
        duration: 50 ms
        cell: {{dyads: [50, 1, 1], set: {{K_open: 0.05 uM}}}}
        stimuli: {stimuli}
        record: {{every: 0.05 ms}}
    """
    trace = myoscale.run(study).trace()
    first_open_ms = trace["t_ms"][np.argmax(trace["ryr_open"] > 0)]
    assert first_open_ms == pytest.approx(max(recovery_ms, 0.1))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("dt: 0.25 ms", "dt must be at most 0.2 ms"),
        ("cell: {set: {bsl: 0 mM, bsr: 0 mM, tau_sm: 0.02 ms}}", "submembrane space unstable"),
        ("cell: {set: {k_open: 30 /ms}}", "chance cannot pass 1"),
        ("cell: {set: {D_Ca: 1 um^2/ms}}", "diffusion between dyads unstable"),
        ("cell: {set: {g_rel: 40 /ms}}", "dyadic space unstable"),
        ("cell: {scale: {Jrel: 10}}", "dyadic space unstable"),
        ("cell: {set: {ryrs: 256}}", "from 0 to 255"),
        ("cell: {set: {g_Na: {iso_on: 3 mV}}}", "mS/uF"),
        ("cell: {set: {g_kr: 1 mS/uF}}", "did you mean g_Kr?"),
        ("cell: {scale: {IKr: -1}}", "zero or more"),
        ("cell: {dyads: [1000, 1000, 1000]}", "limit is 100,000,000"),
    ],
)
def test_what_cannot_run_is_refused_with_its_line(myoscale, line, cause):
    message = myoscale.refusal(f"kind: cell\nduration: 5 ms\n{line}\n")
    assert "study.yaml:3:" in message
    assert cause in message


@pytest.mark.unsanitized
def test_slow_variables_do_not_stall_in_mixed_precision_at_a_short_step(myoscale):
    study = "{kind: cell, duration: 300 ms, dt: 0.001 ms, cell: {dyads: [1, 1, 1], set: {ryrs: 0}}}"
    mixed, double = (
        myoscale.run(study, "--set", f"precision={p}").trace() for p in ("mixed", "double")
    )
    for column in ("Ca_nsr_mM", "Ca_jsr_mM", "CaMK_trap"):
        # A step changes c_nsr by under half of its last bit, which plain rounding would lose.
        change = double[column] - double[column][0]
        assert mixed[column] - double[column][0] == pytest.approx(
            change, abs=0.002 * abs(change).max()
        )


def test_a_vanishing_constant_leaves_the_padding_harmless(myoscale):
    assert (
        myoscale.run(UPSTROKE, "--set", "cell.set.K_NaCa=1e-20 mM").summary["status"] == "complete"
    )


def test_a_fault_in_a_dyad_is_named(myoscale):
    results = myoscale.run(UPSTROKE, "--set", "cell.set.tau_tr=1e-6 ms", status=1)
    assert re.search(r"c_\w+ of dyad \(\d, \d, \d\) stopped being finite", results.process.stderr)


def test_all_instruction_sets_give_one_hash(myoscale):
    (names,) = re.findall("instruction sets: (.*)", myoscale("info").stdout)
    hashes = {
        myoscale.run(UPSTROKE, "--isa", isa).summary["state_hash"] for isa in names.split(", ")
    }
    assert len(hashes) == 1


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    "study",
    [
        "{kind: tissue, tissue: {nodes: [10, 10, 10]}",
        "{kind: cell, cell: {dyads: [1000, 100, 100]}",
    ],
    ids=["a thousand cells", "one cell"],
)
def test_ten_million_dyads_are_resident_in_40_bytes_each(myoscale, study):
    path = myoscale.write(study + ", duration: 0.1 ms, stimuli: []}")
    words = [myoscale.command, "run", path, "--out", myoscale.folder / "out", "--threads", "2"]
    with subprocess.Popen([*words, "--quiet"]) as process:
        _, status, usage = os.wait4(process.pid, 0)
    print(f"{usage.ru_maxrss * 1024 / 1e7} bytes per dyad")
    assert status == 0
    assert 36 < usage.ru_maxrss * 1024 / 1e7 <= 40
