"""The Markov solver against closed forms and a matrix exponential."""

import json
import math
import random
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest

from chains import cluster, exponential, listed, probabilities, study, table


def test_two_states_relax_exponentially_and_by_the_polynomial_of_rk4(myoscale):
    chain = listed(myoscale, [(0, 1, 2), (1, 0, 3)])
    found = probabilities(myoscale.run(study(chain, times=[0, 0.3, 1e3], tolerance=1e-13)))
    assert found[:, 1] == pytest.approx([0, 0.4 * (1 - math.exp(-1.5)), 0.4], abs=1e-12)

    def factor(step):
        return sum((-5 * step) ** k / math.factorial(k) for k in range(5))

    results = myoscale.run(study(chain, times=[0.3, 0.45], method="rk4", step=0.1))
    left = [factor(0.1) ** 3, factor(0.1) ** 4 * factor(0.05)]
    assert probabilities(results)[:, 1] == pytest.approx(0.4 * (1 - np.array(left)), abs=1e-15)
    assert results.summary["steps"] == 5


def queue(myoscale):
    return listed(myoscale, [move for i in range(10) for move in ((i, i + 1, 2), (i + 1, i, 3))])


def test_a_finite_queue_has_its_closed_form(myoscale):
    results = myoscale.run(study(queue(myoscale), times=1.5, tolerance=1e-12))
    (found,) = probabilities(results)
    assert found[[0, 10]] == pytest.approx([0.440329838094694, 5.0400846001e-5], abs=1e-12)
    assert results.summary["means"]["state"] == pytest.approx([1.07448692832606], abs=1e-11)


def test_rk4_converges_at_fourth_order_within_its_bound(myoscale):
    chain = queue(myoscale)
    exact = probabilities(myoscale.run(study(chain, times=1.5, tolerance=1e-13)))
    errors = []
    for step in (0.05, 0.025, 0.0125):
        results = myoscale.run(study(chain, times=1.5, method="rk4", step=step))
        errors.append(abs(probabilities(results) - exact).sum())
        assert errors[-1] < results.summary["error_bound"]
    assert -np.diff(np.log2(errors)) == pytest.approx([4, 4], abs=0.15)


@pytest.mark.parametrize("tolerance", [1e-3, 1e-10])
def test_pure_birth_is_poisson_within_the_bound(myoscale, tolerance):
    chain = listed(myoscale, [(i, i + 1, 1) for i in range(1200)])
    results = myoscale.run(study(chain, times=900, tolerance=tolerance))
    exact = [math.exp(k * math.log(900) - 900 - math.lgamma(k + 1)) for k in range(1201)]
    bound = results.summary["error_bound"]
    assert bound / 5 < abs(probabilities(results) - exact).sum() < bound <= tolerance


@pytest.mark.parametrize("channels", [10, pytest.param(100, marks=pytest.mark.slow)])
def test_independent_channels_are_multinomial(myoscale, channels):
    chain = cluster(channels=channels, c_inf="0.5 uM", c_star="0 uM")
    results = myoscale.run(study(chain, times="20 ms", first_passage=[]))
    one = np.array([0.259931676750695, 0.496411114557557, 0.231362612601086, 0.0122945960906626])
    beyond = [(a, b, c) for a in range(channels + 1) for b in range(a + 1) for c in range(b + 1)]
    counts = -np.diff(beyond, prepend=channels, append=0)
    factorials = np.array([math.lgamma(k + 1) for k in range(channels + 1)])
    exact = np.exp(factorials[-1] + counts @ np.log(one) - factorials[counts].sum(axis=1))
    assert abs(probabilities(results) - exact).sum() < 1e-10
    opened = np.bincount(counts[:, 1] + counts[:, 2], exact)
    assert table(results.folder / "open_channels.csv")[0] == pytest.approx(opened, abs=1e-10)
    assert results.summary["spark_score"] == pytest.approx([(one[0] + one[3]) / channels])


@pytest.mark.parametrize("seed", range(6))
def test_any_chain_has_the_sets_curves_and_passages_of_its_exponential(myoscale, seed):
    draw = random.Random(seed)
    count = draw.randrange(3, 60)
    moves = [(*draw.choices(range(count), k=2), draw.uniform(0, 3)) for _ in range(4 * count)]
    moves.append((count - 1, 0, 1))
    goal, start = draw.sample(range(count), 2), draw.randrange(count)
    keys = {"initial": start, "sets": {"goal": goal}, "first_passage": ["goal"]}
    keys |= {"method": "rk4", "step": 3e-4} if seed % 2 else {}
    times = [0.1, 0.55, 1.2]
    results = myoscale.run(study(listed(myoscale, moves), times=times, **keys))
    stopped = [move for move in moves if move[0] not in goal]

    def chance(which, at):
        return exponential(which, count, at)[start, goal].sum()

    exact = [exponential(moves, count, at)[start] for at in times]
    assert abs(probabilities(results) - exact).max() < 1e-10
    for key, which in (("probabilities", moves), ("first_passage", stopped)):
        expected = [chance(which, at) for at in times]
        assert results.summary[key]["goal"] == pytest.approx(expected, abs=1e-10)
    for at, *found in np.loadtxt(results.folder / "curves.csv", delimiter=",", skiprows=1)[::9]:
        assert found == pytest.approx([chance(moves, at), chance(stopped, at)], abs=1e-10)


STEPS = [{"from": f"{at} ms", "c": f"{c} uM"} for at, c in ((0, 0.1), (2, 0.6), (5, 0.2), (6, 0.4))]


@pytest.mark.parametrize("method", [{}, {"method": "rk4", "step": "0.7 us"}])
def test_calcium_steps_follow_one_another(myoscale, method):
    chain = cluster(scheme="two-state", channels=6, c_inf=STEPS, c_star="0.06 uM")
    results = myoscale.run(study(chain, times=["5 ms", "8 ms"], **method))

    def solve(threshold):
        rows = [np.eye(7)[0]]
        for c, length in ((0.1, 2e-3), (0.6, 3e-3), (0.2, 1e-3), (0.4, 2e-3)):
            moves = [(n, n + 1, (6 - n) * 1500 * (c + 0.06 * n) ** 2) for n in range(6)]
            moves += [(n, n - 1, 500 * n) for n in range(1, 7)]
            moves = [move for move in moves if move[0] < threshold]
            rows.append(rows[-1] @ exponential(moves, 7, length))
        return np.array(rows[2::2])

    assert abs(probabilities(results) - solve(7)).max() < 1e-10
    assert results.summary["spark_probability"] == pytest.approx(solve(2)[:, 2], abs=1e-10)


def test_threads_and_instruction_sets_give_the_same_bits(myoscale):
    large = study(cluster(channels=65, c_star="0.005 uM"), times="1 ms", initial="uniform")
    large["record"] = {"states": False}
    ways = [("--threads", 1, "--isa", "generic"), ("--threads", 2), ("--threads", 3)]
    summaries = [myoscale.run(large, *flags).summary for flags in ways]
    assert [summary["threads"] for summary in summaries] == [1, 2, 3]
    assert len({summary["state_hash"] for summary in summaries}) == 1


@pytest.mark.unsanitized
def test_renumbering_only_permutes_the_result(myoscale):
    count, found = 80_000, []
    moves = [(i, (i + step) % count, 1 + i % 7) for i in range(count) for step in (1, -3)]
    for order in (np.arange(count), np.random.default_rng(1).permutation(count)):
        chain = listed(myoscale, [(order[i], order[j], rate) for i, j, rate in moves])
        keys = {"initial": int(order[9]), "sets": {"far": int(order[3])}, "first_passage": "far"}
        results = myoscale.run(study(chain, times=2, **keys))
        found.append([*probabilities(results)[0][order], *results.summary["first_passage"]["far"]])
        assert results.summary["reordered"] == (len(found) == 2)
    assert abs(np.subtract(*found)).max() < 1e-14


@pytest.mark.unsanitized
@pytest.mark.parametrize("method", [{}, {"method": "rk4", "step": "10 us"}])
def test_a_run_that_is_stopped_again_and_again_ends_in_the_same_bits(myoscale, method):
    steps = [{"from": f"{20 * i} ms", "c": f"{0.2 + 0.1 * (i % 2):.1f} uM"} for i in range(4)]
    chain = cluster(channels=50, c_inf=steps, c_star="0.01 uM")
    long = study(chain, times=["30 ms", "80 ms"], **method)
    whole = myoscale.run(long)
    del long["checkpoint"]
    folder, stops = myoscale.folder / "broken", 0
    words = ["run", myoscale.write(long), "--out", folder]
    while True:
        with subprocess.Popen([myoscale.command, *words], stderr=subprocess.PIPE) as process:
            while (line := process.stderr.readline()) and not line.startswith(b"R"):
                pass
            time.sleep(0.03 + 0.02 * stops)
            process.send_signal(signal.SIGTERM)
            process.communicate()
        summary = json.loads((folder / "summary.json").read_text(encoding="utf-8"))
        if summary["status"] == "complete":
            break
        words, stops = ["resume", folder], stops + 1
        assert stops < 60
    assert stops > 0
    assert summary["state_hash"] == whole.summary["state_hash"]
    for name in ("probabilities.csv", "curves.csv"):
        assert (folder / name).read_bytes() == (whole.folder / name).read_bytes()


def test_a_study_starts_from_the_last_solution_of_another(myoscale):
    chain = queue(myoscale)
    first = myoscale.run({"kind": "markov", "chain": chain, "times": [0.2, 0.5]})
    second = myoscale.run(study(chain, times=1, start_from=str(first.folder)))
    assert probabilities(second)[0, 0] == pytest.approx(0.440329838094694, abs=2e-10)
    other = study(cluster(), start_from=str(first.folder))
    assert "has a chain of 11 states" in myoscale.refusal(other)


def test_a_checkpoint_of_format_1_resumes(myoscale, repository):
    folder = myoscale.folder / "old"
    shutil.copytree(repository / "tests" / "data" / "format-1-markov", folder)
    myoscale("resume", folder)
    fresh = myoscale.run(folder / "study.yaml")
    assert abs(table(folder / "probabilities.csv") - probabilities(fresh)).max() < 1e-12


@pytest.mark.unsanitized
def test_the_example_sparks_in_some_clusters_and_only_after_its_pulse(myoscale, repository):
    results = myoscale.run(repository / "examples" / "ryr-cluster.yaml")
    curves = np.loadtxt(results.folder / "curves.csv", delimiter=",", skiprows=1)
    assert curves[10, -1] < 1e-6
    assert 0.1 < results.summary["spark_probability"][-1] < 0.9
    page = (results.folder / "report.html").read_text(encoding="utf-8")
    assert "Gflop/s" in page
    assert "Error, at most" in page
