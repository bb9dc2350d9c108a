"""Runs tissue in Finitewave."""

import time
from collections.abc import Callable
from typing import Any

import finitewave as fw
import myokit
import numpy as np

from work import Timing, Work, first_rise

MODELS = {"luo-rudy-1991": fw.LuoRudy91, "ten-tusscher-2006": fw.TenTusscherPanfilov2006}
SLICES = 20
STATE_NAMES = {"V": "u", "R_bar": "rr"}  # the others differ only in case and underscores


class Probes:
    """Stands in for a sequence of trackers. Finitewave's own tracker of activation scans the whole
    grid, which would be charged to its time."""

    def __init__(self, work: Work) -> None:
        self.nodes = {name: tuple(i + 1 for i in node) for name, node in work.probes.items()}

    def initialize(self, model: Any) -> None:
        self.model = model
        self.times: list[float] = []
        self.traces: dict[str, list[float]] = {name: [] for name in self.nodes}

    def tracker_next(self) -> None:
        self.times.append(self.model.t + self.model.dt)
        for name, node in self.nodes.items():
            self.traces[name].append(self.model.u_new[node])


def copy_initial_state(work: Work, model: Any) -> None:
    for state in myokit.load_model(work.model_file).states():
        name = STATE_NAMES.get(state.name(), state.name().lower().replace("_", ""))
        if name not in model.default_variables:
            raise KeyError(f"Finitewave has no state like {state.qname()}")
        setattr(model, f"init_{name}", state.initial_value(as_float=True))


def build(work: Work) -> Any:
    model = MODELS[work.model]()
    copy_initial_state(work, model)
    model.dt, model.dr, model.D_model = work.dt, work.spacing, work.along
    model.prog_bar = False

    # Finitewave's outermost nodes are not tissue.
    shape = tuple(count + 2 for count in work.nodes)
    model.cardiac_tissue = fw.CardiacTissue(shape)
    if work.across != work.along:
        model.cardiac_tissue.fibers = np.zeros((*shape, len(shape)))
        model.cardiac_tissue.fibers[..., 0] = 1
        model.stencil = model.select_stencil(model.cardiac_tissue)
        model.stencil.D_ac = work.across / work.along

    # It ends a pulse one step late, so ask for a step and a half less.
    length = work.stimulus_duration - 1.5 * work.dt
    box = [edge for count in work.stimulated for edge in (1, count + 1)]
    model.stim_sequence = fw.StimSequence()
    model.stim_sequence.add_stim(
        fw.StimCurrentCoord(work.stimulus_start, work.stimulus_strength, length, *box)
    )
    model.tracker_sequence = Probes(work)
    return model


def run_tissue(work: Work, pause: Callable[[], None]) -> Timing:
    """It takes so long that it pauses between slices, for the other side to take a turn."""
    model = build(work)
    model.t_max = work.dt / 2
    model.run(num_of_threads=1)  # the first step, in which Numba compiles

    seconds = 0.0
    for done in range(1, SLICES + 1):
        model.t_max = (work.steps * done // SLICES - 0.5) * work.dt
        start = time.perf_counter()
        model.run(initialize=False, num_of_threads=1)
        seconds += time.perf_counter() - start
        pause()
    seconds *= work.steps / (model.step - 1)

    probes = model.tracker_sequence
    return Timing(
        seconds, {name: first_rise(probes.times, trace) for name, trace in probes.traces.items()}
    )
