"""The benchmark chains, built again with NumPy, as the transposes of their generators."""

from typing import Any

import numpy as np
from scipy import sparse

# Where a move can happen, the state that it leads to, and its rate.
Move = tuple[Any, Any, Any]


def assemble(count: int, moves: list[tuple[Any, Any, Any]]) -> Any:
    """From arrays of sources, targets and rates."""
    parts = zip(*(np.broadcast_arrays(*move) for move in moves), strict=True)
    sources, targets, rates = (np.concatenate([each.ravel() for each in part]) for part in parts)
    indices = (targets.astype(np.int32), sources.astype(np.int32))
    flows = sparse.csr_array((rates.astype(float), indices), shape=(count, count))
    return sparse.csr_array(flows - sparse.diags_array(flows.sum(axis=0)))


def from_conditions(count: int, moves: list[Move]) -> list[tuple[Any, Any, Any]]:
    return [
        (np.flatnonzero(where), target[where], np.broadcast_to(rate, count)[where])
        for where, target, rate in moves
    ]


def call_centre() -> Any:
    """cc2."""
    lines, redials, jobs, operators, clerks, arrivals = 110, 87, 95, 90, 40, 1100
    state = np.arange((lines + 1) * (redials + 1) * (jobs + 1))
    w, r, c = np.unravel_index(state, (jobs + 1, redials + 1, lines + 1))
    redial, job = lines + 1, (lines + 1) * (redials + 1)
    lost = 0.5 * c + 30 * np.maximum(c - operators, 0)
    moves: list[Move] = [
        (c < lines, state + 1, arrivals),
        ((c == lines) & (r < redials), state + redial, arrivals / 2),
        (c > 0, state - 1 + job * (w < jobs), 12 * np.minimum(c, operators)),
        (c > 0, state - 1 + redial * (r < redials), lost),
        ((r > 0) & (c < lines), state + 1 - redial, 20 * r),
        (w > 0, state - job, 30 * np.minimum(w, clerks)),
    ]
    return assemble(len(state), from_conditions(len(state), moves))


def station() -> Any:
    """wf2."""
    frames, window, stages = 257, 32, 6
    slots = window * (2**stages - 1)
    state = np.arange(2 + 2 * slots * frames)
    busy, held = state % 2, (state // 2 - 1) // slots + 1

    def counters(frame: Any, stage: int) -> Any:
        first = 2 + 2 * ((frame - 1) * slots + window * (2**stage - 1))
        return np.add.outer(first, 2 * np.arange(window * 2**stage))

    def leave(sources: Any, rate: float) -> list[tuple[Any, Any, Any]]:
        later = counters(np.arange(1, frames), 0)
        return [(sources[:1], 0, rate), (sources[1:, None], later, rate / window)]

    each_frame = np.arange(1, frames + 1)
    counts_down = (held > 0) & (busy == 0)
    moves = [(b, counters(1, 0) + b, 0.6 / window) for b in (0, 1)]
    for stage in range(stages):
        due = counters(each_frame, stage)[:, 0]
        counts_down[due] = False
        moves += leave(due, 0.9)
        for b, rate in enumerate((0.1, 1.0)):
            if stage + 1 == stages:
                moves += leave(due + b, rate)
            else:
                targets = counters(each_frame, stage + 1)
                moves.append((due[:, None] + b, targets, rate / targets.shape[1]))
    plain: list[Move] = [
        (state >= 0, state ^ 1, 2 + 2 * busy),
        ((held > 0) & (held < frames), state + 2 * slots, 0.6),
        (counts_down, state - 2, 50),
    ]
    return assemble(len(state), moves + from_conditions(len(state), plain))


def cluster() -> Any:
    """ryr4_n100. A state is the numbers of channels beyond C1, beyond O1, and beyond O2."""
    a, b, c = np.indices((101, 101, 101)).reshape(3, -1)
    a, b, c = (each[(a >= b) & (b >= c)] for each in (a, b, c))
    calcium = 0.3 + 0.005 * (a - c)

    def index(a: Any, b: Any, c: Any) -> Any:
        return a * (a + 1) * (a + 2) // 6 + b * (b + 1) // 2 + c

    moves: list[Move] = [
        (a < 100, index(a + 1, b, c), (100 - a) * 1500 * calcium**4),
        (a > b, index(a - 1, b, c), (a - b) * 28.8),
        (a > b, index(a, b + 1, c), (a - b) * 1500 * calcium**3),
        (b > c, index(a, b - 1, c), (b - c) * 385.9),
        (a > b, index(a, b + 1, c + 1), (a - b) * 1.75),
        (c > 0, index(a, b - 1, c - 1), c * 0.1),
    ]
    return assemble(len(a), from_conditions(len(a), moves))
