"""The Kalman filter and smoother: the recursion in letters, one step with its numbers, and a row for each time."""

from collections.abc import Collection, Sequence
from functools import partial

from flint import fmpq
from sympy import Expr, S, Symbol

from symbayes.model.linear_questions import written
from symbayes.solver.gaussian.answers import GaussianPosterior
from symbayes.solver.gaussian.chain import Time, kalman_filter
from symbayes.solver.gaussian.pages.board import MatrixBoard
from symbayes.steps.display import Dots, indexed
from symbayes.steps.nodes import add, mul, node, power, ratio, subtract
from symbayes.steps.outline import Cell, Text

_MOST_ROWS = 30
_TWO = S(2)


def _scaled(factor: Expr, value: Expr) -> Expr:
    return value if factor is S.One else mul(factor, value)


def _square(value: Expr) -> Expr:
    return value if value is S.One else power(value, _TWO)


def _predicted(*parts: Expr) -> list[Expr]:
    mean, variance, slope, drift, noise = parts
    return [add(_scaled(slope, mean), *[drift] * (drift != 0)), add(_scaled(_square(slope), variance), noise)]


def _updated(*parts: Expr) -> list[Expr]:
    ahead, doubt, gain, seen, multiple, offset, noise = parts
    seen = subtract(seen, offset) if offset != 0 else seen
    signal, implied = _scaled(_square(multiple), doubt), seen if multiple is S.One else ratio(seen, multiple)
    return [
        ratio(signal, add(signal, noise)),
        add(ahead, mul(gain, subtract(implied, ahead))),
        mul(subtract(S.One, gain), doubt),
    ]


def _smoothed(mean: Expr, variance: Expr, slope: Expr, ahead: Expr, doubt: Expr, *later: Expr) -> list[Expr]:
    weight = ratio(_scaled(slope, variance), doubt)
    return [
        add(mean, mul(weight, subtract(later[0], ahead))),
        add(variance, mul(power(weight, _TWO), subtract(later[1], doubt))),
    ]


class KalmanWorking:
    def __init__(self, board: MatrixBoard, posterior: GaussianPosterior, name: str, times: list[Time]) -> None:
        self.board, self.posterior, self.times, self.filtered = board, posterior, times, kalman_filter(times)
        plates = posterior.model.plates
        self._read = [time for time in times if time.reading]
        self._sources = {time.reading.source for time in self._read if time.reading}
        seen = {plate.name for plate in plates if not self._sources.isdisjoint(plate.items)}
        self._t = [plate.index for plate in plates if plate.name == name][-1]
        self._state, self._seen = (
            Symbol(name),
            Symbol(*seen) if len(seen) == 1 and name not in seen else board.symbol("z", "w"),
        )
        choices = (("a", "u"), ("R", "V"), ("K", "G"), ("m", "mu"), ("C", "P"), ("s", "w"), ("S", "W"))
        self._letters = [board.symbol(*names) for names in choices]
        self._varying: list[Text] = []

    def _at(self, index: Expr) -> list[Expr]:
        return [indexed(letter, index) for letter in self._letters]

    def _constant(self, values: Collection[fmpq], meaning: str, *names: str) -> Expr:
        """A number of the model if it is the same at all times, and otherwise a letter."""
        if len({*values}) == 1:
            return written(next(iter(values)))
        self._varying.append((letter := indexed(self.board.symbol(*names), self._t), f" for {meaning}"))
        return letter

    def show(self, asked: Collection[Expr]) -> None:
        board, t, moves = self.board, self._t, self.times[1:]
        move = (
            self._constant([time.slope for time in moves], "the multiple of the last state", "g", "phi"),
            self._constant([time.drift for time in moves], "the drift", "b", "delta"),
            self._constant([time.noise for time in moves], "the variance of a step", "q", "Q"),
        )
        sensors = zip(*map(self._sensor, self._read), strict=True)
        meanings = (
            ("the reading's multiple of the state", "c", "h"),
            ("its offset", "d", "o"),
            ("its variance", "r", "rho"),
        )
        sensor = [self._constant(values, *meaning) for values, meaning in zip(sensors, meanings, strict=True)]
        now, last, seen = self._at(t), self._at(subtract(t, S.One)), indexed(self._seen, t)
        board.tell(
            "The Kalman filter takes the data in order. Before {} is seen, {} is normal with mean {} and variance {}. "
            "After it, they are {} and {}. The gain {} is the weight of the new reading.",
            *(seen, indexed(self._state, t), *now[:2], *now[3:5], now[2]),
            joins=False,
        )
        if self._varying:
            board.say("Write ", *[part for each in self._varying for part in (", ", *each)][1:], ".")
        for left, right in zip(now, [*_predicted(*last[3:5], *move), *_updated(*now[:3], seen, *sensor)], strict=False):
            board.display(left, right)
        if any(not time.reading for time in moves):
            board.say("Where there is no reading, the gain is 0.")
        self._first_step()
        ends = self.times.index(self._read[-1])
        is_smoothed = any(time.state in asked for time in self.times[:ends])
        if is_smoothed:
            self._smoother(move[0], ends)
        self._table(asked, is_smoothed)

    def _sensor(self, time: Time) -> tuple[fmpq, fmpq, fmpq]:
        assert time.reading
        return time.reading.multiples[time.state], fmpq(time.reading.offset), time.reading.variance

    def _worked(self, letters: Sequence[Expr], values: Sequence[fmpq], formulas: Sequence[Expr]) -> None:
        for letter, value, formula in zip(letters, values, formulas, strict=True):
            self.board.equation(self.board.letter(letter, written(value)), formula)

    def _first_step(self) -> None:
        board, time = self.board, self._read[0]
        place, letters, figure = self.times.index(time), self._at(S(time.at)), self.board.figure
        own = self.filtered[place]
        assert time.reading
        board.say("For the first reading," if place else "The first state has its prior, so")
        if place:
            move = map(written, (time.slope, time.drift, time.noise))
            self._worked(letters[:2], own[:2], _predicted(*map(figure, self.filtered[place - 1][3:]), *move))
        seen, sensor = written(time.reading.value + time.reading.offset), map(written, self._sensor(time))
        self._worked(letters[2:5], own[2:], _updated(*map(figure, own[:3]), seen, *sensor))

    def _moments(self, time: Time) -> list[fmpq]:
        form, system = self.posterior.form(time.state), self.posterior.system
        return [system.centre(form), system.spread(form, form)]

    def _smoother(self, slope: Expr, ends: int) -> None:
        board, t, figure = self.board, self._t, self.board.figure
        now, later = self._at(t), self._at(add(t, S.One))
        slope = slope if slope.is_Rational else indexed(slope.args[0], add(t, S.One))
        board.tell(
            "Given all the data, {} has mean {} and variance {}. At the last reading these are {} and {}, and the "
            "smoother works back from there.",
            *(indexed(self._state, t), *now[5:], *now[3:5]),
            joins=False,
        )
        for left, right in zip(now[5:], _smoothed(*now[3:5], slope, *later[:2], *later[5:]), strict=True):
            board.display(left, right)
        time, after = self.times[ends - 1 : ends + 1]
        own, following = self.filtered[ends - 1 : ends + 1]
        numbers = _smoothed(*map(figure, own[3:]), written(after.slope), *map(figure, (*following[:2], *following[3:])))
        self._worked(self._at(S(time.at))[5:], self._moments(time), numbers)

    def _table(self, asked: Collection[Expr], is_smoothed: bool) -> None:
        board, posterior, states = self.board, self.posterior, [time.state for time in self.times]
        places = {x: place for place, x in enumerate(states)}
        shown = board.abridged(states, _MOST_ROWS, [x for x in states if x in asked])
        kept = [x for x in shown if x is not None]
        digits = partial(board.digits_for, extra=0)
        found = iter(posterior.matrix("filter", [states, kept], (self.filtered[places[x]] for x in kept), digits).args)
        header = [
            (each,) for each in (self._t, indexed(self._seen, self._t), *self._at(self._t)[: 7 if is_smoothed else 5])
        ]
        rows: list[Sequence[Cell]] = []
        for x in shown:
            if x is None:
                rows.append(((node(Dots),),) * len(header))
                continue
            time = self.times[places[x]]
            seen: Text = (written(time.reading.value + time.reading.offset),) if time.reading else ("",)
            lines = (posterior.line(kind, x) for kind in ("mean", "variance") if is_smoothed)
            cells = (*next(found).args, *(line.decimal for line in lines))
            rows.append(((S(time.at),), seen, *((cell,) for cell in cells)))
        board.table(header, rows)
        board.known.update({("tabled", posterior, x): len(board.blocks) - 1 for x in kept})
