"""Run the real command, as a user would."""

import json
import subprocess
import sys
import textwrap
import time
import uuid

COMMAND = [sys.executable, "-m", "wattbench"]
ONE_TABLE = "report: {tables: [{name: times, where: {metric: time}}]}"
"""For a test that is not about the report: the default one takes seconds to draw."""


def wattbench(*arguments, cwd=None, status=0, env=None):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], cwd=cwd, env=env, capture_output=True, text=True
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert status is None or done.returncode == status, done.stdout + done.stderr
    return done


def start(*arguments, cwd):
    with (cwd / "controller.log").open("a") as log:
        return subprocess.Popen([*COMMAND, *map(str, arguments)], cwd=cwd, stdout=log, stderr=log)


def exported(folder, *options, **wanted):
    """The exported rows that have the wanted values. In this process, to import pandas once."""
    from typer.testing import CliRunner

    from wattbench.cli.app import app

    arguments = ["export", str(folder), "--format", "json", *options]
    done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return having(json.loads(done.stdout_bytes), **wanted)


def having(rows, **wanted):
    return [row for row in rows if all(row[key] == value for key, value in wanted.items())]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"))
    return path


def isolated(folder, name="local", **settings):
    """A host's lab entry that shares no folder, lock or core with other tests."""
    return {
        "workdir": str(folder / f"work-{name}"),
        "machine": f"test-{uuid.uuid4().hex}",
        "noise": {"pin": "none", "disturbed_above": "100%"},
        **settings,
    }


def over_ssh(folder, ssh, alias, **settings):
    return isolated(folder, alias, **{"ssh": alias, "ssh_config": str(ssh.config), **settings})


def write_lab(folder, **hosts):
    hosts = hosts or {"local": isolated(folder, local=True)}
    return write(folder / "lab.yaml", json.dumps({"hosts": hosts}))


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result
