"""A patch of overloaded dyad cells in ordinary tissue: what docs/ectopic-beats.md says of it."""

from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


def run_cable(myoscale, cells, *changes, duration_ms=200):
    settings = (
        f"regions.0.nodes.x=[{100 - cells // 2}, {99 + cells // 2}]",
        f"duration={duration_ms} ms",
        "record.movie_every=off",
        *changes,
    )
    flags = [word for setting in settings for word in ("--set", setting)]
    return myoscale.run(EXAMPLES / "ectopic-cable.yaml", *flags)


def arrival_ms(results, probe="far"):
    return results.summary["probes"][probe]["activation_ms"]


@pytest.mark.unsanitized
@pytest.mark.also_on_device(slow=True)
def test_a_large_patch_fires_a_beat_after_its_calcium_release(myoscale):
    results = run_cable(myoscale, 60)
    assert results.summary["nodes_activated"] == 200
    # 9.5 mm at 55 cm/s take 17 ms, and the wave is slower inside the patch.
    assert 17 < arrival_ms(results) - arrival_ms(results, "patch") < 25
    trace = results.trace("patch")
    assert trace["V_mV"][trace["t_ms"] <= 45].max() < -85
    assert trace["INaCa_A_per_F"][trace["t_ms"] < arrival_ms(results, "patch")].min() < -0.5


@pytest.mark.unsanitized
def test_a_small_patch_makes_only_an_afterdepolarisation(myoscale):
    results = run_cable(myoscale, 24)
    assert results.summary["nodes_activated"] == 0
    assert -80 < results.trace("patch")["V_mV"].max() < -55


@pytest.mark.unsanitized
@pytest.mark.parametrize("blocked", ["Jrel", "INaCa"])
def test_the_patch_rests_without_release_or_without_the_exchanger(myoscale, blocked):
    results = run_cable(myoscale, 60, f"regions.0.cell.scale.{blocked}=0")
    trace = results.trace("patch")
    assert results.summary["nodes_activated"] == 0
    assert trace["V_mV"].max() < -85
    assert (trace["Cai_uM"].max() > 0.5) == (blocked == "INaCa")


@pytest.mark.slow
def test_the_probability_of_a_beat_rises_with_the_size_of_the_patch(myoscale):
    def beats(cells):
        runs = (run_cable(myoscale, cells, f"seed={s}", duration_ms=300) for s in range(1, 11))
        return sum(arrival_ms(results) is not None for results in runs)

    assert beats(32) == 0
    # At even odds, ten runs agree once in 500 trials.
    assert 0 < beats(42) < 10
    assert beats(60) == 10


@pytest.mark.slow
def test_the_disc_fires_its_whole_sheet(myoscale):
    results = myoscale.run(EXAMPLES / "ectopic-sheet.yaml", "--set", "duration=180 ms")
    assert results.summary["nodes_activated"] == results.summary["nodes"]
    assert 45 < arrival_ms(results, "patch") < arrival_ms(results)
