"""Runs a study with the myoscale command."""

import json
import subprocess
import tempfile
from pathlib import Path

from work import Timing, Work


def run_study(command: Path, work: Work) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--out", folder, "--threads", "1", "--quiet"]
        subprocess.run([command, "run", work.study, *flags], check=True)
        summary = json.loads((Path(folder) / "summary.json").read_text(encoding="utf-8"))
    # The peers write no files.
    sections = summary["section_seconds"]
    seconds = summary["wall_seconds"] - sections["setup"] - sections["output"]
    return Timing(seconds, {name: summary["probes"][name]["activation_ms"] for name in work.probes})
