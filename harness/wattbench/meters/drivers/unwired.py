"""The meters that wattbench does not talk to."""

from wattbench.meters.driver import Driver

MANUAL = Driver(period=1.0, settle=0.5, most_watts=1000)
"""A person reads a display."""

LOG = Driver(period=1.0, settle=0.5)
"""The meter keeps its own log, which `meter import` adds to the campaign afterwards."""

CONSTANT = Driver(needs=("power",))
"""No meter: energy is modelled as the stated power times the time."""
