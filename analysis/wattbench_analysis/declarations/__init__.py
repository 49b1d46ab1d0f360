"""The `report:` section of an experiment. Nothing here imports pandas."""

from wattbench_analysis.declarations.items import Claim, Figure, Table
from wattbench_analysis.declarations.spec import ReportSpec

__all__ = ["Claim", "Figure", "ReportSpec", "Table"]
