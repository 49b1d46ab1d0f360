import time

from wattbench.campaign.patience import Patience


def test_each_absence_is_timed_from_its_start_and_the_first_is_short(monkeypatch):
    now = 1000.0
    monkeypatch.setattr(time, "monotonic", lambda: now)
    patience = Patience(give_up_after_s=1800)
    assert patience.next_pause() <= 0.25
    now += 11
    assert patience.next_pause() is None

    patience.renew()
    now += 9999
    pauses = [patience.next_pause() for _ in range(20)]
    assert pauses[0] <= 0.25 and 15 <= pauses[-1] <= 30
    now += 1799
    assert patience.next_pause()
    now += 2
    assert patience.next_pause() is None
