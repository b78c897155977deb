import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from servers import PROGRAMS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


@pytest.fixture
def reference():
    return runpy.run_path(str(ROOT / "docs" / "make_reference.py"))


@pytest.fixture
def shell(tmp_path, examples):
    (tmp_path / "examples").symlink_to(examples)
    environment = os.environ | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}

    def run(*command):
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.mark.parametrize("page", ["annotating.md", "research.md", "server.md"])
def test_a_guides_commands_work_in_order(page, shell, tmp_path):
    script = "".join(blocks(page, "sh"))
    assert script.count("pscls-") >= 8
    shell("bash", "-ex", "-c", script)
    for name in re.findall(r"(?:-o|--plot|--report) (\S+)", script):
        assert (tmp_path / name).stat().st_size > 0


def test_the_python_example_works(shell):
    (example,) = blocks("annotating.md", "python")
    assert "MYG_HUMAN all-alpha" in shell(sys.executable, "-c", example)


def test_every_command_is_explained_with_an_example(reference):
    for name, command in reference["commands"]():
        assert command.help, name
        assert command.epilog.startswith(f"Example: {name}"), name
        assert all(parameter.help for parameter in command.params), name


def test_the_reference_is_current(reference):
    assert reference["PAGE"].read_text() == reference["page"]()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_help_and_a_cached_run_load_no_heavy_library(shell):
    def loaded(*words):
        script = "import atexit, sys; atexit.register(lambda: print(*sys.modules))\n"
        script += "from pscls_client.cli import main; main()"
        return set(shell(sys.executable, "-c", script, *words).splitlines()[-1].split())

    annotate = ("annotate", "examples/proteins.fasta")
    assert "onnxruntime" in loaded(*annotate)
    heavy = {"onnxruntime", "onnx", "sklearn", "scipy", "matplotlib", "alembic", "huggingface_hub"}
    assert loaded(*annotate) & heavy == set()
    assert loaded("--help") & {"httpx", "numpy", "flask", "sqlalchemy"} == set()
