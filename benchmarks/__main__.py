"""python -m benchmarks [AREA ...]: prints one Markdown table for each area."""

import importlib
import sys
from pathlib import Path

areas = sorted({path.stem for path in Path(__file__).parent.glob("[!_]*.py")} - {"harness"})
for area in sys.argv[1:] or areas:
    print(f"\n### {area}\n\n| Work | symbayes | Peer | Its time | Ratio | Goal |\n|---|---|---|---|---|---|")
    for comparison in importlib.import_module(f"benchmarks.{area}").comparisons():
        print(comparison.row(), flush=True)
