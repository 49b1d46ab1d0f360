from functools import partial

import pytest

from tests.support.energy import write_campaign_files
from wattbench.campaign.progress import HostProgress
from wattbench.store.database import Database


@pytest.fixture(scope="session")
def workdir(tmp_path_factory):
    """Shared, so that the runner is built once."""
    return str(tmp_path_factory.mktemp("work"))


@pytest.fixture
def prepare(tmp_path, workdir):
    return partial(write_campaign_files, tmp_path, workdir)


@pytest.fixture
def said(tmp_path, monkeypatch):
    """What the user is told, each with how many jobs had been planned by then."""
    lines = []

    def say(_, message):
        with Database.open(tmp_path / "out") as database:
            lines.append(f"with {database.value('SELECT count(*) FROM jobs')} jobs: {message}")

    monkeypatch.setattr(HostProgress, "say", say)
    return lines
