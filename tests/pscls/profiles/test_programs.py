import os
import time

import psutil
import pytest

from pscls.errors import SetupError
from pscls.profiles.programs import time_limit, workspace


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Puts a shell script on the path in place of psiblast."""

    def install(script):
        (tmp_path / "psiblast").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "psiblast").chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)

    return install


def test_arguments_stay_text_and_the_folder_is_removed(program):
    program('echo "$1" > file; cat file')
    with workspace(60) as space:
        assert space.run("psiblast", "a; $(b) *") == "a; $(b) *\n"
        assert (space.folder / "file").exists()
    assert not space.folder.exists()


def test_a_missing_program(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with workspace(60) as space, pytest.raises(SetupError, match=r"not installed.*ncbi-blast\+"):
        space.run("psiblast")


def test_a_failing_program(program):
    program("echo out of memory >&2; exit 3")
    with workspace(60) as space, pytest.raises(SetupError, match="status 3: out of memory"):
        space.run("psiblast")


def test_a_hanging_program(program, monkeypatch):
    program("sleep 600")
    monkeypatch.setenv("PSCLS_SEARCH_TIMEOUT", "0.1")
    with workspace(time_limit(1, 1)) as space, pytest.raises(SetupError, match="did not finish"):
        space.run("psiblast")


def test_a_tick_that_raises_ends_the_programs_children_too(program, tmp_path):
    program(f"sleep 600 & echo $! > child; mv child '{tmp_path}'; wait")

    def tick():
        if (tmp_path / "child").exists():
            raise InterruptedError

    with workspace(60, tick) as space, pytest.raises(InterruptedError):
        space.run("psiblast")

    def running():
        try:
            return psutil.Process(int((tmp_path / "child").read_text())).status() != "zombie"
        except psutil.NoSuchProcess:
            return False

    assert any(not running() or time.sleep(0.1) for _ in range(100))
