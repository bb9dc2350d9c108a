"""The examples on the built-in ventricles show what their comments say, in their first part.

Run with `-s` to see the numbers of waves.
"""

from pathlib import Path

import numpy as np
import pytest
import yaml

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[2] / "examples"
RINGS, SPOKES = 12, 36


def example(name, duration):
    study = yaml.safe_load((EXAMPLES / f"{name}.yaml").read_text(encoding="utf-8"))
    return study | {"duration": duration}


def net_of_probes():
    """Rings of points just outside the heart. Each probe takes the nearest node of its surface."""
    probes = {}
    for ring, z in enumerate(np.linspace(1, 27, RINGS)):
        width = np.sqrt(1 - ((22 - z) / 25) ** 2)
        for spoke, angle in enumerate(2 * np.pi * np.arange(SPOKES) / SPOKES):
            x = np.clip(18 + width * (16 * np.cos(angle) - 3.25), 0, 29.5)
            y = np.clip(11.5 + 13 * width * np.sin(angle), 0, 23)
            probes[f"p{ring}_{spoke}"] = {"at": [f"{mm:.2f} mm" for mm in (x, y, z)]}
    return probes


def phase_of(trace):
    """It grows by one turn from each upstroke to the next."""
    t, V = trace["t_ms"], trace["V_mV"]
    upstrokes = t[1:][(V[:-1] < -50) & (V[1:] >= -50)]
    return np.interp(t, upstrokes, np.arange(len(upstrokes)))


def rotors_on_the_surface(myoscale, name, duration):
    """Their number at each ms, from when the stimuli are forgotten until a turn before the end."""
    study = example(name, duration)
    study["probes"] |= net_of_probes()
    results = myoscale.run(study)
    traces = [[results.trace(f"p{i}_{j}") for j in range(SPOKES)] for i in range(RINGS)]
    phase = np.array([[phase_of(trace) for trace in ring] for ring in traces])[..., 200:-90]
    around, up = np.roll(phase, -1, axis=1) - phase, np.diff(phase, axis=0)
    around, up = around - around.round(), up - up.round()
    turns = (around[:-1] + np.roll(up, -1, axis=1) - around[1:] - up).round()
    counts = abs(turns).sum(axis=(0, 1))
    print(f"{name}: {counts.min()} to {counts.max()} rotors, {counts.mean():.1f} on average")
    assert max(trace["V_mV"][-1] for ring in traces for trace in ring) > -30
    return counts, results


def test_the_paced_ventricles_follow_and_their_ecg_points_away_from_the_apex(myoscale):
    summary = myoscale.run(example("ventricles", "230 ms")).summary
    assert summary["nodes_activated"] == summary["nodes"]
    beats = summary["probes"]["left_wall"]["beats"]
    assert beats[1]["cycle_length_ms"] == pytest.approx(150, abs=10)
    leads = summary["ecg"]["leads"]
    assert all(-3 < leads[name]["min_mV"] < -0.1 for name in ("II", "V4"))
    assert leads["aVR"]["max_mV"] > 0.1


def test_the_scroll_stays_one_and_its_ecg_has_its_rate(myoscale):
    counts, results = rotors_on_the_surface(myoscale, "scroll", "450 ms")
    assert counts.min() >= 1
    assert np.median(counts) == 1
    V = results.trace("right_wall")["V_mV"]
    period_ms = np.diff(np.flatnonzero((V[:-1] < -50) & (V[1:] >= -50)))[-3:].mean()
    found_Hz = results.summary["ecg"]["leads"]["II"]["dominant_frequency_Hz"]
    assert found_Hz == pytest.approx(1000 / period_ms, rel=0.15)


def test_fibrillation_has_several_waves(myoscale):
    counts, _ = rotors_on_the_surface(myoscale, "fibrillation", "550 ms")
    # It is chaotic, so only "several" can be asked for.
    assert counts.mean() > 2
    assert counts.max() >= 4
