"""An inequality all over a region: by the signs of factors, by monotonicity, or by isolating every root."""

from symbayes.algebra.cases import cases
from symbayes.algebra.reading import WANTED_SIGNS
from symbayes.algebra.region import Region, Undecided
from symbayes.algebra.signs import gap, sign
from symbayes.checker.claims import Claim, require


def check(claim: Claim) -> None:
    step, read, _ = claim
    wanted = WANTED_SIGNS[step.relation.value]

    def holds_on(region: Region) -> bool:
        here = read.on(region)
        difference = gap(here(step.after), here(step.before))
        signs = sign(difference, region)
        if signs & wanted and signs & ~wanted:
            raise Undecided(difference, wanted)
        return bool(signs & wanted)

    parts = cases(read.region, holds_on, list(read.region.ranges))
    cuts = [
        (x, part.ranges[x].lo) for part, _ in parts[1:] for x in part.ranges if part.ranges[x] != read.region.ranges[x]
    ]
    at_cuts = [holds_on(read.region.pinned(x, point)) for x, point in cuts]
    require(all(found for _, found in parts) and all(at_cuts), "the inequality fails")
