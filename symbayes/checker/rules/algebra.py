"""Exact identities between products of powers. Reading a derivative differentiates it, so that needs no more."""

from symbayes.algebra.equality import constant_multiple
from symbayes.checker.claims import Claim, require, require_equal


def check_equal(claim: Claim) -> None:
    step, read, _ = claim
    require_equal(read(step.before), read(step.after), read.region)


def check_proportional(claim: Claim) -> None:
    """`using` lists the variables; the two sides may differ by a factor that is free of them all."""
    step, read, _ = claim
    before, after = read(step.before), read(step.after)
    require(step.using and not before.is_zero and not after.is_zero, "it names no variable, or a side is zero")
    require(after.free - read.region.ranges.keys() <= set(step.using), "it leaves out a variable")
    require(constant_multiple(before, after, step.using) is not None, "its two sides are not in proportion")
