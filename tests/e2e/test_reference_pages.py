"""The reference pages say what the code does. `make docs` rewrites their generated parts."""

import re
import subprocess

MARK = "<!-- `make docs` writes the rest of this page. -->\n\n"


def page(repository, name):
    return (repository / "docs" / name).read_text(encoding="utf-8")


def test_the_study_keys_are_current(myoscale, repository):
    for kind in ("tissue", "sparks", "markov", "fdtd"):
        name = "study.md" if kind == "tissue" else f"{kind}-keys.md"
        command = [myoscale.command.with_name("study_keys"), kind]
        tables = subprocess.check_output(command, encoding="utf-8")
        assert page(repository, name).split(MARK)[1] == tables


def test_the_dyad_parameters_are_current(myoscale, repository):
    tables = myoscale("models", "dyad").stdout
    assert page(repository, "dyad-parameters.md").split(MARK)[1] == tables


def test_the_studies_in_the_reference_are_valid(myoscale, repository):
    for kind, name in (("tissue", "study.md"), ("sparks", "sparks.md"), ("fdtd", "fdtd.md")):
        study = re.search(r"```yaml\n(.*?)```", page(repository, name), re.DOTALL)[1]
        assert myoscale.check(study)["kind"] == kind


def test_every_flag_is_in_the_command_reference(myoscale, repository):
    flags = set(re.findall(r"--[a-z]+", myoscale("run", "--help").stdout))
    assert flags <= set(re.findall(r"\| `(--[a-z]+)", page(repository, "commands.md")))
