"""The command line. Commands import what is slow to load only when they run."""

import os
import sys

from wattbench.errors import WattbenchError
from wattbench.terminal import tell


def main() -> None:
    from wattbench.cli.app import app

    try:
        app(prog_name="wattbench")
    except WattbenchError as error:
        tell(f"error: {error}")
        sys.exit(error.exit_status)
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        tell(f"error: {place}{error.strerror or error}")
        sys.exit(1)
