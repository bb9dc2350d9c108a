"""Times myoscale beside Finitewave and Myokit on the same work, on one thread."""

import argparse
import functools
import json
import math
import os
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import with_finitewave
import with_myokit
import with_myoscale
from work import ROOT, Timing, UnavailableError, Work, read_work

Runner = Callable[[Work], Timing]
Row = dict[str, Any]

PEERS: dict[str, dict[str, Runner]] = {
    "sheet": {"Myokit OpenCL": with_myokit.run_opencl_sheet},
    "slab": {},
    "cable": {"Myokit Simulation1d": with_myokit.run_cable},
    "beat": {"Myokit CVODES": with_myokit.run_cell},
}
FINITEWAVE_WORK = ("sheet", "slab")

# Valid schemes differ by about 4 % at these steps, by the order in which they update the gates.
ACTIVATION_TOLERANCE = 0.1


def alternate(name: str, work: Work, ours: Runner, rounds: int) -> dict[str, list[Timing] | str]:
    """Each runner's timings, or why it has none. Turns share out changes in load."""
    timings: dict[str, list[Timing]] = {}
    runners = {"myoscale": ours}
    if name in FINITEWAVE_WORK:
        runners["Finitewave"] = functools.partial(
            with_finitewave.run_tissue, pause=lambda: timings["myoscale"].append(ours(work))
        )
    runners |= PEERS[name]
    timings.update({simulator: [] for simulator in runners})
    skipped: dict[str, str] = {}
    for _ in range(rounds):
        for simulator, run in runners.items():
            if simulator not in skipped:
                try:
                    timings[simulator].append(run(work))
                except UnavailableError as error:
                    skipped[simulator] = str(error)
    return timings | skipped


def same_wave(ours: Timing, theirs: Timing) -> bool:
    pairs = [(time, theirs.activation_ms[name]) for name, time in ours.activation_ms.items()]
    return all(
        a is not None and b is not None and math.isclose(a, b, rel_tol=ACTIVATION_TOLERANCE)
        for a, b in pairs
    )


def compare(work: Work, outcomes: dict[str, list[Timing] | str]) -> dict[str, Row]:
    mean = {
        name: Timing(statistics.fmean(turn.seconds for turn in timings), timings[0].activation_ms)
        for name, timings in outcomes.items()
        if not isinstance(timings, str)
    }
    rows: dict[str, Row] = {}
    for name, timings in outcomes.items():
        if isinstance(timings, str):
            rows[name] = {"skipped": timings}
            continue
        rows[name] = {
            "seconds": mean[name].seconds,
            "seconds_by_turn": [timing.seconds for timing in timings],
            "node_steps_per_second": work.node_steps / mean[name].seconds,
            "time_over_myoscale": mean[name].seconds / mean["myoscale"].seconds,
            "activation_ms": mean[name].activation_ms,
            "same_wave": same_wave(mean["myoscale"], mean[name]),
        }
    return rows


def show(name: str, work: Work, rows: dict[str, Row]) -> None:
    size = " x ".join(map(str, work.nodes))
    print(f"{name}: {work.model}, {size}, {work.duration:g} ms in steps of {work.dt:g} ms")
    probes = "".join(f"{probe + ' ms':>13}" for probe in work.probes)
    print(f"{'':22}{'seconds':>9}{'M node-steps/s':>16}{'ratio':>9}{probes}")
    for simulator, row in rows.items():
        if "skipped" in row:
            print(f"  {simulator:20}skipped: {row['skipped']}")
            continue
        times = "".join(
            f"{'never':>13}" if time is None else f"{time:13.2f}"
            for time in row["activation_ms"].values()
        )
        print(
            f"  {simulator:20}{row['seconds']:9.4f}{row['node_steps_per_second'] / 1e6:16.2f}"
            f"{row['time_over_myoscale']:9.2f}{times}"
            f"{'' if row['same_wave'] else '  not the same wave'}"
        )
    print(flush=True)


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/peers/run", description=__doc__)
    parser.add_argument("work", nargs="*", help=f"any of {', '.join(PEERS)}; all by default")
    parser.add_argument("--rounds", type=int, default=1, help="the mean counts (default 1)")
    parser.add_argument("--json", type=Path, default=ROOT / "build" / "peers.json", metavar="FILE")
    parser.add_argument(
        "--myoscale", type=Path, default=ROOT / "build" / "myoscale", metavar="FILE"
    )
    arguments = parser.parse_args()
    for name in arguments.work:
        if name not in PEERS:
            parser.error(f"there is no work called {name}; choose from {', '.join(PEERS)}")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not (arguments.myoscale.is_file() and os.access(arguments.myoscale, os.X_OK)):
        parser.error(f"{arguments.myoscale} is not a program; run make first")
    if arguments.json.is_dir() or not os.access(arguments.json.parent, os.W_OK):
        parser.error(f"cannot write {arguments.json}")
    return arguments


def main() -> int:
    arguments = read_arguments()
    ours = functools.partial(with_myoscale.run_study, arguments.myoscale.resolve())
    results = {}
    for name in arguments.work or PEERS:
        work = read_work(name)
        try:
            results[name] = compare(work, alternate(name, work, ours, arguments.rounds))
        except subprocess.CalledProcessError:
            sys.exit(f"myoscale could not run {work.study}")
        show(name, work, results[name])
    arguments.json.write_text(json.dumps(results, indent=2) + "\n", encoding="utf-8")
    print(f"Wrote {arguments.json}")
    agree = all(row.get("same_wave", True) for rows in results.values() for row in rows.values())
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())
