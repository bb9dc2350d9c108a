"""The files, the summary and the pictures of tissue that is not a plain box."""

import numpy as np
import pytest
import pyvista
from selenium.webdriver.support.wait import WebDriverWait
from test_report import browser, text_of, view  # noqa: F401

QUICK = {"kind": "tissue", "dt": "0.1 ms", "cell": {"model": "bueno-orovio-2008"}}
HEART = QUICK | {
    "duration": "10 ms",
    "tissue": {
        "anatomy": {"ventricles": "rabbit"},
        "spacing": "0.7 mm",
        "diffusion": {"along": "0.5 mm^2/ms", "across": "0.25 mm^2/ms"},
    },
    "cell": QUICK["cell"] | {"scale": {"Iso": {"gradient": "depth", "from": 1, "to": 2}}},
    "regions": [
        {"name": "inner <b>", "depth": [0, 0.3], "diffusion": "0.4 mm^2/ms"},
        {"sphere": {"centre": ["22 mm", "5 mm", "16 mm"], "radius": "4 mm"}, "scar": True},
    ],
    "stimuli": [{"sphere": {"centre": "apex", "radius": "3 mm"}}],
    "probes": {"tip": {"at": "apex"}},
    "record": {"fields_every": "10 ms"},
}


@pytest.fixture(scope="module")
def heart(module_myoscale):
    return module_myoscale.run(HEART)


def field(results, name):
    return pyvista.read(results.folder / "fields" / f"{name}.vti")


@pytest.mark.unsanitized
def test_pyvista_finds_the_muscle_in_every_file(heart):
    summary, made = heart.summary, field(heart, "tissue")
    inside, muscle = made["tissue"] == 1, (made["tissue"] == 1) & (made["matter"] == 0)
    assert muscle.sum() == summary["nodes"]
    assert (made["matter"] == 1).sum() == summary["nodes_scar"] > 0
    assert summary["muscle_volume_mm3"] == pytest.approx(muscle.sum() * 0.7**3)
    assert summary["size_mm"] == pytest.approx(0.7 * np.array(made.dimensions))
    assert np.array_equal(made["labels"] != 0, inside)
    assert np.linalg.norm(made["fibres"], axis=1) == pytest.approx(1.0 * inside, abs=1e-5)
    assert made["scale.Iso"][muscle] == pytest.approx(1 + made["depth"][muscle], abs=1e-5)
    inner = muscle & (made["depth"] <= 0.3)
    trace = 3 * made["mean_diffusivity_mm2_per_ms"]
    assert trace == pytest.approx(np.select([inner, muscle], [1.2, 1.0]), abs=1e-5)

    frame = field(heart, "000001")
    assert np.array_equal(np.isfinite(frame["V_mV"]), muscle)
    probe = np.ravel_multi_index(summary["probes"]["tip"]["node"], frame.dimensions, order="F")
    assert frame["V_mV"][probe] == pytest.approx(heart.trace("tip")["V_mV"][-1], rel=1e-6)
    assert (heart.folder / "fields" / "000001.vti").stat().st_size < 4.2 * inside.sum()

    activation = field(heart, "activation")["activation_ms"]
    assert summary["last_activation_ms"] == pytest.approx(np.nanmax(activation))
    first, scar = summary["regions"]
    assert (first["name"], first["nodes"]) == ("inner <b>", inner.sum())
    assert first["nodes_activated"] == np.isfinite(activation[inner]).sum() > 0
    assert first["mean_activation_ms"] == pytest.approx(np.nanmean(activation[inner]), rel=1e-5)
    assert (scar["nodes"], scar["nodes_inert"]) == (0, summary["nodes_scar"])


@pytest.mark.slow
def test_the_tissue_file_reads_back_as_the_same_anatomy(myoscale, heart):
    anatomy = {"file": str(heart.folder / "fields" / "tissue.vti"), "unit": "mm"}
    again = myoscale.run(
        QUICK | {"duration": "1 ms", "tissue": HEART["tissue"] | {"anatomy": anatomy}}
    )
    made, remade = field(heart, "tissue"), field(again, "tissue")
    assert np.array_equal(made["labels"], remade["labels"])
    alignment = abs((made["fibres"] * remade["fibres"]).sum(axis=1))
    assert alignment == pytest.approx(made["tissue"], abs=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("width", [1200, 360])
def test_the_heart_is_shown_in_views_that_play(browser, heart, width):  # noqa: F811
    figures = view(browser, heart, width)
    for name in ("movie", "activation"):
        assert {"Front", "Back", "Cut open", "scar or fibrosis"} <= set(figures[name]["texts"])
        assert {"Long axis", "Short axis"} <= set(figures[f"{name}-cuts"]["texts"])
    assert figures["fibres-cuts"]["axes"] == ["Helix angle (°)"]
    assert "inner <b>" in figures["regions-cuts"]["texts"]
    assert "tip" in figures["activation-cuts"]["texts"]

    picture = "return document.querySelector('#movie .picture').href.baseVal"
    before = browser.execute_script(picture)
    browser.find_element("css selector", "#movie input").send_keys("\ue011")  # Home
    WebDriverWait(browser, 10).until(lambda _: "0 ms" in text_of(browser, "#movie .time"))
    assert browser.execute_script(picture) != before


def test_paced_waves_pass_scar_and_fibrosis_without_tips(myoscale):
    def disc(radius):
        return {"sphere": {"centre": ["10 mm", "8 mm", "0 mm"], "radius": radius}}

    study = QUICK | {
        "duration": "1400 ms",
        "tissue": {"nodes": [48, 40], "spacing": "0.4 mm", "diffusion": "0.1 mm^2/ms"},
        "regions": [
            disc("6 mm") | {"fibrosis": {"fraction": 0.1}},
            disc("3 mm") | {"scar": True},
        ],
        "stimuli": [{"nodes": {"x": [0, 3]}, "period": "400 ms"}],
        "probes": {"near": {"node": [6, 2]}},
    }
    results = myoscale.run(study)
    assert results.summary["tips"]["paths"] == 0
    assert results.summary["dominant_frequency_Hz"] == pytest.approx(2.5, rel=0.03)
    cycles = field(results, "activation")["mean_cycle_length_ms"]
    assert np.nanmedian(cycles) == pytest.approx(400, rel=0.01)
    for name in ("movie", "frequency", "activation"):
        drawing = (results.folder / "figures" / f"{name}.svg").read_text(encoding="utf-8")
        assert "scar or fibrosis" in drawing
        assert "edge of a region" in drawing


def test_each_kind_of_cell_is_reported_as_itself(myoscale):
    patch = {
        "name": "patch",
        "nodes": {"x": [8, 11]},
        "cell": {"model": "dyad", "dyads": [5, 1, 1]},
    }
    study = {
        "kind": "tissue",
        "duration": "20 ms",
        "cell": {"model": "luo-rudy-1991"},
        "tissue": {"nodes": [20], "spacing": "0.2 mm", "diffusion": "0.1 mm^2/ms"},
        "regions": [patch],
        "stimuli": [{"nodes": {"x": [0, 4]}}],
        "probes": {"plain": {"node": [16]}, "resolved": {"node": [9]}},
    }
    results = myoscale.run(study)
    summary = results.summary
    (region,) = summary["regions"]
    assert (summary["model"], region["model"], region["nodes"]) == ("luo-rudy-1991", "dyad", 4)
    assert summary["dyads_per_cell"] == region["dyads_per_cell"] == 5
    assert summary["myocytes_per_node"] == region["myocytes_per_node"] > 100
    dyads_per_node_step = 4 * 5 * (20 / region["dt_ms"]) / (20 * summary["steps"])
    assert summary["dyad_steps_per_second"] == pytest.approx(
        dyads_per_node_step * summary["node_steps_per_second"]
    )
    plain, resolved = summary["probes"].values()
    assert resolved["activation_ms"] < plain["activation_ms"]
    assert "Ca_ds_peak_uM" in resolved["beats"][0]
    assert "Ca_ds_peak_uM" not in plain["beats"][0]
    page = (results.folder / "report.html").read_text(encoding="utf-8")
    assert "Currents: dyad" in page
    assert "Currents: luo-rudy-1991" in page


def test_a_slab_with_layers_is_shown_through_its_wall(myoscale):
    study = QUICK | {
        "duration": "400 ms",
        "tissue": {"nodes": [10, 9, 8], "spacing": "0.5 mm", "diffusion": "0.1 mm^2/ms"},
        "regions": [{"depth": [0, 0.5], "cell": {"type": "endo"}}],
        "stimuli": [{"depth": [0, 0.3]}],
        "probes": {"inner": {"node": [5, 4, 0]}, "middle": {"node": [5, 4, 4]}},
    }
    results = myoscale.run(study)

    def figure(name):
        return (results.folder / "figures" / f"{name}.svg").read_text(encoding="utf-8")

    assert ">middle<" in figure("APD-xy")
    assert ">inner<" in figure("APD-xz")
    assert ">inner<" in figure("APD-profile")
    assert ">inner<" in figure("activation-profile")
