"""The formats of log. Each is a module with `recognises(head)` and `read(text, options)`."""

from importlib import import_module
from pathlib import Path

from wattbench.errors import InputError
from wattbench.meters.logs.log import Log
from wattbench.meters.logs.options import LogOptions
from wattbench.meters.logs.text import LogText

# Tried in this order; `table` takes whatever is left.
FORMATS = (
    "sigrok",
    "powermetrics",
    "pi5_pmic",
    "hwmon",
    "km003c",
    "smartpower3",
    "ptdaemon",
    "power_gadget",
    "um34c",
    "table",
)


def read(path: Path, options: LogOptions) -> Log:
    encoding = options.encoding or "utf-8-sig"
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(f"--encoding {encoding} is not known; try utf-16") from None
    try:
        with path.open(encoding=encoding, errors="replace") as file:
            text = LogText(file)
            formats = (import_module(f"{__name__}.{name}") for name in FORMATS)
            found = next(module for module in formats if module.recognises(text.head))
            _refuse_idle_options(options, found.TAKES, found.NAME)
            log: Log = found.read(text, options)
            return log
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (InputError, UnicodeError) as error:
        raise InputError(f"{path}: {error}") from None


def _refuse_idle_options(options: LogOptions, takes: tuple[str, ...], name: str) -> None:
    for option, value in vars(options).items():
        if value is not None and option not in (*takes, "encoding", "max_gap", "timezone"):
            raise InputError(f"--{option.replace('_', '-')} does not apply to this format ({name})")
