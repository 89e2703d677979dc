"""From steps to verdicts. Nothing here imports the code that makes steps."""

from symbayes.check.core import check

__all__ = ["check"]
