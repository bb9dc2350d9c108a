"""The built-in cell models give the action potentials that an independent solver finds.

The numbers are from Myokit with CVODES at tight tolerances. It ran the published CellML files, but
for the rows marked as having none, where it ran the files in models/.
"""

import json

import pytest

QU = "cell.set={G_Na: 16 mS/cm^2, G_K: 0.423 mS/cm^2, G_si: %s mS/cm^2}"
STEEP = (
    "cell.set={G_Kr: 0.172 nS/pF, G_Ks: 0.441 nS/pF, G_pCa: 0.8666 A/F, G_pK: 0.00219 nS/pF,"
    " tau_f_factor: 2}"
)

# Model, setting, then rest (mV), peak (mV) and APD90 (ms) of beat 1 and of beat 5.
BEATS = [
    ("luo-rudy-1991", None, (-84.08, 47.06, 342.25), (-84.44, 46.98, 360.77)),
    ("luo-rudy-1991", QU % 0.02, (-84.00, 38.19, 56.38), (-84.67, 38.18, 79.27)),
    ("luo-rudy-1991", QU % 0.052, (-83.93, 38.28, 164.60), (-84.57, 38.27, 206.61)),
    ("ten-tusscher-2006", None, (-85.38, 38.26, 299.59), (-85.50, 38.75, 306.96)),
    ("ten-tusscher-2006", "cell.type=endo", (-85.85, 38.25, 290.21), (-85.97, 38.54, 298.20)),
    ("ten-tusscher-2006", "cell.type=mid", (-85.67, 36.47, 371.67), (-85.84, 37.38, 390.82)),
    ("ohara-rudy-2011", None, (-87.78, 44.56, 303.92), (-88.04, 40.11, 264.82)),
    ("ohara-rudy-2011", "cell.type=epi", (-87.77, 41.23, 260.15), (-88.01, 36.03, 243.07)),
    ("courtemanche-1998", None, (-81.19, 24.49, 307.03), (-80.86, 24.41, 297.95)),
    ("bueno-orovio-2008", None, (-84.00, 41.46, 272.24), (-83.91, 41.46, 268.76)),
    # No CellML file:
    ("ten-tusscher-2006", STEEP, (-86.00, 39.04, 317.03), (-86.08, 39.60, 324.36)),
    ("ohara-rudy-2011", "cell.type=mid", (-87.68, 43.27, 430.94), (-87.85, 41.89, 383.50)),
    (
        "ohara-rudy-2011",
        "cell.sodium=ten-tusscher",
        (-87.8, 42.77, 305.47),
        (-88.06, 43.48, 261.79),
    ),
    ("bueno-orovio-2008", "cell.type=endo", (-84.00, 45.14, 276.94), (-83.89, 45.09, 263.01)),
    ("bueno-orovio-2008", "cell.type=mid", (-84.00, 49.08, 458.74), (-83.89, 49.01, 412.74)),
]


@pytest.mark.parametrize(("model", "setting", "first", "fifth"), BEATS)
def test_a_model_gives_its_reference_beats(myoscale, tmp_path, model, setting, first, fifth):
    flags = ("--set", setting) if setting else ()
    myoscale("run", model, "--out", "out", "--set", "duration=5 s", *flags)
    summary = json.loads((tmp_path / "out" / "summary.json").read_text(encoding="utf-8"))
    beats = summary["probes"]["cell"]["beats"]
    assert len(beats) == 5
    # A fixed step of 0.01 ms errs most in the upstroke, and hardly at all at rest.
    for beat, (rest, peak, apd) in ((beats[0], first), (beats[4], fifth)):
        assert beat["V_rest_mV"] == pytest.approx(rest, abs=0.05)
        assert beat["V_peak_mV"] == pytest.approx(peak, abs=0.02 * (peak - rest))
        assert beat["APD90_ms"] == pytest.approx(apd, rel=0.01)
