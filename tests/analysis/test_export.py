import csv
import io
import json

import pandas as pd
import pytest

from tests.support.samples import campaign_of, runs
from wattbench_analysis.export import FORMATS, encode
from wattbench_analysis.summary import summarise

TEXTS = ["=1+1", "-O2", "@x", " +a", "-5", 'a,"b"\nc', "a\rb", "é 漢字", "010", "NA", ""]
TINY = 1.2345678901234567e-9


@pytest.fixture(scope="module")
def rows():
    return summarise(campaign_of([s for text in TEXTS for s in runs([TINY], **{"=p": text})]))


def test_csv_keeps_formulas_as_text(rows):
    table = list(csv.DictReader(io.StringIO(encode(rows, "csv").decode("utf-8-sig"), newline="")))
    assert [row["'=p"] for row in table] == ["'=1+1", "'-O2", "'@x", "' +a", *TEXTS[4:]]
    assert (float(table[0]["value"]), table[0]["n"], table[0]["sd"]) == (TINY, "1", "")


def test_ascii_csv_starts_with_its_header(rows):
    assert encode(rows[:1], "csv").startswith(b"campaign,host,")


def test_json_is_exact(rows):
    table = json.loads(encode(rows, "json"))
    assert [row["=p"] for row in table] == TEXTS
    assert (table[0]["value"], table[0]["n"], table[0]["sd"]) == (TINY, 1, None)


def test_parquet_is_exact(rows):
    read = pd.read_parquet(io.BytesIO(encode(rows.astype({"=p": "category"}), "parquet")))
    pd.testing.assert_frame_equal(read, rows)


@pytest.mark.parametrize("file_format", FORMATS)
def test_no_rows_still_make_a_file(rows, file_format):
    read = getattr(pd, f"read_{file_format}")(io.BytesIO(encode(rows[:0], file_format)))
    assert read.empty
