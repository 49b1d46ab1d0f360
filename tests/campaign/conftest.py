import pytest

from tests.support.sshd import SshLab


@pytest.fixture
def ssh(tmp_path, tool):
    tool("sshd")
    with SshLab(tmp_path / "ssh") as lab:
        yield lab
