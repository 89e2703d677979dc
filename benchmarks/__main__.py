"""python -m benchmarks [AREA ...]: prints one Markdown table for each area."""

import compileall
import importlib
import sys
from pathlib import Path

from benchmarks.harness import HEADER

# Installing compiles a package, as it has the peers. An editable checkout may be set never to be.
compileall.compile_dir(Path(__file__).parents[1] / "symbayes", quiet=1)

areas = sorted({path.stem for path in Path(__file__).parent.glob("[!_]*.py")} - {"harness", "inputs"})
for area in sys.argv[1:] or areas:
    module = importlib.import_module(f"benchmarks.{area}")
    header = getattr(module, "HEADER", HEADER)
    print(f"\n### {area}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for comparison in module.comparisons():
        print(comparison.row(), flush=True)
