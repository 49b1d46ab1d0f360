"""The meters that wattbench can read. Every module here is light to import."""

from importlib import import_module

from wattbench.meters.driver import Driver

# A driver's name in the lab file, and the module and constant that define it.
DRIVERS = {
    "um24c": "um.UM24C",
    "um25c": "um.UM25C",
    "um34c": "um.UM34C",
    "tc66": "tc66.TC66",
    "fnirsi": "fnirsi.FNIRSI",
    "km003c": "km003c.KM003C",
    "smartpower3": "smartpower3.SMARTPOWER3",
    "scpi": "scpi.SCPI",
    "command": "command.COMMAND",
    "hwmon": "hwmon.HWMON",
    "rapl": "rapl.RAPL",
    "pi5-pmic": "pi5_pmic.PI5_PMIC",
    "powermetrics": "powermetrics.POWERMETRICS",
    "manual": "unwired.MANUAL",
    "log": "unwired.LOG",
    "constant": "unwired.CONSTANT",
}


def find_driver(name: str) -> Driver:
    module, constant = DRIVERS[name].split(".")
    driver: Driver = getattr(import_module(f"{__name__}.{module}"), constant)
    return driver
