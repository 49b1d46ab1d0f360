"""The exported rows as a file. A format is one module with an `encode` function."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

FORMATS = ("csv", "json", "parquet")


def encode(rows: "pd.DataFrame", file_format: str) -> bytes:
    encoded: bytes = import_module(f"{__name__}.{file_format}").encode(rows)
    return encoded
