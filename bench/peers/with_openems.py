"""Conducting boxes for the command openEMS, in its own XML. Lengths are in mm."""

import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

Point = Sequence[float]


def part(tag: str, name: str, settings: str, low: Point, high: Point, inner: str = "") -> str:
    corners = "".join(
        f'<P{i} X="{x}" Y="{y}" Z="{z}"/>' for i, (x, y, z) in enumerate((low, high), 1)
    )
    shape = f'<Primitives><Box Priority="0">{corners}</Box></Primitives>'
    return f'<{tag} Name="{name}" {settings}>{inner}{shape}</{tag}>'


def dielectric(permittivity: float, low: Point, high: Point) -> str:
    return part("Material", "block", "", low, high, f'<Property Epsilon="{permittivity}"/>')


def source(low: Point, high: Point) -> str:
    """A soft one, on the edges from one node to another along an axis."""
    along = "".join(str(int(a != b)) for a, b in zip(low, high, strict=True))
    return part("Excitation", f"source{along}", f'Type="0" Excite="{",".join(along)}"', low, high)


def probe(at: Point) -> str:
    return part("ProbeBox", "probe", 'Type="2"', at, at)


def run(
    folder: Path,
    cells: Sequence[int],
    spacing: float,
    parts: Sequence[str],
    *,
    top_hertz: float,
    steps: int,
    threads: int,
) -> str:
    """Rings the box with a pulse that reaches `top_hertz`, and returns what openEMS printed."""
    lines = "".join(
        f"<{axis}Lines>{','.join(str(i * spacing) for i in range(count + 1))}</{axis}Lines>"
        for axis, count in zip("XYZ", cells, strict=True)
    )
    walls = " ".join(f'{axis}{end}="PEC"' for axis in "xyz" for end in ("min", "max"))
    (folder / "box.xml").write_text(
        f"""<?xml version="1.0" encoding="UTF-8"?>
<openEMS>
  <FDTD NumberOfTimesteps="{steps}" endCriteria="1e-300" f_max="{top_hertz}">
    <Excitation Type="0" f0="{top_hertz / 2}" fc="{top_hertz / 2}"/>
    <BoundaryCond {walls}/>
  </FDTD>
  <ContinuousStructure CoordSystem="0">
    <Properties>{"".join(parts)}</Properties>
    <RectilinearGrid DeltaUnit="0.001" CoordSystem="0">{lines}</RectilinearGrid>
  </ContinuousStructure>
</openEMS>
""",
        encoding="utf-8",
    )
    words = ["openEMS", "box.xml", "--engine=multithreaded", f"--numThreads={threads}"]
    return subprocess.run(words, cwd=folder, check=True, capture_output=True, text=True).stdout


def read_probe(folder: Path) -> list[list[float]]:
    """The columns: seconds, and the three components of E."""
    lines = (folder / "probe").read_text(encoding="utf-8").splitlines()
    rows = [map(float, line.split()) for line in lines if not line.startswith("%")]
    return [list(column) for column in zip(*rows, strict=True)]


def step_seconds(printed: str) -> float:
    """The least among the whole run's and those that it reports every four seconds."""
    whole = re.search(r"Time for (\d+) iterations with \S+ cells : (\S+) sec", printed)
    if not whole:
        raise RuntimeError(f"openEMS gave no time:\n{printed}")
    parts = map(float, re.findall(r"\(\s*(\S+) s/TS\)", printed))
    return min([float(whole[2]) / int(whole[1]), *parts])
