"""Helpers for tests of meters."""

import time

from wattbench.meters.settings import MeterSettings


def meter(driver, **keys):
    return MeterSettings.model_validate({"driver": driver, **keys})


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
