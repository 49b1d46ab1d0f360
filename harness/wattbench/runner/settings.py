"""A host's `noise:` section."""

from wattbench_analysis.section import Section


class NoiseSettings(Section):
    tune: bool = False
