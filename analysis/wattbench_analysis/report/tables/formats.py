"""The files that each table is written as."""

from wattbench_analysis.report.tables import csv, latex, markdown

FORMATS = {"md": markdown.render, "tex": latex.render, "csv": csv.render}
