"""Times myoscale's Markov solver beside MKL and SciPy, on one thread, from the uniform start."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from scipy import io
from scipy.sparse.linalg import expm_multiply

import chains
import with_mkl

ROOT = Path(__file__).resolve().parents[2]
RK4_NONZERO_STEPS = 300_000_000
ROUNDS = 3
TOLERANCE = 1e-10

# Our seconds, those of the peer, and the distance between the answers.
Turn = tuple[float, float, float]

# Its builder, its keys, a step of RK4, and the time to solve to.
CHAINS = {
    "cc2": (chains.call_centre, {"family": "call-centre", "size": "cc2"}, 1e-6, 0.002),
    "wf2": (chains.station, {"family": "dcf", "size": "wf2"}, 1e-3, 2),
    "ryr4_n100": (
        chains.cluster,
        {"family": "ryr-cluster", "channels": 100, "c_star": "0.005 uM"},
        1e-5,
        0.01,
    ),
}


def run_myoscale(command: Path, **keys: Any) -> tuple[dict[str, Any], Any]:
    """The summary, and the probabilities at the last time."""
    study = {"kind": "markov", "initial": "uniform", "first_passage": [], "checkpoint": False}
    with tempfile.TemporaryDirectory() as name:
        path, out = Path(name) / "study.yaml", Path(name) / "out"
        path.write_text(json.dumps(study | {"record": {"points": 0}} | keys), encoding="utf-8")
        flags = ["--out", str(out), "--threads", "1", "--quiet"]
        subprocess.run([command, "run", path, *flags], check=True)
        table = np.loadtxt(out / "probabilities.csv", delimiter=",", skiprows=1)
        return json.loads((out / "summary.json").read_text(encoding="utf-8")), table[:, -1]


def show(what: str, turns: list[Turn]) -> bool:
    ours, theirs, _ = np.median(turns, axis=0)
    distance = max(turn[2] for turn in turns)
    agree = distance <= TOLERANCE
    verdict = "" if agree else "  not the same answer"
    print(f"  {what:34}{ours:10.4f}{theirs:10.4f}{theirs / ours:8.2f}{distance:10.1e}{verdict}")
    return agree


def beside_mkl(command: Path, matrix: Any, chain: Any, step: float) -> Turn:
    steps = RK4_NONZERO_STEPS // matrix.nnz
    seconds, theirs = with_mkl.run_rk4(matrix, step, steps)
    summary, ours = run_myoscale(command, chain=chain, method="rk4", step=step, times=step * steps)
    return 1 / summary["steps_per_second"], seconds / steps, abs(ours - theirs).sum()


def beside_scipy(command: Path, matrix: Any, chain: Any, end: float) -> Turn:
    scaled, start = matrix * end, np.full(matrix.shape[0], 1 / matrix.shape[0])
    began = time.perf_counter()
    theirs = expm_multiply(scaled, start)
    seconds = time.perf_counter() - began
    summary, ours = run_myoscale(command, chain=chain, times=end, tolerance=TOLERANCE)
    return summary["solve_seconds"], seconds, abs(ours - theirs).sum()


def time_loading(command: Path, matrix: Any) -> None:
    with tempfile.TemporaryDirectory() as name:
        path = Path(name) / "chain.mtx"
        io.mmwrite(path, matrix)
        began = time.perf_counter()
        subprocess.run([command, "check", path], check=True, capture_output=True)
        print(f"  read from Matrix Market and checked in {time.perf_counter() - began:.2f} s")


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/peers/run markov", description=__doc__)
    parser.add_argument("--myoscale", type=Path, default=ROOT / "build" / "myoscale")
    command = parser.parse_args().myoscale.resolve()
    if not command.is_file():
        parser.error(f"{command} is not a program; run make first")
    agree = True
    print(f"{'seconds':36}{'myoscale':>10}{'peer':>10}{'ratio':>8}{'distance':>10}")
    for name, (build, chain, step, end) in CHAINS.items():
        matrix = build()
        print(f"{name}: {matrix.shape[0]:,} states, {matrix.nnz:,} nonzeros", flush=True)
        if with_mkl.library():
            turns = [beside_mkl(command, matrix, chain, step) for _ in range(ROUNDS)]
            agree &= show("a step of RK4; MKL's 4 products", turns)
        else:
            print("  MKL skipped: there is none for this processor")
        turns = [beside_scipy(command, matrix, chain, end) for _ in range(ROUNDS)]
        agree &= show(f"to t = {end}; expm_multiply", turns)
        time_loading(command, matrix)
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())
