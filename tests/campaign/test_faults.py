"""Faults of every kind at seeded moments. WATTBENCH_FAULTS sets how many."""

import os
import random
import signal
import time

import pytest

from tests.support.cli import over_ssh, wait_until, write_lab
from tests.support.tickets import Tickets

FAULTS = int(os.environ.get("WATTBENCH_FAULTS", "14"))


class Saboteur:
    def __init__(self, tickets, server, chance):
        self.tickets, self.server, self.chance = tickets, server, chance
        self.controller = tickets.start()
        self.runs_cut_short = 0

    def cut_the_link(self):
        self.server.relay.cut()

    def cut_the_link_in_mid_message(self):
        self.server.relay.cut_after(self.chance.randrange(1, 600))

    def freeze_sshd(self):
        self.server.freeze()
        time.sleep(self.chance.uniform(0, 2))
        self.server.thaw()

    def kill_sshd(self):
        self.server.stop()
        time.sleep(self.chance.uniform(0, 0.3))
        self.server.start()

    def kill_the_controller(self):
        self.controller.kill()
        self.controller.wait()
        self.controller = self.tickets.start()

    def kill_the_runner(self):
        self.runs_cut_short += self.tickets.signal_runner(signal.SIGKILL)

    def tear_the_spool(self):
        """As a power cut would, with the link down so that nothing starts another runner."""
        self.server.stop()
        self.kill_the_runner()
        for spool in self.tickets.folder.glob("work-board/runs/*/runner.spool"):
            os.truncate(spool, max(0, spool.stat().st_size - self.chance.randrange(1, 30)))
            self.runs_cut_short += 1
        self.server.start()


KINDS = [name for name in vars(Saboteur) if not name.startswith("_")]


@pytest.mark.timeout(300 + 15 * FAULTS)
def test_no_sample_is_lost_or_doubled(tmp_path, ssh):
    chance = random.Random(FAULTS)
    server = ssh.server("board", relay=True)
    write_lab(tmp_path, board=over_ssh(tmp_path, ssh, "board", link_timeout="1500ms"))
    tickets = Tickets(tmp_path, runs=4 * FAULTS + 5, seconds=0.1)
    saboteur = Saboteur(tickets, server, chance)
    faults = (KINDS * FAULTS)[:FAULTS]
    chance.shuffle(faults)
    try:
        for fault in faults:
            tickets.hold.unlink(missing_ok=True)
            drawn = len(tickets.drawn())
            wait_until(lambda drawn=drawn: len(tickets.drawn()) > drawn)
            time.sleep(chance.uniform(0, 0.4))
            # Holding the runs back meanwhile leaves work for every later fault to hit.
            tickets.hold.touch()
            assert saboteur.controller.poll() is None, (tmp_path / "controller.log").read_text()
            getattr(saboteur, fault)()
        tickets.hold.unlink()
        assert saboteur.controller.wait() == 0, (tmp_path / "controller.log").read_text()
    finally:
        tickets.hold.unlink(missing_ok=True)
        saboteur.controller.kill()
    tickets.assert_every_sample_once(saboteur.runs_cut_short)
