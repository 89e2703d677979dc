"""Times symbayes and a peer side by side. Each benchmark module has a `comparisons()` that yields `Comparison`s."""

import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

SYMBAYES = str(Path(sys.executable).with_name("symbayes"))
HEADER = ("Work", "symbayes", "Peer", "Its time", "Ratio", "Goal")

# A child's peak memory starts from its parent's, so a small process stands between.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(time.perf_counter() - start, peak / 1e6)
sys.exit(status != (sys.argv[2] == "check"))  # the claims that are timed are wrong
"""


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
        cells = (self.work, duration(self.ours), self.peer, duration(self.theirs), _ratio(speed), goal)
        return f"| {' | '.join(cells)} |"


def _ratio(speed: float) -> str:
    return f"{speed:.1f}× faster" if speed >= 1 else f"{1 / speed:.1f}× its time"


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def timed(work: Callable[..., T], *arguments: object, **keywords: object) -> tuple[float, T]:
    """The wall time of one call, and its result."""
    start = time.perf_counter()
    result = work(*arguments, **keywords)
    return time.perf_counter() - start, result


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    return min(timed(work)[0] for _ in range(repeats))


def process_time(*command: str, repeats: int = 3) -> float:
    """The best wall time of a whole process."""
    return best_time(lambda: subprocess.run(command, check=True, capture_output=True), repeats)


def time_and_memory(*command: str) -> tuple[float, float]:
    """The wall time of one run of a whole process, and its peak memory in megabytes."""
    done = subprocess.run([sys.executable, "-c", _LAUNCHER, *command], capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)} failed: {done.stderr}")
    seconds, megabytes = map(float, done.stdout.split())
    return seconds, megabytes
