"""What the tests of Markov chains share."""

import numpy as np

ENTRIES = [(0, 0, -2.5), (0, 1, 2.5), (1, 1, -3.25), (1, 0, 0.25), (1, 2, 3)]
MOVES = [entry for entry in ENTRIES if entry[2] > 0]


def cluster(**keys):
    return {"family": "ryr-cluster", **keys}


def study(chain, **keys):
    return {"kind": "markov", "chain": chain, "checkpoint": False, **keys}


def lines(entries, base=0, form="{} {} {}"):
    return "".join(form.format(i + base, j + base, rate) + "\n" for i, j, rate in entries)


def market(entries, count=3):
    banner = "%%MatrixMarket matrix coordinate real general"
    return f"{banner}\n{count} {count} {len(entries)}\n{lines(entries, 1)}"


def listed(myoscale, moves):
    """The keys of a chain with these moves."""
    return {"file": myoscale.write("ctmc\n" + lines(moves), "chain.tra").name}


def table(path):
    """A row for each time."""
    return np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2)[:, 1:].T


def probabilities(results):
    return table(results.folder / "probabilities.csv")


def exponential(moves, count, time):
    """exp(Q t), by squaring a short series."""
    generator = np.zeros((count, count))
    for source, target, rate in moves:
        generator[source, target] += rate
        generator[source, source] -= rate
    change = term = generator * time / 2**12
    for power in range(2, 12):
        term = term @ generator * time / 2**12 / power
        change = change + term
    for _ in range(12):
        change = 2 * change + change @ change
    return np.eye(count) + change
