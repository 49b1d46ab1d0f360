"""The RELIC that the tests run on: the librelic-sys crate, built once for all of them."""

import subprocess
from pathlib import Path

import pytest

from tests.support.crypto import ROOT, SOURCE

CRATE = ROOT / ".build" / "relic-crate"


@pytest.fixture(scope="module")
def crate(tool):
    """The prefix that the crate installs. Builds of the target find the same one."""
    tool("cargo")
    tool("cmake")
    # Built here, since `make` would hold the lock of all builds for as long as cargo takes.
    script = SOURCE / "algebra" / "relic" / "crate.sh"
    prefix = subprocess.check_output(["sh", script, CRATE], text=True).strip()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WATTBENCH_RELIC_CRATE", str(CRATE))
        yield Path(prefix)
