"""Tables, figures, claims and one page, from campaigns and a `report:` section."""

from wattbench_analysis.report.write import WrittenReport, write_report

__all__ = ["WrittenReport", "write_report"]
