"""The chance of a count's lying in a range as a tail area, where value by value it would be a long sum."""

from contextlib import suppress

from symbayes.algebra.arranging import length
from symbayes.algebra.equality import equal
from symbayes.algebra.integrals import holds_accumulation
from symbayes.algebra.region import Region, Undecided
from symbayes.algebra.value import Undefined, Value
from symbayes.model.likelihood import chance_of_event, is_event
from symbayes.solver.desk import Desk
from symbayes.solver.integrator import work_out
from symbayes.solver.wording import Draws

SHOWN_OUTCOMES = 5


def with_tail_areas(likelihood: Value, draws: Draws, desk: Desk, region: Region) -> Value:
    meaning, read, found = desk.meaning, desk.facts.reader(region), likelihood
    for observation, (event, count) in draws if likelihood.free else ():
        if not is_event(event) or not count.is_Integer:
            continue
        asked = observation.variable, meaning.spelling(observation.variable), meaning.model.unfold(event), read
        with suppress(Undecided, Undefined, NotImplementedError):
            listed, summed = chance_of_event(*asked), chance_of_event(*asked, SHOWN_OUTCOMES)
            if listed.free and listed != summed and not any(map(holds_accumulation, listed.powers)):
                trial = desk.line(event, region)
                trial.is_trial = True
                area = work_out(trial, [summed])
                if length(area) < length(listed) and equal(area, listed):
                    found *= (area / listed) ** int(count)
    return found
