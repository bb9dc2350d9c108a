"""Each example is valid, runs, and shows what its comments say."""

from pathlib import Path

import numpy as np
import pytest

EXAMPLES = {path.stem: path for path in (Path(__file__).parents[2] / "examples").glob("*.yaml")}
SPARKS = ("calcium-wave", "failing", "sarcomeres", "spark")
OTHER_KINDS = {*SPARKS, "sarcomere-3nm", "cavity", "heart-sar", "ryr-cluster"}
NAMES = sorted(set(EXAMPLES) - OTHER_KINDS)  # test_markov.py runs the cluster
HEARTS = ("fibrillation", "scroll", "ventricles")
UNSTIMULATED = ("ectopic-cable", "ectopic-sheet")  # test_ectopic_beats.py runs them
MODELS = dict.fromkeys(("breakup", "sato-100", "sato-800", "spiral", *HEARTS), "luo-rudy-1991")
MODELS |= dict.fromkeys(("niederer", *UNSTIMULATED), "ten-tusscher-2006")


def set_keys(*assignments):
    return [word for assignment in assignments for word in ("--set", assignment)]


def between(trace, column, start_ms, end_ms=np.inf):
    return trace[column][(trace["t_ms"] >= start_ms) & (trace["t_ms"] <= end_ms)]


def test_the_command_holds_each_file_and_lists_its_first_line(myoscale):
    listed = dict(line.split(maxsplit=1) for line in myoscale("example").stdout.splitlines())
    assert list(listed) == sorted(EXAMPLES)
    for name, path in EXAMPLES.items():
        study = path.read_text(encoding="utf-8")
        assert myoscale("example", name).stdout == study
        assert f"# {listed[name]}" == study.splitlines()[0]


def test_a_mistyped_name_is_refused_with_the_nearest(myoscale):
    assert "did you mean cable?" in myoscale("example", "cabel", status=2).stderr


@pytest.mark.unsanitized
@pytest.mark.parametrize("name", NAMES)
def test_each_example_passes_check(myoscale, name):
    assert myoscale.check(EXAMPLES[name])["cell"]["model"] == MODELS.get(name, "dyad")


@pytest.mark.parametrize("name", [name for name in NAMES if name not in UNSTIMULATED])
def test_each_example_fires_in_a_shortened_form(myoscale, name):
    shorter = ["duration=8 ms", "stimuli.0.start=0 ms", "cell.dyads=[2, 1, 1]"]
    if name in MODELS:
        shorter = ["duration=2 ms"]
    if name in HEARTS:
        shorter += ["tissue.spacing=0.8 mm"]
    if name.startswith("cube"):
        shorter += ["tissue.nodes=[6, 6, 6]", "probes={}"]
    summary = myoscale.run(EXAMPLES[name], *set_keys(*shorter)).summary
    assert summary.get("nodes_activated", 0) > 8 or summary["probes"]["cell"]["activation_ms"] < 1


@pytest.mark.parametrize("name", SPARKS)
def test_each_example_of_sparks_releases_and_has_its_pictures(myoscale, name):
    results = myoscale.run(EXAMPLES[name], *set_keys("duration=0.004 ms", "checkpoint=false"))
    assert results.summary["charge_fC"] > 0
    figures = {path.stem for path in (results.folder / "figures").iterdir()}
    assert figures >= {"line-scan", "release-current", "ryr-map-0"}
    assert figures >= {"cytosol-along", "sr-across", "dye-along"}


@pytest.mark.unsanitized
def test_the_whole_sarcomere_is_sized_for_a_cluster(myoscale):
    lines = myoscale("check", EXAMPLES["sarcomere-3nm"], "--ranks", 64, "--threads", 32).stdout
    # 11 layers and two halos, of 11 arrays
    assert "memory: 13.9 GB" in lines
    assert "sent in each step: 958 MB" in lines


@pytest.mark.slow
def test_the_calcium_wave_fires_every_unit(myoscale):
    summary = myoscale.run(EXAMPLES["calcium-wave"], *set_keys("duration=8 ms")).summary
    assert summary["units_fired"] == summary["units"] > 10
    assert 300 < summary["wave_speed_um_per_s"] < 900


@pytest.mark.slow
def test_the_wave_crosses_all_four_sarcomeres(myoscale):
    summary = myoscale.run(EXAMPLES["sarcomeres"]).summary
    assert summary["units_fired"] == 4
    assert 50 < summary["wave_speed_um_per_s"] < 150


@pytest.mark.unsanitized
def test_the_empty_cavity_rings_as_in_the_textbook(myoscale):
    results = myoscale.run(EXAMPLES["cavity"], *set_keys("objects=[]", "duration=30 ns"))
    assert results.summary["resonances_MHz"][0] == pytest.approx(2399.5, rel=3e-4)
    assert (results.folder / "figures" / "spectrum.svg").exists()


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    "changes", [["duration=2 steps"], pytest.param([], marks=pytest.mark.slow)]
)
def test_the_phantom_holds_the_ventricles(myoscale, changes):
    results = myoscale.run(EXAMPLES["heart-sar"], *set_keys("checkpoint=false", *changes))
    (found,) = results.summary["frequencies"]
    assert found["materials"]["heart"]["mass_kg"] == pytest.approx(0.170 * 1.081, rel=0.03)
    assert (results.folder / "figures" / "sar-y.svg").exists()
    if not changes:
        assert results.summary["warnings"] == []
        peaks = [found[f"peak_SAR{mass}"]["W_per_kg"] for mass in ("", "_1g", "_10g")]
        assert peaks[0] > peaks[1] > peaks[2] > found["mean_SAR_W_per_kg"] > 0


def test_the_two_cubes_are_the_same_tissue(myoscale):
    full, small = myoscale.check(EXAMPLES["cube"]), myoscale.check(EXAMPLES["cube-small"])
    for key in ("tissue", "stimuli", "probes"):
        assert full[key] == small[key]


def test_the_two_sato_sheets_differ_only_in_size(myoscale):
    small = myoscale.check(EXAMPLES["sato-100"], *set_keys("tissue.nodes=[800, 800]", "title=A"))
    assert small == myoscale.check(EXAMPLES["sato-800"], *set_keys("title=A"))


@pytest.mark.unsanitized
def test_dad_has_calcium_waves_and_a_depolarisation_that_does_not_fire(myoscale):
    results = myoscale.run(EXAMPLES["dad"])
    trace = results.trace()
    assert len(results.summary["probes"]["cell"]["beats"]) == 5
    # An independent implementation gave 2.0 to 35 mV and 0.19 to 0.54 uM over 48 seeds.
    late = between(trace, "V_mV", 2500)
    assert 2 < late.max() - late[0] < 35
    assert between(trace, "Cai_uM", 2500).max() > 0.19


@pytest.mark.unsanitized
def test_ead_has_a_second_peak_that_less_block_removes(myoscale):
    trace = myoscale.run(EXAMPLES["ead"]).trace()
    # An independent implementation takes off at -16.0 mV and peaks at +8.6 mV.
    assert between(trace, "V_mV", 300, 650).min() == pytest.approx(-16, abs=1.5)
    assert between(trace, "V_mV", 650, 900).max() == pytest.approx(8.6, abs=1.5)

    trace = myoscale.run(EXAMPLES["ead"], *set_keys("cell.scale.IKr=0.2")).trace()
    plateau = between(trace, "V_mV", 300, 900)
    assert (plateau - np.minimum.accumulate(plateau)).max() < 1


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    ("changes", "cm_per_s"),
    [((), 68), (("cell.set.m_shift=0mV", "stimuli.0.nodes.x=[0, 2]"), 44)],
)
def test_cable_conducts_at_the_stated_velocity(myoscale, changes, cm_per_s):
    summary = myoscale.run(EXAMPLES["cable"], *set_keys("duration=130 ms", *changes)).summary
    assert summary["conduction_velocity_cm_per_s"] == pytest.approx(cm_per_s, abs=0.7)


@pytest.mark.unsanitized
def test_the_study_in_getting_started_activates_its_whole_sheet(myoscale, repository):
    guide = (repository / "docs" / "getting-started.md").read_text(encoding="utf-8")
    summary = myoscale.run(guide.split("```yaml\n")[1].split("```")[0]).summary
    assert summary["nodes_activated"] == summary["nodes"] == 800


@pytest.mark.slow
def test_cell_has_two_whole_beats(myoscale):
    beats = myoscale.run(EXAMPLES["cell"]).summary["probes"]["cell"]["beats"]
    assert [250 < beat["APD90_ms"] < 320 for beat in beats] == [True, True]


@pytest.mark.slow
def test_dad_triggers_a_beat_in_a_full_cell(myoscale):
    trace = myoscale.run(EXAMPLES["dad"], *set_keys("cell.dyads=[100, 10, 10]")).trace()
    assert between(trace, "V_mV", 2500).max() > 0


@pytest.mark.slow
def test_slab_is_crossed_by_a_wave_and_repolarises(myoscale):
    summary = myoscale.run(EXAMPLES["slab"]).summary
    assert summary["nodes_activated"] == summary["nodes"]
    assert 60 < summary["conduction_velocity_cm_per_s"] < 75  # a long cable gives 68
    (beat,) = summary["probes"]["centre"]["beats"]
    assert 250 < beat["APD90_ms"] < 320


@pytest.mark.slow
def test_slab_steady_has_three_like_beats(myoscale):
    beats = myoscale.run(EXAMPLES["slab-steady"]).summary["probes"]["centre"]["beats"]
    assert len(beats) == 3
    for key in ("APD90_ms", "Cai_peak_uM"):
        assert [beat[key] for beat in beats] == pytest.approx([beats[-1][key]] * 3, rel=0.05)


@pytest.mark.slow
def test_cube_small_is_activated_throughout(myoscale):
    summary = myoscale.run(EXAMPLES["cube-small"]).summary
    assert summary["nodes_activated"] == 64**3


@pytest.mark.slow
def test_the_paced_sheet_follows_every_stimulus_and_has_no_tips(myoscale):
    summary = myoscale.run(EXAMPLES["sato-100"]).summary
    beats = summary["probes"]["away"]["beats"]
    assert len(beats) == 20
    assert beats[-1]["cycle_length_ms"] == pytest.approx(150, abs=0.1)  # one step
    assert summary["tips"]["paths"] == 0


@pytest.mark.slow
def test_spiral_keeps_one_tip(myoscale):
    tips = myoscale.run(EXAMPLES["spiral"]).summary["tips"]
    assert (tips["at_end"], tips["greatest"], tips["paths"]) == (1, 1, 1)
    assert tips["longest_life_ms"] > 1300


@pytest.mark.slow
def test_breakup_has_many_tips(myoscale):
    tips = myoscale.run(EXAMPLES["breakup"]).summary["tips"]
    # It is chaotic, so only "many" can be asked for.
    assert tips["at_end"] >= 4
    assert tips["greatest"] >= 10


@pytest.mark.slow
def test_niederer_is_within_five_percent_of_the_table_of_beatbox(myoscale):
    probes = myoscale.run(EXAMPLES["niederer"]).summary["probes"]
    published = [1.23, 42.73, 35.79, 55.94, 14.13, 44.96, 37.72, 57.15, 25.46]
    found = [probes[f"P{point}"]["activation_ms"] for point in range(1, 10)]
    assert found == pytest.approx(published, rel=0.05)
