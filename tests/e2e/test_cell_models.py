"""Cell models from CellML and Myokit files, as a user runs and changes them."""

import csv
import math
import os
import re
from pathlib import Path

import numpy as np
import pytest
import yaml

TABLE = Path(__file__).resolve().parents[3] / "shared" / "reference" / "cells" / "biomarkers.csv"
QUICK = {"luo_rudy_1991.cellml", "luo_rudy_1991_cellml2.cellml", "mahajan-2008.mmt"}

# The table paces these from outside.
UNPACED = {"luo_rudy_1991_cellml2.cellml", "ohara_rudy_2011_cellml2.cellml"}

# A leaky capacitor: C dV/dt = -g (V - E) - I_stim, with tau = C / g = 10 ms.
LEAK = """\
[[model]]
membrane.V = -80
ions.q = 0

[engine]
time = 0 in [ms] bind time
pace = 0 bind pace

[membrane]
C = 50 in [pF]
amplitude = -100 in [pA]
I_stim = engine.pace * amplitude in [pA]
dot(V) = -(ikr.i_Kr + I_stim) / C in [mV]

[ikr]
g_half = 2.5 in [nS]
g = 2 * g_half in [nS]
E = -80 in [mV]
drive = membrane.V - E in [mV]
i_Kr = g * drive in [pA]

[ions]
dot(q) = -(ikr.i_Kr + membrane.I_stim)

[[protocol]]
1 10 20 100 0
"""


def reference_cases():
    """The table's rows, beats 1 and 5 together."""
    if not TABLE.is_file():
        return [pytest.param(None, marks=pytest.mark.skip(f"no reference data in {TABLE}"))]
    cases: dict[str, list[dict[str, str]]] = {}
    with TABLE.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            change = (
                f"-{row['changes'].split('=')[-1]}-{row['period_ms']}" if row["changes"] else ""
            )
            cases.setdefault(Path(row["file"]).name + change, []).append(row)
    return [
        pytest.param(rows, id=name, marks=() if name in QUICK else pytest.mark.slow)
        for name, rows in cases.items()
    ]


def settings(*pairs):
    return [word for pair in pairs for word in ("--set", pair)]


def flags_for(myoscale, path, row):
    pairs = []
    if path.name in UNPACED:
        pairs.append(
            f"stimuli=[{{start: {row['stim_start_ms']} ms, duration: {row['stim_duration_ms']} ms, "
            f"period: {row['period_ms']} ms, strength: {-float(row['stim_amplitude'])} A/F}}]"
        )
    if row["changes"]:
        page = myoscale("models", path).stdout
        for change in [*row["changes"].split(";"), f"membrane.stim_period={row['period_ms']}"]:
            unit = re.search(rf"`{change.split('=')[0]}` \| \S+ ([^|]*)\|", page)
            assert unit
            pairs.append(f"cell.set.{change} {unit[1]}")
    return settings(*pairs)


@pytest.mark.parametrize("rows", reference_cases())
def test_a_published_file_gives_the_biomarkers_of_an_exact_solver(myoscale, shared, rows):
    path = shared / "data" / rows[0]["file"]
    results = myoscale.run(path, *flags_for(myoscale, path, rows[0]))
    beats = results.summary["probes"]["cell"]["beats"]
    assert len(beats) == 5
    for row in rows:
        beat = beats[int(row["beat"]) - 1]
        amplitude = float(row["v_peak_mV"]) - float(row["v_rest_mV"])
        assert beat["V_peak_mV"] == pytest.approx(float(row["v_peak_mV"]), abs=0.02 * amplitude)
        if row["apd90_ms"]:
            assert beat["APD90_ms"] == pytest.approx(float(row["apd90_ms"]), rel=0.01)
        if row["cai_peak_uM"]:
            # The step is chosen for the voltage. A wrong unit would be a factor of 1,000.
            assert beat["Cai_peak_uM"] == pytest.approx(float(row["cai_peak_uM"]), rel=0.05)
            assert beat["Cai_rest_uM"] == pytest.approx(float(row["cai_rest_uM"]), rel=0.05)


def roles_of(page):
    """Each role's line, without the way in which it was found."""
    return [
        re.sub(r", by its [^;]*", "", line)
        for line in page.splitlines()
        if re.match("- (voltage|stimulus|pacing|calcium):", line)
    ]


@pytest.mark.slow
def test_roles_are_the_same_without_annotations(myoscale, shared):
    for path in sorted((shared / "data" / "cellml").glob("*.cellml")):
        bare = myoscale.write(re.sub(rb'cmeta:id="[^"]*"', b"", path.read_bytes()), path.name)
        page = myoscale("models", bare).stdout
        assert "annotation" not in page
        assert roles_of(page) == roles_of(myoscale("models", path).stdout)


@pytest.mark.slow
def test_a_stimulus_raises_the_voltage_of_every_model_by_its_charge(myoscale, shared):
    """The currents at the start are small, and the same with either stimulus."""
    files = sorted((shared / "data").glob("cellml/*")) + sorted((shared / "data").glob("mmt/*"))
    for model in [*files, *myoscale("models").stdout.splitlines()[1:]]:
        name = str(model) if isinstance(model, Path) else model.split()[0]
        study = {"kind": "cell", "duration": "0.01 ms", "dt": "0.001 ms", "cell": {"model": name}}
        study["record"] = {"every": "0.01 ms"}
        ends = [
            myoscale.run(study | {"stimuli": stimuli}).trace()["V_mV"][-1]
            for stimuli in ([], [{"strength": "10 A/F"}])
        ]
        assert ends[1] - ends[0] == pytest.approx(0.1, rel=0.02), name


@pytest.fixture
def leak(myoscale):
    return myoscale.write(LEAK, "leak.mmt")


def run_leak(myoscale, leak, *pairs):
    return myoscale.run(leak, *settings("duration=30 ms", "dt=0.01 ms", *pairs))


def rise_mV(tau_ms):
    """After 20 ms of 2 A/F. Euler's error at 0.01 ms is under 0.1 % of it."""
    return pytest.approx(2 * tau_ms * -math.expm1(-20 / tau_ms), rel=1e-3)


@pytest.mark.parametrize(
    ("pairs", "tau_ms"),
    [
        ([], 10),
        (["cell.set.ikr.g_half=5 nS"], 5),
        (["cell.set={ikr.g_half: 0.005 uS}"], 5),
        (["cell.set.g_half=1 nS", "cell.set.g=10 nS"], 5),
        (["cell.set={ikr.g_half: 1 nS}", "cell.set.ikr.g_half=5 nS"], 5),
        (["cell.set.capacitance=25 pF", "cell.set.amplitude=-50 pA"], 5),
        (["cell.scale.IKr=0.5"], 20),
        (["cell.scale.ikr.i_Kr=0.5"], 20),
        (["cell.currents={Ileak: i_Kr}", "cell.scale.Ileak=0.5"], 20),
    ],
)
def test_changes_give_a_leaky_capacitor_its_time_constant(myoscale, leak, pairs, tau_ms):
    assert run_leak(myoscale, leak, *pairs).trace()["V_mV"][-1] + 80 == rise_mV(tau_ms)


def test_an_ion_balance_sees_the_studys_stimulus_and_a_scaled_current(myoscale, leak):
    stimuli = "stimuli=[{start: 1 ms, duration: 20 ms, strength: 3 A/F}]"
    trace = run_leak(myoscale, leak, stimuli, "cell.scale.IKr=0.5", "precision=double").trace()
    assert trace["V_mV"].max() > -50
    # The voltage and the charge may be advanced by different schemes of first order.
    assert trace["q"] == pytest.approx(50 * (trace["V_mV"] + 80), rel=2e-3, abs=1e-6)


def test_traces_have_currents_in_amperes_per_farad_and_recorded_variables(myoscale, leak):
    trace = run_leak(myoscale, leak, "cell.record=[drive]", "cell.set.V=-0.07 V").trace()
    assert list(trace) == ["t_ms", "V_mV", "IKr_A_per_F", "drive_mV", "q"]
    assert trace["V_mV"][0] == -70
    assert trace["IKr_A_per_F"] == pytest.approx((trace["V_mV"] + 80) / 10, rel=1e-5)
    assert trace["drive_mV"] == pytest.approx(trace["V_mV"] + 80, rel=1e-5)


def test_a_model_lasts_five_periods_of_its_own_stimulus(myoscale, leak):
    study = myoscale.check(leak)
    assert study["duration"] == "510 ms"
    assert study["stimuli"] == [
        {"start": "10 ms", "duration": "20 ms", "strength": "2 A/F", "period": "100 ms"}
    ]


def test_findings_are_said_unless_quiet(myoscale, leak):
    assert "voltage: membrane.V" in myoscale("check", leak).stderr
    assert "switched off" in myoscale("check", leak, "--set", "stimuli=[]").stderr
    assert myoscale("check", leak, "--quiet").stderr == ""


def test_a_model_with_no_stimulus_is_told_how_to_be_paced(myoscale):
    path = myoscale.write(LEAK.split("[[protocol]]")[0], "unpaced.mmt")
    process = myoscale("check", path)
    assert "no repeating stimulus" in process.stderr
    assert yaml.safe_load(process.stdout)["duration"] == "5000 ms"


def test_a_very_long_period_means_one_pulse(myoscale):
    path = myoscale.write(LEAK.replace("1 10 20 100 0", "1 10 20 1e7 0"), "once.mmt")
    assert myoscale.check(path)["duration"] == "5000 ms"


def test_a_smooth_stimulus_runs_as_written_and_so_does_the_resolved_study(myoscale):
    smooth = LEAK.split("[[protocol]]")[0].replace("engine.pace", "sin(engine.time / 10)")
    results = myoscale.run(myoscale.write(smooth, "smooth.mmt"), *settings("duration=200 ms"))
    assert "as it is written" in results.process.stderr
    assert "warning" not in results.process.stderr
    trace = results.trace()
    x = trace["t_ms"] / 10
    # Euler's error is of the order of dt / tau of the 14 mV swing.
    exact = -80 + 10 * (np.sin(x) - np.cos(x) + np.exp(-x))
    assert trace["V_mV"] == pytest.approx(exact, abs=0.03)
    again = myoscale.run(results.folder / "study.yaml")
    assert np.array_equal(again.trace()["V_mV"], trace["V_mV"])


def test_a_pacemaker_beats_with_its_own_period_and_no_warning(myoscale):
    oscillator = (
        "[[model]]\nc.V = -70\nc.w = 0\n[c]\nt = 0 in [ms] bind time\n"
        "dot(V) = w / 100 in [mV]\ndot(w) = -(V + 25) / 100\n"
    )
    results = myoscale.run(myoscale.write(oscillator, "pacemaker.mmt"))
    assert "fired by itself" in results.process.stderr
    assert "warning" not in results.process.stderr
    beat = results.summary["probes"]["cell"]["beats"][3]
    assert beat["cycle_length_ms"] == pytest.approx(200 * math.pi, rel=0.004)


def test_setting_a_stimulus_that_is_switched_off_gives_a_warning(myoscale, leak):
    flags = settings("cell.set.amplitude=-1 pA")
    assert "warning" not in myoscale("check", leak, *flags).stderr
    assert "has no effect" in myoscale("check", leak, *flags, "--set", "stimuli=[]").stderr


def test_a_path_is_relative_to_the_study_and_the_resolved_study_runs_again(myoscale):
    (myoscale.folder / "a b" / "#models").mkdir(parents=True)
    myoscale.write(LEAK, "a b/#models/leak: 1.txt")
    study = {"kind": "cell", "duration": "30 ms", "cell": {"model": "#models/leak: 1.txt"}}
    myoscale.write(study, "a b/study.yaml")
    first = myoscale.run(Path("a b/study.yaml"), "--set", "cell.set.ikr.E=-70 mV")
    again = myoscale.run(first.folder / "study.yaml")
    assert again.summary["state_hash"] == first.summary["state_hash"]


def test_a_model_is_recognised_by_its_content(myoscale):
    path = myoscale.write("\ufeff# a comment\r\n" + LEAK.replace("\n", "\r\n"), "model")
    assert myoscale.check(path)["duration"] == "510 ms"
    assert "`ikr.g` | 5 nS | derived" in myoscale("models", "model").stdout


def test_no_text_of_a_model_reaches_generated_code(myoscale):
    """The compiler is a script that keeps what it is given."""
    hostile = LEAK.replace("g_half", "system").replace("drive", "MARKER")
    hostile = hostile.replace("[[model]]", '[[model]]\nname: MARKER */ "; $(touch hit) <script>')
    path = myoscale.write(hostile, "MARKER $(touch hit);.mmt")
    spy = myoscale.write(
        '#!/bin/sh\nfor word; do echo "$word"; case $word in *.c) cat "$word";; esac; done '
        f'>> "{myoscale.folder}/seen"\nexec cc "$@"\n',
        "spy",
    )
    spy.chmod(0o755)
    cache = {"MYOSCALE_CACHE": str(myoscale.folder / "cache"), "MYOSCALE_CC": str(spy)}
    results = myoscale.run(path, env=os.environ | cache)
    seen = (myoscale.folder / "seen").read_text(encoding="utf-8")
    assert "#include" in seen
    assert "MARKER" not in seen
    assert not (myoscale.folder / "hit").exists()
    assert "hit) <script>" not in (results.folder / "report.html").read_text(encoding="utf-8")


def test_a_built_in_models_type_is_a_key(myoscale):
    """ten Tusscher and Panfilov (2006): the mid-myocardial cell has a quarter of the IKs."""
    study = {"kind": "cell", "duration": "600 ms", "cell": {"model": "ten-tusscher-2006"}}
    assert myoscale.check(study)["cell"]["type"] == "epi"
    epi, mid = (
        myoscale.run(study, "--set", f"cell.type={kind}").summary["probes"]["cell"]["beats"][0]
        for kind in ("epi", "mid")
    )
    assert mid["APD90_ms"] > epi["APD90_ms"] + 50
    assert "use the key cell.type" in myoscale.refusal(study, "--set", "cell.set.cell.type=2")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["mmt/grandi-2010.mmt", "cellml/ToRORd_fkatp_endo.cellml"])
def test_currents_with_parts_add_up_to_the_rate_of_the_voltage(myoscale, shared, name):
    pairs = ["duration=60 ms", "dt=0.005 ms", "record.every=0.05 ms", "stimuli=[{start: 1 ms}]"]
    trace = myoscale.run(shared / "data" / name, *settings(*pairs, "cell.scale.ICaL=0")).trace()
    for current in ("ICaL", "ICaNa", "ICaK"):
        assert not trace[f"{current}_A_per_F"].any()
    total = sum(values for column, values in trace.items() if column.endswith("_A_per_F"))
    smooth = slice(400, -1)
    # Differences of a voltage that is kept in single precision are good to 0.001 mV/ms.
    slope = np.gradient(trace["V_mV"], trace["t_ms"])
    assert -total[smooth] == pytest.approx(slope[smooth], abs=5e-3)


@pytest.mark.parametrize(
    ("pair", "words"),
    [
        ("cell.set.g_halv=1 nS", "did you mean g_half?"),
        ("cell.set.g_half=1", "needs a unit"),
        ("cell.set.g_half=1 mV", "wrong unit"),
        ("cell.set.i_Kr=1 pA", "use cell.scale"),
        ("cell.scale.IKs=1", "which has IKr"),
        ("cell.scale.IKr=-1", "zero or more"),
        ("cell.record=[nothing]", "does not have"),
        ("cell.currents=[ikr.E]", "no current in the rate of membrane.V"),
        ("cell.voltage=ikr.E", "neither a state nor"),
        ("cell.stimulus=drive", "not a function of time alone"),
        ("cell.capacitance=drive", "not a constant"),
        ("cell.time_unit=mV", "such as ms or s"),
        ("cell.type=epi", "unknown key"),
        ("cell.model=missing.cellml", "missing.cellml, which cannot be read"),
    ],
)
def test_a_bad_setting_is_refused(myoscale, leak, pair, words):
    assert words in myoscale.refusal(leak, "--set", pair)


@pytest.mark.parametrize(
    ("name", "content", "pattern"),
    [
        ("a.cellml", "<model>\n<component>\n</model>", r"a\.cellml:3: "),
        ("a.xml", "<html/>", r"a\.xml:1: "),
        ("a.mmt", "", r"a\.mmt:1: "),
        ("a.mmt", LEAK.replace("g * drive", "g * push"), r"a\.mmt:20: .*push"),
        ("a.mmt", LEAK.replace("2.5 in", "g in"), r"a\.mmt:\d+: .*cycle.*g_half"),
        ("a.mmt", re.sub(r"\bV\b", "x", LEAK).replace("mV", "1"), r"a\.mmt:\d+: .*cell\.voltage"),
    ],
    ids=["broken XML", "other XML", "empty", "undefined", "cycle", "no voltage"],
)
def test_a_bad_model_is_refused_with_its_file_and_line(myoscale, name, content, pattern):
    path = myoscale.write(content, name)
    assert re.search(pattern, myoscale.refusal(path))
    assert re.search(pattern, myoscale("models", path, status=2).stderr)


def test_a_state_that_stops_being_finite_is_named(myoscale):
    path = myoscale.write(LEAK.replace("-(ikr.i_Kr + membrane.I_stim)", "log(q - 1)"), "a.mmt")
    path.write_text(path.read_text().replace("g * drive", "g * (drive + 1e-9 * ions.q)"))
    assert "ions.q" in myoscale.run(path, "--set", "dt=0.01 ms", status=1).process.stderr


@pytest.mark.parametrize("command", ["check", "run"])
@pytest.mark.parametrize(
    ("old", "new", "blamed"),
    [
        ("E = -80", "E = 26 * log(-g_half)", "leak.mmt:18: ikr.E "),
        ("drive = membrane.V - E", "drive = sqrt(membrane.V)", "leak.mmt:19: ikr.drive "),
        ("ions.q = 0", "ions.q = log(-ikr.g)", "leak.mmt:23: ions.q "),
    ],
)
def test_a_start_that_is_not_finite_is_refused_by_name(myoscale, command, old, new, blamed):
    model = myoscale.write(LEAK.replace(old, new), "leak.mmt")
    assert blamed + "is not a finite number" in myoscale(command, model, status=2).stderr


def test_a_setting_that_leaves_no_reversal_potential_names_it(myoscale):
    refusal = myoscale("check", "luo-rudy-1991", "--set", "cell.set.Nao=0 mM", status=2).stderr
    assert re.search(r"E_?Na is not a finite number", refusal)


def test_control_characters_in_a_models_names_are_printed_as_spaces(myoscale):
    model = myoscale.write(LEAK.replace("]]", "]]\nname: red\x1b[31m", 1), "a\nseed: 2 #.mmt")
    assert myoscale("models", model).stdout.startswith("# a seed: 2 #.mmt\n\nred [31m\n")
    assert myoscale.check(model)["seed"] == 1
