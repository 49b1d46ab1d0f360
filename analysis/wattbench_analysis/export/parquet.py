"""Parquet, with text as plain strings."""

import pandas as pd


def encode(rows: pd.DataFrame) -> bytes:
    categorical = rows.select_dtypes("category").columns
    return rows.astype(dict.fromkeys(categorical, str)).to_parquet(index=False)
