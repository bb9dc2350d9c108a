"""Fixtures for tests that use the command as a user does."""

import csv
import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
COMMAND = Path(os.environ.get("MYOSCALE", ROOT / "build" / "myoscale")).resolve()

# Compiled kernels stay beside the command, and out of the home folder.
os.environ["MYOSCALE_CACHE"] = str(COMMAND.parent / "cache")

# PoCL is slow to compile, so all builds share its cache.
os.environ["POCL_CACHE_DIR"] = str(ROOT / "build" / "cache" / "pocl")
os.environ["LSAN_OPTIONS"] = f"suppressions={ROOT}/tests/support/leaks.supp:print_suppressions=0"

# The tests that need a device take this one. PoCL is OpenCL on the processor.
DEVICE = os.environ.get("MYOSCALE_TEST_DEVICE", "opencl")
os.environ.setdefault("POCL_MAX_PTHREAD_COUNT", "1")

# Many ranks on one small machine, perhaps as root. Looking for a network would slow each start.
MPI_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "HWLOC_COMPONENTS": "-opencl,-gl,-pci,-levelzero",
}
os.environ.update(MPI_ENVIRONMENT)


def launcher(ranks):
    """The words that start a command on so many ranks; the test is skipped without MPI."""
    if ranks == 1:
        return []
    if not shutil.which("mpirun") or not (COMMAND.parent / "libmyoscale_mpi.so").exists():
        pytest.skip("this build has no MPI")

    # Open MPI does not free all that it allocates.
    return ["mpirun", "--quiet", "-x", "ASAN_OPTIONS=detect_leaks=0", "-n", str(ranks)]


@dataclass
class Results:
    """The folder of a run, and the process that wrote it."""

    folder: Path
    process: subprocess.CompletedProcess

    @property
    def summary(self):
        return json.loads((self.folder / "summary.json").read_text(encoding="utf-8"))

    def trace(self, probe="cell"):
        """A probe's columns, as arrays by name."""
        with (self.folder / "traces" / f"{probe}.csv").open(encoding="utf-8", newline="") as file:
            names, *rows = csv.reader(file)
        return dict(zip(names, np.array(rows, dtype=float).T, strict=True))


class Myoscale:
    """Calls the command in a scratch folder.

    A study may be a dict, YAML text, bytes, or the Path of a file that exists.
    Every call fails the test unless it ends with the exit status `status` (None accepts any).
    With `ranks`, the command runs under MPI.
    """

    command = COMMAND

    def __init__(self, folder, device=None):
        self.folder = folder
        self._device_flags = ("--device", device) if device else ()
        self._runs = 0

    def __call__(self, *words, status=0, ranks=1, **options):
        """Returns the finished process; `options` go to subprocess.run."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.run(
            [*launcher(ranks), self.command, *map(str, words)],
            cwd=self.folder,
            encoding="utf-8",
            errors="replace",
            check=False,
            **(pipes | options),
        )
        assert status in (None, process.returncode), f"exit {process.returncode}: {process.stderr}"
        return process

    def write(self, study, name="study.yaml"):
        """Saves a study in the scratch folder, and returns its path."""
        if isinstance(study, Path):
            return study
        if isinstance(study, dict):
            study = yaml.safe_dump(study, sort_keys=False, allow_unicode=True)
        path = self.folder / name
        path.write_bytes(study.encode() if isinstance(study, str) else study)
        return path

    def run(self, study, *flags, status=0, **options):
        """Runs a study into a new folder."""
        self._runs += 1
        folder = self.folder / f"run-{self._runs}"
        words = ("run", self.write(study), "--out", folder, *self._device_flags, *flags)
        return Results(folder, self(*words, status=status, **options))

    def check(self, study, *flags):
        """The resolved study, as a dict."""
        return yaml.safe_load(self("check", self.write(study), *flags).stdout)

    def refusal(self, study, *flags, **options):
        """The message with which `run` refuses a study. It must have written nothing."""
        results = self.run(study, *flags, status=2, **options)
        assert not results.folder.exists()
        return results.process.stderr


def pytest_generate_tests(metafunc):
    if marker := metafunc.definition.get_closest_marker("also_on_device"):
        marks = [
            pytest.mark.unsanitized,
            *([pytest.mark.slow] if marker.kwargs.get("slow") else []),
        ]
        places = [pytest.param(None, id="cpu"), pytest.param(DEVICE, id="device", marks=marks)]
        metafunc.parametrize("myoscale", places, indirect=True)


@pytest.fixture
def myoscale(tmp_path, request):
    return Myoscale(tmp_path, getattr(request, "param", None))


@pytest.fixture
def on_device(tmp_path):
    """The same, with every run on the device."""
    return Myoscale(tmp_path, DEVICE)


@pytest.fixture(scope="module")
def module_myoscale(tmp_path_factory):
    """The same, for a fixture that makes one run for all the tests of a file."""
    return Myoscale(tmp_path_factory.mktemp("module"))


@pytest.fixture(scope="session")
def repository():
    return ROOT


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data beside the repository; the test is skipped without it."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip(f"no reference data in {folder}")
    return folder
