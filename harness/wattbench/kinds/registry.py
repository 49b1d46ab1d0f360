"""Every kind of benchmark, by its name in a spec."""

from collections.abc import Mapping

from wattbench.kinds.base import Kind
from wattbench.kinds.command import Command
from wattbench.kinds.google_benchmark import GoogleBenchmark
from wattbench.kinds.native import Native
from wattbench.kinds.settings import KindName

KINDS: Mapping[KindName, Kind] = {
    "command": Command(),
    "native": Native(),
    "google-benchmark": GoogleBenchmark(),
}
