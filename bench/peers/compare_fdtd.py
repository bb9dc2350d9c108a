"""Compares myoscale's fields with openEMS: the resonances of a loaded cavity, and the speed."""

import argparse
import cmath
import json
import math
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import with_openems

ROOT = Path(__file__).resolve().parents[2]
RESONANCES = 8
TOLERANCE = 0.01
LEAST_MHZ = 100  # below it is only the static field that the pulse of openEMS leaves


def run_myoscale(command: Path, study: Path, threads: int) -> Any:
    with tempfile.TemporaryDirectory() as name:
        out = Path(name) / "out"
        flags = ["--out", str(out), "--threads", str(threads), "--set", "checkpoint=false"]
        subprocess.run([command, "run", study, "--quiet", *flags], check=True)
        return json.loads((out / "summary.json").read_text(encoding="utf-8"))


def transform(values: list[complex]) -> list[complex]:
    """Fourier's, of a length that is a power of two."""
    if len(values) == 1:
        return values
    even, odd = transform(values[::2]), transform(values[1::2])
    odd = [value * cmath.exp(-1j * math.pi * k / len(odd)) for k, value in enumerate(odd)]
    return [a + sign * b for sign in (1, -1) for a, b in zip(even, odd, strict=True)]


def peaks_mhz(seconds: list[float], *signals: list[float]) -> list[float]:
    """Down to -50 dB. The window is Blackman's, whose side lobes are below that."""
    count = len(seconds)
    length = 1 << (8 * count).bit_length()
    turns = [2 * math.pi * i / count for i in range(count)]
    window = [0.42 - 0.5 * math.cos(turn) + 0.08 * math.cos(2 * turn) for turn in turns]
    spectra = []
    for signal in signals:
        mean = statistics.fmean(signal, window)
        shaped = [complex((x - mean) * weight) for x, weight in zip(signal, window, strict=True)]
        spectra.append(transform(shaped + [0j] * (length - count))[: length // 2])
    levels = [10 * math.log10(sum(abs(x) ** 2 for x in at)) for at in zip(*spectra, strict=True)]
    bin_mhz = 1e-6 * (count - 1) / (seconds[-1] - seconds[0]) / length
    floor = max(levels) - 50
    return [
        (k + (before - after) / (2 * (before + after - 2 * level))) * bin_mhz
        for k, (before, level, after) in enumerate(
            zip(levels, levels[1:], levels[2:], strict=False), 1
        )
        if level > max(floor, before, after)
    ]


def compare_cavity(command: Path) -> bool:
    """The peer's box is that of examples/cavity.yaml, written out again."""
    summary = run_myoscale(command, ROOT / "examples" / "cavity.yaml", 1)
    parts = [
        with_openems.dielectric(4, (20, 20, 0), (60, 50, 30)),
        with_openems.source((70, 25, 40), (70, 25, 42.5)),
        with_openems.source((15, 60, 20), (17.5, 60, 20)),
        with_openems.probe((35, 57.5, 42.5)),
    ]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with_openems.run(
            folder, (40, 32, 24), 2.5, parts, top_hertz=5e9, steps=summary["steps"], threads=1
        )
        columns = with_openems.read_probe(folder)
    # The first twentieth has the pulse.
    found = peaks_mhz(*(column[len(column) // 20 :] for column in columns))
    found = [mhz for mhz in found if mhz > LEAST_MHZ]
    pairs = list(zip(summary["resonances_MHz"], found, strict=False))[:RESONANCES]
    print(f"{'resonance, MHz':16}{'myoscale':>10}{'openEMS':>10}{'apart, %':>10}")
    for number, (ours, theirs) in enumerate(pairs, 1):
        print(f"{number:<16}{ours:10.2f}{theirs:10.2f}{100 * (ours / theirs - 1):10.4f}")
    agree = len(pairs) == RESONANCES and all(abs(a / b - 1) <= TOLERANCE for a, b in pairs)
    if not agree:
        print("not the same resonances")
    return agree


def compare_speed(command: Path, side: int, steps: int, threads: int, rounds: int) -> None:
    study: dict[str, Any] = {"kind": "fdtd", "duration": f"{steps} steps", "spacing": "1 mm"}
    study |= {"cells": [side] * 3, "walls": "conducting", "initial": {"mode": [3, 2, 1]}}
    line = with_openems.source((side // 2, side // 2, 0), (side // 2, side // 2, side))
    print(f"Mcells/s in a conducting cube of {side}^3, for {steps} steps, with --threads {threads}")
    print(f"{'':16}{'myoscale':>10}{'openEMS':>10}{'ratio':>10}", flush=True)

    def show(what: str, ours: float, theirs: float) -> None:
        print(f"{what:16}{ours / 1e6:10.0f}{theirs / 1e6:10.0f}{ours / theirs:10.2f}", flush=True)

    turns = []
    with tempfile.TemporaryDirectory() as name:
        path = Path(name) / "study.yaml"
        path.write_text(json.dumps(study), encoding="utf-8")
        for number in range(1, rounds + 1):
            printed = with_openems.run(
                path.parent, [side] * 3, 1, [line], top_hertz=2e10, steps=steps, threads=threads
            )
            ours = run_myoscale(command, path, threads)["cell_steps_per_second"]
            turns.append((ours, side**3 / with_openems.step_seconds(printed)))
            show(f"round {number}", *turns[-1])
    show("median", *(statistics.median(rates) for rates in zip(*turns, strict=True)))


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/peers/run fdtd", description=__doc__)
    parser.add_argument("work", nargs="?", choices=["cavity", "speed"], help="both, if left out")
    parser.add_argument("--myoscale", type=Path, default=ROOT / "build" / "myoscale")
    for name, usual in (("side", 300), ("steps", 512), ("threads", 2), ("rounds", 3)):
        parser.add_argument(f"--{name}", type=int, default=usual, help=f"for speed ({usual})")
    given = parser.parse_args()
    command = given.myoscale.resolve()
    if not command.is_file():
        parser.error(f"{command} is not a program; run make first")
    if not shutil.which("openEMS"):
        parser.error("openEMS is not on the PATH; in Debian, apt-get install openems")
    if given.side < 4 or min(given.steps, given.threads, given.rounds) < 1:
        parser.error("--side must be at least 4, and the other counts at least 1")
    agree = given.work == "speed" or compare_cavity(command)
    if given.work != "cavity":
        compare_speed(command, given.side, given.steps, given.threads, given.rounds)
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())
