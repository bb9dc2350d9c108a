"""Maps of RyRs: from tables, from masks, and grown."""

import numpy as np
import pytest
import tifffile
from PIL import Image

SITES = {(1, 2), (2, 2), (34, 5), (0, 0), (20, 11)}
POSITIONS_NM = [(45.5, 75.25), (60, 89.5), (1035, 165), (0, 0), (615.125, 345)]


def study(sites=(36, 12), **plane):
    box = {"voxels": [*sites, 3], "planes": [{"layer": 2} | plane]}
    return {"kind": "sparks", "duration": "0.5 us"} | box


def run(myoscale, study):
    return myoscale.run(study, "--threads", 1)


def sites_of(results):
    table = np.genfromtxt(results.folder / "ryrs.csv", delimiter=",", names=True, ndmin=1)
    return {(int(row["x_nm"] // 30), int(row["y_nm"] // 30)) for row in table}


def rows(pattern, per_nm=1.0, mark="."):
    def number(nm):
        return f"{nm * per_nm:.9g}".replace(".", mark)

    return "".join(pattern.format(x=number(x), y=number(y)) for x, y in POSITIONS_NM)


TABLES = {
    "no header": rows("{x},{y}\n"),
    "spreadsheet": "\ufeffRyRs, cell 3;;\r\n;;\r\nLabel;X (µm);Y (µm)\r\n"
    + rows("RyR;{x};{y}\r\n", 1e-3, ",")
    + ";;\r\n",
    "title that is a number": "2024\nPixel size,10\nx,y\n" + rows("{x},{y}\n"),
    "other order": '"id","y [nm]","x [nm]"\n' + rows("7,{y},{x}\n"),
    "pixels beside lengths": "x,y,x_um,y_um\n" + rows("1,1,{x},{y}\n", 1e-3),
    "one unit for both": "x,y (um)\n" + rows("{x},{y}\n", 1e-3),
    "tabs in UTF-16": ("Position X\tPosition Y\r\n" + rows("{x}\t{y}\r\n")).encode("utf-16"),
    "Windows-1252": ("x/µm;y/µm\r\n" + rows("{x};{y}\r\n", 1e-3, ",")).encode("cp1252"),
}


@pytest.fixture(scope="module")
def clean(module_myoscale):
    module_myoscale.write("x_nm,y_nm\n" + rows("{x},{y}\n"), "map.csv")
    return run(module_myoscale, study(file="map.csv"))


def test_a_position_takes_the_site_that_it_falls_in(clean):
    assert sites_of(clean) == SITES


@pytest.mark.parametrize("form", TABLES)
def test_a_table_in_any_form_reads_as_a_clean_one(myoscale, clean, form):
    myoscale.write(TABLES[form], "map.csv")
    results = run(myoscale, study(file="map.csv"))
    assert (results.folder / "ryrs.csv").read_bytes() == (clean.folder / "ryrs.csv").read_bytes()
    assert "warning" not in results.process.stderr


def test_the_map_of_a_run_reads_back_and_an_offset_moves_it(myoscale, clean):
    moved = study(file=str(clean.folder / "ryrs.csv"), offset=["30 nm", "0 nm"])
    assert sites_of(run(myoscale, moved)) == {(x + 1, y) for x, y in SITES}


def test_a_row_of_means_is_no_ryr(myoscale):
    myoscale.write(" ,Label,X,Y\n" + rows("1,,{x},{y}\n") + "6,Mean,351,135\n", "map.csv")
    results = run(myoscale, study(file="map.csv"))
    assert sites_of(results) == SITES
    assert "statistics on line 7, which is left out" in results.process.stderr


def test_micrometres_with_no_unit_draw_a_warning(myoscale):
    myoscale.write("X,Y\n" + rows("{x},{y}\n", 1e-3), "map.csv")
    assert "call the columns x_um and y_um" in run(myoscale, study(file="map.csv")).process.stderr


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (
            "x,y\n15,15\n1080,15\n",
            "map.csv:3: puts a RyR at (1080, 15) nm, outside the box, whose sites span "
            "1080 x 360 nm; enlarge the box, or give the plane an offset",
        ),
        ("x,y\n15,-1e300\n", "map.csv:2: puts a RyR at (15, -1e+300) nm, outside"),
        ("x,y\n15,15\n15,n/a\n", 'map.csv:3: y is "n/a"; it must be a number'),
        ("x,y\n15,15\n#DIV/0!,15\n", 'map.csv:3: x is "#DIV/0!"'),
        ("15,n/a\n15,15\n", "map.csv:2: has numbers with no known header"),
        ("x,y\n45,5,75,25\n", "map.csv:2: has 4 entries for 2 columns"),
        ('x,y\n"1,035",15\n', "with a decimal point and no mark for thousands"),
        ("x (px),y (px)\n1,2\n", "map.csv:2: has numbers with no known header; it needs columns"),
        ("15 15\n", "with commas, semicolons or tabs between"),
        ("x,y\n", "ends without a position"),
        ("", "map.csv: is empty"),
    ],
)
def test_a_table_that_cannot_be_trusted_is_refused(myoscale, table, words):
    myoscale.write(table, "map.csv")
    assert words in myoscale.refusal(study(file="map.csv"))


def mask(pixels_x=3, pixels_y=3):
    """SITES, with so many pixels to a site."""
    sites = np.zeros((12, 35), dtype=bool)
    for x, y in SITES:
        sites[y, x] = True
    return sites.repeat(pixels_y, axis=0).repeat(pixels_x, axis=1)


def grey(*pixels):
    return mask(*pixels).astype(np.uint8) * 255


def by_tifffile(pixels, **options):
    in_cm = {"resolution": (1e6, 1e6), "resolutionunit": "CENTIMETER"}
    return lambda path: tifffile.imwrite(path, pixels, **(in_cm | options))


def by_imagej(pixels, unit, resolution):
    options = {"imagej": True, "byteorder": ">", "metadata": {"unit": unit}}
    return lambda path: tifffile.imwrite(path, pixels, resolution=resolution, **options)


def by_ome(pixels, **metadata):
    return lambda path: tifffile.imwrite(path, pixels, ome=True, metadata=metadata)


def by_pillow(pixels, mode=None, **options):
    in_dpi = {"dpi": (2.54e6, 2.54e6)}
    return lambda path: Image.fromarray(pixels).convert(mode).save(path, "TIFF", **in_dpi | options)


GREEN = np.stack([0 * grey(), grey(), 0 * grey()])
MASKS = {
    "1 bit": by_tifffile(mask()),
    "1 bit, fax": by_pillow(mask(), compression="group4"),
    "8 bits, LZW": by_pillow(grey(), compression="tiff_lzw"),
    "8 bits, PackBits": by_pillow(grey(), compression="packbits"),
    "16 bits, ZIP, tiles": by_tifffile(mask() * np.uint16(256), compression="zlib", tile=(16, 32)),
    "float, BigTIFF": by_tifffile(mask().astype(np.float32), bigtiff=True),
    "opaque RGBA": by_pillow(grey(), "RGBA"),
    "green, in planes": by_tifffile(GREEN, photometric="rgb", planarconfig="separate"),
    "ImageJ, micron": by_imagej(grey(), "micron", (100, 100)),
    "ImageJ, escaped": by_imagej(grey(), "\\u00B5m", (100, 100)),
    "ImageJ, oblong": by_imagej(grey(3, 2), "nm", (1 / 10, 1 / 15)),
    "OME": by_ome(grey(), PhysicalSizeX=0.01, PhysicalSizeY=0.01),
    "OME, units": by_ome(
        grey(6, 3),
        PhysicalSizeX=5,
        PhysicalSizeXUnit="nm",
        PhysicalSizeY=0.01,
        PhysicalSizeYUnit="µm",
    ),
}


@pytest.mark.parametrize("form", MASKS)
def test_a_mask_in_any_form_and_under_any_name_gives_its_sites(myoscale, form):
    MASKS[form](myoscale.folder / "mask")
    results = run(myoscale, study(file="mask"))
    assert sites_of(results) == SITES
    assert "warning" not in results.process.stderr


def test_a_site_has_a_ryr_if_at_least_half_of_it_is_covered(myoscale):
    pixels = np.random.default_rng(1).random((51, 154)) < 0.45
    tifffile.imwrite(myoscale.folder / "mask.tif", pixels)
    placed = study(file="mask.tif", pixel="7 nm", offset=["2 nm", "3 nm"])

    by_nm = np.pad(pixels.repeat(7, axis=0).repeat(7, axis=1), ((3, 0), (2, 0)))
    covered = by_nm.reshape(12, 30, 36, 30).sum(axis=(1, 3))
    assert sites_of(run(myoscale, placed)) == {(x, y) for y, x in np.argwhere(covered >= 450)}


def test_just_half_counts_far_from_the_corner_with_imagejs_rounded_resolution(myoscale):
    pixels = np.zeros((2, 600), dtype=np.uint8)
    pixels[:, [1, 597]] = 255
    by_imagej(pixels, "nm", ((66666, 10**6), (66666, 10**6)))(myoscale.folder / "mask.tif")
    assert sites_of(run(myoscale, study((300, 1), file="mask.tif"))) == {(0, 0), (298, 0)}


@pytest.mark.parametrize(
    "write",
    [
        lambda path: tifffile.imwrite(path, grey()),
        by_pillow(grey(), dpi=(72, 72)),
        by_imagej(grey(), "pixel", (1, 1)),
    ],
    ids=["none", "a screen's", "ImageJ's pixels"],
)
def test_an_image_with_no_pixel_size_needs_one_in_the_study(myoscale, write):
    write(myoscale.folder / "mask.tif")
    text = "kind: sparks\nduration: 0.5 us\nvoxels: [36, 12, 4]\nplanes:\n- file: mask.tif\n"
    assert (
        "study.yaml:5: planes.0.file is an image with no pixel size; give one beside it, such as "
        "pixel: 10 nm"
    ) in myoscale.refusal(text)
    assert sites_of(run(myoscale, text + "  pixel: 10 nm\n")) == SITES


def cut_short(path):
    by_tifffile(grey())(path)
    path.write_bytes(path.read_bytes()[:-1000])


@pytest.mark.parametrize(
    ("write", "words"),
    [
        (by_tifffile(grey(4, 3)), "is an image of 1400 x 360 nm, and its pixel (136, 15) is set"),
        (by_tifffile(0 * grey()), "covers half of no site of 30 nm"),
        (by_pillow(grey(), compression="jpeg"), "has JPEG compression"),
        (by_pillow(grey(), "CMYK"), "save the mask in grey"),
        (lambda path: Image.fromarray(grey()).save(path, "PNG"), "save the mask as TIFF"),
        (cut_short, "its pixels cannot be read"),
    ],
)
def test_a_mask_that_cannot_be_trusted_is_refused(myoscale, write, words):
    write(myoscale.folder / "mask")
    assert words in myoscale.refusal(study(file="mask"))


def test_an_inverted_mask_draws_a_warning(myoscale):
    by_tifffile(~grey())(myoscale.folder / "mask.tif")
    assert "or inverting" in run(myoscale, study((40, 40), file="mask.tif")).process.stderr


# The model's notes give the mean and SD of each, over 12 planes of 345 x 345 sites.
GROWN = {
    "healthy": (1.5, [(71, 5), (47, 3), (13.7, 0.6), (0.48, 0.02)]),
    "failing": (2.25, [(74, 6), (33, 3), (6.4, 0.2), (0.63, 0.02)]),
}


@pytest.mark.parametrize("name", GROWN)
def test_a_grown_map_has_the_statistics_of_its_kind(myoscale, name):
    summary = run(myoscale, study((345, 345), grow=name)).summary
    units_per_um2, table = GROWN[name]
    ryrs, area_um2 = summary["ryrs"], (345 * 0.03) ** 2
    found = (
        ryrs / area_um2,
        ryrs / round(units_per_um2 * area_um2),
        ryrs / summary["clusters"],
        summary["footprint_share"],
    )
    for value, (mean, sd) in zip(found, table, strict=True):
        assert value == pytest.approx(mean, abs=3 * sd)


def test_a_grown_map_follows_its_own_seed_or_else_the_studys(myoscale):
    def grown(seed, grow="healthy"):
        return sites_of(run(myoscale, study((50, 50), grow=grow) | {"seed": seed}))

    assert grown(1) != grown(2)
    assert grown(1) == grown(2, {"seed": 1})


def test_units_that_find_no_room_draw_a_warning(myoscale):
    crowded = study((12, 12), grow={"density": "20/µm²"})
    assert "found room for only 1 of 3 release units" in run(myoscale, crowded).process.stderr
