"""Every benchmark in turn. Each can also be run alone, as `python -m benchmarks.NAME`."""

import subprocess
import sys
from pathlib import Path

failed = False
for path in sorted(Path(__file__).parent.glob("[a-z]*.py")):
    if "def main(" in path.read_text():
        print(f"\n== {path.stem}", flush=True)
        failed |= subprocess.call([sys.executable, "-m", f"benchmarks.{path.stem}"]) != 0
sys.exit(failed)
