"""`wattbench schema`."""

import json
from typing import Annotated

import typer


def schema(
    lab: Annotated[bool, typer.Option("--lab", help="For lab files instead.")] = False,
) -> None:
    """Print the JSON Schema of experiment files, for editors."""
    from wattbench.spec.experiment import Experiment
    from wattbench.spec.lab import Lab

    print(json.dumps((Lab if lab else Experiment).model_json_schema(), indent=2))
