import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from wattbench.quantities import Count, Fraction, Seconds, Watts


@pytest.mark.parametrize(
    ("kind", "typed", "value"),
    [
        (Count, "1e6", 1_000_000),
        (Count, "010", 10),
        (Count, "1_000", 1000),
        (Seconds, "60s", 60),
        (Seconds, "1.5 MIN", 90),
        (Seconds, "20µs", 20e-6),
        (Seconds, "20μs", 20e-6),
        (Watts, "1702mW", 1.702),
        (Watts, "1702\N{NO-BREAK SPACE}mw", 1.702),
        (Fraction, "2 %", 0.02),
    ],
)
def test_values(kind, typed, value):
    assert TypeAdapter(kind).validate_python(typed) == value


@pytest.mark.parametrize(
    ("kind", "typed", "message"),
    [
        (Count, "2.5", "whole number"),
        (Count, "1,000", "decimals or thousands"),
        (Count, "0", "greater than"),
        (Count, "1e999999999", "expected a value"),
        (Seconds, "60", "needs a unit"),
        (Seconds, "1:30", "such as 60s"),
        (Seconds, "5 secs", "did you mean 'sec'"),
        (Watts, "1702MW", "megawatts"),
        (Watts, "-1W", "greater than"),
    ],
)
def test_refusals(kind, typed, message):
    with pytest.raises(ValidationError, match=message):
        TypeAdapter(kind).validate_python(typed)


@given(st.integers(1, 10**9))
def test_units_agree(milliseconds):
    assert TypeAdapter(Seconds).validate_python(f"{milliseconds}ms") == milliseconds / 1000
