"""A piece of work that every simulator is given, and what each one reports of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import yaml

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]

Node = tuple[int, ...]


class UnavailableError(Exception):
    """A peer cannot run on this machine; the message says why."""


@dataclass(frozen=True)
class Timing:
    seconds: float
    activation_ms: dict[str, float | None]  # by probe: the first rise through 0 mV, if any


@dataclass(frozen=True)
class Work:
    """The part of a study that the peers need, in ms, mm and A/F."""

    study: Path
    model: str
    duration: float
    dt: float
    nodes: Node
    spacing: float
    along: float
    across: float
    stimulated: Node  # nodes along each axis, from the origin
    stimulus_start: float
    stimulus_duration: float
    stimulus_strength: float
    probes: dict[str, Node]

    @property
    def model_file(self) -> Path:
        return ROOT / "models" / f"{self.model}.mmt"

    @property
    def steps(self) -> int:
        return round(self.duration / self.dt)

    @property
    def node_steps(self) -> int:
        return math.prod(self.nodes) * self.steps


def quantity(text: str, unit: str) -> float:
    number, _, found = text.partition(" ")
    if found != unit:
        raise ValueError(f"the peers need '{text}' in {unit}")
    return float(number)


def stimulated_nodes(ranges: dict[str, Any]) -> Node:
    if any(first != 0 for first, _ in ranges.values()):
        raise ValueError("the peers need a stimulus that begins at node 0")
    return tuple(ranges[axis][1] + 1 for axis in sorted(ranges))


def read_work(name: str) -> Work:
    path = HERE / f"{name}.yaml"
    study = yaml.safe_load(path.read_text(encoding="utf-8"))
    tissue = study.get("tissue", {"nodes": [1], "spacing": "1 mm", "diffusion": "0 mm^2/ms"})
    diffusion = tissue["diffusion"]
    if isinstance(diffusion, str):
        diffusion = {"along": diffusion, "across": diffusion}
    (stimulus,) = study["stimuli"]
    probes = study.get("probes", {"cell": {"node": [0]}})
    return Work(
        study=path,
        model=study["cell"]["model"],
        duration=quantity(study["duration"], "ms"),
        dt=quantity(study["dt"], "ms"),
        nodes=tuple(tissue["nodes"]),
        spacing=quantity(tissue["spacing"], "mm"),
        along=quantity(diffusion["along"], "mm^2/ms"),
        across=quantity(diffusion["across"], "mm^2/ms"),
        stimulated=stimulated_nodes(stimulus.get("nodes", {"x": [0, 0]})),
        stimulus_start=quantity(stimulus["start"], "ms"),
        stimulus_duration=quantity(stimulus["duration"], "ms"),
        stimulus_strength=quantity(stimulus["strength"], "A/F"),
        probes={probe: tuple(place["node"]) for probe, place in probes.items()},
    )


def first_rise(times: Sequence[float], voltages: Sequence[float]) -> float | None:
    """When a trace first rises through 0 mV, interpolated linearly."""
    trace = np.asarray(voltages)
    rises = np.flatnonzero((trace[:-1] < 0) & (trace[1:] >= 0))
    if rises.size == 0:
        return None
    at = int(rises[0])
    return float(np.interp(0, trace[at : at + 2], times[at : at + 2]))
