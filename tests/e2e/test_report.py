"""The report, as a browser shows it."""

import json
import re
import shutil
from xml.etree import ElementTree

import pytest
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait
from test_waves import SMALL_SPIRAL, tips_of

SVG = "{http://www.w3.org/2000/svg}"
STIMULUS = {"start": "2 ms", "duration": "1 ms", "strength": "80 A/F"}
SMALL_CELL = {"model": "dyad", "dyads": [20, 1, 1]}

# What the reader sees of each figure, once every picture in it has been decoded.
READ_FIGURES = """
const shown = (root, query) => [...root.querySelectorAll(query)].filter(e => e.checkVisibility());
const decodes = element => {
    const picture = new Image();
    picture.src = element.href.baseVal;
    return picture.decode().then(() => picture.naturalWidth > 0, () => false);
};
return Promise.all(shown(document, 'figure svg').map(async svg => {
    const frame = svg.getBoundingClientRect();
    const texts = shown(svg, 'text');
    const outside = box => box.left < frame.left - 2 || box.right > frame.right + 2
        || box.top < frame.top - 2 || box.bottom > frame.bottom + 2;
    return [svg.closest('figure').id, {
        axes: shown(svg, '.axis').map(e => e.textContent),
        texts: texts.map(e => e.textContent),
        clipped: texts.filter(e => outside(e.getBoundingClientRect())).map(e => e.textContent),
        lines: shown(svg, '.series').map(e => e.getTotalLength()),
        pictures: await Promise.all(shown(svg, '.picture').map(decodes)),
        colour_bars: await Promise.all(shown(svg, '.colour-bar').map(decodes)),
        magnification: frame.width / svg.viewBox.baseVal.width,
    }];
})).then(Object.fromEntries);
"""


def cell(**changes):
    return {"kind": "cell", "duration": "10 ms", "cell": SMALL_CELL} | changes


def tissue(nodes, **changes):
    return {
        "kind": "tissue",
        "duration": "20 ms",
        "cell": SMALL_CELL,
        "tissue": {"nodes": nodes, "spacing": "0.5 mm", "diffusion": "0.2 mm^2/ms"},
        "stimuli": [STIMULUS | {"nodes": {"x": [0, 1]}}],
        "probes": {"far": {"node": [n - 1 for n in nodes]}},
    } | changes


@pytest.fixture(scope="module")
def browser():
    binary, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (binary and driver):
        pytest.skip("chromium and chromedriver are not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    for flag in ("--headless=new", "--no-sandbox", "--disable-dev-shm-usage"):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as session:
        yield session


def requested_urls(browser):
    events = (json.loads(entry["message"])["message"] for entry in browser.get_log("performance"))
    sent = (event for event in events if event["method"] == "Network.requestWillBeSent")
    return {event["params"]["request"]["url"] for event in sent}


def view(browser, results, width=1200):
    """Opens a report, checks what must hold for every one, and returns its figures by name."""
    url = (results.folder / "report.html").as_uri()
    metrics = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    browser.get("about:blank")
    requested_urls(browser)
    browser.get(url)
    figures = browser.execute_script(READ_FIGURES)

    assert browser.get_log("browser") == []
    assert {asked for asked in requested_urls(browser) if not asked.startswith("data:")} == {url}
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width
    for name, figure in figures.items():
        assert all(figure["pictures"] + figure["colour_bars"]), name
        assert figure["clipped"] == [], name
        assert not re.search(r"\b(nan|inf)\b", " ".join(figure["texts"])), name
    return figures


def text_of(browser, selector):
    return [element.text for element in browser.find_elements("css selector", selector)]


@pytest.fixture(scope="module")
def slab(module_myoscale):
    return module_myoscale.run(tissue([12, 3, 2], duration="330 ms"))


@pytest.mark.parametrize("width", [1200, 360])
def test_every_figure_is_drawn_legibly_with_its_units(browser, slab, width):
    figures = view(browser, slab, width)
    plots = {"voltage": "V (mV)", "Cai": "[Ca]i (µM)", "Ca_ds": "[Ca]ds (µM)"}
    plots["Ca_jsr"] = "[Ca]JSR (mM)"
    plots |= {name: f"{name} (A/F)" for name in ("INa", "ICaL", "IKs", "IKr", "INaCa")}
    for name, quantity in plots.items():
        time = "Time around the upstroke (ms)" if name == "INa" else "Time (ms)"
        assert figures[name]["axes"] == [time, quantity]
        assert figures[name]["lines"][0] > 250  # pixels: it crosses the narrowest panel

    for plane in ("xy", "xz", "yz"):
        cut = figures[f"activation-{plane}"]
        assert cut["axes"] == [f"{plane[0]} (mm)", f"{plane[1]} (mm)", "Activation (ms)"]
        assert cut["pictures"] == cut["colour_bars"] == [True]
        assert "far" in cut["texts"]
    scan = figures["line-scan-far"]
    assert scan["axes"][:2] == ["Time (ms)", "Position (dyads)"]
    assert scan["axes"][2].endswith("(µM)")
    assert scan["pictures"] == scan["colour_bars"] == [True]
    assert min(figure["magnification"] for figure in figures.values()) > 0.9


def test_the_page_gives_the_numbers_of_the_summary(browser, slab):
    figures = view(browser, slab)
    summary = slab.summary
    (beat,) = summary["probes"]["far"]["beats"]
    facts = dict(zip(text_of(browser, "dt"), text_of(browser, "dd"), strict=True))
    assert facts["Conduction velocity"] == f"{summary['conduction_velocity_cm_per_s']:.1f} cm/s"
    assert facts["Nodes activated"] == "72 of 72"
    assert facts["Myocytes per node"] == "3,300"  # (0.5 mm)^3 over a cylinder of 11 by 100 um
    row = dict(zip(text_of(browser, "th"), text_of(browser, "td"), strict=True))
    assert row["APD90\nms"] == f"{beat['APD90_ms']:.1f}"
    assert row["Cai peak\nµM"] == f"{beat['Cai_peak_uM']:.3f}"
    assert f"peak −{-beat['INa_peak_A_per_F']:.0f}" in figures["INa"]["texts"]


def test_each_figure_is_also_a_file_that_stands_alone(browser, slab):
    files = list((slab.folder / "figures").iterdir())
    assert {file.name for file in files} == {f"{name}.svg" for name in view(browser, slab)}
    for file in files:
        root = ElementTree.parse(file).getroot()
        assert root.tag == SVG + "svg"
        for image in root.iter(SVG + "image"):
            assert image.get("{http://www.w3.org/1999/xlink}href").startswith("data:image/png")


def test_a_cable_has_a_curve_and_a_sheet_an_image(browser, myoscale):
    along_y = tissue([1, 9, 1], stimuli=[STIMULUS | {"nodes": {"y": [0, 1]}}])
    cable = view(browser, myoscale.run(along_y))["activation"]
    assert cable["axes"] == ["y (mm)", "Activation (ms)"]
    assert len(cable["lines"]) == 1
    sheet = view(browser, myoscale.run(tissue([40, 1, 6])))["activation"]
    assert sheet["axes"] == ["x (mm)", "z (mm)", "Activation (ms)"]
    assert "not activated" in sheet["texts"]  # the wave has gone 12 of the 20 mm


@pytest.mark.parametrize(
    "study",
    [
        pytest.param(cell(duration="0.05 ms", stimuli=[]), id="one step"),
        pytest.param(cell(cell={"model": "dyad", "dyads": [1, 1, 1]}), id="one dyad"),
        pytest.param(tissue([3, 3, 3], stimuli=[]), id="no stimulus"),
        pytest.param(tissue([1, 1, 1], stimuli=[]), id="one node"),
        pytest.param(tissue([4, 4, 1], probes={}), id="no probes"),
        pytest.param(
            tissue(
                [30, 2, 1], probes={f"{'long_' * 8}{i}": {"node": [i, 0, 0]} for i in range(30)}
            ),
            id="many probes",
        ),
        pytest.param(
            tissue([4, 4, 1], probes={letter * 64: {"node": [3, 3, 0]} for letter in "WOnm"}),
            id="wide names",
        ),
    ],
)
def test_an_unusual_run_has_a_sound_report(browser, myoscale, study):
    results = myoscale.run(study)
    assert view(browser, results).keys() == view(browser, results, width=360).keys()
    assert (results.folder / "report.html").stat().st_size < 1e6


@pytest.mark.unsanitized
def test_a_long_run_has_a_short_report_that_says_so(browser, myoscale):
    paced = STIMULUS | {"period": "400 ms", "count": 52}
    study = cell(duration="20800 ms", cell={"model": "dyad", "dyads": [1, 1, 1]}, stimuli=[paced])
    results = myoscale.run(study | {"record": {"every": "100 ms"}})
    assert "beats-APD90" in view(browser, results)
    beats = text_of(browser, "td:first-child")
    assert (beats[0], beats[-1], len(beats)) == ("1", "52", 48)
    assert any("The table is shortened" in paragraph for paragraph in text_of(browser, "p"))
    assert (results.folder / "report.html").stat().st_size < 1e6


@pytest.mark.parametrize(("count", "said"), [(2, False), (3, True)])
def test_the_page_says_when_line_scans_are_left_out(myoscale, count, said):
    study = tissue([4, 1, 1], probes={f"p{i}": {"node": [i]} for i in range(count)})
    page = (myoscale.run(study).folder / "report.html").read_text(encoding="utf-8")
    assert (f"Line scans are shown for the first 2 of {count} probes" in page) == said


@pytest.mark.parametrize(("strength", "said"), [(80, False), (2000, True), (-2000, True)])
def test_the_page_warns_of_a_voltage_that_no_cell_has(myoscale, strength, said):
    study = cell(stimuli=[{"start": "2 ms", "strength": f"{strength} A/F"}])
    page = (myoscale.run(study).folder / "report.html").read_text(encoding="utf-8")
    assert ("which no living cell does" in page) == said


def test_many_warnings_do_not_bury_the_page(myoscale):
    results = myoscale.run(cell(stimuli=[{"start": f"{20 + i} ms"} for i in range(12)]))
    page = (results.folder / "report.html").read_text(encoding="utf-8")
    assert len(results.summary["warnings"]) == 12
    assert (page.count("so the run ends before"), "the first 8 of 12" in page) == (8, True)


def test_a_run_that_diverges_says_so_first(browser, myoscale):
    results = myoscale.run(cell(stimuli=[STIMULUS | {"strength": "1e6 A/F"}]), status=1)
    assert view(browser, results)["voltage"]["lines"][0] > 0
    assert text_of(browser, ".notice")[0].startswith("Failed:")


def test_markup_in_a_title_stays_text(browser, myoscale):
    name = "<i id=odd>&amp;\"'%s µ"
    view(browser, myoscale.run(cell(title=name)))
    assert browser.title == name
    assert text_of(browser, "h1") == [name]
    assert "<i id=odd>" in text_of(browser, "pre")[0]
    assert text_of(browser, "#odd") == []


@pytest.fixture(scope="module")
def spiral(module_myoscale):
    return module_myoscale.run(SMALL_SPIRAL)


@pytest.mark.parametrize("width", [1200, 360])
def test_ordinary_cells_have_their_own_figures_and_no_dyads(browser, spiral, width):
    figures = view(browser, spiral, width)
    assert figures["movie"]["axes"] == ["x (mm)", "y (mm)", "V (mV)"]
    assert figures["tip-count"]["axes"] == ["Time (ms)", "Tips"]
    assert figures["IK1"]["axes"] == ["Time (ms)", "IK1 (A/F)"]
    assert {"tip-paths", "Cai", "activation", "repolarisation", "APD"} <= figures.keys()
    assert spiral.summary["found"] in text_of(browser, "pre")
    assert not re.search("dyad|myocyte", text_of(browser, "main")[0], re.IGNORECASE)


# The time, the picture, and each tip's place as a fraction of the picture.
READ_FRAME = """
const svg = document.querySelector('#movie svg'), picture = svg.querySelector('.picture');
const box = picture.getBBox();
return [svg.querySelector('.time').textContent, picture.href.baseVal,
        [...svg.querySelectorAll('.tips circle')].map(tip => [
            (tip.cx.baseVal.value - box.x) / box.width,
            1 - (tip.cy.baseVal.value - box.y) / box.height])];
"""


def frame_at(browser, is_wanted):
    def read(_):
        frame = browser.execute_script(READ_FRAME)
        return is_wanted(frame[0]) and frame

    return WebDriverWait(browser, 60, poll_frequency=0.02).until(read)


def test_the_movie_plays_and_steps_from_the_keyboard(browser, spiral):
    view(browser, spiral)
    keys, button = webdriver.Keys, browser.find_element("css selector", "#movie button")
    _, last_picture, _ = frame_at(browser, "250 ms".__eq__)
    webdriver.ActionChains(browser).send_keys(keys.TAB, keys.SPACE).perform()
    _, picture, _ = frame_at(browser, lambda time: time not in ("250 ms", "0 ms"))
    assert button.text == "Pause"
    assert picture != last_picture

    webdriver.ActionChains(browser).send_keys(keys.TAB, keys.END, keys.LEFT * 10).perform()
    _, _, (mark,) = frame_at(browser, "240 ms".__eq__)
    assert button.text == "Play"
    (tip,) = [tip for tip in tips_of(spiral) if tip["t_ms"] == 240]
    # Marks are placed to a thousandth of the sheet, which is 20 mm wide.
    assert mark == pytest.approx([tip["x_mm"] / 20, tip["y_mm"] / 20], abs=1e-3)
    assert browser.get_log("browser") == []
    assert all(url.startswith("data:") for url in requested_urls(browser))


def test_without_scripts_the_movie_is_a_still_with_its_tip(browser, spiral):
    browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": True})
    try:
        browser.get((spiral.folder / "report.html").as_uri())
        assert not browser.find_element("css selector", "#movie button").is_displayed()
        time, picture, marks = browser.execute_script(READ_FRAME)
    finally:
        browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": False})
    assert (time, picture[:14], len(marks)) == ("250 ms", "data:image/png", 1)


def test_tips_without_a_movie_and_a_cable_with_one_are_drawn(browser, myoscale):
    unfilmed = myoscale.run(SMALL_SPIRAL, "--set", "record.movie_every=off")
    assert view(browser, unfilmed).keys() & {"movie", "tip-paths"} == {"tip-paths"}
    cable = myoscale.run(tissue([30, 1, 1], record={"movie_every": "1 ms"}))
    assert view(browser, cable)["space-time"]["axes"] == ["Time (ms)", "x (mm)", "V (mV)"]
