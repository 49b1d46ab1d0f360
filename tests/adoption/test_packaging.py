"""Installed outside the checkout, on the oldest and the newest Python."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.cli import exported, write_lab

ROOT = Path(__file__).parents[2]
UV = [sys.executable, "-m", "uv", "--quiet"]


def call(*command, cwd, env=None):
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder):
    call(*UV, "build", "--wheel", "--out-dir", folder, ROOT, cwd=folder)
    (built,) = folder.glob("*.whl")
    return built


def git_url(folder):
    """A repository of the files as they are now, committed or not."""
    repository = folder / "repository"
    listed = call("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file() and not name.startswith("reports/"):
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, repository / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "Now"]):
        call("git", *arguments, cwd=repository)
    return f"git+{repository.as_uri()}"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """One work directory, so that the second installation finds the first one's builds."""
    return write_lab(tmp_path_factory.mktemp("lab"))


@pytest.mark.timeout(900)
@pytest.mark.xdist_group("packaging")
@pytest.mark.parametrize(("version", "source"), [("3.11", wheel), ("3.14", git_url)])
def test_the_installed_package_runs_a_study_and_a_new_project(
    tmp_path, prepared, compiling_once, lab, version, source
):
    python = prepared(f"python/{version}") / "bin/python"
    call(*UV, "venv", "--python", python, "installed", cwd=tmp_path)
    into = ["--python", "installed", "--compile-bytecode", "-c", ROOT / "constraints.txt"]
    call(*UV, "pip", "install", *into, source(tmp_path), cwd=tmp_path)
    command = tmp_path / "installed/bin/wattbench"

    study = ["run", "ibs", "--quick", "--lab", lab, "--out", "ibs"]
    printed = call(command, *study, cwd=tmp_path, env=compiling_once)
    assert "vBNN-IBS" in printed
    assert {row["status"] for row in exported(tmp_path / "ibs", metric="time")} == {"ok"}
    assert (tmp_path / "ibs/report/figures/figure-4-size.pdf").exists()

    call(command, "init", "mine", cwd=tmp_path)
    call(command, "run", "mine", "--quick", "--lab", lab, "--out", "sorted", cwd=tmp_path)
    assert len(exported(tmp_path / "sorted", metric="time", status="ok")) == 10
