"""Times symbayes and a peer side by side. Each benchmark module has a `comparisons()` that yields `Comparison`s."""

import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

SYMBAYES = str(Path(sys.executable).with_name("symbayes"))


@dataclass(frozen=True)
class Comparison:
    """`goal` is the least acceptable peer time ÷ our time; "within 2.5× its time" is a goal of 1/2.5."""

    work: str
    peer: str
    ours: float
    theirs: float
    goal: float | None = None

    def row(self) -> str:
        speed = self.theirs / self.ours
        goal = "" if self.goal is None else _ratio(self.goal) + (", met" if speed >= self.goal else ", **missed**")
        cells = (self.work, _duration(self.ours), self.peer, _duration(self.theirs), _ratio(speed), goal)
        return f"| {' | '.join(cells)} |"


def _ratio(speed: float) -> str:
    return f"{speed:.1f}× faster" if speed >= 1 else f"{1 / speed:.1f}× its time"


def _duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def process_time(*command: str, repeats: int = 3) -> float:
    """The best wall time of a whole process."""
    return best_time(lambda: subprocess.run(command, check=True, capture_output=True), repeats)
