"""An integral or sum is infinite, by comparison with its leading term at an end of its range."""

from symbayes.algebra.integrals import infinite_sign
from symbayes.algebra.value import INFINITY
from symbayes.checker.claims import Claim, require


def check(claim: Claim) -> None:
    step, read, _ = claim
    side = infinite_sign(read(step.before), read.region)
    require(side and read(step.after) == INFINITY * side, "it does not diverge that way")
