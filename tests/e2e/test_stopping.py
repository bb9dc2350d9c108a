"""Progress, and runs that end early: by a signal, a divergence or a failed write."""

import json
import os
import pty
import re
import resource
import signal
import subprocess
import termios
from contextlib import contextmanager

import numpy as np
import pytest

ENDLESS = """\
kind: cell
duration: 10 min
cell: {model: dyad, dyads: [50, 10, 10]}
"""


@contextmanager
def endless_run(myoscale, stderr):
    words = [myoscale.command, "run", myoscale.write(ENDLESS), "--out", "out", "--threads", "1"]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(words, cwd=myoscale.folder, stderr=stderr, env=environment) as process:
        try:
            yield process
        finally:
            process.kill()


def read_until(descriptor, word):
    seen = b""
    while word not in seen:
        piece = os.read(descriptor, 4096)
        assert piece, f"no {word} in {seen}"
        seen += piece
    return seen.decode()


@pytest.fixture
def terminal():
    """The two ends of a terminal that is 60 columns wide."""
    screen, device = pty.openpty()
    termios.tcsetwinsize(device, (24, 60))
    with os.fdopen(screen), os.fdopen(device) as for_the_program:
        yield screen, for_the_program


@pytest.mark.parametrize("request_to_stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_bar_and_keeps_the_results_so_far(myoscale, terminal, request_to_stop):
    screen, device = terminal
    with endless_run(myoscale, device) as process:
        device.close()
        bar = read_until(screen, b" left\x1b[K").split("\r")[-1].removesuffix("\x1b[K")
        process.send_signal(request_to_stop)
        assert "out/report.html" in read_until(screen, b"report.html")
        assert process.wait() == 1
    assert re.fullmatch(r"\[[# ]+\] +\d+% .* of 600000 ms, .* left", bar)
    assert len(bar) < 60

    out = myoscale.folder / "out"
    times = np.genfromtxt(out / "traces/cell.csv", delimiter=",", names=True, ndmin=1)["t_ms"]
    steps = json.loads((out / "summary.json").read_text())["steps"]
    assert list(times) == list(range(steps // 20 + 1))  # every 1 ms, in steps of 0.05 ms
    assert "</html>" in (out / "report.html").read_text(encoding="utf-8")


@pytest.mark.unsanitized
def test_a_log_gets_plain_lines(myoscale):
    with endless_run(myoscale, subprocess.PIPE) as process:
        log = read_until(process.stderr.fileno(), b" left\n")
    assert re.fullmatch(r" *\d+% .* of 600000 ms, .* left", log.splitlines()[-1])
    assert not re.search("[\r\x1b]", log)


def test_a_state_that_stops_being_finite_is_named_and_the_traces_are_kept(myoscale):
    study = {
        "kind": "tissue",
        "duration": "20 ms",
        "cell": {"model": "dyad", "dyads": [4, 2, 2]},
        "tissue": {"nodes": [8, 1, 1], "spacing": "0.5 mm", "diffusion": "0.2 mm^2/ms"},
        "stimuli": [
            {"nodes": {"x": [5, 5]}, "start": "5 ms", "duration": "1 ms", "strength": "1e300 A/F"}
        ],
        "probes": {"near": {"node": [0, 0, 0]}},
    }
    results = myoscale.run(study, "--quiet", status=1)
    assert re.search(r"error: .*\([456], 0, 0\)", results.process.stderr)
    assert re.search(r"error: .*\b5(\.\d+)? ms", results.process.stderr)
    trace = results.trace("near")
    assert list(trace["t_ms"]) == [0, 1, 2, 3, 4, 5]
    assert np.isfinite(trace["V_mV"]).all()
    assert (results.folder / "report.html").is_file()


def test_a_write_that_fails_ends_the_run_with_its_cause(myoscale):
    results = myoscale.run(
        ENDLESS,
        *("--set", "cell.dyads=[4, 2, 2]", "--set", "duration=2 s"),
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
    )
    assert "File too large" in results.process.stderr
    assert not list(results.folder.rglob("*.part"))
