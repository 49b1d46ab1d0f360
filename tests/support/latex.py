"""Compiles a report's LaTeX, and gives the text of the PDF."""

import os
import subprocess
from pathlib import Path


def compiled(tool, report_folder, out, source="report.tex"):
    command = [
        tool("pdflatex"),
        "-halt-on-error",
        "-no-shell-escape",
        f"-output-directory={out}",
        source,
    ]
    environment = os.environ | {"TEXMFVAR": str(out)}
    done = subprocess.run(
        command, cwd=report_folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True
    )
    assert done.returncode == 0, done.stdout[-1500:]
    pdf = out / Path(source).with_suffix(".pdf").name
    text = subprocess.check_output([tool("pdftotext"), "-layout", pdf, "-"], encoding="utf-8")
    return " ".join(text.split())
