"""Fields in the dyad cell's parameters, through a whole run."""

import numpy as np

CELL = {"model": "dyad", "dyads": [5, 2, 1]}
STUDY = {
    "kind": "tissue",
    "duration": "20 ms",
    "tissue": {"nodes": [3], "diffusion": "0 mm^2/ms"},
    "stimuli": [{"start": "1 ms"}],
    "probes": {f"n{x}": {"node": [x]} for x in range(3)},
}


def test_each_uncoupled_cell_of_a_gradient_is_the_cell_with_its_value(myoscale):
    def cell(ICaL, D_Ca):
        return {"cell": CELL | {"scale": {"ICaL": ICaL}, "set": {"D_Ca": D_Ca}}}

    # Single precision holds these values exactly.
    factor = {"gradient": "x", "from": 0.5, "to": 1.5}
    diffusion = {"gradient": "x", "from": "0.03125 um^2/ms", "to": "0.09375 um^2/ms"}
    study = STUDY | {"tissue": STUDY["tissue"] | {"walls": "nodes"}}
    graded = myoscale.run(study | cell(factor, diffusion), "--threads", "2")
    for x in range(3):
        uniform = myoscale.run(study | cell(0.5 * (x + 1), f"{0.03125 * (x + 1)} um^2/ms"))
        for column, values in uniform.trace(f"n{x}").items():
            assert np.array_equal(graded.trace(f"n{x}")[column], values), column
