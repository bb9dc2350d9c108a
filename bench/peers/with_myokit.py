"""Runs a cell, a cable or a sheet in Myokit, from the same model file as myoscale."""

import time
from typing import Any

import myokit

from work import Timing, UnavailableError, Work, first_rise

VOLTAGE = "membrane.V"
LOG_INTERVAL_MS = 0.1


def load(work: Work) -> tuple[Any, Any]:
    """The model and its protocol, with the work's stimulus."""
    model = myokit.load_model(work.model_file)
    model.get("stimulus.amplitude").set_rhs(-work.stimulus_strength)
    protocol = myokit.Protocol()
    protocol.schedule(1, work.stimulus_start, work.stimulus_duration)
    return model, protocol


def load_coupled(work: Work) -> tuple[Any, Any]:
    model, protocol = load(work)
    current = model.get("membrane").add_variable("Idiff")
    current.set_rhs(0)
    current.set_binding("diffusion_current")
    voltage = model.get(VOLTAGE)
    voltage.set_rhs(myokit.Minus(voltage.rhs(), current.lhs()))
    return model, protocol


def compiled(simulation: Any, *arguments: Any, **options: Any) -> Any:
    try:
        return simulation(*arguments, **options)
    except myokit.CompilationError as error:
        raise UnavailableError("Myokit could not compile; see bench/peers/README.md") from error


def time_tissue(simulation: Any, work: Work) -> Timing:
    keys = {name: ".".join([*map(str, node), VOLTAGE]) for name, node in work.probes.items()}
    simulation.set_step_size(work.dt)

    def run(duration: float) -> tuple[float, Any]:
        simulation.reset()
        start = time.perf_counter()
        log = simulation.run(
            duration, log=["engine.time", *keys.values()], log_interval=LOG_INTERVAL_MS
        )
        return time.perf_counter() - start, log

    # OpenCL builds its kernel in every run. One run fills its cache, and the next times the rest.
    run(work.dt)
    start_up, _ = run(work.dt)
    seconds, log = run(work.duration)
    activation = {name: first_rise(log.time(), log[key]) for name, key in keys.items()}
    return Timing(seconds - start_up, activation)


def run_cell(work: Work) -> Timing:
    """CVODES at Myokit's default tolerances, with nothing logged."""
    simulation = compiled(myokit.Simulation, *load(work))
    start = time.perf_counter()
    _, beats = simulation.run(
        work.duration, log=myokit.LOG_NONE, apd_variable=VOLTAGE, apd_threshold=0
    )
    seconds = time.perf_counter() - start
    return Timing(seconds, {"cell": next(iter(beats["start"]), None)})


def run_cable(work: Work) -> Timing:
    simulation = compiled(myokit.Simulation1d, *load_coupled(work), ncells=work.nodes[0])
    simulation.set_conductance(work.along / work.spacing**2)
    simulation.set_paced_cells(*work.stimulated)
    return time_tissue(simulation, work)


def run_opencl_sheet(work: Work) -> Timing:
    if not myokit.OpenCL.available():
        raise UnavailableError("there is no OpenCL device")
    simulation = compiled(myokit.SimulationOpenCL, *load_coupled(work), ncells=work.nodes)
    simulation.set_conductance(work.along / work.spacing**2, work.across / work.spacing**2)
    simulation.set_paced_cells(*work.stimulated)
    return time_tissue(simulation, work)
