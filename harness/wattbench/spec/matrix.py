"""Matrices of parameters: their axes, ranges and exclusions."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self

from pydantic import Field, PlainValidator, WithJsonSchema, model_validator

from wattbench.quantities import Count, Whole
from wattbench.spec.values import VALUE_SCHEMA, Key, Value, Values, as_list, as_value, label
from wattbench_analysis.section import PlacedError, Section

MAX_CELLS = 100_000


class Range(Section):
    first: Whole = Field(alias="from")
    last: Whole = Field(alias="to")
    step: Count | None = None
    factor: Annotated[Whole, Field(ge=2)] | None = None

    @model_validator(mode="after")
    def _ends(self) -> Self:
        if self.last < self.first:
            raise PlacedError(f"the range ends at {self.last}, before its start", "to")
        if self.factor and (self.step or self.first < 1):
            raise PlacedError("a range with a factor starts at 1 or more and has no step", "factor")
        if not self.factor and (self.last - self.first) // (self.step or 1) >= MAX_CELLS:
            raise ValueError(f"the range alone passes the limit of {MAX_CELLS:,} cells")
        return self

    def numbers(self) -> Iterable[int]:
        number = self.first
        while number <= self.last:
            yield number
            number = number * self.factor if self.factor else number + (self.step or 1)


def _axis(typed: Any) -> tuple[Value, ...]:
    if isinstance(typed, dict):
        return tuple(map(str, Range.model_validate(typed).numbers()))
    values: dict[str, Value] = {}
    for index, item in enumerate(as_list(typed)):
        value = as_value(item)
        if label(value) in values:
            raise PlacedError(f"the value '{label(value)}' is given twice", index)
        values[label(value)] = value
    if not values:
        raise ValueError("give at least one value")
    return tuple(values.values())


_RANGE_SCHEMA = {
    "type": "object",
    "properties": {key: {"type": ["number", "string"]} for key in ["from", "to", "step", "factor"]},
    "required": ["from", "to"],
    "additionalProperties": False,
}
Axis = Annotated[
    tuple[Value, ...],
    PlainValidator(_axis),
    WithJsonSchema(
        {"anyOf": [VALUE_SCHEMA, {"type": "array", "items": VALUE_SCHEMA}, _RANGE_SCHEMA]}
    ),
]
Matrix = dict[Key, Axis]


def matches(parameters: Values, pattern: Mapping[str, Iterable[Value]]) -> bool:
    """Whether, for every key of the pattern, the cell has one of its values."""
    return all(
        label(parameters.get(key, "")) in map(label, values) for key, values in pattern.items()
    )
