"""A log's lines, in blocks, so that a long one is never handled a line at a time."""

import re
import unicodedata
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import TextIO

from wattbench.errors import InputError

_BLOCK = 1 << 20
_HEAD_LINES = 400
_LONGEST_LINE = 1 << 16
_THOUSANDS_SPACE = re.compile(r"[\u00a0\u202f](?<=\d.)(?=\d{3}(?!\d))")


class LogText:
    def __init__(self, file: TextIO) -> None:
        self._blocks = iter(partial(_read_block, file), "")
        self._first = next(self._blocks, "")
        self.head = self._first.split("\n", _HEAD_LINES)[:_HEAD_LINES]
        """The first lines, from which the format is told."""
        if not self._first.strip():
            raise InputError("the file is empty")
        if "\0" in self.head[0] or self._first.startswith("\ufffd\ufffd"):
            raise InputError(
                "this is not UTF-8 text; export it as CSV or, if it is UTF-16 (as PowerShell and "
                "Excel's Unicode Text write), give --encoding utf-16"
            )
        if max(map(len, self.head)) > _LONGEST_LINE:
            raise InputError(f"a line is over {_LONGEST_LINE} characters long: this is not a log")

    def blocks(self) -> Iterator[str]:
        """Whole lines, without the last line end. The file can be gone through once."""
        for block in chain([self._first], self._blocks):
            yield block.removesuffix("\n")

    def lines(self) -> Iterator[str]:
        for block in self.blocks():
            yield from block.split("\n")


def _read_block(file: TextIO) -> str:
    block = file.read(_BLOCK) + file.readline(_BLOCK)
    if block.isascii():
        return block
    return unicodedata.normalize("NFKC", _THOUSANDS_SPACE.sub("", block))
