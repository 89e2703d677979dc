"""Reads and writes the Bayesian Interchange Format: a network's variables, their states and their tables."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import product
from math import lcm, prod

from symbayes import limits
from symbayes.errors import InputError, LimitExceeded
from symbayes.exact import fraction_text, number_text, to_fraction

ROUNDING = Fraction(1, 50)
"""The most by which a row may miss 1, however few places its numbers have."""

_QUOTED = r'"[^"\n]*+"'
_COMMENT = re.compile(rf"({_QUOTED})|(?<![^\s;{{}}(),])//[^\n]*+|^#[ ][^\n]*+|/\*.*?\*/", re.DOTALL | re.MULTILINE)
_INSIDE = rf'(?:[^{{}}"]++|{_QUOTED})'
_BLOCK = re.compile(rf"(\w++)({_INSIDE}*+)\{{((?:{_INSIDE}|\{{{_INSIDE}*+\}})*+)\}}[\s;]*+")
_ENTRY = re.compile(rf'\s*+((?:[^;"]++|{_QUOTED})++)')
_TYPE = re.compile(r"type\s+discrete\s*\[\s*([0-9]{1,9})\s*\]\s*\{(.*?)\}", re.DOTALL | re.IGNORECASE)
_ITEM = re.compile(rf'(?:[^,"]++|{_QUOTED})++')
_WORD = re.compile(rf'{_QUOTED}|[^\s"]++')
_NUMBER = re.compile(r"[^\s,]++")


@dataclass(frozen=True)
class BifVariable:
    """One variable. `cells` are the file's numbers times `denominator`: a row for each case of the parents."""

    name: str
    states: tuple[str, ...]
    parents: tuple[str, ...]
    cells: tuple[int, ...]
    denominator: int


def read_bif(text: str, source: str) -> list[BifVariable]:
    """The variables of a network, with parents before their children. `source` names the text in an error.

    >>> read_bif("variable a { type discrete [2] { <5, 5+ }; } probability (a) { table 0.25, 0.75; }", "a.bif")
    [BifVariable(name='a', states=('<5', '5+'), parents=(), cells=(1, 3), denominator=4)]
    """
    return _Reader(text, source).nodes()


def bif_lines(nodes: Sequence[BifVariable]) -> Iterator[str]:
    """Text that reads back as these variables."""
    states, written = {node.name: node.states for node in nodes}, cache(lambda *n: number_text(Fraction(*n)))
    for node in nodes:
        yield f"variable {_listed([node.name])} {{ type discrete [{len(node.states)}] {{ {_listed(node.states)} }}; }}"
        yield f"probability ({' | '.join(filter(None, (_listed([node.name]), _listed(node.parents))))}) {{"
        texts = {cell: written(cell, node.denominator) for cell in set(node.cells)}
        rows = zip(*[map(texts.__getitem__, node.cells)] * len(node.states), strict=True)
        for key, row in zip(product(*(states[parent] for parent in node.parents)), rows, strict=True):
            yield f"  {f'({_listed(key)})' if key else 'table'} {', '.join(row)};"
        yield "}"


def _listed(states: Iterable[str]) -> str:
    return ", ".join(state if state.isidentifier() else f'"{state}"' for state in states)


def _names(text: str, count: int | None = None) -> list[str]:
    """Names between commas; or between spaces, where there is no comma and `count` is not 1."""
    items = _ITEM.findall(text) if '"' in text else text.split(",")
    if len(items) == 1 and count != 1:
        items = _WORD.findall(text)
    return [name.strip('"') for item in items if (name := item.strip())]


class _Reader:
    def __init__(self, text: str, source: str) -> None:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        if "//" in text or "/*" in text or "#" in text:
            text = _COMMENT.sub(lambda found: found[1] or " " + "\n" * found[0].count("\n"), text)
        self.text, self.source = text, source
        self.states: dict[str, tuple[str, ...]] = {}
        self.numbers: dict[str, Fraction] = {}
        self.cells = 0

    def error(self, message: str, position: int, kind: type[InputError] = InputError) -> InputError:
        line = self.text.count("\n", 0, position) + 1
        return kind(f"{self.source}, line {line}: {message}")

    def nodes(self) -> list[BifVariable]:
        tables, places = list[re.Match[str]](), dict[str, int]()
        for block in self._blocks():
            if block[1].casefold() == "variable":
                places[self._variable(block)] = block.start()
            elif block[1].casefold() == "probability":
                tables.append(block)
        if not self.states:
            raise InputError(f"{self.source} declares no variable. A BIF file has a variable block for each.")
        found: dict[str, BifVariable] = {}
        for block in tables:
            if found.setdefault((node := self._table(block)).name, node) is not node:
                raise self.error(f"{node.name} has a second probability block. Keep one of the two.", block.start())
        for name in (name for name in self.states if name not in found):
            raise self.error(f"{name} has no probability block.", places[name])
        return self._parents_first(found)

    def _blocks(self) -> Iterator[re.Match[str]]:
        position = len(self.text) - len(self.text.lstrip())
        while position < len(self.text):
            block = _BLOCK.match(self.text, position)
            if not block or block[1].casefold() not in ("network", "variable", "probability"):
                start = self.text[position : position + 40].split("\n")[0]
                advice = "A BIF file is a run of network, variable and probability blocks, each closed by }."
                raise self.error(f"Cannot read the block that starts {start!r}. {advice}", position)
            yield block
            position = block.end()

    def _entries(self, block: re.Match[str]) -> Iterator[tuple[str, int]]:
        """The statements in a block, each with its position, less the properties."""
        for entry in _ENTRY.finditer(self.text, *block.span(3)):
            if entry[1][:8].casefold() != "property" and not entry[1].isspace():
                yield entry[1], entry.start(1)

    def _variable(self, block: re.Match[str]) -> str:
        name = block[2].strip().strip('"')
        entries = list(self._entries(block))
        kinds = [_TYPE.fullmatch(entry.rstrip()) for entry, _ in entries]
        for entry, position in entries[1:] if kinds and kinds[0] else ():
            raise self.error(f"Expected property or }} in the block of {name}, not {entry.strip()[:40]!r}.", position)
        if not name or not kinds or kinds[0] is None:
            example = f"variable {name[:60] or 'rain'} {{ type discrete [ 2 ] {{ yes, no }}; }}"
            raise self.error(f"Only discrete variables are read, each written as: {example}", block.start())
        count, states = int(kinds[0][1]), _names(kinds[0][2], int(kinds[0][1]))
        if name in self.states:
            raise self.error(f"{name} is declared twice.", block.start())
        if len(set(states)) != count or len(states) != count or not count:
            raise self.error(
                f"{name} is to have {count} different states, but lists {len(set(states))}.", block.start()
            )
        if any('"' in state or "\n" in state for state in states):
            raise self.error(f"A state of {name} has a quote or a line break in it. Is a comma missing?", block.start())
        self.states[name] = tuple(states)
        return name

    def _heading(self, block: re.Match[str]) -> list[str]:
        """The variable that a table is for, and then its parents."""
        inside = block[2].strip().removeprefix("(").removesuffix(")")
        sides = [(side.strip().strip('"'), side) for side in inside.split("|")]
        names = [name for whole, side in sides for name in ([whole] if whole in self.states else _names(side))]
        for name in (name for name in names or [""] if name not in self.states):
            raise self.error(f"This table names {name[:60] or 'nothing'}, which is not a variable.", block.start())
        if len(set(names)) < len(names) or (sides[1:] and sides[0][0] != names[0]):
            raise self.error("A table is for one variable, and names each of its parents once.", block.start())
        return names

    def _table(self, block: re.Match[str]) -> BifVariable:
        name, *parents = self._heading(block)
        states, axes = self.states[name], [self.states[parent] for parent in parents]
        self.cells += len(states) * (count := prod(map(len, axes)))
        if self.cells > limits.NETWORK_CELLS:
            message = f"With {name}, the network is past the limit of {limits.NETWORK_CELLS:,} probabilities."
            raise self.error(message, block.start(), LimitExceeded)
        keys = list(product(*axes))
        rows: dict[tuple[str, ...] | None, tuple[list[str], int]] = {}
        for entry, position in self._entries(block):
            for key, row in self._rows(entry, name, parents, keys, position):
                if key in rows:
                    raise self.error(f"{_row_name(name, parents, key)} is given twice.", position)
                if len(row) != len(states):
                    lengths = f"has {len(row)} numbers, but {name} has {len(states)} states"
                    raise self.error(f"{_row_name(name, parents, key)} {lengths}.", position)
                rows[key] = row, position
        if None not in rows and len(rows) < count:
            missing = next(key for key in keys if key not in rows)
            raise self.error(f"{_row_name(name, parents, missing)} is missing.", block.start())
        listed = [rows.get(key) or rows[None] for key in keys]
        numbers = {text: self._number(text, position) for row, position in rows.values() for text in row}
        denominator = lcm(*(number.denominator for number in numbers.values()))
        wholes = {text: number.numerator * (denominator // number.denominator) for text, number in numbers.items()}
        for key, (row, position) in rows.items():
            if (total := sum(map(wholes.__getitem__, row))) != denominator:
                self._check_total(Fraction(total, denominator), row, _row_name(name, parents, key), position)
        return BifVariable(
            name, states, tuple(parents), tuple(wholes[text] for row, _ in listed for text in row), denominator
        )

    def _rows(
        self, entry: str, name: str, parents: Sequence[str], keys: Sequence[tuple[str, ...]], position: int
    ) -> Iterable[tuple[tuple[str, ...] | None, list[str]]]:
        """The rows in one statement, by their parents' states. A default row has None."""
        if entry[0] == "(" and ")" in entry:
            inside, _, numbers = entry[1:].rpartition(")")
            key = tuple(_names(inside, len(parents)))
            if len(key) != len(parents):
                raise self.error(f"This row names {len(key)} states, but {name} has {len(parents)} parents.", position)
            for parent, state in zip(parents, key, strict=True):
                if state not in self.states[parent]:
                    known = ", ".join(self.states[parent][:10])
                    raise self.error(f"{parent} has no state {state[:60]}. Its states are {known}.", position)
            return [(key, _NUMBER.findall(numbers))]
        word, *texts = _NUMBER.findall(entry) or [""]
        if word.casefold() == "default":
            return [(None, texts)]
        if word.casefold() != "table":
            raise self.error(
                f"Expected table, default or (states) in the block of {name}, not {word[:40]!r}.", position
            )
        if len(texts) != (wanted := len(keys) * len(self.states[name])):
            raise self.error(f"The table of {name} has {len(texts)} numbers, but needs {wanted}.", position)
        # The format runs through the variable's own states slowest.
        return [(key, texts[index :: len(keys)]) for index, key in enumerate(keys)]

    def _number(self, text: str, position: int) -> Fraction:
        if text not in self.numbers:
            try:
                number = to_fraction(text, "A probability")
            except InputError as error:
                raise self.error(error.message, position, type(error)) from None
            if number < 0:
                raise self.error(f"A probability cannot be {text[:40]}.", position)
            if number.denominator.bit_length() > limits.CELL_DIGITS * 10 // 3:
                message = f"A probability is past the limit of {limits.CELL_DIGITS} digits."
                raise self.error(message, position, LimitExceeded)
            self.numbers[text] = number
        return self.numbers[text]

    def _check_total(self, total: Fraction, row: Sequence[str], what: str, position: int) -> None:
        """Refuses a row that misses 1 by more than rounding, to its own places or in single precision, explains."""
        common = lcm(*(self.numbers[text].denominator for text in row))
        places = next((count for count in range(4) if 10**count % common == 0), 4)
        if abs(total - 1) > min(ROUNDING, Fraction(len(row), 10**places)):
            shown = number_text(total) if total.denominator < 10**20 else fraction_text(total)[:40]
            raise self.error(f"{what} adds up to {shown}, which is too far from 1 to be rounding.", position)

    def _parents_first(self, nodes: dict[str, BifVariable]) -> list[BifVariable]:
        """The file's own order, but for each parent that has to move up."""
        placed: dict[str, BifVariable] = {}
        for name in self.states:
            path = {} if name in placed else {name: None}
            while path:
                node = nodes[next(reversed(path))]
                waiting = next((parent for parent in node.parents if parent not in placed), None)
                if waiting is None:
                    placed[path.popitem()[0]] = node
                elif waiting in path:
                    cycle = [*path][[*path].index(waiting) :][::-1]
                    arrows = " -> ".join([*cycle[:20], *["..."] * (len(cycle) > 20), cycle[0]])
                    raise InputError(f"{self.source} is not a Bayesian network, since it has a cycle: {arrows}.")
                else:
                    path[waiting] = None
        return list(placed.values())


def _row_name(name: str, parents: Sequence[str], key: tuple[str, ...] | None) -> str:
    if key is None:
        return f"The default row of {name}"
    given = ", ".join(f"{parent} = {state}" for parent, state in zip(parents, key, strict=True))
    return f"The row of {name} for {given}" if given else f"The table of {name}"
