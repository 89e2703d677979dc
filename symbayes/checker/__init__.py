"""From steps to verdicts. Nothing here imports the code that makes steps."""

from symbayes.checker.core import check

__all__ = ["check"]
